"""How the cards of one zone lie in a state, who knows each, and how that changes as they move.

A *slot* is a card with the seats that know it, in one number. An *eye* picks out the slots that a seat knows.
The cards that not everyone knows belong to their zone's *pool*. Everyone can work out which cards are in a
pool, but not where each lies, so an imagined world deals each pool among its own zones.

Nothing here but a slot's card may depend on a secret. So where a seat could not tell which card has moved, it
forgets what it knew of the zone.
"""

from typing import TYPE_CHECKING, Annotated, Any

from .. import streams
from ..harness import harness_of
from ..hook_files import RuleError
from ..primitives.bits import choose, lowest_bit, shift_left
from ..primitives.hints import out_of_line
from ..primitives.structs import (
    Address,
    Byte,
    Int32,
    Struct,
    address_of,
    clear,
    copy_bytes,
    struct,
    struct_at,
)
from ..state import State
from .deck import KINDS, NO_CARD

MOST_CARDS = 500
CARD, SEATS = 0xFF, 8  # a slot's card, and the shift of its seats
EVERYONE = 0xFFFF << SEATS  # more than the seats, so that it is told from all of them having seen it apart
IS_PUBLIC = 0x8000 << SEATS
RULES_EYE = CARD  # which knows every card
_SLOT_BYTES = 4
CardSet = Annotated[list[int], 2]


@struct
class StoredZone(Struct):
    home: Int32  # its distance from the start of the state
    step: Int32  # to the next zone, or 0
    size: Int32
    room: Int32
    seers: Int32  # of every card here, as in a slot
    top_seers: Int32
    pool: Int32
    is_hand: bool
    lacks: CardSet  # what none of its cards of the pool is

    if TYPE_CHECKING:  # each kind of zone has its own

        @staticmethod
        def put(zone: Any, slot: int) -> None: ...
        @staticmethod
        def sink(zone: Any) -> None: ...
        @staticmethod
        def take_all(zone: Any, first: int) -> int: ...


@struct
class StoredPile(StoredZone):
    slots: Annotated[list[Int32], MOST_CARDS + 1]  # from 1 to `room`, the top last


@struct
class StoredHand(StoredZone):
    """It has no order. Of the notes of one card, each is known to no more seats than the one before."""

    kinds: CardSet
    counts: Annotated[list[Byte], KINDS]
    noted: Int32
    notes: Annotated[list[Int32], MOST_CARDS]  # a slot for each card that others than its seers know


@struct
class _Slots(Struct):
    slots: Annotated[list[Int32], MOST_CARDS]


zone_at, pile_at, hand_at = struct_at(StoredZone), struct_at(StoredPile), struct_at(StoredHand)
_state_at, _slots_at = struct_at(State), struct_at(_Slots)


def state_of(zone: StoredZone) -> State:
    return _state_at(address_of(zone) - zone.home)


def first_zone(state: State) -> Address:
    return address_of(state) + state.first_zone if state.first_zone else 0


def following(zone: StoredZone) -> Address:
    return address_of(zone) + zone.step if zone.step else 0


def eye_of(seat: int) -> int:
    return 1 << SEATS + seat


def has_kind(cards: CardSet, card: int) -> bool:
    return cards[card >> 6] >> (card & 63) & 1 != 0


def add_kind(cards: CardSet, card: int) -> None:
    cards[card >> 6] |= shift_left(1, card & 63)


def next_kind(cards: CardSet, card: int) -> int:
    """The lowest above `card`, or NO_CARD."""
    low = cards[0] & shift_left(-2, card) if card < 64 else 0
    if low:
        return lowest_bit(low)
    high = cards[1] & shift_left(-2, card - 64) if card >= 64 else cards[1]
    return 64 + lowest_bit(high) if high else NO_CARD


def face(slot: int, eye: int) -> int:
    return choose(slot & eye != 0, slot & CARD, NO_CARD)


def slot_in(pile: StoredPile, place: int) -> int:
    return pile.slots[place] | choose(place == pile.size, pile.top_seers, 0)


@out_of_line
def _noted_copies(hand: StoredHand, card: int, eye: int) -> int:
    count = 0
    for place in range(hand.noted):
        count += face(hand.notes[place], eye) == card
    return count


def known_copies(hand: StoredHand, card: int, eye: int) -> int:
    return hand.counts[card] if (hand.seers | CARD) & eye else _noted_copies(hand, card, eye)


def empty(zone: StoredZone) -> None:
    zone.size = 0
    if zone.is_hand:
        hand = hand_at(address_of(zone))
        clear(hand.kinds)
        clear(hand.counts)
        hand.noted = 0


def _put_on_pile(pile: StoredPile, slot: int) -> None:
    if pile.size == pile.room:
        raise RuleError("a cell of a grid holds only one card. Move that away first, or use `swap`")
    pile.size += 1
    pile.slots[pile.size] = slot | pile.seers


