"""What the first release's fingerprints hold of a built-in whose code has changed, and whose moves have not.

So its runs, and those of strategies that hand it decisions, can still be resumed. An entry names the code
that it vouches for, and counts for no other: a built-in that someone edits in a clone gets new runs.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ..primitives.hints import Role
from .reach import has_role


class Released(NamedTuple):
    vouches_for: str  # the fingerprint of the present code
    line: int
    parts: list[str]
    declarations: str


def file_for(function: Any) -> Path:
    return Path(function.__code__.co_filename).with_name("released.json")


@cache
def _entries(file: Path) -> dict[str, Any]:
    return json.loads(file.read_bytes()) if file.exists() else {}


def as_released(function: Any) -> Released | None:
    entry = has_role(function, Role.BUILT_IN) and _entries(file_for(function)).get(function.__name__)
    return Released(**entry) if entry else None
