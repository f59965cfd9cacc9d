"""Draws any game's scene as plain text, 80 columns wide."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from ..core.game import Game
from ..core.scene import Card, Layout, Zone
from ..core.state import NOBODY, State

_WIDTH = 80
_CELL = 6
_GAP = "   "
_GLUE = "\N{NO-BREAK SPACE}"
_FAN_IN_A_POSITION = 10


def wrap(text: str, head: str = "", indent: int = 4) -> list[str]:
    return textwrap.wrap(
        text, _WIDTH, initial_indent=head, subsequent_indent=" " * indent, break_on_hyphens=False
    )


def _line(head: str, items: Iterable[str]) -> list[str]:
    """Wraps between items, and lines them up under the first."""
    lines = wrap(" ".join(item.replace(" ", _GLUE) for item in items), head, len(head))
    return [line.replace(_GLUE, " ").rstrip() for line in lines]


def _faces(cards: Iterable[Card]) -> str:
    return " ".join(card.label or card.face if card.up else "?" for card in cards)


def _fan(cards: Sequence[Card], most: int) -> str:
    return _faces(cards) if len(cards) <= most else f"+{len(cards) - most} {_faces(cards[-most:])}"


def _items(zone: Zone, fan: int) -> list[str]:
    cards = zone.groups[0]
    if zone.layout is Layout.HAND:
        items = [_faces(cards) or "empty"]
    elif zone.layout is Layout.STACK:
        items = [(f"{_faces(cards[-1:]):>2} ({len(cards)})" if cards else "gone").ljust(8)]
    else:
        shown = (_faces(one[-1:]) if zone.layout is Layout.STACKS else _fan(one, fan) for one in zone.groups)
        items = [f"{number}:" * bool(zone.groups[1:]) + f"[{text}]" for number, text in enumerate(shown)]
    return [*items, f" {zone.note}"] if zone.note else items


def _is_blank(zone: Zone) -> bool:
    """It shows only its size."""
    is_face_down = zone.layout is Layout.STACK and not any(card.up for card in zone.groups[0][-1:])
    return is_face_down or zone.layout is Layout.HEAP


def _is_in_line(zone: Zone, seat: int) -> bool:
    """Whether it is drawn in its owner's line."""
    if zone.layout is Layout.HAND:
        return zone.owner != seat and any([zone.note, *(card.up for card in zone.groups[0])])
    return zone.layout not in (Layout.GRID, Layout.HEAP)


def piles(zones: Sequence[Zone], seat: int, labels: Sequence[str], fan: int) -> Iterator[str]:
    """The shared zones, a line for each seat's piles, and the hand of `seat`. A fan shows `fan` cards."""
    for zone in zones:
        if zone.owner == NOBODY and zone.layout is Layout.GRID:
            yield from (f"  {line}" for line in (zone.name.capitalize(), *grid(zone, peeks=False)))
        elif zone.owner == NOBODY and not _is_blank(zone):
            yield from _line(f"  {zone.name.capitalize()}  ", _items(zone, fan))
    for owner, label in enumerate(labels):
        if own := [zone for zone in zones if zone.owner == owner and _is_in_line(zone, seat)]:
            *firsts, last = own
            before = "".join(f"{zone.name} {' '.join(_items(zone, fan))} " for zone in firsts)
            yield from _line(
                f"{'>' if owner == seat else ' '} {label}  {before}{last.name} ", _items(last, fan)
            )
    for zone in zones:
        if zone.owner == seat and zone.layout is Layout.HAND:
            yield from _line(f"  {zone.name.capitalize()}  ", _items(zone, fan))


def grid(zone: Zone, peeks: bool) -> list[str]:
    """The top row first. With `peeks`, a face-down card is shown in brackets."""

    def row(head: str, cells: Iterable[str]) -> str:
        # A closing bracket hangs out to the right, so that the digits of a column line up.
        return (
            head + "".join((cell if cell.endswith(")") else f"{cell} ").rjust(_CELL) for cell in cells)
        ).rstrip()

    def shown(card: Card) -> str:
        return f"({card.face})" if peeks and not card.up else _faces([card]) or "."

    word = "  row" if zone.marked == NOBODY else "level"
    rows = [
        row(f"{'>' if number == zone.marked else ' '} {word} {number}", map(shown, cards))
        for number, cards in enumerate(zone.groups)
    ]
    return [*reversed(rows), row("   column", map(str, range(len(zone.groups[0]))))]


def side_by_side(blocks: Sequence[Sequence[str]]) -> Iterator[str]:
    """As many abreast as fit."""
    width = min(max((len(line) for block in blocks for line in block), default=0), _WIDTH - 2)
    abreast = (_WIDTH - 2 + len(_GAP)) // (width + len(_GAP))
    for first in range(0, len(blocks), abreast):
        yield ""
        for parts in zip_longest(*blocks[first : first + abreast], fillvalue=""):
            yield ("  " + _GAP.join(part[:width].ljust(width) for part in parts)).rstrip()


def position(game: Game, state: State) -> list[str]:
    """What the seat to move sees, and no more."""
    zones, facts = game.scene(state, state.seat)
    titled = [
        [", ".join(filter(None, [f"Seat {zone.owner}", zone.note])), *grid(zone, peeks=False)]
        for zone in zones
        if zone.layout is Layout.GRID and zone.owner != NOBODY
    ]
    return [
        f"Turn {state.turn}{f' of round {state.round}' * state.is_match}: seat {state.seat} to move",
        *wrap(" ".join(facts), "  ", 2),
        *piles(zones, state.seat, [f"Seat {seat}" for seat in range(state.players)], _FAN_IN_A_POSITION),
        *side_by_side(titled),
    ]
