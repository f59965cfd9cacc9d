"""The positions that `champion` can play its way to before anything unknown is turned up."""

from simulator.skipbo import NO_PILE, NOBODY, WILD, View, ints

from ._features import NEW_HAND, NEW_STOCK_CARD, TO_DISCARD
from ._plan import MOVE_FIELDS, read_move, write_move
from ._position import POSITION_FIELDS, Position, card_of, in_hand, need, read_position, write_position
from ._search import DEEPEST, Search, advance, branch, distinct_piles

MOST_POSITIONS = 400
_SLOTS = 1021  # A prime, well above MOST_POSITIONS.


class Lines(Search):
    # The positions found, each with the play that led to it from its parent. Number 0 is the present one.
    found: int
    positions = ints(MOST_POSITIONS, POSITION_FIELDS)
    plays = ints(MOST_POSITIONS, MOVE_FIELDS)
    parents = ints(MOST_POSITIONS)
    phases = ints(MOST_POSITIONS)
    wilds_spent = ints(MOST_POSITIONS)
    wild_piles = ints(MOST_POSITIONS)  # where the latest of those went
    stock_cost: int  # the fewest wilds that reach a stock card
    ancestors = ints(DEEPEST + 1)  # the positions on the line being followed
    # A hash table of the positions. A slot is empty unless it was filled in this search.
    searches: int
    slot_searches = ints(_SLOTS)
    slot_positions = ints(_SLOTS)
    heights = ints(MOST_POSITIONS)


def _heights(view: View, position: Position) -> int:
    """A tally of the ranks needed, the same for any order of the build piles. A wild top counts 10."""
    tally = 0
    for pile in range(view.build_piles):
        tally += 1 + 9 * (position.wild_tops >> pile & 1) << 5 * (need(position, pile) - 1)
    return tally


def _is_new(view: View, memory: Lines, position: Position) -> bool:
    """Adds a position to the hash table, unless other plays have led to it."""
    heights = _heights(view, position)
    slot = (heights + 7 * position.hand + 5 * position.dug + 3 * position.partner_dug) % _SLOTS
    while memory.slot_searches[slot] == memory.searches:
        number = int(memory.slot_positions[slot])
        other = read_position(memory.positions, number)
        same_cards = other.hand == position.hand and other.dug == position.dug
        if same_cards and other.partner_dug == position.partner_dug and memory.heights[number] == heights:
            return False
        slot = (slot + 1) % _SLOTS
    memory.slot_searches[slot], memory.slot_positions[slot] = memory.searches, memory.found
    memory.heights[memory.found] = heights
    return True


def stock_piles(view: View, position: Position, partner: bool) -> int:
    """As bits, the distinct build piles that take a stock card."""
    card, found = view.stock_top(view.partner if partner else view.me), 0
    for pile in range(view.build_piles):
        found |= int((need(position, pile) == card) | (card == WILD)) << pile
    if not found:
        return 0
    piles, wild_piles = distinct_piles(view, position)
    return found & (wild_piles if card == WILD else piles)


def _phase_at(view: View, position: Position) -> int:
    """How a line that stops at a position ends. A stock card that fits is always played."""
    if view.rules.refill and view.hand and not position.held:
        return NEW_HAND
    if stock_piles(view, position, False) or (view.partner != NOBODY and stock_piles(view, position, True)):
        return NEW_STOCK_CARD
    return TO_DISCARD


def _visit(view: View, memory: Lines, position: Position) -> None:
    """Lists the position that the search has just come to, unless it is known or too wasteful."""
    number, depth, wilds, wild_pile = memory.found, memory.depth, 0, NO_PILE
    if depth:
        parent, move = int(memory.ancestors[depth - 1]), read_move(memory.plan, depth - 1)
        wilds, wild_pile = int(memory.wilds_spent[parent]), int(memory.wild_piles[parent])
        if card_of(view, read_position(memory.positions, parent), move) == WILD:
            # A second wild on another pile is worth a look only if it may empty the hand.
            if wilds and wild_pile != move.target and position.held > in_hand(position, WILD) + 1:
                return
            wilds, wild_pile = wilds + 1, move.target
        memory.parents[number] = parent
        write_move(memory.plays, number, move)
    if wilds > memory.stock_cost or not _is_new(view, memory, position):
        return
    write_position(memory.positions, number, position)
    phase = _phase_at(view, position)
    memory.ancestors[depth], memory.phases[number] = number, phase
    memory.wilds_spent[number], memory.wild_piles[number] = wilds, wild_pile
    memory.found += 1
    if phase == NEW_STOCK_CARD:
        memory.stock_cost = wilds
    if phase != NEW_HAND:
        branch(view, memory, position)


def explore(view: View, memory: Lines, position: Position, limit: int) -> None:
    """Lists up to `limit` positions, depth first."""
    memory.searches += 1
    memory.found = memory.depth = memory.waiting = 0
    memory.stock_cost = DEEPEST + 1
    while True:
        _visit(view, memory, position)
        if not memory.waiting or memory.found == limit:
            return
        position = advance(view, memory)


def write_line(memory: Lines, number: int) -> int:
    """Plans the plays that lead to a position, and returns how many there are."""
    length, ancestor = 0, number
    while ancestor:
        length, ancestor = length + 1, int(memory.parents[ancestor])
    for step in range(length - 1, -1, -1):
        write_move(memory.plan, step, read_move(memory.plays, number))
        number = int(memory.parents[number])
    return length