def _sink_in_pile(pile: StoredPile) -> None:
    """The top card goes to the bottom."""
    slot = pile.slots[pile.size]
    for place in range(pile.size, 1, -1):
        pile.slots[place] = pile.slots[place - 1]
    pile.slots[1] = slot


def take_top(pile: StoredPile) -> int:
    if not pile.size:
        raise RuleError("there is no card to take, since the pile is empty")
    pile.size -= 1
    return pile.slots[pile.size + 1] | pile.top_seers


def _above(pile: StoredPile, cards: int) -> Address:
    return address_of(pile.slots) + _SLOT_BYTES * (cards + 1)


def _stack_on(pile: StoredPile, target: StoredPile) -> None:
    """All its cards, of which everyone knows each, and for which the target has room."""
    copy_bytes(_above(target, target.size), _above(pile, 0), _SLOT_BYTES * pile.size)
    pile.size, target.size = 0, target.size + pile.size


def _take_whole_pile(pile: StoredPile, first: int) -> int:
    """Into the harness's scratch from `first` on, the bottom card first. Gives where they end."""
    taken, size = harness_of(state_of(pile)).scratch, pile.size
    for place in range(size):
        taken[first + place] = slot_in(pile, place + 1)
    pile.size = 0
    return first + size


@out_of_line
def _note(hand: StoredHand, slot: int) -> None:
    """Each seat of the slot now knows of one more such card."""
    for place in range(hand.noted):
        note = hand.notes[place]
        if note & CARD == slot & CARD:
            hand.notes[place], slot = note | slot, note & slot
    if slot & ~(hand.seers | CARD):
        hand.notes[hand.noted], hand.noted = slot, hand.noted + 1


@out_of_line
def _drop_note(hand: StoredHand, card: int) -> int:
    """Nobody can tell copies apart, so all who knew of one take it to be the one that has gone."""
    dropped, kept = 0, 0
    for place in range(hand.noted):
        note = hand.notes[place]
        is_it = (dropped == 0) & (note & CARD == card)
        hand.notes[kept], kept, dropped = note, kept + 1 - is_it, choose(is_it, note, dropped)
    hand.noted = kept
    return dropped


def _put_in_hand(hand: StoredHand, slot: int) -> None:
    card = slot & CARD
    hand.counts[card] += 1
    add_kind(hand.kinds, card)
    hand.size += 1
    if slot & ~(hand.seers | CARD):
        _note(hand, slot | hand.seers)


def take_from_hand(hand: StoredHand, card: int) -> int:
    left = hand.counts[card] - 1
    hand.counts[card] = left
    hand.kinds[card >> 6] ^= shift_left(left == 0, card & 63)
    hand.size -= 1
    return card | hand.seers | (_drop_note(hand, card) if hand.noted else 0)


def _take_whole_hand(hand: StoredHand, first: int) -> int:
    """The known cards come first, so that their places say nothing of the others."""
    taken, end = harness_of(state_of(hand)).scratch, first + hand.size
    for place in range(first, end):
        card = hand.notes[0] & CARD if hand.noted else next_kind(hand.kinds, NO_CARD)
        taken[place] = take_from_hand(hand, card)
    return end


StoredPile.put, StoredHand.put = staticmethod(_put_on_pile), staticmethod(_put_in_hand)  # type: ignore[assignment]
StoredPile.sink, StoredHand.sink = staticmethod(_sink_in_pile), staticmethod(lambda hand: None)  # type: ignore[assignment]
StoredPile.take_all, StoredHand.take_all = staticmethod(_take_whole_pile), staticmethod(_take_whole_hand)  # type: ignore[assignment]


@out_of_line
def _join_pools(source: StoredZone, target: StoredZone) -> None:
    state, old = state_of(source), target.pool
    address = first_zone(state) if target.size and old != source.pool else 0
    while address:
        zone = zone_at(address)
        zone.pool = source.pool if zone.pool == old else zone.pool
        address = following(zone)
    target.pool = source.pool
    for word in range(2):
        target.lacks[word] = source.lacks[word] & (target.lacks[word] if target.size else -1)


def _differ(source: StoredZone, target: StoredZone) -> int:
    """In what their hidden cards may be."""
    return source.pool ^ target.pool | source.lacks[0] ^ target.lacks[0] | source.lacks[1] ^ target.lacks[1]


def pass_on(slot: int, source: StoredZone, target: StoredZone) -> None:
    """Puts down a card that has been taken from `source`."""
    if not (slot | target.seers) & IS_PUBLIC and _differ(source, target):
        _join_pools(zone_at(address_of(source)), zone_at(address_of(target)))
    target.put(target, slot)


