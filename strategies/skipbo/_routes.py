"""Routes: runs of plays that bring one build pile up to a chosen rank."""

from simulator.skipbo import (
    NOBODY,
    PASS,
    PLAY_DISCARD,
    PLAY_PARTNER_DISCARD,
    WILD,
    Move,
    View,
    pass_turn,
    play_discard,
    play_hand,
)

from ._plan import MovePlan, pack
from ._position import at_pile, leftmost, of_pile, piles_with, rank_after

NO_ROUTE = 99  # More wilds than any route can cost.


def _tops(view: View, seat: int) -> int:
    row = 0
    for source in range(0 if seat == NOBODY else view.discard_piles):
        row |= at_pile(view.discard_top(seat, source), source)
    return row


def _dig(view: View, seat: int, tops: int, dug: int, source: int, dig: bool) -> tuple[int, int]:
    """The rows of a seat's discard tops and of the cards dug, once a top is played."""
    under = view.discard_card(seat, source, of_pile(dug, source) + 1) * dig
    return tops + at_pile(under - of_pile(tops, source), source), dug + at_pile(1, source)


def _shown(tops: int, partner_tops: int, card: int, pile: int) -> Move:
    """Plays a card from the leftmost discard pile that shows it, the partner's last; or passes."""
    if piles_with(tops, card):
        return play_discard(leftmost(piles_with(tops, card)), pile)
    if piles_with(partner_tops, card):
        return play_discard(leftmost(piles_with(partner_tops, card)), pile, True)
    return pass_turn()


def write_route(view: View, memory: MovePlan, pile: int, length: int, dig: bool) -> int:
    """Writes `length` plays onto a pile into the plan, and returns the wilds spent, or NO_ROUTE.

    Each step takes a numbered discard, else a numbered hand card, a hand wild, a wild discard.
    """
    tops, partner_tops = _tops(view, view.me), _tops(view, view.partner)
    rank, takes_wild, held_wilds = view.needs(pile), view.fits(WILD, pile), view.in_hand(WILD)
    dug = partner_dug = wilds = 0
    for step in range(length):
        move, is_wild = _shown(tops, partner_tops, rank, pile), False
        if move.kind == PASS and view.in_hand(rank):
            move = play_hand(rank, pile)
        elif move.kind == PASS:
            move = play_hand(WILD, pile) if wilds < held_wilds else _shown(tops, partner_tops, WILD, pile)
            if move.kind == PASS or not takes_wild:
                return NO_ROUTE
            wilds, is_wild = wilds + 1, True
        if move.kind == PLAY_DISCARD:
            tops, dug = _dig(view, view.me, tops, dug, move.source, dig)
        elif move.kind == PLAY_PARTNER_DISCARD:
            partner_tops, partner_dug = _dig(view, view.partner, partner_tops, partner_dug, move.source, dig)
        memory.plan[step] = pack(move)
        takes_wild = view.rules.wild_on_wild or not is_wild or rank == view.rules.top_rank
        rank = rank_after(view, rank)
    return wilds
