"""Sets up a table and plays a range of deals on it."""

import ctypes
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .declarations import blank_memory, params_struct
from .fingerprint import delegates
from .game import Game, Rules
from .harness import Agent, Binding
from .machine_code import kernel_code, strategy_code
from .options import Value
from .strategy import Strategy
from .structs import NativeFunction, address_of, call


@dataclass(frozen=True)
class Player:
    label: str
    strategy: Strategy  # with its parameters set
    traits: Mapping[str, Value]


@dataclass(frozen=True)
class Setup:
    """All that a game depends on, but for its deal."""

    game: Game
    rules: Rules
    players: tuple[Player, ...]  # the distinct ones
    seatings: tuple[tuple[int, ...], ...]  # for each seating, the index in `players` of each seat
    seed: int


class Batch:
    """The games of a range of deals. Another thread may watch `table` while one is in `play`."""

    def __init__(
        self, setup: Setup, deals: range, jit: bool = True, observer: Callable[[int], None] | None = None
    ) -> None:
        self.setup, self.deals = setup, deals
        self.error: BaseException | None = None  # raised by plain Python called from the kernel
        self._kept: list[Any] = []  # whatever the table points to
        self._kernel = kernel_code(setup.game)
        fields = setup.game.result_type.fields
        self._rows = np.zeros(len(deals) * len(setup.seatings), np.dtype(list(fields.items()), align=True))

        self.table: Any = setup.game.table_type()
        setup.game.lay_table(self.table, setup.rules)
        self.table.seed, self.table.deal, self.table.end_deal = setup.seed, deals.start, deals.stop
        self.table.result = self._rows.ctypes.data
        if observer:
            self.table.observer = self._callback(lambda event: observer(event) or 1)
        self._seat_players(jit)

    def _seat_players(self, jit: bool) -> None:
        seatings = self.setup.seatings
        # Each seat needs an agent of its own, even where several hold the same strategy.
        lineup = sorted(seatings[0])
        self.table.players, self.table.seating_count = len(lineup), len(seatings)
        for number, player in enumerate(lineup):
            self._prepare(self.table.agents[number], self.setup.players[player], jit)
        for number, seating in enumerate(seatings):
            agents = [
                lineup.index(player) + seating[:seat].count(player) for seat, player in enumerate(seating)
            ]
            self.table.seatings[number][: len(agents)] = agents

    def _prepare(self, agent: Agent, player: Player, jit: bool) -> None:
        strategy = player.strategy
        agent.decide = strategy_code(strategy, player.label) if jit else self._callback(strategy.entry)
        for trait in self.setup.game.traits:
            setattr(agent, trait.name, player.traits.get(trait.name, trait.default))
        for number, bound in enumerate([strategy, *delegates(strategy)]):
            self._bind(agent.bindings[number], bound)
            agent.binding_count = number + 1

    def _bind(self, binding: Binding, strategy: Strategy) -> None:
        params, blank = params_struct(strategy.params)(**strategy.values), blank_memory(strategy.memory)
        memory = blank.copy()
        self._kept += [params, memory]
        binding.key, binding.params = strategy.key, address_of(params)
        binding.memory, binding.blank_memory = memory.ctypes.data, blank.ctypes.data
        binding.memory_size = blank.nbytes

    def _callback(self, function: Callable[[int], int]) -> int:
        def guarded(argument: int) -> int:
            try:
                return 0 if self.error else function(argument)
            except BaseException as error:
                self.error, self.table.cancelled = error, True
                return 0

        self._kept.append(NativeFunction(guarded))
        return ctypes.cast(self._kept[-1], ctypes.c_void_p).value or 0

    @property
    def player_to_move(self) -> Player:
        return self.setup.players[self.setup.seatings[self.table.seating][self.table.seat]]

    def play(self) -> bool:
        """Whether every game was played: false after a fault or a cancellation. It releases the GIL."""
        call(self._kernel, address_of(self.table))
        return bool(self.table.deal == self.deals.stop)

    def columns(self) -> dict[str, NDArray[Any]]:
        deals, seatings = self.deals, len(self.setup.seatings)
        return {
            "deal": np.arange(deals.start, deals.stop, dtype=np.int64).repeat(seatings),
            "seating": np.tile(np.arange(seatings, dtype=np.int32), len(deals)),
            **{name: np.ascontiguousarray(self._rows[name]) for name in self.setup.game.result_type.fields},
        }
