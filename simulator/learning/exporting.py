"""Writes a run's decisions to one file."""

import codecs
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from reports.words.text import spreadsheet_safe

from ..engine.errors import InputError
from ..runs.execution import execution
from ..runs.progress import show_progress
from ..runs.read import exporting as games
from ..runs.store.folder import RunPath, find_run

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
    if not decisions:
        if table is not None:
            raise InputError("--table applies only with --decisions.")
        return games.export(run, file, excel=excel, progress=progress)
    from .decisions import Decisions

    folder, path = find_run(run), Path(file).expanduser()
    as_parquet, destination = games.is_parquet(path, excel), games.open_destination(path, folder)
    writer_type = pyarrow.parquet.ParquetWriter if as_parquet else pyarrow.csv.CSVWriter
    source, written = Decisions(folder, table, jit), 0
    how = execution(jit=jit, progress=progress and not (str(path) == "-" and sys.stdout.isatty()))
    with destination as sink, show_progress(0, False, how) as update:
        slices = source.slices(str if as_parquet else spreadsheet_safe, update)
        first = next(slices)
        sink.write(codecs.BOM_UTF8 * excel)
        with writer_type(sink, first.schema) as writer:
            for rows in _grouped(chain([first], slices)):
                writer.write_table(rows)
                written += len(rows)
    return written
