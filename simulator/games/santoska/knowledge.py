"""Who knows which card, and how players forget."""

from ...core import streams
from ...core.primitives.bits import choose, lowest_bit
from ...core.primitives.hints import out_of_line
from ...core.primitives.structs import clear
from ...core.standings import all_seats, has_seat
from ...core.steps import announce
from .boards import cell_at
from .grids import remember
from .state import EMPTY, FORGOT, LOST, PERFECT_SPAN, UNKNOWN, SantoskaState, Seat

EVERYONE = 0xFF
_BITS_PER_SEAT = 8
_BYTE_FOR_EACH = 0x0101010101010101
_COUNT_BITS = 16
_NO_SLOT = -1


def _heap(count: int, points: int) -> int:
    """Some cards in one word, so that one addition puts two heaps together."""
    return count + (points << _COUNT_BITS)


def see_alone(state: SantoskaState, seat: int, card: int, copies: int = 1) -> None:
    """A seat can now place one more of a card, or one fewer."""
    state.seen[card] += copies * (1 << _BITS_PER_SEAT * seat)
    state.seats[seat].seen_besides += copies * _heap(1, state.points[card])


@out_of_line
def see(state: SantoskaState, seats: int, card: int, copies: int) -> None:
    seats &= all_seats(state.players)
    while seats:
        see_alone(state, lowest_bit(seats), card, copies)
        seats &= seats - 1


def show(state: SantoskaState, card: int, witnesses: int) -> None:
    """Everyone now knows a card. Mostly all did already, or only the seat to move, or nobody."""
    is_mine, is_old = witnesses == 1 << state.seat, witnesses == EVERYONE
    if choose(is_mine | is_old, 0, witnesses):
        see(state, ~witnesses, card, 1)
        return
    heap, my_byte = _heap(1, state.points[card]), 1 << _BITS_PER_SEAT * state.seat
    state.seen[card] += choose(is_old, 0, _BYTE_FOR_EACH) - choose(is_mine, my_byte, 0)
    state.unseen -= choose(is_old, 0, heap)
    state.seats[state.seat].seen_besides -= choose(is_mine, heap, 0)


def unsee_all(state: SantoskaState) -> None:
    clear(state.seen)
    clear(state.witnesses)
    state.unseen = _heap(state.deck_size, state.deck_points)
    for seat in range(state.players):
        state.seats[seat].seen_besides = 0


def unseen(state: SantoskaState, card: int) -> int:
    """By the seat to move."""
    return state.copies[card] - (state.seen[card] >> _BITS_PER_SEAT * state.seat & 0xFF)


def average_unseen(state: SantoskaState) -> float:
    heap = state.unseen - state.seats[state.seat].seen_besides
    return (heap >> _COUNT_BITS) / max(heap & (1 << _COUNT_BITS) - 1, 1)


def slot_of(state: SantoskaState, owner: Seat, level: int, column: int) -> int:
    return owner.first_slot + level * state.rules.columns + column


def _knows(state: SantoskaState, slot: int) -> bool:
    return has_seat(state.witnesses[slot], state.seat) and state.lying[slot] != EMPTY


@out_of_line
def _lose(state: SantoskaState, slot: int) -> None:
    me, columns = state.seats[state.seat], state.rules.columns
    state.witnesses[slot] -= 1 << state.seat
    see_alone(state, state.seat, state.lying[slot], -1)
    place = slot - me.first_slot
    if 0 <= place < state.rules.levels * columns:
        remember(state, me, cell_at(place // columns, place % columns), UNKNOWN)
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
