"""Printing. Users' text is never read as markup, and a closed pipe is no error."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from rich import box
from rich.cells import cell_len
from rich.console import Console, detect_legacy_windows
from rich.table import Table as Grid
from rich.text import Text

from ..system.quoting import command_line
from ..system.stdout import results
from .streams import ignoring_closed_pipe

if TYPE_CHECKING:
    from reports.render.terminal import Printout

    from ..runs.read.run import Run

_PIPE_WIDTH = 200  # wide enough that a script finds each row on one line
_MOST_FOLDED_CELLS = 1000  # rich takes seconds to lay out many more
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    return _CONTROL.sub("?", text)


def say(text: str = "", stream: TextIO | None = None) -> None:
    with ignoring_closed_pipe():
        print(plain(text), file=stream or results())


def say_json(data: Any) -> None:
    say(json.dumps(data, allow_nan=False))


def render(item: Any) -> None:
    terminal = sys.stdout.isatty()
    console = Console(
        force_terminal=terminal,
        width=None if terminal else _PIPE_WIDTH,
        # The older console of Windows would show the codes for bold and dim as text.
        color_system=None if detect_legacy_windows() else "auto",
    )
    with console.capture() as captured:
        console.print(item)
    with ignoring_closed_pipe():
        print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def say_wrapped(text: str, style: str = "") -> None:
    if sys.stdout.isatty():
        render(Text(plain(text), style))
    else:
        say(text)


def _folded(header: Sequence[str], rows: list[list[str]], labels: int) -> Grid:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for number, name in enumerate(header):
        grid.add_column(Text(name), overflow="fold", justify="left" if number < labels else "right")
    for row in rows:
        grid.add_row(*map(Text, row))
    return grid


def _aligned(header: Sequence[str], rows: list[list[str]], labels: int) -> str:
    """A line for each row, however wide."""
    columns = []
    for number, column in enumerate(zip_longest(header, *rows, fillvalue="")):
        cells = [cell.replace("\n", " ") for cell in column]
        lengths = [len(cell) if cell.isascii() else cell_len(cell) for cell in cells]
        width = max(lengths)
        padded = zip(cells, (" " * (width - length) for length in lengths), strict=True)
        columns.append([cell + gap if number < labels else gap + cell for cell, gap in padded])
    first, *others = ("  ".join(row) for row in zip(*columns, strict=True))
    return "\n".join(line.rstrip() for line in (first, "─" * cell_len(first), *others))


def say_table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[str]], labels: int | None = None
) -> None:
    """The columns after the first `labels` hold numbers."""
    header, *cells = ([plain(cell) for cell in row] for row in (header, *rows))
    labels = len(header) if labels is None else labels
    say()
    if title:
        say_wrapped(title, "bold")
    if len(cells) * len(header) > _MOST_FOLDED_CELLS:
        say(_aligned(header, cells, labels))
    else:
        render(_folded(header, cells, labels))


def _say_result(text: "Printout", folder: Path) -> None:
    say_wrapped(text.heading, "bold" * bool(text.left_out))
    for sentence in text.verdict if text.left_out else ():
        say_wrapped(sentence)
    for sheet in text.sheets:
        say_table(sheet.title, sheet.header, sheet.rows, sheet.labels)
    if text.left_out:
        say_wrapped(f"{text.left_out}: {command_line(['cardsim', 'report', str(folder), '--full'])}")
        return
    say()
    for sentence in text.verdict:
        say_wrapped(sentence)
    say(f"\nRun folder: {folder}")


def show_run(run: "Run", as_json: bool, write_report: bool, excel: bool = False, full: bool = False) -> None:
    from ..system.progress import saying_if_slow

    with saying_if_slow("Working out the results"):
        text, summary = run._text(full), as_json and run.summary
    for warning in text.warnings:
        say(f"Warning: {warning}", sys.stderr)
    if not as_json:
        _say_result(text, run.folder)
    if write_report:
        with saying_if_slow("Writing the report"):
            page = run.write_report(excel=excel)
        say(f"Report: {page}", sys.stderr if as_json else sys.stdout)
    if as_json:
        say_json(summary)
