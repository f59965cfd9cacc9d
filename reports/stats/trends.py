"""What each varied setting does from one end of its range to the other, and what depends on who plays."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import combinations, permutations
from statistics import fmean

from reports.model import Pace, RunInfo, TableInfo, Value, grouped
from reports.stats.comparisons import (
    Change,
    Comparison,
    Measured,
    Verdict,
    judge,
    matters,
    mean_of,
    shown_change,
)
from reports.stats.contest import log_ratio, shows_skill
from reports.stats.intervals import Confidence, Estimate
from reports.stats.quantities import Paired
from reports.stats.results import TableResult

Step = tuple[TableResult, TableResult]  # two tables that differ only in one varied setting
Results = Sequence[TableResult]

_PERSONAL = ("skill_ratio", "skill", "win_rate")
_TIMES = 2  # as large, by the figures
_SURE_TIMES = 1.5  # and beyond doubt


@dataclass(frozen=True)
class GridEffect:
    """Whether a trait of the players matters more on a bigger grid."""

    ends: tuple[int, int]  # the steps with the smallest and the largest grid
    difference: Estimate
    verdict: Verdict


@dataclass(frozen=True, eq=False)
class Trend(Change):
    """One setting's effect in one line-up, averaged over the steps. Its `table` is the first of them."""

    paired: Paired
    setting: str  # the varied key
    steps: Sequence[Step]
    changes: Sequence[Paired]  # one for each step
    opposites: tuple[int, int] | None = None  # the steps that fall and rise most, if some clearly do each
    grid: GridEffect | None = None
    singled_out: Mapping[int, Estimate] = field(default_factory=dict)  # the changes at the steps of those two

    @property
    def place(self) -> frozenset[object]:
        """Equal for two trends that differ only in who plays and what is measured."""
        return frozenset((settings_of(first.table), settings_of(last.table)) for first, last in self.steps)


def settings_of(table: TableInfo) -> frozenset[tuple[str, Value]]:
    return frozenset(table.settings.items())


def first_player(table: TableInfo) -> str:
    return table.entrants[0].identity or table.entrants[0].spec


def is_of_equals(results: Results) -> bool:
    return all(len({one.identity or one.label for one in r.table.entrants}) == 1 for r in results)


def keys_of(table: TableInfo) -> list[str]:
    """What is varied, less handicaps against rivals, of which one asks only which is even."""
    handicaps = [f"{label}.handicap" for label in table.labels if not table.is_self_play]
    return [key for key in table.varied if key not in handicaps]


def steps_of(results: Results, key: str) -> list[Step]:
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


def ordinary(steps: list[Step]) -> list[Step]:
    """What happens at an extreme would pass for the setting's own effect."""
    return [step for step in steps if not any(result.table.why_extreme for result in step)] or steps


def trends(run: RunInfo, lineups: Sequence[Results], has_stalls: bool) -> list[Trend]:
    """They are judged together, as one family of tests."""
    confidence = Confidence(run.stopping)
    found = list(_unjudged(run, lineups, has_stalls))
    ends = [_smallest_and_largest_grid(run, trend) for trend in found]
    pairs = zip(found, ends, strict=True)
    gaps = [(trend.changes[at[1]] - trend.changes[at[0]]).sample() for trend, at in pairs if at]
    real = confidence.holm([*(trend.paired.sample() for trend in found), *gaps])
    on_grids = zip(map(confidence.estimate, gaps), real[len(found) :], strict=True)
    judged = []
    for trend, at, is_real in zip(found, ends, real, strict=False):
        grid = None
        if at:
            gap, is_real_gap = next(on_grids)
            grid = GridEffect(at, gap, judge(gap, is_real_gap, trend.threshold))
        verdict = judge(confidence.estimate(trend.paired.sample()), is_real, trend.threshold)
        opposites = _opposites(trend, confidence)
        named = (*(at or ()), *(opposites or ()))
        steps = {step: shown_change(trend.measure, trend.changes[step], confidence) for step in named}
        judged.append(replace(trend, verdict=verdict, opposites=opposites, grid=grid, singled_out=steps))
    return judged


def _unjudged(run: RunInfo, lineups: Sequence[Results], has_stalls: bool) -> Iterator[Trend]:
    confidence = Confidence(run.stopping)
    equals = [lineup for lineup in lineups if is_of_equals(lineup)]
    described = {key for first, *_ in equals for key in first.table.varied}
    mean, seen = cache(lambda *what: _mean(run.pace, *what)), set()
    for lineup in [*lineups, *_in_common(equals)]:
        table, are_equals = lineup[0].table, is_of_equals(lineup)
        for key in keys_of(table):
            steps = ordinary(steps_of(lineup, key))
            if not steps or tuple(steps) in seen:
                continue
            seen.add(tuple(steps))
            wanted: list[tuple[Measured, int]] = []
            if are_equals or key not in described:
                game: list[Measured] = [*["stalls"] * has_stalls, "minutes", "first_seat"]
                wanted += [(measure, 0) for measure in game + list(table.own_measures)]
            if contested := [step for step in steps if all(result.contest for result in step)]:
                owners = [i for i, label in enumerate(table.labels) if key.rpartition(".")[0] == label]
                is_personal = owners or table.has_fixed_seats
                measure = "win_rate" if is_personal else _skill_measure(contested, confidence)
                wanted.append((measure, (*owners, 0)[0]))
            for what in wanted:
                if trend := _trend(key, steps, *what, mean, confidence):
                    yield trend


