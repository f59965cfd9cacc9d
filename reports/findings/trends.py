"""What each varied setting does, from one end of its range to the other."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean

from reports.findings.clauses import CHANCE, clause, listed, size, skill_clause, subject
from reports.findings.handicaps import handicapped
from reports.model import OwnMeasure, TableInfo, Value, by_lineup
from reports.stats import quantities, skill
from reports.stats.analysis import Analysis
from reports.stats.comparisons import Measured, Verdict, judge, matters, may_be_chance, own_matters
from reports.stats.contest import shows_skill
from reports.stats.intervals import Estimate
from reports.stats.paired import Paired
from reports.stats.results import TableResult
from reports.words import naming, settings, text

Step = tuple[TableResult, TableResult]  # two tables that differ only in one varied setting


@dataclass(frozen=True)
class _Trend:
    key: str
    steps: Sequence[Step]
    measure: Measured
    entrant: int
    threshold: float  # the smallest change that matters
    changes: Sequence[Paired]  # one for each step

    @property
    def table(self) -> TableInfo:
        return self.steps[0][0].table

    def who(self, analysis: Analysis) -> str:
        """Lengths come from equal players and skill from rivals, so only a second of a kind needs naming."""
        kinds = [first.is_self_play for first, *_ in analysis.lineups.values() if self.key in first.varied]
        return f" ({naming.who(self.table)})" if kinds.count(self.table.is_self_play) > 1 else ""

    def subject(self, analysis: Analysis) -> str:
        strategy = None if self.measure == "minutes" else self.table.entrants[self.entrant].label
        return subject(self.measure, self.table, strategy) + self.who(analysis)

    @property
    def opening(self) -> str:
        first, last = ({self.key: result.table.varied[self.key]} for result in self.steps[0])
        return f"With {settings.change(self.table.words, first, last)}"


def findings(analysis: Analysis) -> Iterator[str]:
    if analysis.run.kind == "tournament":
        return
    trends = list(_trends(analysis))
    on_grids = [(trend, ends) for trend in trends if (ends := _smallest_and_largest_grid(analysis, trend))]
    samples = [Paired.average(trend.changes).sample() for trend in trends]
    samples += [(trend.changes[large] - trend.changes[small]).sample() for trend, (small, large) in on_grids]
    real = analysis.confidence.holm(samples)

    for (trend, ends), is_real in zip(on_grids, real[len(trends) :], strict=True):
        yield _grid_sentence(analysis, trend, ends, is_real)
    sentences = defaultdict(list)
    for trend, sample, is_real in zip(trends, samples, real, strict=False):
        change = analysis.confidence.estimate(sample)
        opening = trend.opening + " under the base rules" * (trend.table.index in analysis.bases)
        opening += _moving_defaults(trend) + _scope(analysis, trend)
        sentences[opening].append(_clause(analysis, trend, change, judge(change, is_real, trend.threshold)))
    for opening, clauses in sentences.items():
        yield f"{opening}, {listed(clauses)}."


def _clause(analysis: Analysis, trend: _Trend, change: Estimate, verdict: Verdict) -> str:
    if both_ways := _both_ways(analysis, trend):
        return both_ways
    if trend.measure == "skill_ratio" and verdict == "changed" and (moved := _shift(trend.steps)):
        return skill_clause(moved, analysis.confidence, trend.who(analysis))
    return clause(trend.measure, trend.subject(analysis), change, verdict)


def _shift(steps: Sequence[Step]) -> skill.Shift | None:
    return skill.shift([first.tally for first, _ in steps], [last.tally for _, last in steps])


def _trends(analysis: Analysis) -> Iterator[_Trend]:
    lineups = by_lineup(table for table in analysis.run.tables if table.variant is None).values()
    has_length = {key for t, *_ in lineups if t.is_self_play for key in t.varied}
    for tables in lineups:
        table = tables[0]
        for key in table.varied:
            steps = _ordinary(_steps(analysis.played(tables), key))
            if not steps or key in handicapped(table):
                continue
            if table.is_self_play or key not in has_length:
                yield _trend(analysis, key, steps, "minutes", 0)
                for own in table.own_measures:
                    if all(own in result.table.own_measures for step in steps for result in step):
                        yield _trend(analysis, key, steps, own, 0)
            steps = [step for step in steps if all(result.contest for result in step)]
            if steps:
                owners = [i for i, e in enumerate(table.entrants) if key.rpartition(".")[0] == e.label]
                measure = "win_rate" if owners or table.has_fixed_seats else _skill_measure(analysis, steps)
                yield _trend(analysis, key, steps, measure, (*owners, 0)[0])


def _ordinary(steps: list[Step]) -> list[Step]:
    """What happens at an extreme would pass for the setting's own effect."""
    return [step for step in steps if not any(result.table.edge for result in step)] or steps


