"""What `planner` takes in at a glance."""

from typing import NamedTuple

from simulator.skipbo import NOBODY, WILD, View, as_bits

from ._basics import Mask, aim, between, discards_mask, lead, open_cards, partner_of, size


class Glance(NamedTuple):
    needed: Mask
    hand: Mask
    at_hand: Mask  # the hand, and the top two cards of each discard pile
    wilds: int  # those in the hand, and one for each of the two levels that has any
    rival_target: int  # the next player's stock card
    rival_lacks: Mask  # the ranks that their discards do not show
    rival_wilds: int


def glance(view: View) -> Glance:
    hand, tops = as_bits(view.hand), as_bits(open_cards(view, view.me))
    seconds = discards_mask(view, view.me, 1)
    wilds = view.in_hand(WILD) + (tops >> WILD) + (seconds >> WILD)
    target, shown = aim(view, view.next_player), as_bits(open_cards(view, view.next_player))
    return Glance(as_bits(view.needed), hand, hand | tops | seconds, wilds, target, ~shown, shown >> WILD)


def nearest_rank(view: View, outlook: Glance, target: int) -> int:
    """What the build pile needs that is nearest to taking a numbered card. No other pile lacks fewer."""
    rank = target - lead(view, outlook.needed, target)
    return rank + (view.rules.top_rank if rank < 1 else 0)


def gaps_to(view: View, outlook: Glance, rank: int, target: int) -> int:
    """How many hidden cards the next player needs to play `target` on a pile that needs `rank`."""
    if target == WILD:
        return 0
    return max(size(between(view, rank, target) & outlook.rival_lacks) - outlook.rival_wilds, 0)


def gaps(view: View, outlook: Glance, rank: int) -> int:
    """The gaps to the nearest stock card that the next player may play."""
    own = gaps_to(view, outlook, rank, outlook.rival_target)
    if view.partner == NOBODY:
        return own
    return min(own, gaps_to(view, outlook, rank, aim(view, partner_of(view, view.next_player))))
