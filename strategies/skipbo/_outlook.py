"""What `planner` takes in at a glance."""

from typing import NamedTuple

from simulator.skipbo import NOBODY, WILD, View

from ._basics import aim, partner_of
from ._masks import Mask, between, discards_mask, hand_mask, needed_mask, size


class Outlook(NamedTuple):
    needed: Mask
    hand: Mask
    at_hand: Mask  # the hand, and the top two cards of each discard pile
    wilds: int  # those in the hand, and one for each of the two levels that has any
    rival_target: int  # the next player's stock card
    rival_lacks: Mask  # the ranks that their discards do not show
    rival_wilds: int


def glance(view: View) -> Outlook:
    hand, tops, seconds = hand_mask(view), discards_mask(view, view.me, 0), discards_mask(view, view.me, 1)
    wilds = view.in_hand(WILD) + (tops >> WILD) + (seconds >> WILD)
    target, shown = aim(view, view.next_player), discards_mask(view, view.next_player, 0)
    return Outlook(needed_mask(view), hand, hand | tops | seconds, wilds, target, ~shown, shown >> WILD)


def gaps_to(view: View, outlook: Outlook, rank: int, target: int) -> int:
    """How many hidden cards the next player needs to play `target` on a pile that needs `rank`."""
    if target == WILD:
        return 0
    return max(size(between(view, rank, target) & outlook.rival_lacks) - outlook.rival_wilds, 0)


def gaps(view: View, outlook: Outlook, rank: int) -> int:
    """The gaps to the nearest stock card that the next player may play."""
    own = gaps_to(view, outlook, rank, outlook.rival_target)
    if view.partner == NOBODY:
        return own
    return min(own, gaps_to(view, outlook, rank, aim(view, partner_of(view, view.next_player))))
