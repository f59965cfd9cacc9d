"""A setting with a type, a range, a default and help: a rule option, a trait or a strategy's parameter."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from numbers import Integral, Real
from typing import cast

from .errors import InputError, match_name

Value = bool | int | float | str | tuple[int, ...]

MAX_VALUES = 10_000
_TRUTH = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}
_NUMBER = r"\s*([+-]?(?:\d{1,18}(?:\.\d{1,18})?|\.\d{1,18}))\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(?::{_NUMBER})?")


def split_list(text: str) -> list[str]:
    """Splits at the commas that are not inside brackets."""
    items, depth, start = [], 0, 0
    for position, letter in enumerate(text):
        depth += (letter == "[") - (letter == "]")
        if letter == "," and depth == 0:
            items.append(text[start:position])
            start = position + 1
    return [item.strip() for item in (*items, text[start:]) if item.strip()]


def _expand_range(item: str) -> list[str]:
    found = _RANGE.fullmatch(item)
    if not found:
        return [item]
    first, last, step = (Decimal(part or 1) for part in found.groups())
    if step <= 0 or last < first:
        raise InputError(f"The range {item!r} is empty. Write it as LOW..HIGH or LOW..HIGH:STEP.")
    if (last - first) / step >= MAX_VALUES:
        raise InputError(f"The range {item!r} has over {MAX_VALUES:,} values, which is the limit.")
    if found[3] is None and (last - first) % 1:
        raise InputError(f"The range {item!r} needs a step, as in {item}:{(last - first) / 5:f}.")
    return [f"{first + count * step:f}" for count in range(int((last - first) // step) + 1)]


def expand(text: str) -> list[str]:
    """The items of `1,2,5..9:2`."""
    values: list[str] = []
    for item in split_list(text):
        values += _expand_range(item)
        if len(values) > MAX_VALUES:
            raise InputError(f"A list may have at most {MAX_VALUES:,} values.")
    return values


def show(value: Value) -> str:
    """A value as it is typed."""
    if isinstance(value, tuple):
        return f"[{','.join(map(str, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value).removesuffix(".0")


@dataclass(frozen=True)
class Option:
    """The type is that of the default. For a list, the range is that of its items."""

    name: str
    default: Value
    help: str
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()
    even: bool = False
    sizes: tuple[int, int] = (0, 0)  # of a list
    default_by_players: Mapping[int, Value] = field(default_factory=dict)
    met_by: str | None = None  # a built-in that runs into this rule where careful players may not

    def default_for(self, players: int) -> Value:
        return self.default_by_players.get(players, self.default)

    @property
    def allowed(self) -> str:
        span = f"from {show(self.low)} to {show(self.high)}"
        match self.default:
            case bool():
                return "true or false"
            case str():
                return " or ".join(self.choices)
            case tuple():
                return f"a list of {self.sizes[0]} to {self.sizes[1]} different whole numbers {span}"
            case int():
                return f"{'an even' if self.even else 'a whole'} number {span}"
        return f"a number {span}"

    def parse(self, given: object) -> Value:
        """The value that `given` means, be it typed text or a value from a file or from Python."""
        if isinstance(self.default, str):
            return match_name(str(given).strip(), self.choices, f"value of {self.name}")
        try:
            if isinstance(self.default, bool):
                return _TRUTH[str(given).strip().lower()]
            return self._parse_list(given) if isinstance(self.default, tuple) else self._parse_number(given)
        except InputError:
            raise
        except (KeyError, TypeError, ValueError, OverflowError):
            shown = given if isinstance(given, str) else str(given)
            raise InputError(f"{self.name} must be {self.allowed}, not {shown[:80]!r}.") from None

    def whole(self, given: object) -> int:
        """`parse`, for an option that is known to be a whole number."""
        return cast(int, self.parse(given))

    def _parse_number(self, given: object) -> int | float:
        if isinstance(given, bool) or not isinstance(given, str | Real):
            raise TypeError(given)
        exact = isinstance(given, Integral) or (isinstance(given, str) and given.strip().isdecimal())
        number = int(given) if exact else float(given)  # type: ignore[arg-type]
        if not self.low <= number <= self.high:
            raise ValueError(given)
        if isinstance(self.default, float):
            return float(number)
        if number % (2 if self.even else 1):
            raise ValueError(given)
        return int(number)

    def _parse_list(self, given: object) -> tuple[int, ...]:
        items = expand(given.strip().removeprefix("[").removesuffix("]")) if isinstance(given, str) else given
        numbers = sorted(int(self._parse_number(item)) for item in items)  # type: ignore[attr-defined]
        if len(set(numbers)) != len(numbers) or not self.sizes[0] <= len(numbers) <= self.sizes[1]:
            raise ValueError(given)
        return tuple(numbers)


SLIP = Option("slip", 0.0, "The chance, at each decision, of making a random legal move instead", 0, 1)
