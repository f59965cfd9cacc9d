"""A small network in whole numbers, worked out with the processor's vector instructions. Public."""

from .core.primitives.vectors import UNITS, Sums, add_row, from_row, output

__all__ = ["UNITS", "Sums", "add_row", "from_row", "output"]
