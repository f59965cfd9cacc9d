"""Who knows which card, and how players forget."""

import numpy as np

from ...engine.core import streams
from ...engine.core.flow import announce
from ...engine.core.standings import has_seat
from ...engine.primitives.bits import shift_right
from ...engine.primitives.hints import out_of_line
from .boards import cell_at, only, tips
from .state import FORGOT, LOST, PERFECT_SPAN, UNKNOWN, SantoskaState, Seat

EVERYONE = 0xFF
_BITS_PER_SEAT = 8
_SIGHTINGS = np.array([sum(has_seat(seats, seat) << 8 * seat for seat in range(8)) for seats in range(256)])
_NO_SLOT = -1


def sightings(witnesses: int) -> int:
    """What a card that a set of seats know adds to `seen`."""
    return int(_SIGHTINGS[witnesses & EVERYONE])


def sighting_by(seat: int) -> int:
    return 1 << _BITS_PER_SEAT * seat


def share_of(seen: int, seat: int) -> int:
    return shift_right(seen, _BITS_PER_SEAT * seat) & (1 << _BITS_PER_SEAT) - 1


def slot_of(state: SantoskaState, owner: Seat, level: int, column: int) -> int:
    return owner.first_slot + level * state.rules.columns + column


def remember(player: Seat, cell: int, card: int) -> None:
    """Sets what the owner takes a cell to hold."""
    old, player.known[cell] = player.known[cell], card
    player.boards[old] ^= only(cell)
    player.boards[card] |= only(cell)
    left, joined = player.boards[old], player.boards[card]
    player.tips = player.tips & ~(left | joined) | tips(left) | tips(joined)


def _knows(state: SantoskaState, slot: int) -> bool:
    return has_seat(state.witnesses[slot], state.seat)


@out_of_line
def _lose(state: SantoskaState, slot: int) -> None:
    me, columns = state.seats[state.seat], state.rules.columns
    state.witnesses[slot] -= 1 << state.seat
    state.seen[state.lying[slot]] -= sighting_by(state.seat)
    place = slot - me.first_slot
    if 0 <= place < state.rules.levels * columns:
        remember(me, cell_at(place // columns, place % columns), UNKNOWN)
    announce(state, LOST, slot)


def _count_known(state: SantoskaState, first: int, end: int) -> int:
    count = 0
    for slot in range(first, end):
        count += _knows(state, slot)
    return count


def _oldest(state: SantoskaState, first: int, end: int, oldest: int) -> int:
    """The slot that was seen longest ago, of `oldest` and the known ones of a range. The first of equals."""
    for slot in range(first, end):
        if _knows(state, slot) and (
            oldest == _NO_SLOT or state.seen_in_turn[slot] < state.seen_in_turn[oldest]
        ):
            oldest = slot
    return oldest


def _keep_to_span(state: SantoskaState, me: Seat) -> None:
    """A player's own cards come first. Any room left goes to the latest others."""
    first, end = me.first_slot, slot_of(state, me, state.rules.levels, 0)
    own, buried = _count_known(state, first, end), state.first_buried
    for _ in range(own - me.span):
        _lose(state, _oldest(state, first, end, _NO_SLOT))
    for _ in range(_count_known(state, 0, state.slot_count) - me.span):
        while buried < state.slot_count and not _knows(state, buried):
            buried += 1
        oldest = _oldest(state, 0, first, buried if buried < state.slot_count else _NO_SLOT)
        _lose(state, _oldest(state, end, state.first_buried, oldest))


@out_of_line
def forget(state: SantoskaState, me: Seat, chance: float) -> None:
    """The player to move loses each card by `chance`, and then all beyond their span."""
    for slot in range(state.slot_count if chance > 0 else 0):
        if _knows(state, slot) and streams.uniform(state.lapses[state.seat]) < chance:
            _lose(state, slot)
    if me.span < PERFECT_SPAN:
        _keep_to_span(state, me)
    announce(state, FORGOT)
