"""Draws grids as plain text."""

import textwrap
from collections.abc import Sequence

from ....engine.core.harness import NOBODY
from ..state import ENDING, HOLDING, STARTING, UNKNOWN, Table
from ..view import View
from .notation import card_name, face, spoken

_WIDTH = 80
_CELL = 6
_GAP = "   "
_PHASES = {STARTING: "STARTING", HOLDING: "HOLDING", ENDING: "ENDING"}


def wrap(text: str, head: str = "", indent: int = 4) -> list[str]:
    return textwrap.wrap(
        text, _WIDTH, initial_indent=head, subsequent_indent=" " * indent, break_on_hyphens=False
    )


def _row(head: str, cells: Sequence[str]) -> str:
    # A closing bracket hangs out to the right, so that the digits of a column line up.
    return head + "".join((cell if cell.endswith(")") else f"{cell} ").rjust(_CELL) for cell in cells)


def grid(cells: Sequence[Sequence[str]], level: int) -> list[str]:
    """The top level first, with a mark at the player's own."""
    rows = [_row(f"{'>' if at == level else ' '} level {at}", row) for at, row in enumerate(cells)]
    return [*reversed(rows), _row("   column", [str(column) for column in range(len(cells[0]))])]


def side_by_side(blocks: Sequence[Sequence[str]]) -> list[str]:
    """Blocks of one height, as many abreast as fit."""
    width = min(max(len(line) for block in blocks for line in block), _WIDTH - 2)
    abreast = (_WIDTH - 2 + len(_GAP)) // (width + len(_GAP))
    lines = []
    for first in range(0, len(blocks), abreast):
        lines.append("")
        for parts in zip(*blocks[first : first + abreast], strict=True):
            lines.append(("  " + _GAP.join(part[:width].ljust(width) for part in parts)).rstrip())
    return lines


def _seen_grid(view: View, seat: int) -> list[str]:
    def seen(level: int, column: int) -> str:
        card = view.card_of(seat, level, column)
        return "?" if card == UNKNOWN else face(card_name(view, card))

    cells = [[seen(level, column) for column in range(view.columns)] for level in range(view.levels)]
    title = f"Seat {seat}{' (to move)' if seat == view.me else ''}, total {view.total(seat)}"
    return [title, *grid(cells, view.level_of(seat))]


def position(table: Table) -> list[str]:
    view = View(table)
    facts = [f"Open card: {spoken(card_name(view, view.open_card))}."]
    if view.phase == HOLDING:
        facts.append(f"Drawn card: {spoken(card_name(view, view.drawn_card))}.")
    facts.append(f"Turns on this level: {view.turns_on_level}.")
    if view.stopper != NOBODY:
        facts.append(f"Seat {view.stopper} has stopped.")
    return [
        f"Turn {view.turn} of round {view.round}: seat {view.me} to move, in phase {_PHASES[view.phase]}",
        *wrap(" ".join(facts), "  ", 2),
        *side_by_side([_seen_grid(view, seat) for seat in range(view.players) if view.is_playing(seat)]),
    ]
