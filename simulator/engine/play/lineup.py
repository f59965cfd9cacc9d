"""Fills in what a harness knows of its players: their code, parameters, memory and imagined worlds."""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..compile.entries import kernel_code, lister_code, model_code, strategy_code
from ..core.foresight import copy_binding, find_binding
from ..core.game import Game
from ..core.harness import MAX_BINDINGS, Agent, Binding, Harness, harness_of, new_states
from ..core.state import State
from ..errors import StrategyError
from ..players.declarations import blank_memory, params_struct
from ..players.fingerprint import helpers, imagines
from ..players.python import PythonStrategy
from ..players.strategy import Strategy
from ..players.vetting import vet
from ..players.worlds import MAX_WORLDS, Room
from ..primitives.structs import Address, NativeFunction, address_of
from .python_seat import python_entry


def _is_compiled_as_helper(strategy: Strategy, jit: bool) -> bool:
    """Compiling would freeze a notebook's globals, which change from cell to cell."""
    return strategy.is_ours or (jit and not strategy.is_python and strategy.function.__module__ != "__main__")


def compile_player(game: Game, strategy: Strategy, jit: bool, usual: bool) -> None:
    """All that seating it would compile."""
    if strategy.is_python and not game.books:
        lister_code(game)
    elif jit and not strategy.is_python:
        strategy_code(strategy.original, usual)
    if imagines(strategy) and (jit or not game.books):
        model_code(game, usual)
    for helper in helpers(strategy) if strategy.is_python else ():
        if _is_compiled_as_helper(helper, jit):
            strategy_code(helper.original, usual)


