"""A kernel that is tailored to some tables: their strategies, and all that they agree on, are compiled in.

It plays the same games as the general one, and checks every move alike.
"""

import ctypes
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from ..compiler.cache import code_key, is_kept, machine_code
from ..compiler.loader import Build, Constant
from ..core.game import Game
from ..core.harness import Agent, Binding, Harness, agent_at, harness_of, used_size
from ..core.options import SLIP
from ..core.primitives.structs import Address, Struct, struct_at
from ..core.state import State
from ..core.view import referee_of
from ..players.declarations import blank_memory, params_struct
from ..players.strategy import Strategy
from .batch import Setup, blank_state, blank_states

_Entry = Callable[[Address], int]
_state_at = struct_at(State)
# Of one thread's play. Compiling takes a few, and saves a tenth or more in this run and in later ones.
WORTH_COMPILING_SECONDS = 12
_kernels: dict[str, Address] = {}  # 0 until it is ready
_lock = threading.Lock()


def _fixed_in(part: Any) -> Iterator[Constant]:
    if isinstance(part, Struct):
        yield from ((type(part), name, getattr(part, name)) for name in part.fixed_fields)
        for name in part.fields:
            yield from _fixed_in(getattr(part, name))
    elif isinstance(part, ctypes.Array) and issubclass(part._type_, Struct):
        for one in part:
            yield from _fixed_in(one)


def _settings(setup: Setup) -> Iterator[Constant]:
    for blank in blank_states(setup, blank_state(setup)):
        yield from _fixed_in(blank)
        yield Harness, "used_size", used_size(blank)
    yield Harness, "has_hooks", bool(setup.game.files)
    yield Harness, "observer", 0
    for player in setup.players:
        strategies = [player.strategy, *player.strategy.helpers]
        yield Agent, "needs_care", bool(player.traits.get(SLIP.name))
        yield Agent, "is_built_in", player.strategy.is_built_in
        yield Agent, "binding_count", len(strategies)
        for one in strategies:
            yield Binding, "memory_size", blank_memory(one.memory).nbytes
            yield from _fixed_in(params_struct(one.params)(**one.values))


def _for_players(players: int, entry: _Entry, otherwise: _Entry) -> _Entry:
    def decide(address: Address) -> int:
        if players >> agent_at(harness_of(_state_at(address)).agent).player & 1:
            return entry(address)
        return otherwise(address)

    return decide


@cache
def _decider(*strategies: Strategy) -> _Entry:
    """Takes the place of every agent's pointer."""
    first, *others = dict.fromkeys(strategies)
    decide = first.entry
    for other in others:
        players = sum(1 << player for player, one in enumerate(strategies) if one is other)
        decide = _for_players(players, other.entry, decide)
    return decide


@cache
def _referee(game: Game) -> _Entry:
    answer, state_at = referee_of(game.steps, bool(game.files)), struct_at(game.state_type)
    return lambda address: answer(state_at(address))


def tailored_build(*setups: Setup) -> Build:
    """For tables of one line-up, none of whose players looks ahead."""
    game, strategies = setups[0].game, (player.strategy.original for player in setups[0].players)
    by_field = defaultdict(list)
    for constant in (one for setup in setups for one in _settings(setup)):
        by_field[getattr(*constant[:2])].append(constant)
    agreed = (some[0] for some in by_field.values() if len({repr(value) for _, _, value in some}) == 1)
    constants = (*agreed, (Agent, "decide", _decider(*strategies)), (Harness, "referee", _referee(game)))
    usual = all(setup.is_usual for setup in setups)
    # Hooks gain by unrolling, and the games alone lose.
    return Build(usual, vectorise=True, unroll=bool(game.files), constants=constants)


def compile_tailored(*setups: Setup) -> Address:
    return machine_code(setups[0].game.kernel, "", tailored_build(*setups))


def tailored_kernel(setup: Setup, seconds_left: float) -> Address:
    """The table's, or 0 if it has none yet. For a table with long to go, one is compiled meanwhile."""
    if setup.has_python or any(player.strategy.imagines for player in setup.players):
        return 0
    build = tailored_build(setup)
    key = code_key(setup.game.kernel, build)

    def keep() -> None:
        _kernels[key] = compile_tailored(setup)

    with _lock:
        if key not in _kernels and is_kept(setup.game.kernel, build):
            keep()
        elif key not in _kernels and seconds_left > WORTH_COMPILING_SECONDS:
            _kernels[key] = 0
            threading.Thread(target=keep).start()  # no daemon, since LLVM must not be torn down at work
        return _kernels.get(key, 0)
