"""Machine code for a game and for a strategy."""

from functools import cache

from ..core.game import Game
from ..errors import StrategyError
from ..players.fingerprint import fingerprint
from ..players.strategy import Strategy
from ..players.vetting import NOT_REPRODUCIBLE, place, vet
from ..primitives.structs import Address
from .cache import machine_code
from .complaints import complaint
from .loader import ObjectCode


@cache
def kernel_code(game: Game) -> Address:
    return machine_code(game.kernel, game, "kernel", f"the {game.title} engine")


def _refuse_outside_state(strategy: Strategy, compiled: ObjectCode) -> None:
    where = place(strategy.function)
    if any("random_state" in name for name in compiled.imports):
        raise StrategyError(
            f"{where}: with NumPy's or Python's random numbers {NOT_REPRODUCIBLE}. Use `rng`."
        )
    if "numba_gil_ensure" in compiled.imports:
        raise StrategyError(f"{where}: it calls back into Python, which cannot be compiled. Try --no-jit.")


@cache
def strategy_code(strategy: Strategy) -> Address:
    vet(strategy, True)
    try:
        return machine_code(
            strategy.entry,
            strategy.game,
            fingerprint(strategy),
            f"the strategy {strategy.name}",
            lambda compiled: _refuse_outside_state(strategy, compiled),
            vectorise=True,  # a game's own loops are all too short to gain by it
        )
    except StrategyError:
        raise
    except Exception as error:  # numba reports what it cannot compile in many ways
        raise StrategyError(complaint(strategy, error)) from error
