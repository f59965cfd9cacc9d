"""Printing. Users' text is never read as markup, and a closed pipe is no error.

Libraries are imported late, since `--help` does without them.
"""

import errno
import re
import sys
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any, TextIO

from ..system.stdout import results

_PIPE_WIDTH = 200  # wide enough that a script finds each row on one line
_MOST_FOLDED_CELLS = 1000  # rich takes seconds to lay out many more
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    return _CONTROL.sub("?", text)


def is_closed_pipe(error: OSError) -> bool:
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and error.errno == errno.EINVAL)


def _print(text: str, stream: TextIO) -> None:
    try:
        print(text, file=stream)
    except OSError as error:
        if not is_closed_pipe(error):
            raise


def say(text: str = "", stream: TextIO | None = None) -> None:
    _print(plain(text), stream or results())


def warn(*warnings: str) -> None:
    for warning in warnings:
        say(f"Warning: {warning}", sys.stderr)


def say_json(data: Any) -> None:
    import json

    say(json.dumps(data, allow_nan=False))


def render(item: Any) -> None:
    from rich.console import Console, detect_legacy_windows

    terminal = sys.stdout.isatty()
    console = Console(
        force_terminal=terminal,
        width=None if terminal else _PIPE_WIDTH,
        # The older console of Windows would show the codes for bold and dim as text.
        color_system=None if detect_legacy_windows() else "auto",
    )
    with console.capture() as captured:
        console.print(item)
    _print("\n".join(line.rstrip() for line in captured.get().splitlines()), sys.stdout)


def say_wrapped(*sentences: str, style: str = "") -> None:
    from rich.text import Text

    for text in sentences:
        if sys.stdout.isatty():
            render(Text(plain(text), style))
        else:
            say(text)


def _folded(header: Sequence[str], rows: list[list[str]], labels: int) -> Any:
    from rich import box
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for number, name in enumerate(header):
        grid.add_column(Text(name), overflow="fold", justify="left" if number < labels else "right")
    for row in rows:
        grid.add_row(*map(Text, row))
    return grid


def _aligned(header: Sequence[str], rows: list[list[str]], labels: int) -> str:
    """A line for each row, however wide."""
    from rich.cells import cell_len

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
        say_wrapped(title, style="bold")
    if len(cells) * len(header) > _MOST_FOLDED_CELLS:
        say(_aligned(header, cells, labels))
    else:
        render(_folded(header, cells, labels))
