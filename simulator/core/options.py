"""A setting with a type, a range, a default and help: a rule option, a trait or a strategy's parameter.

Its values are read as people type them. A comma separates values, and a point starts a fraction.
Where either may have been meant otherwise, the other reading is offered and never assumed.
"""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from configparser import ConfigParser
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import groupby, islice, pairwise
from numbers import Integral, Real
from typing import cast

from .errors import InputError, match_name

MAX_VALUES = 10_000
_NUMBER = r"([+-]?(?:\d{1,18}(?:\.\d{1,18})?|\.\d{1,18}))"
_RANGE = re.compile(rf"{_NUMBER}\s*\.\.\s*{_NUMBER}(?:\s*:\s*{_NUMBER})?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,'’\s])\d{3}(?:\1\d{3})*")
_DECIMAL_COMMA = re.compile(r"(?<!\d)(0|[1-9]\d{0,17}),(\d+)")
_THOUSANDS_COMMA = re.compile(r"(?<!\d)(?<!\d\.)([1-9]\d{0,2}),(\d{3})(?!\d)")
_SHORT_THOUSANDS = re.compile(r"(?<!\d)(?<!\d\.)([1-9]\d?),(\d{3})(?!\d)")
Value = bool | int | float | str | tuple[int, ...]


def split_list(text: str) -> list[str]:
    """Splits at the commas that are not inside brackets."""
    items, depth, start = [], 0, 0
    for found in re.finditer(r"[\[\],]", text):
        depth += (found[0] == "[") - (found[0] == "]")
        if found[0] == "," and depth == 0:
            items.append(text[start : found.start()])
            start = found.end()
    return [item.strip() for item in (*items, text[start:]) if item.strip()]


@dataclass(frozen=True)
class Range:
    """`LOW..HIGH` or `LOW..HIGH:STEP`."""

    text: str
    first: Decimal
    last: Decimal
    step: Decimal

    @staticmethod
    def of(text: str) -> "Range | None":
        found = _RANGE.fullmatch(text)
        return Range(text, *(Decimal(part or 1) for part in found.groups())) if found else None

    @property
    def size(self) -> int:
        span = self.last - self.first
        return int(span / self.step) + 1 if self.step > 0 and span >= 0 else 0

    def values(self) -> list[Decimal]:
        if not self.size:
            raise InputError(f"The range {self.text!r} is empty. Write it as LOW..HIGH or LOW..HIGH:STEP.")
        if self.size > MAX_VALUES:
            raise InputError(f"The range {self.text!r} has over {MAX_VALUES:,} values, which is the limit.")
        if ":" not in self.text and (span := self.last - self.first) != self.size - 1:
            raise InputError(f"The range {self.text!r} needs a step, as in {self.text}:{span / 5:f}.")
        return [self.first + count * self.step for count in range(self.size)]


def count_values(text: str) -> int:
    """About how many values some text stands for, without making them. A range too long to use is one."""
    ranges = (Range.of(found[0]) for found in _RANGE.finditer(text)) if ".." in text else ()
    return 1 + text.count(",") + sum(one.size - 1 for one in ranges if one and 0 < one.size <= MAX_VALUES)


def ungrouped(text: str) -> str | None:
    """`1000` for `1.000`, `1,000` or `1 000`."""
    found = _GROUPED.fullmatch(text)
    return text.replace(found[1], "") if found else None


def with_points(text: str) -> str:
    """`0.5,1.5` for `0,5,1,5`."""
    lone_zero = re.fullmatch(r"0,(0,\d+(?:,\s*\d+,\d+)*)", text)
    return f"0,{with_points(lone_zero[1])}" if lone_zero else _DECIMAL_COMMA.sub(r"\1.\2", text)


def _numbers(text: str) -> list[float]:
    """Less the steps of ranges."""
    found = re.findall(rf"(:\s*)?{_NUMBER}", text.replace("..", " "))
    return [float(number) for step, number in found if not step]


def _in_order(numbers: Sequence[float]) -> bool:
    steps = [after - before for before, after in pairwise(numbers)]
    return all(step > 0 for step in steps) or all(step < 0 for step in steps)


def _has_spaced_commas(text: str) -> bool:
    return re.search(r"\d,\s+[-\d]", text) is not None


def without_thousands(text: str, highest: float) -> str | None:
    """`500,1000` for `500,1,000`. None for a list such as `50,100,200`, which gives no ground for doubt."""
    if not _THOUSANDS_COMMA.search(text):
        return None
    numbers, spaced = _numbers(text), _has_spaced_commas(text)
    in_order, repeats = _in_order(numbers), len(set(numbers)) < len(numbers)

    def overrule(found: re.Match[str]) -> str:
        head, tail = found.groups()
        fits = int(head + tail) <= highest
        if len(head) == 1:
            odd = not in_order or (fits and found[0] == text.strip())
        else:
            odd = not in_order and (fits or repeats)
        return head + tail if spaced or odd or tail[0] == "0" else found[0]

    # Three digits before a comma are mostly a value of their own, unless zeros follow.
    mended = (_THOUSANDS_COMMA if spaced else _SHORT_THOUSANDS).sub(overrule, text)
    mended = re.sub(r"(?<!\d)[1-9]\d*(?:,0\d\d(?!\d))+", lambda found: found[0].replace(",", ""), mended)
    return None if mended == text else mended


def without_decimal_commas(text: str, lowest: float, highest: float) -> str | None:
    """`0.5,1.5` for `0,5,1,5`. None for a list such as `0,1,2`, which gives no ground for doubt."""
    pointed = with_points(text)
    if pointed == text or re.search(r"(?<!\.)\.\d", text):
        return None
    numbers, other = _numbers(text), _numbers(pointed)
    if not all(lowest <= number <= highest for number in other) or not _in_order(other):
        return None
    odd = (
        _has_spaced_commas(text)
        or re.search(r",0\d|:0,\d", text)
        or not all(lowest <= number <= highest for number in numbers)
        or len(set(numbers)) < len(numbers)
        or (len(numbers) == 2 * len(other) and other == sorted(other) and not _in_order(numbers))
    )
    return pointed if odd else None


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
        readings = [ungrouped(text)]
        if isinstance(self.default, float) and re.fullmatch(r"[+-]?\d+,\d+", text):
            readings.append(text.replace(",", "."))
        fitting = [reading for reading in readings if reading and self.low <= float(reading) <= self.high]
        if fitting:
            return f" Write {' or '.join(fitting)} if that is what you mean."
        span = re.fullmatch(r"(\d+)\s*(?:[-–:…]|to)\s*(\d+)", text)
        return f" A range to vary over is written {span[1]}..{span[2]}." if span else ""

    def _refuse_thousands_point(self, text: str) -> None:
        """Nobody needs three decimals for a whole number, so `1.000` may well be a thousand."""
        thousands = ungrouped(text) if text.endswith(".000") else None
        if thousands and (not isinstance(self.default, float) or self.low <= int(thousands) <= self.high):
            other = f" or {text.removesuffix('.000')}" if text.count(".") == 1 else ""
            raise InputError(f"{self.name} = {text} is ambiguous. Write {thousands}{other}.")

    def _refuse_commas_in_numbers(self, text: str, as_typed: bool = True) -> None:
        if isinstance(self.default, bool | str):
            return
        readings = [without_thousands(text, self.high)]
        if isinstance(self.default, float):
            readings.append(without_decimal_commas(text, self.low, self.high))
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
