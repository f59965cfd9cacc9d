"""The parts of a strategy's fingerprint, by name, to say which of them differs between two machines."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from reports.words.text import listed

from ...players.fingerprint import Contents, frozen_form, plain_digest
from ...studies.specs import Source

_LETTERS = 3  # enough to tell that a value differs, and too few to give a secret away
_FILES = "files"
_MOST_NAMED = 5
_CAUSE = "Functions such as np.exp give other last digits on another processor or version of NumPy"
_CURE = (
    "Work such a value out once, save it to a file beside the strategy with np.save, and read it with np.load"
)


def _values(source: Source) -> dict[str, list[object]]:
    found = defaultdict(list)
    for name, value in Contents([source.strategy.original], by_version=True).values:
        if frozen_form(value) is not None and not callable(value):
            found[name].append(value)
    return found


def ingredients(source: Source) -> dict[str, str]:
    """A digest of its files, and one of each value that it reads from outside its functions."""
    values = {name: repr(frozen_form(found)).encode() for name, found in _values(source).items()}
    digests = {name: plain_digest(text)[:_LETTERS] for name, text in values.items()}
    return {_FILES: source.file.data.digest[:16]} | digests if source.file else {}


def _has_fractions(value: object) -> bool:
    if isinstance(value, tuple | list):
        return any(map(_has_fractions, value))
    return isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype.kind in "fc")


def other_values(before: Mapping[str, str], source: Source, machines: str) -> str:
    """Why a fingerprint differs though no file does. Empty if a file differs."""
    now = ingredients(source)
    if not before or before.get(_FILES) != now.get(_FILES):
        return ""
    names = [name for name in before.keys() | now.keys() if before.get(name) != now.get(name)]
    named = listed(sorted(names), _MOST_NAMED) or "A starting value of its Memory"
    what = f"{named} {'differ' if names[1:] else 'differs'}"
    values = _values(source)
    rounded = not names or any(_has_fractions(values.get(name)) for name in names)
    cause = _CAUSE if rounded else "It may come from the environment"
    return f"{what} between {machines}, though the strategy's files are the same. {cause}. {_CURE}."
