"""What a player sees in any game."""

from typing import TYPE_CHECKING, Any

from ..primitives.structs import Facade
from .harness import LEGAL, S
from .moves import Move, load_move
from .state import State
from .steps import Steps


def checked_seat(state: State, seat: int) -> int:
    if not 0 <= seat < state.players:
        raise IndexError("no such seat: seats count from 0 to view.players - 1")
    return seat


class GameView(Facade[S]):
    """A game's own view adds what the seat to move may know of its cards."""

    __slots__ = ()

    @property
    def players(self) -> int:
        """The number of seats."""
        return self._state.players

    @property
    def me(self) -> int:
        """Your seat."""
        return self._state.seat

    @property
    def turn(self) -> int:
        """The number of this turn in this round, from 1, counting every player's."""
        return self._state.turn

    @property
    def round(self) -> int:
        """The number of this round in its match, from 0."""
        return self._state.round

    @property
    def moves_made(self) -> int:
        """How many moves everyone has made in this match."""
        return self._state.moves_made

    @property
    def last_move(self) -> Move:
        """The latest move by anyone. Under `slip`, it may not be what the strategy would have chosen."""
        return load_move(self._state.move)

    if TYPE_CHECKING:  # `show_moves` adds these

        @property
        def legal_move_count(self) -> int: ...
        def legal_move(self, number: int) -> Move: ...
        def is_legal(self, move: Move) -> bool: ...


def show_moves(view_type: Any, steps: Steps) -> None:
    move_count, move_at, fault_of = steps.move_count, steps.move_at, steps.fault_of

    def is_legal(self: GameView[State], move: Move) -> bool:
        """Whether the rules allow a move now."""
        return fault_of(self._state, move) == LEGAL

    def legal_move_count(self: GameView[State]) -> int:
        """How many moves the rules allow now."""
        return move_count(self._state)

    def legal_move(self: GameView[State], number: int) -> Move:
        """One of the legal moves, from 0 to `legal_move_count` - 1."""
        if not 0 <= number < move_count(self._state):
            raise IndexError("no such move: they count from 0 to view.legal_move_count - 1")
        return move_at(self._state, number)

    view_type.is_legal, view_type.legal_move = is_legal, legal_move
    view_type.legal_move_count = property(legal_move_count)
