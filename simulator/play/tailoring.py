"""A kernel that is tailored to some tables: their strategies, and all that they agree on, are compiled in.

It plays the same games as the general one, and checks every move alike.
"""

import ctypes
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from ..compiler.cache import folders_digest, is_kept, machine_code
from ..core.game import Game
from ..core.harness import Agent, Binding, Harness, agent_at, harness_of, used_size
from ..core.options import SLIP
from ..core.primitives.structs import Address, Struct, struct_at
from ..core.state import State
from ..core.view import referee_of
from ..players.declarations import blank_memory, params_struct
from ..players.fingerprint import fingerprint
from ..players.strategy import Strategy
from .batch import Setup, blank_state, blank_states

_Entry = Callable[[Address], int]
_Setting = tuple[type, str, Any]  # a struct, its field, and one value of that
_state_at = struct_at(State)
# Of one thread's play. Compiling takes a few, and saves a tenth or more in this run and in later ones.
WORTH_COMPILING_SECONDS = 12
_kernels: dict[tuple[Game, str], Address] = {}  # 0 until it is ready
_lock = threading.Lock()


def _fixed_in(part: Any) -> Iterator[_Setting]:
    if isinstance(part, Struct):
        yield from ((type(part), name, getattr(part, name)) for name in part.fixed_fields)
        for name in part.fields:
            yield from _fixed_in(getattr(part, name))
    elif isinstance(part, ctypes.Array) and issubclass(part._type_, Struct):
        for one in part:
            yield from _fixed_in(one)


def _settings(setup: Setup) -> Iterator[_Setting]:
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


def _decider(strategies: Sequence[Strategy]) -> _Entry:
    """Takes the place of every agent's pointer."""
    first, *others = dict.fromkeys(strategies)
    decide = first.entry
    for other in others:
        players = sum(1 << player for player, one in enumerate(strategies) if one is other)
        decide = _for_players(players, other.entry, decide)
    return decide


def _referee(game: Game) -> _Entry:
    answer, state_at = referee_of(game.steps, bool(game.files)), struct_at(game.state_type)
    return lambda address: answer(state_at(address))


class Tailoring:
    """For tables of one line-up, none of whose players looks ahead."""

    def __init__(self, setups: Sequence[Setup]) -> None:
        self.game = setups[0].game
        self.strategies = [player.strategy.original for player in setups[0].players]
        self.usual = all(setup.is_usual for setup in setups)
        self._values: dict[Any, Any] = {}  # by field, and None where the tables differ
        self._fields = []  # of each setting, by their places there
        for struct, name, value in (one for setup in setups for one in _settings(setup)):
            if repr(self._values.setdefault(field := getattr(struct, name), value)) != repr(value):
                self._values[field] = None
            self._fields.append([*self._values].index(field))

    @cached_property
    def subject(self) -> str:
        """For the cache. Two copies of a file have one fingerprint, but each has its own fields."""
        code = [*map(fingerprint, self.strategies), folders_digest("play")]
        return repr((code, [*self._values.values()], self._fields))

    @property
    def constants(self) -> dict[Any, Any]:
        agreed = {field: value for field, value in self._values.items() if value is not None}
        return agreed | {Agent.decide: _decider(self.strategies), Harness.referee: _referee(self.game)}

    @property
    def is_compiled(self) -> bool:
        return is_kept(self.game, self.subject, self.usual)

    def kernel(self) -> Address:
        game, constants = self.game, self.constants
        return machine_code(
            game.kernel, game, self.subject, title="", vectorise=True, usual=self.usual, constants=constants
        )


def tailored_kernel(setup: Setup, seconds_left: float) -> Address:
    """The table's, or 0 if it has none yet. For a table with long to go, one is compiled meanwhile."""
    if setup.has_python or any(player.strategy.imagines for player in setup.players):
        return 0
    tailoring = Tailoring([setup])
    key = setup.game, tailoring.subject

    def keep() -> None:
        _kernels[key] = tailoring.kernel()

    with _lock:
        if key not in _kernels and tailoring.is_compiled:
            keep()
        elif key not in _kernels and seconds_left > WORTH_COMPILING_SECONDS:
            _kernels[key] = 0
            threading.Thread(target=keep).start()  # no daemon, since LLVM must not be torn down at work
        return _kernels.get(key, 0)
