"""The positions that `champion` can play its way to before anything unknown is turned up."""

from simulator.skipbo import NOBODY, WILD, View, ints

from ._network import NEW_HAND, NEW_STOCK_CARD, TO_DISCARD
from ._plan import DEEPEST, Onto, Walk, branch, next_play, pack, wild_piles
from ._position import (
    EVERY_PILE,
    FLAG,
    POSITION_FIELDS,
    Position,
    after,
    at_pile,
    need,
    piles_needing,
    read_position,
    takes_wild,
    write_position,
)
from ._wilds import Means, towards_block, towards_new_hand, towards_stock

MOST_POSITIONS = 400
_ROOM = 512  # Powers of two, so that a mask takes the place of a range check.
_SLOTS = 1024
_MIXER = 0x13C6EF37  # odd, and too small for a product to overflow
WILDS_TO_STOP = 2  # The most that a line may spend if it gains no stock card and no new hand.
NO_WAY = DEEPEST + 1  # More wilds than any line can spend.


class Lines(Walk, Means):
    # The positions found, each with the play that led to it from its parent. Number 0 is the present one.
    found: int
    positions = ints(_ROOM, POSITION_FIELDS)
    plays = ints(_ROOM)
    parents = ints(_ROOM)
    depths = ints(_ROOM)
    phases = ints(_ROOM)
    wilds_spent = ints(_ROOM)
    wild_piles = ints(_ROOM)  # the set of those that they went on
    blocks = ints(_ROOM)  # whether one of those was then taken past the next player's stock card
    heights = ints(_ROOM)
    stock_cost: int  # the fewest wilds that reach a stock card
    # A hash table of the positions, which are counted on from search to search so that it needs no clearing.
    found_before: int
    slots = ints(_SLOTS)


def _height(position: Position, pile: int) -> int:
    """Summed, these are a tally of the ranks needed, the same for any order of the build piles."""
    return (1 if takes_wild(position, pile) else 10) << 5 * (need(position, pile) - 1)


def _is_new(memory: Lines, position: Position, heights: int) -> bool:
    """Adds a position to the hash table, unless other plays have led to it."""
    key = heights + 7 * position.hand + 5 * position.dug + 3 * position.partner_dug
    slot = ((key ^ key >> 32) & 0xFFFFFFFF) * _MIXER >> 22
    while memory.slots[slot & _SLOTS - 1] > memory.found_before:
        number = int(memory.slots[slot & _SLOTS - 1]) - memory.found_before - 1 & _ROOM - 1
        other = read_position(memory.positions, number)
        same_cards = other.hand == position.hand and other.dug == position.dug
        if same_cards and other.partner_dug == position.partner_dug and memory.heights[number] == heights:
            return False
        slot += 1
    memory.slots[slot & _SLOTS - 1] = memory.found_before + memory.found + 1
    return True


def stock_piles(view: View, position: Position, partner: bool) -> int:
    """The set of the distinct build piles that take a stock card."""
    card = view.stock_top(view.partner if partner else view.me)
    if card == WILD:
        return wild_piles(view, position, EVERY_PILE)
    piles = piles_needing(position, card)
    return piles & -piles


def _phase_at(view: View, position: Position) -> int:
    """How a line that stops at a position ends. A stock card that fits is always played."""
    if not position.held and view.rules.refill and view.hand:
        return NEW_HAND
    if stock_piles(view, position, False) or (view.partner != NOBODY and stock_piles(view, position, True)):
        return NEW_STOCK_CARD
    return TO_DISCARD


def _onto(view: View, memory: Lines, position: Position, wilds: int, route: int) -> Onto:
    """`route` is the set of piles that a route may go on, or 0 in a search of all lines."""
    spare = memory.stock_cost - wilds
    if route:
        piles = route & towards_stock(view, memory, position, spare)
        return Onto(piles, wild_piles(view, position, piles) if spare > 0 else 0)
    if spare <= 0 or not (position.cards >> WILD or memory.near_wilds):
        return Onto(EVERY_PILE, 0)
    piles = EVERY_PILE if memory.may_stall else towards_new_hand(view, memory, position, spare)
    if spare > 1:
        piles |= towards_stock(view, memory, position, spare - 1)
        piles |= towards_block(view, memory, position, min(spare - 1, WILDS_TO_STOP - wilds))
    return Onto(EVERY_PILE, wild_piles(view, position, piles))


def _list(
    view: View, memory: Lines, position: Position, heights: int, depth: int, wilds: int, route: int
) -> None:
    number, phase = memory.found & _ROOM - 1, _phase_at(view, position)
    write_position(memory.positions, number, position)
    memory.heights[number], memory.depths[number] = heights, depth
    memory.phases[number], memory.wilds_spent[number] = phase, wilds
    memory.found += 1
    if phase == NEW_STOCK_CARD:
        memory.stock_cost = wilds
    elif phase == TO_DISCARD and depth < DEEPEST:
        branch(view, memory, position, number, _onto(view, memory, position, wilds, route))


def _try_next_play(view: View, memory: Lines, routes_only: bool) -> None:
    """Lists the position that it leads to, unless that is known or costs more wilds than a stock card."""
    move, is_wild, origin = next_play(memory)
    parent, number = origin & _ROOM - 1, memory.found & _ROOM - 1
    before, wilds = read_position(memory.positions, parent), int(memory.wilds_spent[parent]) + is_wild
    position, pile = after(view, before, move), at_pile(FLAG, move.target)
    heights = int(memory.heights[parent]) + _height(position, move.target) - _height(before, move.target)
    if wilds <= memory.stock_cost and _is_new(memory, position, heights):
        spent_on = int(memory.wild_piles[parent]) | pile * is_wild
        passes = (need(before, move.target) == memory.rival_target) & (spent_on & pile != 0)
        memory.parents[number], memory.plays[number] = parent, pack(move)
        memory.wild_piles[number], memory.blocks[number] = spent_on, memory.blocks[parent] | passes
        _list(view, memory, position, heights, int(memory.depths[parent]) + 1, wilds, pile * routes_only)


def explore(view: View, memory: Lines, position: Position, limit: int, routes_only: bool) -> None:
    """Lists up to `limit` positions, depth first. A route is a line of plays on one pile, to a stock card."""
    memory.found_before += memory.found
    memory.found = memory.waiting = heights = 0
    for pile in range(view.build_piles):
        heights += _height(position, pile)
    _list(view, memory, position, heights, 0, 0, EVERY_PILE * routes_only)
    while memory.waiting and memory.found < limit:
        _try_next_play(view, memory, routes_only)


def write_line(memory: Lines, number: int) -> int:
    """Plans the plays that lead to a position, and returns how many there are."""
    length = int(memory.depths[number])
    for step in range(length - 1, -1, -1):
        memory.plan[step], number = memory.plays[number], int(memory.parents[number])
    return length
