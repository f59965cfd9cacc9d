"""Fills in what a harness knows of its players: their code, parameters, memory and imagined worlds."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from ..compiler.cache import kernel_code, model_code
from ..compiler.declining import why_stopped
from ..core.errors import StrategyError
from ..core.forward_model import copy_binding, find_binding
from ..core.game import Game
from ..core.harness import MAX_BINDINGS, Agent, Binding, Harness, agent_at, harness_of, new_states
from ..core.primitives.loans import Loan
from ..core.primitives.structs import Address, address_of, call, size_of, struct_at
from ..core.state import State
from ..players.declarations import blank_memory, params_struct
from ..players.learner.mind import Mind
from ..players.learner.strategy import Learner
from ..players.python import python_entry
from ..players.strategy import Strategy
from ..players.vetting import vet
from ..players.worlds import MAX_WORLDS, ImaginedFault, Room
from .callbacks import Callbacks
from .fallback import compiled_code, is_users, note_stop, users_code, why_slow
from .lessons import Lesson
from .minds import new_mind

_state_at = struct_at(State)


class _Slot(NamedTuple):
    """Where a harness holds a strategy's code."""

    holder: Agent | Binding
    strategy: Strategy
    compiled: bool  # if it can be
    is_called_by_python: bool = False


def _is_compiled_as_helper(strategy: Strategy, jit: bool) -> bool:
    """Compiling would freeze a notebook's globals, which change from cell to cell."""
    return strategy.is_ours or (jit and not strategy.is_python and strategy.function.__module__ != "__main__")


def compile_player(game: Game, strategy: Strategy, jit: bool, usual: bool) -> None:
    """All that seating it would compile."""
    is_python = strategy.is_python or (jit and not compiled_code(strategy, usual))
    if strategy.imagines and (jit or not game.files):
        model_code(game, usual)
    for helper in strategy.helpers if is_python or strategy.imagines else ():
        if _is_compiled_as_helper(helper, jit):
            compiled_code(helper, usual)


def undoing(address: Address) -> Callable[[], None]:
    """Its function takes back all that the seat to move has done since, in choosing a move."""
    state = _state_at(address)
    agent = agent_at(harness_of(state).agent)
    spans = [(address_of(one), size_of(one)) for one in (state.move, agent.dice)]
    spans += [(one.memory, one.memory_size) for one in agent.bindings[: agent.binding_count]]
    saved = [(start, ctypes.string_at(start, size), size) for start, size in spans if size]

    def undo() -> None:
        for part in saved:
            ctypes.memmove(*part)

    return undo


