"""What is said only of some games: draws, payoffs, and the result of those who play together."""

from collections.abc import Iterator, Sequence

from reports.stats import quantities
from reports.stats.analysis import Analysis
from reports.stats.results import TableResult
from reports.words import naming, text
from reports.words.worth import words_for

_MANY_DRAWS = 0.5
DRAWS_SHARED = "win rates count a draw as an equal share of a win"


def draws(analysis: Analysis, many: bool) -> Iterator[str]:
    """Where there are `many`, a reader must know it first. A few, or any beside payoffs, are small print."""
    shares = {result: result.outcomes["drawn"] / result.tally.games for result in analysis.results.values()}
    most = max(shares, key=shares.__getitem__)
    if not shares[most] or (shares[most] >= _MANY_DRAWS and not most.table.payoff) != many:
        return
    share = text.rate(most.measures["drawn_games"])
    if min(shares.values()) == 1:
        found = "Every game was drawn"
    elif len(shares) == 1:
        found = f"{text.opening(share)} of games are drawn"
    else:
        players, rules = naming.who(most.table), naming.rules_of(most.table)
        is_named = len({naming.who(result.table) for result in shares}) > 1
        where = f" with {rules}" if rules else " under the base rules" * (most.table.index in analysis.bases)
        found = f"Draws make up as many as {share} of games{where}{f' for {players}' * is_named}"
    yield found + f"; {DRAWS_SHARED}" * (not most.table.payoff) + "."


def payoffs(analysis: Analysis) -> Iterator[str]:
    if payoff := analysis.run.payoff:
        named = f" (“{payoff.title}”)" * (payoff.title.lower() != payoff.key)
        yield f"Players are judged by their payoff{named}, of which more is better, and not by their wins."


def _opening(name: str, result: TableResult) -> str:
    return name if name.startswith(tuple(f"{one} " for one in result.table.labels)) else text.opening(name)


def of_table(results: Sequence[TableResult]) -> str:
    """For one line-up of a game that is played together."""
    words, ranked = words_for(results[0].table), sorted(results, key=lambda one: one.seats[0].value)
    worst, best = ranked[0], ranked[-1]
    opening = f"{_opening(naming.who(results[0].table), worst)} {words.verb}"
    least, most = (
        words.level(worst.seats[0], best.seats[0].value),
        words.level(best.seats[0], worst.seats[0].value),
    )
    if len(results) == 1:
        wins = f", and wins {text.rate(best.estimate(quantities.TABLE_WINS))} of games" * bool(
            best.table.payoff
        )
        return f"{opening} {most}{words.each}{naming.at(best.table)}{wins}."
    if least == most:
        return f"{opening} {most}{words.each} at every table."
    return f"{opening} from {least}{words.each}{naming.at(worst.table)}, to {most}{naming.at(best.table)}."


def best_team(analysis: Analysis) -> Iterator[str]:
    if not (ranked := analysis.ranked_teams() if analysis.run.together else []):
        return
    (results, own, _), *others = ranked
    (rivals, other, lead), words = (
        next((one for one in others if one[2].low <= 0), others[0]),
        words_for(analysis.run),
    )
    best, second = naming.who(results[0].table), naming.who(rivals[0].table)
    where = " under the base rules" * (results[0].table.index in analysis.bases)
    where += f", on average over {len(results):,} settings" if results[1:] else naming.at(results[0].table)
    figures = (
        f"{words.doing} {words.level(own, other.value)}{words.each} against {words.level(other, own.value)}"
    )
    if lead.low <= 0:
        yield f"Not enough games to tell {best} from {second}{where}, the first {figures}."
    else:
        does = "does best, ahead of" if others[1:] else "does better than"
        yield f"{_opening(best, results[0])} {does} {second}{where}, {figures}."
