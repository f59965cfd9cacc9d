"""Guesses a figure at every setting from rough figures at some: a Gaussian process.

A figure is the sum of what each option does alone, what options do together, and what is peculiar to one
setting. The games decide how large each part is. Nothing that is shown as a result comes from here.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .space import Space

Floats = NDArray[Any]
_REACH = 0.6  # as a share of an option's range: how far apart two values still behave alike
_FITTING_STEPS = 5


class GaussianProcess:
    def __init__(self, space: Space, played: NDArray[np.intp]) -> None:
        self._played = played
        self._alone: Floats = np.zeros((len(space), len(played)), np.float32)
        self._together: Floats = np.ones_like(self._alone)
        axes = list(space.gaps(played))
        for places, gaps in axes:
            scaled = gaps * 3**0.5 / _REACH
            likeness = ((1 + scaled) * np.exp(-scaled)).astype(np.float32)[places]  # Matérn's, for 3/2
            self._alone += likeness
            self._together *= likeness
        self._alone /= len(axes)

    def guess(self, known: Floats, errors: Floats, finest: float) -> tuple[Floats, Floats]:
        """A mean and a standard deviation for every setting. Any two may differ by `finest`, or more."""
        centre, scale = known.mean(), max(known.std(), finest, 1e-9)
        seen, noise = (known - centre) / scale, (errors / scale) ** 2 + 1e-9
        floor = max((finest / scale) ** 2, 1e-3)
        kernels = [self._alone[self._played], self._together[self._played], np.eye(len(known))]
        sizes = np.array([1.0, 0.3, 0.05 + floor])
        for step in range(_FITTING_STEPS + 1):
            prior = sum(size * kernel for size, kernel in zip(sizes, kernels, strict=True))
            inverse = np.linalg.inv(1 + prior + np.diag(noise))
            weights = inverse @ seen
            if step < _FITTING_STEPS:  # MacKay's fixed point, towards the likeliest sizes
                ratios = [weights @ kernel @ weights / (inverse * kernel).sum() for kernel in kernels]
                sizes = np.maximum(sizes * np.clip(ratios, 0.2, 5), floor)
        shared = 1 + float(sizes[0]) * self._alone + float(sizes[1]) * self._together
        means = (shared @ weights.astype(np.float32)).astype(float)
        whitened = shared @ np.linalg.cholesky((inverse + inverse.T) / 2).astype(np.float32)
        variances = np.maximum(1 + sizes[:2].sum() - np.einsum("ij,ij->i", whitened, whitened), 0) + sizes[2]
        means[self._played] = seen - noise * weights
        variances[self._played] = np.maximum(noise - noise**2 * inverse.diagonal(), 0)
        return centre + scale * means, scale * np.sqrt(variances)
