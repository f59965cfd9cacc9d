"""Sums and differences of means from several tables, which share their deals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reports.intervals import Sample
from reports.quantities import Quantity
from reports.tally import BUCKETS, Tally


@dataclass(frozen=True)
class Paired:
    """A mean, and how much of its error each bucket of deals brings.

    Buckets are independent of each other and hold the same deals at every table, so luck that two tables
    share cancels when their errors are subtracted. This holds even if one has played more deals.
    """

    mean: float
    errors: NDArray[np.float64]
    deals: int  # at the table with the fewest
    buckets: int  # that hold a deal, likewise
    floor: float
    ceiling: float

    @staticmethod
    def of(tally: Tally, quantity: Quantity) -> "Paired":
        mean, deals = tally.mean(quantity.weights), tally.bucket_deals()
        buckets = int(np.count_nonzero(deals))
        errors = (tally.bucket_sums(quantity.weights) - mean * deals) / tally.deals
        errors *= (buckets / max(buckets - 1, 1)) ** 0.5
        return Paired(mean, errors, tally.deals, buckets, quantity.floor, quantity.ceiling)

    @staticmethod
    def average(parts: Sequence["Paired"]) -> "Paired":
        return Paired(
            sum(part.mean for part in parts) / len(parts),
            sum((part.errors for part in parts), np.zeros(BUCKETS)) / len(parts),
            min(part.deals for part in parts),
            min(part.buckets for part in parts),
            sum(part.floor for part in parts) / len(parts),
            sum(part.ceiling for part in parts) / len(parts),
        )

    def __sub__(self, other: "Paired") -> "Paired":
        return Paired(
            self.mean - other.mean,
            self.errors - other.errors,
            min(self.deals, other.deals),
            min(self.buckets, other.buckets),
            self.floor - other.ceiling,
            self.ceiling - other.floor,
        )

    def sample(self) -> Sample:
        variance = float((self.errors**2).sum()) * self.deals
        return Sample(self.mean, variance, self.deals, self.floor, self.ceiling, freedom=self.buckets - 1)
