"""The compiler's way of saying no. Importing this does not import numba."""

from ..errors import StrategyError


class NotCompilable(StrategyError):
    """The code may be sound Python, but cannot be compiled with that meaning. The message names its line."""
