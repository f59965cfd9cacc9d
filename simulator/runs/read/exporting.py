"""A run's games in order, with their tables and seatings joined in: as a data frame, or in one file."""

import codecs
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from reports.words.text import spreadsheet_safe

from ...core.errors import InputError, log
from ...core.standings import has_seat
from ...play.batch import empty_log
from ...studies.tables import Table
from ...system.execution import Execution
from ...system.files import replacing
from ...system.interrupts import interruptible
from ...system.progress import saying_if_slow, show_progress
from ...system.stdout import results
from ..store.folder import EARLIER, RECORD, RUN_FILES, RunPath, find_run, read_record, table_rows
from ..store.log import Log, Stretch, to_arrow
from ..store.notes import read_notes
from ..store.record import Record

if TYPE_CHECKING:
    from pandas import DataFrame

_SLICE_ROWS = 65_536
SPREADSHEET_ROWS = 1_048_576  # the header is one of them
_STANDARD_OUTPUT = ("-", "/dev/stdout")
_OF_A_RUN = (RECORD, "log.json", "games", EARLIER, *RUN_FILES)
_LONGEST_HEADER = 1_000_000


def _winner_of(table: Table, seating: int, winners: int) -> str | None:
    seated = enumerate(table.seatings[seating])
    labels = dict.fromkeys(
        table.entrants[entrant].label for seat, entrant in seated if has_seat(winners, seat)
    )
    return " + ".join(labels) or None


def _personal_settings(record: Record) -> list[dict[str, Any]]:
    """For each table, the parameters and traits that differ between tables."""
    rows = [table.personal_settings for table in record.tables]
    settings = dict.fromkeys(pair for row in rows for pair in row.items())
    varying = [name for name, count in Counter(name for name, _ in settings).items() if count > 1]
    return [{name: row.get(name) for name in varying} for row in rows]


def _layout_of(columns: dict[str, Any]) -> list[tuple[str, Any]]:
    """Arrow's writers crash on rows that are unlike the first."""
    return [(name, values.dtype) for name, values in columns.items()]


class _Join:
    def __init__(self, record: Record, as_text: Callable[[str], str]) -> None:
        self._record, self._as_text = record, as_text
        self._seats = max(table.players for table in record.tables)
        rows = [
            rules | personal
            for rules, personal in zip(table_rows(record), _personal_settings(record), strict=True)
        ]
        tables = pa.Table.from_pylist(rows).drop_columns("table")
        self._tables = tables.rename_columns([as_text(name) for name in tables.column_names])
        in_use = replace(record.game, players=replace(record.game.players, high=self._seats))
        self._idle = record.game.own_columns.keys() - in_use.own_columns.keys()  # of seats that no table has
        self._has_variants = any(table.variant for table in record.tables)

    def _names(self, names: list[str | None], picks: Any) -> Any:
        values = pa.array([name and self._as_text(name) for name in names], pa.string())
        return values.dictionary_encode().take(picks)

    def rows(self, index: int, columns: dict[str, Any]) -> Any:
        table, count = self._record.tables[index], len(columns["deal"])
        indices = np.full(count, index, np.int32)
        joined = to_arrow(
            {"table": indices} | {name: columns[name] for name in columns if name not in self._idle}
        )
        cases, picks = np.unique(
            columns["winners"] * len(table.seatings) + columns["seating"], return_inverse=True
        )
        winners = [_winner_of(table, *reversed(divmod(int(case), len(table.seatings)))) for case in cases]
        joined["winner"] = self._names(winners, picks)
        for seat in range(self._seats):
            labels = [
                table.entrants[seating[seat]].label if seat < table.players else None
                for seating in table.seatings
            ]
            joined[f"seat_{seat}"] = self._names(labels, columns["seating"])
        if self._has_variants:
            joined["variant"] = self._names([table.variant], indices - index)
        rules = self._tables.take(indices)
        return pa.table(joined | dict(zip(rules.column_names, rules.columns, strict=True)))


class Joined:
    """The games that a run's results count. What its results would warn of is logged."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._record = record = read_record(folder)
        self._log, notes = Log(folder, record.fingerprint), read_notes(folder)
        counted = {index for index, table in enumerate(record.tables) if table.is_without(notes.withdrawn)}
        self._places = [place for place in self._log.places() if place.table in counted]
        self.games_by_table = Counter[int]()
        for table, start, stop, _ in self._places:
            self.games_by_table[table] += (stop - start) * len(record.tables[table].seatings)
        self.games = self.games_by_table.total()
        for warning in notes.told(folder):
            log.warning(warning)
        wanted = sum(record.tables[index].games for index in counted)
        if self.games < wanted and record.stopping is None:
            log.warning(f"The run is unfinished, with {self.games:,} of its {wanted:,} games.")

    def stretches(self) -> Iterator[Stretch]:
        expected = _layout_of(empty_log(self._record.game))
        for stretch in self._log.read_at(self._places):
            if _layout_of(stretch.columns) != expected:
                raise InputError(
                    f"The log of {self._folder} has other columns than its {RECORD} describes, "
                    "so one of them has been changed. Restore the folder, or play the run again."
                )
            yield stretch

    def slices(
        self, as_text: Callable[[str], str], update: Callable[[int, int], None] = lambda *_: None
    ) -> Iterator[Any]:
        """The first is empty, so that a log with no games still has its columns."""
        join, done = _Join(self._record, as_text), 0
        yield join.rows(0, empty_log(self._record.game))
        for stretch in self.stretches():
            for start in range(0, len(stretch), _SLICE_ROWS):
                part = {name: values[start : start + _SLICE_ROWS] for name, values in stretch.columns.items()}
                yield join.rows(stretch.table, part)
                update(done := done + len(part["deal"]), self.games)


def load(run: RunPath) -> "DataFrame":
    """Every game of a run, with who sat where, who won and under which rules. It must fit in memory."""
    frame: DataFrame = pa.concat_tables(Joined(find_run(run)).slices(str)).to_pandas()
    return frame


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
    with show_progress(0, False, Execution(progress=progress)) as update:
        return destination.write(joined.slices(destination.as_text, update))
