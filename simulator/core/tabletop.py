"""What a user's hook may see and do in any game, and the points at which a game lets in users' rules."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from .harness import LEGAL, MAX_MOVES, MoveList, S, harness_of, list_at
from .hook_files import RuleError
from .primitives.hints import in_python
from .state import DRAWN, NOBODY, Move, State, load_move, make_move, packed
from .steps import SAID, Steps, announce
from .view import GameView, checked_seat

END_TURN, END_ROUND, END_GAME = 1, 2, 4  # what `pending_end` holds
FIRST_OWN_KIND = 256  # of the moves that users declare
MOST_IN_A_FIELD = 32_767
MOST_POINTS = 100_000
spoken = threading.local()


def acting(state: S) -> S:
    """For whatever changes the table."""
    if not harness_of(state).actor:
        raise RuleError("this hook only looks at the table. Change it in after_move, or another that acts")
    return state


def end_game(state: State, outcome: int) -> None:
    acting(state).pending_end |= END_GAME
    state.pending_outcome = outcome


def checked_points(points: int) -> int:
    if not abs(points) <= MOST_POINTS or points != int(points):
        raise RuleError("points must be a whole number within ±100,000")
    return int(points)


def lift(state: State, card: int) -> int:
    """Notes a card that a hook has taken from its place. A card of 0 is none."""
    harness = harness_of(state)
    harness.lifted[card] += card != 0
    harness.lifted_count += card != 0
    return card


def put_down(state: State, card: int) -> bool:
    harness = harness_of(acting(state))
    if card and not (0 < card < 64 and harness.lifted[card]):
        raise RuleError("this makes a card out of nothing. Put down only a card that you have taken")
    harness.lifted[card] -= card != 0
    harness.lifted_count -= card != 0
    return card != 0


def offer_in(moves: MoveList, move: Move, is_wanted: bool = True) -> None:
    """It is written in any case, since a processor cannot guess whether it is wanted."""
    count = moves.count
    if count < MAX_MOVES:
        moves.moves[count & MAX_MOVES - 1] = packed(move)
        moves.count = count + is_wanted
    elif is_wanted:
        raise RuleError("at most 4,096 moves may be offered at once")


def _say(state: State, text: object) -> None:
    spoken.text = str(text)
    announce(state, SAID)


class Tabletop(GameView[S]):
    """The whole table, hidden cards included. What ends a turn or more takes effect after the hook."""

    __slots__ = ()

    @property
    def last_move(self) -> Move:
        """The latest move by anyone, secret or not."""
        return load_move(self._state.move)

    def offer(self, move: Move) -> None:
        """In an `offer` hook, makes one of your own moves legal now."""
        harness = harness_of(self._state)
        if not harness.offering or not FIRST_OWN_KIND <= move.kind <= MOST_IN_A_FIELD:
            raise RuleError("only an offer hook may offer a move, and only one declared with `move`")
        if not 0 <= move.card | move.source | move.target <= MOST_IN_A_FIELD:
            raise RuleError("the numbers of a move must be from 0 to 32,767")
        offer_in(list_at(harness.offering), move)

    def ask(self) -> None:
        """Play waits until the player has made one of the moves that this file offers."""
        acting(self._state).asker = harness_of(self._state).actor

    @property
    def is_asking(self) -> bool:
        """Whether play is waiting after `ask`."""
        return self._state.asker != 0

    def end_turn(self) -> None:
        """Ends the turn. In `before_turn`, the player misses it."""
        acting(self._state).pending_end |= END_TURN

    def set_next(self, seat: int) -> None:
        """Chooses who plays next, or first after a deal."""
        acting(self._state).pending_seat = checked_seat(self._state, seat) + 1

    def end_round(self) -> None:
        """Ends the round, which is scored as it lies."""
        acting(self._state).pending_end |= END_ROUND

    def win(self, seat: int) -> None:
        """Ends the whole game. Call it for each seat that shares the win, or with NOBODY to stall it."""
        state = acting(self._state)
        state.pending_end |= END_GAME
        if seat != NOBODY:
            state.pending_winners |= 1 << checked_seat(state, seat)

    def tie(self) -> None:
        """Ends the whole game in a draw."""
        end_game(self._state, DRAWN)

    def has_won(self, seat: int) -> bool:
        """Whether a seat is among the winners of a game that is over."""
        return self._state.row.winners >> checked_seat(self._state, seat) & 1 != 0

    def say(self, text: object) -> None:
        """Adds a sentence to a replay. It costs nothing in other games."""
        in_python(_say, self._state, text)


@dataclass(frozen=True)
class HookPoints:
    """A game's `apply` in parts, between which users' rules act."""

    tabletop: type[Tabletop[Any]]
    make: Callable[[Any, Move], None]  # what a legal move does to the cards
    go_on: Callable[[Any, int], None]  # runs on from a move of this kind to the next decision
    end_turn: Callable[[Any], None]
    end_round: Callable[[Any], None]
    is_decided: Callable[[Any], bool] = lambda state: False  # whether the round is over, whatever the move
    at_end: Callable[[Any], None] = lambda state: None  # once the game is over, however it ended
    card_in: Callable[[Any, Move], int] = lambda state, move: 0
    # What to do when a built-in's move is forbidden. It gives one that `state.allows`, or one of kind 0.
    second_choice: Callable[[Any, Move], Move] = lambda state, wanted: make_move(0, 0, 0, 0)
    steps: Mapping[str, Any] = field(default_factory=dict)  # others, for what only rules can bring about


def _afresh(state: S) -> S:
    """The table may change in mid-move, both before a hook lists the moves and after."""
    harness_of(state).offers.made_before = harness_of(state).games_offers.made_before = 0
    return state


def with_base_moves(points: HookPoints, steps: Steps) -> type[Tabletop[Any]]:
    """A tabletop's moves are those of the game alone, or a rule that asked about them would never return."""
    move_count, move_at, fault_of, make_it = steps.move_count, steps.move_at, steps.fault_of, points.make

    class WithMoves(points.tabletop):  # type: ignore[name-defined, misc]
        __slots__ = ()

        def is_legal(self, move: Move) -> bool:
            return fault_of(_afresh(self._state), move) == LEGAL

        @property
        def legal_move_count(self) -> int:
            count = move_count(_afresh(self._state))
            _afresh(self._state)
            return count

        def legal_move(self, number: int) -> Move:
            if not 0 <= number < move_count(_afresh(self._state)):
                raise IndexError("no such move: they count from 0 to table.legal_move_count - 1")
            move = move_at(self._state, number)
            _afresh(self._state)
            return move

        def make(self, move: Move) -> None:
            state = self._state
            if not harness_of(state).may_make:
                raise RuleError("`make` works once in a move of your own, and not in one that was asked for")
            if fault_of(state, move) != LEGAL:
                raise RuleError("`make` was given a move that the game's own rules do not allow now")
            harness_of(state).may_make, state.owed = False, move.kind
            make_it(state, move)

    WithMoves.__name__ = "Tabletop"
    return WithMoves
