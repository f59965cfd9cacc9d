"""The part of a position that every game has."""

from typing import TYPE_CHECKING, Annotated, Any

from ..primitives.structs import Int32, Struct, struct
from .moves import StoredMove
from .streams import Stream

MAX_PLAYERS = 8
NOBODY = -1
WON, STALLED, CAPPED = range(3)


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


@struct
class State(Struct):
    """All that the rest of a game depends on, in plain numbers, so that a copy of its bytes plays on alike.

    A game adds a `row`, its own fields, and last an array of `seats`, each with a field for each trait.
    """

    players: int
    seat: int  # to move
    turn: int  # in this round, from 1
    round: int  # from 0
    moves_made: int
    move: StoredMove  # the latest
    move_limit: int  # the engine cuts the round short when `moves_made` is here
    turn_limit: int
    is_match: bool
    is_over: bool
    leader: int  # a set of seats
    standing: int  # the seats in last place, or a word from which the game's `last_place` finds them

    key: int  # from which each round's `cards` start
    cards: Stream
    lapses: Annotated[list[Stream], MAX_PLAYERS]  # for each seat's slips and forgetting

    if TYPE_CHECKING:
        row: LogRow
        rules: Any
        seats: list[Any]
