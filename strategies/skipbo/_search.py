"""A depth-first walk through the plays of one turn, from the hand and the discard piles."""

from typing import NamedTuple

from simulator.skipbo import NOBODY, WILD, Move, View, ints, play_discard, play_hand

from ._plan import LONGEST_PLAN, MOVE_BITS, MovePlan, pack, unpack
from ._position import FLAG, Position, at_pile, leftmost, need, of_pile, piles_needing, rightmost, top_of

_MOST_WAITING = 160
_STACK = 512  # With room for one more branch. A power of two, so that a mask serves as the range check.
_WILD_BIT = 1 << MOVE_BITS
DEEPEST = LONGEST_PLAN - 1  # Leaves room in a plan for a stock play.


class Walk(MovePlan):
    waiting: int  # the size of the stack of plays still to try
    stack = ints(_STACK)


class Onto(NamedTuple):
    """The sets of build piles to try."""

    numbered: int
    wild: int


def wild_piles(view: View, position: Position, among: int) -> int:
    """The set of the leftmost pile that takes a wild for each rank."""
    piles = ranks = 0
    for pile in range(view.build_piles):
        rank = need(position, pile)
        takes = int(of_pile(among & ~position.wild_tops, pile) != 0)
        piles |= at_pile(FLAG * (takes & ~ranks >> rank), pile)
        ranks |= takes << rank
    return piles


def _offer(memory: Walk, waiting: int, entry: int, fits: bool) -> int:
    """It is written whether it fits or not, which a processor could not guess."""
    memory.stack[waiting & _STACK - 1] = entry
    return waiting + fits


def _offer_wild(memory: Walk, waiting: int, entry: int, piles: int) -> int:
    while piles:
        pile = rightmost(piles)
        piles -= at_pile(FLAG, pile)
        waiting = _offer(memory, waiting, entry | pack(Move(0, 0, 0, pile)) | _WILD_BIT, True)
    return waiting


def _offer_discards(
    view: View, memory: Walk, waiting: int, position: Position, mark: int, onto: Onto, partner: bool
) -> int:
    for source in range(view.discard_piles - 1, -1, -1):
        card = top_of(view, position, source, partner)
        if card == WILD:
            waiting = _offer_wild(memory, waiting, mark | pack(play_discard(source, 0, partner)), onto.wild)
        piles = piles_needing(position, card) & onto.numbered
        entry = mark | pack(play_discard(source, leftmost(piles), partner))
        waiting = _offer(memory, waiting, entry, piles != 0)
    return waiting


def branch(view: View, memory: Walk, position: Position, origin: int, onto: Onto) -> None:
    """Stacks the plays from here, to be tried in this order: numbered hand cards, discards, hand wilds.

    Of build piles that need the same rank, only the leftmost is tried.
    """
    waiting, mark = memory.waiting, origin << MOVE_BITS + 1
    if position.cards >> WILD:
        waiting = _offer_wild(memory, waiting, mark | pack(play_hand(WILD, 0)), onto.wild)
    if view.partner != NOBODY:
        waiting = _offer_discards(view, memory, waiting, position, mark, onto, True)
    waiting = _offer_discards(view, memory, waiting, position, mark, onto, False)
    for pile in range(view.build_piles - 1, -1, -1):
        rank = need(position, pile)
        piles = piles_needing(position, rank) & onto.numbered
        fits = (piles & -piles == at_pile(FLAG, pile)) & (position.cards >> rank & 1 == 1)
        waiting = _offer(memory, waiting, mark | pack(play_hand(rank, pile)), fits)
    memory.waiting = min(waiting, _MOST_WAITING)


def next_play(memory: Walk) -> tuple[Move, bool, int]:
    """The move, whether it plays a wild, and the `origin` that `branch` was given for it."""
    memory.waiting -= 1
    entry = int(memory.stack[memory.waiting & _STACK - 1])
    return unpack(entry), entry & _WILD_BIT != 0, entry >> MOVE_BITS + 1
