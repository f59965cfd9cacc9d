"""What `champion` keeps of each of its discard piles. Only one that has changed is looked at again."""

from simulator.skipbo import DISCARD, NOBODY, Move, View, ints

from ._position import Position, at_pile, dug_from, leftmost
from ._sight import MOST_PILES, Sight, at, distances, find_run, upper_cards
from ._tables import PILE_ORDER, TOP_DEPTH, row

_STALE = 0x7F  # More cards than can be dug from a pile.
_ALL_STALE = _STALE * 0x0101010101010101


class Discards(Sight):
    aways: int  # a chart of the distances from the player's own stock card
    rival_aways: int
    # As in the position that was laid out last.
    dug: int
    partner_dug: int
    tops = ints(MOST_PILES)
    seconds = ints(MOST_PILES)
    rises = ints(MOST_PILES)  # the distance of the top card from the second
    depth_rows = ints(MOST_PILES)  # of the scorer's weights
    order_rows = ints(MOST_PILES)


def forget_discards(view: View, memory: Discards) -> None:
    memory.dug = _ALL_STALE >> 8 * (8 - view.discard_piles)
    memory.partner_dug = 0 if view.partner == NOBODY else memory.dug


def _lay_pile(view: View, memory: Discards, pile: int, cards: tuple[int, int, int], depth: int) -> None:
    top, second, third = cards
    from_second = distances(view, second)
    find_run(memory, pile, memory.aways, cards)
    memory.tops[pile], memory.seconds[pile], memory.rises[pile] = top, second, min(at(from_second, top), 5)
    memory.depth_rows[pile] = row(TOP_DEPTH, at(memory.rival_aways, top), min(depth, 3 + depth // 3, 7), 0)
    memory.order_rows[pile] = row(PILE_ORDER, at(distances(view, top), second), at(from_second, third), 0)


def _lay_changed(view: View, memory: Discards, position: Position, changed: int, partner: bool) -> None:
    seat, first = (view.partner, view.discard_piles) if partner else (view.me, 0)
    while changed:
        source = leftmost(changed)
        changed &= ~at_pile(_STALE, source)
        dug = dug_from(position, source, partner)
        depth = view.discard_size(seat, source) - dug
        _lay_pile(view, memory, first + source, upper_cards(view, seat, source, dug), depth)


def lay_out(view: View, memory: Discards, position: Position, ending: Move) -> None:
    """The piles as they are in a position, after a discard or a pass."""
    stale = at_pile(_STALE, ending.target) if ending.kind == DISCARD else 0
    _lay_changed(view, memory, position, (memory.dug ^ position.dug) & ~stale, False)
    if view.partner != NOBODY:
        _lay_changed(view, memory, position, memory.partner_dug ^ position.partner_dug, True)
    memory.dug, memory.partner_dug = position.dug | stale, position.partner_dug
    if stale:
        dug = dug_from(position, ending.target, False)
        top, second, _ = upper_cards(view, view.me, ending.target, dug)
        depth = view.discard_size(view.me, ending.target) - dug + 1
        _lay_pile(view, memory, ending.target, (ending.card, top, second), depth)
