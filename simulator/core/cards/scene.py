"""Draws a game's zones and counts as a scene."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from ..scene import Card, Layout, Scene, Zone
from ..standings import has_seat
from ..state import NOBODY, State
from .reading import Cards, ZoneReader
from .storage import CARD, eye_of
from .zones import Grid, Hand

_card = cache(Card)  # a page draws thousands of scenes, which can share these


def _spoken(name: str) -> str:
    return name.replace("_", " ")


def _drawn(zone: ZoneReader, state: State, groups: list[list[Card]], owner: int) -> Iterator[Zone]:
    field, name = zone.field, _spoken(zone.name)
    if isinstance(field, Grid):
        cells, columns = [cards[0] if cards else Card("", True) for cards in groups], zone.columns(state)
        rows = [cells[first : first + columns] for first in range(0, len(cells), columns)]
        yield Zone(name, Layout.GRID, rows, owner)
    elif isinstance(field, Hand):
        for place, cards in enumerate(groups):  # known cards first, so that their places say nothing
            held = sorted(cards, key=lambda card: not card.up)
            yield Zone(name + f" {place}" * bool(field.places), Layout.HAND, [held], owner)
    else:
        squared = Layout.STACKS if field.places else Layout.STACK
        yield Zone(name, squared if field.seen_by == NOBODY else Layout.FANS, groups, owner)


def zones_seen(cards: Cards, state: State, seat: int) -> list[Zone]:
    """The shared ones, and then each seat's."""
    names, eye, drawn = cards.faces(state), eye_of(seat), list[Zone]()
    for zone in cards.zones:
        for owner in zone.owners(state.players):
            piles = zone.slots(state, owner)
            groups = [[_card(names[slot & CARD].name, slot & eye != 0) for slot in one] for one in piles]
            drawn += _drawn(zone, state, groups, owner)
    return sorted(drawn, key=lambda zone: zone.owner)


def scene_of(cards: Cards, memory_of: Callable[[State], Any]) -> Callable[[State, int], Scene]:
    """A seat's counts are the note of its first zone, if it has one."""

    def scene(state: State, seat: int) -> Scene:
        memory, drawn = memory_of(state), zones_seen(cards, state, seat)
        counts = [(_spoken(name), getattr(memory, name), one.per_seat) for name, one in cards.counts.items()]
        facts = [f"{name.capitalize()}: {count}." for name, count, per_seat in counts if not per_seat]
        for owner in range(state.players):
            notes = [f"{name} {count[owner]}" for name, count, per_seat in counts if per_seat]
            note = ", ".join(notes + ["out"] * has_seat(state.out, owner))
            first = next((place for place, zone in enumerate(drawn) if zone.owner == owner), None)
            if first is not None:
                drawn[first] = drawn[first]._replace(note=note)
            elif note:
                facts.append(f"Seat {owner}: {note}.")
        return Scene(drawn, facts)

    return scene
