"""The position file of a game that declares its zones."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

from ..errors import InputError, match_name
from ..position_files import Fields, Positions, items_of, left_of, read_round
from ..standings import has_seat, seats_in
from ..state import NOBODY, State
from . import storage
from .deck import NO_CARD
from .parts import MOST_COUNTED
from .reading import reader_of
from .storage import CARD, EVERYONE, IS_PUBLIC, SEATS, eye_of
from .worlds import deal_again
from .zones import Grid, Laid, Zones

KEYS = (
    "game",
    "seat",
    "asking",
    "memory",
    "traits",
    "lacks",
    "out",
    "rounds_played",
)  # that no zone may take
_EMPTY, _ALL = "-", "all"
_SHORTEST_RUN = 4  # of unknown cards that is written as their number


def _card(zones: Zones, name: object, where: str) -> int:
    return zones.cards[match_name(str(name).lower(), zones.cards, f"card in {where}")]


def _witnesses(state: State, text: str, where: str) -> int:
    seats = text.split("+")
    if text.lower() != _ALL and not {*seats} <= {*map(str, range(state.players))}:
        raise InputError(f"{where} has @{text[:20]}. Name the seats that know the card, as in @0+2, or @all.")
    return EVERYONE if text.lower() == _ALL else sum(eye_of(int(seat)) for seat in {*seats})


def _typed_slots(zones: Zones, state: State, given: object, where: str) -> Iterator[int]:
    """An unknown card is NO_CARD."""
    for item in (str(one).strip() for one in items_of(given, where) if one not in ("", _EMPTY)):
        name, _, seats = (item, "", "") if item.lower() in zones.cards else item.partition("@")
        known = _witnesses(state, seats, where) if seats else 0
        run = re.fullmatch(r"([0-9]{0,3})\?", name)
        yield from [known] * int(run[1] or 1) if run else [known | _card(zones, name, where)]


def _slots(zones: Zones, state: State, zone: Any, given: object, where: str) -> Iterator[int]:
    """A card that is named where the mover could not see it has been shown to all, unless it says to whom."""
    slots, eye = [*_typed_slots(zones, state, given, where)], eye_of(state.seat)
    if len(slots) > zone.room:
        raise InputError(f"{where} has more cards than the {zone.room} that fit there.")
    for place, slot in enumerate(slots, 1):
        is_seen = (slot | zone.seers | zone.top_seers * (place == len(slots))) & eye
        if is_seen and not slot & CARD:
            raise InputError(f"{where} has a ? for a card that you can see.")
        if not is_seen and slot & CARD and slot & EVERYONE:
            raise InputError(f"{where} names a card that your seat, {state.seat}, does not know.")
        yield slot | EVERYONE if slot & CARD and not is_seen else slot


def _at_places(laid: Laid, given: object, where: str) -> list[Any]:
    """What is given for each of a zone's places. A grid may be in rows, from the bottom up."""
    if not laid.field.places:
        return [given]
    items = items_of(given, where)
    if isinstance(laid.field, Grid):
        items = [cell for row in items for cell in items_of(row, where) or [_EMPTY]]
    if items and len(items) != laid.field.places:
        raise InputError(f"{where} has {laid.field.places} places, but {len(items)} are given.")
    return items or [[]] * laid.field.places


def _given(zones: Zones, state: State, table: Fields, players: list[Fields]) -> Iterator[tuple[Any, Any]]:
    """Each stored zone, emptied, with its slots, or None for a deck's zone that is left out."""
    for laid in zones.laid:
        others = [card for card in zones.faces if card not in (laid.field.starts_with or zones).faces]
        for seat in laid.owners(state.players):
            fields = table if seat == NOBODY else players[seat]
            where, names = fields.named(laid.name), [one.name for one in zones.laid]
            lacks = Fields(fields.get("lacks", {}), names, fields.named("lacks"))
            each = _at_places(laid, fields.get(laid.name, []), where)
            lacking = _at_places(laid, lacks.get(laid.name, []), lacks.named(laid.name))
            for zone, given, lacked in zip(laid.stored(state, seat), each, lacking, strict=True):
                storage.empty(zone)
                zone.pool, zone.lacks[:] = 1, [0, 0]
                for card in [
                    _card(zones, one, where) for one in items_of(lacked, where) if one != _EMPTY
                ] + others:
                    storage.add_kind(zone.lacks, card)
                is_rest = laid.field.starts_with and laid.name not in fields.given and seat == NOBODY
                yield zone, None if is_rest else [*_slots(zones, state, zone, given, where)]


