"""Rounds: dealing and scoring them, and whether the match goes on."""

import math

from ...core.primitives.bits import count_bits, lowest_bit
from ...core.primitives.hints import out_of_line
from ...core.primitives.structs import clear
from ...core.standings import (
    all_seats,
    chance_from_scores,
    gap,
    has_seat,
    highest_seats,
    lowest_seats,
    unless_level,
)
from ...core.state import NOBODY, WON
from ...core.steps import NO_VALUE, announce, begin_round, begin_turn, finish, follow_lead
from . import grids, knowledge, piles
from .boards import WIDTH, only
from .state import PERFECT_SPAN, SCORED, STARTING, UNKNOWN, SantoskaState, Seat

_WORTH_OF_A_POINT = 0.4


def _reveal_and_score(state: SantoskaState, player: Seat) -> int:
    hidden = player.boards[UNKNOWN]
    while hidden:
        cell = lowest_bit(hidden)
        slot = knowledge.slot_of(state, player, cell // WIDTH, cell % WIDTH)
        grids.reveal(state, player, cell, state.lying[slot])
        hidden ^= only(cell)
    return grids.known_score(state, player)


def give_turn(state: SantoskaState, seat: int) -> None:
    state.phase, player = STARTING, state.seats[seat]
    if begin_turn(state, seat) and player.forgets:
        knowledge.forget(state, player, player.forget)


def next_playing(state: SantoskaState, seat: int) -> int:
    later = state.playing >> seat + 1 << seat + 1
    return lowest_bit(later if later else state.playing)


@out_of_line
def _start_round(state: SantoskaState) -> None:
    if begin_round(state, state.rules.max_rounds, state.rules.max_turns * count_bits(state.playing)):
        for seat in range(state.players):
            state.seats[seat].next_seat = next_playing(state, seat)
        state.stopper = NOBODY
        piles.deal(state)
        give_turn(state, state.after_deal(state, state.starter))


def start_match(state: SantoskaState) -> None:
    state.playing = all_seats(state.players)
    for seat in range(state.players):
        player = state.seats[seat]
        state.totals[seat], player.forgets = player.handicap, player.forget > 0 or player.span < PERFECT_SPAN
    follow_lead(state, lowest_seats(state.totals, state.playing), 1)
    _start_round(state)


def value(state: SantoskaState, seat: int) -> float:
    """From the totals, so only as a round begins."""
    if state.turn > 1:
        return NO_VALUE
    to_go = state.rules.limit - state.totals[lowest_bit(highest_seats(state.totals, state.playing))]
    return chance_from_scores(
        state.totals, state.playing, seat, -_WORTH_OF_A_POINT / math.sqrt(max(to_go, 0) + 10)
    )


def _score_round(state: SantoskaState) -> None:
    clear(state.round_scores)
    for seat in range(state.players):
        if has_seat(state.playing, seat):
            state.round_scores[seat] = _reveal_and_score(state, state.seats[seat])
    state.rescore(state, state.round_scores, state.playing)
    penalty = 0
    if state.stopper == NOBODY:
        state.row.unstopped_rounds += 1
    else:
        lowest = lowest_seats(state.round_scores, state.playing) == 1 << state.stopper
        state.row.stopper_lowest += lowest
        penalty = state.rules.stopper_penalty * (not lowest)
        state.round_scores[state.stopper] += penalty
    for seat in range(state.players):
        state.totals[seat] += state.round_scores[seat]
    announce(state, SCORED, penalty)


def _judge(state: SantoskaState) -> int:
    """Finishes the match if it is won, and gives the seats that are not over the limit."""
    exact = survivors = 0
    for seat in range(state.players):
        exact |= (state.totals[seat] == state.rules.limit) << seat
        survivors |= (state.totals[seat] <= state.rules.limit) << seat
    exact, survivors = exact & state.playing, survivors & state.playing
    is_last = state.row.rounds == state.rules.fixed_rounds
    if exact and state.rules.exact_win:
        state.row.exact = 1
        finish(state, WON, exact)
    elif (
        is_last or count_bits(survivors) <= 1 or (survivors != state.playing and not state.rules.elimination)
    ):
        winners = lowest_seats(state.totals, state.playing)
        if count_bits(winners) == 1:
            state.row.margin = gap(
                state.totals, winners, lowest_seats(state.totals, state.playing & ~winners)
            )
        finish(state, WON, winners)
    return survivors


@out_of_line
def end_round(state: SantoskaState) -> None:
    state.row.sat_out_players = state.players - count_bits(state.playing)
    state.row.sat_out_turns += state.row.sat_out_players * state.turn
    _score_round(state)
    state.after_round(state)
    if state.is_over:
        return
    follow_lead(state, lowest_seats(state.totals, state.playing), 1)
    survivors = _judge(state)
    if not state.is_over:
        state.playing = survivors
        state.standing = unless_level(highest_seats(state.totals, survivors), survivors)
        state.starter = next_playing(state, state.starter)
        _start_round(state)
