"""What every game has: the shape of a move, and the common part of a position."""

from operator import index
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from .primitives.structs import Byte, Int32, Short, Struct, fixed, struct
from .streams import Stream

_FIELD = 16  # bits for each in a packed move
MAX_PLAYERS = 10
NOBODY = -1
WON, STALLED, CAPPED, DRAWN, LOST = range(5)  # only a game that is WON has winners


class Move(NamedTuple):
    """Made by a game's helpers, such as `play_stock` or `take`. A field that a move has no use for is 0."""

    kind: int
    card: int
    source: int
    target: int


def make_move(kind: int, card: int, source: int, target: int) -> Move:
    """Takes whole numbers of any width, so that all moves have one type when compiled."""
    return Move(index(kind), index(card), index(source), index(target))


@struct
class StoredMove(Struct):
    kind: int
    card: int
    source: int
    target: int


def store_move(stored: StoredMove, move: Move) -> None:
    stored.kind, stored.card, stored.source, stored.target = move


def load_move(stored: StoredMove) -> Move:
    return make_move(stored.kind, stored.card, stored.source, stored.target)


def packed(move: Move) -> int:
    return move.kind | move.card << _FIELD | move.source << 2 * _FIELD | move.target << 3 * _FIELD


def unpacked(word: int) -> Move:
    low = (1 << _FIELD) - 1
    return make_move(word & low, word >> _FIELD & low, word >> 2 * _FIELD & low, word >> 3 * _FIELD)


@struct
class LogRow(Struct):
    """What the log keeps of a game. A game may add columns."""

    outcome: Int32
    winners: Int32
    turns: Int32
    rounds: Int32
    trailing: Int32
    lead_changes: Int32
    margin: Int32


@fixed("players")
@struct
class State(Struct):
    """All that the rest of a game depends on, in plain numbers, so that a copy of its bytes plays on alike.

    A game adds a `row`, its own fields, and last an array of `seats`, each with a field for each trait.
    """

    players: Byte  # never negative, so one comparison checks a seat
    seat: int  # to move
    turn: int  # in this round, from 1
    round: int  # from 0
    moves_made: int
    move: StoredMove  # the latest
    hidden_from: int  # the seats that may not know that move's numbers
    move_limit: int  # the engine cuts the round short when `moves_made` is here
    turn_limit: int
    is_match: bool
    is_over: bool
    # What users' rules have asked for, and play has yet to do.
    pending_end: Byte
    pending_outcome: Byte  # DRAWN or LOST, or else the winners decide it
    pending_winners: Short
    pending_seat: Byte  # to play next, from 1
    asker: Byte  # the rule file, from 1, that waits for one of its own moves
    owed: Byte  # the kind of the move whose sequel is still to come
    out: Short  # the seats that are out of this round
    first_zone: Int32  # how far into the state it lies, if the game declares zones
    pools: Int32  # of hidden cards, that this round has had
    leader: int  # a set of seats
    standing: int  # the seats in last place, or a word from which the game's `last_place` finds them

    key: int  # from which each round's `cards` start
    cards: Stream
    lapses: Annotated[list[Stream], MAX_PLAYERS]  # for each seat's slips and forgetting

    # The places in a game's steps at which users' rules act. A state with rules overrides them.

    @staticmethod
    def after_deal(state: Any, first: int) -> int:
        """Gives the seat that plays first."""
        return first

    @staticmethod
    def after_turn(state: Any, following: int) -> int:
        """Gives the seat that plays next."""
        return following

    @staticmethod
    def rescore(state: Any, scores: list[int], seats: int) -> None:
        """May change the round's scores of a set of seats."""

    @staticmethod
    def after_round(state: Any) -> None:
        """May finish the game."""

    if TYPE_CHECKING:
        row: LogRow
        rules: Any

        @staticmethod
        def allows(state: Any, move: Move) -> bool: ...  # only a state with rules has it

        seats: list[Any]
