"""How a game's state declares its zones and counts, and where they then lie."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from ..hook_files import RuleError
from ..primitives.structs import address_of, size_of
from ..state import MAX_PLAYERS, NOBODY, State
from . import storage
from .deck import Deck, Face, look_up
from .storage import (
    EVERYONE,
    MOST_CARDS,
    StoredHand,
    StoredPile,
    eye_of,
    following,
    hand_at,
    pile_at,
    zone_at,
)

ALL, OWNER, OTHERS = -2, -3, -4  # who sees a zone, besides NOBODY
MOST_PLACES = 127
_MOST_BYTES = 500_000


class CardIn(NamedTuple):
    zone: "Hand"


class PlaceIn(NamedTuple):
    zone: "ZoneField"


@dataclass(frozen=True, eq=False)
class Count:
    """A whole number that everyone sees, such as a pot, or each seat's chips. It starts a game at 0."""

    per_seat: bool = False

    def __post_init__(self) -> None:
        if type(self.per_seat) is not bool:
            raise RuleError("A Count takes only per_seat=True. It starts at 0, so set it in `after_deal`.")


@dataclass(frozen=True, eq=False, kw_only=True)
class ZoneField:
    seen_by: int
    per_seat: bool = False
    places: int = 0  # several alike, side by side
    starts_with: Deck | None = None  # each round

    def __post_init__(self) -> None:
        if type(self.per_seat) is not bool:
            raise RuleError("`per_seat` is True or False. For several piles or hands each, add `places`.")
        for seers in (self.seen_by, getattr(self, "top_seen_by", NOBODY)):
            if seers not in (NOBODY, ALL, OWNER, OTHERS):
                raise RuleError("A zone is seen by NOBODY, ALL, its OWNER or the OTHERS.")
            if seers in (OWNER, OTHERS) and not self.per_seat:
                raise RuleError("Only a zone with per_seat=True has an owner.")
        if type(self.places) is not int or not 0 <= self.places <= MOST_PLACES:
            raise RuleError(f"A zone's places must be a whole number, of at most {MOST_PLACES}.")
        if self.starts_with is not None and (self.places or not isinstance(self.starts_with, Deck)):
            raise RuleError("`starts_with` takes a Deck, and serves a zone without places.")

    @property
    def Place(self) -> Any:
        """The type of a move's argument that is one of its places."""
        if not self.places:
            raise RuleError("Only a Grid, or a zone with `places`, has a Place.")
        return Annotated[int, PlaceIn(self)]


@dataclass(frozen=True, eq=False, kw_only=True)
class Pile(ZoneField):
    """Cards in an order."""

    top_seen_by: int = NOBODY

    @property
    def Card(self) -> Any:
        raise RuleError("Only a Hand has a Card. Take any `Card`, and say in a `when` which are legal.")


@dataclass(frozen=True, eq=False, kw_only=True)
class Hand(ZoneField):
    """Cards in no order."""

    @property
    def Card(self) -> Any:
        """The type of a move's argument that is a card of this hand, which is the mover's if each has one."""
        if self.seen_by not in (ALL, OWNER) or self.places:
            raise RuleError("A player can name a card only of one hand that they see. Take a Place instead.")
        return Annotated[int, CardIn(self)]


class Grid(Pile):
    """Places for one card each, numbered row by row from the bottom left."""

    columns: int

    def __init__(self, rows: int, columns: int, *, seen_by: int, per_seat: bool = False) -> None:
        if min(rows, columns) < 1:
            raise RuleError("A grid needs at least one row and one column.")
        super().__init__(seen_by=seen_by, per_seat=per_seat, places=rows * columns)
        self.columns = columns


class Laid(NamedTuple):
    """A declared zone, with where its first lies in the state."""

    name: str
    field: ZoneField
    start: int
    stride: int
    room: int

    def offset(self, seat: int, place: int) -> int:
        return self.start + (max(seat, 0) * max(self.field.places, 1) + place) * self.stride

    def owners(self, players: int) -> list[int]:
        return [*range(players)] if self.field.per_seat else [NOBODY]

    def stored(self, state: State, seat: int) -> list[Any]:
        """At each place."""
        at = hand_at if isinstance(self.field, Hand) else pile_at
        return [at(address_of(state) + self.offset(seat, place)) for place in range(self.field.places or 1)]


def _seers(seen_by: int, owner: int, players: int) -> int:
    if seen_by in (NOBODY, ALL):
        return EVERYONE * (seen_by == ALL)
    return sum(eye_of(seat) for seat in range(players) if (seat == owner) == (seen_by == OWNER))


