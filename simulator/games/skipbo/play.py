"""What each move does."""

from ...core.primitives.bits import choose
from ...core.state import NOBODY, STALLED, WON, Move
from ...core.steps import begin_turn, moves_in_turn
from ...core.streams import mix
from . import moves, piles
from .cards import NO_CARD
from .match import end_game
from .rows import at_pile
from .state import SkipBoState


def next_seat(state: SkipBoState) -> int:
    return choose(state.seat + 1 == state.players, 0, state.seat + 1)


def end_turn(state: SkipBoState) -> None:
    seat = state.after_turn(state, next_seat(state))
    if begin_turn(state, seat):
        piles.fill_hand(state, state.seats[seat])


def _play_stock(state: SkipBoState, seat: int, pile: int) -> None:
    owner = state.seats[seat]
    card, left = owner.stock_top, owner.stock_size - 1
    owner.stock_size, owner.stock_top = left, state.stocks[owner.stock_base + left]
    state.standing -= at_pile(1, seat)
    piles.put_on_build(state, pile, card)
    if owner.partner != NOBODY:
        left += state.seats[owner.partner].stock_size
    leader = choose(left < state.smallest_stock, owner.side, state.stock_leader)
    state.stock_lead_changes += (leader != state.stock_leader) & (state.stock_leader != 0)
    state.stock_leader, state.smallest_stock = leader, min(left, state.smallest_stock)


def _pass(state: SkipBoState) -> None:
    state.idle_turns = state.idle_turns + 1 if moves_in_turn(state) == 1 else 0
    if state.idle_turns == state.players:
        end_game(state, STALLED)
    else:
        end_turn(state)


def card_in(state: SkipBoState, move: Move) -> int:
    me = state.seats[state.seat]
    if move.kind == moves.PLAY_HAND or move.kind == moves.DISCARD:
        return move.card
    if move.kind >= moves.PASS:
        return NO_CARD
    owner = me if move.kind < moves.PLAY_PARTNER_STOCK else state.seats[me.partner]
    return owner.stock_top if moves.is_from_stock(move.kind) else piles.discard_top(owner, move.source)


def make(state: SkipBoState, move: Move) -> None:
    seat = state.seat
    me = state.seats[seat]
    if move.kind == moves.PLAY_HAND:
        piles.take_from_hand(me, move.card)
        piles.put_on_build(state, move.target, move.card)
        if me.held == 0 and state.rules.refill:
            piles.fill_hand(state, me)
    elif move.kind == moves.DISCARD:
        piles.take_from_hand(me, move.card)
        piles.put_on_discards(state, seat, move.target, move.card)
    elif moves.is_from_stock(move.kind):
        _play_stock(state, seat if move.kind == moves.PLAY_STOCK else me.partner, move.target)
    elif move.kind != moves.PASS:
        owner = seat if move.kind == moves.PLAY_DISCARD else me.partner
        piles.put_on_build(state, move.target, piles.take_from_discards(state, owner, move.source))


def go_on(state: SkipBoState, kind: int) -> None:
    if kind == moves.DISCARD:
        state.idle_turns = 0
        end_turn(state)
    elif kind == moves.PASS:
        _pass(state)
    elif moves.is_from_stock(kind) and not state.smallest_stock:
        end_game(state, WON)


def digest(state: SkipBoState) -> int:
    """Within a turn piles only shrink, and it does not matter which build pile is which."""
    me = state.seats[state.seat]
    if me.stock_size > 1 or (me.partner != NOBODY and state.seats[me.partner].stock_size > 1):
        return 0  # a hidden card is in the way of any win
    found = mix(mix(mix(state.needed) ^ state.barred) ^ me.hand)
    for seat in range(state.players):
        found = mix(found ^ state.seats[seat].stock_size)
        for pile in range(state.rules.discard_piles):
            found = mix(found ^ state.seats[seat].depth[pile])
    return found


def apply(state: SkipBoState, move: Move) -> None:
    make(state, move)
    go_on(state, move.kind)
