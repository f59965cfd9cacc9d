"""Draws a game's zones and counts as a scene."""

from collections.abc import Callable, Iterator
from functools import cache

from ..scene import Card, Layout, Scene, Zone
from ..standings import has_seat
from ..state import NOBODY, State
from .reading import Cards, ZoneReader
from .storage import CARD, eye_of
from .zones import Grid, Hand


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