class Seats(Callbacks):
    """It keeps alive all that the harness points to.

    A user's compiled code raises at what it cannot do as Python would. With care, which is slow, that
    decision is undone and made by its Python, and so are all that follow. Under guard, care is taken only
    once a decision has raised.
    """

    def __init__(self, lesson: Lesson, state: State, jit: bool) -> None:
        """Without `jit`, users' rules and strategies are plain Python in imagined worlds too."""
        super().__init__(harness_of(state))
        self._lesson, self._game, self._state, self._jit = lesson, lesson.game, state, jit
        self._usual = lesson.game.is_usual(lesson.rules)
        self.minds: dict[int, Mind] = {}  # of the learners, by their keys
        self.worlds: list[State] = []
        self.loan = Loan(self)
        self.is_guarded = self._is_careful = False
        self._kept: list[Any] = []
        self._rooms: dict[int, Room] = {}
        self._made: Callable[[Any, Strategy], Address] = cache(lambda make, strategy: make(strategy))
        self._seats: list[_Slot] = []
        self._policies: dict[Address, _Slot] = {}
        self._harnesses: list[Harness] = []  # of the worlds, and of their glimpses
        self.loan.add(address_of(harness_of(state)), size_of(Harness) + size_of(state))

    @property
    def failed_world(self) -> State | None:
        """Where `error` was raised, unless in the real game."""
        return next((one for one in self.worlds if self.error and address_of(one) == self.failed_at), None)

    def code_for(self, strategy: Strategy, compiled: bool) -> Address:
        vet(strategy.original, False)
        if compiled and not strategy.is_python and (code := compiled_code(strategy, self._usual)):
            return code
        return self._made(self._quick_python if compiled or strategy.is_python else self._python, strategy)

    def _forgiven(self, strategy: Strategy) -> Any:
        return Exception if strategy.is_built_in and self._game.house_options else ()

    def _python(self, strategy: Strategy) -> Address:
        return self.callback(strategy.original.entry, self._forgiven(strategy))

    def _quick_python(self, strategy: Strategy) -> Address:
        entry = python_entry(strategy, self._game, self._harness, self)
        return self.callback(entry, self._forgiven(strategy))

    def _careful(self, strategy: Strategy) -> Address:
        code, plain = self.code_for(strategy, True), strategy.original.entry

        def decide(address: Address) -> int:
            nonlocal code
            undo = undoing(address)
            if code and call(code, address):
                return 1
            why = why_stopped(strategy.functions)
            undo()
            with suppress(Exception):  # the fault is its own, and is explained like any other
                plain(address)
                if code:
                    note_stop(strategy, why)
                code = 0
                return 1
            undo()
            return 0

        return self.callback(decide)

    def _code_at(self, slot: _Slot) -> Address:
        code = self.code_for(slot.strategy, slot.compiled)
        if (self._is_careful or slot.is_called_by_python) and self._may_stop(slot):
            return self._made(self._careful, slot.strategy)
        return code

    @staticmethod
    def _may_stop(slot: _Slot) -> bool:
        return slot.compiled and is_users(slot.strategy) and not why_slow(slot.strategy)

    def _fill(self, slot: _Slot, is_guarded: bool = False) -> None:
        holder, strategy = slot.holder, slot.strategy
        holder.decide, holder.is_built_in = self._code_at(slot), strategy.is_built_in
        is_bare = self._may_stop(slot) and not (is_guarded or self._is_careful)
        binding = holder.bindings[0] if isinstance(holder, Agent) else holder
        binding.is_forgiven = strategy.is_ours or (bool(self._forgiven(strategy)) and not is_bare)

    def seat(self, agent: Agent, strategy: Strategy, compiled: bool) -> None:
        self._bind(agent, 0, [strategy, *strategy.helpers], np.copy)
        self._seats.append(_Slot(agent, strategy, compiled))
        self._fill_seat(self._seats[-1])

    def _fill_seat(self, seat: _Slot) -> None:
        agent, strategy, bound = seat.holder, seat.strategy, seat.strategy.helpers
        assert isinstance(agent, Agent)
        self._fill(seat, self.is_guarded)
        bases = {one.base.key for one in (strategy, *bound) if one.base}
        is_python = strategy.is_python or bool(seat.compiled and why_slow(strategy))
        for binding, helper in zip(agent.bindings[1:], bound, strict=False):
            if helper.key in bases or (is_python and not helper.is_python):
                self._let_play(binding, helper, is_python)
        if self.is_guarded and self.may_stop and users_code(strategy):
            agent.decide = self._made(self._guarded, strategy)

    @property
    def may_stop(self) -> bool:
        """Whether any user's strategy plays compiled."""
        return any(map(self._may_stop, (*self._seats, *self._policies.values())))

    def refresh(self) -> None:
        """Gives users' strategies the code with which they are now to play."""
        for harness in self._harnesses:
            for agent in harness.agents if harness.world.memory else ():
                agent.bindings[0].key = 0  # so that it takes its code anew
        for slot in self._policies.values():
            self._fill(slot)
        for seat in self._seats:
            if users_code(seat.strategy):
                self._fill_seat(seat)

    @contextmanager
    def careful(self) -> Iterator[None]:
        """For doing again what has raised."""
        if isinstance(self.error, ImaginedFault):
            self.error = None
            harness_of(self._state).cancelled = False
        self._is_careful = True
        self.refresh()
        try:
            yield
        finally:
            self._is_careful = False
            self.refresh()

    def guard(self) -> None:
        """Each real decision that raises is made again with care. This costs a call of Python for each."""
        self.is_guarded = True
        self.refresh()

    def _guarded(self, strategy: Strategy) -> Address:
        seat = next(seat for seat in self._seats if seat.strategy is strategy)

        def decide(address: Address) -> int:
            undo = undoing(address)
            if call(self._code_at(seat), address):
                return 1
            undo()
            with self.careful():
                return call(self._code_at(seat), address)

        return self.callback(decide)

    def _bind(self, agent: Agent, first: int, strategies: Sequence[Strategy], find_room: Any) -> None:
        """`find_room` is given a blank memory, and says where the real one is to lie."""
        agent.binding_count = first + len(strategies)
        for binding, strategy in zip(agent.bindings[first:], strategies, strict=False):
            params, blank = params_struct(strategy.params)(**strategy.values), blank_memory(strategy.memory)
            memory = find_room(blank)
            self._kept += [params, memory]
            self.loan.add(memory.ctypes.data, blank.nbytes)
            binding.key, binding.params = strategy.key, address_of(params)
            binding.memory, binding.blank_memory = memory.ctypes.data, blank.ctypes.data
            binding.memory_size = blank.nbytes
            if strategy.looks_ahead:
                binding.room = address_of(self._rooms.get(strategy.key) or self._new_room(strategy))
            if isinstance(strategy, Learner):
                binding.room = address_of(self._mind_of(strategy))

    def _mind_of(self, learner: Learner) -> Mind:
        if learner.key not in self.minds:
            self.minds[learner.key] = new_mind(learner, self._lesson)
        return self.minds[learner.key]

    def _let_play(
        self, holder: Binding | Agent, strategy: Strategy, is_called_by_python: bool = False
    ) -> None:
        slot = _Slot(holder, strategy, _is_compiled_as_helper(strategy, self._jit), is_called_by_python)
        self._policies[address_of(holder)] = slot
        self._fill(slot)

    def _new_room(self, strategy: Strategy) -> Room:
        room = self._rooms[strategy.key] = Room()
        self.loan.add(address_of(room), size_of(room))
        room.base = strategy.base.key if strategy.base else 0
        room.mind = address_of(self._mind_of(strategy.base)) if isinstance(strategy.base, Learner) else 0
        room.worlds[:] = [address_of(self._new_world(strategy.helpers)) for _ in range(MAX_WORLDS)]
        return room

    def seated_world(self, seated: Sequence[Strategy]) -> State:
        """One in which each seat has a strategy of its own."""
        policies = {one.key: one for strategy in seated for one in (strategy, *strategy.helpers)}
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
        aligned = [one + bytes(-len(one) % 8) for one in blanks] * players
        blank = np.frombuffer(b"".join(aligned), np.uint8)
        memory, starts = np.empty_like(blank), accumulate(map(len, aligned), initial=0)
        self.loan.add(address_of(harness), address_of(glimpses[-1]) + size_of(state) - address_of(harness))
        in_python = [one for one in policies if one.is_python or why_slow(one)]
        called = {other.key for one in in_python for other in one.delegates}
        for agent in harness.agents[:players]:
            self._bind(agent, 1, policies, lambda _: memory[next(starts) :])
            for binding, policy in zip(agent.bindings[1:], policies, strict=False):
                self._let_play(binding, policy, policy.key in called)
        harness.world.memory, harness.world.blank_memory = memory.ctypes.data, blank.ctypes.data
        harness.world.memory_size = blank.nbytes
        harness.world.glimpses[:players] = [address_of(glimpse) for glimpse in glimpses]
        self._kept += [blank, memory, glimpses]
        self.worlds.append(state)
        for one in map(harness_of, (state, *glimpses)):
            one.used_size = harness_of(self._state).used_size
            one.seated[:players] = [address_of(agent) for agent in harness.agents[:players]]
            self._harnesses.append(one)
            self._give_rules(one, self._jit or not self._game.files)
        return state

    def _give_rules(self, harness: Harness, compiled: bool) -> None:
        game = self._game
        harness.world.model = model_code(game, self._usual) if compiled else self.callback(game.model)
        harness.referee = (
            kernel_code(game, self._usual) if compiled else self.callback(game.kernel, Exception)
        )
        harness.has_hooks = bool(game.files)

    def imagine_plainly(self) -> None:
        """From now on all that happens in the worlds is plain Python, which can say where it fails."""
        for harness in self._harnesses:
            self._give_rules(harness, False)
        self._policies = {at: slot._replace(compiled=False) for at, slot in self._policies.items()}
        self._seats.clear()
        self.refresh()
