"""Where a user's files lay, so that a saved copy finds each by the path that its author wrote."""

import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..core.errors import InputError

ORIGINS = "data-origins"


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
