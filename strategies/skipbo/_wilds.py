"""Where a wild may be worth playing. Most of a full search would go on wilds that lead nowhere.

Each test is hopeful: it takes any card near the top of a discard pile to be at hand.
"""

from simulator.skipbo import NO_CARD, NOBODY, WILD, View

from ._basics import Mask, all_ranks, between, drawable, following, partner_of, reach, size
from ._position import EVERY_PILE, FLAG, Position, at_pile, in_hand, need, rank_after
from ._sight import Sight, at

_DEPTH = 4
_SAFE_GAPS = 4  # The next player seldom holds this many of the right cards.


class Means(Sight):
    near: Mask  # the cards near the top of the discards
    near_wilds: int
    may_stall: bool  # unless it plays something, even a wild for nothing


def count_means(view: View, memory: Means) -> None:
    near = wilds = 0
    for owner in range(1 if view.partner == NOBODY else 2):
        seat = partner_of(view, view.me) if owner else view.me
        for source in range(view.discard_piles):
            for depth in range(_DEPTH):
                card = view.discard_card(seat, source, depth)
                near, wilds = near | 1 << card, wilds + (card == WILD)
    memory.near, memory.near_wilds = near, wilds
    memory.may_stall = not view.discardable and drawable(view) == 0


def _reaches(view: View, rank: int, target: int, cards: Mask, wilds: int) -> bool:
    return (target > NO_CARD) & (target < WILD) & (size(between(view, rank, target) & ~cards) <= wilds)


def towards_stock(view: View, memory: Means, position: Position, most_wilds: int) -> int:
    """The set of build piles that may be brought to take a stock card."""
    cards, wilds = position.cards | memory.near, min(in_hand(position, WILD) + memory.near_wilds, most_wilds)
    piles = 0
    for pile in range(view.build_piles):
        rank = need(position, pile)
        may = _reaches(view, rank, view.stock_top(view.me), cards, wilds)
        if view.partner != NOBODY:
            may |= _reaches(view, rank, view.stock_top(view.partner), cards, wilds)
        piles |= at_pile(FLAG * may, pile)
    return piles


def towards_block(view: View, memory: Means, position: Position, most_wilds: int) -> int:
    """The set of build piles that a wild may help to take past the next player's stock card."""
    target, cards = memory.rival_target, position.cards | memory.near
    wilds, piles = min(in_hand(position, WILD) + memory.near_wilds, most_wilds), 0
    for pile in range(view.build_piles * (NO_CARD < target < WILD)):
        rank = need(position, pile)
        missing = (between(view, rank, target) | 1 << target) & ~cards | 1 << rank
        is_threat = (at(memory.rival_gaps, rank) < _SAFE_GAPS) & (position.cards >> rank & 1 == 0)
        piles |= at_pile(FLAG * (is_threat & (size(missing) <= wilds)), pile)
    return piles


def towards_new_hand(view: View, memory: Means, position: Position, most_wilds: int) -> int:
    """The set of build piles on which a wild may help to play out the hand."""
    hand, cards = position.cards & all_ranks(view), position.cards | memory.near
    held_wilds = in_hand(position, WILD)
    wilds = min(held_wilds + memory.near_wilds, most_wilds)
    if not view.rules.refill or held_wilds > wilds:
        return 0
    if not hand:
        return EVERY_PILE
    needed = piles = 0
    for pile in range(view.build_piles):
        needed |= 1 << need(position, pile)
    for pile in range(view.build_piles):
        rank = need(position, pile)
        freed = reach(view, 1 << rank_after(view, rank), cards)
        others = reach(view, needed, cards)
        for _ in range(wilds - 1):
            freed = reach(view, freed | following(view, freed), cards)
            others = reach(view, others | following(view, others), cards)
        helps = (hand >> rank & 1 == 0) & (hand & freed != 0) & (hand & ~(freed | others) == 0)
        piles |= at_pile(FLAG * helps, pile)
    return piles