def _skill_measure(analysis: Analysis, steps: Sequence[Step]) -> str:
    """If the first strategy is the weaker, a gain for it is no gain for skill."""
    ends = [[result.tally for result in end] for end in zip(*steps, strict=True)]
    return "skill_ratio" if shows_skill(analysis.confidence, *ends) and _shift(steps) else "skill"


def _steps(results: Sequence[TableResult], key: str) -> list[Step]:
    """Only settings at which both ends were played count, or a skipped table would tilt the average."""
    rows: dict[tuple[Value, ...], dict[Value, TableResult]] = defaultdict(dict)
    for result in results:
        varied = result.table.varied
        rows[tuple(value for other, value in varied.items() if other != key)][varied[key]] = result
    values = list(dict.fromkeys(result.table.varied[key] for result in results))
    if all(isinstance(value, int | float) for value in values):
        values.sort()
    if len(values) < 2:
        return []
    first, last = values[0], values[-1]
    return [(row[first], row[last]) for row in rows.values() if first in row and last in row]


def _trend(analysis: Analysis, key: str, steps: Sequence[Step], measure: Measured, entrant: int) -> _Trend:
    def mean(result: TableResult) -> Paired:
        if isinstance(measure, OwnMeasure):
            return Paired.of(result.tally, quantities.own_mean(result.table, measure))
        if measure == "minutes":
            return Paired.of(result.tally, quantities.minutes(analysis.run.pace))
        if measure == "skill_ratio" and (logarithm := skill.log_ratio(result.tally)):
            return logarithm
        quantity = quantities.edge if measure == "skill" else quantities.win_rate
        return Paired.of(result.tally, quantity(result.table, entrant))

    befores = [mean(first) for first, _ in steps]
    changes = [mean(last) - before for (_, last), before in zip(steps, befores, strict=True)]
    decided = fmean(max(first.decided, last.decided) for first, last in steps)
    start = fmean(before.mean for before in befores)
    threshold = (
        matters(measure, start, decided)
        if isinstance(measure, str)
        else own_matters(measure, [first.tally for first, _ in steps])
    )
    return _Trend(key, steps, measure, entrant, threshold, changes)


def _size(analysis: Analysis, trend: _Trend, change: Paired) -> str:
    return size(trend.measure, analysis.confidence.estimate(change.sample()))


def _both_ways(analysis: Analysis, trend: _Trend) -> str:
    """A clause for a setting with opposite effects, whose average would mislead. Otherwise nothing."""
    threshold = trend.threshold
    steps = [analysis.confidence.estimate(change.sample(), len(trend.changes)) for change in trend.changes]
    if len({step.value > 0 for step in steps if step.excludes_zero() and abs(step.value) > threshold}) < 2:
        return ""
    ranked = sorted(trend.changes, key=lambda change: change.mean)
    least, most = (analysis.confidence.estimate(change.sample()) for change in (ranked[0], ranked[-1]))
    what = trend.subject(analysis)
    if trend.measure == "minutes":
        span = f"{text.duration(least.scaled(-1))} shorter to {text.duration(most)} longer"
        return f"{what.removeprefix('the length of ')} is from {span}, depending on the other rules"
    span = f"{size(trend.measure, least)} to {size(trend.measure, most)}"
    return f"{what} can fall or rise, by {span}, depending on the other rules"


