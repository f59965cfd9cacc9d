"""What each varied setting does from one end of its range to the other, and what depends on who plays."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, combinations, permutations

from reports.model import RunInfo, TableInfo, Value, grouped
from reports.stats.comparisons import Change, Step, Verdict, judge, mean_of, of_outcomes, settings_of
from reports.stats.contest import log_ratio, shows_skill
from reports.stats.intervals import Confidence, Estimate
from reports.stats.results import TableResult

Results = Sequence[TableResult]

_TIMES = 2  # as large, by the figures
_SURE_TIMES = 1.5  # and beyond doubt


@dataclass(frozen=True)
class GridEffect:
    """Whether a trait of the players matters more on a bigger grid."""

    ends: tuple[int, int]  # the steps with the smallest and the largest grid
    difference: Estimate
    verdict: Verdict


class Trend(Change):
    """One setting's effect in one line-up, averaged over the steps. Its `table` is the first of them."""

    grid: GridEffect | None = None

    @cached_property
    def opposites(self) -> tuple[int, int] | None:
        """The steps that fall and rise most, if some clearly do each."""
        means = [change.mean for change in self.changes]
        large = (change for change in self.changes if abs(change.mean) > self.threshold)
        steps = (self.confidence.estimate(change.sample(), len(means)) for change in large)
        if len({step.value > 0 for step in steps if step.excludes_zero()}) < 2:
            return None
        return means.index(min(means)), means.index(max(means))

    @property
    def singled_out(self) -> dict[int, Estimate]:
        """The changes at the steps of `grid` and `opposites`."""
        named = *(self.grid.ends if self.grid else ()), *(self.opposites or ())
        return {step: self.shown(self.changes[step]) for step in named}


def first_player(table: TableInfo) -> str:
    return table.entrants[0].identity or table.entrants[0].spec


def is_of_equals(results: Results) -> bool:
    return all(len({one.identity or one.label for one in r.table.entrants}) == 1 for r in results)


def handicapped(table: TableInfo) -> dict[str, int]:
    """The varied handicaps of players who have rivals, each with its entrant."""
    owners = {f"{entrant.label}.handicap": index for index, entrant in enumerate(table.entrants)}
    return {key: owners[key] for key in table.varied if key in owners and table.has_rivals}


def keys_of(table: TableInfo) -> list[str]:
    """What is varied, less handicaps against rivals, of which one asks only which is even."""
    return [key for key in table.varied if key not in handicapped(table)]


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
    averages = {trend: trend.paired.sample() for trend in _unjudged(lineups, has_stalls) if trend.applies}
    gaps = {
        (trend, ends): (trend.changes[ends[1]] - trend.changes[ends[0]]).sample()
        for trend in averages
        if (ends := _smallest_and_largest_grid(run, trend))
    }
    real = set(confidence.holm(averages | gaps))
    for trend, average in averages.items():
        trend.verdict = judge(confidence.estimate(average), trend in real, trend.threshold)
    for (trend, ends), sample in gaps.items():
        gap = confidence.estimate(sample)
        trend.grid = GridEffect(ends, gap, judge(gap, (trend, ends) in real, trend.threshold))
    return list(averages)


def _unjudged(lineups: Sequence[Results], has_stalls: bool) -> Iterator[Trend]:
    equals = [lineup for lineup in lineups if is_of_equals(lineup)]
    described = {key for first, *_ in equals for key in first.table.varied}
    mean, seen, stalls = cache(mean_of), set(), ["stalls"] * has_stalls
    for lineup in [*lineups, *_in_common(equals)]:
        table, are_equals = lineup[0].table, is_of_equals(lineup)
        for key in keys_of(table):
            steps = ordinary(steps_of(lineup, key))
            if not steps or tuple(steps) in seen:
                continue
            seen.add(tuple(steps))
            if are_equals or key not in described or table.together:
                for one in (*stalls, *of_outcomes(lineup), "minutes", "first_seat", *table.own_measures):
                    yield Trend(key, one, None, steps, mean)
            if contested := [step for step in steps if all(result.contest for result in step)]:
                owners = [i for i, label in enumerate(table.labels) if key.rpartition(".")[0] == label]
                measure = "win_rate" if owners or table.has_fixed_seats else _skill_measure(contested)
                yield Trend(key, measure, (*owners, 0)[0], contested, mean)


def _in_common(equals: Sequence[Results]) -> Iterator[Results]:
    """Line-ups that play different settings can still be compared at those that both play."""
    for pair in combinations([lineup for lineup in equals if lineup[0].table.varied], 2):
        first, second = ({settings_of(result.table) for result in lineup} for lineup in pair)
        if first != second and (common := first & second):
            yield from ([result for result in one if settings_of(result.table) in common] for one in pair)


def _skill_measure(steps: Sequence[Step]) -> str:
    """If the first strategy is the weaker, a gain for it is no gain for skill."""
    ends = [[result.tally for result in end] for end in zip(*steps, strict=True)]
    is_ratio = shows_skill(steps[0][0].confidence, *ends) and all(map(log_ratio, chain(*ends)))
    return "skill_ratio" if is_ratio else "skill"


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


def dependences(changes: Iterable[Change]) -> list[list[Change]]:
    """Groups of the same change to one measure, with different effects in several line-ups of equal players.

    There is at most a 5% chance that any of them has effects within `_SURE_TIMES` of each other.
    """
    of_equals = (one for one in changes if not one.strategy and all(map(is_of_equals, one.steps)))
    groups = grouped(of_equals, lambda one: (type(one), one.setting, one.measure, one.place)).values()
    pairs = sum(math.comb(len(group), 2) for group in groups)
    return [group for group in groups if any(_outdoes(a, b, pairs) for a, b in permutations(group, 2))]


def _outdoes(one: Change, other: Change, family: int) -> bool:
    """Whether `one` is a real change, and the `other` is at most half of it, or goes the other way."""
    sign = math.copysign(1, one.change.value)
    size, rival = sign * one.change.value, sign * other.change.value
    if one.verdict != "changed" or size < _TIMES * rival or size - rival < one.threshold:
        return False
    excess = one.confidence.estimate((one.paired - other.paired.scaled(_SURE_TIMES)).sample(), family)
    return excess.scaled(sign).low > 0
