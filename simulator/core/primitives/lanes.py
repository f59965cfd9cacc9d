"""Rows of 32-bit floats, which compiled code keeps in vector registers.

Each operation rounds as NumPy's does, and sums have a fixed order. So every processor gives the same bits.
"""

import ctypes
from typing import Annotated, Any

import numpy as np

from .structs import Address

LANES = 32
ROW_BYTES = 4 * LANES
Float32 = Annotated[float, ctypes.c_float]
Row = Any  # + - * and / work on each lane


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


def square_root(row: Row) -> Row:
    return np.sqrt(row)


def total(row: Row) -> float:
    while len(row) > 1:
        row = row[: len(row) // 2] + row[len(row) // 2 :]
    return float(row[0])
