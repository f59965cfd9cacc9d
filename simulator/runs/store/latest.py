"""Which run `latest` means: the last one that was started or resumed from this working folder."""

import contextlib
import hashlib
import logging
import os
from pathlib import Path

from ...compiler.cache import cache_folder
from ...core.errors import InputError

log = logging.getLogger("cardsim")
_LOCAL_NOTE = Path(".cardsim-latest")


def _cached_note() -> Path:
    return cache_folder() / f"latest-{hashlib.sha256(bytes(Path.cwd())).hexdigest()[:20]}"


def _places() -> list[Path]:
    """The working folder stands in for a cache that cannot be written, and from then on it alone counts."""
    return [_LOCAL_NOTE] if _LOCAL_NOTE.exists() else [_cached_note(), _LOCAL_NOTE]


def note_as_latest(folder: Path) -> None:
    for note in _places():
        with contextlib.suppress(OSError):
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_bytes(bytes(folder))
            return
    log.warning(f"`latest` cannot be noted, as {note} cannot be written. Name this run by its path.")


def noted_as_latest() -> Path | None:
    note = next((place for place in _places() if os.path.isfile(place)), None)  # noqa: PTH113
    if note is None:
        return None
    if not any(os.access(place if place == note else place.parent, os.W_OK) for place in _places()):
        raise InputError(f"`latest` may be out of date, as {note} cannot be written. Give the run's path.")
    return Path(os.fsdecode(note.read_bytes()))
