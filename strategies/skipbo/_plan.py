"""Several moves, found at once and made one by one.

A *walk* finds them by going depth first through the plays of one turn, from the hand and the discard piles.
"""

from typing import NamedTuple

from simulator.skipbo import NOBODY, WILD, Memory, Move, View, ints, play_discard, play_hand

from ._position import FLAG, Position, at_pile, leftmost, need, of_pile, piles_needing, rightmost, top_of

LONGEST_PLAN = 48
MOVE_BITS = 32
_BYTE = 0xFF
_MOST_WAITING = 160
_STACK = 512  # With room for one more branch. A power of two, so that a mask serves as the range check.
_WILD_BIT = 1 << MOVE_BITS
DEEPEST = LONGEST_PLAN - 1  # Leaves room in a plan for a stock play.


class MovePlan(Memory):
    plan = ints(LONGEST_PLAN)  # of packed moves
    planned: int
    played: int
    began_at: int  # `view.moves_made` at the plan's first move


def pack(move: Move) -> int:
    return move.kind | move.card << 8 | move.source << 16 | move.target << 24


def unpack(word: int) -> Move:
    return Move(word & _BYTE, word >> 8 & _BYTE, word >> 16 & _BYTE, word >> 24 & _BYTE)


def begin(view: View, memory: MovePlan, length: int) -> Move:
    """Commits to the first `length` moves of `memory.plan`, and returns the first."""
    memory.planned, memory.played, memory.began_at = length, 0, view.moves_made
    return next_move(memory)


def next_move(memory: MovePlan) -> Move:
    memory.played += 1
    return unpack(int(memory.plan[memory.played - 1]))


def under_way(view: View, memory: MovePlan) -> bool:
    """Whether a plan has moves left. A slip, or a move chosen by another strategy, ends it."""
    if (
        memory.played < memory.planned
        and view.moves_made == memory.began_at + memory.played
        and view.last_move == unpack(int(memory.plan[memory.played - 1]))
    ):
        return True
    memory.planned = 0
    return False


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
