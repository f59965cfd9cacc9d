"""The folders that cardsim writes: their names, and one writer at a time."""

import contextlib
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from ..core.errors import InputError
from .files import DRAFT_PREFIX, naming_failure

RUNS = Path("runs")
MARK = ".cardsim"  # that the folder is ours
LOCK = f"{MARK}-writing"


def safe_name(name: str) -> str:
    """A user's name for something, fit for a file on any system."""
    return re.sub(r"[^\w-]+", "-", name).strip("-")[:40] or "run"


@contextlib.contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Makes this the folder's only writer. The system drops the lock if the process dies."""
    lock = FileLock(folder / LOCK)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with warnings.catch_warnings(action="ignore"):  # on a disk with no locks, the file alone is the lock
            lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another cardsim is already writing to {folder}. Wait for it, or use another folder. "
            f"If none is running on any machine, delete {folder / LOCK}."
        ) from None
    except (PermissionError, NotADirectoryError, FileNotFoundError, FileExistsError) as error:
        raise InputError(
            f"{folder} cannot be written: {error.strerror}. Give --out another folder."
        ) from None
    except OSError:
        with naming_failure(folder):
            raise
    try:
        with contextlib.suppress(OSError):
            (folder / MARK).touch()
            for draft in folder.glob(f"games/{DRAFT_PREFIX}*"):  # of a run that was killed
                draft.unlink()
        yield
    finally:
        with contextlib.suppress(OSError):
            (folder / LOCK).unlink()
        lock.release()
