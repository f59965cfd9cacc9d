"""Machine code for a game or a strategy, compiled once and then found in the cache.

numba's own cache goes stale when a function in another file changes, and needs numba imported.
"""

import json
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from graphlib import CycleError, TopologicalSorter
from types import FunctionType
from typing import Any

from ..core.errors import StrategyError, log
from ..core.game import Game
from ..core.primitives.structs import Address
from ..players.dependencies import Use, used_by
from ..players.places import place
from ..players.strategy import Strategy
from ..players.vetting import NOT_REPRODUCIBLE, vet, vet_file
from . import loader, store
from .declining import NotCompilable, complaint
from .keys import Key, folders_digest, sources_digest
from .loader import ORDINARY, Build, ObjectCode

_loaded: dict[str, Address] = {}
_lock = threading.RLock()
compiling = threading.Event()  # set meanwhile, since a Python player may cause it in mid-decision


@cache
def _key_of(*functions: Any) -> Key:
    return Key(functions, into_hooks=True)


def code_key(function: Any, build: Build) -> str:
    key = _key_of(function, *(value for _, _, value in build.constants if callable(value)))
    fixed = [(key.name_of(holder), name, callable(value) or value) for holder, name, value in build.constants]
    return repr((key.digest, build._replace(constants=()), fixed))


def is_kept(function: Any, build: Build) -> bool:
    key = code_key(function, build)
    return key in _loaded or store.read(key) is not None


def remembered(game: Game, subject: str, find: Callable[[], str]) -> str:
    """What was found out about a game. Plain Python has a part in that, so any edit of its files drops it."""
    sources = sources_digest(game.view_type.STATE.__module__) + folders_digest("play", "checks")
    key = repr((sources, game.name, game.fingerprint(), subject))
    if (content := store.read(key)) is None:
        store.write(key, content := json.dumps(find()).encode())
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
    title: str,
    build: Build = ORDINARY,
    accept: Callable[[ObjectCode], None] = lambda _: None,
) -> Address:
    with _lock:
        key = code_key(function, build)
        if key in _loaded:
            return _loaded[key]
        if (content := store.read(key)) is None:
            with _compiling(title):
                from .pipeline import compile_function

                compiled = compile_function(function, build, True)
            accept(compiled)
            if not compiled.portable:
                return loader.load(compiled)
            store.write(key, json.dumps(compiled.imports).encode() + b"\n" + compiled.code)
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


def _code(entry: Any, game: Game, title: str, build: Build, own: Sequence[Any] = ()) -> Address:
    """`own` are a strategy's functions, the chief one first."""
    written = [*own, *_hooks(game), *used_by(_hooks(game))]
    title += " for unusual rules" if game.usual_rules and not build.usual else ""
    try:
        return machine_code(entry, title, build, partial(_refuse_outside_state, written))
    except Exception as error:  # numba reports what it cannot compile in many ways
        if isinstance(error, StrategyError) or not written:
            raise
        raise complaint(written, error) from error


def _kernel_build(game: Game, usual: bool, may_draft: bool) -> Build:
    return Build(usual, draft=may_draft and not is_kept(game.kernel, Build(usual)))


def has_kernel(game: Game, usual: bool) -> bool:
    return is_kept(game.kernel, _kernel_build(game, usual, game.plays_briefly))


def kernel_code(game: Game, usual: bool) -> Address:
    return _kernel_code(game, usual, game.plays_briefly)


@cache
def _kernel_code(game: Game, usual: bool, may_draft: bool) -> Address:
    for file in game.files:
        vet_file(file, True)
    _decline_recursion(used_by(_hooks(game)))
    files = " and ".join(file.typed for file in game.files)
    title = f"{game.title} with {files}" if files else f"the {game.title} engine"
    return _code(game.kernel, game, files if game.file else title, _kernel_build(game, usual, may_draft))


@cache
def model_code(game: Game, usual: bool) -> Address:
    if game.files:
        kernel_code(game, usual)  # which vets them
    return _code(game.model, game, f"{game.title} for looking ahead", Build(usual))


def _strategy_build(usual: bool) -> Build:
    """A game's own loops are all too short to gain by vectors, but a strategy's may not be."""
    return Build(usual, vectorise=True)


def has_strategy(strategy: Strategy, usual: bool) -> bool:
    return is_kept(strategy.entry, _strategy_build(usual))


@cache
def strategy_code(strategy: Strategy, usual: bool) -> Address:
    vet(strategy, True)
    _decline_recursion(strategy.functions)
    title, own = f"the strategy {strategy.name}", [strategy.function, *strategy.functions]
    return _code(strategy.entry, strategy.game, title, _strategy_build(usual), own)
