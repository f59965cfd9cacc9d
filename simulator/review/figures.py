"""Intervals over imagined games, which are independent of each other."""

from dataclasses import astuple
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reports.stats.intervals import Confidence, Sample


class Figure(NamedTuple):
    value: float
    low: float
    high: float


def chance(wins: NDArray[np.float64]) -> Figure:
    """Wilson's interval, which stays honest when all the games or none are won."""
    share = float(wins.mean())
    return Figure(*astuple(Confidence().estimate(Sample(share, share * (1 - share), len(wins), 0, 1))))


def gain(wins: NDArray[np.float64], other: NDArray[np.float64], family: int = 1) -> Figure:
    """Over the same worlds. One more world each way keeps a few lucky ones from looking sure."""
    difference = wins - other
    spread = np.concatenate([difference, [1, -1]]).std(ddof=1)
    value = float(difference.mean())
    half = float(Confidence().z(len(wins), max(family, 1)) * spread / len(difference) ** 0.5)
    return Figure(value, value - half, value + half)
