"""Sets of cards with one bit for each card. Unlike a `CardSet`, a mask can be counted and shifted."""

import numpy as np

from simulator.skipbo import NOBODY, WILD, View

from ._basics import partner_of

Mask = int

_SIZES = np.bitwise_count(np.arange(2 << WILD))
_HIGHEST = np.repeat(np.arange(WILD + 1, dtype=np.uint8), [2, *(1 << bit for bit in range(1, WILD + 1))])


def size(mask: Mask) -> int:
    return int(_SIZES[mask & (2 << WILD) - 1])


def highest_in(mask: Mask) -> int:
    return int(_HIGHEST[mask & (2 << WILD) - 1])


def all_ranks(view: View) -> Mask:
    return (2 << view.rules.top_rank) - 2


def between(view: View, rank: int, target: int) -> Mask:
    """The ranks that take a build pile from needing `rank` to needing `target`."""
    return (1 << target) - (1 << rank) + (all_ranks(view) if target < rank else 0)


def following(view: View, mask: Mask) -> Mask:
    """The rank after each rank of a mask."""
    ranks = mask & all_ranks(view)
    return (ranks << 1 | ranks >> view.rules.top_rank - 1 & 2) & all_ranks(view)


def needed_mask(view: View) -> Mask:
    mask = 0
    for pile in range(view.build_piles):
        mask |= 1 << view.needs(pile)
    return mask


def hand_mask(view: View) -> Mask:
    mask = 0
    for card in range(1, WILD + 1):
        mask |= min(view.in_hand(card), 1) << card
    return mask


def discards_mask(view: View, seat: int, depth: int) -> Mask:
    """The cards `depth` places down the discard piles that a seat may play from."""
    mask = 0
    for source in range(view.discard_piles):
        mask |= 1 << view.discard_card(seat, source, depth)
        if view.partner != NOBODY:
            mask |= 1 << view.discard_card(partner_of(view, seat), source, depth)
    return mask
