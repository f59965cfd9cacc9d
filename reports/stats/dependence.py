"""Findings that depend on who plays: the same change, measured in several line-ups of equal players."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations

from reports.model import grouped
from reports.stats.comparisons import Comparison, Effect
from reports.stats.intervals import Confidence
from reports.stats.results import TableResult
from reports.stats.trends import Trend, is_of_equals, setting

Finding = Trend | Effect
_TIMES = 2  # as large, by the figures
_SURE_TIMES = 1.5  # and beyond doubt


@dataclass(frozen=True)
class Dependence:
    setting: str  # the varied key, or the variant's name
    findings: Sequence[Finding]  # of one measure, one for each line-up

    @property
    def measure(self) -> str:
        measure = self.findings[0].measure
        return measure if isinstance(measure, str) else measure.key


def dependences(
    results: Mapping[int, TableResult],
    trends: Sequence[Trend],
    comparisons: Sequence[Comparison],
    confidence: Confidence,
) -> list[Dependence]:
    """There is at most a 5% chance that any of them has effects within `_SURE_TIMES` of each other."""
    placed: list[tuple[tuple[str, object, object], Finding]] = [
        ((trend.key, trend.measure, trend.place), trend)
        for trend in trends
        if not trend.strategy and is_of_equals([result for step in trend.steps for result in step])
    ]
    for comparison in comparisons:
        for effect in comparison.told:
            assert effect.table.base is not None
            ends = [results[effect.table.base], results[effect.table.index]]
            if not effect.strategy and is_of_equals(ends):
                place = tuple(setting(result.table) for result in ends)
                placed.append(((comparison.variant, effect.measure, place), effect))
    groups = grouped(placed, lambda item: item[0])
    found = [Dependence(name, [one for _, one in group]) for (name, *_), group in groups.items()]
    pairs = sum(math.comb(len(one.findings), 2) for one in found)
    return [
        one
        for one in found
        if any(_outdoes(a, b, confidence, pairs) for a, b in permutations(one.findings, 2))
    ]


def _outdoes(one: Finding, other: Finding, confidence: Confidence, family: int) -> bool:
    """Whether `one` is a real change, and the `other` is at most half of it, or goes the other way."""
    sign = math.copysign(1, one.change.value)
    size, rival = sign * one.change.value, sign * other.change.value
    if one.verdict != "changed" or size < _TIMES * rival or size - rival < one.threshold:
        return False
    assert one.paired and other.paired
    excess = confidence.estimate((one.paired - other.paired.scaled(_SURE_TIMES)).sample(), family)
    return excess.scaled(sign).low > 0
