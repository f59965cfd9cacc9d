"""The log with its tables and seatings joined in, in order, a slice at a time."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from reports.text import spreadsheet_safe

from ..engine.batch import empty_log
from ..engine.errors import InputError
from ..engine.standings import has_seat
from ..planning.plan import Table
from .files import replacing
from .folder import RECORD, find_run, read_record, table_rows
from .log import Log, Stretch
from .parquet import to_arrow
from .record import Record
from .results import resume_command

if TYPE_CHECKING:
    from pandas import DataFrame

log = logging.getLogger("cardsim")
_SLICE_ROWS = 65_536
_FILES_KEPT_OPEN = 3


def in_order(folder: Path, record: Record) -> Iterator[Stretch]:
    """By table and then deal, whatever order the games were played in."""
    games = Log(folder, record.fingerprint)
    places = [
        (stretch.table, stretch.deals.start, stretch.deals.stop, name) for name, stretch in games.scan()
    ]
    for problem in games.problems:
        log.warning(f"{problem} It is left out; `{resume_command(folder)}` mends the log.")
    read = lru_cache(_FILES_KEPT_OPEN)(games.read_file)
    for table, start, stop, name in sorted(places):
        # The last file of a run that is still going may have grown since the scan.
        stretch = next(one for one in read(name) if one.table == table and start in one.deals)
        yield stretch.within(range(start, stop))


def winner_of(table: Table, seating: int, winners: int) -> str | None:
    seated = enumerate(table.seatings[seating])
    labels = dict.fromkeys(
        table.entrants[entrant].label for seat, entrant in seated if has_seat(winners, seat)
    )
    return " + ".join(labels) or None


def _personal_settings(record: Record) -> list[dict[str, Any]]:
    """For each table, the parameters and traits that differ between tables."""
    rows = [
        {
            f"{one.label}.{name}": value
            for one in table.entrants
            for name, value in {**one.params, **one.traits}.items()
        }
        for table in record.tables
    ]
    names = dict.fromkeys(name for row in rows for name in row)
    varying = [name for name in names if len({row[name] for row in rows if name in row}) > 1]
    return [{name: row.get(name) for name in varying} for row in rows]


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
        self._has_variants = any(table.variant for table in record.tables)

    def _names(self, names: list[str | None], picks: Any) -> Any:
        values = pa.array([name and self._as_text(name) for name in names], pa.string())
        return values.dictionary_encode().take(picks)

    def rows(self, index: int, columns: dict[str, Any]) -> Any:
        table, count = self._record.tables[index], len(columns["deal"])
        indices = np.full(count, index, np.int32)
        joined = to_arrow({"table": indices, **columns})
        joined = dict(zip(joined.column_names, joined.columns, strict=True))
        cases, picks = np.unique(
            columns["winners"] * len(table.seatings) + columns["seating"], return_inverse=True
        )
        winners = [winner_of(table, *reversed(divmod(int(case), len(table.seatings)))) for case in cases]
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


def _slices(folder: Path, record: Record, as_text: Callable[[str], str]) -> Iterator[Any]:
    """The first is empty, so that a log with no games still has its columns."""
    join = _Join(record, as_text)
    yield join.rows(0, empty_log(record.game))
    for stretch in in_order(folder, record):
        for start in range(0, len(stretch), _SLICE_ROWS):
            columns = {name: values[start : start + _SLICE_ROWS] for name, values in stretch.columns.items()}
            yield join.rows(stretch.table, columns)


def load(run: str | Path) -> "DataFrame":
    """Every game of a run, with who sat where, who won and under which rules. It must fit in memory."""
    folder = find_run(run)
    frame: DataFrame = pa.concat_tables(_slices(folder, read_record(folder), str)).to_pandas()
    return frame


def _destination(path: Path, folder: Path) -> AbstractContextManager[BinaryIO]:
    if str(path) == "-":
        return nullcontext(sys.stdout.buffer)
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path} cannot be written. Name a file in a folder that exists, such as games.csv.")
    own = [folder / name for name in (RECORD, "log.json", "study.toml", "tables.parquet", "seatings.parquet")]
    own += [folder / "games", folder / "strategies"]
    if any(path.resolve().is_relative_to(part.resolve()) for part in own):
        raise InputError(f"{path} is part of the run. Export to another place.")
    return replacing(path.resolve()) if path.is_file() or not path.exists() else path.open("wb")


def export(run: str | Path, file: str | Path) -> int:
    """Writes what `load` gives, as CSV or as a `.parquet` file, and returns the number of games."""
    folder, path = find_run(run), Path(file).expanduser()
    as_parquet = path.suffix.lower() == ".parquet"
    slices = _slices(folder, read_record(folder), str if as_parquet else spreadsheet_safe)
    if path.suffix.lower() not in ("", ".csv", ".txt", ".parquet"):
        raise InputError(f"Games are exported as .csv or .parquet, not as {path.suffix}.")
    writer_type = pyarrow.parquet.ParquetWriter if as_parquet else pyarrow.csv.CSVWriter
    games = 0
    with _destination(path, folder) as sink, writer_type(sink, next(slices).schema) as writer:
        for rows in slices:
            writer.write_table(rows)
            games += len(rows)
    return games