class Lineup:
    """It keeps alive all that the harness points to."""

    def __init__(self, game: Game, state: State, jit: bool, usual: bool) -> None:
        """Without `jit`, users' rules and strategies are plain Python in imagined worlds too."""
        self._game, self._state, self._jit, self._usual = game, state, jit, usual
        self.error: BaseException | None = None  # the first that plain Python raised for the kernel
        self.failed_world: State | None = None  # where it was raised, unless in the real game
        self.worlds: list[State] = []
        self._kept: list[Any] = []
        self._rooms: dict[int, Room] = {}
        self._policies: list[tuple[Binding | Agent, Strategy]] = []
        self._harnesses: list[Harness] = []  # of the worlds, and of their glimpses

    def callback(self, function: Callable[[int], int | None], unrecorded: Any = ()) -> Address:
        """An `unrecorded` exception only gives 0, as it would in compiled code."""

        def guarded(argument: int) -> int:
            try:
                return 0 if self.error else function(argument) or 0
            except unrecorded:
                return 0
            except BaseException as error:
                if not self.error:
                    worlds = {address_of(one): one for one in self.worlds}
                    self.error, self.failed_world = error, worlds.get(argument)
                harness_of(self._state).cancelled = True
                return 0

        self._kept.append(NativeFunction(guarded))
        return ctypes.cast(self._kept[-1], ctypes.c_void_p).value or 0

    def code_for(self, strategy: Strategy, compiled: bool) -> Address:
        original = strategy.original
        vet(original, False)
        if isinstance(strategy, PythonStrategy):
            return self.callback(python_entry(strategy, self._game, harness_of(self._state), self))
        if compiled:
            return strategy_code(original, self._usual)
        is_forgiven = strategy.is_built_in and self._game.house_options
        return self.callback(original.entry, Exception if is_forgiven else ())

    def seat(self, agent: Agent, strategy: Strategy, compiled: bool) -> None:
        agent.decide, agent.is_built_in = self.code_for(strategy, compiled), strategy.is_built_in
        bound = [strategy, *helpers(strategy)]
        self._bind(agent, 0, bound, np.copy)
        bases = {one.base.key for one in bound if one.base}
        for binding, helper in zip(agent.bindings[1:], bound[1:], strict=False):
            if helper.key in bases or (strategy.is_python and not helper.is_python):
                self._let_play(binding, helper)

    def _bind(self, agent: Agent, first: int, strategies: Sequence[Strategy], place: Any) -> None:
        """`place` finds room for a memory."""
        agent.binding_count = first + len(strategies)
        for binding, strategy in zip(agent.bindings[first:], strategies, strict=False):
            params, blank = params_struct(strategy.params)(**strategy.values), blank_memory(strategy.memory)
            memory = place(blank)
            self._kept += [params, memory]
            binding.key, binding.params = strategy.key, address_of(params)
            binding.memory, binding.blank_memory = memory.ctypes.data, blank.ctypes.data
            binding.memory_size = blank.nbytes
            if strategy.looks_ahead:
                binding.room = address_of(self._rooms.get(strategy.key) or self._new_room(strategy))

    def _let_play(self, binding: Binding | Agent, strategy: Strategy) -> None:
        binding.decide = self.code_for(strategy, _is_compiled_as_helper(strategy, self._jit))
        binding.is_built_in = strategy.is_built_in
        self._policies.append((binding, strategy))

    def _new_room(self, strategy: Strategy) -> Room:
        room = self._rooms[strategy.key] = Room()
        room.base = strategy.base.key if strategy.base else 0
        room.worlds[:] = [address_of(self._new_world(helpers(strategy))) for _ in range(MAX_WORLDS)]
        return room

    def seated_world(self, seated: Sequence[Strategy]) -> State:
        """One in which each seat has a strategy of its own."""
        policies = {one.key: one for strategy in seated for one in (strategy, *helpers(strategy))}
        if len(policies) >= MAX_BINDINGS:
            raise StrategyError(f"Those who play on may use at most {MAX_BINDINGS - 1} strategies in all.")
        world = self._new_world([*policies.values()])
        for agent, strategy in zip(harness_of(world).agents, seated, strict=False):
            copy_binding(agent.bindings[0], find_binding(agent, strategy.key))
            self._let_play(agent, strategy)
        return world

    def _new_world(self, policies: Sequence[Strategy]) -> State:
        players = self._state.players
        state, *glimpses = new_states(self._game.state_type, 1 + players)
        harness = harness_of(state)
        # One block holds all the memories, so that one copy resets them.
        blanks = [blank_memory(one.memory).tobytes() for one in policies]
        blank = np.frombuffer(b"".join(one + bytes(-len(one) % 8) for one in blanks) * players, np.uint8)
        memory = np.empty_like(blank)
        starts = iter(np.cumsum([0, *[len(one) + -len(one) % 8 for one in blanks] * players]))
        for agent in harness.agents[:players]:
            self._bind(agent, 1, policies, lambda _: memory[next(starts) :])
            for binding, policy in zip(agent.bindings[1:], policies, strict=False):
                self._let_play(binding, policy)
        harness.world.memory, harness.world.blank_memory = memory.ctypes.data, blank.ctypes.data
        harness.world.memory_size = blank.nbytes
        harness.world.glimpses[:players] = [address_of(glimpse) for glimpse in glimpses]
        self._kept += [blank, memory, glimpses]
        self.worlds.append(state)
        for one in map(harness_of, (state, *glimpses)):
            one.used_size = harness_of(self._state).used_size
            one.seated[:players] = [address_of(agent) for agent in harness.agents[:players]]
            self._harnesses.append(one)
            self._give_rules(one, self._jit or not self._game.books)
        return state

    def _give_rules(self, harness: Harness, compiled: bool) -> None:
        game = self._game
        harness.world.model = model_code(game, self._usual) if compiled else self.callback(game.model)
        if game.books:
            harness.referee = (
                kernel_code(game, self._usual) if compiled else self.callback(game.kernel, Exception)
            )

    def imagine_plainly(self) -> None:
        """From now on all that happens in the worlds is plain Python, which can say where it fails."""
        for harness in self._harnesses:
            self._give_rules(harness, False)
            for agent in harness.agents if harness.world.memory else ():
                agent.bindings[0].key = 0
        for binding, strategy in self._policies:
            binding.decide = self.code_for(strategy, False)
