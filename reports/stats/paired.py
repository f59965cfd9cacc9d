"""Sums and differences of means from several tables, which share their deals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from reports.stats.intervals import NEVER_VARIED, TOO_RARE, Sample, is_rare
from reports.stats.quantities import Quantity
from reports.stats.tally import Tally

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Paired:
    """A mean, and how much of it each bucket of deals brings.

    Buckets are independent of each other and hold the same deals at every table, so luck that two tables
    share cancels when their errors are subtracted. This holds even if one has played more deals.
    """

    mean: float
    parts: NDArray[np.float64]  # they add up to the mean, or to a ratio's numerator
    errors: NDArray[np.float64]
    deals: int  # at the table with the fewest; for an average, what its tables' deals are worth together
    buckets: int  # that hold a deal at every table
    floor: float
    ceiling: float
    longest: float  # for what has no ceiling: the longest game, or the largest value of a user's measure
    doubt: str  # why it has no interval, unless many deals bring some of it

    @staticmethod
    def of(tally: Tally, quantity: Quantity) -> "Paired":
        """The quantity must have `deals`. A ratio has the errors of its linear approximation."""
        mean, variety = quantity.mean(tally), quantity.variety(tally)
        cases = tally.bucket_sums(quantity.per) if quantity.per else tally.bucket_deals()
        buckets = int(np.count_nonzero(cases))
        sums = tally.bucket_sums(quantity.weights)
        return Paired(
            mean,
            sums / tally.deals,
            (sums - cases * mean) / cases.sum() * (buckets / max(buckets - 1, 1)) ** 0.5,
            quantity.deals(tally),
            buckets,
            quantity.floor,
            quantity.ceiling,
            quantity.longest(tally),
            variety.doubt if variety else "",
        )

    def scaled(self, factor: float) -> "Paired":
        """By a factor above 0."""
        names = ("mean", "parts", "errors", "floor", "ceiling", "longest")
        return replace(self, **{name: getattr(self, name) * factor for name in names})

    @staticmethod
    def average(means: Sequence["Paired"]) -> "Paired":
        count = len(means)
        errors = np.mean([one.errors for one in means], axis=0)
        # Tables whose luck differs are worth more deals than one of them: Kish's effective sample size.
        alone, together = sum(_variance(one.errors) for one in means) / count, _variance(errors)
        worth = min(alone / together, count) if together > _ROUNDING**2 else 1
        return Paired(
            sum(one.mean for one in means) / count,
            np.mean([one.parts for one in means], axis=0),
            errors,
            round(min(one.deals for one in means) * worth),
            min(one.buckets for one in means),
            sum(one.floor for one in means) / count,
            sum(one.ceiling for one in means) / count,
            sum(one.longest for one in means) / count,
            _doubt(means),
        )

    def __sub__(self, other: "Paired") -> "Paired":
        return Paired(
            self.mean - other.mean,
            self.parts - other.parts,
            self.errors - other.errors,
            min(self.deals, other.deals),
            min(self.buckets, other.buckets),
            self.floor - other.ceiling,
            self.ceiling - other.floor,
            max(self.longest, other.longest),
            _doubt([self, other]),
        )

    def sample(self) -> Sample:
        touched = int(np.count_nonzero(np.abs(self.parts) > _ROUNDING * self.longest))
        # A change that touches few deals shows little of its variance, so allow for large ones not yet seen.
        untouched = 1 if self.doubt else max(0, 1 - touched / self.buckets)
        return Sample(
            self.mean,
            _variance(self.errors) * self.deals,
            self.deals,
            self.floor,
            self.ceiling,
            self.buckets - 1,
            self.longest * (untouched if _variance(self.errors) > (_ROUNDING * self.longest) ** 2 else 1),
            doubt=self.doubt if is_rare(touched, self.buckets) else "",
        )


def _doubt(means: Sequence[Paired]) -> str:
    """One table at which a number varies shows how large it can be."""
    doubts = {one.doubt for one in means}
    return "" if "" in doubts else TOO_RARE if TOO_RARE in doubts else NEVER_VARIED


def _variance(errors: NDArray[np.float64]) -> float:
    return float(errors @ errors)


def pooled(measured: Sequence[tuple[Tally, Quantity]]) -> Sample:
    """The average over tables, each of which counts the same."""
    if len(measured) == 1:
        tally, quantity = measured[0]
        return quantity.sample(tally)
    return Paired.average([Paired.of(tally, quantity) for tally, quantity in measured]).sample()
