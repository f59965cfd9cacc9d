"""A depth-first walk through the plays of one turn, from the hand and the discard piles."""

from simulator.skipbo import NO_CARD, NOBODY, WILD, Move, View, ints, play_discard, play_hand

from ._plan import LONGEST_PLAN, MOVE_FIELDS, Plan, read_move, write_move
from ._position import Position, after, in_hand, need, takes_wild, top_of

_MOST_WAITING = 160
DEEPEST = LONGEST_PLAN - 1  # Leaves room in a plan for a stock play.


class Search(Plan):
    depth: int  # how many plays lead to the position being looked at
    line = ints(DEEPEST, MOVE_FIELDS)  # those plays
    trail = ints(DEEPEST, len(Position._fields))  # the position before each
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
    row = memory.trail[memory.depth]
    row[0], row[1], row[2], row[3], row[4], row[5] = position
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
    """Makes the next waiting play, and returns the position that it leads to."""
    memory.waiting -= 1
    depth, move = int(memory.waiting_depths[memory.waiting]), read_move(memory.waiting_plays, memory.waiting)
    write_move(memory.line, depth, move)
    memory.depth = depth + 1
    row = memory.trail[depth]
    before = Position(int(row[0]), int(row[1]), int(row[2]), int(row[3]), int(row[4]), int(row[5]))
    return after(view, before, move)


def adopt_line(memory: Search) -> int:
    """Copies the plays that lead here into the plan, and returns how many there are."""
    for step in range(memory.depth):
        write_move(memory.plan, step, read_move(memory.line, step))
    return memory.depth


def write_emptying(view: View, memory: Search, position: Position, limit: int) -> int:
    """Plans the first plays found that empty the hand. Returns how many: 0 if `limit` positions show none."""
    memory.depth = memory.waiting = 0
    for _ in range(limit):
        branch(view, memory, position)
        if not memory.waiting:
            break
        position = advance(view, memory)
        if not position.held:
            return adopt_line(memory)
    return 0
