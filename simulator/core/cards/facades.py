"""Piles and hands as a game's hooks handle them, and as a strategy sees them."""

from collections.abc import Callable, Iterator
from typing import Any

from ..hook_files import RuleError
from ..primitives.bits import count_bits, highest_bit, shift_left, signed
from ..primitives.hints import assume, when_compiled
from ..primitives.structs import Series
from ..tabletop import acting
from ..view import checked_seat
from . import storage
from .deck import KINDS, NO_CARD, NO_SUIT, look_up
from .storage import CARD, EVERYONE, IS_PUBLIC, RULES_EYE, StoredHand, StoredPile, face, next_kind, state_of
from .zones import ALL, Hand, Laid, Zones

ANY = -(1 << 40)
_MOST_BITS = 62
CHANGED = "a zone gains or loses a card in a loop over it. Loop over list() of it"
_NO_SUCH_PLACE = "no such card in the pile: they count from 0 at the bottom, or -1 at the top"
_LEFT, _INDEX, _SIZE, _PART = 8, 16, 32, 0xFFFF  # a loop's place holds these, and a hand's card
_Eye = Callable[[Any], int]
_OfSuit = Callable[[int, int], int]
_Matches = Callable[[int, int, int, int], bool]


def _rules_eye(zone: Any) -> int:
    return RULES_EYE


def _movers_eye(zone: Any) -> int:
    return storage.eye_of(state_of(zone).seat)


def _changing(zone: Any) -> Any:
    acting(state_of(zone))
    return zone


def _state_in(zone: Any) -> Any:
    return zone._state


@when_compiled(_state_in)
def _stored(zone: Any) -> Any:
    if not hasattr(zone, "move_all"):
        raise RuleError("cards go to one zone of the state, such as state.deck or state.hand[seat]")
    return zone._state


def _watchers(zone: Any, seat: int) -> int:
    return EVERYONE if seat == ALL else storage.eye_of(checked_seat(state_of(zone), seat))


def _put_down(slot: int, source: Any, target: Any, under: bool) -> None:
    storage.pass_on(slot, source, target)
    if under:
        target.sink(target)


def _next_index(zone: Any, place: int) -> int:
    """Or 0 at the end of the loop."""
    if place and place >> _SIZE != zone.size:
        raise RuleError(CHANGED)
    done = place >> _INDEX & _PART
    return zone.size << _SIZE | done + 1 << _INDEX if done < zone.size else 0


def _matcher(zones: Zones) -> _Matches:
    rank_of = look_up({card: one.rank for card, one in zones.faces.items()})
    suit_of = look_up({card: one.suit for card, one in zones.faces.items()}, NO_SUIT)

    def matches(one: int, card: int, rank: int, suit: int) -> bool:
        return (
            (card == ANY or one == card)
            and (rank == ANY or rank_of(one) == rank)
            and (suit == ANY or suit_of(one) == suit)
        )

    return matches


def _suit_finder(zones: Zones) -> _OfSuit:
    """Its function gives one word of the set of the cards of a suit, or of ANY."""
    suits = [zones.faces[card].suit if card in zones.faces else NO_SUIT for card in range(KINDS)]
    sets = {one: sum(1 << card for card in range(1, KINDS) if suits[card] == one) for one in suits}
    low, high = (look_up({one - NO_SUIT: signed(sets[one] >> at) for one in sets}) for at in (0, 64))

    def of_suit(suit: int, word: int) -> int:
        if suit == ANY:
            return -1 if word else -2
        if not (NO_SUIT <= suit < KINDS + NO_SUIT and suit == int(suit)):
            return 0
        return high(int(suit) - NO_SUIT) if word else low(int(suit) - NO_SUIT)

    return of_suit


class _SeenZone(Series[Any]):
    __slots__ = ()

    def __len__(self) -> int:
        assume(self._state.size >= 0)
        return self._state.size  # type: ignore[no-any-return]

    def may_hold(self: Any, card: int) -> bool:
        """Whether it is known to hold the card, or has unknown cards and has not been shown to lack it."""
        is_possible = 0 < card < KINDS and not storage.has_kind(self._state.lacks, card)
        return self.count(card) > 0 or (is_possible and self.count() < self._state.size)


