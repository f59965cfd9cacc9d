"""Routes: runs of plays that bring one build pile up to a chosen rank."""

from simulator.skipbo import (
    NOBODY,
    PASS,
    WILD,
    Move,
    View,
    pass_turn,
    play_discard,
    play_hand,
)

from ._plan import Plan, write_move
from ._position import Position, after, dug_from, in_hand, need, present_position, takes_wild, top_of

NO_ROUTE = 99  # More wilds than any route can cost.


def from_discards(view: View, position: Position, card: int, pile: int, dig: bool) -> Move:
    """Plays a card from the leftmost discard pile that shows it, the partner's last; or passes."""
    for owner in range(1 if view.partner == NOBODY else 2):
        partner = owner == 1
        for source in range(view.discard_piles):
            if top_of(view, position, source, partner) == card and (
                dig or not dug_from(position, source, partner)
            ):
                return play_discard(source, pile, partner)
    return pass_turn()


def write_route(view: View, memory: Plan, pile: int, length: int, dig: bool) -> int:
    """Writes `length` plays onto a pile into the plan, and returns the wilds spent, or NO_ROUTE.

    Each step takes a numbered discard, else a numbered hand card, a hand wild, a wild discard.
    """
    position, wilds = present_position(view), 0
    for step in range(length):
        rank = need(position, pile)
        move = from_discards(view, position, rank, pile, dig)
        if move.kind == PASS and in_hand(position, rank):
            move = play_hand(rank, pile)
        elif move.kind == PASS:
            wilds += 1
            held = in_hand(position, WILD)
            move = play_hand(WILD, pile) if held else from_discards(view, position, WILD, pile, dig)
            if move.kind == PASS or not takes_wild(position, pile):
                return NO_ROUTE
        write_move(memory.plan, step, move)
        position = after(view, position, move)
    return wilds
