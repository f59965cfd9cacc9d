"""Everything that a report needs from one table's games, as exact sums.

Only whole numbers are added up, so neither the size nor the order of the batches can change a result.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reports.model import Columns, Pace, TableInfo
from reports.stats import series
from reports.stats.intervals import Estimate, Sample, Variety

BUCKETS = 256
UNITS = ("minutes", "turns", "rounds")  # of length
Weights = Mapping[str, float]  # a weighted sum of series

_GAMES_AT_ONCE = 32_768  # few enough to stay in the processor's cache
RESULT_COLUMNS = ("seating", "outcome", "winners", "turns", "rounds", "trailing", "lead_changes", "margin")
_ODD_MULTIPLIER = np.int64(0x5851F42D4C957F2D)
_ROUND_BITS = 24
_Rows = Mapping[int, NDArray[Any]]  # series, by their rows in the layout


class Spread(NamedTuple):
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

    def distribution(self, unit: str, pace: Pace) -> Distribution:
        """In one of `UNITS`."""
        seconds = self._turns * float(pace.seconds_per_turn) + self._rounds * float(pace.seconds_per_round)
        values = {"minutes": seconds / 60, "turns": self._turns, "rounds": self._rounds}[unit]
        order = values.argsort(kind="stable")
        return Distribution(values[order].astype(np.float64), self._counts[order].astype(np.int64))


def _keys(turns: NDArray[Any], rounds: NDArray[Any]) -> NDArray[np.int64]:
    return np.asarray(turns.astype(np.int64) << _ROUND_BITS | rounds, np.int64)


def _narrow(numbers: NDArray[Any]) -> NDArray[Any]:
    """A study holds thousands of histograms of thousands of cells, so each byte counts."""
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))


class Tally:
    def __init__(self, table: TableInfo) -> None:
        self.table = table
        self.deals = 0
        self.lengths = Lengths()  # of finished games
        self.digest = 0  # equal for two tables that played the same games
        self.own_digests = dict.fromkeys(table.logged_measures, 0)  # equal if a measure was, in every game
        self._layout = series.layout_of(table)
        self.varieties = {name: Variety() for name in self._layout.unbounded}
        self.payoffs = Variety()  # of every seat in every game
        # Python's integers, since squares summed over 10^12 games outgrow 64 bits.
        self._sums = np.zeros(len(self._layout.rows), object)
        self._products = np.zeros(len(self._layout.pairs), object)
        # A user's numbers can be large enough to outgrow them in a bucket too.
        kind = object if table.logged_measures else np.int64
        self._buckets: NDArray[Any] = np.zeros((len(self._layout.bucketed), BUCKETS), kind)
        self._largest = np.zeros(len(self._layout.rows), np.int64)  # in any deal, ignoring the sign

    @property
    def games(self) -> int:
        return self.deals * len(self.table.seatings)

    def add(self, columns: Columns) -> None:
        """Count whole deals, sorted by deal and then seating."""
        games, seatings = len(columns["deal"]), len(self.table.seatings)
        if games % seatings:
            raise ValueError(f"{games} games are not whole deals of {seatings} seatings")
        if games == 0:
            return
        step = _GAMES_AT_ONCE // seatings * seatings
        for start in range(0, games, step):
            part = {name: column[start : start + step] for name, column in columns.items()}
            self._add_sums(part)
            self._add_digests(part)
        if (finished := series.finished(columns)).any():
            self.lengths.add(columns["turns"][finished], columns["rounds"][finished])

    def _add_digests(self, games: Columns) -> None:
        marks = _marks(games)
        self.digest = _digest(self.digest, marks, (games[name] for name in RESULT_COLUMNS if name in games))
        for measure, digest in self.own_digests.items():
            rows = chain(*series.own_values(self.table, measure, games))
            self.own_digests[measure] = _digest(digest, marks, rows)

    def _add_sums(self, games: Columns) -> None:
        """Most series are the same in every deal, and cost little."""
        layout, seatings = self._layout, len(self.table.seatings)
        rows = dict(zip(layout.rows.values(), series.per_deal(self.table, games), strict=True))
        deals = len(rows[0])
        lows, highs = ([int(end(row)) for row in rows.values()] for end in (np.ndarray.min, np.ndarray.max))
        largest = [max(high, -low) for low, high in zip(lows, highs, strict=True)]
        # Floats multiply fastest, and are exact up to 2**53.
        kind = np.float64 if max(largest) ** 2 * deals < 2**53 else np.int64
        varied = {
            row: values.astype(kind if largest[row] ** 2 * deals < 2**63 else object)
            for row, values in rows.items()
            if lows[row] < highs[row]
        }
        sums = [int(varied[row].sum()) if row in varied else lows[row] * deals for row in rows]

        def product(left: int, right: int) -> int:
            if left in varied and right in varied:
                return int(np.einsum("i,i", varied[left], varied[right]))  # `dot` would start threads
            return sums[left] * sums[right] // deals

        self.deals += deals
        self._sums += np.array(sums, object)
        self._products += np.array([product(*pair) for pair in layout.pairs], object)
        self._largest = np.maximum(self._largest, largest)
        self._add_buckets(games["deal"][::seatings].astype(np.intp) & BUCKETS - 1, varied, lows)
        self._add_varieties(rows)
        if payoff := self.table.payoff:
            self.payoffs.add(series.by_seat(self.table, payoff.key, games))

    def _add_buckets(self, bucket: NDArray[Any], varied: _Rows, lows: list[int]) -> None:
        deals = np.bincount(bucket, minlength=BUCKETS)
        buckets = np.zeros(self._buckets.shape, np.int64)
        for name, place in self._layout.bucketed.items():
            row = self._layout.rows.get(name, -1)
            if row in varied:
                np.add.at(buckets[place], bucket, varied[row].astype(np.int64))
            else:
                buckets[place] = deals if name == series.DEALS else deals * lows[row]
        self._buckets += buckets

    def _add_varieties(self, sums: _Rows) -> None:
        rows, scales = self._layout.rows, self._layout.scales
        for name, per in self._layout.unbounded.items():
            values = sums[rows[name]]
            if (fine := series.fine(name)) in rows:
                values = values / scales[name] + sums[rows[fine]] / scales[fine]
            cases = sums[rows[per]] if per else np.array(len(self.table.seatings))
            self.varieties[name].add(values / cases if cases.all() else values[cases > 0] / cases[cases > 0])

    def total(self, name: str) -> float:
        """A series summed over all games."""
        return int(self._sums[self._layout.rows[name]]) / self._layout.scales[name]

    def mean(self, weights: Weights) -> float:
        """The mean for a game."""
        return sum(weight * (self.total(name) / self.games) for name, weight in weights.items())

    def variance(self, weights: Weights) -> float:
        """The variance, between deals, of the mean over a deal's games."""
        terms = [(self._layout.rows[n], weight / self._layout.scales[n]) for n, weight in weights.items()]
        total = 0.0
        for left, left_weight in terms:
            for right, right_weight in terms:
                product = self._products[self._layout.pairs[min(left, right), max(left, right)]]
                centred = self.deals * product - self._sums[left] * self._sums[right]
                total += left_weight * right_weight * centred
        return max(total, 0.0) / self.games**2

    def largest(self, weights: Weights) -> float:
        """No deal's mean has been further from 0 than this."""
        rows, scales = self._layout.rows, self._layout.scales
        most = sum(abs(weight) * int(self._largest[rows[n]]) / scales[n] for n, weight in weights.items())
        return most / len(self.table.seatings)

    def bucket_deals(self) -> NDArray[np.int64]:
        """How many deals have each value of `deal % BUCKETS`."""
        return self._buckets[self._layout.bucketed[series.DEALS], :].astype(np.int64)

    def bucket_sums(self, weights: Weights) -> NDArray[np.float64]:
        """For each bucket, the sum of its deals' means."""
        sums = np.zeros(BUCKETS)
        for name, weight in weights.items():
            row = self._buckets[self._layout.bucketed[name]]
            sums += row.astype(np.float64) * (weight / self._layout.scales[name])
        return sums / len(self.table.seatings)


def _marks(games: Columns) -> NDArray[np.int64]:
    """A hash of each game's place. Without it, one game's extra turn would cancel another's missing one."""
    marks: NDArray[np.int64] = games["deal"] * _ODD_MULTIPLIER
    marks += games["seating"]
    for _ in range(2):
        marks *= _ODD_MULTIPLIER
        marks ^= marks >> 29
    marks |= 1
    return marks


def _digest(so_far: int, marks: NDArray[np.int64], columns: Iterable[NDArray[Any]]) -> int:
    """Takes each column's sum, weighted by the games' marks. The arithmetic wraps around on purpose."""
    sums = (int(marks.dot(column)) for column in columns)
    return (so_far + reduce(lambda digest, one: digest * int(_ODD_MULTIPLIER) + one, sums)) % 2**64
