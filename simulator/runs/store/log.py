"""The log: `games/part-N.parquet`, one row a game, whole deals only.

The files alone say which deals have been played. `log.json` only lists them, so that a lost one can be named.
"""

import json
import re
import time
import zlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from reports.model import OUTCOMES, grouped

from ...core.errors import InputError, log
from ...system.files import move, read_json, unused, write_whole
from ...system.quoting import command_line

Columns = dict[str, NDArray[Any]]

_MARK = b"cardsim-crc32:"
_BLANK = b"00000000"
FLUSH_SECONDS = 2.0
# A file is rewritten with more games until it has this many, so that slow runs leave few files.
SEAL_ROWS = 250_000
_SEAL_STRETCHES = 2000  # rewriting costs time for each of these too
_LONG_STRETCH = 10_000  # games, which are written more quickly where they lie than once joined
MOST_ROWS = 500_000  # unwritten games that prompt a flush
_FILES_KEPT_OPEN = 3
_PART = re.compile(r"part-(\d+)\.parquet")


class DamagedFile(Exception):
    pass


def numbers(values: NDArray[Any]) -> Any:
    """As a bare buffer, because `pa.array` and `to_numpy` import pandas, which costs a small run 0.3 s."""
    packed = np.packbits(values, bitorder="little") if values.dtype == bool else np.ascontiguousarray(values)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(packed)])


def texts(values: Iterable[str]) -> Any:
    encoded = [value.encode() for value in values]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.Array.from_buffers(
        pa.string(), len(encoded), [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    )


def _column(values: list[Any]) -> Any:
    return texts(values) if isinstance(values[0], str) else numbers(np.array(values))


def _table(arrays: Mapping[str, Any]) -> Any:
    return pa.Table.from_arrays([*arrays.values()], names=[*arrays])


def encode_rows(rows: list[dict[str, Any]]) -> bytes:
    """A small table of text, numbers and bools."""
    sink = pa.BufferOutputStream()
    pq.write_table(_table({name: _column([row[name] for row in rows]) for name in rows[0]}), sink)
    return bytes(sink.getvalue())


def to_arrow(columns: Mapping[str, NDArray[Any]]) -> dict[str, Any]:
    arrays = {name: numbers(values) for name, values in columns.items()}
    return arrays | {"outcome": pa.DictionaryArray.from_arrays(arrays["outcome"], texts(OUTCOMES))}


def _checksum(content: bytearray, run: str) -> tuple[slice, bytes]:
    """Where the checksum lies, and what it should be. It covers the run too, so a stray file fails.

    Parquet's own leave out the pages' headers and the footer, where a flipped bit can change the table.
    """
    start = content.rfind(_MARK) + len(_MARK)
    place, view = slice(start, start + len(_BLANK)), memoryview(content)
    checksum = zlib.crc32(view[place.stop :], zlib.crc32(view[:start], zlib.crc32(run.encode())))
    return place, b"%08x" % checksum


def encode(parts: Sequence[Columns], run: str) -> bytearray:
    table, sink = pa.concat_tables([_table(to_arrow(part)) for part in parts]), pa.BufferOutputStream()
    # A column that never changes packs as small without a dictionary, and in half the time.
    varied = (name for name in parts[0] if any((part[name] != part[name][:1]).any() for part in parts))
    with pq.ParquetWriter(
        sink,
        table.schema,
        compression="zstd",
        use_dictionary=[*{*varied, "outcome"} - {"deal"}],
        column_encoding={"deal": "DELTA_BINARY_PACKED"},
        write_statistics=["table", "deal"],
    ) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"checksum": _MARK + _BLANK})
    content = bytearray(sink.getvalue())
    place, checksum = _checksum(content, run)
    content[place] = checksum
    return content


def _to_numpy(array: Any) -> NDArray[Any]:
    if not len(array):
        return np.zeros(0, np.int32)
    if pa.types.is_dictionary(array.type):
        codes = np.array([OUTCOMES.index(name) for name in array.dictionary.to_pylist()], np.int32)
        return codes.take(_to_numpy(array.indices))
    return np.from_dlpack(array)


