"""The table as it would be after some plays, for strategies that look ahead within their turn.

A *row* is a small number for each of up to eight piles, a byte each, in one word. A *set of piles* is a
row of FLAG or 0. Neither takes a loop or a branch to search.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulator.skipbo import PLAY_DISCARD, PLAY_HAND, PLAY_PARTNER_DISCARD, WILD, Move, View, as_bits

from ._basics import Mask

FLAG = 16  # above every card
_CARD_BITS, _PILE_BITS = 4, 8
_CARD, _BYTE = (1 << _CARD_BITS) - 1, (1 << _PILE_BITS) - 1
_ONES = 0x0101010101010101
EVERY_PILE = FLAG * _ONES


class Position(NamedTuple):
    """Packed into words, so that a position is copied and never undone."""

    needs: int  # a row of the rank that each build pile needs, and then of no card at all
    wild_tops: int  # the set of build piles that refuse a wild
    hand: int  # how many of each card are held
    cards: Mask  # which
    held: int
    dug: int  # a row of how many cards have left each discard pile
    partner_dug: int


POSITION_FIELDS = len(Position._fields)


def at_pile(value: int, pile: int) -> int:
    return value << _PILE_BITS * pile


def of_pile(row: int, pile: int) -> int:
    return row >> _PILE_BITS * pile & _BYTE


def piles_with(row: int, card: int) -> int:
    return EVERY_PILE - (row ^ card * _ONES) & EVERY_PILE


def leftmost(row: int) -> int:
    """The first pile whose number is not 0, if there is one."""
    return (row - 1 & ~row & (1 << 63) - 1).bit_count() // _PILE_BITS


def rightmost(piles: int) -> int:
    return piles.bit_length() // _PILE_BITS


def present_position(view: View) -> Position:
    needs, wild_tops, hand = _CARD * _ONES, 0, 0
    for pile in range(view.build_piles):
        needs -= at_pile(_CARD - view.needs(pile), pile)
        wild_tops += at_pile(0 if view.rules.wild_on_wild or view.fits(WILD, pile) else FLAG, pile)
    for card in range(1, WILD + 1):
        hand |= view.in_hand(card) << _CARD_BITS * card
    return Position(needs, wild_tops, hand, as_bits(view.hand), view.hand_size(view.me), 0, 0)


def write_position(rows: NDArray[np.int64], row: int, position: Position) -> None:
    cells = rows[row]
    cells[0], cells[1], cells[2], cells[3], cells[4], cells[5], cells[6] = position


def read_position(rows: NDArray[np.int64], row: int) -> Position:
    cells = rows[row]
    return Position(
        int(cells[0]),
        int(cells[1]),
        int(cells[2]),
        int(cells[3]),
        int(cells[4]),
        int(cells[5]),
        int(cells[6]),
    )


def need(position: Position, pile: int) -> int:
    return position.needs >> _PILE_BITS * pile & _CARD


def piles_needing(position: Position, rank: int) -> int:
    return piles_with(position.needs, rank)


def in_hand(position: Position, card: int) -> int:
    return position.hand >> _CARD_BITS * card & _CARD


def takes_wild(position: Position, pile: int) -> bool:
    return position.wild_tops >> _PILE_BITS * pile & FLAG == 0


def dug_from(position: Position, source: int, partner: bool) -> int:
    return of_pile(position.partner_dug if partner else position.dug, source)


def top_of(view: View, position: Position, source: int, partner: bool) -> int:
    """The card showing on one of the player's discard piles, or of their partner's."""
    seat = view.partner if partner else view.me
    return view.discard_card(seat, source, dug_from(position, source, partner))


def rank_after(view: View, rank: int) -> int:
    return 1 if rank == view.rules.top_rank else rank + 1


def steps(view: View, rank: int, target: int) -> int:
    """How many cards take a build pile from needing `rank` to needing `target`."""
    return target - rank + (view.rules.top_rank if target < rank else 0)


def without(position: Position, card: int, count: int) -> Position:
    """The position with one card gone from the hand, or with none."""
    needs, wild_tops, hand, cards, held, dug, partner_dug = position
    cards -= (count & (in_hand(position, card) == 1)) << card
    hand -= count << _CARD_BITS * card
    return Position(needs, wild_tops, hand, cards, held - count, dug, partner_dug)


def card_of(view: View, position: Position, move: Move) -> int:
    """The card that a play takes from the hand or the discards; NO_CARD for a stock play."""
    if move.kind == PLAY_DISCARD or move.kind == PLAY_PARTNER_DISCARD:
        return top_of(view, position, move.source, move.kind == PLAY_PARTNER_DISCARD)
    return move.card


def after(view: View, position: Position, move: Move) -> Position:
    """The position after a play. A stock card counts as numbered, and what it uncovers is unknown."""
    from_hand = int(move.kind == PLAY_HAND)
    needs, wild_tops, hand, cards, held, dug, partner_dug = without(position, move.card, from_hand)
    dug += at_pile(int(move.kind == PLAY_DISCARD), move.source)
    partner_dug += at_pile(int(move.kind == PLAY_PARTNER_DISCARD), move.source)
    rank = need(position, move.target)
    needs += at_pile(rank_after(view, rank) - rank, move.target)
    if not view.rules.wild_on_wild:
        wild_tops &= ~at_pile(FLAG, move.target)
        if card_of(view, position, move) == WILD and rank != view.rules.top_rank:
            wild_tops |= at_pile(FLAG, move.target)
    return Position(needs, wild_tops, hand, cards, held, dug, partner_dug)
