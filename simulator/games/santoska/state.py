"""The state of a Santoska table.

A card is a small number. Two cards are equal exactly when they cancel, so colours are told apart only
under `same_suit`. A *witnesses* word has one byte for each seat: 1 if that seat knows the card.
"""

from typing import Annotated

from ...engine.core.harness import MAX_PLAYERS, Harness, Result
from ...engine.core.streams import Stream
from ...engine.primitives.structs import Byte, Int32, Struct, struct, struct_at
from .boards import CELLS

UNKNOWN = 0
SANTOS = 1
FIRST_NUMBER = 2

MAX_VALUES = 16
MAX_COPIES = 16
MAX_SANTOS = 24
MAX_DECK = MAX_VALUES * MAX_COPIES + MAX_SANTOS
MAX_ROUNDS = 10_000
CARD_LIMIT = FIRST_NUMBER + 2 * MAX_VALUES
PERFECT_SPAN = 1000

# Where in a turn a strategy is asked.
STARTING, HOLDING, ENDING = range(3)

# What an observer is told. CHOSEN comes just before the move is made, and the others just after the fact.
DEALT, TURN_BEGAN, RESHUFFLED, CHOSEN, MOVED, SCORED = range(6)


@struct
class Rules(Struct):
    levels: int
    columns: int
    same_suit: bool
    santos: int
    copies: int
    limit: int
    exact_win: bool
    elimination: bool
    arriba_costs_turn: bool
    stop_costs_turn: bool
    stop_anywhere: bool
    last_turn: bool
    stopper_penalty: int
    max_turns: int
    max_rounds: int


@struct
class Sighting(Struct):
    """Who knows a card that lies face down or buried, and since when."""

    witnesses: int
    time: int


@struct
class Player(Struct):
    level: int
    turns_on_level: int
    next_seat: int
    placed: int  # a board of the cells exchanged in this round
    known: Annotated[list[Byte], CELLS]  # the grid as its owner remembers it
    boards: Annotated[list[int], CARD_LIMIT]  # of `known`, for each card
    tips: int  # a board of the known cells that have exactly one equal neighbour
    grid: Annotated[list[Byte], CELLS]
    sightings: Annotated[list[Sighting], CELLS]


@struct
class Table(Harness):
    rules: Rules
    card_limit: int
    grid_cells: int  # a board
    points: Annotated[list[Int32], CARD_LIMIT]
    copies: Annotated[list[Int32], CARD_LIMIT]
    neighbours: Annotated[list[int], CELLS]

    cards: Stream
    round: int
    turn: int
    phase: int
    held: int
    stopper: int
    playing: int  # the set of seats still in the match
    seen: Annotated[list[int], CARD_LIMIT]  # for each card, the sum of its copies' witnesses

    open_card: int
    buried_size: int
    buried: Annotated[list[Byte], MAX_DECK]  # the open pile under its top card
    buried_sightings: Annotated[list[Sighting], MAX_DECK]
    draw_size: int
    draw_pile: Annotated[list[Byte], MAX_DECK]  # in no order: each draw picks at random
    deck_size: int
    deck: Annotated[list[Byte], MAX_DECK]

    totals: Annotated[list[int], MAX_PLAYERS]
    round_scores: Annotated[list[int], MAX_PLAYERS]  # with any stopper's penalty, once the round is scored
    seats: Annotated[list[Player], MAX_PLAYERS]
    last_place: Annotated[list[Byte], MAX_ROUNDS + 1]  # after each round


@struct
class SantoskaResult(Result):
    unstopped_rounds: Int32
    stopper_lowest: Int32
    exact: Int32
    sat_out_players: Int32
    sat_out_turns: int


result_at = struct_at(SantoskaResult)
