"""Machine code for a game or a strategy, compiled once and kept in the user's cache folder.

numba's own cache goes stale when a function in another file changes, and needs numba imported. This
one is keyed on all the sources involved, and is only an optimisation: a damaged entry is compiled again.
What is compiled as `usual` serves only rules that are.
"""

import hashlib
import json
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from graphlib import CycleError, TopologicalSorter
from importlib.metadata import version
from pathlib import Path
from types import FunctionType
from typing import Any

import platformdirs

from ..core.errors import StrategyError, log, warn_once
from ..core.game import Game
from ..core.primitives.structs import Address
from ..players.dependencies import Use, used_by
from ..players.fingerprint import fingerprint
from ..players.places import place
from ..players.strategy import Strategy
from ..players.vetting import NOT_REPRODUCIBLE, vet, vet_file
from ..system.files import write_whole
from . import loader
from .declining import NotCompilable, complaint
from .loader import ObjectCode

_loaded: dict[str, Address] = {}
_lock = threading.RLock()
compiling = threading.Event()  # set meanwhile, since a Python player may cause it in mid-decision
KERNEL, DRAFT = "kernel", "draft"  # subjects. The second is the kernel, not optimised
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


def _key(game: Game, subject: str, usual: bool = False) -> str:
    sources = sources_digest(game.view_type.STATE.__module__)
    parts = (_toolchain(), sources, game.name, game.fingerprint(), subject, usual)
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
            warn_once(f"Compiled code cannot be kept ({cause}). Set CARDSIM_CACHE to a writable folder.")


def is_kept(game: Game, subject: str, usual: bool) -> bool:
    key = _key(game, subject, usual)
    return key in _loaded or _read(key) is not None


def remembered(game: Game, subject: str, find: Callable[[], str]) -> str:
    """What was found out about some machine code. It is kept for as long as that code would be."""
    key = _key(game, subject + folders_digest("play", "checks"))
    if (content := _read(key)) is None:
        _write(key, content := json.dumps(find()).encode())
    return str(json.loads(content))


@contextmanager
def _compiling(title: str) -> Iterator[None]:
    if title:
        log.info(f"Compiling {title} (only the first time)...")
    compiling.set()
    try:
        yield
    finally:
        compiling.clear()


def machine_code(
    function: Callable[[int], int],
    game: Game,
    subject: str,
    title: str,
    accept: Callable[[ObjectCode], None] = lambda _: None,
    vectorise: bool = False,
    usual: bool = False,
    constants: Mapping[Any, Any] | None = None,
) -> Address:
    """The address of `function`, compiled. `subject` covers what it uses beyond the engine and game."""
    with _lock:
        key = _key(game, subject, usual)
        if key in _loaded:
            return _loaded[key]
        if (content := _read(key)) is None:
            with _compiling(title):
                from .pipeline import compile_function

                unroll = bool(constants and game.files)  # hooks gain by it, and the games alone lose
                compiled = compile_function(function, vectorise, usual, constants, unroll, subject == DRAFT)
            accept(compiled)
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


def _refuse_outside_state(written: Sequence[Any], compiled: ObjectCode) -> None:
    if any("random_state" in name for name in compiled.imports):
        raise StrategyError(
            f"{place(written[0])}: with NumPy's or Python's random numbers {NOT_REPRODUCIBLE}. Use `rng`."
        )
    if "numba_gil_ensure" in compiled.imports:
        raise NotCompilable(f"{place(written[0])}: it calls back into Python, which cannot be compiled.")


def _decline_recursion(functions: dict[FunctionType, list[Use]]) -> None:
    """Compiled recursion has no depth limit, so a mistake in it would crash the program."""
    calls = {
        function: [
            use.value.strategy.function if hasattr(use.value, "strategy") else use.value
            for use in used
            if isinstance(use.value, FunctionType)
        ]
        for function, used in functions.items()
    }
    try:
        TopologicalSorter(calls).prepare()
    except CycleError as error:
        function = error.args[1][0]
        raise NotCompilable(
            f"{place(function)}: {function.__name__}() calls itself, and recursion cannot be compiled. "
            "Use a loop, with a stack in a Memory if need be."
        ) from None


def _hooks(game: Game) -> list[FunctionType]:
    return [hook.function for file in game.files[::-1] for hook in file.hooks if hook.kind != "scene"]


def _code(entry: Any, game: Game, key: str, title: str, usual: bool, own: Sequence[Any] = ()) -> Address:
    """`own` are a strategy's functions, the chief one first."""
    written = [*own, *_hooks(game), *used_by(_hooks(game))]
    title += " for unusual rules" if game.usual_rules and not usual else ""
    vectorise = bool(own)  # a game's own loops are all too short to gain by it
    vetting = partial(_refuse_outside_state, written)
    try:
        return machine_code(entry, game, key, title, vetting, vectorise, usual)
    except Exception as error:  # numba reports what it cannot compile in many ways
        if isinstance(error, StrategyError) or not written:
            raise
        raise complaint(written, error) from error


def kernel_code(game: Game, usual: bool) -> Address:
    return _kernel_code(game, usual, game.plays_briefly)


@cache
def _kernel_code(game: Game, usual: bool, may_draft: bool) -> Address:
    for file in game.files:
        vet_file(file, True)
    _decline_recursion(used_by(_hooks(game)))
    files = " and ".join(file.typed for file in game.files)
    title = f"{game.title} with {files}" if files else f"the {game.title} engine"
    subject = DRAFT if may_draft and not is_kept(game, KERNEL, usual) else KERNEL
    return _code(game.kernel, game, subject, files if game.file else title, usual)


@cache
def model_code(game: Game, usual: bool) -> Address:
    if game.files:
        kernel_code(game, usual)  # which vets them
    return _code(game.model, game, "model", f"{game.title} for looking ahead", usual)


@cache
def strategy_code(strategy: Strategy, usual: bool) -> Address:
    vet(strategy, True)
    _decline_recursion(strategy.functions)
    title, own = f"the strategy {strategy.name}", [strategy.function, *strategy.functions]
    return _code(strategy.entry, strategy.game, fingerprint(strategy), title, usual, own)