def _seen_pile(eye_for: _Eye, matches: _Matches) -> Any:
    class Pile(_SeenZone):
        """From the bottom up. A card that is not known is NO_CARD."""

        __slots__ = ()
        STATE = StoredPile

        def __getitem__(self, place: int) -> int:
            pile = self._state
            if not -pile.size <= place < pile.size:
                raise IndexError(_NO_SUCH_PLACE)
            return face(storage.slot_in(pile, place + 1 + pile.size * (place < 0)), eye_for(pile))

        def __contains__(self, card: int) -> bool:
            return self.count(card) > 0

        def _advance(self, place: int) -> int:
            return _next_index(self._state, place)

        def _item(self, place: int) -> int:
            return face(storage.slot_in(self._state, place >> _INDEX & _PART), eye_for(self._state))

        @property
        def top(self) -> int:
            """NO_CARD if it is empty."""
            pile = self._state
            if eye_for(pile) == RULES_EYE or pile.top_seers & IS_PUBLIC:
                return pile.slots[pile.size] & CARD  # type: ignore[no-any-return]
            return face(pile.slots[pile.size] | pile.top_seers, eye_for(pile))

        @property
        def is_open(self) -> bool:
            """Whether its top card has been shown to everyone."""
            return storage.slot_in(self._state, self._state.size) & IS_PUBLIC != 0

        def count(self, card: int = ANY, rank: int = ANY, suit: int = ANY) -> int:
            """How many of its known cards are such."""
            pile, count = self._state, 0
            for place in range(1, pile.size + 1):
                one = face(storage.slot_in(pile, place), eye_for(pile))
                count += one != NO_CARD and matches(one, card, rank, suit)
            return count

    return Pile


def _next_known(hand: StoredHand, card: int, eye: int) -> int:
    card = next_kind(hand.kinds, card)
    while card and not (hand.seers | CARD) & eye and not storage.known_copies(hand, card, eye):
        card = next_kind(hand.kinds, card)
    return card


def _seen_hand(eye_for: _Eye, matches: _Matches, of_suit: _OfSuit, zones: Zones) -> Any:
    highest_card, has_copies = max(zones.faces, default=0), zones.has_copies

    class Hand(_SeenZone):
        """The known cards from the lowest up, and then NO_CARD for each other."""

        __slots__ = ()
        STATE = StoredHand

        def __contains__(self, card: int) -> bool:
            copies = storage.known_copies(self._state, card & KINDS - 1, eye_for(self._state))
            return (copies > 0) & (0 < card < KINDS)

        def _advance(self, place: int) -> int:
            hand, card, left = self._state, place & CARD, place >> _LEFT & CARD
            later = _next_index(hand, place)
            if later and not left and (card or not place):
                card = _next_known(hand, card, eye_for(hand))
                left = storage.known_copies(hand, card, eye_for(hand)) if card else 0
            return later and later | max(left - 1, 0) << _LEFT | card

        def _item(self, place: int) -> int:
            return place & CARD

        @property
        def bits(self) -> int:
            """Its known cards as a set, in which card n is `1 << n`."""
            hand, eye, bits = self._state, eye_for(self._state), 0
            if highest_card > _MOST_BITS:
                raise RuleError("`bits` serves only a game whose highest card is 62 or less")
            if (hand.seers | CARD) & eye:
                return hand.kinds[0]  # type: ignore[no-any-return]
            for place in range(hand.noted):
                bits |= shift_left(1, face(hand.notes[place], eye))
            return bits & -2

        @property
        def lowest(self) -> int:
            """Of its known cards, or NO_CARD."""
            return _next_known(self._state, NO_CARD, eye_for(self._state))

        @property
        def highest(self) -> int:
            """Of its known cards, or NO_CARD."""
            hand, card = self._state, NO_CARD
            if (hand.seers | CARD) & eye_for(hand):
                return 64 + highest_bit(hand.kinds[1]) if hand.kinds[1] else highest_bit(hand.kinds[0] | 1)
            for place in range(hand.noted):
                card = max(card, face(hand.notes[place], eye_for(hand)))
            return card

        def count(self, card: int = ANY, rank: int = ANY, suit: int = ANY) -> int:
            """How many of its known cards are such."""
            hand, count = self._state, 0
            if not has_copies and card == ANY and rank == ANY and (hand.seers | CARD) & eye_for(hand):
                count = count_bits(hand.kinds[1] & of_suit(suit, 1)) if highest_card >= 64 else 0
                return count + count_bits(hand.kinds[0] & of_suit(suit, 0))
            one = next_kind(hand.kinds, NO_CARD)
            while one:
                count += storage.known_copies(hand, one, eye_for(hand)) * matches(one, card, rank, suit)
                one = next_kind(hand.kinds, one)
            return count

    return Hand


