"""A depth-first walk through the plays of one turn, from the hand and the discard piles."""

from simulator.skipbo import NO_CARD, NOBODY, WILD, Move, View, ints, play_discard, play_hand

from ._plan import LONGEST_PLAN, MOVE_FIELDS, Plan, read_move, write_move
from ._position import (
    POSITION_FIELDS,
    Position,
    after,
    in_hand,
    need,
    read_position,
    takes_wild,
    top_of,
    write_position,
)

_MOST_WAITING = 160
DEEPEST = LONGEST_PLAN - 1  # Leaves room in a plan for a stock play.


class Search(Plan):
    depth: int  # how many plays lead to the position being looked at
    trail = ints(DEEPEST, POSITION_FIELDS)  # the position before each
    waiting: int  # the size of the stack of plays still to try
    waiting_plays = ints(_MOST_WAITING, MOVE_FIELDS)
    waiting_depths = ints(_MOST_WAITING)


def _offer(memory: Search, move: Move) -> None:
    if memory.waiting < _MOST_WAITING:
        write_move(memory.waiting_plays, memory.waiting, move)
        memory.waiting_depths[memory.waiting] = memory.depth
        memory.waiting += 1


def distinct_piles(view: View, position: Position) -> tuple[int, int]:
    """As bits: the leftmost pile that needs each rank, and the leftmost that takes a wild for each."""
    piles = ranks = wild_piles = wild_ranks = 0
    for pile in range(view.build_piles):
        rank = need(position, pile)
        piles |= (~ranks >> rank & 1) << pile
        ranks |= 1 << rank
        if takes_wild(position, pile):
            wild_piles |= (~wild_ranks >> rank & 1) << pile
            wild_ranks |= 1 << rank
    return piles, wild_piles


def branch(view: View, memory: Search, position: Position) -> None:
    """Stacks the plays from here, to be tried in this order: numbered hand cards, discards, hand wilds."""
    if memory.depth == DEEPEST:
        return
    write_position(memory.trail, memory.depth, position)
    piles, wild_piles = distinct_piles(view, position)
    last = view.build_piles - 1
    if in_hand(position, WILD):
        for pile in range(last, -1, -1):
            if wild_piles >> pile & 1:
                _offer(memory, play_hand(WILD, pile))
    for owner in range(0 if view.partner == NOBODY else 1, -1, -1):
        for source in range(view.discard_piles - 1, -1, -1):
            card = top_of(view, position, source, owner == 1)
            for pile in range(last if card != NO_CARD else -1, -1, -1):
                if (wild_piles if card == WILD else piles * (need(position, pile) == card)) >> pile & 1:
                    _offer(memory, play_discard(source, pile, owner == 1))
    for pile in range(last, -1, -1):
        if piles >> pile & 1 and in_hand(position, need(position, pile)):
            _offer(memory, play_hand(need(position, pile), pile))


def advance(view: View, memory: Search) -> Position:
    """Makes the next waiting play and returns the new position. `memory.plan` holds the plays to it."""
    memory.waiting -= 1
    depth, move = int(memory.waiting_depths[memory.waiting]), read_move(memory.waiting_plays, memory.waiting)
    write_move(memory.plan, depth, move)
    memory.depth = depth + 1
    return after(view, read_position(memory.trail, depth), move)
