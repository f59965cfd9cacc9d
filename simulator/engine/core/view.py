"""What a player sees in any game."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ..primitives.plain import given_plain_numbers
from ..primitives.structs import Address, Facade, address_of, call, struct_at
from .harness import LEGAL, S, harness_of
from .moves import Move, load_move, packed, store_move, unpacked
from .state import State
from .steps import Steps

LIST_MOVES, JUDGE_MOVE = 1, 2  # questions for the referee
NO_SUCH_MOVE = "no such move: they count from 0 to view.legal_move_count - 1"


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


def _ask_referee(state: State, question: int) -> int:
    """Users' rules are reached through a pointer, so that no strategy is compiled again for them."""
    harness = harness_of(state)
    harness.question = question
    answer = call(harness.referee, address_of(state))
    harness.question = 0
    if not answer:
        raise RuntimeError("a rule raised an exception")
    return answer - 1


def lister_of(state_type: type[State], steps: Steps) -> Callable[[Address], int]:
    """Answers LIST_MOVES as a referee would, at a table that has none."""
    state_at, move_count, move_at = struct_at(state_type), steps.move_count, steps.move_at

    def list_moves(address: Address) -> int:
        state = state_at(address)
        count = move_count(state)
        for number in range(count):
            harness_of(state).allowed.moves[number] = packed(move_at(state, number))
        return count + 1

    return list_moves


def show_moves(view_type: Any, steps: Steps) -> None:
    move_count, move_at, fault_of = steps.move_count, steps.move_at, steps.fault_of

    def is_legal(self: GameView[State], move: Move) -> bool:
        """Whether the rules allow a move now."""
        state = self._state
        if not harness_of(state).referee:
            return fault_of(state, move) == LEGAL
        store_move(harness_of(state).asked, move)
        return _ask_referee(state, JUDGE_MOVE) == LEGAL

    def legal_move_count(self: GameView[State]) -> int:
        """How many moves the rules allow now."""
        state, harness = self._state, harness_of(self._state)
        if not harness.referee:
            return move_count(state)
        is_listed = harness.allowed.made_before == state.moves_made + 1
        return harness.allowed.count if is_listed else _ask_referee(state, LIST_MOVES)

    def legal_move(self: GameView[State], number: int) -> Move:
        """One of the legal moves, from 0 to `legal_move_count` - 1."""
        state = self._state
        if not 0 <= number < legal_move_count(self):
            raise IndexError(NO_SUCH_MOVE)
        return (
            unpacked(harness_of(state).allowed.moves[number])
            if harness_of(state).referee
            else move_at(state, number)
        )

    view_type.is_legal, view_type.legal_move = is_legal, given_plain_numbers(legal_move)
    view_type.legal_move_count = property(legal_move_count)
