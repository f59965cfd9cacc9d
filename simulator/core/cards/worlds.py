"""Deals again the cards that a seat does not know, in keeping with all that it has been shown."""

from typing import Annotated

from .. import streams
from ..harness import harness_of
from ..primitives.hints import out_of_line
from ..primitives.structs import Int32, Struct, address_of, struct, struct_at
from ..state import State
from ..steps import shuffle_afresh
from ..streams import Stream
from . import storage
from .deck import NO_CARD
from .storage import CARD, IS_PUBLIC, MOST_CARDS, StoredHand, StoredPile, following, hand_at, pile_at, zone_at

_NO_POOL = 1 << 31
_STIRS = 12  # for each card, where some zones lack some cards
_LONGEST_RING = 4
_Numbers = Annotated[list[Int32], MOST_CARDS]


@struct
class _Gaps(Struct):
    """The places of one pool's unknown cards. It lies in the harness's scratch."""

    cards: _Numbers
    homes: _Numbers  # of their zones
    places: _Numbers  # in a pile
    queue: _Numbers
    wanted_by: _Numbers
    count: Int32


_gaps_at = struct_at(_Gaps)


def _add(gaps: _Gaps, card: int, home: int, place: int) -> None:
    gaps.cards[gaps.count], gaps.homes[gaps.count], gaps.places[gaps.count] = card, home, place
    gaps.count += 1


def _lift_from_pile(gaps: _Gaps, pile: StoredPile, eye: int) -> None:
    for place in range(1, pile.size + 1):
        if not storage.slot_in(pile, place) & eye:
            _add(gaps, pile.slots[place] & CARD, pile.home, place)


def _lift_from_hand(gaps: _Gaps, hand: StoredHand, eye: int) -> None:
    """What a third seat still knows of a hand can depend on a secret, so in a world it knows nothing."""
    kept, card = 0, storage.next_kind(hand.kinds, NO_CARD)
    for place in range(hand.noted):
        note = hand.notes[place]
        hand.notes[kept] = note if note & IS_PUBLIC else note & (CARD | hand.seers | eye)
        kept += note & eye != 0
    while card:
        hand.noted = kept
        unknown, hand.noted = hand.counts[card] - storage.known_copies(hand, card, eye), 0
        for _ in range(unknown):
            _add(gaps, storage.take_from_hand(hand, card) & CARD, hand.home, 0)
        card = storage.next_kind(hand.kinds, card)
    hand.noted = kept


def _lift(state: State, gaps: _Gaps, pool: int, eye: int) -> int:
    """Gives the next pool."""
    address, later, gaps.count = storage.first_zone(state), _NO_POOL, 0
    while address:
        zone = zone_at(address)
        if zone.size and not zone.seers & eye:
            if zone.pool > pool:
                later = min(later, zone.pool)
            elif zone.pool == pool and zone.is_hand:
                _lift_from_hand(gaps, hand_at(address), eye)
            elif zone.pool == pool:
                _lift_from_pile(gaps, pile_at(address), eye)
        address = following(zone)
    return later


def _fits(state: State, gaps: _Gaps, gap: int, other: int) -> bool:
    """Whether a gap may hold the card that is now in another."""
    return not storage.has_kind(zone_at(address_of(state) + gaps.homes[gap]).lacks, gaps.cards[other])


def _mend(state: State, gaps: _Gaps, start: int) -> bool:
    """Passes cards along the shortest chain of gaps that brings one that fits to `start`."""
    for gap in range(gaps.count):
        gaps.wanted_by[gap] = -1
    gaps.queue[0], done, waiting = start, 0, 1
    while done < waiting:
        gap, done = gaps.queue[done], done + 1
        for other in range(gaps.count):
            if gaps.wanted_by[other] < 0 and _fits(state, gaps, gap, other):
                gaps.wanted_by[other] = gap
                if not _fits(state, gaps, other, other):
                    _pass_back(gaps, other, start)
                    return True
                gaps.queue[waiting], waiting = other, waiting + 1
    return False


def _pass_back(gaps: _Gaps, last: int, start: int) -> None:
    gap = gaps.wanted_by[last]
    while True:
        gaps.cards[gap], gaps.cards[last] = gaps.cards[last], gaps.cards[gap]
        if gap == start:
            return
        gap = gaps.wanted_by[gap]


def _stir(state: State, gaps: _Gaps, stream: Stream, length: int) -> None:
    """Passes cards round a random ring of gaps, if all then fit. That favours no deal over another."""
    ring, fits = gaps.queue, True
    for place in range(length):
        other = place + streams.below(stream, gaps.count - place)
        ring[place], ring[other] = ring[other], ring[place]
    for place in range(length):
        fits = fits and _fits(state, gaps, ring[place], ring[place + 1 if place + 1 < length else 0])
    for place in range(length - 1 if fits else 0):
        one, other = ring[place], ring[place + 1]
        gaps.cards[one], gaps.cards[other] = gaps.cards[other], gaps.cards[one]


@out_of_line
def _keep_to_lacks(state: State, gaps: _Gaps, stream: Stream) -> bool:
    """A shuffle that happens to fit is a fair deal. Any other is mended, and stirred until it nearly is."""
    is_mended = False
    for gap in range(gaps.count):
        if not _fits(state, gaps, gap, gap):
            is_mended = True
            if not _mend(state, gaps, gap):
                return False
    if is_mended:
        for gap in range(gaps.count):
            gaps.queue[gap] = gap
        for step in range(_STIRS * gaps.count):
            length = 2 if step % 2 else 3 + step // 2 % (_LONGEST_RING - 2)
            _stir(state, gaps, stream, min(length, gaps.count))
    return True


def _fill(state: State, gaps: _Gaps) -> None:
    for gap in range(gaps.count):
        address, place = address_of(state) + gaps.homes[gap], gaps.places[gap]
        if place:
            pile = pile_at(address)
            pile.slots[place] = pile.slots[place] & ~CARD | gaps.cards[gap]
        else:
            hand = hand_at(address)
            hand.put(hand, gaps.cards[gap])


@out_of_line
def deal_again(state: State, seat: int, stream: Stream) -> bool:
    """The result owes nothing to where the cards lay. False if no deal fits, as only a typed position can."""
    gaps, pool, fits = _gaps_at(address_of(harness_of(state).scratch)), -1, True
    while pool != _NO_POOL:
        pool = _lift(state, gaps, pool, storage.eye_of(seat))
        shuffle_afresh(state, stream, gaps.cards, gaps.count)
        fits &= _keep_to_lacks(state, gaps, stream)
        _fill(state, gaps)
    return fits