class Zones:
    """All that one game's state declares. They lie from `start` to `end` in it."""

    def __init__(self, declared: Mapping[str, object], most_players: int, start: int) -> None:
        fields = {name: one for name, one in declared.items() if isinstance(one, ZoneField)}
        self.counts = {name: one for name, one in declared.items() if isinstance(one, Count)}
        starts = [(one.starts_with, one.per_seat) for one in fields.values() if one.starts_with]
        self.decks = [*{id(deck): deck for deck, _ in starts}.values()]
        self.faces: dict[int, Face] = {card: one for deck in self.decks for card, one in deck.faces.items()}
        self.cards = {face.name.lower(): card for card, face in self.faces.items()}
        if fields and not starts:
            raise RuleError(
                "No zone has cards. Give one a Deck, as in Pile(seen_by=NOBODY, starts_with=cards)."
            )
        if len(self.cards) < sum(map(len, self.decks)):
            raise RuleError("Two decks share a card's name or number. Make the second with after=THE_FIRST.")
        each = (
            one.copies * (most_players if own else 1) for deck, own in starts for one in deck.faces.values()
        )
        if (total := sum(each)) > MOST_CARDS:
            raise RuleError(f"The game has {total:,} cards, and the limit is {MOST_CARDS}.")
        self.has_copies = total > sum(one.copies > 0 for one in self.faces.values())
        self.laid: list[Laid] = []
        own = [name for name, one in self.counts.items() if one.per_seat]
        self.seat_counts = {name: start + 8 * MAX_PLAYERS * number for number, name in enumerate(own)}
        self.end = start + 8 * MAX_PLAYERS * len(own)
        for name, field in fields.items():
            room = 1 if isinstance(field, Grid) else total
            whole = size_of(StoredHand if isinstance(field, Hand) else StoredPile)
            stride = whole - 4 * (MOST_CARDS - room) + 7 & -8
            self.laid.append(Laid(name, field, self.end, stride, room))
            self.end = self.laid[-1].offset(most_players if field.per_seat else 1, 0)
        if self.end - start > _MOST_BYTES:
            raise RuleError("The zones are too many for so large a deck. Declare fewer places, or seats.")

    def __repr__(self) -> str:
        """All that is compiled in."""
        counts = [(name, one.per_seat) for name, one in self.counts.items()]
        return repr((self.laid, counts, [(deck.faces, deck.numbers) for deck in self.decks]))

    def find(self, field: ZoneField) -> Laid:
        for laid in self.laid:
            if laid.field is field:
                return laid
        raise RuleError("A move's argument is of a zone that the game's state does not have.")

    def each(self, state: State) -> Iterator[tuple[Laid, int, Any]]:
        """Every stored zone of the seats in play, with its owner."""
        for laid in self.laid:
            for seat in laid.owners(state.players):
                yield from ((laid, seat, zone) for zone in laid.stored(state, seat))

    def lay(self, state: State) -> None:
        """Writes what never changes."""
        before = None
        for laid, seat, zone in self.each(state):
            zone.home, zone.room = address_of(zone) - address_of(state), laid.room
            zone.seers = _seers(laid.field.seen_by, seat, state.players)
            if isinstance(laid.field, Pile):
                zone.top_seers = _seers(laid.field.top_seen_by, seat, state.players)
                zone.slots[0] = EVERYONE  # all know that the top of an empty pile is NO_CARD
            zone.is_hand = isinstance(laid.field, Hand)
            if before:
                before.step = zone.home - before.home
            state.first_zone, before = state.first_zone or zone.home, zone

    def gatherer(self, copies_of: Callable[[Any, int, int], int]) -> Callable[[State], None]:
        """Its function puts the decks where a round starts. `copies_of` takes a card and its usual copies."""
        fill: Callable[[State], None] = _clear_zones
        for laid in self.laid:
            fill = _filling(laid, copies_of, fill) if laid.field.starts_with else fill
        return fill


def _clear_zones(state: State) -> None:
    address, state.pools = storage.first_zone(state), 0
    while address:
        zone, state.pools = zone_at(address), state.pools + 1
        storage.empty(zone)
        zone.pool, zone.lacks[0], zone.lacks[1] = state.pools, 0, 0
        address = following(zone)


def _filling(
    laid: Laid, copies_of: Callable[[Any, int, int], int], before: Callable[[State], None]
) -> Callable[[State], None]:
    faces, is_hand = (laid.field.starts_with or Deck()).faces, isinstance(laid.field, Hand)
    first, end, usual = min(faces), max(faces) + 1, look_up({card: faces[card].copies for card in faces})
    start, stride, per_seat, at = (
        laid.start,
        laid.stride,
        laid.field.per_seat,
        hand_at if is_hand else pile_at,
    )
    known = EVERYONE * is_hand  # a pile is shuffled

    def fill(state: State) -> None:
        before(state)
        for seat in range(state.players if per_seat else 1):
            zone = at(address_of(state) + start + seat * stride)
            for card in range(first, end):
                for _ in range(copies_of(state, card, usual(card)) if usual(card) else 0):
                    zone.put(zone, card | known)
            if not is_hand:
                storage.mix(pile_at(address_of(zone)))

    return fill
