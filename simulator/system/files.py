"""Files that a reader, or a crash, finds whole or not at all, and folders with one writer at a time."""

import errno
import json
import os
import re
import sys
import time
import uuid
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import is_dataclass
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, BinaryIO, Literal, TypeVar, Union, get_args, get_origin, get_type_hints, is_typeddict

from filelock import FileLock, Timeout

from ..core.errors import CardsimError, InputError

T = TypeVar("T")
DRAFT_PREFIX = ".draft-"  # Parquet readers skip names that start with a dot
# Windows moves no file that is open. A reader or a virus scanner soon lets go.
_PATIENCE_SECONDS = 5 if sys.platform == "win32" else 0
_CURES = {
    errno.EFBIG: "Raise the limit on a file's size (`ulimit -f`), or use a disk that takes larger files.",
    errno.ENOSPC: "Free some space on that disk.",
    errno.EDQUOT: "Free some space, or have your disk quota raised.",
    errno.EACCES: "Close any program that has it open, allow writing there, or use another folder.",
    errno.EROFS: "Use a folder on another disk.",
}
RUNS = Path("runs")
MARK = ".cardsim"  # that the folder is ours
LOCK = f"{MARK}-writing"


class WriteError(CardsimError, OSError):
    """A file cannot be written. The message names it, and the cure."""


@contextmanager
def naming_failure(path: Path | str) -> Iterator[None]:
    """The system's error for a failed write does not say which file it was."""
    try:
        yield
    except (WriteError, BrokenPipeError):
        raise
    except OSError as error:
        cure = _CURES.get(error.errno or 0, "Check that path and its disk.")
        failure = WriteError(f"{path} cannot be written: {error.strerror or error}. {cure}")
        failure.errno = error.errno
        raise failure from error


def _rename(path: Path, place: Path) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            path.replace(place)
            return
        time.sleep(0.02)
    path.replace(place)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    draft = path.with_name(DRAFT_PREFIX + uuid.uuid4().hex)  # two writers never share one
    try:
        with naming_failure(path):
            with draft.open("xb") as file:
                with suppress(OSError):  # a private file stays private
                    draft.chmod(path.stat().st_mode & 0o777)
                yield file
                file.flush()
                os.fsync(file.fileno())
            _rename(draft, path)
    finally:
        with suppress(OSError):
            draft.unlink()


def write_whole(path: Path, content: bytes | bytearray) -> None:
    with naming_failure(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(content)


def read_json(path: Path, kind: type[T], cure: str) -> T:
    """`kind` is a dataclass, a TypedDict or any annotation made of them, and is checked all the way down."""
    try:
        found: T = shaped(json.loads(path.read_bytes()), kind)
        return found
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. {cure}") from None
    except (ValueError, TypeError, RecursionError):
        raise InputError(f"{path} is damaged. {cure}") from None


def unused(stem: Path) -> Path:
    """The first of `stem-1`, `stem-2`... that does not exist."""
    taken = {path.name for path in stem.parent.glob("*")}
    names = (f"{stem.name}-{number}" for number in range(1, len(taken) + 2))
    return stem.with_name(next(name for name in names if name not in taken))


def move(path: Path, place: Path) -> None:
    with naming_failure(place):
        place.parent.mkdir(parents=True, exist_ok=True)
        _rename(path, place)


_fields = cache(get_type_hints)


def shaped(value: Any, kind: Any) -> Any:
    """With its dataclasses and tuples built. It raises `TypeError` if the value has another shape."""
    if kind is Any or type(value) is kind or (kind is float and type(value) is int):
        return value
    origin, inner = get_origin(kind), get_args(kind)
    if origin in (UnionType, Union):
        if type(value) in inner:
            return value
        for one in inner:
            with suppress(TypeError):
                return shaped(value, one)
    elif origin is Literal and value in inner:
        return value
    elif isinstance(value, list) and origin in (list, tuple, Sequence):
        kinds = inner if origin is tuple and ... not in inner else inner[:1] * len(value)
        if len(kinds) == len(value):
            return (tuple if origin is tuple else list)(map(shaped, value, kinds))
    elif isinstance(value, dict) and origin in (dict, Mapping):
        return {key: shaped(item, inner[1]) for key, item in value.items()}
    elif isinstance(value, dict) and (is_dataclass(kind) or is_typeddict(kind)):
        fields = {key: shaped(item, _fields(kind).get(key, Any)) for key, item in value.items()}
        if fields.keys() >= getattr(kind, "__required_keys__", set()):
            return kind(**fields)
    raise TypeError(f"not a {kind}")


def safe_name(name: str) -> str:
    """A user's name for something, fit for a file on any system."""
    return re.sub(r"[^\w-]+", "-", name).strip("-")[:40] or "run"


@contextmanager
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
        with suppress(OSError):
            (folder / MARK).touch()
            for draft in folder.glob(f"games/{DRAFT_PREFIX}*"):  # of a run that was killed
                draft.unlink()
        yield
    finally:
        with suppress(OSError):
            (folder / LOCK).unlink()
        lock.release()
