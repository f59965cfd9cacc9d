"""For each line-up: who wins, how long a game takes, and what going first is worth."""

from collections.abc import Iterator, Sequence

from reports.findings import contests
from reports.findings.clauses import longest_games
from reports.findings.handicaps import handicapped
from reports.model import grouped
from reports.stats import quantities
from reports.stats.analysis import Analysis
from reports.stats.comparisons import judge, matters
from reports.stats.paired import pooled
from reports.stats.results import TableResult
from reports.words import naming, text

_MOST_LINEUPS = 24


def findings(analysis: Analysis) -> Iterator[str]:
    bases = (result for result in analysis.results.values() if result.table.variant is None)
    lineups = (
        [] if analysis.run.kind == "tournament" else list(grouped(bases, lambda r: r.table.lineup).values())
    )
    has_self_play = any(results[0].table.is_self_play for results in lineups)
    for results in lineups[:_MOST_LINEUPS]:
        table = results[0].table
        for sentence in _sentences(analysis, results, table.is_self_play or not has_self_play):
            yield f"Under the base rules: {sentence}" if table.index in analysis.bases else sentence
    if len(lineups) > _MOST_LINEUPS:
        yield f"The tables have {text.counted(len(lineups) - _MOST_LINEUPS, 'more line-up')}."
    if any(result.table.has_fixed_seats for result in analysis.results.values()):
        yield (
            "The seats are fixed, so each win rate mixes a player's skill with the luck of its seat. "
            "Balanced seats would tell them apart."
        )


def _sentences(analysis: Analysis, results: Sequence[TableResult], describes_game: bool) -> Iterator[str]:
    if len(results) == 1 or not handicapped(results[0].table):
        yield from contests.findings(analysis, results)
    if describes_game:
        yield _length(analysis, results)
        if seated := [result for result in results if quantities.shows_seats(result.tally)]:
            yield _first_seat(analysis, seated)


def _length(analysis: Analysis, results: Sequence[TableResult]) -> str:
    ranked = sorted(results, key=lambda result: result.mean_minutes.value)
    players = naming.who_if_needed(analysis, results[0].table)
    opening = f"A game of {players} takes" if players else "A game takes"
    shortest, longest = (
        f"{text.with_interval(r.mean_minutes, ' minutes')}{naming.at(r.table.varied)}"
        for r in (ranked[0], ranked[-1])
    )
    cut_short = " Stalls or caps cut some games short." if ranked[0].is_broken or ranked[-1].is_broken else ""
    if not any(result.outcomes["won"] for result in results):
        cut_short = " Stalls or caps cut every game short."
    if len(results) > 1:
        return f"{opening} on average from {shortest} to {longest}.{cut_short}"
    only = results[0]
    tail = longest_games(only, analysis.run.pace)
    return f"{opening} {shortest} on average, or {text.number(only.turns.mean)} turns{tail}.{cut_short}"


def _first_seat(analysis: Analysis, results: Sequence[TableResult]) -> str:
    confidence = analysis.confidence
    advantages = [(result.tally, quantities.first_seat_advantage(result.table)) for result in results]
    samples = [advantage.sample(tally) for tally, advantage in advantages]
    estimate = confidence.estimate(pooled(advantages))
    real = confidence.holm(samples) if len(results) > 1 else []
    threshold = matters("first_seat", 0, sum(result.decided for result in results) / len(results))
    players = naming.who_if_needed(analysis, results[0].table)
    where = f" in {players}" if players else ""
    where += " on average" if len(results) > 1 else naming.at(results[0].table.varied)
    size = f"{text.points(estimate, signed=True)} on the fair share"
    if len(results) > 1:
        size += f", over {len(results):,} tables"
    sentence = {
        "changed": f"Going first is {'an advantage' if estimate.value > 0 else 'a handicap'}{where}: {size}",
        "negligible": f"Going first hardly matters{where}: {size}",
        "unclear": f"Not enough games to tell whether going first matters{where}: {size}",
    }[judge(estimate, estimate.excludes_zero(), threshold)]
    # The largest of many noisy figures is only named once it has passed the family's test.
    if passed := [place for place, has_passed in enumerate(real) if has_passed]:
        most = results[max(passed, key=lambda place: abs(samples[place].mean))]
        size = text.points(most.measures["first_seat"], signed=True)
        return f"{sentence}. The largest clear effect is {size}{naming.at(most.table.varied)}."
    return f"{sentence}."
