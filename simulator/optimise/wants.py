"""`--want`, `--most` and `--least`, as users type them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from reports.stats.design import BY_SIZE, Aim, Gauge, Want

from ..core.errors import InputError, match_name
from ..core.options import Option
from ..studies.values import MAX_NAME, refuse_over

MAX_WANTS = 20
_WANT = re.compile(r"([^<>=]+)(?:([<>])([^<>=]+)|=([^<>=]+?)\.\.([^<>=]+))")
_BOUND = Option("bound", 0.0, "", -1e9, 1e9)
_FORMS = "Write MEASURE=A..B, 'MEASURE<X' or 'MEASURE>X', as in minutes=25..35 or 'stalls<1'."


def _bound(text: str, gauge: Gauge) -> float:
    is_share = gauge.unit == "%" or gauge.key in BY_SIZE
    number = text.strip().removesuffix("%" if is_share else "")
    return float(str(replace(_BOUND, name=f"A bound on {gauge.key}").parse(number)))


def _want(text: object, gauges: Mapping[str, Gauge]) -> Want:
    found = isinstance(text, str) and len(text) <= MAX_NAME and _WANT.fullmatch(text)
    if not found:
        raise InputError(f"{str(text)[:80]!r} is not a want. {_FORMS} A shell needs the quotes.")
    name, sign, bound, low, high = found.groups()
    gauge = gauges[match_name(name.strip(), gauges, "measure")]
    if sign:
        want = Want(gauge.key, **{"high" if sign == "<" else "low": _bound(bound, gauge)})
    else:
        want = Want(gauge.key, _bound(low, gauge), _bound(high, gauge))
    if want.low >= want.high:
        raise InputError(
            f"{text!r} must run from a lower number to a higher, since a figure has an interval."
        )
    if gauge.key in BY_SIZE and want.high <= 0:
        raise InputError(
            f"{gauge.key} is judged by its size, so {text!r} cannot be met. Try '{gauge.key}<2'."
        )
    if gauge.key in ("minutes", "turns", "stalls") and want.high <= 0:
        raise InputError(f"{text!r} cannot be met. Give a bound above 0.")
    if gauge.unit == "%" and want.low >= 100:
        raise InputError(f"{gauge.key} is in percent, so {text!r} cannot be met.")
    return want


def parse_aim(wants: object, most: object, least: object, gauges: Mapping[str, Gauge]) -> Aim:
    listed = list(wants) if isinstance(wants, Sequence) and not isinstance(wants, str) else [wants]
    refuse_over(len(listed), MAX_WANTS, "wants")
    parsed = tuple(dict.fromkeys(_want(text, gauges) for text in listed if text is not None))
    for key in {want.measure for want in parsed}:
        same = [want for want in parsed if want.measure == key]
        if max(want.low for want in same) >= min(want.high for want in same):
            raise InputError(f"The wants on {key} leave no room between them.")
    if most is not None and least is not None:
        raise InputError("--most and --least each say how to rank. Keep one.")
    goal = least if most is None else most
    if goal is None and not parsed:
        raise InputError("Say what you want, as in --want minutes=25..35 or --most skill.")
    ranked = None if goal is None else match_name(str(goal).strip(), gauges, "measure")
    return Aim(parsed, ranked, -1 if most is None else 1)
