"""How large a study may be. Each limit is checked before the work that it guards."""

from collections.abc import Mapping

from ..core.errors import InputError
from ..core.numerals import MAX_VALUES, count_values

MAX_FILE_BYTES = 1_000_000
MAX_KEY_PARTS = 10
MAX_WORD = 1_000  # characters of a bare key or a number in a file
MAX_STRING = 100_000  # characters in quotes
MAX_SPEC = 5_000  # characters of a SPEC or a variant
MAX_NAME = 200
MAX_STRATEGIES = 1_000  # in a line-up
MAX_TABLES = 10_000
MAX_ITEMS = 200_000
MAX_GAMES = 10**12


def refuse_over(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"There are {count:,} {what}, and the limit is {limit:,}.")


def refuse_tables(count: int, exact: bool = True) -> None:
    if count > MAX_TABLES:
        amount = f"{'' if exact else 'at least '}{count:,}" if count <= 10**15 else "over 10^15"
        raise InputError(f"This study has {amount} tables, and the limit is {MAX_TABLES:,}. Split it up.")


def count_items(given: object, depth: int = 6) -> int:
    """The strategies, settings and values in part of a study, before any is read."""
    if isinstance(given, str):
        return count_values(given)
    if depth and isinstance(given, Mapping | list | tuple):
        inner = given.values() if isinstance(given, Mapping) else given
        return max(1, sum(count_items(item, depth - 1) for item in inner))
    return len(given[:MAX_VALUES]) if isinstance(given, range) else 1
