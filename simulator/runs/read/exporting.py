"""Writes a run's games to one file."""

import codecs
import logging
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO

import pyarrow.csv
import pyarrow.parquet

from reports.words.text import spreadsheet_safe

from ...engine.errors import InputError
from ..execution import execution
from ..progress import saying_if_slow, show_progress
from ..store.files import replacing
from ..store.folder import EARLIER, RECORD, RUN_FILES, RunPath, find_run
from .joined import Joined

log = logging.getLogger("cardsim")
SPREADSHEET_ROWS = 1_048_576  # the header is one of them


def is_parquet(path: Path, excel: bool) -> bool:
    suffix = path.suffix.lower()
    as_parquet = suffix == ".parquet"
    if suffix not in ("", ".csv", ".txt", ".parquet") or (excel and as_parquet):
        raise InputError(
            f"Games are exported as .csv or .parquet, not as {path.suffix}{' for Excel' if excel else ''}. "
            "For Excel, name a .csv file and add --excel."
        )
    return as_parquet


def open_destination(path: Path, folder: Path) -> AbstractContextManager[BinaryIO]:
    if str(path) == "-":
        return nullcontext(sys.stdout.buffer)
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path} cannot be written. Name a file in a folder that exists, such as games.csv.")
    own = (RECORD, "log.json", "games", EARLIER, *RUN_FILES)
    if any(path.resolve().is_relative_to((folder / name).resolve()) for name in own):
        raise InputError(f"{path} is part of the run. Export to another place.")
    return replacing(path.resolve()) if path.is_file() or not path.exists() else path.open("wb")


def export(run: RunPath, file: str | Path, *, excel: bool = False, progress: bool = True) -> int:
    """Writes what `load` gives, as CSV or as a `.parquet` file, and returns the number of games.

    `excel` starts a CSV file with the byte order mark by which Excel knows UTF-8.
    """
    folder, path = find_run(run), Path(file).expanduser()
    as_parquet = is_parquet(path, excel)
    writer_type = pyarrow.parquet.ParquetWriter if as_parquet else pyarrow.csv.CSVWriter
    destination, written = open_destination(path, folder), 0
    with saying_if_slow("Reading the run", progress):
        joined = Joined(folder)
    if joined.games >= SPREADSHEET_ROWS and not as_parquet:
        log.warning(
            f"Note: this CSV has {joined.games + 1:,} rows, and a spreadsheet shows only the first "
            f"{SPREADSHEET_ROWS:,}. Read it with a program, or use the summary tables of `cardsim report`."
        )
    slices = joined.slices(str if as_parquet else spreadsheet_safe)
    how = execution(progress=progress and not (str(path) == "-" and sys.stdout.isatty()))
    with destination as sink, show_progress(0, False, how) as update:
        if excel:
            sink.write(codecs.BOM_UTF8)
        with writer_type(sink, next(slices).schema) as writer:
            for rows in slices:
                writer.write_table(rows)
                written += len(rows)
                update(written, joined.games)
    return written
