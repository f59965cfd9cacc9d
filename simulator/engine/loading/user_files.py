"""Loads a user's strategy file, and the helpers that lie beside it, as a private package.

Each load reads the files afresh and shares nothing with another, so an edit always takes effect and
two folders may both have a `helpers.py`. The folder is never put on `sys.path`.
"""

import builtins
import hashlib
import re
import sys
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any

from ..core.game import Game
from ..errors import InputError, StrategyError, match_name
from ..players.python import PythonStrategy
from ..players.strategy import Strategy
from ..players.vetting import place_of
from .data_files import GLOBAL_NAME, MAX_FILE_BYTES, ORIGINS, DataFiles, finding_copies, watch_opens


@dataclass(frozen=True)
class UserFile:
    path: Path
    strategy: Strategy
    attribute: str  # the strategy's name in the file
    files: Mapping[str, bytes]  # all that it read, by path from its folder
    data: DataFiles


def _refuse_large(path: Path) -> None:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise StrategyError(f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB.")


class Package:
    def __init__(self, main: Path, game: Game | None = None) -> None:
        self.main, self.folder = main, main.parent
        # The file of the game in play is never loaded twice, wherever it lies.
        self._shared = {book.path.stem: book.module for book in game.host.books if book.path} if game else {}
        self.name = f"cardsim_file_{uuid.uuid4().hex}"
        self.files: dict[str, bytes] = {}
        self.data = DataFiles(self.folder, self.files)
        sys.modules[self.name] = ModuleType(self.name)

    def _find(self, dotted: str) -> Path | None:
        base = self.folder.joinpath(*dotted.split("."))
        sources = [
            path for path in (base / "__init__.py", base.with_name(f"{base.name}.py")) if path.is_file()
        ]
        return sources[0] if sources else base if base.is_dir() else None

    def _is_beside(self, name: str, importer: str | None) -> bool:
        found = None if name == "simulator" else self._find(name)
        if found is None or str(found) == importer:
            return False
        return found.is_file() or find_spec(name) is None

    def _module(self, dotted: str) -> ModuleType:
        if f"{self.name}.{dotted}".rstrip(".") in sys.modules:
            return sys.modules[f"{self.name}.{dotted}".rstrip(".")]
        parent, _, name = dotted.rpartition(".")
        holder, path = self._module(parent), self._find(dotted)
        if path is None:
            raise ModuleNotFoundError(f"No module named {dotted!r}")
        module = sys.modules.get(f"{self.name}.{dotted}") or self.execute(dotted, path)
        setattr(holder, name, module)
        return module

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
    ) -> ModuleType:
        if not level and (shared := self._shared.get(name)):
            return shared
        if level:
            name = resolve_name("." * level + name, globals["__package__"]).partition(".")[2]
        elif not self._is_beside(name.partition(".")[0], (globals or {}).get("__file__")):
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = self._module(name)
        for item in fromlist or ():
            inner = f"{name}.{item}".lstrip(".")
            if not hasattr(module, item) and self._find(inner):
                self._module(inner)
        return module if fromlist else self._module(name.partition(".")[0])

    def execute(self, dotted: str, path: Path) -> ModuleType:
        name = f"{self.name}.{dotted}"
        module = sys.modules[name] = ModuleType(name)
        if path.is_dir():
            return module
        _refuse_large(path)
        source = self.files[path.relative_to(self.folder).as_posix()] = path.read_bytes()
        names = vars(module)
        is_package = path.name == "__init__.py" and path != self.main
        names.update(__file__=str(path), __package__=name if is_package else name.rpartition(".")[0])
        names.update(__source__=source, __builtins__=vars(builtins) | {"__import__": self._import})
        names[GLOBAL_NAME] = self.data
        exec(compile(source, path, "exec", dont_inherit=True), names)
        # We compile helpers ourselves, and must be able to run them as plain Python.
        names.update({key: value.py_func for key, value in names.items() if hasattr(value, "py_func")})
        return module


def _run(package: Package) -> ModuleType:
    watch_opens()
    try:
        with finding_copies(package.data):
            module = package.execute(re.sub(r"\W", "_", package.main.stem), package.main)
    except (Exception, SystemExit) as error:
        text = error.msg if isinstance(error, SyntaxError) else error
        cause = text if isinstance(error, InputError) else f"{type(error).__name__}: {text}"
        raise StrategyError(f"{place_of(error) or package.main}: {cause}") from error
    package.data.keep()
    return module


def _refuse_large_data(package: Package) -> None:
    for path in package.data.large:
        if path.is_relative_to(package.folder):
            _refuse_large(path)


def run(package: Package) -> ModuleType:
    module = _run(package)
    _refuse_large_data(package)
    return module


def _digest(package: Package, attribute: str) -> str:
    """Of all that loading it has read."""
    parts = [
        hashlib.sha256(content).hexdigest() for name, content in package.files.items() if name != ORIGINS
    ]
    for path in package.data.large:
        with path.open("rb") as file:
            parts.append(hashlib.file_digest(file, "sha256").hexdigest())
    return hashlib.sha256(repr((attribute, sorted(parts))).encode()).hexdigest()


def _choose(module: ModuleType, path: Path, name: str | None) -> str:
    marked = [
        key for key, value in vars(module).items() if isinstance(getattr(value, "strategy", None), Strategy)
    ]
    if name:
        return match_name(name, marked, f"strategy in {path.name}:")
    own = [key for key in marked if getattr(module, key).strategy.function.__module__ == module.__name__]
    own = own or [key for key in marked if getattr(module, key).strategy.is_python]  # objects of any class
    if not own:
        raise StrategyError(f"{path} has no function marked with @strategy. `cardsim new` writes an example.")
    if len(own) > 1:
        raise StrategyError(f"{path} has several strategies ({', '.join(own)}). Name one: {path}::{own[0]}")
    return own[0]


def load_file(game: Game, path: Path, name: str | None = None) -> UserFile:
    if not path.is_file():
        raise InputError(f"There is no strategy file {path}. `cardsim new {game.typed} FILE.py` writes one.")
    package = Package(path.resolve(), game)
    module = _run(package)
    attribute = _choose(module, path, name)
    strategy: Strategy = getattr(module, attribute).strategy
    if strategy.game is not game.host and strategy.game.title == game.title:
        raise StrategyError(
            f"{path} loads a copy of {game.title}. A strategy in the game's own file goes by name."
        )
    if strategy.game is not game.host:
        raise StrategyError(f"{path} holds a {strategy.game.title} strategy, not one for {game.title}.")
    if isinstance(strategy, PythonStrategy):
        strategy = replace(strategy, digest=_digest(package, attribute))
    else:
        _refuse_large_data(package)
    return UserFile(package.main, strategy, attribute, package.files, package.data)
