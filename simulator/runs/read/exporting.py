"""Writes a run's games to one file."""

import codecs
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from reports.words.text import spreadsheet_safe

from ...core.errors import InputError
from ...system.execution import execution
from ...system.files import replacing
from ...system.interrupts import interruptible
from ...system.progress import saying_if_slow, show_progress
from ...system.stdout import results
from ..store.folder import EARLIER, RECORD, RUN_FILES, RunPath, find_run
from .joined import Joined

log = logging.getLogger("cardsim")
SPREADSHEET_ROWS = 1_048_576  # the header is one of them
_STANDARD_OUTPUT = ("-", "/dev/stdout")
_OF_A_RUN = (RECORD, "log.json", "games", EARLIER, *RUN_FILES)
_LONGEST_HEADER = 1_000_000


def _is_export(path: Path) -> bool:
    """By its columns. A spreadsheet that has saved a CSV file leaves their names without our quotes."""
    try:
        names = pyarrow.parquet.read_schema(path).names
    except pa.ArrowInvalid:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            names = file.readline(_LONGEST_HEADER).rstrip().removeprefix('"').removesuffix('"').split('","')
    return names[:3] == ["table", "deal", "seating"] and not {"seat_0", "action"}.isdisjoint(names)


def _refuse_unless_free(path: Path) -> None:
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path} cannot be written. Name a file in a folder that exists, such as games.csv.")
    place = path.resolve()
    for inner in (place, *place.parents):
        if inner.name in _OF_A_RUN and (inner.parent / RECORD).is_file():
            raise InputError(f"{path} is part of the run in {inner.parent}. Export to another place.")
    if path.is_file() and path.stat().st_size and not _is_export(path):
        raise InputError(
            f"{path} exists, and is not an earlier export. Give another name, or delete it first."
        )


class Destination:
    """A file that is new, empty or an earlier export, or else standard output or a pipe."""

    def __init__(self, file: str | Path, excel: bool) -> None:
        self._path, self._excel = Path(file).expanduser(), excel
        suffix, self.is_stdout = self._path.suffix.lower(), str(file) in _STANDARD_OUTPUT
        self.is_parquet = suffix == ".parquet"
        self.as_text = str if self.is_parquet else spreadsheet_safe
        if suffix not in ("", ".csv", ".txt", ".parquet") or (excel and self.is_parquet):
            raise InputError(
                f"Games are exported as .csv or .parquet, not as {self._path.suffix}"
                f"{' for Excel' if excel else ''}. For Excel, name a .csv file and add --excel."
            )
        if not self.is_stdout:
            _refuse_unless_free(self._path)

    @contextmanager
    def _opened(self) -> Iterator[BinaryIO]:
        path = self._path
        if self.is_stdout:
            yield results().buffer
            results().flush()
        elif path.exists() and not path.is_file():
            with path.open("wb") as sink:
                yield sink
        else:
            with replacing(path.resolve()) as sink:
                yield sink
                _refuse_unless_free(path)  # a file may have come meanwhile

    def write(self, slices: Iterator[Any]) -> int:
        """Gives the number of rows."""
        rows, written = next(slices), 0
        writer_type = pyarrow.parquet.ParquetWriter if self.is_parquet else pyarrow.csv.CSVWriter
        with interruptible(), self._opened() as sink:
            sink.write(codecs.BOM_UTF8 * self._excel)
            with writer_type(sink, rows.schema) as writer:
                while rows is not None:
                    if len(rows):
                        writer.write_table(rows)
                    written, rows = written + len(rows), next(slices, None)
        return written


def export(run: RunPath, destination: Destination, progress: bool) -> int:
    with saying_if_slow("Reading the run", progress):
        joined = Joined(find_run(run))
    if joined.games >= SPREADSHEET_ROWS and not destination.is_parquet:
        log.warning(
            f"Note: this CSV has {joined.games + 1:,} rows, and a spreadsheet shows only the first "
            f"{SPREADSHEET_ROWS:,}. Read it with a program, or use the summary tables of `cardsim report`."
        )
    with show_progress(0, False, execution(progress=progress)) as update:
        return destination.write(joined.slices(destination.as_text, update))
