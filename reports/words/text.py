"""Numbers and lists as a reader wants them."""

import math
from collections.abc import Iterable, Mapping

from reports.model import Value
from reports.stats.intervals import Estimate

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
    start = 0
    for end in range(1, len(numbers) + 1):
        if end == len(numbers) or numbers[end] != numbers[end - 1] + 1:
            run = numbers[start:end]
            yield from [f"{run[0]}..{run[-1]}"] if len(run) > 2 else map(str, run)
            start = end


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


def counted(amount: float, noun: str) -> str:
    return f"{amount:,.15g} {noun}{'' if amount == 1 else 's'}"


def number(amount: float, decimals: int = 1, signed: bool = False) -> str:
    digits = f"{abs(amount):,.{decimals}f}"
    if not digits.strip("0."):
        return digits
    return ("-" if amount < 0 else "+" if signed else "") + digits


def percent(share: float) -> str:
    """Never shows something that happened as 0, nor something that failed to as 100."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 < share < 1 else f"{share:.1%}"


def decimals_for(estimate: Estimate) -> int:
    """Enough to tell the ends of the interval apart, and to show on which side of 0 each lies."""
    width = estimate.high - estimate.low
    nearest = min(abs(end) or math.inf for end in (estimate.low, estimate.high))
    for decimals in (1, 2, 3, 4):
        if not 0 < width < 1.5 * 10**-decimals and not 1e-9 < nearest < 0.5 * 10**-decimals:
            return decimals
    return 5


def bounds(estimate: Estimate, unit: str = "", signed: bool = False) -> str:
    if math.isinf(estimate.high - estimate.low):
        return "too few deals for an interval"
    low, high = (number(end, decimals_for(estimate), signed) for end in (estimate.low, estimate.high))
    return f"{low} to {high}{unit}"


def with_interval(estimate: Estimate, unit: str = "", signed: bool = False) -> str:
    """`6.0 points (5.8 to 6.2)`. `unit` follows the number directly."""
    return (
        f"{number(estimate.value, decimals_for(estimate), signed)}{unit} ({bounds(estimate, signed=signed)})"
    )


def one_sided(estimate: Estimate) -> str:
    """For an interval that is open at one end."""
    is_ceiling = math.isinf(estimate.low)
    end = math.ceil(estimate.high) if is_ceiling else math.floor(estimate.low)
    return f"{'at most' if is_ceiling else 'at least'} {number(end, 0, signed=True)}"


def rate(estimate: Estimate) -> str:
    return with_interval(estimate.scaled(100), "%")


def points(estimate: Estimate, signed: bool = False) -> str:
    return with_interval(estimate.scaled(100), " points", signed)


def plus_minus(estimate: Estimate, unit: str = "", signed: bool = False, any_scale: bool = False) -> str:
    """For narrow cells. Gives the longer side of a lopsided interval."""
    reach = estimate.reach()
    decimals = 2 if 0 < reach < 0.095 and abs(estimate.value) < 5 else 1
    decimals = max(decimals, decimals_for(estimate)) if any_scale else decimals
    shown = number(estimate.value, decimals, signed) + unit
    if reach == 0:
        return shown
    return f"{shown} ±{'?' if math.isinf(reach) else number(max(reach, 10**-decimals), decimals)}"
