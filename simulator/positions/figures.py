"""Intervals over imagined games, which are independent of each other."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Figure(NamedTuple):
    value: float
    low: float
    high: float


def _reach(family: int) -> float:
    """In standard errors, for all of a family of intervals to hold at 95%."""
    return NormalDist().inv_cdf(1 - 0.025 / max(family, 1))


def chance(wins: NDArray[np.float64]) -> Figure:
    """Wilson's interval, which stays honest when all the games or none are won."""
    count, share, z = len(wins), float(wins.mean()), _reach(1)
    middle = (share + z * z / (2 * count)) / (1 + z * z / count)
    half = z * (share * (1 - share) / count + (z / (2 * count)) ** 2) ** 0.5 / (1 + z * z / count)
    return Figure(share, min(max(middle - half, 0), share), max(min(middle + half, 1), share))


def gain(wins: NDArray[np.float64], other: NDArray[np.float64], family: int = 1) -> Figure:
    """Over the same worlds. One more world each way keeps a few lucky ones from looking sure."""
    difference = wins - other
    spread = np.concatenate([difference, [1, -1]]).std(ddof=1)
    value, half = float(difference.mean()), float(_reach(family) * spread / len(difference) ** 0.5)
    return Figure(value, value - half, value + half)
