"""Intervals and tests on means over deals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import NormalDist

from reports.model import Stopping

ALPHA = 0.05
_SEQUENCE_PRIOR_DEALS = 500  # makes the confidence sequence tightest from 1,000 to 100,000 deals
_FEW_EVENTS = 20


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

    def interval(self, z: float) -> Estimate:
        if self.doubt:
            return Unmeasured(self.mean, -math.inf, math.inf, self.doubt)
        if self.freedom is not None:
            z = student(z, self.freedom)
        down = self._reach(z, self.mean - self.floor, -self.lean)
        up = self._reach(z, self.ceiling - self.mean, self.lean)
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


def student(z: float, freedom: int) -> float:
    """Student's t with the tail area of the normal `z`, by Wallace's formula, which errs on the wide side."""
    if freedom < 1:
        return math.inf
    exponent = (z * (8 * freedom + 3) / (8 * freedom + 1)) ** 2 / freedom
    return math.sqrt(freedom * math.expm1(exponent)) if exponent < 50 else math.inf


@lru_cache(maxsize=1024)
def _normal(alpha: float) -> float:
    return -NormalDist().inv_cdf(alpha / 2)


@dataclass(frozen=True)
class Confidence:
    """95% confidence, allowing for the way in which the run chose its number of games."""

    stopping: Stopping | None = None

    def z(self, deals: int, family: int = 1) -> float:
        """How many standard errors make an interval, if `family` intervals must all hold at once."""
        alpha = ALPHA / family
        if self.stopping is None:
            return _normal(alpha)
        if self.stopping.precision is not None:
            # Stopping on an interval's width, not its place, costs little coverage. This more than repays it.
            return _normal(alpha / 2)
        # Robbins's normal mixture, which holds at every number of deals at once.
        growth = deals / _SEQUENCE_PRIOR_DEALS
        return math.sqrt((1 + 1 / growth) * math.log((1 + growth) / alpha**2))

    def estimate(self, sample: Sample, family: int = 1) -> Estimate:
        return sample.interval(self.z(sample.deals, family))

    def most_unseen(self, deals: int) -> float:
        """The largest share of deals in which something could happen, and yet not have in any so far."""
        return self.estimate(Sample(0, 0, deals, 0, 1)).high

    def holm(self, samples: Sequence[Sample]) -> list[bool]:
        """Which means differ from 0, with at most a 5% chance of any false claim among them."""
        undecided = set(range(len(samples)))
        while found := {i for i in undecided if self.estimate(samples[i], len(undecided)).excludes_zero()}:
            undecided -= found
        return [i not in undecided for i in range(len(samples))]
