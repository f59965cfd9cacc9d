"""Sets of cards with one bit for each card. Unlike a `CardSet`, a mask can be counted and shifted."""

from simulator.skipbo import NOBODY, WILD, View

from ._basics import partner_of

Mask = int

_CARDS = (2 << WILD) - 1


def size(mask: Mask) -> int:
    return (mask & _CARDS).bit_count()


def highest_in(mask: Mask) -> int:
    return (mask & _CARDS | 1).bit_length() - 1


def lowest_in(mask: Mask) -> int:
    return highest_in(mask & -mask)


def all_ranks(view: View) -> Mask:
    return (2 << view.rules.top_rank) - 2


def between(view: View, rank: int, target: int) -> Mask:
    """The ranks that take a build pile from needing `rank` to needing `target`."""
    return (1 << target) - (1 << rank) + (all_ranks(view) if target < rank else 0)


def following(view: View, mask: Mask) -> Mask:
    """The rank after each rank of a mask."""
    ranks = mask & all_ranks(view)
    return (ranks << 1 | ranks >> view.rules.top_rank - 1 & 2) & all_ranks(view)


def reach(view: View, reached: Mask, cards: Mask) -> Mask:
    """The ranks that build piles can be brought to need with these cards."""
    # Adding 1 at the start of a run of cards carries to its end. Two laps let a run pass the top rank.
    top_rank, ranks = view.rules.top_rank, all_ranks(view)
    laps = (cards & ranks) | (cards & ranks) << top_rank
    swept = (laps + (reached & laps)) ^ laps
    return (reached | swept | swept >> top_rank | swept >> 2 * top_rank) & ranks


def lead(view: View, needed: Mask, card: int) -> int:
    """The fewest plays before a numbered card fits."""
    top_rank = view.rules.top_rank
    turned = (needed | needed << top_rank) >> card & all_ranks(view)  # with the card as the top rank
    return top_rank - highest_in(turned)


def discards_mask(view: View, seat: int, depth: int) -> Mask:
    """The cards `depth` places down the discard piles that a seat may play from."""
    mask = 0
    for source in range(view.discard_piles):
        mask |= 1 << view.discard_card(seat, source, depth)
        if view.partner != NOBODY:
            mask |= 1 << view.discard_card(partner_of(view, seat), source, depth)
    return mask
