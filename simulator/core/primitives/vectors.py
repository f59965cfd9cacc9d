"""What compiled code keeps in vector registers: the whole-number sums of a network, and rows of floats.

Each operation on a row rounds as NumPy's does, and sums have a fixed order, so all processors agree.
"""

import ctypes
from typing import Annotated, Any, NewType

import numpy as np
from numpy.typing import NDArray

from .hints import when_compiled
from .structs import Address

UNITS = 64
Sums = NewType("Sums", NDArray[np.int16])
Weights = NDArray[np.int16]
_NOT_WEIGHTS = f"the weights must be a C-ordered array of np.int16 with {UNITS} columns"
_NO_SUCH_ROW = "no such row of the weights: they count from 0"
LANES = 32
ROW_BYTES = 4 * LANES
Float32 = Annotated[float, ctypes.c_float]
Row = Any  # + - * and / work on each lane


def unchecked_row(weights: Weights, number: int) -> Sums:
    return Sums(weights[number].copy())


def plus(left: Sums, right: Sums) -> Sums:
    return Sums(left + right)


def rectified_product(sums: Sums, factors: Sums) -> int:
    return int(np.maximum(sums, 0).astype(np.int64) @ factors)


def _check_type(weights: Any) -> None:
    if weights.dtype != np.int16 or weights.ndim != 2 or not weights.flags.c_contiguous:
        raise TypeError(_NOT_WEIGHTS)


def _checked_row(weights: Weights, number: int) -> Sums:
    if weights.shape[1] != UNITS:
        raise TypeError(_NOT_WEIGHTS)
    if not 0 <= number < len(weights):
        raise IndexError(_NO_SUCH_ROW)
    return unchecked_row(weights, number)


@when_compiled(_checked_row)
def from_row(weights: Weights, number: int) -> Sums:
    """Sums that start as one row of the weights."""
    _check_type(weights)
    return _checked_row(weights, number)


def add_row(sums: Sums, weights: Weights, number: int) -> Sums:
    """New sums, with one more row added. A sum wraps round at 32,767."""
    return plus(sums, from_row(weights, number))


def output(sums: Sums, weights: Weights, number: int) -> int:
    """The total of the positive sums, each times its weight in one row."""
    return rectified_product(sums, from_row(weights, number))


def _at(address: Address) -> Row:
    return np.asarray((ctypes.c_float * LANES).from_address(address))


def load(address: Address) -> Row:
    return _at(address).copy()


def store(address: Address, row: Row) -> None:
    _at(address)[:] = row


def filled(number: float) -> Row:
    return np.full(LANES, number, np.float32)


def where_positive(test: Row, row: Row) -> Row:
    """0 in the other lanes."""
    return np.where(test > 0, row, np.float32(0))


def positive_lanes(row: Row) -> int:
    """As bits, with the first lane lowest."""
    return sum(1 << lane for lane in range(LANES) if row[lane] > 0)


def square_root(row: Row) -> Row:
    return np.sqrt(row)


def total(row: Row) -> float:
    while len(row) > 1:
        row = row[: len(row) // 2] + row[len(row) // 2 :]
    return float(row[0])