def decode(stored: bytes, run: str) -> Columns:
    content = bytearray(stored)
    place, checksum = _checksum(content, run)
    if content[place] != checksum:
        raise DamagedFile
    table = pq.ParquetFile(pa.BufferReader(stored)).read(use_threads=False)
    return {name: _to_numpy(table[name].combine_chunks()) for name in table.column_names}


@dataclass(frozen=True)
class Stretch:
    """Consecutive deals of one table."""

    table: int
    deals: range
    columns: Columns

    def __len__(self) -> int:
        return len(self.columns["deal"])

    def within(self, wanted: range) -> "Stretch":
        first = self.deals.start
        deals = self.deals[max(wanted.start - first, 0) : max(wanted.stop - first, 0)]
        seatings = len(self) // len(self.deals)
        rows = slice((deals.start - first) * seatings, (deals.stop - first) * seatings)
        return Stretch(self.table, deals, {name: values[rows] for name, values in self.columns.items()})


class Spans:
    """A set of deals, kept as ranges."""

    def __init__(self) -> None:
        self._edges: list[int] = []  # start, stop, start, stop...

    def overlaps(self, deals: range) -> bool:
        position = bisect_right(self._edges, deals.start)
        return position % 2 == 1 or (position < len(self._edges) and self._edges[position] < deals.stop)

    def add(self, deals: range) -> None:
        """`deals` must be new: this is what keeps a game from counting twice."""
        if not deals:
            return
        assert not self.overlaps(deals)
        self._edges = sorted({*self._edges} ^ {deals.start, deals.stop})

    def remove(self, deals: range) -> None:
        """`deals` must all be present."""
        if deals:
            self._edges = sorted({*self._edges} ^ {deals.start, deals.stop})

    def gaps(self, end: int) -> Iterator[range]:
        """The deals before `end` that are missing."""
        edges = [0, *self._edges, end]
        for start, stop in zip(edges[::2], edges[1::2], strict=True):
            if start < min(stop, end):
                yield range(start, min(stop, end))

    @property
    def end(self) -> int:
        return self._edges[-1] if self._edges else 0


def _stretches(columns: Columns) -> list[Stretch]:
    tables, deals = columns.pop("table"), columns["deal"]
    breaks = np.flatnonzero((np.diff(tables) != 0) | (np.diff(deals) > 1)) + 1
    return [
        Stretch(
            int(tables[start]),
            range(int(deals[start]), int(deals[stop - 1]) + 1),
            {name: values[start:stop] for name, values in columns.items()},
        )
        for start, stop in pairwise([0, *breaks, len(deals)])
        if start < stop
    ]


def _number(name: str) -> int:
    found = _PART.fullmatch(name)
    return int(found[1]) if found else -1


def resume_command(folder: Path) -> str:
    return command_line(["cardsim", "resume", str(folder)])


class _Index(TypedDict):
    files: list[str]


class _Place(NamedTuple):
    table: int
    start: int
    stop: int
    file: str


