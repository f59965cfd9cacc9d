"""Whether a number with no known bounds has varied enough for its mean to have an interval."""

import math
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

TOO_RARE = "too rare to measure"
NEVER_VARIED = "never varied"
FEWEST_UNUSUAL = 10  # deals


def is_rare(unusual: int, deals: int) -> bool:
    return unusual < min(FEWEST_UNUSUAL, deals / 2)


class Variety:
    """The range of a number over deals, and its values for as long as nearly all are the same."""

    def __init__(self) -> None:
        self.smallest, self.largest = math.inf, -math.inf
        self._counts: Counter[float] | None = Counter()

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
