"""Machine code for a game and for a strategy. What is compiled as `usual` serves only rules that are."""

from collections.abc import Sequence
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
from .declining import NotCompilable, complaint
from .loader import ObjectCode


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


@cache
def kernel_code(game: Game, usual: bool) -> Address:
    for file in game.files:
        vet_file(file, True)
    _decline_recursion(used_by(_hooks(game)))
    files = " and ".join(file.typed for file in game.files)
    title = f"{game.title} with {files}" if files else f"the {game.title} engine"
    return _code(game.kernel, game, "kernel", files if game.file else title, usual)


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