def _moving_defaults(trend: _Trend) -> str:
    first, last = (result.table for result in trend.steps[0])
    moved = {key: value for key, value in naming.changes_from(first, last).items() if key != trend.key}
    return f", and so {settings.said(first.words, moved)}" if moved else ""


def _scope(analysis: Analysis, trend: _Trend) -> str:
    """The other settings, where skipped or extreme tables left some of their values out."""
    lineup, named = analysis.lineups[trend.table.lineup], []
    for key in trend.table.varied:
        values = list(dict.fromkeys(first.table.varied[key] for first, _ in trend.steps))
        if key != trend.key and len(values) < len({table.varied[key] for table in lineup}):
            named.append(settings.either(trend.table.words, key, values))
    return f", and {text.listed(named)}" if named else ""


def limits(analysis: Analysis) -> Iterator[str]:
    """What the comparisons rest on, said once for them all."""
    lineups = by_lineup(table for table in analysis.run.tables if table.variant is None).values()
    keys = [
        (tables, key) for tables in lineups for key in tables[0].varied if key not in handicapped(tables[0])
    ]
    every = [_steps(analysis.played(tables), key) for tables, key in keys]
    if analysis.run.kind != "tournament" and any(len(steps) > 1 for steps in every):
        aside = ", without the extreme ones" * any(len(_ordinary(steps)) < len(steps) for steps in every)
        yield f"What a rule does is averaged over the other settings that were tried{aside}."


def _smallest_and_largest_grid(analysis: Analysis, trend: _Trend) -> tuple[int, int] | None:
    """For a trait of the players, two steps that differ only in the size of the grid."""
    axes, table = analysis.run.words.grid_axes, trend.table
    if axes is None or trend.key in table.rules or trend.key == "players":
        return None
    if trend.measure == "minutes" and not table.is_self_play:
        return None
    rest = [key for key in table.varied if key not in axes]
    cells = {
        place: int(str(first.table.rules[axes[0]])) * int(str(first.table.rules[axes[1]]))
        for place, (first, _) in enumerate(trend.steps)
        if all(first.table.varied[key] == table.varied[key] for key in rest)
    }
    small, large = min(cells, key=cells.__getitem__), max(cells, key=cells.__getitem__)
    return (small, large) if cells[small] < cells[large] else None


def _grid_sentence(analysis: Analysis, trend: _Trend, ends: tuple[int, int], is_real: bool) -> str:
    axes = analysis.run.words.grid_axes or ()
    small, large = (trend.changes[end] for end in ends)
    small_name, large_name = ("×".join(str(trend.steps[end][0].table.rules[a]) for a in axes) for end in ends)
    sized = partial(_size, analysis, trend)
    difference = analysis.confidence.estimate((large - small).sample())
    verdict = judge(difference, is_real, trend.threshold)
    what, degree = trend.subject(analysis), "more" if abs(large.mean) > abs(small.mean) else "less"
    if trend.measure == "minutes":
        degree += " to the length"
    conclusion = {
        "changed": f"it matters {degree} on the bigger grid",
        "negligible": "the size of the grid makes no difference that matters",
    }.get(verdict, "not enough games to tell whether the size of the grid matters")
    if may_be_chance(difference, verdict):
        conclusion = CHANCE
    elif verdict == "changed" and small.mean * large.mean < 0:
        conclusion = "its effect depends on the size of the grid"
    rest = {key: value for key, value in trend.table.varied.items() if key not in (*axes, trend.key)}
    return (
        f"{trend.opening}{naming.at(trend.table, rest).replace(' with', ' and', 1)}, {what} changes by "
        f"{sized(small)} on {small_name} grids and by {sized(large)} on {large_name}: {conclusion}."
    )
