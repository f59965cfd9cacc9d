"""`champion`'s scorer: a network with one hidden layer, which estimates the lead still to be gained.

It works in whole numbers, so that every machine plays the same games. Four hidden units share a
word, which makes summing the rows of a position's features four times as quick.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulator.skipbo import ints

from ._features import ROWS, Features

UNITS = 64
SCALE = 1024  # A weight of 1.
LARGEST_WEIGHT = 2 * SCALE  # Keeps the sum of a position's rows within a word.
BLANK = ROWS  # A row of zeros.
STOCK_CARD = SCALE * SCALE  # The score of a lead of one card.
FOLDER = Path(__file__).with_name("weights")

_BLOCK = 8
_LANES, _LANE_BITS = 4, 15
WORDS = UNITS // _LANES
_LANE_ZERO = 1 << _LANE_BITS - 1  # Added to each lane, so that a negative sum borrows from no other.
LARGEST_SUM = _LANE_ZERO - 1  # Of a unit's weights over a position. Training keeps well within it.
_WORD_ZERO = sum(_LANE_ZERO << lane * _LANE_BITS for lane in range(_LANES))


class Scorer(NamedTuple):
    rows: NDArray[np.int64]  # for each feature, its weights into the units, packed
    heads: NDArray[np.int64]  # for each phase, the weights out of the units, then a constant


class Sums(Features):
    sums = ints(WORDS)


def pack(rows: NDArray[np.int16], heads: NDArray[np.int16]) -> Scorer:
    lanes = np.pad(rows.astype(np.int64), ((0, 1), (0, 0))).reshape(-1, _LANES, WORDS)
    shifts = np.arange(_LANES).reshape(_LANES, 1) * _LANE_BITS
    return Scorer((lanes << shifts).sum(axis=1), heads.astype(np.int64))


def load(name: str) -> Scorer:
    with np.load(FOLDER / f"{name}.npz") as stored:
        return pack(stored["rows"], stored["heads"])


def _unit(packed: int, lane: int) -> int:
    return max((packed >> lane * _LANE_BITS & (1 << _LANE_BITS) - 1) - _LANE_ZERO, 0)


def score(memory: Sums, scorer: Scorer, phase: int) -> int:
    """The score of the position that `memory.features` describes."""
    sums, head, rows, features = memory.sums, scorer.heads[phase], scorer.rows, memory.features
    count = memory.feature_count
    for number in range(count, count + _BLOCK):
        features[number] = BLANK
    for word in range(WORDS):
        sums[word] = _WORD_ZERO
    # Always WORDS, but a loop of known length would be unrolled instead of using vector instructions.
    words = min(WORDS, count)
    for first in range(0, count, _BLOCK):
        block = features[first : first + _BLOCK]
        a, b, c, d = rows[block[0]], rows[block[1]], rows[block[2]], rows[block[3]]
        e, f, g, h = rows[block[4]], rows[block[5]], rows[block[6]], rows[block[7]]
        for word in range(words):
            sums[word] += a[word] + b[word] + c[word] + d[word] + e[word] + f[word] + g[word] + h[word]
    total = head[UNITS] * SCALE
    for word in range(words):
        packed = sums[word]
        total += _unit(packed, 0) * head[word] + _unit(packed, 1) * head[WORDS + word]
        total += _unit(packed, 2) * head[2 * WORDS + word] + _unit(packed, 3) * head[3 * WORDS + word]
    return int(total)
