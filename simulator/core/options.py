"""A setting with a type, a range, a default and help: a rule option, a trait or a strategy's parameter."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from configparser import ConfigParser
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import groupby, islice
from numbers import Integral, Real
from typing import cast

from . import numerals
from .errors import InputError, match_name
from .numerals import MAX_VALUES, Range, split_list

Value = bool | int | float | str | tuple[int, ...]


def show(value: Value) -> str:
    """A value as it is typed."""
    if isinstance(value, tuple):
        return f"[{','.join(map(str, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value).removesuffix(".0")


class Reordered(tuple[int, ...]):
    """A list that sorting has changed, so that another list may no longer line up with it."""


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
    as_given: bool = False  # a list keeps its order and its repeats, and is no sorted set
    default_by_players: Mapping[int, Value] = field(default_factory=dict)
    met_by: str | None = None  # a built-in that runs into this rule where careful players may not
    phrases: Mapping[str, str] = field(default_factory=dict)  # for reports: see `reports.model.Vocabulary`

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
                different = "" if self.as_given else "different "
                return f"a list of {self.sizes[0]} to {self.sizes[1]} {different}whole numbers {span}"
            case int():
                return f"{'an even' if self.even else 'a whole'} number {span}"
        return f"a number {span}"

    def parse(self, given: object) -> Value:
        """The value that `given` means, be it typed text or a value from a file or from Python."""
        if isinstance(self.default, str):
            return match_name(str(given).strip(), self.choices, f"value of {self.name}")
        try:
            if isinstance(self.default, bool):
                return ConfigParser.BOOLEAN_STATES[str(given).strip().lower()]
            return self._parse_list(given) if isinstance(self.default, tuple) else self._parse_number(given)
        except InputError:
            raise
        except (KeyError, TypeError, ValueError, ArithmeticError):
            shown = str(given)[:80]
            raise InputError(
                f"{self.name} must be {self.allowed}, not {shown!r}.{self._cure(shown)}"
            ) from None

    def parse_each(self, given: object) -> tuple[Value, ...]:
        """The distinct values of a list, or of text such as `1,2,5..9:2`."""
        return tuple(dict.fromkeys(map(self.parse, self._items(given, isinstance(self.default, tuple)))))

    def whole(self, given: object) -> int:
        """`parse`, for an option that is known to be a whole number."""
        return cast(int, self.parse(given))

    def _cure(self, text: str) -> str:
        if not isinstance(self.default, int | float) or isinstance(self.default, bool):
            return ""
        text = text.strip()
        readings = [numerals.ungrouped(text)]
        if isinstance(self.default, float) and re.fullmatch(r"[+-]?\d+,\d+", text):
            readings.append(text.replace(",", "."))
        fitting = [reading for reading in readings if reading and self.low <= float(reading) <= self.high]
        if fitting:
            return f" Write {' or '.join(fitting)} if that is what you mean."
        span = re.fullmatch(r"(\d+)\s*(?:[-–:…]|to)\s*(\d+)", text)
        return f" A range to vary over is written {span[1]}..{span[2]}." if span else ""

    def _refuse_thousands_point(self, text: str) -> None:
        """Nobody needs three decimals for a whole number, so `1.000` may well be a thousand."""
        thousands = numerals.ungrouped(text) if text.endswith(".000") else None
        if thousands and (not isinstance(self.default, float) or self.low <= int(thousands) <= self.high):
            other = f" or {text.removesuffix('.000')}" if text.count(".") == 1 else ""
            raise InputError(f"{self.name} = {text} is ambiguous. Write {thousands}{other}.")

    def _refuse_commas_in_numbers(self, text: str, as_typed: bool = True) -> None:
        if isinstance(self.default, bool | str):
            return
        readings = [numerals.without_thousands(text, self.high)]
        if isinstance(self.default, float):
            readings.append(numerals.without_decimal_commas(text, self.low, self.high))
        if found := " or ".join(reading[:200] for reading in readings if reading):
            apart = "put a space after every comma" if as_typed else "list each once"
            raise InputError(
                f"{self.name} = {text[:200]} is ambiguous, since a comma separates values. "
                f"Write {found} if that is what you mean. If they are separate values, {apart}."
            )

    def _expand(self, item: object, of_lists: bool) -> Iterator[object]:
        if not isinstance(item, str):
            yield item
        elif of_lists:
            yield from split_list(item)
        else:
            text = item.strip().replace("−", "-").removeprefix("[").removesuffix("]")
            self._refuse_commas_in_numbers(text)
            for part in split_list(text):
                span = Range.of(part)
                for end in (span.first, span.last, span.step) if span else ():
                    self._refuse_thousands_point(str(end))
                yield from (f"{value.normalize():f}" for value in span.values()) if span else [part]

    def _items(self, given: object, of_lists: bool = False) -> list[object]:
        is_list = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
        listed = list(islice(cast(Iterable[object], given), MAX_VALUES + 1)) if is_list else [given]
        parts = (part for item in listed for part in self._expand(item, of_lists))
        items = list(islice(parts, MAX_VALUES + 1))
        if max(len(listed), len(items)) > MAX_VALUES:
            raise InputError(f"{self.name} has over {MAX_VALUES:,} values, which is the limit for a list.")
        # A file or Python has split `[500, 1,500]` already, and only coming back to a value gives it away.
        runs = [item for item, _ in groupby(listed)] if all(type(item) is int for item in listed) else []
        if len(set(runs)) < len(runs):
            self._refuse_commas_in_numbers(",".join(map(str, listed)), as_typed=False)
        return items

    def _parse_number(self, given: object) -> int | float:
        if isinstance(given, bool) or not isinstance(given, str | Real | Decimal):
            raise TypeError(given)
        text = str(given).strip().replace("−", "-")
        self._refuse_thousands_point(text)
        number: int | float | Decimal
        if isinstance(given, Integral):
            number = int(given)
        elif isinstance(given, str) and not isinstance(self.default, float):
            number = Decimal(text)  # a float would lose the end of a long seed
        else:
            number = float(text if isinstance(given, str) else given)
        if not self.low <= number <= self.high:
            raise ValueError(given)
        if isinstance(self.default, float):
            return float(number)
        if number % (2 if self.even else 1):
            raise ValueError(given)
        return int(number)

    def _parse_list(self, given: object) -> tuple[int, ...]:
        numbers = [int(self._parse_number(item)) for item in self._items(given)]
        kept = numbers if self.as_given else sorted(set(numbers))
        if len(kept) != len(numbers) or not self.sizes[0] <= len(numbers) <= self.sizes[1]:
            raise ValueError(given)
        return Reordered(kept) if kept != numbers or isinstance(given, Reordered) else tuple(kept)


def worded(options: Iterable[Option], /, **phrases: Mapping[str, str]) -> tuple[Option, ...]:
    return tuple(replace(option, phrases=phrases.get(option.name, option.phrases)) for option in options)


def amount(title: str, phrase: str, none: str = "") -> dict[str, str]:
    """The phrases of a number or a list. `none` is for 0."""
    return {"title": title, "": phrase, "0": none}


def switch(on: str, off: str) -> dict[str, str]:
    return {"title": on, "true": on, "false": off}


def few_to_draw(cards: int) -> str:
    return f"the deal leaves {f'only {cards}' if cards else 'no'} card{'s' * (cards != 1)} to draw"


SLIP = Option(
    "slip",
    0.0,
    "The chance, at each decision, of making a random legal move instead",
    0,
    1,
    phrases=amount("chance of a random move", "{%} of moves made at random", "no random moves"),
)
