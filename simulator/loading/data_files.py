"""Every file that a user's file loads or reads: its digest, and its bytes if they may be passed on."""

import _io
import builtins
import hashlib
import io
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

from ..core.primitives.hints import Role, role_of
from ..players.fingerprint import GLOBAL_NAME, plain_digest
from .origins import MAX_FILE_BYTES, ORIGINS, Origins, absolute, digest_of_file, is_installed, may_be_copied

# `np.loadtxt` opens files by `_datasource`. On Windows, `os.path` asks about them without `os.stat`.
_OPENERS = (
    *((owner, "open") for owner in (builtins, io, np.lib._datasource)),
    *((io, "open_code"), (_io, "open_code"), (os, "listdir"), (os, "scandir")),
    *((os, "stat"), (os.path, "exists"), (os.path, "isfile")),
)
_redirecting = threading.RLock()


def _words(command: Any) -> list[Any]:
    """On Windows, Python has already joined them into one line."""
    if sys.platform == "win32":
        return [word.replace('"', "") for word in re.findall(r'(?:"[^"]*"|\S)+', command)] or [""]
    return command if isinstance(command, list) else [command]


class DataFiles:
    def __init__(self, main: Path) -> None:
        self.main, self.folder = main, main.parent
        self.origins = Origins(self.folder)
        self.digest = self.code_digest = ""  # of all that loading has read, and of the Python among it
        self.files: dict[str, bytes] = {}  # to save, by path from the folder
        self.digests: dict[Path, str] = {}  # of all, saved or not
        self.warnings: list[str] = []  # of what cannot be saved, until the user has been told
        self.may_read_later = False
        self._read: set[Path] = set()
        self._seen: set[Path] = set()
        self._written: set[Path] = set()
        self._programs: set[str] = set()

    @property
    def has_news(self) -> bool:
        return bool(self._read)

    def is_own(self, path: Path) -> bool:
        return not is_installed(path) or (path.is_relative_to(self.folder) and is_installed(self.main))

    def note(self, path: Path, for_writing: bool) -> None:
        if path not in self._seen:
            (self._written if for_writing else self._read).add(path)

    def note_program(self, words: Sequence[Any], working_folder: Any) -> None:
        """The files beside the strategy that it is given, such as its script, count as read."""
        if (program := os.fsdecode(words[0])) not in self._programs:
            self._programs.add(program)
            self.warnings.append(
                f"{self.main.name} starts {program}, which is not saved with the run. "
                "Resuming, replaying and workers need it too."
            )
        for word in words[1:]:
            path = absolute(Path(os.fsdecode(working_folder or ""), os.fsdecode(word)))
            if path.is_relative_to(self.folder):
                self.note(path, False)

    def add(self, path: Path, source: bytes | None = None) -> None:
        """`source` is that of a module, as it was loaded."""
        origins = self.origins
        is_small = source is not None or path.stat().st_size <= MAX_FILE_BYTES
        content = path.read_bytes() if is_small and source is None else source or b""
        self.digests[path] = plain_digest(content) if is_small else digest_of_file(path)
        # Formats 1 and 2 copied files from elsewhere too.
        is_foreign = path in origins.ways and origins.ways[path][2].startswith("../")
        if path == self.main or (may_be_copied(path, self.folder) and not is_foreign):
            self.files[path.relative_to(self.folder).as_posix()] = content
        elif path not in origins.digests:
            origins.digests[path] = digest_of_file(path)
            self.warnings.append(
                f"{self.main.name} reads {path}, which is hidden, private, over 10 MB or "
                "outside its folder, and so is not copied. Resuming, replaying and workers need it in place."
            )
        if source is None or path in origins.digests:
            origins.add(path)
        self._seen.add(path)

    def keep(self) -> None:
        """Takes in what has been read."""
        while self._read:
            path = self._read.pop()
            with suppress(OSError):  # a program's word may be too long for a file's name
                is_new = path not in self._seen and path not in self._written
                if is_new and path.is_file() and self.is_own(path):
                    self.add(path)
            self._seen.add(path)
        if self.origins.ways or self.origins.search_path or self._written or self.may_read_later:
            self.files[ORIGINS] = self.origins.to_json()

    def seal(self) -> None:
        """Call it once loading is over. Where the files lie makes no difference."""

        def digest(paths: set[Path]) -> str:
            named = {("" if path == self.main else path.name, self.digests[path]) for path in paths}
            return hashlib.sha256(repr(sorted(named)).encode()).hexdigest()

        self.keep()
        code = {self.main, *(path for path in self.digests if path.suffix == ".py")}
        self.code_digest = digest(code)
        self.digest = digest(code | {path for path in self.digests if not self.origins.is_new(path)})


def _reader() -> DataFiles | None:
    """Those of the user's file that is asking. What the simulator or a library's import reads is not its."""
    frame: FrameType | None = sys._getframe()
    while frame and GLOBAL_NAME not in frame.f_globals:
        module, code = str(frame.f_globals.get("__name__")), frame.f_code
        if module != __name__ and role_of(module) is Role.KERNEL:
            return None
        if code.co_name == "<module>" and is_installed(Path(code.co_filename)):
            return None
        frame = frame.f_back
    return frame.f_globals[GLOBAL_NAME] if frame else None


@cache
def watch_opens() -> None:
    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int) and (data := _reader()):
            path, for_writing = absolute(arguments[0]), bool(arguments[2] & os.O_WRONLY)
            if (tree := sys.pycache_prefix) and ".pyc" in path.suffixes and path.is_relative_to(tree):
                path = Path(path.anchor, path.parent.relative_to(tree), "__pycache__", path.name)
            if path.parent.name == "__pycache__" and not is_installed(path):
                raise FileNotFoundError(path)  # it may be stale, and Python then reads the source
            data.note(path, for_writing)
        elif event == "subprocess.Popen" and (data := _reader()):
            data.note_program(_words(arguments[1]), arguments[2])

    sys.addaudithook(note)


def _to_copy(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def redirected(*arguments: Any, **named: Any) -> Any:
        path, mode = (*arguments, None, None)[:2]
        reads = not {*"wax+"} & {*str(mode or named.get("mode", ""))}
        if isinstance(path, str | os.PathLike) and reads and (data := _reader()):
            place = data.origins.place_of(asked := absolute(path))
            arguments = (path if place == asked else os.fspath(place), *arguments[1:])
        return function(*arguments, **named)

    return redirected


@contextmanager
def finding_copies(*strategies: DataFiles) -> Iterator[None]:
    """Wrap whatever runs a saved copy's Python. Changing folder would serve only relative paths."""
    with ExitStack() as stack:
        if any(data.origins.is_copy for data in strategies):
            stack.enter_context(_redirecting)
            for owner, name in _OPENERS:
                stack.callback(setattr, owner, name, getattr(owner, name))
                setattr(owner, name, _to_copy(getattr(owner, name)))
        yield
