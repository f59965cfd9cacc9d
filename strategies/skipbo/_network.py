"""`champion`'s scorer: a network with one hidden layer, which estimates the lead still to be gained.

It works in whole numbers, so that every machine plays the same games. Its weights lie in tables, each with a
row for every combination of up to three small numbers. Any change to those needs the scorers trained again.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulator.vectors import UNITS, Sums, output

# What happens next: a stock card is turned up, a new hand is drawn, a card is discarded, or the turn passes.
PHASES = 4
NEW_STOCK_CARD, NEW_HAND, TO_DISCARD, TURN_OVER = range(PHASES)
# What stands for a distance when the stock card is wild or unknown, for a wild, and for no card.
NO_AIM, WILD_CARD, NOTHING = range(12, 15)
SCALE = 1024  # A weight of 1.
STOCK_CARD = SCALE * SCALE  # The score of a lead of one card.
FOLDER = Path(__file__).with_name("weights")


class WeightTable(NamedTuple):
    start: int
    first: int
    second: int
    third: int


ROWS = 0  # of all the tables


def _table(first: int, second: int, third: int = 1) -> WeightTable:
    global ROWS
    start, ROWS = ROWS, ROWS + first * second * third
    return WeightTable(start, first, second, third)


_RANKS, _AIMS, _CARDS = NO_AIM, NO_AIM + 1, NOTHING + 1  # How many values each kind of distance takes.

PILE_COUNTS, HAND_AND_RANKS, SWITCHES, WILD_SHARE = _table(6, 6), _table(8, 4), _table(16, 1), _table(6, 2)
STOCKS, SUPPLY, RIVAL_CARDS = _table(7, 7), _table(16, 5), _table(6, 8)
HAND, REACH, WILD_REACH = _table(PHASES, 5, 6), _table(2, _AIMS, 4), _table(2, _AIMS, 4)
OWN_GAPS, RACE, COVER = _table(2, 10, 5), _table(2, 9, 6), _table(9, 9)
RIVAL_GAPS, RIVAL_HISTORY, RIVAL_REACH = _table(2, 7, 6), _table(6, 5, 3), _table(2, _AIMS)
RIVAL_WAIT, OTHERS_GAPS, BLOCK = _table(6, 5, 4), _table(6, 5), _table(2, 6, 4)
BUILD_PLACE, BUILD_GAPS, BUILD_HEIGHT = _table(_AIMS, _AIMS), _table(9, 7, 2), _table(_RANKS, 3, 2)
HELD_PLACE, HELD_COMPANY = _table(_AIMS, _RANKS), _table(_AIMS, 4, 3)
TOP_PLACE, TOP_DEPTH = _table(_CARDS, _RANKS), _table(_CARDS, 8)
PILE_ORDER, BURIED = _table(_CARDS, _CARDS), _table(_CARDS, 6, 2)
# After the features' weights into the units come each phase's out of them, then the phases' constants.
_HEADS, _CONSTANTS = ROWS, ROWS + PHASES
BLANK = _CONSTANTS + 1  # A row of zeros.


def row(table: WeightTable, first: int, second: int, third: int) -> int:
    """For numbers that are sure to be in the table."""
    return table.start + (first * table.second + second) * table.third + third


def capped(table: WeightTable, first: int, second: int, third: int) -> int:
    """Larger numbers share the last row."""
    return row(table, min(first, table.first - 1), min(second, table.second - 1), min(third, table.third - 1))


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
