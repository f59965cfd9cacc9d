"""What a built-in does when a house rule forbids its move: the same elsewhere, or else as `greedy` would."""

from ...core.moves import Move, make_move
from ...core.primitives.hints import out_of_line
from . import moves
from .cards import NO_CARD, WILD, cards_in, count_in, highest, lowest, numbered, unit
from .discards import discard_top
from .legality import discardable
from .piles import piles_taking
from .rows import FLAG, at_pile, leftmost, piles_with, row_of
from .state import Seat, SkipBoState


def _no_move() -> Move:
    return make_move(0, 0, 0, 0)


def _on_any(state: SkipBoState, move: Move, piles: int) -> Move:
    """The move, on the leftmost of a set of piles on which it is allowed."""
    while piles:
        tried = make_move(move.kind, move.card, move.source, leftmost(piles))
        if state.allows(state, tried):
            return tried
        piles &= piles - 1
    return _no_move()


def _numbered_play(state: SkipBoState, me: Seat) -> Move:
    move = _on_any(state, moves.play_stock(0), piles_taking(state, me.stock_top))
    cards = (cards_in(me.hand) | cards_in(me.tops)) & cards_in(state.needed)
    while cards and not move.kind:
        card = lowest(cards)
        cards -= unit(card)
        open_card = moves.play_discard(leftmost(piles_with(me.showing, card)), 0)
        play = moves.play_hand(card, 0) if count_in(me.hand, card) else open_card
        move = _on_any(state, play, piles_taking(state, card))
    return move


def _shallowest(state: SkipBoState, me: Seat) -> int:
    best = 0
    for pile in range(1, state.rules.discard_piles):
        best = pile if me.depth[pile] < me.depth[best] else best
    return at_pile(FLAG, best)


def _tidy_discard(state: SkipBoState, me: Seat, card: int) -> Move:
    tidy = piles_with(me.showing, card) or piles_with(me.showing, NO_CARD)
    tidy = tidy or piles_with(me.showing, min(card + 1, WILD - 1)) or _shallowest(state, me)
    move = _on_any(state, moves.discard(card, 0), tidy)
    if move.kind:
        return move
    return _on_any(state, moves.discard(card, 0), piles_with(row_of(1, state.rules.discard_piles), 1) & ~tidy)


def _high_discard(state: SkipBoState, me: Seat) -> Move:
    move, cards = _no_move(), discardable(state, me)
    while cards and not move.kind:
        card = highest(numbered(cards)) or WILD
        cards -= unit(card)
        move = _tidy_discard(state, me, card)
    return move


@out_of_line
def _elsewhere(state: SkipBoState, me: Seat, wanted: Move) -> Move:
    if wanted.kind == moves.DISCARD and NO_CARD < wanted.card <= WILD:
        return _tidy_discard(state, me, wanted.card)
    if wanted.kind == moves.PLAY_DISCARD and 0 <= wanted.source < state.rules.discard_piles:
        return _on_any(state, wanted, piles_taking(state, discard_top(me, wanted.source)))
    return _no_move()


def second_choice(state: SkipBoState, wanted: Move) -> Move:
    me = state.seats[state.seat]
    if wanted.kind == moves.PLAY_HAND and NO_CARD < wanted.card <= WILD:
        move = _on_any(state, moves.play_hand(wanted.card, 0), piles_taking(state, wanted.card))
    else:
        move = _elsewhere(state, me, wanted)
    if not move.kind and not moves.ends_turn(wanted):
        move = _numbered_play(state, me)
    return move if move.kind else _high_discard(state, me)
