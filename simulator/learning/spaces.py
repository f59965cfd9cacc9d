"""Gymnasium's descriptions of observations and actions."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete, MultiDiscrete
from numpy.typing import NDArray

from .layout import Layout

_LARGEST = float(np.finfo(np.float32).max)


def observation_space(layout: Layout) -> Box[Any]:
    return Box(-_LARGEST, _LARGEST, (len(layout.feature_names),), np.float32)


class LegalAction(Discrete[np.int64]):
    """With no mask, it samples among the actions that are legal now."""

    def __init__(self, live_mask: NDArray[np.int8]) -> None:
        super().__init__(len(live_mask))
        self.live_mask = live_mask

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        if mask is not None or probability is not None:
            return super().sample(mask, probability)
        return super().sample(self.live_mask if self.live_mask.any() else None)


class LegalActions(MultiDiscrete[np.int64]):
    """The same for each game of a batch."""

    def __init__(self, live_masks: NDArray[np.int8]) -> None:
        super().__init__(np.full(len(live_masks), live_masks.shape[1]))
        self.live_masks = live_masks

    def sample(self, mask: Any = None, probability: Any = None) -> NDArray[np.int64]:
        if mask is not None or probability is not None:
            return super().sample(mask, probability)
        lots = (1 - self.np_random.random(self.live_masks.shape, np.float32)) * self.live_masks
        return np.asarray(lots.argmax(axis=1), np.int64)
