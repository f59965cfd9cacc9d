"""The data files that a strategy reads: which they are, and how its saved copy finds them again.

A saved copy still asks for each file by the path that its author wrote. Beside it, `ORIGINS` lists the
ways to write that path, and while the copy runs they lead to the saved file.
"""

import builtins
import hashlib
import io
import json
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, wraps
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from ..primitives.hints import Role, role_of

_IMPORTING = ("importlib", "_frozen_importlib")
MAX_FILE_BYTES = 10_000_000
ORIGINS = "data-origins"
GLOBAL_NAME = "__data_files__"  # under which each module of a strategy holds its `DataFiles`
_SYSTEM_FOLDERS = (
    *("/proc", "/sys", "/dev", "/etc", "/usr/share", "/System", "/Library", "/private/etc"),
    *(os.environ.get("SYSTEMROOT", "C:/Windows"), sys.prefix, sys.base_prefix),
)
# `np.loadtxt` opens files by `_datasource`. On Windows, `os.path` asks about them without `os.stat`.
_OPENERS = (
    *((owner, "open") for owner in (builtins, io, np.lib._datasource)),
    *((os, "stat"), (os.path, "exists"), (os.path, "isfile")),
)
_redirecting = threading.RLock()


def _absolute(path: Any) -> Path:
    return Path(os.path.normpath(Path(os.fsdecode(path)).absolute()))


def _way(path: Path, start: Path) -> str:
    """With slashes, which any system reads. On Windows, no relative path leads to another drive."""
    return Path(
        os.path.relpath(path, start) if path.drive.lower() == start.drive.lower() else path
    ).as_posix()


def _words(command: Any) -> list[Any]:
    """On Windows, Python has already joined them into one line."""
    if sys.platform == "win32":
        return [word.replace('"', "") for word in re.findall(r'(?:"[^"]*"|\S)+', command)] or [""]
    return command if isinstance(command, list) else [command]


class DataFiles:
    def __init__(self, folder: Path, files: dict[str, bytes]) -> None:
        self._folder, self._files, self._working_folder = folder, files, Path.cwd()
        self.read: set[Path] = set()
        self._written: set[Path] = set()
        self._given: set[Path] = set()  # to another program
        self.unsaved: set[Path] = set()
        self.large: set[Path] = set()
        self.programs: dict[str, bool] = {}  # that it has started, and whether the user has been told
        self._seen: set[Path] = set()
        self._origins = self._saved_origins()
        self.copies = {
            _absolute(start / way): folder / name
            for name, ways in self._origins.items()
            for start, way in zip((folder, self._working_folder, folder), ways, strict=True)
        }

    def _saved_origins(self) -> dict[str, list[str]]:
        """For each saved file: its path in full, from the working folder and from the strategy's."""
        folder = self._folder
        if (folder / ORIGINS).is_file():
            return dict(json.loads((folder / ORIGINS).read_bytes()))
        if folder.parent.name != "strategies" or not (folder.parent.parent / "study.json").is_file():
            return {}
        # A run from before there was a list was most likely started in its strategy's folder.
        names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if self._is_data(path))
        return {name: [name] * 3 for name in names}

    def _is_data(self, path: Path) -> bool:
        if path.suffix in (".py", ".pyc") or "site-packages" in path.parts or not path.is_file():
            return False
        return path.is_relative_to(self._folder) or not any(map(path.is_relative_to, _SYSTEM_FOLDERS))

    @property
    def has_news(self) -> bool:
        return bool(self.read or self._given - self._seen)

    def note(self, path: Path, for_writing: bool) -> None:
        if path not in self._seen:
            (self._written if for_writing else self.read).add(path)

    def note_program(self, words: Sequence[Any], working_folder: Any) -> None:
        """The files beside the strategy that it is given, such as its script, are saved."""
        self.programs.setdefault(os.fsdecode(words[0]), False)
        for word in words[1:]:
            path = _absolute(Path(os.fsdecode(working_folder or ""), os.fsdecode(word)))
            with suppress(OSError):  # a word may be too long for a file's name
                self._given |= {path} if path.is_relative_to(self._folder) and path.is_file() else set()

    def keep(self) -> None:
        """Adds what has been read to the strategy's files."""
        for path in sorted({*filter(self._is_data, self.read - self._written), *self._given - self._seen}):
            way = _way(path, self._folder)
            inside = path.is_relative_to(self._folder)
            name = (
                way if inside else f"outside/{hashlib.sha256(os.fsencode(way)).hexdigest()[:8]}/{path.name}"
            )
            # A hidden file from elsewhere may hold a password, and a run folder gets passed around.
            hidden = not inside and any(part.startswith(".") and part != ".." for part in Path(way).parts)
            ways = [str(path), _way(path, self._working_folder), way]
            if path.stat().st_size > MAX_FILE_BYTES:
                self.large.add(path)
            if hidden or path in self.large:
                self.unsaved.add(path)
                self._origins |= {str(path): ways} if inside else {}  # the copy reads it where it lies
            elif name not in self._files:
                self._files[name] = path.read_bytes()
                self._origins.setdefault(name, ways)
        self._seen |= self.read | self._given
        self.read.clear()
        if self._origins:
            self._files[ORIGINS] = json.dumps(self._origins, indent=1).encode()


def _reader() -> DataFiles | None:
    """Those of the strategy that is asking. What an import or the simulator reads is not its data."""
    frame: FrameType | None = sys._getframe()
    while frame and GLOBAL_NAME not in frame.f_globals:
        module = str(frame.f_globals.get("__name__"))
        if module != __name__ and (module.startswith(_IMPORTING) or role_of(module) is Role.KERNEL):
            return None
        frame = frame.f_back
    return frame.f_globals[GLOBAL_NAME] if frame else None


@cache
def watch_opens() -> None:
    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int) and (data := _reader()):
            data.note(_absolute(arguments[0]), bool(arguments[2] & os.O_WRONLY))
        elif event == "subprocess.Popen" and (data := _reader()):
            data.note_program(_words(arguments[1]), arguments[2])

    sys.addaudithook(note)


def _to_copy(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def redirected(*arguments: Any, **named: Any) -> Any:
        path, mode = (*arguments, None, None)[:2]
        reads = not {*"wax+"} & {*str(mode or named.get("mode", ""))}
        if isinstance(path, str | os.PathLike) and reads and (data := _reader()):
            arguments = (os.fspath(data.copies.get(_absolute(path), path)), *arguments[1:])
        return function(*arguments, **named)

    return redirected


@contextmanager
def finding_copies(*strategies: DataFiles) -> Iterator[None]:
    """Wrap whatever runs a strategy's Python. Changing folder would serve only relative paths."""
    with ExitStack() as stack:
        if any(data.copies for data in strategies):
            stack.enter_context(_redirecting)
            for owner, name in _OPENERS:
                stack.callback(setattr, owner, name, getattr(owner, name))
                setattr(owner, name, _to_copy(getattr(owner, name)))
        yield
