"""Runs a user's file as a private package, with every module of theirs that it imports.

Each load reads the files afresh and shares nothing with another, so an edit always takes effect and
two folders may both have a `helpers.py`. The folder is never put on `sys.path`.

That takes an `__import__` of our own. A finder of importlib's is not told who is importing, and is not even
asked about a name that `sys.modules` holds, so it could not give two players their own module of one name.
"""

import ast
import builtins
import importlib
import re
import sys
import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import find_spec, module_from_spec, resolve_name, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from ..core.errors import InputError, StrategyError
from ..core.game import Game
from ..players.fingerprint import GLOBAL_NAME
from ..players.places import place_of
from .data_files import DataFiles, finding_copies, watch_opens
from .origins import MAX_FILE_BYTES, absolute, is_installed

_PREFIX = "cardsim_file_"
_packages: dict[str, "Package"] = {}


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    """All that may be the name of a module that it imports."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("import_module", "__import__")):
            yield from (str(name.value) for name in node.args[:1] if isinstance(name, ast.Constant))


def _has_machine_code(package: Path) -> bool:
    """Python cannot load that twice."""
    return any(path.name.endswith(tuple(EXTENSION_SUFFIXES)) for path in package.rglob("*"))


class Package:
    def __init__(self, main: Path, game: Game | None = None) -> None:
        self.main, self.folder, self.data = main, main.parent, DataFiles(main)
        self.name = f"{_PREFIX}{uuid.uuid4().hex}"
        self._file = file = game.file if game else None
        self._game = _packages.get(file.module.__name__.partition(".")[0]) if file and file.module else None
        self._search_path: list[Path] = []  # what it has added to `sys.path`
        self._folders: dict[str, Path | None] = {"simulator": None}  # where each top-level module lies
        self._sources: dict[str, bytes] = {}
        sys.modules[self.name], _packages[self.name] = ModuleType(self.name), self
        self._importlib = ModuleType("importlib")
        vars(self._importlib).update(
            import_module=self._import_module, __getattr__=lambda name: getattr(importlib, name)
        )

    def _find(self, folder: Path, dotted: str) -> Path | None:
        base, place = folder.joinpath(*dotted.split(".")), self.data.origins.place_of
        sources = (place(path) for path in (base / "__init__.py", base.with_name(f"{base.name}.py")))
        return next(filter(Path.is_file, sources), base if place(base).is_dir() else None)

    def _search(self, name: str, importer: str | None) -> Path | None:
        """The folder that holds a module, unless it is not the user's."""
        folders = [self.folder, *self.data.origins.search_path]
        is_installed_game = self._file and not self._game and name in sys.modules
        if not (name in sys.stdlib_module_names or name == "__main__" or is_installed_game):
            folders += [*self._search_path, *map(absolute, sys.path)]
        plain_folder = None
        for folder in dict.fromkeys(folders):
            found = self._find(folder, name)
            if found is None or str(found) == importer:
                continue
            if not found.is_file():
                plain_folder = plain_folder or (folder if self.data.is_own(found) else None)
            elif folder == self.folder:
                return folder
            else:
                return None if is_installed(found) or _has_machine_code(folder / name) else folder
        if plain_folder and (spec := find_spec(name)):
            others = map(Path, spec.submodule_search_locations or ())
            return None if spec.origin or any(map(is_installed, others)) else plain_folder
        return plain_folder

    def _folder_of(self, name: str, importer: str | None = None) -> Path | None:
        if name not in self._folders:
            if getattr(sys.modules.get(name), "__name__", "").startswith(_PREFIX):  # of an earlier load
                for stale in [one for one in [*sys.modules] if one.partition(".")[0] == name]:
                    del sys.modules[stale]
            folder, known = self._search(name, importer), self.data.origins.search_path
            if folder and folder not in (self.folder, *known):
                known.append(folder)
            if not (folder or name in sys.modules):
                return None  # `sys.path` may yet grow
            self._folders[name] = folder
        return self._folders[name]

    def _module(self, dotted: str) -> ModuleType:
        if (private := f"{self.name}.{dotted}".rstrip(".")) in sys.modules:
            return sys.modules[private]
        parent, _, name = dotted.rpartition(".")
        holder, folder = self._module(parent), self._folder_of(dotted.partition(".")[0])
        if not (folder and (path := self._find(folder, dotted))):
            raise ModuleNotFoundError(f"No module named {dotted!r}", name=dotted)
        module = sys.modules.get(private) or self._execute(dotted, path)
        setattr(holder, name, module)
        if folder != self.folder:
            sys.modules.setdefault(dotted, module)  # where pickle looks for a class
        return module

    def _owner(self, name: str) -> "Package":
        """The game in play is never loaded twice, wherever it lies, nor what it found through `sys.path`."""
        if game := self._game:
            folder = game._folders.get(name)
            is_shared = folder not in (None, game.folder) and self._search(name, None) in (None, folder)
            return game if is_shared or name == game.main.stem else self
        return self

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
    ) -> ModuleType:
        name = resolve_name("." * level + name, globals["__package__"]) if level else name
        top, _, rest = name.partition(".")
        if top == self.name:
            name = rest
        elif (owner := self._owner(top)) is not self:
            return owner._import(name, fromlist=fromlist)
        elif not self._folder_of(top, (globals or {}).get("__file__")):
            found = builtins.__import__(name, globals, locals, fromlist)
            return self._importlib if found is importlib else found
        module = self._module(name)
        for item in fromlist or ():
            inner = f"{name}.{item}".lstrip(".")
            folder = not hasattr(module, item) and item != "*" and self._folder_of(inner.partition(".")[0])
            if folder and self._find(folder, inner):
                self._module(inner)
        return module if fromlist else self._module(name.partition(".")[0])

    def _import_module(self, name: str, package: str | None = None) -> ModuleType:
        return self._import(resolve_name(name, package), fromlist=["__name__"])

    def _execute(self, dotted: str, path: Path) -> ModuleType:
        name, is_folder = f"{self.name}.{dotted}", not path.is_file()
        is_package = is_folder or (path.name == "__init__.py" and path != self.main)
        inside = [str(path if is_folder else path.parent)] if is_package else None
        spec = spec_from_file_location(name, path.with_suffix(".py"), submodule_search_locations=inside)
        assert spec
        module = sys.modules[name] = module_from_spec(spec)
        if is_folder:
            return module
        if path.stat().st_size > MAX_FILE_BYTES:
            raise StrategyError(f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB.")
        source = self._sources[name] = path.read_bytes()
        self.data.add(path, source)
        names = vars(module)
        names.update(__file__=str(path), __source__=source)
        names.update({GLOBAL_NAME: self.data, "__builtins__": vars(builtins) | {"__import__": self._import}})
        try:
            exec(compile(source, path, "exec", dont_inherit=True), names)
        except BaseException:
            del sys.modules[name], self._sources[name]
            raise
        # We compile helpers ourselves, and must be able to run them as plain Python.
        names.update({key: value.py_func for key, value in names.items() if hasattr(value, "py_func")})
        return module

    def _add_unloaded(self, tree: ast.AST, package: str) -> None:
        """Takes in, and does not run, the modules that this code would import."""
        for name in _imports(tree, package):
            parts = name.removeprefix(f"{self.name}.").split(".")
            folder = parts[0].isidentifier() and self._owner(parts[0]) is self and self._folder_of(parts[0])
            for length in range(1, len(parts) + 1):
                path = folder and self._find(folder, ".".join(parts[:length]))
                if path and path.is_file() and path not in self.data.digests:
                    self.data.add(path, source := path.read_bytes())
                    holder = ".".join([self.name, *parts[: length - (path.name != "__init__.py")]])
                    with suppress(SyntaxError, ValueError, ImportError):
                        self._add_unloaded(ast.parse(source), holder)

    def _seal(self) -> None:
        for name, source in [*self._sources.items()]:
            for node in ast.walk(ast.parse(source)) if re.search(rb"[ \t:;(=._]import", source) else ():
                if isinstance(node, ast.FunctionDef | ast.Lambda):
                    with suppress(ImportError):
                        self._add_unloaded(node, sys.modules[name].__package__ or "")
        self.data.seal()

    def run(self) -> ModuleType:
        watch_opens()
        self.data.origins.refuse_changes()
        before = [*sys.path]
        try:
            with finding_copies(self.data):
                module = self._execute(re.sub(r"\W", "_", self.main.stem), self.main)
        except (Exception, SystemExit) as error:
            text = error.msg if isinstance(error, SyntaxError) else error
            cause = text if isinstance(error, InputError) else f"{type(error).__name__}: {text}"
            raise StrategyError(f"{place_of(error) or self.main}: {cause}") from error
        finally:
            # Another file may add another folder, with other modules of the same names.
            added = [entry for entry in sys.path if entry not in before]
            self._search_path = [*map(absolute, added)]
            sys.path[:] = [one for one in sys.path if one in before or is_installed(absolute(one) / "_")]
        self._seal()
        return module
