"""The table as it would be after some plays, for strategies that look ahead within their turn."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulator.skipbo import PLAY_DISCARD, PLAY_HAND, PLAY_PARTNER_DISCARD, WILD, Move, View

_CARD_BITS = 4
_DUG_BITS = 7


class Position(NamedTuple):
    """Rows of small numbers are packed into words, so that a position is copied and never undone."""

    needs: int  # the rank that each build pile needs
    wild_tops: int  # a bit for each build pile that refuses a wild
    hand: int  # how many of each card are held
    held: int
    dug: int  # how many cards have left each discard pile
    partner_dug: int


POSITION_FIELDS = len(Position._fields)


def present_position(view: View) -> Position:
    needs = wild_tops = hand = 0
    for pile in range(view.build_piles):
        needs += view.needs(pile) << _CARD_BITS * pile
        wild_tops += (0 if view.fits(WILD, pile) else 1) << pile
    for card in range(1, WILD + 1):
        hand += view.in_hand(card) << _CARD_BITS * card
    return Position(needs, wild_tops, hand, view.hand_size(view.me), 0, 0)


def write_position(rows: NDArray[np.int64], row: int, position: Position) -> None:
    for field in range(POSITION_FIELDS):
        rows[row, field] = position[field]


def read_position(rows: NDArray[np.int64], row: int) -> Position:
    cells = rows[row]
    return Position(int(cells[0]), int(cells[1]), int(cells[2]), int(cells[3]), int(cells[4]), int(cells[5]))


def need(position: Position, pile: int) -> int:
    return position.needs >> _CARD_BITS * pile & (1 << _CARD_BITS) - 1


def in_hand(position: Position, card: int) -> int:
    return position.hand >> _CARD_BITS * card & (1 << _CARD_BITS) - 1


def takes_wild(position: Position, pile: int) -> bool:
    return position.wild_tops >> pile & 1 == 0


def dug_from(position: Position, source: int, partner: bool) -> int:
    return (position.partner_dug if partner else position.dug) >> _DUG_BITS * source & (1 << _DUG_BITS) - 1


def top_of(view: View, position: Position, source: int, partner: bool) -> int:
    """The card showing on one of the player's discard piles, or of their partner's."""
    return view.discard_card(
        view.partner if partner else view.me, source, dug_from(position, source, partner)
    )


def rank_after(view: View, rank: int) -> int:
    return 1 if rank == view.rules.top_rank else rank + 1


def steps(view: View, rank: int, target: int) -> int:
    """How many cards take a build pile from needing `rank` to needing `target`."""
    return target - rank + (view.rules.top_rank if target < rank else 0)


def without(position: Position, card: int) -> Position:
    """The position with one card gone from the hand."""
    needs, wild_tops, hand, held, dug, partner_dug = position
    return Position(needs, wild_tops, hand - (1 << _CARD_BITS * card), held - 1, dug, partner_dug)


def card_of(view: View, position: Position, move: Move) -> int:
    """The card that a play takes from the hand or the discards; NO_CARD for a stock play."""
    if move.kind in (PLAY_DISCARD, PLAY_PARTNER_DISCARD):
        return top_of(view, position, move.source, move.kind == PLAY_PARTNER_DISCARD)
    return move.card


def after(view: View, position: Position, move: Move) -> Position:
    """The position after a play. A stock card counts as numbered, and what it uncovers is unknown."""
    needs, wild_tops, hand, held, dug, partner_dug = position
    from_hand = int(move.kind == PLAY_HAND)
    hand, held = hand - (from_hand << _CARD_BITS * move.card), held - from_hand
    dug += int(move.kind == PLAY_DISCARD) << _DUG_BITS * move.source
    partner_dug += int(move.kind == PLAY_PARTNER_DISCARD) << _DUG_BITS * move.source
    rank = need(position, move.target)
    needs += rank_after(view, rank) - rank << _CARD_BITS * move.target
    wild_tops &= ~(1 << move.target)
    if not view.rules.wild_on_wild and card_of(view, position, move) == WILD and rank != view.rules.top_rank:
        wild_tops |= 1 << move.target
    return Position(needs, wild_tops, hand, held, dug, partner_dug)
