"""Reads the zones of any game, the kit's or those packed in a built-in's state, and shows them as a scene."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from ..primitives.structs import address_of, word_at
from ..scene import Card, Layout, Scene, Zone
from ..standings import has_seat
from ..state import NOBODY, State
from . import storage
from .deck import NO_CARD, Face
from .storage import CARD, MOST_CARDS, StoredHand, eye_of, hand_at, pile_at
from .zones import Grid, Hand, Laid, ZoneField, Zones

# Takes a state, an owner, a place, some slots and how many are wanted. It writes them from the top card down,
# or a hand's from its highest, and gives the size of the zone.
Read = Callable[[Any, int, int, list[int], int], int]


class ZoneReader(NamedTuple):
    name: str
    field: ZoneField
    read: Read
    places: Callable[[Any], int] = lambda state: 1
    columns: Callable[[Any], int] = lambda state: 1  # of a grid
    row_in_play: Callable[[Any, int], int] = lambda state, owner: NOBODY  # in which moves name a column
    lacks: Callable[[Any, int, int], int] = lambda state, owner, word: 0  # of a hand, as a set of cards

    def owners(self, players: int) -> list[int]:
        return [*range(players)] if self.field.per_seat else [NOBODY]

    def slots(self, state: State, owner: int) -> list[list[int]]:
        """At each place, from the bottom up."""
        room, places = [0] * MOST_CARDS, range(self.places(state))
        return [room[: self.read(state, owner, place, room, MOST_CARDS)][::-1] for place in places]

    def in_rows(self, state: State, cells: list[Any]) -> list[list[Any]]:
        """Of a grid, from the bottom up."""
        columns = self.columns(state)
        return [cells[first : first + columns] for first in range(0, len(cells), columns)]

    def cards(self, state: State, owner: int = NOBODY) -> list[list[int]]:
        return [[slot & CARD for slot in slots] for slots in self.slots(state, owner)]


class CountReader(NamedTuple):
    name: str
    per_seat: bool
    read: Callable[[Any, int], int]  # takes a seat


class Cards(NamedTuple):
    """A game's cards and the zones in which they lie."""

    faces: Callable[[Any], Mapping[int, Face]]  # under the rules of a state
    zones: tuple[ZoneReader, ...]
    counts: tuple[CountReader, ...]
    standing: Callable[[Any, int], int] = lambda state, seat: state.standings[seat]  # the highest leads
    # For each kind of a built-in game's moves, the zones in which its `source` and `target` are places.
    places: Mapping[int, tuple[str, str]] = {}


def by_depth(size_of: Callable[[Any, int, int], int], slot_at: Callable[[Any, int, int, int], int]) -> Read:
    """Both take a state, an owner and a place, and `slot_at` also how many cards lie above."""

    def read(state: State, owner: int, place: int, slots: list[int], most: int) -> int:
        size = size_of(state, owner, place)
        for depth in range(min(size, most)):
            slots[depth] = slot_at(state, owner, place, depth)
        return size

    return read


def _read_hand(hand: StoredHand, slots: list[int]) -> int:
    left, card = hand.size, NO_CARD
    while left:
        card, first = storage.next_kind(hand.kinds, card), left - 1
        for _ in range(hand.counts[card]):
            left -= 1
            slots[left] = card | hand.seers
        for place in range(hand.noted):
            if hand.notes[place] & CARD == card:
                slots[first], first = hand.notes[place], first - 1
    return hand.size


def reader_of(laid: Laid) -> ZoneReader:
    field, start, stride, places = laid.field, laid.start, laid.stride, laid.field.places or 1
    columns = field.columns if isinstance(field, Grid) else 1

    def address(state: State, owner: int, place: int) -> int:
        return address_of(state) + start + (max(owner, 0) * places + place) * stride

    def read_hand(state: State, owner: int, place: int, slots: list[int], most: int) -> int:
        return _read_hand(hand_at(address(state, owner, place)), slots)

    def read_pile(state: State, owner: int, place: int, slots: list[int], most: int) -> int:
        pile = pile_at(address(state, owner, place))
        for depth in range(min(pile.size, most)):
            slots[depth] = storage.slot_in(pile, pile.size - depth)
        return pile.size

    read = read_hand if isinstance(field, Hand) else read_pile
    reader = ZoneReader(laid.name, field, read, lambda state: places, lambda state: columns)
    return reader._replace(lacks=lambda state, owner, word: hand_at(address(state, owner, 0)).lacks[word])


def _count_reader(name: str, start: int, per_seat: bool) -> CountReader:
    return CountReader(
        name, per_seat, lambda state, seat: word_at(address_of(state) + start + 8 * seat * per_seat)
    )


def cards_of(zones: Zones, shared_counts: Mapping[str, int]) -> Cards:
    """`shared_counts` says where each lies in the state."""
    starts = {**shared_counts, **zones.seat_counts}
    counts = (_count_reader(name, starts[name], count.per_seat) for name, count in zones.counts.items())
    return Cards(lambda state: zones.faces, (*map(reader_of, zones.laid),), (*counts,))


@cache
def _both_ways(face: str) -> tuple[Card, Card]:
    """Face down and face up. A page draws thousands of scenes, which can share these."""
    return Card(face, False), Card(face, True)


def _spoken(name: str) -> str:
    return name.replace("_", " ")


def _drawn(zone: ZoneReader, state: State, groups: list[list[Card]], owner: int) -> Iterator[Zone]:
    field, name = zone.field, _spoken(zone.name)
    if isinstance(field, Grid):
        rows = zone.in_rows(state, [cards[0] if cards else Card("", True) for cards in groups])
        yield Zone(name, Layout.GRID, rows, owner, marked=zone.row_in_play(state, owner))
    elif isinstance(field, Hand):
        for place, cards in enumerate(groups):  # known cards first, so that their places say nothing
            held = sorted(cards, key=lambda card: not card.up)
            yield Zone(name + f" {place}" * bool(field.places), Layout.HAND, [held], owner)
    else:
        squared = Layout.STACKS if field.places else Layout.STACK
        yield Zone(name, squared if field.seen_by == NOBODY else Layout.FANS, groups, owner)


def zones_seen(cards: Cards, state: State, seat: int) -> list[Zone]:
    """The shared ones, and then each seat's."""
    eye, drawn = eye_of(seat), list[Zone]()
    both_ways = {card: _both_ways(face.name) for card, face in cards.faces(state).items()}
    for zone in cards.zones:
        for owner in zone.owners(state.players):
            piles = zone.slots(state, owner)
            groups = [[both_ways[slot & CARD][slot & eye != 0] for slot in one] for one in piles]
            drawn += _drawn(zone, state, groups, owner)
    return sorted(drawn, key=lambda zone: zone.owner)


def scene_of(cards: Cards) -> Callable[[State, int], Scene]:
    """A seat's counts are the note of its first zone, if it has one."""
    counts = [one._replace(name=_spoken(one.name)) for one in cards.counts]

    def scene(state: State, seat: int) -> Scene:
        drawn = zones_seen(cards, state, seat)
        facts = [f"{name.capitalize()}: {read(state, 0)}." for name, per_seat, read in counts if not per_seat]
        for owner in range(state.players):
            notes = [f"{name} {read(state, owner)}" for name, per_seat, read in counts if per_seat]
            note = ", ".join(notes + ["out"] * has_seat(state.out, owner))
            first = next((place for place, zone in enumerate(drawn) if zone.owner == owner), None)
            if first is not None:
                drawn[first] = drawn[first]._replace(note=note)
            elif note:
                facts.append(f"Seat {owner}: {note}.")
        return Scene(drawn, facts)

    return scene
