"""Numbers and lists as a reader wants them."""

import math
from collections.abc import Iterable, Mapping
from itertools import groupby

from reports.model import Value
from reports.stats.intervals import Estimate, Unmeasured

MISSING = "–"
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def spreadsheet_safe(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r")) else text


def value(setting: Value) -> str:
    """As it is typed on the command line."""
    if isinstance(setting, bool):
        return str(setting).lower()
    if isinstance(setting, tuple):
        return f"[{','.join(_runs(setting))}]"
    return f"{setting:g}" if isinstance(setting, float) else str(setting)


def _runs(numbers: tuple[int, ...]) -> Iterable[str]:
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in pairs]
        yield from [f"{run[0]}..{run[-1]}"] if len(run) > 2 else map(str, run)


def settings(chosen: Mapping[str, Value]) -> str:
    return ", ".join(f"{key}={value(setting)}" for key, setting in chosen.items())


def listed(items: Iterable[str], most: int | None = None) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    words = list(items)
    if most is not None and len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return joined(", ".join(words[:-1]), *words[-1:], by=" and ")


def joined(*parts: str | None, by: str = ", ") -> str:
    """Those that are not empty."""
    return by.join(filter(None, parts))


def opening(words: str) -> str:
    return words[:1].upper() + words[1:]


def counted(amount: float, noun: str) -> str:
    return f"{amount:,.15g} {noun}{'' if amount == 1 else 's'}"


def number(amount: float, decimals: int = 1, signed: bool = False) -> str:
    shown = f"{abs(amount):,.{decimals}f}"
    if not shown.strip("0."):
        return shown
    return ("-" if amount < 0 else "+" if signed else "") + shown


