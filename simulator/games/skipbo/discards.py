"""Discard piles. One may grow to hold most of the deck, so its deepest cards lie in a common store."""

from ...core.primitives.bits import shift_left, shift_right
from ...core.primitives.hints import out_of_line
from ...core.primitives.sets import WIDTH
from .cards import NO_CARD, unit
from .rows import at_pile, card_at
from .state import MAX_PILES, PACKET, Seat, SkipBoState

_CARD = (1 << WIDTH) - 1
_DEEPEST = WIDTH * (PACKET - 1)


def _name(seat: int, pile: int) -> int:
    return seat * MAX_PILES + pile


def _find_buried(state: SkipBoState, name: int, end: int) -> int:
    end -= 1
    while state.buried_in[end] != name:
        end -= 1
    return end


@out_of_line
def _dig_up(state: SkipBoState, name: int) -> int:
    place = _find_buried(state, name, state.buried_count)
    card = state.buried[place]
    state.buried_count -= 1
    for later in range(place, state.buried_count):
        state.buried[later], state.buried_in[later] = state.buried[later + 1], state.buried_in[later + 1]
    return card


def discard_top(owner: Seat, pile: int) -> int:
    return card_at(owner.showing, pile)


def _change_top(owner: Seat, pile: int, old: int, new: int) -> None:
    owner.tops += unit(new) - unit(old)
    owner.showing ^= at_pile(old ^ new, pile)


def take(state: SkipBoState, seat: int, pile: int) -> int:
    owner = state.seats[seat]
    card, depth = discard_top(owner, pile), owner.depth[pile] - 1
    packet = shift_right(owner.packets[pile], WIDTH)
    _change_top(owner, pile, card, packet & _CARD)
    owner.depth[pile], owner.packets[pile] = depth, packet
    if depth >= PACKET:
        owner.packets[pile] |= shift_left(_dig_up(state, _name(seat, pile)), _DEEPEST)
    return card


def put(state: SkipBoState, seat: int, pile: int, card: int) -> None:
    owner = state.seats[seat]
    packet, depth = owner.packets[pile], owner.depth[pile]
    if depth >= PACKET:
        place, state.buried_count = state.buried_count, state.buried_count + 1
        state.buried[place], state.buried_in[place] = shift_right(packet, _DEEPEST), _name(seat, pile)
    _change_top(owner, pile, discard_top(owner, pile), card)
    owner.depth[pile], owner.packets[pile] = depth + 1, shift_left(packet, WIDTH) | card


def card_in(state: SkipBoState, seat: int, pile: int, depth: int) -> int:
    """The card `depth` places under the top, or NO_CARD."""
    owner, place = state.seats[seat], state.buried_count
    if depth < PACKET:
        return owner.packets[pile] >> WIDTH * depth & _CARD
    if depth >= owner.depth[pile]:
        return NO_CARD
    for _ in range(PACKET, depth + 1):
        place = _find_buried(state, _name(seat, pile), place)
    return state.buried[place]
