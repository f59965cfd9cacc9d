"""For each line-up: who wins, how long a game takes, and what going first is worth."""

from collections.abc import Callable, Iterator, Sequence

from reports.findings import contests
from reports.findings.clauses import Paragraph, game, longest_games
from reports.model import TableInfo, grouped
from reports.stats.analysis import Analysis
from reports.stats.quantities import TABLE_WINS
from reports.stats.results import TableResult
from reports.stats.trends import handicapped
from reports.words import naming, text
from reports.words.worth import words_for

_MOST_LINEUPS = 24
_NEAR = 0.1  # of the wanted length


def findings(analysis: Analysis) -> Iterator[Paragraph]:
    lineups = analysis.base_lineups
    has_self_play = any(results[0].table.is_self_play for results in lineups)
    for results in lineups[:_MOST_LINEUPS]:
        table = results[0].table
        for first, *rest in _paragraphs(analysis, results, not (table.has_rivals and has_self_play)):
            if table.index in analysis.bases:
                first = f"Under the base rules, {_cased(first, table, str.lower)}"
            yield [first, *rest]
    if len(lineups) > _MOST_LINEUPS:
        yield [f"The tables have {text.counted(len(lineups) - _MOST_LINEUPS, 'more line-up')}."]


def _cased(words: str, table: TableInfo, case: Callable[[str], str] = str.upper) -> str:
    """A strategy's name keeps its first letter."""
    is_name = words.startswith(tuple(label + end for label in table.labels for end in " ,"))
    return words if is_name else case(words[0]) + words[1:]


def _of_table(results: Sequence[TableResult]) -> str:
    """For those who play together."""
    table, ranked = results[0].table, sorted(results, key=lambda one: one.seats[0].value)
    words, worst, best = words_for(table), ranked[0], ranked[-1]
    opening = f"{_cased(naming.who(table), table)} {words.verb}"
    least, most = (words.level(a.seats[0], b.seats[0].value) for a, b in ((worst, best), (best, worst)))
    if len(results) == 1:
        wins = f", and wins {text.rate(best.estimate(TABLE_WINS))} of games" if table.payoff else ""
        return f"{opening} {most}{words.each}{naming.at(table)}{wins}."
    if least == most:
        return f"{opening} {most}{words.each} at every table."
    return f"{opening} from {least}{words.each}{naming.at(worst.table)}, to {most}{naming.at(best.table)}."


def best_team(analysis: Analysis) -> Iterator[str]:
    if not (found := analysis.teams()):
        return
    groups, contest = found
    results, rival = groups[contest.leader], [*contest.unbeaten, *contest.leads][0]
    table, second = results[0].table, naming.who(groups[rival][0].table)
    where = " under the base rules" * (table.index in analysis.bases)
    where += f", on average over {len(results):,} settings" if results[1:] else naming.at(table)
    figures = words_for(table).against(contest.rate(contest.leader), contest.rate(rival))
    if contest.has_winner:
        does = "does best, ahead of" if groups[2:] else "does better than"
        yield f"{_cased(naming.who(table), table)} {does} {second}{where}, {figures}."
    else:
        yield f"Not enough games to tell {naming.who(table)} from {second}{where}, the first {figures}."


def _paragraphs(analysis: Analysis, results: Sequence[TableResult], of_game: bool) -> Iterator[Paragraph]:
    if results[0].table.together:
        yield [_of_table(results)]
    elif len(results) == 1 or not handicapped(results[0].table):
        yield from contests.findings(analysis, results)
    if of_game:
        yield from ([sentence] for sentence in _lengths(analysis, results))
        if started := [result for result in results if "first_seat" in result.measures]:
            yield [_first_seat(analysis, started)]


def _lengths(analysis: Analysis, results: Sequence[TableResult]) -> Iterator[str]:
    ranked = sorted(((r.mean_minutes, r) for r in results if r.mean_minutes), key=lambda pair: pair[0].value)
    if not ranked:
        return
    players = naming.who_if_needed(analysis, results[0].table)
    opening = f"For {players}, an" if players else "An"
    opening += f" average {game(not any(result.is_broken for result in results))} takes"
    (least, first), (most, last) = ((text.duration(mean), result) for mean, result in (ranked[0], ranked[-1]))
    if len(ranked) == 1:
        turns = text.counted(round(first.spreads["turns"].mean), "turn")
        yield f"{opening} about {least}{naming.at(first.table)}, or {turns}{longest_games(first)}."
    elif least == most:
        yield f"{opening} about {least} at every table{' that has one' * (len(ranked) < len(results))}."
    else:
        yield f"{opening} from {least}{naming.at(first.table)}, to {most}{naming.at(last.table)}."


def _first_seat(analysis: Analysis, results: Sequence[TableResult]) -> str:
    estimate, verdict, most = analysis.going_first(results)
    players = naming.who_if_needed(analysis, results[0].table)
    where = f" for {players}" if players else ""
    where += "" if len(results) > 1 else naming.at(results[0].table)
    average, is_gain = " on average" * (len(results) > 1), estimate.value > 0
    words = words_for(analysis.run)
    size, signed = words.gap(estimate.scaled(1 if is_gain else -1)), words.gap(estimate, signed=True)
    small = signed if analysis.run.payoff else "under 1 game in 100"
    sentence = {
        "changed": f"Going first is {'an advantage' if is_gain else 'a handicap'}{where}: "
        f"it {words.gains if is_gain else 'costs'} {size}{average}",
        "negligible": f"Going first hardly matters{where}: it is worth {small}{average}",
        "unclear": f"Not enough games to tell whether going first matters{where}: "
        f"it is worth {signed}{average}",
    }[verdict]
    if most:
        worth = words.gap(most.measures["first_seat"], signed=True)
        sentence += f", but is worth {worth}{naming.at(most.table)}"
    return f"{sentence}."


def nearest_length(analysis: Analysis) -> Iterator[Paragraph]:
    """The rules that give a wanted length."""
    if (target := analysis.run.target_minutes) is None:
        return
    lengths = {result: result.mean_minutes for result in analysis.results.values() if result.mean_minutes}
    misses = {result: abs(length.value - target) for result, length in lengths.items()}
    lineups = grouped((result for result in lengths if result.table.varied), lambda r: r.table.lineup)
    for group in filter(None, lineups.values() or [list(lengths)]):
        ranked = sorted(group, key=misses.__getitem__)
        best, *others = ([result for result in ranked if not result.is_broken] or ranked)[:3]
        aside = "" if best is ranked[0] else ", leaving aside rules under which games get stuck,"
        stalls = "though some games never finish, " * best.is_broken
        said = [
            f"For {naming.who(best.table)}{aside or ','} {stalls}"
            f"a {game(not best.stall_share)} is nearest to {target:g} minutes with {_name(best)}: "
            f"{text.duration(lengths[best])} on average{longest_games(best)}."
        ]
        if misses[best] > _NEAR * target:
            which = "" if analysis.run.complete else " so far"
            which += " but one that gets stuck" if misses[ranked[0]] <= _NEAR * target else ""
            said.append(f"No setting{which} comes within {_NEAR:.0%} of the target.")
        if others:
            runners_up = (f"{_name(r, best)} at {text.duration(lengths[r])}" for r in others)
            said.append(f"Next: {'; '.join(runners_up)}.")
        yield said


def _name(result: TableResult, beside: TableResult | None = None) -> str:
    name = naming.rules_of(result.table) or "the base rules"
    is_same = beside is None or naming.who(beside.table) == naming.who(result.table)
    return name if is_same else f"{name} ({naming.who(result.table)})"
