"""Counts, names and `KEY=VALUE` lists as users type them, and how large a study may be.

Each limit is checked before the work that it guards.
"""

import re
import secrets
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

from ..core.errors import InputError, match_name
from ..core.options import MAX_VALUES, Option, count_values, split_list, ungrouped

MAX_FILE_BYTES = 1_000_000
MAX_KEY_PARTS = 10
MAX_WORD = 1_000  # characters of a bare key or a number in a file
MAX_SPEC = 5_000  # characters of a SPEC or a variant
MAX_NAME = 200
MAX_STRATEGIES = 1_000  # in a line-up
MAX_TABLES = 10_000
MAX_ITEMS = 200_000
MAX_GAMES = 10**12
_COUNT = re.compile(r"(\d+(?:_\d+)*|\d{1,3}(?:[,'’\s]\d{3})+)(\.\d+)?(?:(e\+?\d{1,3})|\s*([kmbgt]))?")
_SUFFIXES = {None: 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9, "t": 10**12}
_SEED = Option("seed", 0, "", 0, 2**63 - 1)


@contextmanager
def at(place: str) -> Iterator[None]:
    """Says where the input was wrong, unless `place` is empty."""
    try:
        yield
    except InputError as error:
        if not place:
            raise
        raise type(error)(f"{place}: {error}") from None


def as_list(given: object) -> list[object]:
    return list(given) if isinstance(given, list | tuple) else [given]


def known_keys(given: object, known: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise InputError("This must be a table of KEY = VALUE.")
    found: dict[str, Any] = {}
    for key, value in given.items():
        name = key if key in known else match_name(str(key), known, "key")
        if name in found:
            raise InputError(f"{name} is given twice. Keep one.")
        found[name] = value
    return found


def parse_count(given: object, name: str = "games") -> int:
    text = str(given).strip().lower()
    found = _COUNT.fullmatch(text) if len(text) < 40 else None
    if re.fullmatch(r"\d{1,3}(\.\d{3})+", text):
        raise InputError(
            f"{name} = {text} is ambiguous. Write {text.replace('.', '')} if that is what you mean."
        )
    whole, fraction, exponent, suffix = found.groups() if found else ("0", None, None, None)
    count = Decimal(re.sub(r"\D", "", whole) + (fraction or "") + (exponent or "")) * _SUFFIXES[suffix]
    if count > MAX_GAMES:
        raise InputError(f"{name} = {text} is over the limit of 10^12 games.")
    if count < 1 or count % 1:
        raise InputError(
            f"{name} must be a whole number from 1 to 10^12, such as 5000, 250k or 1M, not {text[:40]!r}."
        )
    return int(count)


def parse_seed(given: object) -> int:
    if str(given).strip().lower() == "random":
        return secrets.randbelow(2**32)
    try:
        return _SEED.whole(given)
    except InputError:
        text = str(given).strip()[:80]
        cure = f" Write {plain} if that is what you mean." if (plain := ungrouped(text)) else ""
        raise InputError(
            f"seed must be `random` or a whole number from 0 to 2^63 - 1, not {text!r}.{cure}"
        ) from None


def parse_text(given: object, what: str, limit: int = MAX_NAME) -> str:
    """A name that is safe to show: on one line, with no control codes."""
    if not isinstance(given, str) or not 0 < len(given.strip()) <= limit:
        raise InputError(f"{what} must be text of 1 to {limit} characters.")
    text = " ".join(given.split())
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in text):
        raise InputError(f"{what} {text!r} holds a control character. Remove it.")
    return text


def split_settings(text: str) -> list[str]:
    """Keeps `slip=0,1` in one piece, so that the option can say what is wrong with it."""
    items: list[str] = []
    for item in split_list(text):
        if items and "=" in items[-1] and "=" not in item and item[0].isdigit():
            items[-1] += f",{item}"
        else:
            items.append(item)
    return items


def parse_pairs(items: Iterable[str], example: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for item in items:
        key, equals, value = (part.strip() for part in item.partition("="))
        if not (key and equals and value):
            raise InputError(f"{item!r} is not of the form KEY=VALUE, as in {example}.")
        if pairs.setdefault(key, value) != value:
            raise InputError(f"{key!r} is given twice, as {pairs[key]!r} and {value!r}. Keep one.")
    return pairs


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
