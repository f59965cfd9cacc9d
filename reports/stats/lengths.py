"""The exact lengths of finished games, in a form that merges and does not grow with the games."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reports.model import Pace
from reports.stats.intervals import Estimate, Sample

_ROUND_BITS = 24


@dataclass(frozen=True)
class Spread:
    mean: float
    sd: float | None  # None for a single game
    median: float
    p95: float


@dataclass(frozen=True)
class Distribution:
    """Rising values, which may repeat, and how many games had each. Never empty."""

    values: NDArray[np.float64]
    counts: NDArray[np.int64]

    def quantile(self, share: float) -> float:
        """Interpolated between neighbouring games, as NumPy and pandas do it."""
        games_so_far = np.cumsum(self.counts)
        rank = share * (int(games_so_far[-1]) - 1)
        below, above = self.values[games_so_far.searchsorted([math.floor(rank), math.ceil(rank)], "right")]
        return float(below + (above - below) * (rank % 1))

    def share_over(self, limit: float) -> float:
        return int(self.counts[self.values > limit].sum()) / int(self.counts.sum())

    def long_share(self, factor: float, deals: int, z: float) -> Estimate:
        """The share of games over `factor` times the median, allowing for the median's own error."""
        median = self.quantile(0.5)
        share = self.share_over(factor * median)
        # The histogram forgets which games shared a deal, so assume the worst: that they always agree.
        counted = Sample.of_share(share, deals).interval(z)

        def reach(side: int, counting_error: float) -> float:
            other = self.quantile(0.5 - side * min(0.5, z / 2 / math.sqrt(deals)))
            shift = abs(self.share_over(factor * other) - share)
            # The median moves in whole steps, and one step is no small error that could cancel another.
            between = (min(median, other) <= self.values) & (self.values <= max(median, other))
            step = shift / max(len(set(self.values[between].tolist())) - 1, 1)
            return step + math.hypot(counting_error, shift - step)

        low, high = share - reach(-1, share - counted.low), share + reach(1, counted.high - share)
        return Estimate(share, max(low, 0), min(high, 1))

    def spread(self) -> Spread:
        games = int(self.counts.sum())
        mean = float((self.values * self.counts).sum()) / games
        squares = float(((self.values - mean) ** 2 * self.counts).sum())
        sd = math.sqrt(squares / (games - 1)) if games > 1 else None
        return Spread(mean, sd, self.quantile(0.5), self.quantile(0.95))


class Lengths:
    """How many games had each pair of turns and rounds. Keeping the pair makes minutes exact at any pace."""

    def __init__(self) -> None:
        self._turns = self._rounds = self._counts = _narrow(np.zeros(0, np.int64))

    def add(self, turns: NDArray[Any], rounds: NDArray[Any]) -> None:
        new_keys, new_counts = np.unique(_keys(turns, rounds), return_counts=True)
        keys = np.concatenate([_keys(self._turns, self._rounds), new_keys])
        order = keys.argsort(kind="stable")  # merges the two sorted runs in linear time
        keys, counts = keys[order], np.concatenate([self._counts.astype(np.int64), new_counts])[order]
        starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
        self._turns = _narrow(keys[starts] >> _ROUND_BITS)
        self._rounds = _narrow(keys[starts] & (1 << _ROUND_BITS) - 1)
        self._counts = _narrow(np.add.reduceat(counts, starts))

    def longest(self, per_turn: float, per_round: float) -> float:
        return float((self._turns * float(per_turn) + self._rounds * float(per_round)).max())

    def turns(self) -> Distribution:
        return self._sorted(self._turns)

    def rounds(self) -> Distribution:
        return self._sorted(self._rounds)

    def minutes(self, pace: Pace) -> Distribution:
        seconds = self._turns * float(pace.seconds_per_turn) + self._rounds * float(pace.seconds_per_round)
        return self._sorted(seconds / 60)

    def _sorted(self, values: NDArray[Any]) -> Distribution:
        order = values.argsort(kind="stable")
        return Distribution(values[order].astype(np.float64), self._counts[order].astype(np.int64))


def _keys(turns: NDArray[Any], rounds: NDArray[Any]) -> NDArray[np.int64]:
    return np.asarray(turns.astype(np.int64) << _ROUND_BITS | rounds, np.int64)


def _narrow(numbers: NDArray[Any]) -> NDArray[Any]:
    """A study holds thousands of histograms of thousands of cells, so each byte counts."""
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))
