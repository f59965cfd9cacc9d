"""Discard piles. One may grow to hold most of the deck, so all but its top packet lie in a common store."""

from ...engine.primitives.bits import shift_left, shift_right
from ...engine.primitives.hints import out_of_line
from ...engine.primitives.sets import WIDTH
from .cards import NO_CARD, unit
from .rows import at_pile, card_at
from .state import MAX_PILES, PACKET, Seat, SkipBoState

_CARD = (1 << WIDTH) - 1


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
    packet = state.buried[place]
    state.buried_count -= 1
    for later in range(place, state.buried_count):
        state.buried[later], state.buried_in[later] = state.buried[later + 1], state.buried_in[later + 1]
    return packet


def discard_top(owner: Seat, pile: int) -> int:
    return card_at(owner.showing, pile)


def _change_top(owner: Seat, pile: int, old: int, new: int) -> None:
    owner.tops += unit(new) - unit(old)
    owner.showing ^= at_pile(old ^ new, pile)


def take(state: SkipBoState, seat: int, pile: int) -> int:
    owner = state.seats[seat]
    card, depth, packet = (
        discard_top(owner, pile),
        owner.depth[pile] - 1,
        shift_right(owner.packets[pile], WIDTH),
    )
    if depth >= PACKET and not packet:
        packet = _dig_up(state, _name(seat, pile))
    _change_top(owner, pile, card, packet & _CARD)
    owner.depth[pile], owner.packets[pile] = depth, packet
    return card


def put(state: SkipBoState, owner: Seat, pile: int, card: int) -> None:
    packet = owner.packets[pile]
    if shift_right(packet, WIDTH * (PACKET - 1)):
        state.buried[state.buried_count], state.buried_in[state.buried_count] = (
            packet,
            _name(state.seat, pile),
        )
        state.buried_count += 1
        packet = 0
    _change_top(owner, pile, discard_top(owner, pile), card)
    owner.packets[pile] = shift_left(packet, WIDTH) | card
    owner.depth[pile] += 1


@out_of_line
def _card_in_deep_pile(state: SkipBoState, seat: int, pile: int, depth: int) -> int:
    size, packet, place = state.seats[seat].depth[pile], state.seats[seat].packets[pile], state.buried_count
    if depth >= size:
        return NO_CARD
    cards = (size - 1) % PACKET + 1
    while depth >= cards:
        place = _find_buried(state, _name(seat, pile), place)
        packet, depth, cards = state.buried[place], depth - cards, PACKET
    return packet >> WIDTH * depth & _CARD


def card_in(state: SkipBoState, seat: int, pile: int, depth: int) -> int:
    """The card `depth` places under the top, or NO_CARD."""
    owner = state.seats[seat]
    if owner.depth[pile] | depth >= PACKET:
        return _card_in_deep_pile(state, seat, pile, depth)
    return owner.packets[pile] >> WIDTH * depth & _CARD
