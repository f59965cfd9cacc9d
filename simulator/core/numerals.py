"""Numbers and lists as people type them. A comma separates values, and a point starts a fraction.

Where a comma or a point may have been meant otherwise, the other reading is offered and never assumed.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from .errors import InputError

MAX_VALUES = 10_000
_NUMBER = r"([+-]?(?:\d{1,18}(?:\.\d{1,18})?|\.\d{1,18}))"
_RANGE = re.compile(rf"{_NUMBER}\s*\.\.\s*{_NUMBER}(?:\s*:\s*{_NUMBER})?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,'’\s])\d{3}(?:\1\d{3})*")
_DECIMAL_COMMA = re.compile(r"(?<!\d)(0|[1-9]\d{0,17}),(\d+)")
_THOUSANDS_COMMA = re.compile(r"(?<!\d)(?<!\d\.)([1-9]\d{0,2}),(\d{3})(?!\d)")
_SHORT_THOUSANDS = re.compile(r"(?<!\d)(?<!\d\.)([1-9]\d?),(\d{3})(?!\d)")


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
