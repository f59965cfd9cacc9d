"""A Santoska position.

A card is a small number. Two cards are equal exactly when they cancel, so colours are told apart only
under `same_suit`. Each card of a grid, and of the open pile under its top, lies in a numbered *slot*.
"""

from typing import Annotated

from ...core.primitives.structs import Byte, Int32, Short, Struct, fixed, struct, usually
from ...core.state import LogRow, State
from .boards import CELLS, WIDTH

UNKNOWN = 0
SANTOS = 1
FIRST_NUMBER = 2

MAX_SEATS = 8  # a word has a byte for each
MAX_VALUES = 16
MAX_COPIES = 16
MAX_SANTOS = 24
MAX_NUMBERS = MAX_VALUES * MAX_COPIES
MAX_DECK = MAX_NUMBERS + MAX_SANTOS
EMPTY = FIRST_NUMBER + 2 * MAX_VALUES  # lies where a house rule has taken a card away. Everyone knows it
CARD_LIMIT = EMPTY + 1
PERFECT_SPAN = 1000
GUESS = 6  # the usual estimate of an unknown cell

# Where in a turn a strategy is asked.
STARTING, HOLDING, ENDING = range(3)

# What the narrator is told, just after the fact. FORGOT closes a series of LOST.
DEALT, RESHUFFLED, DREW, LOST, FORGOT, SCORED = range(6)


@usually(arriba_costs_turn=False, stop_costs_turn=False, stop_anywhere=False, last_turn=True)
@fixed()
@struct
class SantoskaRules(Struct):
    levels: Byte
    columns: Byte
    same_suit: bool
    santos: Int32
    copies: Int32
    limit: Int32
    exact_win: bool
    elimination: bool
    arriba_costs_turn: bool
    stop_costs_turn: bool
    stop_anywhere: bool
    last_turn: bool
    stopper_penalty: Int32
    max_turns: Int32
    max_rounds: Int32
    fixed_rounds: Int32


@struct
class SantoskaRow(LogRow):
    unstopped_rounds: Int32
    stopper_lowest: Int32
    exact: Int32
    sat_out_players: Int32
    sat_out_turns: int


@struct
class Seat(Struct):
    turns_on_level: int
    level: Byte
    next_seat: Byte
    forgets: bool
    first_slot: int  # of its grid, which lies level by level
    forget: float
    span: Int32
    handicap: Int32
    seen_besides: int  # a heap, to take from the state's `unseen` for this seat
    placed: int  # a board of the cells exchanged in this round
    paired: int  # a board of the known cells that have an equal neighbour
    known: Annotated[list[Byte], CELLS]  # the grid as its owner remembers it
    boards: Annotated[list[int], CARD_LIMIT]  # of `known`, for each card
    # Each of these ends with a spare, which stands for no cell.
    level_points: Annotated[list[Int32], WIDTH + 1]  # of the known cells that are not paired
    excess: Annotated[list[Int32], CELLS + 1]  # of each cell's `worth` over GUESS, so 0 if it is unknown


@fixed("grid_cells", "card_limit", "deck_size", "deck_points")
@struct
class SantoskaState(State):
    row: SantoskaRow
    rules: SantoskaRules
    grid_cells: int  # a board
    card_limit: Byte
    deck_size: Short
    deck_points: Int32
    points: Annotated[list[Int32], CARD_LIMIT]
    copies: Annotated[list[Byte], CARD_LIMIT]
    neighbours: Annotated[list[int], CELLS + 1]  # a board for each cell, and for no cell
    deck: Annotated[list[Byte], MAX_DECK]

    phase: int
    held: int
    open_card: int
    starter: int
    stopper: int
    playing: int  # the set of seats still in the match
    seen: Annotated[
        list[int], CARD_LIMIT
    ]  # for each card, a byte for each seat: the copies that it can place
    unseen: int  # a heap (see `knowledge`): the deck, less the cards that were shown to all
    totals: Annotated[list[Int32], MAX_SEATS]
    round_scores: Annotated[list[Int32], MAX_SEATS]  # with any stopper's penalty, once the round is scored

    draw_size: int
    draw_pile: Annotated[list[Byte], MAX_DECK]  # in no order: each draw picks at random
    first_buried: int  # the open pile's slots follow those of the grids
    slot_count: int
    lying: Annotated[list[Byte], MAX_DECK]  # the card in each slot
    witnesses: Annotated[list[Byte], MAX_DECK]  # the set of seats that know it
    seen_in_turn: Annotated[list[Int32], MAX_DECK]
    seats: Annotated[list[Seat], MAX_SEATS]
