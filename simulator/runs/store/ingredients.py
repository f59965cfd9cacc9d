"""The parts of a strategy's fingerprint, by name, to say which of them differs between two machines."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from ...engine.loading.data_files import ORIGINS
from ...engine.players.fingerprint import frozen_form, own_functions, source_of
from ...planning.specs import Source

_FILES = "files"
_MOST_NAMED = 5
_CAUSE = "Functions such as np.exp give other last digits on another processor or version of NumPy"
_CURE = (
    "Work such a value out once, save it to a file beside the strategy with np.save, and read it with np.load"
)


def _digest(parts: Iterable[bytes]) -> str:
    distinct = sorted({hashlib.sha256(part).digest() for part in parts})
    return hashlib.sha256(b"".join(distinct)).hexdigest()[:16]


def _values(source: Source) -> dict[str, list[object]]:
    """What compiling freezes, under the names that the author knows."""
    found = defaultdict(list)
    for function, uses in own_functions(source.strategy.original).items():
        file = Path(function.__code__.co_filename).name
        for use in uses:
            is_default = use.name.startswith("default ")
            name = f"a default argument of {function.__name__}()" if is_default else f"`{use.name}`"
            if not callable(use.value) and frozen_form(use.value) is not None:
                found[f"{name} in {file}"].append(use.value)
    return found


def ingredients(source: Source) -> dict[str, str]:
    """A digest of its code and data files, and one of each value that it reads from outside its functions."""
    if source.strategy.is_python:
        return {_FILES: source.fingerprint}
    code = (source_of(function) or b"" for function in own_functions(source.strategy.original))
    saved = source.file.files if source.file else {}
    files = {*code, *(content for name, content in saved.items() if name != ORIGINS)}
    digests = {_FILES: _digest(content.replace(b"\r\n", b"\n") for content in files)}
    for name, values in _values(source).items():
        digests[name] = _digest(repr(frozen_form(value)).encode() for value in values)
    return digests


def _has_fractions(value: object) -> bool:
    if isinstance(value, tuple | list):
        return any(map(_has_fractions, value))
    return isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype.kind in "fc")


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(sorted(names)[:_MOST_NAMED]) + more


def other_values(before: Mapping[str, str], source: Source, machines: str) -> str:
    """Why a fingerprint differs though no file does. Empty if a file differs.

    An older run kept no ingredients, so for it the values that may differ are named.
    """
    if not before:
        names = [name for name, values in _values(source).items() if _has_fractions(values)]
        suspicion = f"If none of its files has changed, {machines} disagree on one of these: {_listed(names)}"
        return f"{suspicion}. {_CAUSE}. {_CURE}." if names else ""
    now = ingredients(source)
    if before[_FILES] != now[_FILES]:
        return ""
    names = [name for name in before.keys() | now.keys() if before.get(name) != now.get(name)]
    what = f"{_listed(names) or 'A starting value of its Memory'} {'differ' if names[1:] else 'differs'}"
    values = _values(source)
    rounded = not names or any(_has_fractions(values.get(name)) for name in names)
    cause = _CAUSE if rounded else "It may come from the environment, or from a file that is not saved"
    return f"{what} between {machines}, though the strategy's files are the same. {cause}. {_CURE}."
