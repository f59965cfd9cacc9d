"""The state of a Skip-Bo table."""

from typing import Annotated

from ...engine.core.harness import Harness, Result
from ...engine.core.moves import StoredMove
from ...engine.core.streams import Stream
from ...engine.primitives.structs import Byte, Int32, Struct, struct, struct_at

MAX_PLAYERS = 6
MAX_PILES = 8
MAX_RANK = 12
MAX_HAND = 10
MAX_STOCK = 60
MAX_HANDICAP = 60
MAX_COPIES = 24
MAX_WILDS = 48
MAX_DECK = MAX_COPIES * MAX_RANK + MAX_WILDS
MAX_GAMES = 200
MAX_PLAYS = 1000
# Two stocks, the hand twice (played or discarded) and two players' discards, each onto any pile.
MAX_MOVES = (2 + 2 * MAX_HAND + 2 * MAX_PILES) * MAX_PILES

# What an observer is told. CHOSEN comes just before the move is made, and the others just after the fact.
DEALT, TURN_BEGAN, DREW, RESHUFFLED, CHOSEN, PILE_FINISHED, GAME_ENDED = range(7)


@struct
class Rules(Struct):
    stock: int
    hand: int
    build_piles: int
    discard_piles: int
    copies: int
    wilds: int
    top_rank: int
    refill: bool
    recycle_at_once: bool
    discard_wilds: bool
    wild_on_wild: bool
    forced_ones: bool
    smallest_stock_wins: bool
    teams: bool
    target_score: int
    max_turns: int


@struct
class Player(Struct):
    hand: int  # a tally
    held: int
    stock_top: int
    stock_size: int
    stock_dealt: int
    partner: int
    side: int  # the set of this seat and its partner's
    tops: int  # a tally of the discard tops, with NO_CARD for each empty pile
    showing: int  # a row of the discard tops
    depth: Annotated[list[Int32], MAX_PILES]
    # Stock and discards lie from index 1 up, on a NO_CARD that shows when they are empty.
    stock: Annotated[list[Byte], MAX_STOCK + MAX_HANDICAP + 1]
    played_in_turn: Annotated[list[Int32], MAX_STOCK + MAX_HANDICAP + 1]  # for each card of `stock`
    discards: Annotated[list[Annotated[list[Byte], MAX_DECK + 1]], MAX_PILES]


@struct
class Table(Harness):
    rules: Rules
    cards: Stream
    turn: int
    round: int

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
    # Running tallies of `draw_pile`: any number of cards is drawn with one subtraction.
    draw_tallies: Annotated[list[int], MAX_DECK + 1]
    aside_size: int
    aside: Annotated[list[Byte], MAX_DECK + MAX_RANK]
    deck_size: int
    deck: Annotated[list[Byte], MAX_DECK]

    game: Result  # of the present game of a match
    leader: int
    smallest_stock: int
    side_stock: Annotated[list[int], MAX_PLAYERS]  # for each seat, its stock and its partner's
    scores: Annotated[list[int], MAX_PLAYERS]
    last_place: Annotated[list[Byte], MAX_GAMES + 1]  # after each game of a match

    seats: Annotated[list[Player], MAX_PLAYERS]
    choices_listed_at: int
    choice_count: int
    choices: Annotated[list[StoredMove], MAX_MOVES]


@struct
class SkipBoResult(Result):
    unfinished_rounds: Int32


result_at = struct_at(SkipBoResult)