class Log:
    def __init__(self, folder: Path, run: str) -> None:
        self.folder, self.run = folder, run
        self.games, self.index = folder / "games", folder / "log.json"
        self.sound: list[str] = []
        self.faulty: dict[str, str] = {}  # what is wrong with each
        self.index_fault = ""

    def _listed(self) -> list[str]:
        self.index_fault, cure = "", f"`{resume_command(self.folder)}` writes it again."
        try:
            names = read_json(self.index, _Index, cure)["files"] if self.index.exists() else []
        except InputError as error:  # the games are in the other files, so the run still opens
            self.index_fault, names = str(error), []
        return [*filter(_PART.fullmatch, names)]

    def _read(self, name: str) -> list[Stretch]:
        return _stretches(decode((self.games / name).read_bytes(), self.run))

    def _scan(self) -> Iterator[tuple[str, Stretch]]:
        """Every game once, a file at a time. It fills in `sound` and `faulty`."""
        self.sound, self.faulty = [], {}
        listed = self._listed()
        present = [path.name for path in self.games.glob("[!._]*")]
        seen: dict[int, Spans] = defaultdict(Spans)
        for name in sorted({*listed, *present}, key=lambda name: (name not in listed, _number(name), name)):
            try:
                stretches = self._read(name) if _PART.fullmatch(name) else None
            except FileNotFoundError:
                self.faulty[name] = "is missing"
                continue
            except (DamagedFile, OSError):
                self.faulty[name] = "is damaged"
                continue
            if stretches is None or any(seen[one.table].overlaps(one.deals) for one in stretches):
                self.faulty[name] = "does not belong to this log"
                continue
            self.sound.append(name)
            for stretch in stretches:
                seen[stretch.table].add(stretch.deals)
                yield name, stretch

    def __iter__(self) -> Iterator[Stretch]:
        """Scans afresh."""
        return (stretch for _, stretch in self._scan())

    def places(self) -> list[_Place]:
        """By table and then deal, whatever order the games were played in. It warns of any problem."""
        places = [_Place(one.table, one.deals.start, one.deals.stop, name) for name, one in self._scan()]
        for problem in self.problems():
            log.warning(problem)
        return sorted(places)

    def read_at(self, places: Sequence[_Place]) -> Iterator[Stretch]:
        @lru_cache(_FILES_KEPT_OPEN)
        def by_table(name: str) -> dict[int, list[Stretch]]:
            return grouped(self._read(name), lambda stretch: stretch.table)

        for table, start, stop, name in places:
            # The last file of a run that is still going may have grown since the scan.
            stretch = next(one for one in by_table(name)[table] if start in one.deals)
            yield stretch.within(range(start, stop))

    def problems(self, consequence: str = "") -> list[str]:
        consequence = consequence or f"It is left out; `{resume_command(self.folder)}` mends the log."
        told = [f"The log file {self.games / name} {why}. {consequence}" for name, why in self.faulty.items()]
        return [*told, self.index_fault] if self.index_fault else told


class LogWriter:
    """Adds games to a log that has just been scanned. Its faulty files are moved to `damaged/`."""

    def __init__(self, log: Log, no_games: Columns) -> None:
        self._log, self._no_games = log, no_games
        self._tail: list[Stretch] = []
        self._unwritten, self._flushed_at = 0, time.monotonic()
        self._next_number = max(map(_number, [*log.sound, *log.faulty]), default=-1) + 1
        for name in log.faulty:
            if (log.games / name).exists():
                place = log.folder / "damaged" / name
                move(log.games / name, unused(place) if place.exists() else place)
        if log.faulty or log.index_fault:
            self._list_files()
        if not log.sound:
            self._write_tail()  # so that the folder opens, with its columns, before any game is played

    def add(self, stretch: Stretch) -> None:
        self._tail.append(stretch)
        self._unwritten += len(stretch)

    def flush_if_due(self) -> None:
        if self._unwritten >= MOST_ROWS or time.monotonic() - self._flushed_at >= FLUSH_SECONDS:
            self.flush()

    def flush(self) -> None:
        self._flushed_at = time.monotonic()
        if not self._unwritten:
            return
        self._write_tail()
        self._unwritten = 0
        if sum(map(len, self._tail)) >= SEAL_ROWS or len(self._tail) >= _SEAL_STRETCHES:
            self._tail, self._next_number = [], self._next_number + 1

    def _list_files(self) -> None:
        write_whole(self._log.index, json.dumps({"files": self._log.sound}, indent=0).encode())

    def _joined(self, stretches: Sequence[Stretch]) -> Columns:
        tables = np.array([one.table for one in stretches], np.int32).repeat([*map(len, stretches)])
        if len(stretches) == 1:
            return {"table": tables} | {name: stretches[0].columns[name] for name in self._no_games}
        return {"table": tables} | {
            name: np.concatenate([empty, *(stretch.columns[name] for stretch in stretches)])
            for name, empty in self._no_games.items()
        }

    def _write_tail(self) -> None:
        tail = sorted(self._tail, key=lambda stretch: (stretch.table, stretch.deals.start))
        are_long = sum(map(len, tail)) > _LONG_STRETCH * len(tail)
        parts = [self._joined([one]) for one in tail] if are_long else [self._joined(tail)]
        name = f"part-{self._next_number:05}.parquet"
        write_whole(self._log.games / name, encode(parts, self._log.run))
        if name not in self._log.sound[-1:]:
            self._log.sound.append(name)
            self._list_files()
