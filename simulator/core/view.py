"""What a player sees in any game."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .harness import LEGAL, Harness, S, harness_of
from .primitives.hints import assume
from .primitives.plain import given_plain_numbers
from .primitives.structs import Address, Facade, address_of, call
from .state import Move, State, load_move, packed, store_move, unpacked
from .steps import Steps, seen_move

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
        state = self._state
        assume((state.seat >= 0) & (state.seat < state.players))
        return state.seat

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
        """The latest move by anyone, which may be a slip. Numbers that you may not know are 0."""
        return seen_move(self._state, self._state.seat)

    if TYPE_CHECKING:  # `show_moves` adds these

        @property
        def legal_move_count(self) -> int: ...
        def legal_move(self, number: int) -> Move: ...
        def is_legal(self, move: Move) -> bool: ...


def ask_referee(harness: Harness, state: Address, question: int) -> int:
    """LIST_MOVES writes the legal moves into the harness's `allowed`, and gives their number.

    The rules are reached through a pointer, so that no strategy is compiled again for a user's.
    """
    harness.question = question
    answer = call(harness.referee, state)
    harness.question = 0
    if not answer:
        raise RuntimeError("a rule raised an exception")
    return answer - 1


def referee_of(steps: Steps, has_hooks: bool) -> Callable[[State], int]:
    """The part of a kernel that answers. It adds 1, since 0 stands for an exception."""
    move_count, move_at, fault_of = steps.move_count, steps.move_at, steps.fault_of

    def answer(state: State) -> int:
        harness = harness_of(state)
        if harness.question == JUDGE_MOVE:
            return 1 + fault_of(state, load_move(harness.asked))
        count = move_count(state)
        for number in range(0 if has_hooks else count):  # under hooks, counting lists them
            harness.allowed.moves[number] = packed(move_at(state, number))
        return 1 + count

    return answer


def show_moves(view_type: Any, steps: Steps) -> None:
    move_count, move_at, fault_of = steps.move_count, steps.move_at, steps.fault_of

    def is_legal(self: GameView[State], move: Move) -> bool:
        """Whether the rules allow a move now."""
        state = self._state
        if not harness_of(state).has_hooks:
            return fault_of(state, move) == LEGAL
        store_move(harness_of(state).asked, move)
        return ask_referee(harness_of(state), address_of(state), JUDGE_MOVE) == LEGAL

    def legal_move_count(self: GameView[State]) -> int:
        """How many moves the rules allow now."""
        state, harness = self._state, harness_of(self._state)
        if not harness.has_hooks:
            return move_count(state)
        is_listed = harness.allowed.made_before == state.moves_made + 1
        return harness.allowed.count if is_listed else ask_referee(harness, address_of(state), LIST_MOVES)

    def legal_move(self: GameView[State], number: int) -> Move:
        """One of the legal moves, from 0 to `legal_move_count` - 1."""
        state = self._state
        if not 0 <= number < legal_move_count(self):
            raise IndexError(NO_SUCH_MOVE)
        if not harness_of(state).has_hooks:
            return move_at(state, number)
        harness_of(state).allowed.latest = number
        return unpacked(harness_of(state).allowed.moves[number])

    view_type.is_legal, view_type.legal_move = is_legal, given_plain_numbers(legal_move)
    view_type.legal_move_count = property(legal_move_count)
