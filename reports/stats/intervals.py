"""Intervals and tests on means over deals."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reports.model import Key, Stopping

ALPHA = 0.05
_SEQUENCE_PRIOR_DEALS = 500  # makes the confidence sequence tightest from 1,000 to 100,000 deals
_FEW_EVENTS = 20
TOO_RARE = "too rare to measure"
NEVER_VARIED = "never varied"
FEWEST_UNUSUAL = 10  # deals


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval. One deal gives a mean of lengths no interval: the ends are infinite."""

    value: float
    low: float
    high: float

    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    def reach(self) -> float:
        """The longer side of the interval."""
        return max(self.high - self.value, self.value - self.low)

    def is_within(self, margin: float) -> bool:
        return -margin <= self.low and self.high <= margin

    def scaled(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, *sorted((self.low * factor, self.high * factor)))


@dataclass(frozen=True)
class Unmeasured(Estimate):
    """A mean that has no interval, since nearly every deal gave the same number. Its ends are infinite."""

    why: str

    def scaled(self, factor: float) -> "Unmeasured":
        return replace(self, value=self.value * factor)


@dataclass(frozen=True)
class Sample:
    """A mean over independent deals, each of which lies between `floor` and `ceiling`."""

    mean: float
    variance: float  # of one deal
    deals: int
    floor: float = -math.inf
    ceiling: float = math.inf
    freedom: int | None = None  # degrees of freedom; None where the bounds make up for a poor variance
    unseen: float = 0  # where there are no bounds, how far from the mean a deal not yet seen is taken to lie
    lean: float = 0  # how much further the deals reach above the mean than below it
    doubt: str = ""  # why it has no interval
    trainings: int = 0  # of the learners that played
    between: float = 0  # the standard error that the means of those trainings give

    @staticmethod
    def of_share(share: float, deals: int) -> "Sample":
        """Of deals that each score 0 or 1. Its interval is Wilson's."""
        return Sample(share, share * (1 - share), deals, 0, 1)

    def interval(self, z: float) -> Estimate:
        if self.doubt:
            return Unmeasured(self.mean, -math.inf, math.inf, self.doubt)
        spread = student(z, self.trainings - 1) * self.between if self.between else 0
        if self.freedom is not None:
            z = student(z, self.freedom)
        if math.isinf(z) and math.isinf(self.ceiling):
            return Estimate(self.mean, -math.inf, math.inf)
        # With no ceiling, the floor only cuts the interval short.
        down = self._reach(z, math.inf if math.isinf(self.ceiling) else self.mean - self.floor, -self.lean)
        up = self._reach(z, self.ceiling - self.mean, self.lean)
        down, up = max(down, spread), max(up, min(spread, self.ceiling - self.mean))
        return Estimate(self.mean, max(self.mean - down, min(self.floor, self.mean)), self.mean + up)

    def _reach(self, z: float, room: float, lean: float) -> float:
        """How far the truth may lie towards a bound that is `room` away.

        A candidate mean is judged by the variance that it would have if deals at that bound, as yet unseen,
        made up the difference. For deals that score 0 or 1 this is Wilson's interval.
        """
        if room <= 0 or math.isinf(z):
            return max(room, 0.0)
        k = z * z / self.deals
        if math.isinf(room):
            half = k * max(self.unseen, lean) / 2
            return half + math.sqrt(half**2 + k * self.variance)
        slope = k * (room - self.variance / room)
        reach = (slope + math.sqrt(slope**2 + 4 * (1 + k) * k * self.variance)) / (2 * (1 + k))
        if self.variance > max(9, self.deals / _FEW_EVENTS) * room**2:
            # For a few rare events that stops short, so take Poisson's limit (Wilson and Hilferty).
            events = self.deals * room**2 / self.variance
            reach = max(reach, room * (1 - (1 - 1 / (9 * events) - z / (3 * math.sqrt(events))) ** 3))
        return min(room, reach)


@lru_cache(maxsize=1024)
def student(z: float, freedom: int) -> float:
    """Student's t with the tail area of the normal `z`. Importing scipy for it would slow every small run.

    With t² = n (exp(w² / n) - 1), the density of w is nearly normal, so a short grid integrates it well.
    """
    if freedom < 1:
        return math.inf
    w = np.linspace(z + 8, 1e-9, 4000)
    density = np.exp(-(w**2) / 2) * w / np.sqrt(-np.expm1(-(w**2) / freedom))
    tails = density.cumsum() - density / 2
    found = np.interp(math.log(math.erfc(z / 2**0.5)), np.log(tails / tails[-1]), w)
    return math.sqrt(freedom * math.expm1(found**2 / freedom))


@dataclass(frozen=True)
class Confidence:
    """95% confidence, allowing for the way in which the run chose its number of games."""

    stopping: Stopping | None = None
    counts_trainings: bool = True  # without, it is of these very learners, and narrows with every game

    def z(self, deals: int, family: int = 1) -> float:
        """How many standard errors make an interval, if `family` intervals must all hold at once."""
        alpha = ALPHA / family
        if self.stopping is None:
            return -NormalDist().inv_cdf(alpha / 2)
        if self.stopping.precision is not None:
            # Stopping on an interval's width, not its place, costs little coverage. This more than repays it.
            return -NormalDist().inv_cdf(alpha / 4)
        # Robbins's normal mixture, which holds at every number of deals at once.
        growth = deals / _SEQUENCE_PRIOR_DEALS
        return math.sqrt((1 + 1 / growth) * math.log((1 + growth) / alpha**2))

    def estimate(self, sample: Sample, family: int = 1) -> Estimate:
        sample = sample if self.counts_trainings else replace(sample, between=0)
        return sample.interval(self.z(sample.deals, family))

    def most_unseen(self, deals: int) -> float:
        """The largest share of deals in which something could happen, and yet not have in any so far."""
        return self.estimate(Sample.of_share(0, deals)).high

    def holm(self, samples: Mapping[Key, Sample]) -> list[Key]:
        """Which means differ from 0, with at most a 5% chance of any false claim among them."""
        undecided = set(samples)
        while found := {k for k in undecided if self.estimate(samples[k], len(undecided)).excludes_zero()}:
            undecided -= found
        return [key for key in samples if key not in undecided]


def is_rare(unusual: int, deals: int) -> bool:
    return unusual < min(FEWEST_UNUSUAL, deals / 2)


class Variety:
    """Whether a number with no known bounds has varied enough for its mean to have an interval."""

    def __init__(self) -> None:
        self.smallest, self.largest = math.inf, -math.inf
        self._counts: Counter[float] | None = Counter()  # for as long as nearly all are the same

    def add(self, values: NDArray[Any]) -> None:
        self.smallest = float(values.min(initial=self.smallest))
        self.largest = float(values.max(initial=self.largest))
        if self._counts is not None:
            found, counts = np.unique(values, return_counts=True)
            if len(found) <= FEWEST_UNUSUAL:
                self._counts.update(dict(zip(found.tolist(), counts.tolist(), strict=True)))
            if len(found) > FEWEST_UNUSUAL or _unusual(self._counts) >= FEWEST_UNUSUAL:
                self._counts = None

    @property
    def doubt(self) -> str:
        """Why the mean has no interval, if it has none. Deals not yet seen could hold any value."""
        counts = self._counts
        if counts is None or counts.total() < 2 or not is_rare(_unusual(counts), counts.total()):
            return ""
        return NEVER_VARIED if self.smallest == self.largest != 0 else TOO_RARE


def _unusual(counts: Counter[float]) -> int:
    return counts.total() - max(counts.values(), default=0)