def _in_common(equals: Sequence[Results]) -> Iterator[Results]:
    """Line-ups that play different settings can still be compared at those that both play."""
    for pair in combinations([lineup for lineup in equals if lineup[0].table.varied], 2):
        first, second = ({settings_of(result.table) for result in lineup} for lineup in pair)
        if first != second and (common := first & second):
            yield from ([result for result in one if settings_of(result.table) in common] for one in pair)


def _skill_measure(steps: Sequence[Step], confidence: Confidence) -> str:
    """If the first strategy is the weaker, a gain for it is no gain for skill."""
    ends = [[result.tally for result in end] for end in zip(*steps, strict=True)]
    is_ratio = shows_skill(confidence, *ends) and all(log_ratio(tally) for end in ends for tally in end)
    return "skill_ratio" if is_ratio else "skill"


def _mean(pace: Pace, result: TableResult, measure: Measured, entrant: int) -> Paired | None:
    return (
        None if measure in _PERSONAL and not result.contest else mean_of(measure, entrant, pace, result.tally)
    )


def _trend(
    key: str,
    steps: Sequence[Step],
    measure: Measured,
    entrant: int,
    mean: Callable[[TableResult, Measured, int], Paired | None],
    confidence: Confidence,
) -> Trend | None:
    means = ((step, mean(step[0], measure, entrant), mean(step[1], measure, entrant)) for step in steps)
    if not (measured := [(step, old, new) for step, old, new in means if old and new]):
        return None
    steps, olds, news = zip(*measured, strict=True)
    changes, table = [new - old for _, old, new in measured], steps[0][0].table
    before, after = (fmean(one.mean for one in end) for end in (olds, news))
    if measure == "skill_ratio":  # it is averaged in logarithms
        before, after = math.exp(before), math.exp(after)
    threshold = matters(measure, before, [(first.tally, last.tally) for first, last in steps])
    paired = Paired.average(changes)
    figures = before, after, shown_change(measure, paired, confidence), paired, threshold
    strategy = table.labels[entrant] if measure in _PERSONAL else None
    all_finish = not any(result.stall_share for step in steps for result in step)
    return Trend(measure, table, strategy, *figures, all_finish, "unclear", key, steps, changes)


def _opposites(trend: Trend, confidence: Confidence) -> tuple[int, int] | None:
    means = [change.mean for change in trend.changes]
    large = (change for change in trend.changes if abs(change.mean) > trend.threshold)
    steps = (confidence.estimate(change.sample(), len(means)) for change in large)
    if len({step.value > 0 for step in steps if step.excludes_zero()}) < 2:
        return None
    return means.index(min(means)), means.index(max(means))


def _smallest_and_largest_grid(run: RunInfo, trend: Trend) -> tuple[int, int] | None:
    """For a trait of the players, two steps that differ only in the size of the grid."""
    axes, table = run.words.grid_axes, trend.table
    if (
        axes is None
        or trend.setting in (*table.rules, "players")
        or trend.measure in ("stalls", "first_seat")
    ):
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


@dataclass(frozen=True)
class Dependence:
    """The same change, with different effects in several line-ups of equal players."""

    setting: str  # the varied key, or the variant's name
    findings: Sequence[Change]  # of one measure, one for each line-up


def dependences(
    results: Mapping[int, TableResult],
    trends: Sequence[Trend],
    comparisons: Sequence[Comparison],
    confidence: Confidence,
) -> list[Dependence]:
    """There is at most a 5% chance that any of them has effects within `_SURE_TIMES` of each other."""
    placed: list[tuple[tuple[str, object, object], Change]] = [
        ((trend.setting, trend.measure, trend.place), trend)
        for trend in trends
        if not trend.strategy and is_of_equals([result for step in trend.steps for result in step])
    ]
    for comparison in comparisons:
        for effect in comparison.told:
            assert effect.table.base is not None
            ends = [results[effect.table.base], results[effect.table.index]]
            if not effect.strategy and is_of_equals(ends):
                place = tuple(settings_of(result.table) for result in ends)
                placed.append(((comparison.variant, effect.measure, place), effect))
    groups = grouped(placed, lambda item: item[0])
    found = [Dependence(name, [one for _, one in group]) for (name, *_), group in groups.items()]
    pairs = sum(math.comb(len(one.findings), 2) for one in found)
    return [
        one
        for one in found
        if any(_outdoes(a, b, confidence, pairs) for a, b in permutations(one.findings, 2))
    ]


def _outdoes(one: Change, other: Change, confidence: Confidence, family: int) -> bool:
    """Whether `one` is a real change, and the `other` is at most half of it, or goes the other way."""
    sign = math.copysign(1, one.change.value)
    size, rival = sign * one.change.value, sign * other.change.value
    if one.verdict != "changed" or size < _TIMES * rival or size - rival < one.threshold:
        return False
    assert one.paired and other.paired
    excess = confidence.estimate((one.paired - other.paired.scaled(_SURE_TIMES)).sample(), family)
    return excess.scaled(sign).low > 0
