"""The end of a game: who won, what it scores, and whether a match goes on."""

import math

from ...core.primitives.bits import choose, count_bits, lowest_bit
from ...core.primitives.hints import out_of_line
from ...core.standings import (
    all_seats,
    chance_from_scores,
    gap,
    has_seat,
    highest_seats,
    lowest_seats,
    unless_level,
)
from ...core.state import CAPPED, NOBODY, STALLED, WON
from ...core.steps import announce, begin_round, begin_turn, finish, follow_lead
from . import piles
from .cards import WILD, count_in
from .rows import at_pile, byte_at
from .state import GAME_ENDED, MAX_STOCK, SkipBoState

MAX_GAMES = 200
POINTS_FOR_WINNING = 25
POINTS_PER_CARD = 5
# From a logistic regression on the turns of 6,000 games of `champion`, with two players and stock 10.
_WORTH_OF_A_CARD = 0.55
_STOCK_CARD, _SPARE_WILD, _STEP, _HELD, _DISCARD = 20, -19, 6, 2, -2
_WORTH_OF_A_POINT = 1 / 150


def _side_size(state: SkipBoState) -> int:
    return 2 if state.rules.teams else 1


def _side_stocks(state: SkipBoState, sizes: int) -> list[int]:
    for seat in range(state.players):
        partner = state.seats[seat].partner
        state.side_stock[seat] = byte_at(sizes, seat) + (byte_at(sizes, partner) if partner != NOBODY else 0)
    return state.side_stock


def cards_to_go(state: SkipBoState, seat: int) -> int:
    """With a shared stock, whoever has played most of it leads."""
    player = state.seats[seat]
    return MAX_STOCK - player.stock_played if state.shares_stock else player.stock_size


def count_stocks(state: SkipBoState) -> int:
    """Gives the seats of the sides that lead."""
    state.standing = 0
    for seat in range(state.players):
        state.standing += at_pile(cards_to_go(state, seat), seat)
    ahead = lowest_seats(_side_stocks(state, state.standing), all_seats(state.players))
    shared = state.seats[0].stock_size
    state.smallest_stock = shared if state.shares_stock else state.side_stock[lowest_bit(ahead)]
    return ahead


def sole_leader(state: SkipBoState) -> int:
    """Counts the stocks, and gives the seats of the side that leads alone, if any."""
    ahead = count_stocks(state)
    return choose(count_bits(ahead) == _side_size(state), ahead, 0)


@out_of_line
def start_game(state: SkipBoState) -> None:
    if not begin_round(
        state, MAX_GAMES if state.rules.target_score else 1, state.rules.max_turns * state.players
    ):
        return
    if state.round:
        piles.gather_deck(state)
    piles.deal(state)
    first, state.idle_turns = state.after_deal(state, state.round % state.players), 0
    state.stock_leader = sole_leader(state)
    if begin_turn(state, first):
        piles.fill_hand(state, state.seats[first])


def _margin(state: SkipBoState, scores: list[int], winners: int, runners_up: int) -> int:
    """0 if sides share the win."""
    return gap(scores, winners, runners_up) if count_bits(winners) == _side_size(state) else 0


def _score(state: SkipBoState, winners: int) -> None:
    points = POINTS_FOR_WINNING
    for seat in range(state.players):
        points += POINTS_PER_CARD * state.seats[seat].stock_size * (not has_seat(winners, seat))
    for seat in range(state.players):
        state.round_scores[seat] = points * has_seat(winners, seat)
    state.rescore(state, state.round_scores, all_seats(state.players))
    for seat in range(state.players):
        state.scores[seat] += state.round_scores[seat]


@out_of_line
def end_game(state: SkipBoState, outcome: int) -> None:
    everyone, stocks, row = all_seats(state.players), _side_stocks(state, state.standing), state.row
    has_winner = outcome == WON or (outcome == STALLED and state.rules.smallest_stock_wins)
    winners = lowest_seats(stocks, everyone) if has_winner else 0
    row.unfinished_rounds += outcome != WON
    if state.is_match:
        _score(state, winners)
    announce(state, GAME_ENDED, outcome, winners)
    state.after_round(state)
    if state.is_over:
        return None
    if not state.is_match:
        row.margin = _margin(state, stocks, winners, lowest_seats(stocks, everyone & ~winners))
        row.lead_changes = state.stock_lead_changes
        return finish(state, outcome, winners)
    ahead = highest_seats(state.scores, everyone)
    follow_lead(state, ahead, _side_size(state))
    if state.scores[lowest_bit(ahead)] >= state.rules.target_score:
        row.margin = _margin(state, state.scores, ahead, highest_seats(state.scores, everyone & ~ahead))
        return finish(state, WON, ahead)
    state.standing = unless_level(lowest_seats(state.scores, everyone), everyone)
    return start_game(state)


def cut_short(state: SkipBoState) -> None:
    end_game(state, CAPPED)


def _burden(state: SkipBoState, seat: int) -> int:
    """In twentieths of a stock card."""
    player = state.seats[seat]
    wilds = count_in(player.hand, WILD) + count_in(player.tops, WILD)
    burden = _STOCK_CARD * cards_to_go(state, seat) + _SPARE_WILD * wilds
    burden += _STEP * piles.steps_to(state, player.stock_top) + _HELD * player.held
    for pile in range(state.rules.discard_piles):
        burden += _DISCARD * player.depth[pile]
    return burden


def value(state: SkipBoState, seat: int) -> float:
    """A lead counts for less the more cards there are to go."""
    everyone = all_seats(state.players)
    for other in range(state.players):
        partner = state.seats[other].partner
        state.side_stock[other] = _burden(state, other) + (
            _burden(state, partner) if partner != NOBODY else 0
        )
    worth = -_WORTH_OF_A_CARD / _STOCK_CARD / math.sqrt(state.smallest_stock + 1)
    of_game = chance_from_scores(state.side_stock, everyone, seat, worth)
    if not state.is_match:
        return of_game
    so_far = chance_from_scores(state.scores, everyone, seat, _WORTH_OF_A_POINT)
    return so_far + so_far * (1 - so_far) * (of_game - 1 / state.players)


def last_place(state: SkipBoState, standing: int) -> int:
    if state.is_match:
        return standing
    everyone = all_seats(state.players)
    return unless_level(highest_seats(_side_stocks(state, standing), everyone), everyone)
