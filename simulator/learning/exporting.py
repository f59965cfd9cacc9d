"""Writes a run's games to one file, or plays them again to write a row for each decision."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..checks.preflight import prepare
from ..checks.trials import differences
from ..core.errors import CardsimError, InputError, log
from ..core.game import PAYOFF
from ..core.options import Option
from ..core.state import LogRow
from ..play.batch import Batch, Setup
from ..runs.read import exporting as games
from ..runs.read.exporting import Joined
from ..runs.saved_code import changes_since, saved_code, with_saved_data
from ..runs.store.folder import RunPath, find_run, read_record
from ..runs.store.log import Stretch, numbers, texts
from ..studies.tables import setup_of
from ..system.execution import Execution
from ..system.progress import Update, show_progress
from ..system.stdout import only_results, results
from .encoding import Encoding, encoding_of
from .kernel import RECORD, DecisionRow, reward_of

_CELLS_AT_ONCE = 1_000_000
_GROUP_BYTES = 50_000_000  # Parquet keeps a note of each group of rows in memory, so they must be few
_CHECKED = [name for name in LogRow.fields if name != "trailing"]  # which only the engine's loop works out


def _encoding_at(setup: Setup) -> Encoding:
    return encoding_of(setup.game.view_type(Batch(setup, range(0), jit=False).state))


def _refuse_other_games(stretch: Stretch, played: NDArray[Any], rows: slice) -> None:
    logged = {name: column[rows] for name, column in stretch.columns.items()}
    for game, name, now, before in differences({name: played[name][rows] for name in _CHECKED}, logged):
        raise CardsimError(
            f"Table {stretch.table}, deal {logged['deal'][game]}, seating {logged['seating'][game]} differs "
            f"from the log when played again: {name} is {now}, but the log has {before}."
        )


class _Recorder:
    """Of one table. Its buffers are used again for each slice of rows."""

    def __init__(self, setup: Setup, jit: bool, as_text: Callable[[str], str]) -> None:
        self._batch, self._encoding = Batch(setup, range(0), jit), _encoding_at(setup)
        features, actions = len(self._encoding.feature_names), len(self._encoding.action_names)
        size = _CELLS_AT_ONCE // (features + actions + 10)
        self._observations = np.empty((size, features), np.float32)
        self._masks = np.empty((size, actions), np.int8)
        self._decisions = np.empty(size, np.dtype(DecisionRow))
        self._seatings = np.array(setup.seatings, np.int32)
        self._labels = texts(as_text(player.label) for player in setup.players)
        self._moves = texts(
            setup.game.narrator.call(move) for moves in self._encoding.moves for move in moves
        )

    def slices(self, stretch: Stretch) -> Iterator[tuple[Any, int]]:
        """Each with the number of games that end in it."""
        harness, job = self._batch.harness, self._encoding.new_job(RECORD)
        harness.deal, harness.end_deal = stretch.deals.start, stretch.deals.stop
        played = np.zeros(len(stretch), np.dtype(LogRow))
        job.observations, job.masks = self._observations.ctypes.data, self._masks.ctypes.data
        job.rows, job.results = self._decisions.ctypes.data, played.ctypes.data
        while (before := job.games) < len(stretch):
            job.at, job.end = 0, len(self._decisions)
            if self._batch.compiled and not self._batch.setup.has_python:
                self._encoding.machine.play_aside(job, self._batch, (self, played))
            else:
                self._encoding.machine.play(job, self._batch)
            self._encoding.refuse_unnumbered(job)
            _refuse_other_games(stretch, played, slice(before, job.games))
            yield self._rows(stretch, job.at), job.games - before

    def _rewards(self, stretch: Stretch, played: NDArray[Any], seats: NDArray[Any]) -> Any:
        """They come from the log, so no row waits for its game to end."""
        setup, columns, players = self._batch.setup, stretch.columns, self._seatings.shape[1]
        if setup.game.has_payoff:
            return np.choose(seats, [columns[f"{PAYOFF}_{seat}"][played] for seat in range(players)])
        sides = len({*setup.game.sides(setup.rules, players)})
        return reward_of(columns["outcome"][played], columns["winners"][played], seats, sides)

    def _rows(self, stretch: Stretch, count: int) -> Any:
        made, encoding = self._decisions[:count], self._encoding
        deals, seatings = (stretch.columns[key][made["game"]] for key in ("deal", "seating"))
        seats, actions = made["seat"].astype(np.int32), made["action"].astype(np.int32)
        columns = {
            "table": numbers(np.full(count, stretch.table, np.int32)),
            "deal": numbers(deals),
            "seating": numbers(seatings),
            "moves_made": numbers(made["moves_made"]),
            "seat": numbers(seats),
            "strategy": self._labels.take(numbers(self._seatings[seatings, seats])),
            "action": numbers(actions),
            "move": self._moves.take(numbers(seats * len(encoding.action_names) + actions)),
            "result": numbers(self._rewards(stretch, made["game"], seats)),
        }
        for name, values in zip(encoding.feature_names, self._observations[:count].T.copy(), strict=True):
            columns[f"obs.{name}"] = numbers(values)
        for name, values in zip(encoding.action_names, self._masks[:count].T.copy(), strict=True):
            columns[f"legal.{name}"] = numbers(values.view(bool))
        return pa.table(columns)


def _refuse_unlike_tables(setups: dict[int, Setup]) -> None:
    by_rules = {(repr(one.rules), len(one.seatings[0])): number for number, one in reversed(setups.items())}
    first, *others = sorted(by_rules.values())
    usual = _encoding_at(setups[first])
    for number in others:
        encoding = _encoding_at(setups[number])
        if (encoding.feature_names, encoding.action_names) != (usual.feature_names, usual.action_names):
            raise InputError(
                f"Tables {first} and {number} have different observations or actions, so they cannot share "
                "a file. Choose one with --table N."
            )


def _decisions(
    folder: Path, table: int | None, jit: bool, as_text: Callable[[str], str], update: Update
) -> Iterator[Any]:
    """Those of a run, or of one of its tables, in slices. This runs the files that the run's folder holds."""
    record, joined = read_record(folder), Joined(folder)
    if table is not None:
        table = Option("table", 0, "", 0, len(record.tables) - 1).whole(table)
    tables = {number: record.tables[number] for number in joined.games_by_table if table in (None, number)}
    if not tables:
        raise InputError(f"{folder} has no games{'' if table is None else ' at that table'}.")
    game, sources = code = saved_code(record, folder)
    for cause in changes_since(record, code, tables.values()):
        log.warning(f"The games may differ from the log. {cause}")
    playing = [*dict.fromkeys(sources[one.source] for at in tables.values() for one in at.entrants)]
    prepare(game, playing, tables.values(), jit, is_logged=True)
    setups = {number: setup_of(game, one, sources, record.study["seed"]) for number, one in tables.items()}
    _refuse_unlike_tables(setups)

    played, wanted = 0, sum(joined.games_by_table[number] for number in tables)
    with with_saved_data(game, playing):
        for number, stretches in groupby(joined.stretches(), lambda stretch: stretch.table):
            if number in setups:
                recorder = _Recorder(setups[number], jit, as_text)
                for rows, ended in chain.from_iterable(map(recorder.slices, stretches)):
                    update(played := played + ended, wanted)
                    yield rows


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
    with (
        only_results() if destination.is_stdout else nullcontext(),
        show_progress(0, False, Execution(jit=jit, progress=progress)) as update,
    ):
        return destination.write(_grouped(_decisions(find_run(run), table, jit, destination.as_text, update)))