def _lay_cards(zones: Zones, state: State, table: Fields, players: list[Fields]) -> None:
    readers = [(zone, owner) for zone in map(reader_of, zones.laid) for owner in zone.owners(state.players)]
    deck = Counter(card for zone, owner in readers for pile in zone.cards(state, owner) for card in pile)
    given = [*_given(zones, state, table, players)]
    named = Counter(slot & CARD for _, slots in given for slot in slots or ())
    hidden = sorted(left_of(deck, named, lambda card: zones.faces[card].name).elements())
    rest, left_out = deck.total() - named.total(), [zone for zone, slots in given if slots is None]
    if rest < 0 or (
        rest and (len(left_out) != 1 or (left_out[0].seers | left_out[0].top_seers) & eye_of(state.seat))
    ):
        raise InputError(
            f"Its zones hold {named.total()} cards, but the game has {deck.total()}. "
            'Write "?" for a card that you do not know, or "9?" for nine.'
        )
    for zone, slots in given:
        for slot in [NO_CARD] * rest if slots is None else slots:
            zone.put(zone, slot if slot & CARD else slot | hidden.pop())
    state.pools = 1
    if not deal_again(state, state.seat, state.cards):
        raise InputError("The cards that you do not know cannot lie so that every zone lacks what it should.")


def _typed(zones: Zones, state: State, zone: Any, slot: int, is_top: bool) -> int | str:
    eye, seats = eye_of(state.seat), slot & EVERYONE
    if zone.is_hand and not (zone.seers & eye or slot & IS_PUBLIC):
        seats &= eye | zone.seers  # what a third seat knows of it may depend on a secret
    seers = zone.seers | zone.top_seers * is_top
    name = zones.faces[slot & CARD].name if slot & eye else "?"
    if seats != (EVERYONE if slot & eye and not seers & eye else seers):
        name += "@" + (_ALL if seats == EVERYONE else "+".join(map(str, seats_in(seats >> SEATS))))
    return int(name) if re.fullmatch("0|[1-9][0-9]*", name) else name


def _in_runs(items: list[int | str]) -> list[int | str]:
    runs = ((item, len([*same])) for item, same in groupby(items))
    return [
        one for item, n in runs for one in ([f"{n}?"] if item == "?" and n >= _SHORTEST_RUN else [item] * n)
    ]


def _written(zones: Zones, state: State) -> list[dict[str, Any]]:
    """Each seat's zones, and last the table's. A zone lacks, too, the cards that are not in its pool."""
    eye, written = eye_of(state.seat), [dict[str, Any]() for _ in range(state.players + 1)]
    each = [
        (laid, owner, [*zip(laid.stored(state, owner), reader_of(laid).slots(state, owner), strict=True)])
        for laid in zones.laid
        for owner in laid.owners(state.players)
    ]
    pooled = {
        (one.pool, slot & CARD)
        for *_, places in each
        for one, slots in places
        for slot in slots
        if not slot & eye
    }
    for laid, owner, places in each:
        cards, lacks = [], []
        for zone, slots in places:
            slots = sorted(slots, key=lambda slot: not slot & eye) if zone.is_hand else slots
            typed = [_typed(zones, state, zone, one, at == len(slots)) for at, one in enumerate(slots, 1)]
            cards.append(_in_runs(typed))
            unseen = sorted({card for _, card in pooled if not all(slot & eye for slot in slots)})
            lacked = (
                one for one in unseen if (zone.pool, one) not in pooled or storage.has_kind(zone.lacks, one)
            )
            lacks.append([zones.faces[card].name for card in lacked])
        if isinstance(laid.field, Grid):
            cards = reader_of(laid).in_rows(state, [cell[0] if cell else _EMPTY for cell in cards])
        written[owner][laid.name] = cards if laid.field.places else cards[0]
        if any(lacks) and not isinstance(laid.field, Grid):
            written[owner].setdefault("lacks", {})[laid.name] = lacks if laid.field.places else lacks[0]
    return written


def positions_for(zones: Zones, memory_of: Callable[[State], Any], most_rounds: int) -> Positions:
    declared = {laid.name: laid.field for laid in zones.laid} | zones.counts

    def read(state: State, table: Fields, players: list[Fields]) -> None:
        _lay_cards(zones, state, table, players)
        for name, count in zones.counts.items():
            for seat, fields in enumerate(players if count.per_seat else [table]):
                number = fields.whole(name, -MOST_COUNTED, MOST_COUNTED)
                if count.per_seat:
                    getattr(memory_of(state), name)[seat] = number
                else:
                    setattr(memory_of(state), name, number)
        state.out = sum(fields.flag("out") << seat for seat, fields in enumerate(players))
        if has_seat(state.out, state.seat):
            raise InputError("The first player is you, who are to move, and so cannot be out.")
        read_round(state, table, most_rounds)
        state.is_match = state.round > 0

    def write(state: State) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        *players, table = _written(zones, state)
        for name, count in zones.counts.items():
            value = getattr(memory_of(state), name)
            for fields, number in zip(players, value, strict=True) if count.per_seat else [(table, value)]:
                fields[name] = number
        for seat in seats_in(state.out):
            players[seat]["out"] = True
        return table | {"rounds_played": state.round or None}, players

    shared, own = ([name for name, one in declared.items() if one.per_seat == mine] for mine in (False, True))
    return Positions((*shared, "lacks", "rounds_played"), (*own, "lacks", "out"), read, write)