def _handled(matches: _Matches, of_suit: _OfSuit, zones: Zones) -> tuple[Any, Any]:
    """The pile and the hand of the rules, which know every card and may move it."""

    class Zone(Series[Any]):
        __slots__ = ()

        def move_all(self, to: Any) -> None:
            """They keep their order."""
            storage.move_all(_changing(self._state), _stored(to))

        def swap(self, other: Any) -> None:
            """Two zones exchange all their cards."""
            storage.swap(_changing(self._state), _stored(other))

        def show_lack(self: Any, card: int = ANY, rank: int = ANY, suit: int = ANY) -> None:
            """Everyone learns that it holds no such card."""
            zone = _changing(self._state)
            if self.count(card, rank, suit):
                raise RuleError("`show_lack` would teach a falsehood, since the zone holds such a card")
            if card == ANY and rank == ANY:
                zone.lacks[0] |= of_suit(suit, 0)
                zone.lacks[1] |= of_suit(suit, 1)
                return
            for one in range(1, KINDS) if card == ANY else range(max(card, 1), min(card + 1, KINDS)):
                if matches(one, card, rank, suit):
                    storage.add_kind(zone.lacks, one)

    class Pile(Zone, _seen_pile(_rules_eye, matches)):  # type: ignore[misc]
        __slots__ = ()

        def move_top(self, to: Any, under: bool = False) -> int:
            """Moves the top card, and gives it."""
            slot = storage.take_top(_changing(self._state))
            _put_down(slot, self._state, _stored(to), under)
            return slot & CARD

        def deal(self, count: int, to: Any) -> None:
            """Moves cards from the top, one by one."""
            storage.deal(_changing(self._state), count, _stored(to))

        def move(self, card: int, to: Any, under: bool = False) -> None:
            """Moves the topmost such card."""
            slot = storage.choose_from_pile(_changing(self._state), card, _arrival(_stored(to), under))
            _put_down(slot, self._state, _stored(to), under)

        def shuffle(self) -> None:
            """Nobody then knows where a card lies, unless they see the pile."""
            storage.shuffle(_changing(self._state))

        def show(self, seat: int = ALL, place: int = ANY) -> None:
            """Shows a seat, or everyone, all its cards or the one at a place."""
            pile, watchers = _changing(self._state), _watchers(self._state, seat)
            if place != ANY and not -pile.size <= place < pile.size:
                raise IndexError(_NO_SUCH_PLACE)
            for each in range(pile.size):
                if place == ANY or place == each or place == each - pile.size:
                    pile.slots[each + 1] |= watchers

    class Hand(Zone, _seen_hand(_rules_eye, matches, of_suit, zones)):  # type: ignore[misc]
        __slots__ = ()

        def move(self, card: int, to: Any, under: bool = False) -> None:
            slot = storage.choose_from_hand(_changing(self._state), card, _arrival(_stored(to), under), True)
            _put_down(slot, self._state, _stored(to), under)

        def deal(self, count: int, to: Any) -> None:
            """Moves cards that are taken at random."""
            hand = _changing(self._state)
            for _ in range(count):
                slot = storage.choose_from_hand(hand, storage.random_card(hand), _stored(to).seers, False)
                storage.pass_on(slot, hand, _stored(to))

        def show(self, seat: int = ALL, card: int = ANY) -> None:
            """Shows a seat, or everyone, all its cards or one."""
            hand, watchers = _changing(self._state), _watchers(self._state, seat)
            if card == ANY:
                card = next_kind(hand.kinds, NO_CARD)
                while card:
                    storage.show_in_hand(hand, card, hand.counts[card], watchers)
                    card = next_kind(hand.kinds, card)
            elif self.count(card):
                storage.show_in_hand(hand, card, 1, watchers)
                storage.keep_secret(hand, EVERYONE & ~(watchers | hand.seers))
            else:
                raise RuleError("the hand does not hold that card")

    return Pile, Hand


def _arrival(target: Any, under: bool) -> int:
    """The seats that see a card come to a zone."""
    return target.seers | (0 if under and target.size else target.top_seers)  # type: ignore[no-any-return]


def facades_of(zones: Zones, may_change: bool) -> Iterator[tuple[Laid, Any]]:
    """Each zone with its class."""
    matches, of_suit = _matcher(zones), _suit_finder(zones)
    seen = {
        eye: (_seen_pile(eye, matches), _seen_hand(eye, matches, of_suit, zones))
        for eye in (_movers_eye, _rules_eye)
    }
    handled = _handled(matches, of_suit, zones)
    for laid in zones.laid:
        pile, hand = handled if may_change else seen[_rules_eye if laid.field.seen_by == ALL else _movers_eye]
        yield laid, hand if isinstance(laid.field, Hand) else pile
