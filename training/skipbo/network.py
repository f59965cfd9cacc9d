"""The scorer in floating point, and fitting it to targets with Adam."""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from simulator.vectors import UNITS
from strategies.skipbo._network import PHASES, ROWS, SCALE

from .learner import MOST_FEATURES

Floats = NDArray[np.float32]
MINIBATCH = 512
_AVERAGING = 0.02
_LIMIT = 2.0  # of a weight
LARGEST_SUM = np.iinfo(np.int16).max
# Nothing else stops an idle unit's sum from drifting until it overflows in play.
_SAFE_SUM, _PULL = LARGEST_SUM / SCALE / 4, 0.05
_MOMENTUM, _SMOOTHING, _TINY = 0.9, 0.999, 1e-5


class Samples(NamedTuple):
    features: NDArray[np.uint16]
    counts: NDArray[np.int16]
    phases: NDArray[np.int16]
    targets: Floats

    @staticmethod
    def room_for(size: int) -> "Samples":
        features = np.zeros((size, MOST_FEATURES), np.uint16)
        return Samples(
            features, np.zeros(size, np.int16), np.zeros(size, np.int16), np.zeros(size, np.float32)
        )


@numba.njit(fastmath=True)  # type: ignore[untyped-decorator]
def _add_gradient(
    layers: tuple[Floats, Floats], slopes: tuple[Floats, Floats], samples: Samples, picks: NDArray[np.int64]
) -> float:
    """Of half the squared error, summed over the picked samples. Returns the squared error."""
    (rows, heads), (row_slopes, head_slopes) = layers, slopes
    width = rows.shape[1]
    units, zero, loss = np.empty(width, np.float32), np.float32(0), 0.0
    safe = np.float32(_SAFE_SUM)
    for pick in picks:
        head, head_slope = heads[samples.phases[pick]], head_slopes[samples.phases[pick]]
        features = samples.features[pick, : samples.counts[pick]]
        units[:] = 0
        for feature in features:
            for unit in range(width):
                units[unit] += rows[feature, unit]
        error = head[width] - samples.targets[pick]
        for unit in range(width):
            error += max(units[unit], zero) * head[unit]
        loss += error * error
        head_slope[width] += error
        for unit in range(width):
            head_slope[unit] += error * max(units[unit], zero)
            excess = units[unit] - min(max(units[unit], -safe), safe)
            units[unit] = error * head[unit] * np.float32(units[unit] > 0) + np.float32(_PULL) * excess
        for feature in features:
            for unit in range(width):
                row_slopes[feature, unit] += units[unit]
    return loss


@numba.njit(fastmath=True, error_model="numpy")  # type: ignore[untyped-decorator]
def _adam_step(weights: Floats, gradient: Floats, means: Floats, squares: Floats, rate: np.float32) -> None:
    limit, tiny = np.float32(_LIMIT), np.float32(_TINY)
    for index in range(len(weights)):
        # The small terms keep unused rows from decaying to subnormal numbers, which are slow.
        slope = gradient[index] * np.float32(1 / MINIBATCH) + np.float32(1e-15)
        means[index] += np.float32(1 - _MOMENTUM) * (slope - means[index])
        squares[index] += np.float32(1 - _SMOOTHING) * (slope * slope - squares[index])
        moved = weights[index] - rate * means[index] / (np.sqrt(squares[index]) + tiny)
        weights[index], gradient[index] = min(max(moved, -limit), limit), 0


def _layers(flat: Floats) -> tuple[Floats, Floats]:
    return flat[: ROWS * UNITS].reshape(ROWS, UNITS), flat[ROWS * UNITS :].reshape(PHASES, UNITS + 1)


class Network:
    def __init__(self, rows: NDArray[np.floating], heads: NDArray[np.floating]) -> None:
        self.weights = np.concatenate([rows.ravel(), heads.ravel()]).astype(np.float32)
        self._average = self.weights.copy()  # Steadier than the latest weights, so it is what plays.
        self._gradient, self._means = np.zeros_like(self.weights), np.zeros_like(self.weights)
        self._squares = np.full_like(self.weights, 1e-4)

    @staticmethod
    def untrained(rng: np.random.Generator) -> "Network":
        heads = np.tile(rng.choice([-0.1, 0.1], UNITS + 1), (PHASES, 1))
        return Network(rng.normal(0, 0.02, (ROWS, UNITS)), heads)

    def fit(self, samples: Samples, picks: NDArray[np.int64], rate: float) -> float:
        """One pass over `picks`, a row for each minibatch. Returns the mean squared error."""
        loss = 0.0
        for minibatch in picks:
            loss += _add_gradient(_layers(self.weights), _layers(self._gradient), samples, minibatch)
            _adam_step(self.weights, self._gradient, self._means, self._squares, np.float32(rate))
        self._average += np.float32(_AVERAGING) * (self.weights - self._average)
        return loss / max(picks.size, 1)

    def widest_sum(self, samples: Samples, picks: NDArray[np.int64]) -> float:
        """The largest sum that a unit takes in these samples, as a share of the most that play allows."""
        rows, _ = _layers(self._average)
        sums = [rows[samples.features[pick, : samples.counts[pick]]].sum(axis=0) for pick in picks]
        return float(np.abs(sums).max() * SCALE / LARGEST_SUM)

    def rounded(self) -> tuple[NDArray[np.int16], NDArray[np.int16]]:
        """The rows and the heads, as `champion` stores them."""
        rows, heads = _layers(np.rint(self._average * SCALE))
        return rows.astype(np.int16), heads.astype(np.int16)