def deal(pile: StoredPile, count: int, target: StoredZone) -> None:
    is_odd = count > pile.size or address_of(pile) == address_of(target)
    while count > 0 and (is_odd or _differ(pile, target)):
        pass_on(take_top(pile), pile, target)
        count -= 1
    size, seers = pile.size, pile.top_seers
    pile.size -= max(count, 0)
    for depth in range(count):
        target.put(target, pile.slots[size - depth] | seers)


def _forgotten(zone: StoredZone, slot: int, seats: int) -> int:
    """A card that everyone knew joins the pool."""
    card = slot & CARD
    if zone.lacks[0] | zone.lacks[1] and slot & seats & IS_PUBLIC:
        zone.lacks[card >> 6] &= ~shift_left(1, card & 63)
    return slot & ~seats


@out_of_line
def _forget_hand(hand: StoredHand, seats: int) -> None:
    kept = 0
    for place in range(hand.noted):
        hand.notes[kept] = _forgotten(hand, hand.notes[place], seats)
        kept += hand.notes[kept] & ~(hand.seers | CARD) != 0
    hand.noted = kept


def keep_secret(zone: StoredZone, seats: int) -> None:
    """They may not learn from the move which card was chosen."""
    state_of(zone).hidden_from |= seats >> SEATS


def choose_from_hand(hand: StoredHand, card: int, watchers: int, is_named: bool) -> int:
    """`watchers` see it arrive. If it `is_named`, the move that is being made may name it."""
    if not (0 < card < KINDS and hand.counts[card]):
        raise RuleError("the hand does not hold that card")
    blind = EVERYONE & ~(hand.seers | watchers)
    if blind and hand.noted and hand.size > 1:
        _forget_hand(hand, blind)
    slot = take_from_hand(hand, card) | watchers
    if blind and is_named:
        keep_secret(hand, EVERYONE & ~slot)
    return slot


def random_card(hand: StoredHand) -> int:
    if not hand.size:
        raise RuleError("there is no card to take, since the hand is empty")
    left, card = streams.below(state_of(hand).cards, hand.size), NO_CARD
    while left >= 0:
        card = next_kind(hand.kinds, card)
        left -= hand.counts[card]
    return card


@out_of_line
def _forget_pile(pile: StoredPile) -> None:
    """All do but its seers. Cards that everyone knew, and no others, make a pool of their own."""
    common, seats, state = EVERYONE, EVERYONE & ~pile.seers, state_of(pile)
    for place in range(1, pile.size + 1):
        common &= pile.slots[place]
        pile.slots[place] = _forgotten(pile, pile.slots[place], seats)
    if common & IS_PUBLIC:
        state.pools += 1
        pile.pool = state.pools


@out_of_line
def mix(pile: StoredPile) -> None:
    streams.shuffle(state_of(pile).cards, _slots_at(_above(pile, 0)).slots, pile.size)


def shuffle(pile: StoredPile) -> None:
    _forget_pile(pile)
    mix(pile)


@out_of_line
def choose_from_pile(pile: StoredPile, card: int, watchers: int) -> int:
    """The topmost such card. A pile that nobody sees has been searched, so it is shuffled."""
    found = pile.size
    while found and pile.slots[found] & CARD != card:
        found -= 1
    if not found:
        raise RuleError("the pile does not hold that card")
    _forget_pile(pile)
    slot = pile.slots[found] | watchers
    for place in range(found, pile.size):
        pile.slots[place] = pile.slots[place + 1]
    pile.size -= 1
    if not pile.seers:
        mix(pile)
    keep_secret(pile, EVERYONE & ~slot)
    return slot


@out_of_line
def move_all(source: StoredZone, target: StoredZone) -> None:
    are_piles = not (source.is_hand or target.is_hand) and source.size <= target.room - target.size
    if are_piles and source.seers & IS_PUBLIC and address_of(source) != address_of(target):
        return _stack_on(pile_at(address_of(source)), pile_at(address_of(target)))
    taken = harness_of(state_of(source)).scratch
    for place in range(source.take_all(source, 0)):
        pass_on(taken[place], source, target)


@out_of_line
def swap(one: StoredZone, other: StoredZone) -> None:
    taken, middle = harness_of(state_of(one)).scratch, one.take_all(one, 0)
    end = other.take_all(other, middle)
    one.pool, other.pool = other.pool, one.pool
    for word in range(2):
        one.lacks[word], other.lacks[word] = other.lacks[word], one.lacks[word]
    for place in range(middle):
        other.put(other, taken[place])
    for place in range(middle, end):
        one.put(one, taken[place])


@out_of_line
def show_in_hand(hand: StoredHand, card: int, copies: int, seats: int) -> None:
    for place in range(hand.noted):
        if copies and hand.notes[place] & CARD == card:
            hand.notes[place], copies = hand.notes[place] | seats, copies - 1
    for _ in range(copies if seats & ~hand.seers else 0):
        hand.notes[hand.noted], hand.noted = card | hand.seers | seats, hand.noted + 1
