"""Plays a run's games again, to give a row for each decision."""

import logging
from collections.abc import Callable, Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..checks.preflight import prepare
from ..core.errors import CardsimError, InputError
from ..core.options import Option
from ..core.state import LogRow
from ..play.batch import Batch, Setup
from ..runs.read.exporting import Joined
from ..runs.saved_code import changes_since, saved_code, with_saved_data
from ..runs.store.folder import read_record
from ..runs.store.log import Stretch
from ..runs.store.parquet import numbers, texts
from ..studies.tables import setup_of
from .arena import results_of
from .kernel import RECORD, Choice
from .layout import Layout, layout_of

log = logging.getLogger("cardsim")
_CELLS_AT_ONCE = 1_000_000
_CHECKED = [name for name in LogRow.fields if name != "trailing"]  # which only the engine's loop works out


def _layout_at(setup: Setup) -> Layout:
    return layout_of(setup.game.view_type(Batch(setup, range(0), jit=False).state))


def _flags(values: NDArray[Any]) -> Any:
    bits = pa.py_buffer(np.packbits(values, bitorder="little"))
    return pa.Array.from_buffers(pa.bool_(), len(values), [None, bits])


def _refuse_other_games(stretch: Stretch, played: NDArray[Any], games: range) -> None:
    for name in _CHECKED:
        logged = stretch.columns[name]
        for game in games.start + np.flatnonzero(played[name][games] != logged[games])[:1]:
            deal, seating = (stretch.columns[key][game] for key in ("deal", "seating"))
            raise CardsimError(
                f"Table {stretch.table}, deal {deal}, seating {seating} differs from the log when played "
                f"again: {name} is {played[name][game]}, but the log has {logged[game]}."
            )


class _Recorder:
    """Of one table. Its buffers are used again for each slice of rows."""

    def __init__(self, setup: Setup, jit: bool, as_text: Callable[[str], str]) -> None:
        self._batch, self._layout = Batch(setup, range(0), jit), _layout_at(setup)
        features, actions = len(self._layout.feature_names), len(self._layout.action_names)
        size = _CELLS_AT_ONCE // (features + actions + 10)
        self._observations = np.empty((size, features), np.float32)
        self._masks = np.empty((size, actions), np.int8)
        self._choices = np.empty(size, np.dtype(Choice))
        self._seatings = np.array(setup.seatings, np.int32)
        self._labels = texts(as_text(player.label) for player in setup.players)
        self._moves = texts(setup.game.narrator.call(move) for moves in self._layout.moves for move in moves)

    def slices(self, stretch: Stretch) -> Iterator[tuple[Any, int]]:
        """Each with the number of games that end in it."""
        harness, job = self._batch.harness, self._layout.new_job(RECORD)
        harness.deal, harness.end_deal = stretch.deals.start, stretch.deals.stop
        played = np.zeros(len(stretch), np.dtype(LogRow))
        job.observations, job.masks = self._observations.ctypes.data, self._masks.ctypes.data
        job.rows, job.results = self._choices.ctypes.data, played.ctypes.data
        while (before := job.games) < len(stretch):
            job.at, job.end = 0, len(self._choices)
            if self._batch.compiled and not self._batch.setup.has_python:
                self._layout.machine.play_aside(job, self._batch, (self, played))
            else:
                self._layout.machine.play(job, self._batch)
            self._layout.refuse_unnumbered(job)
            _refuse_other_games(stretch, played, range(before, job.games))
            yield self._rows(stretch, job.at), job.games - before

    def _rows(self, stretch: Stretch, count: int) -> Any:
        """A game's result comes from the log, so no row waits for its game to end."""
        choices, layout = self._choices[:count], self._layout
        deals, seatings, winners = (
            stretch.columns[key][choices["game"]] for key in ("deal", "seating", "winners")
        )
        seats, actions = choices["seat"].astype(np.int32), choices["action"].astype(np.int32)
        columns = {
            "table": numbers(np.full(count, stretch.table, np.int32)),
            "deal": numbers(deals),
            "seating": numbers(seatings),
            "moves_made": numbers(choices["moves_made"]),
            "seat": numbers(seats),
            "strategy": self._labels.take(numbers(self._seatings[seatings, seats])),
            "action": numbers(actions),
            "move": self._moves.take(numbers(seats * len(layout.action_names) + actions)),
            "result": numbers(results_of(winners, seats)),
        }
        for name, values in zip(layout.feature_names, self._observations[:count].T.copy(), strict=True):
            columns[f"obs.{name}"] = numbers(values)
        for name, values in zip(layout.action_names, self._masks[:count].T.copy(), strict=True):
            columns[f"legal.{name}"] = _flags(values)
        return pa.table(columns)


def _refuse_unlike_tables(setups: dict[int, Setup]) -> None:
    by_rules = {(repr(one.rules), len(one.seatings[0])): number for number, one in reversed(setups.items())}
    first, *others = sorted(by_rules.values())
    usual = _layout_at(setups[first])
    for number in others:
        layout = _layout_at(setups[number])
        if (layout.feature_names, layout.action_names) != (usual.feature_names, usual.action_names):
            raise InputError(
                f"Tables {first} and {number} have different observations or actions, so they cannot share "
                "a file. Choose one with --table N."
            )


class Decisions:
    """Those of a run, or of one of its tables. This runs the files that the run's folder holds."""

    def __init__(self, folder: Path, table: int | None, jit: bool) -> None:
        record, self._joined, self._jit = read_record(folder), Joined(folder), jit
        if table is not None:
            table = Option("table", 0, "", 0, len(record.tables) - 1).whole(table)
        counts = self._joined.games_by_table
        tables = {number: record.tables[number] for number in counts if table in (None, number)}
        if not tables:
            raise InputError(f"{folder} has no games{'' if table is None else ' at that table'}.")
        self._games = sum(counts[number] for number in tables)

        game, sources = saved_code(record, folder)
        for cause in changes_since(record, game, sources, tables.values()):
            log.warning(f"The games may differ from the log. {cause}")
        self._sources = [*dict.fromkeys(sources[one.source] for at in tables.values() for one in at.entrants)]
        prepare(game, self._sources, tables.values(), jit)
        seed = record.study["seed"]
        self._setups = {number: setup_of(game, one, sources, seed) for number, one in tables.items()}
        _refuse_unlike_tables(self._setups)

    def slices(self, as_text: Callable[[str], str], update: Callable[[int, int], None]) -> Iterator[Any]:
        """`update` is told how many games have been played, and of how many."""
        played = 0
        with with_saved_data(self._sources):
            for number, stretches in groupby(self._joined.stretches(), lambda stretch: stretch.table):
                if number in self._setups:
                    recorder = _Recorder(self._setups[number], self._jit, as_text)
                    for rows, games in chain.from_iterable(map(recorder.slices, stretches)):
                        update(played := played + games, self._games)
                        yield rows
