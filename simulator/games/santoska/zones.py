"""Santoska's packed state as zones of cards, which its scene, story, position files and learner all read."""

from ...core.cards.deck import NO_SUIT, Face
from ...core.cards.reading import Cards, CountReader, ZoneReader, by_depth, zones_seen
from ...core.cards.storage import EVERYONE, SEATS, eye_of
from ...core.cards.zones import ALL, OWNER, Grid, Hand, Pile
from ...core.scene import Layout, Scene
from ...core.standings import has_seat
from ...core.state import NOBODY
from . import moves
from .state import EMPTY, FIRST_NUMBER, SANTOS, UNKNOWN, SantoskaState

_PHASES = ("STARTING", "HOLDING", "ENDING")


def card_name(state: SantoskaState, card: int) -> int | str:
    if card == SANTOS:
        return "santos"
    colour = ("red", "black")[(card - FIRST_NUMBER) % 2]
    return f"{colour} {state.points[card]}" if state.rules.same_suit else state.points[card]


def face(state: SantoskaState, card: int) -> str:
    """In at most four letters: 7, -2, 7r, -10b or S."""
    colour, _, value = str(card_name(state, card)).rpartition(" ")
    return "S" if card == SANTOS else value + colour[:1]


def _faces(state: SantoskaState) -> dict[int, Face]:
    return {
        card: Face(face(state, card), state.points[card], NO_SUIT, state.copies[card], card == SANTOS)
        for card in range(SANTOS, state.card_limit)
    }


def _slot(state: SantoskaState, slot: int) -> int:
    return state.lying[slot] | state.witnesses[slot] << SEATS


def _in_open_pile(state: SantoskaState, owner: int, place: int, depth: int) -> int:
    return _slot(state, state.slot_count - depth) if depth else state.open_card | EVERYONE


def _has_card(state: SantoskaState, owner: int, cell: int) -> int:
    return int(has_seat(state.playing, owner) and state.lying[state.seats[owner].first_slot + cell] != EMPTY)


_OPEN_PILE = by_depth(lambda state, owner, place: state.slot_count - state.first_buried + 1, _in_open_pile)
_DRAW_PILE = by_depth(
    lambda state, owner, place: state.draw_size,
    lambda state, owner, place, depth: state.draw_pile[state.draw_size - 1 - depth],
)
_DRAWN = by_depth(
    lambda state, owner, place: int(owner == state.seat and state.held != UNKNOWN),
    lambda state, owner, place, depth: state.held | eye_of(owner),
)
GRID = ZoneReader(
    "grid",
    Grid(1, 1, seen_by=NOBODY, per_seat=True),
    by_depth(_has_card, lambda state, owner, cell, depth: _slot(state, state.seats[owner].first_slot + cell)),
    places=lambda state: state.rules.levels * state.rules.columns,
    columns=lambda state: state.rules.columns,
    row_in_play=lambda state, owner: state.seats[owner].level,
)
CARDS = Cards(
    _faces,
    (
        ZoneReader("open_pile", Pile(seen_by=NOBODY, top_seen_by=ALL), _OPEN_PILE),
        ZoneReader("draw_pile", Pile(seen_by=NOBODY), _DRAW_PILE),
        GRID,
        ZoneReader("drawn_card", Hand(seen_by=OWNER, per_seat=True), _DRAWN),
    ),
    (
        CountReader("phase", False, lambda state, seat: state.phase),
        CountReader("total", True, lambda state, seat: state.totals[seat]),
        CountReader("turns_on_level", True, lambda state, seat: state.seats[seat].turns_on_level),
        CountReader("has_stopped", True, lambda state, seat: int(state.stopper == seat)),
    ),
    standing=lambda state, seat: -state.totals[seat],
    places={moves.TAKE: ("", "grid"), moves.PLACE: ("", "grid")},
)


def scene(state: SantoskaState, seat: int) -> Scene:
    open_pile, draw_pile, *owned = zones_seen(CARDS, state, seat)
    grids = [
        zone._replace(note=f"total {state.totals[zone.owner]}" + ", stopped" * (zone.owner == state.stopper))
        for zone in owned
        if zone.layout is Layout.GRID and has_seat(state.playing, zone.owner)
    ]
    held = [zone for zone in owned if zone.layout is Layout.HAND and zone.groups[0]]
    facts = [
        f"Phase: {_PHASES[state.phase]}.",
        f"Turns on this level: {state.seats[state.seat].turns_on_level}.",
        *[f"Seat {state.stopper} has stopped."] * (state.stopper != NOBODY),
    ]
    return Scene([open_pile, draw_pile, *grids, *held], facts)
