"""Machine code for a kernel or a strategy, compiled once and kept in the user's cache folder.

numba's own cache goes stale when a function in another file changes, and needs numba imported. This
one is keyed on all the sources involved, and is only an optimisation: a damaged entry is compiled again.
"""

import hashlib
import json
import os
import sys
import threading
from collections.abc import Callable, Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path

import platformdirs

from ..core.errors import log
from ..core.game import Game
from ..core.primitives.structs import Address
from ..system.files import write_whole
from . import loader
from .loader import ObjectCode

_warn_once = cache(log.warning)
_loaded: dict[str, Address] = {}
_lock = threading.RLock()
compiling = threading.Event()  # set meanwhile, since a Python player may cause it in mid-decision
_PACKAGE = Path(__file__).parents[1]


def cache_folder() -> Path:
    return Path(os.environ.get("CARDSIM_CACHE") or platformdirs.user_cache_path("cardsim"))


def _digest(sources: Iterable[Path]) -> str:
    return hashlib.sha256(b"\0".join(source.read_bytes() for source in sorted(sources))).hexdigest()


@cache
def folders_digest(*folders: str) -> str:
    return _digest(source for folder in folders for source in (_PACKAGE / folder).rglob("*.py"))


@cache
def sources_digest(module: str) -> str:
    """Covers all that is compiled of ours, and the package or else the file of a game's state's module."""
    home = sys.modules[module]
    own = Path(home.__file__ or "")
    ours = folders_digest("core", "user_rules", "players", "compiler")
    return _digest(own.parent.glob("*.py") if home.__package__ else [own]) + ours


@cache
def _toolchain() -> str:
    return repr((sys.version, version("numba"), version("llvmlite"), version("numpy"), loader.host()))


def _checksum(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).hexdigest().encode()


def _key(game: Game, fingerprint: str, usual: bool = False) -> str:
    sources = sources_digest(game.view_type.STATE.__module__)
    parts = (_toolchain(), sources, game.name, game.fingerprint(), fingerprint, usual)
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _read(key: str) -> bytes | None:
    try:
        checksum, _, content = (cache_folder() / key).read_bytes().partition(b"\n")
    except OSError:
        return None
    return content if checksum == _checksum(key, content) else None


def _write(key: str, content: bytes) -> None:
    try:
        write_whole(cache_folder() / key, _checksum(key, content) + b"\n" + content)
    except OSError as error:
        if _read(key) is None:  # else another process has kept it, and on Windows may have it open
            cause = os.strerror(error.errno or 0)
            _warn_once(f"Compiled code cannot be kept ({cause}). Set CARDSIM_CACHE to a writable folder.")


def is_kept(game: Game, fingerprint: str, usual: bool) -> bool:
    key = _key(game, fingerprint, usual)
    return key in _loaded or _read(key) is not None


def remembered(game: Game, fingerprint: str, find: Callable[[], str]) -> str:
    """What was found out about some machine code. It is kept for as long as that code would be."""
    key = _key(game, fingerprint + folders_digest("play", "checks"))
    if (content := _read(key)) is None:
        _write(key, content := json.dumps(find()).encode())
    return str(json.loads(content))


def _compile(function: Callable[[int], int], title: str, vectorise: bool, usual: bool) -> ObjectCode:
    log.info(f"Compiling {title} (only the first time)...")
    compiling.set()
    try:
        from .pipeline import compile_function

        return compile_function(function, vectorise, usual)
    finally:
        compiling.clear()


def machine_code(
    function: Callable[[int], int],
    game: Game,
    fingerprint: str,
    title: str,
    vet: Callable[[ObjectCode], None] = lambda _: None,
    vectorise: bool = False,
    usual: bool = False,
) -> Address:
    """The address of `function`, compiled. `fingerprint` covers what it uses beyond the engine and game."""
    with _lock:
        key = _key(game, fingerprint, usual)
        if key in _loaded:
            return _loaded[key]
        if (content := _read(key)) is None:
            compiled = _compile(function, title, vectorise, usual)
            vet(compiled)
            if not compiled.portable:
                return loader.load(compiled)
            _write(key, json.dumps(compiled.imports).encode() + b"\n" + compiled.code)
        else:
            imports, _, code = content.partition(b"\n")
            compiled = ObjectCode(code, tuple(json.loads(imports)))
            if compiled.imports:
                from .pipeline import start_runtime

                start_runtime()
        _loaded[key] = loader.load(compiled)
        return _loaded[key]
