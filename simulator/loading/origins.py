"""Where a user's files lie: which are their own, and which of those may be copied into a run folder.

A saved copy finds each by the path that its author wrote.
"""

import hashlib
import json
import os
import sys
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..core.errors import InputError

MAX_FILE_BYTES = 10_000_000
_SYSTEM_FOLDERS: tuple[str | Path, ...] = (
    *("/proc", "/sys", "/dev", "/etc", "/usr/share", "/usr/lib", "/System", "/Library", "/private/etc"),
    os.environ.get("SYSTEMROOT", "C:/Windows"),
    Path(os.__file__).parent,
    *(Path(prefix, name) for prefix in (sys.prefix, sys.base_prefix) for name in ("lib", "share", "ssl")),
)
_CARDSIM = [Path(__file__).parents[2] / name for name in ("simulator", "strategies", "reports")]
ORIGINS = "data-origins"


@cache
def _holds_packages(folder: Path) -> bool:
    """As one does that `pip install --target` has filled."""
    return any(folder.glob("*.dist-info"))


def is_installed(path: Path) -> bool:
    """Whether it is the system's, Python's or an installed package's."""
    return (
        not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
        or any(map(path.is_relative_to, (*_SYSTEM_FOLDERS, *_CARDSIM)))
        or any(_holds_packages(folder) for folder in path.parents if str(folder) in sys.path)
    )


@cache
def _umask() -> int:
    os.umask(mask := os.umask(0o077))
    return mask


def is_private(path: Path) -> bool:
    """Whether fewer may read it than a new file. Under a strict umask, being unreadable says nothing."""
    return bool(0o044 & ~_umask() & ~path.stat().st_mode)


def may_be_copied(path: Path, folder: Path) -> bool:
    """`folder` is resolved. A link must pass both by its name and by where it leads."""

    def is_open(one: Path) -> bool:
        steps = [step for step in (one, *one.parents) if folder in step.parents]
        return bool(steps) and not any(step.name.startswith(".") or _is_shut(step) for step in steps)

    return is_open(path) and is_open(path.resolve()) and path.stat().st_size <= MAX_FILE_BYTES


def _is_shut(path: Path) -> bool:
    return is_private(path) or bool(getattr(path.stat(), "st_file_attributes", 0) & 2)  # hidden, on Windows


def refuse_shadowing() -> None:
    """A user's own `strategies.py` or `reports.py` may hide our package of that name."""
    home = Path(__file__).resolve().parents[2]
    for name in ("strategies", "reports"):
        spec = find_spec(name)
        if spec and spec.origin and Path(spec.origin).resolve().parent != home / name:
            raise InputError(
                f"{spec.origin} hides cardsim's own package {name!r}. "
                "Rename it, or start Python from another folder."
            )


def absolute(path: Any) -> Path:
    return Path(os.path.normpath(Path(os.fsdecode(path)).absolute()))


def digest_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _way(path: Path, start: Path) -> str:
    """With slashes, which any system reads. On Windows, no relative path leads to another drive."""
    return Path(
        os.path.relpath(path, start) if path.drive.lower() == start.drive.lower() else path
    ).as_posix()


def _written(path: Path) -> str:
    """With no user's name in it."""
    home = Path(os.path.expanduser("~"))  # noqa: PTH111
    return ("~" / path.relative_to(home) if home.name and path.is_relative_to(home) else path).as_posix()


def _read(way: str, start: Path) -> Path:
    return absolute(start / (os.path.expanduser(way) if way.partition("/")[0] == "~" else way))  # noqa: PTH111


class Origins:
    """`folder` holds the file that is being loaded, and `home` held it when its author ran it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._here = folder, Path.cwd()
        self.is_listed = (folder / ORIGINS).is_file()
        self.is_copy = self.is_listed or (folder.parent.parent / "study.json").is_file()
        self.ways: dict[Path, list[str]] = {}  # to each file: in full, from the working folder and from home
        self.digests: dict[Path, str] = {}  # of those that are needed in place
        self.home, self._working_folder = folder, folder if self.is_copy else self._here
        self.search_path: list[Path] = []  # the other folders that held modules
        try:
            if self.is_listed:
                self._take(json.loads((folder / ORIGINS).read_bytes()))
            self._listed = frozenset(self.ways)
            self._places = {
                _read(way, start): path
                for path, ways in self.ways.items()
                for start, way in zip((folder, self._here, folder), ways, strict=True)
            }
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError(f"{folder / ORIGINS} is damaged. Restore it, or start a new run.") from None

    def _take(self, data: dict[str, Any]) -> None:
        folder = self.folder
        if isinstance(data.get("home"), str):
            self.home, self._working_folder = (_read(data[key], folder) for key in ("home", "working_folder"))
            self.search_path = [_read(way, folder) for way in data["search_path"]]
            self.digests = {_read(way, folder): digest for way, digest in data["in_place"].items()}
            data = data["ways"]  # which are all that formats 1 and 2 have
        self.ways = {_read(name, folder): ways for name, ways in data.items()}

    def to_json(self) -> bytes:
        def name(path: Path) -> str:
            is_saved = path.is_relative_to(self.folder) and path not in self.digests
            return _way(path, self.folder) if is_saved else _written(path)

        data = {
            "home": _written(self.home),
            "working_folder": _written(self._working_folder),
            "search_path": [*map(name, self.search_path)],
            "in_place": {name(path): digest for path, digest in self.digests.items()},
            "ways": {name(path): ways for path, ways in self.ways.items()},
        }
        return json.dumps(data, indent=1).encode()

    def add(self, path: Path) -> None:
        was = self.home / path.relative_to(self.folder) if path.is_relative_to(self.folder) else path
        self.ways.setdefault(path, [_written(was), _way(was, self._working_folder), _way(was, self.home)])

    def is_new(self, path: Path) -> bool:
        """Whether only the copy has come upon it, as upon a cache that was written since."""
        return self.is_listed and path not in self._listed

    def refuse_changes(self) -> None:
        for path, digest in self.digests.items():
            if not path.is_file() or digest_of_file(path) != digest:
                raise InputError(
                    f"{path} {'has changed' if path.is_file() else 'is missing'}, and the games must not "
                    "mix. A run keeps no copy of a file that is hidden, private, over 10 MB or outside "
                    "the folder of the file that reads it. Put it back as it was, or start a new run."
                )

    def _likely(self, path: Path) -> Iterator[Path]:
        yield path
        for known, ways in self.ways.items():  # another user has another home
            if ways[0].startswith("~/") and path.as_posix().endswith(ways[0][1:]):
                yield known
        yield absolute(self.home / _way(path, self.folder))
        yield absolute(self._working_folder / _way(path, self._here))

    def place_of(self, path: Path) -> Path:
        """What no game had yet asked for when the copy was made is found where the author has it."""
        if not self.is_copy:
            return path
        return self._places.get(path) or next(filter(os.path.exists, self._likely(path)), path)
