"""Writes a run's games, or its decisions, to one file."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..core.errors import InputError
from ..runs.read import exporting as games
from ..runs.store.folder import RunPath, find_run
from ..system.execution import execution
from ..system.progress import show_progress
from ..system.stdout import only_results, results

_GROUP_BYTES = 50_000_000  # Parquet keeps a note of each group of rows in memory, so they must be few


def _grouped(slices: Iterable[Any]) -> Iterator[Any]:
    group, size = [], 0
    for rows in slices:
        group.append(rows)
        size += rows.get_total_buffer_size()
        if size > _GROUP_BYTES:
            yield pa.concat_tables(group)
            group, size = [], 0
    if group:
        yield pa.concat_tables(group)


def export(
    run: RunPath,
    file: str | Path,
    *,
    excel: bool = False,
    progress: bool = True,
    decisions: bool = False,
    table: int | None = None,
    jit: bool = True,
) -> int:
    """Writes what `load` gives, as CSV or as a `.parquet` file, and returns the number of rows.

    `excel` starts a CSV file with the byte order mark by which Excel knows UTF-8. With `decisions` it plays
    the games again, or those of one `table`, and writes a row for each decision.
    """
    if table is not None and not decisions:
        raise InputError("--table applies only with --decisions.")
    destination = games.Destination(file, excel)
    progress = progress and not (destination.is_stdout and results().isatty())
    if not decisions:
        return games.export(run, destination, progress)
    from .decisions import Decisions

    with only_results() if destination.is_stdout else nullcontext():
        source = Decisions(find_run(run), table, jit)
        with show_progress(0, False, execution(jit=jit, progress=progress)) as update:
            return destination.write(_grouped(source.slices(destination.as_text, update)))
