"""Machine code for a game and for a strategy. What is compiled as `usual` serves only rules that are."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache, partial
from graphlib import CycleError, TopologicalSorter
from types import FunctionType
from typing import Any

from ..core.errors import StrategyError
from ..core.game import Game
from ..core.primitives.structs import Address
from ..players.dependencies import Use, used_by
from ..players.fingerprint import fingerprint
from ..players.places import place
from ..players.strategy import Strategy
from ..players.vetting import NOT_REPRODUCIBLE, vet, vet_file
from .cache import machine_code
from .complaints import complaint
from .declining import NotCompilable
from .loader import ObjectCode


def _refuse_outside_state(function: Callable[..., object], compiled: ObjectCode) -> None:
    where = place(function)
    if any("random_state" in name for name in compiled.imports):
        raise StrategyError(
            f"{where}: with NumPy's or Python's random numbers {NOT_REPRODUCIBLE}. Use `rng`."
        )
    if "numba_gil_ensure" in compiled.imports:
        raise NotCompilable(f"{where}: it calls back into Python, which cannot be compiled.")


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


@contextmanager
def _complaining(functions: Iterable[Any]) -> Iterator[None]:
    try:
        yield
    except StrategyError:
        raise
    except Exception as error:  # numba reports what it cannot compile in many ways
        raise complaint([*functions], error) from error


def _hooks(game: Game) -> list[FunctionType]:
    return [hook.function for file in game.files[::-1] for hook in file.hooks if hook.kind != "scene"]


def _titled(game: Game, title: str, usual: bool) -> str:
    return f"{title} for unusual rules" if game.usual_rules and not usual else title


@cache
def kernel_code(game: Game, usual: bool) -> Address:
    if not game.files:
        return machine_code(
            game.kernel, game, "kernel", _titled(game, f"the {game.title} engine", usual), usual=usual
        )
    for file in game.files:
        vet_file(file, True)
    hooks, files = _hooks(game), " and ".join(file.typed for file in game.files)
    _decline_recursion(used_by(hooks))
    with _complaining([*hooks, *used_by(hooks)]):
        title = files if game.file else f"{game.title} with {files}"
        vetting = partial(_refuse_outside_state, hooks[0])
        return machine_code(game.kernel, game, "kernel", _titled(game, title, usual), vetting, usual=usual)


@cache
def model_code(game: Game, usual: bool) -> Address:
    if game.files:
        kernel_code(game, usual)  # which vets them
    hooks = _hooks(game)
    with _complaining([*hooks, *used_by(hooks)]) if hooks else nullcontext():
        title = _titled(game, f"{game.title} for looking ahead", usual)
        return machine_code(game.model, game, "model", title, usual=usual)


@cache
def strategy_code(strategy: Strategy, usual: bool) -> Address:
    vet(strategy, True)
    _decline_recursion(strategy.functions)
    with _complaining([strategy.function, *strategy.functions, *used_by(_hooks(strategy.game))]):
        return machine_code(
            strategy.entry,
            strategy.game,
            fingerprint(strategy),
            _titled(strategy.game, f"the strategy {strategy.name}", usual),
            partial(_refuse_outside_state, strategy.function),
            vectorise=True,  # a game's own loops are all too short to gain by it
            usual=usual,
        )
