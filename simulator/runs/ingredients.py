"""The parts of a strategy's fingerprint, by name, to say which of them differs between two machines."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ..engine.fingerprint import _constant, own_functions, source_of
from ..engine.strategy import Strategy

_CODE = "code"
_MOST_NAMED = 5
_CAUSE = "Functions such as np.exp give other last digits on another processor or version of NumPy"
_CURE = (
    "Work such a value out once, save it to a file beside the strategy with np.save, and read it with np.load"
)


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def _values(strategy: Strategy) -> dict[str, list[object]]:
    """What compiling freezes, under the names that the author knows."""
    found = defaultdict(list)
    for function, uses in own_functions(strategy).items():
        file = Path(function.__code__.co_filename).name
        for use in uses:
            is_default = use.name.startswith("default ")
            name = f"a default argument of {function.__name__}()" if is_default else f"`{use.name}`"
            if not callable(use.value) and _constant(use.value) is not None:
                found[f"{name} in {file}"].append(use.value)
    return found


def ingredients(strategy: Strategy) -> dict[str, str]:
    """A digest of the code, and one of each value that it reads from outside its functions."""
    code = {(source_of(function) or b"").replace(b"\r\n", b"\n") for function in own_functions(strategy)}
    values = _values(strategy).items()
    digests = {name: _digest(sorted({repr(_constant(one)) for one in found})) for name, found in values}
    return {_CODE: _digest(sorted(code)), **digests}


def _has_fractions(value: object) -> bool:
    if isinstance(value, tuple | list):
        return any(map(_has_fractions, value))
    return isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype.kind in "fc")


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(sorted(names)[:_MOST_NAMED]) + more


def other_values(before: Mapping[str, str], strategy: Strategy, machines: str) -> str | None:
    """Why a fingerprint differs though the code is the same. None if the code differs."""
    now = ingredients(strategy)
    if before[_CODE] != now[_CODE]:
        return None
    names = [name for name in before.keys() | now.keys() if before.get(name) != now.get(name)]
    what = _listed(names) or "a starting value of its Memory"
    verb = "differ" if len(names) > 1 else "differs"
    return f"{what} {verb} between {machines}, though the code is the same. {_CAUSE}. {_CURE}."


def suspect_values(strategy: Strategy) -> str:
    """For a run that kept no ingredients: what may differ if no file was edited. Empty if nothing may."""
    names = [name for name, found in _values(strategy).items() if _has_fractions(found)]
    suspicion = f"If no file was edited, one of these differs between the machines: {_listed(names)}"
    return f"{suspicion}. {_CAUSE}. {_CURE}." if names else ""
