"""`champion`'s scorer: a network with one hidden layer, which estimates the lead still to be gained.

It works in whole numbers, so that every machine plays the same games.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulator.vectors import UNITS, Sums, output

from ._tables import PHASES, ROWS

SCALE = 1024  # A weight of 1.
STOCK_CARD = SCALE * SCALE  # The score of a lead of one card.
FOLDER = Path(__file__).with_name("weights")
# After the features' weights into the units come each phase's out of them, then the phases' constants.
_HEADS, _CONSTANTS = ROWS, ROWS + PHASES
BLANK = _CONSTANTS + 1  # A row of zeros.


class Scorer(NamedTuple):
    weights: NDArray[np.int16]
    add: Callable[[Any, Any, int], Any]  # `add_row`, but for training, which lists the rows instead


def stack(rows: NDArray[np.int16], heads: NDArray[np.int16]) -> NDArray[np.int16]:
    rest = np.zeros((2, UNITS), np.int16)
    rest[0, :PHASES] = heads[:, UNITS]
    return np.concatenate([rows, heads[:, :UNITS], rest])


def load(name: str) -> NDArray[np.int16]:
    with np.load(FOLDER / f"{name}.npz") as stored:
        return stack(stored["rows"], stored["heads"])


def note(scorer: Scorer, sums: Sums, row: int) -> Sums:
    noted: Sums = scorer.add(sums, scorer.weights, row)
    return noted


def score(scorer: Scorer, sums: Sums, phase: int) -> int:
    return output(sums, scorer.weights, _HEADS + phase) + int(scorer.weights[_CONSTANTS, phase]) * SCALE
