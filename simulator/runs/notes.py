"""`notes.json`: what was learnt while a run was played, and must be said wherever it is shown."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ..engine.errors import InputError
from .files import write_whole

NOTES = "notes.json"


@dataclass
class Notes:
    warnings: dict[str, str] = field(default_factory=dict)  # by subject, so that each is said once

    def save(self, folder: Path) -> None:
        write_whole(folder / NOTES, json.dumps(asdict(self), indent=1).encode())


def read_notes(folder: Path) -> Notes:
    path = folder / NOTES
    if not path.exists():
        return Notes()
    try:
        return Notes(dict(json.loads(path.read_bytes())["warnings"]))
    except (ValueError, KeyError, TypeError):
        raise InputError(
            f"{path} is damaged. Restore it, or delete it and lose the run's warnings."
        ) from None
