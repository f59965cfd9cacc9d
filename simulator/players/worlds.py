"""The worlds in which a strategy looks ahead. Public through each game's module."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeVar

from ..core import forward_model
from ..core.game import Game
from ..core.harness import RAISED, Binding, agent_at, harness_of
from ..core.loop import NEVER
from ..core.primitives.structs import Address, Facade, Struct, address_of, call, facade_at, struct, struct_at
from ..core.standings import has_seat
from ..core.state import DRAWN, Move, State, load_move, store_move
from ..core.steps import NO_VALUE
from ..core.view import GameView, checked_seat

MAX_WORLDS = 8
V = TypeVar("V", bound=GameView[Any])
_state_at = struct_at(State)


class ImaginedFault(Exception):
    """A rule or a strategy went wrong in an imagined world."""


@struct
class Room(Struct):
    """The worlds of one strategy. All its seats share them, and none outlasts a decision."""

    worlds: Annotated[list[Address], MAX_WORLDS]
    base: int  # the key of the searcher's
    mind: Address  # of that base, if it is a learner
    displaced: Binding


room_at = struct_at(Room)


def clear_room(room: Room) -> None:
    for number in range(MAX_WORLDS):
        harness_of(_state_at(room.worlds[number])).world.is_sampled = False


def key_of(strategy: Callable[[Any], Move]) -> int:
    if not hasattr(strategy, "strategy"):
        raise TypeError("a world is played by a function marked as a strategy, or by one from builtin()")
    return int(strategy.strategy.key)


def _sampled(state: State) -> State:
    if not harness_of(state).world.is_sampled:
        raise ValueError("this world is empty: sample it, or copy another, in each decision")
    return state


def _unfinished(state: State) -> State:
    if _sampled(state).is_over:
        raise ValueError("this world's game is over. Ask `world.is_over` first")
    return state


def do_task(state: State, task: int) -> None:
    harness = harness_of(state)
    harness.world.task = task
    if not call(harness.world.model, address_of(state)) or harness.fault == RAISED:
        raise ImaginedFault("a rule or a strategy raised an exception in this world")
    if harness.fault and task != forward_model.MAKE:
        raise ImaginedFault("a strategy made an illegal move in this world")


def try_move(state: State, move: Move) -> bool:
    """False, and nothing happens, if it is not legal."""
    store_move(harness_of(_unfinished(state)).asked, move)
    do_task(state, forward_model.MAKE)
    return not harness_of(state).fault


def _play(state: State, task: int, policy: int, turns: int) -> None:
    if turns < 0:
        raise ValueError("the turns to play cannot be negative")
    world = harness_of(_sampled(state)).world
    world.policy, world.number = policy, min(turns, NEVER) or NEVER
    do_task(state, task)


def sample(state: State, source: State, seat: int, luck: int, shrewd: bool) -> None:
    world = harness_of(state).world
    world.source, world.seat, world.number, world.leans = address_of(source), seat, luck, shrewd
    do_task(state, forward_model.SAMPLE)


def play(state: State, policy: int, turns: int) -> None:
    _play(state, forward_model.PLAY, policy, turns)


def roll_out(state: State, policy: int, seat: int, turns: int) -> float:
    harness_of(state).world.seat = checked_seat(_sampled(state), seat)
    _play(state, forward_model.ROLL_OUT, policy, turns)
    return harness_of(state).world.worth


def worth(state: State, seat: int) -> float:
    if not _sampled(state).is_over:
        raise ValueError("this world's game is not over. Ask `world.is_over` first, or call `roll_out`")
    return roll_out(state, 0, seat, 0)


def let_move(state: State, policy: int) -> Move:
    """The move that a strategy makes in a world, once any rule has overruled it."""
    _play(state, forward_model.LET_MOVE, policy, 0)
    return load_move(state.move)


def ask_by_pointer(state: State, binding: Binding, displaced: Binding) -> Move:
    """The move of another strategy of the seat to move. It is of kind RAISED if that raises."""
    own, before = agent_at(harness_of(state).agent).bindings[0], load_move(state.move)
    forward_model.copy_binding(displaced, own)
    forward_model.copy_binding(own, binding)
    if not call(binding.decide, address_of(state)):
        state.move.kind = RAISED
    move = load_move(state.move)
    forward_model.copy_binding(own, displaced)
    store_move(state.move, before)
    return move


def ask_base(state: State, room: Room) -> Move:
    """In the real game, with the memory that it has there."""
    base = forward_model.find_binding(agent_at(harness_of(state).agent), room.base)
    move = ask_by_pointer(state, base, room.displaced)
    if move.kind == RAISED and not base.is_forgiven:
        raise ImaginedFault("the base raised an exception")
    return move


def valued_by_base(state: State, room: Room, seat: int) -> float:
    """After a rollout, a learner plays on to the seat's next choice. Gives what it then expects."""
    world = harness_of(state).world
    world.seat, world.worth = seat, NO_VALUE
    while world.worth == NO_VALUE and not state.is_over:
        let_move(state, room.base)
    if world.worth == NO_VALUE:
        worth(state, seat)
        ask_base(state, room)  # which puts the result on the scale of its values
    return world.worth


