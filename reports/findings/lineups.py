"""For each line-up: who wins, how long a game takes, and what going first is worth."""

from collections import Counter
from collections.abc import Iterator, Sequence

from reports import naming, quantities, text
from reports.analysis import Analysis
from reports.comparisons import RATE_THAT_MATTERS, judge
from reports.contest import DEFAULT_MARGIN, Contest
from reports.findings.targets import handicapped
from reports.paired import Paired
from reports.results import TableResult


def findings(analysis: Analysis) -> Iterator[str]:
    run = analysis.run
    bases = naming.lineups(
        result.table for result in analysis.results.values() if result.table.variant is None
    )
    lineups = [analysis.played(tables) for tables in bases.values()] if run.kind != "tournament" else []
    alone = [results for results in lineups if quantities.is_self_play(results[0].table)]
    for results in lineups:
        has_variants = any(table.base == results[0].table.index for table in run.tables)
        for sentence in _sentences(analysis, results, describes_game=results in alone or not alone):
            yield f"Under the base rules: {sentence}" if has_variants else sentence
    if any(quantities.has_fixed_seats(result.table) for result in analysis.results.values()):
        yield (
            "The seats are fixed, so each win rate mixes a player's skill with the luck of its seat. "
            "Balanced seats would tell them apart."
        )


def _sentences(analysis: Analysis, results: Sequence[TableResult], describes_game: bool) -> Iterator[str]:
    table = results[0].table
    if results[0].contest and len(results) == 1:
        yield _one_contest(analysis, results[0], results[0].contest)
    elif results[0].contest and all(handicapped(table, key) is None for key in table.varied):
        yield _many_contests(results)
    if describes_game:
        yield _length(analysis, results)
        if seated := [result for result in results if "first_seat" in result.measures]:
            yield _first_seat(analysis, seated)


def _one_contest(analysis: Analysis, result: TableResult, contest: Contest) -> str:
    labels = [entrant.label for entrant in result.table.entrants]
    leader, second = labels[contest.leader], labels[contest.runner_up]
    per_seat = " for each seat" if any(entrant.seats > 1 for entrant in result.table.entrants) else ""
    rates = (
        f"{text.rate(result.strategies[contest.leader])} of games against "
        f"{text.rate(result.strategies[contest.runner_up])}{per_seat}"
    )
    where = naming.where(result.table)
    if quantities.has_fixed_seats(result.table):
        where += " in these seats"
    if contest.has_winner:
        best = "is the best, and " if len(labels) > 2 else ""
        return f"{leader} {best}beats {second}{where} by {text.points(contest.lead)}, winning {rates}."
    lead = f"{leader} leads {second} by {text.points(contest.lead)}, winning {rates}"
    if contest.unresolved:
        rivals = text.listed(labels[rival] for rival in contest.unresolved)
        return f"Not enough games to tell {leader} from {rivals}{where}: {lead}."
    margin = analysis.run.stopping.margin if analysis.run.stopping else DEFAULT_MARGIN
    level = text.listed([leader, *(labels[rival] for rival in contest.level)])
    return f"{level} are equal to within {text.counted(margin, 'point')}{where}: {lead}."


def _many_contests(results: Sequence[TableResult]) -> str:
    table = results[0].table
    first = table.entrants[0].label
    contests = [result.contest for result in results if result.contest]
    wins = Counter(table.entrants[contest.leader].label for contest in contests if contest.has_winner)
    if wins[first] == len(results):
        rivals = text.listed(entrant.label for entrant in table.entrants[1:])
        every = "both" if len(results) == 2 else f"all {len(results):,}"
        standing = f"{first} beats {rivals} at {every} tables {table.mark}".rstrip()
    else:
        parts = [f"{label} wins most at {count:,}" for label, count in wins.most_common()]
        if level := sum(bool(contest.level and not contest.unresolved) for contest in contests):
            parts.append(f"the leaders are level at {level:,}")
        if unresolved := sum(bool(contest.unresolved) for contest in contests):
            parts.append(f"there are not enough games to tell at {unresolved:,}")
        standing = f"Of {len(results):,} tables of {naming.who(table)}, {text.listed(parts)}"
    ranked = sorted(results, key=lambda result: result.strategies[0].value - result.fair_share)
    if len({result.table.players for result in results}) > 1 and all("skill" in r.measures for r in results):
        least, most = (
            f"{text.points(r.measures['skill'], signed=True)}{naming.at(r.table.varied)}"
            for r in (ranked[0], ranked[-1])
        )
        return f"{standing}. {first}'s win rate over its fair share runs from {least} to {most}."
    ranked.sort(key=lambda result: result.strategies[0].value)
    least, most = (
        f"{text.rate(r.strategies[0])}{naming.at(r.table.varied)}" for r in (ranked[0], ranked[-1])
    )
    return f"{standing}. {first}'s win rate runs from {least} to {most}."


def _length(analysis: Analysis, results: Sequence[TableResult]) -> str:
    ranked = sorted(results, key=lambda result: result.mean_minutes.value)
    players = analysis.who(results[0].table)
    opening = f"A game of {players} takes" if players else "A game takes"
    shortest, longest = (
        f"{text.with_interval(r.mean_minutes, ' minutes')}{naming.at(r.table.varied)}"
        for r in (ranked[0], ranked[-1])
    )
    cut_short = " Stalls or caps cut some games short." if ranked[0].is_broken or ranked[-1].is_broken else ""
    if len(results) > 1:
        return f"{opening} on average from {shortest} to {longest}.{cut_short}"
    only = results[0]
    tail = f"; 1 in 20 takes over {text.number(only.minutes.p95)} minutes" if only.tally.games >= 20 else ""
    return f"{opening} {shortest} on average, or {text.number(only.turns.mean)} turns{tail}.{cut_short}"


def _first_seat(analysis: Analysis, results: Sequence[TableResult]) -> str:
    confidence = analysis.confidence
    advantages = [(result.tally, quantities.first_seat_advantage(result.table)) for result in results]
    samples = [advantage.sample(tally) for tally, advantage in advantages]
    overall = (
        samples[0] if len(results) == 1 else Paired.average([Paired.of(*a) for a in advantages]).sample()
    )
    is_real, *real = confidence.holm([overall] if len(results) == 1 else [overall, *samples])
    estimate = confidence.estimate(overall)
    players = analysis.who(results[0].table)
    where = f" in {players}" if players else ""
    size = f"{text.points(estimate, signed=True)} on the fair share"
    if len(results) > 1:
        size += f", averaged over {len(results):,} tables"
    sentence = {
        "changed": f"Going first is {'an advantage' if estimate.value > 0 else 'a handicap'}{where}: {size}",
        "negligible": f"Going first hardly matters{where}: {size}",
        "unclear": f"Not enough games to tell whether going first matters{where}: {size}",
    }[judge(estimate, is_real, RATE_THAT_MATTERS)]
    # The largest of many noisy figures is only named once it has passed the family's test.
    if passed := [result for result, has_passed in zip(results, real, strict=False) if has_passed]:
        most = max(passed, key=lambda result: abs(result.measures["first_seat"].value))
        size = text.points(most.measures["first_seat"], signed=True)
        return f"{sentence}. The largest clear effect is {size}{naming.at(most.table.varied)}."
    return f"{sentence}."
