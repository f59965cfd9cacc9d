"""A Skip-Bo position."""

from typing import Annotated

from ...core.primitives.structs import Byte, Int32, Short, Struct, fixed, struct, usually
from ...core.state import NOBODY, LogRow, State

MAX_SEATS = 8  # a word has a byte for each
MAX_HAND = 10
MAX_PILES = 8
MAX_RANK = 12
MAX_COPIES = 24
MAX_WILDS = 48
MAX_DECK = MAX_COPIES * MAX_RANK + MAX_WILDS
MAX_STOCK = 127
PACKET = 16  # discards to a word

# What the narrator is told, just after the fact.
DEALT, DREW, RESHUFFLED, PILE_FINISHED, GAME_ENDED = range(5)


@usually(build_piles=4, discard_piles=4, top_rank=12, wild_on_wild=True, forced_ones=False, teams=False)
@fixed()
@struct
class SkipBoRules(Struct):
    stock: Int32
    hand: int
    build_piles: int
    discard_piles: int
    copies: Int32
    wilds: Int32
    top_rank: int
    refill: bool
    recycle_at_once: bool
    discard_wilds: bool
    wild_on_wild: bool
    forced_ones: bool
    smallest_stock_wins: bool
    teams: bool
    target_score: Int32
    max_turns: Int32


@struct
class SkipBoRow(LogRow):
    unfinished_rounds: Int32


@usually(partner=NOBODY)
@struct
class Seat(Struct):
    """It fills 128 bytes, so that finding a seat takes a shift and no multiplication."""

    hand: int  # a tally
    tops: int  # a tally of the discard tops, with NO_CARD for each empty pile
    showing: int  # a row of the discard tops
    held: Int32
    stock_size: Int32
    handicap: Int32
    partner: Int32
    stock_base: Short  # in `stocks`, where a NO_CARD lies that shows when the stock is gone
    stock_top: Byte
    side: Byte  # the set of this seat and its partner's
    extra_hand: Byte
    full_hand: Byte
    stock_played: Byte  # of a shared stock
    depth: Annotated[list[Short], MAX_PILES]
    packets: Annotated[list[int], MAX_PILES]  # each discard pile's top cards, four bits each, the top lowest


@usually(barred=0)
@struct
class SkipBoState(State):
    """In a single game, `standing` holds the stock cards to go, a byte for each seat."""

    row: SkipBoRow
    rules: SkipBoRules

    needed: int  # a tally of the ranks that the build piles need
    needs: int  # a row of the same
    taking_wilds: int  # a set of build piles
    barred: int  # a tally of the ranks needed by the piles that take no wild
    ranks: Annotated[list[Byte], MAX_RANK]  # 1, 2, 3...
    # Each starts as a copy of `ranks`, so that only wilds need writing in.
    build: Annotated[list[Annotated[list[Byte], MAX_RANK]], MAX_PILES]

    drawn: int
    draw_end: int
    draw_pile: Annotated[list[Byte], MAX_DECK]
    aside_size: int
    aside: Annotated[list[Byte], MAX_DECK + MAX_RANK]
    stocks: Annotated[list[Byte], MAX_DECK + MAX_SEATS]  # each from the bottom up
    buried_count: Short  # discards that have sunk below their piles' packets, in the order in which they did
    buried: Annotated[list[Byte], MAX_DECK - PACKET]
    buried_in: Annotated[list[Byte], MAX_DECK - PACKET]  # which pile

    shares_stock: bool  # then every seat's stock is the same cards
    idle_turns: Int32  # in a row
    smallest_stock: int
    stock_leader: int
    stock_lead_changes: int
    side_stock: Annotated[list[Int32], MAX_SEATS]  # working space
    scores: Annotated[list[Int32], MAX_SEATS]
    round_scores: Annotated[list[Int32], MAX_SEATS]
    seats: Annotated[list[Seat], MAX_SEATS]