class World(Facade[State], Generic[V]):
    """A whole game that a strategy imagines, hidden cards and luck to come included."""

    __slots__ = ()

    def sample(self, view: V, luck: int, shrewd: bool = False) -> None:
        """Becomes a game that agrees with all that `view` knows. The same `luck` deals the rest alike.

        A `shrewd` one also takes the others to have played sensibly, if the game says what follows from that.
        """
        sample(self._state, view._state, view.me, luck, shrewd)

    def copy(self, other: "World[V]") -> None:
        """Becomes a copy of another world, which plays on alike."""
        harness_of(self._state).world.source = address_of(_sampled(other._state))
        do_task(self._state, forward_model.COPY)

    def make(self, move: Move) -> None:
        """Makes a legal move for the seat whose turn it is."""
        if not try_move(self._state, move):
            raise ValueError("this move is not legal in this world. Ask `current_view.is_legal` first")

    def play(self, strategy: Callable[[V], Move], turns: int = 0) -> None:
        """A strategy plays every seat, to the end, or until `turns` have ended since the sample."""
        play(self._state, key_of(strategy), turns)

    def roll_out(self, strategy: Callable[[V], Move], seat: int, turns: int = 0) -> float:
        """Plays those turns, or to the round's end, and on until the game can put a value on the position.

        Gives that guess at the seat's `worth`, or the worth itself if the game is over.
        """
        return roll_out(self._state, key_of(strategy), seat, turns)

    @property
    def is_over(self) -> bool:
        """Whether the game has ended."""
        return _sampled(self._state).is_over

    @property
    def is_drawn(self) -> bool:
        """Whether the game has ended in a draw."""
        return _sampled(self._state).row.outcome == DRAWN

    def worth(self, seat: int) -> float:
        """What a game that is over is worth to a seat: its payoff, or else its share of the win."""
        return worth(self._state, seat)

    def has_won(self, seat: int) -> bool:
        """Whether a seat is among the winners."""
        return has_seat(self._state.row.winners, checked_seat(_sampled(self._state), seat))

    if TYPE_CHECKING:  # `worlds_of` adds these

        @property
        def current_view(self) -> V: ...
        def view_of(self, seat: int) -> V: ...


class Worlds(Facade[Room], Generic[V]):
    """What a strategy gets as its argument `worlds`."""

    __slots__ = ()
    STATE = Room

    if TYPE_CHECKING:

        def get(self, number: int) -> World[V]: ...


@cache
def worlds_of(game: Game) -> Callable[[Address], Worlds[Any]]:
    """Compiled code must know which game's view a world shows, so each game has classes of its own."""
    view_at = facade_at(game.view_type)

    def current_view(self: World[V]) -> Any:
        """What the seat to move sees. It follows the world as that changes."""
        return view_at(address_of(_unfinished(self._state)))

    def view_of(self: World[V], seat: int) -> Any:
        """What a seat sees now, as if it were its turn."""
        state = _sampled(self._state)
        glimpse = _state_at(harness_of(state).world.glimpses[checked_seat(state, seat)])
        harness_of(glimpse).world.source, harness_of(glimpse).world.seat = address_of(state), seat
        do_task(glimpse, forward_model.GLIMPSE)
        return view_at(address_of(glimpse))

    members = {
        "__slots__": (),
        "STATE": game.view_type.STATE,
        "current_view": property(current_view),
        "view_of": view_of,
    }
    world_at: Callable[[Address], World[Any]] = facade_at(type("World", (World,), members))

    def get(self: Worlds[V], number: int) -> World[V]:
        """One of 8 worlds, from 0."""
        if not 0 <= number < MAX_WORLDS:
            raise IndexError("no such world: they count from 0 to 7")
        return world_at(self._state.worlds[number])

    return facade_at(type("Worlds", (Worlds,), {"__slots__": (), "get": get}))