def percent(share: float) -> str:
    """Never shows something that happened as 0, nor something that failed to as 100."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 < share < 1 else f"{share:.1%}"


def roughly(share: float) -> str:
    """A percentage for a sentence."""
    return f"{share:.0%}" if 0.0095 <= share < 0.9905 or not 0 < share < 1 else percent(share)


def one_in(share: float) -> str:
    """`1 game in 90`, or a percentage for what is common."""
    if not 0 < share < 0.1:
        return f"{roughly(share)} of games"
    return f"1 game in {float(f'{1 / share:.{2 if share > 0.02 else 1}g}'):,.0f}"


def minutes(amount: float) -> str:
    """They rest on an assumed pace, so only the shortest get a decimal."""
    return number(amount, 0 if amount >= 2 else 1)


def decimals_for(estimate: Estimate, fewest: int = 1) -> int:
    """Enough to tell the ends of the interval apart, and to show on which side of 0 each lies."""
    width = estimate.high - estimate.low
    nearest = min(abs(end) or math.inf for end in (estimate.low, estimate.high))
    most = _most_decimals(max(abs(estimate.low), abs(estimate.high)))
    for decimals in range(fewest, most):
        if not 0 < width < 1.5 * 10**-decimals and not 1e-9 * width < nearest < 0.5 * 10**-decimals:
            return decimals
    return most


def _most_decimals(size: float) -> int:
    """Five, or three digits of a number that is smaller than they could show."""
    return 2 - math.floor(math.log10(size)) if 1e-14 < size < 0.001 else 5


def digits(size: float, signed: bool = False) -> str:
    """A number of any scale, to three digits or more."""
    decimals = 2 - math.floor(math.log10(abs(size))) if 1e-14 < abs(size) < 100 else 0
    shown = number(size, decimals, signed)
    return shown.rstrip("0").rstrip(".") if decimals else shown


def bounds(estimate: Estimate, unit: str = "", signed: bool = False, fewest: int = 1) -> str:
    if math.isinf(estimate.high - estimate.low):
        return estimate.why if isinstance(estimate, Unmeasured) else "too few games to say how sure"
    low, high = (number(end, decimals_for(estimate, fewest), signed) for end in (estimate.low, estimate.high))
    return f"{low} to {high}{unit}"


def figure(estimate: Estimate, unit: str = "", signed: bool = False, decimals: int = 0) -> str:
    """`9 minutes` if luck can hardly move the last digit, and otherwise `9 minutes (6 to 12)`.

    `unit` follows the number directly, and `(s)` in it marks a plural.
    """
    if isinstance(estimate, Unmeasured):
        return f"{digits(estimate.value, signed)}{unit.replace('(s)', 's')} ({estimate.why})"
    size, needed, tail = abs(estimate.value), decimals, ""
    while 0 < size < 0.75 * 10**-needed and needed < _most_decimals(size):
        needed += 1
    if estimate.reach() > min(10**-needed, size / 3):
        needed, tail = decimals_for(estimate, decimals), f" ({bounds(estimate, '', signed, decimals)})"
    shown = number(estimate.value, needed, signed)
    return shown + unit.replace("(s)", "" if shown.lstrip("+-") == "1" else "s") + tail


def amount(estimate: Estimate, unit: str = "", signed: bool = False, apart: float | None = None) -> str:
    """A figure of any scale, to two digits, or enough to tell it from one that lies so far `apart`."""
    size = max(abs(estimate.value), estimate.reach())
    if not 1e-14 < size < math.inf:
        return figure(estimate, unit, signed)
    finest = min(size / 10, max(abs(apart or size), estimate.reach(), size / 1000))
    return figure(estimate, unit, signed, max(-math.floor(math.log10(finest)), 0))


def duration(estimate: Estimate, signed: bool = False) -> str:
    """From minutes."""
    if max(-estimate.low, estimate.high) < 0.75:
        return figure(estimate.scaled(60), " second(s)", signed)
    return figure(estimate, " minute(s)", signed)


def times(ratio: Estimate) -> str:
    """`2.4 times`. Where a player never lost, only the least that it could be."""
    if math.isinf(ratio.high):
        return f"at least {number(math.floor(10 * ratio.low) / 10, 0 if ratio.low >= 10 else 1)} times"
    return figure(ratio, " times", decimals=0 if ratio.value >= 10 else 1)


def one_sided(estimate: Estimate) -> str:
    """For an interval that is open at one end."""
    is_ceiling = math.isinf(estimate.low)
    end = math.ceil(estimate.high) if is_ceiling else math.floor(estimate.low)
    return f"{'at most' if is_ceiling else 'at least'} {number(end, 0, signed=True)}"


def rate(estimate: Estimate, beside: float | None = None) -> str:
    """With a decimal where it would else pass for 100%, or for the share that it stands `beside`."""
    is_close = beside is not None and 0 < abs(estimate.value - beside) < 0.02
    if 0.9995 < estimate.value < 1:
        return "over 99.9%"
    return figure(estimate.scaled(100), "%", decimals=int(is_close or 0.99 < estimate.value < 1))


def plus_minus(
    estimate: Estimate | None, unit: str = "", signed: bool = False, any_scale: bool = False, most: int = 2
) -> str:
    """For narrow cells, with `most` decimals. Gives the longer side of a lopsided interval.

    It gives the ends where that would let a clear change pass for 0, or a length or a count go below 0.
    """
    if estimate is None:
        return MISSING
    if isinstance(estimate, Unmeasured):
        return figure(estimate, unit, signed)
    if any_scale and math.isinf(estimate.reach()):
        return f"{digits(estimate.value, signed)}{unit} ±?"
    reach = estimate.reach()
    decimals = 2 if 0 < reach < 0.095 and abs(estimate.value) < 5 else 0 if 3 <= reach < math.inf else 1
    decimals = max(decimals, decimals_for(estimate, 0)) if any_scale else min(decimals, most)
    while not signed and 1e-14 < abs(estimate.value) < 0.5 * 10**-decimals:  # what happened is never 0
        decimals += 1
    shown = number(estimate.value, decimals, signed) + unit
    size, side = round(abs(estimate.value), decimals), round(reach, decimals)
    hides_change = signed and estimate.excludes_zero() and size <= max(side, 10**-decimals)
    if hides_change or (unit != "%" and estimate.low >= 0 and size < side < math.inf):
        value = number(estimate.value, decimals_for(estimate, 0), signed)
        return f"{value}{unit} ({bounds(estimate, '', signed, 0)})"
    if reach == 0 or (most == 0 and reach < 0.5):
        return shown
    return f"{shown} ±{'?' if math.isinf(reach) else number(max(reach, 10**-decimals), decimals)}"
