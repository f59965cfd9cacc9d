"""Plays whatever a run folder still lacks. Every command that plays comes through here."""

import contextlib
import logging
import shlex
import shutil
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ..engine.batch import Setup, empty_log
from ..engine.catalogue import built_in_names
from ..engine.errors import CardsimError, InputError, StrategyError
from ..engine.watch import GameFault, decision_limit
from ..planning.plan import Plan
from ..planning.specs import Source
from . import folder as folders
from .execution import Execution
from .interrupts import interruptible, uninterrupted
from .ledger import Ledger
from .log import Log, LogWriter
from .notes import read_notes
from .pools import PlainPool, Pool, ThreadPool
from .preflight import prepare, refuse_unreproducible
from .progress import Update, show_progress
from .record import Record, record_of
from .results import Run, resume_command
from .schedule import Chunk, Played, Schedule
from .setups import changed_strategies, saved_sources, setup_of

log = logging.getLogger("cardsim")
BYTES_PER_GAME = 6  # eight-player Santoska takes up to about this; Skip-Bo takes under half
_POLL_SECONDS = 0.2


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM ended a run. `run` holds the results so far, which are saved."""

    def __init__(self, run: Run) -> None:
        super().__init__(f"Interrupted. Go on with: {resume_command(run.folder)}")
        self.run = run


class Withdrawn(StrategyError):
    """A tournament was played to its end without its faulty entrants. `run` holds the results."""

    def __init__(self, message: str, run: Run) -> None:
        super().__init__(message)
        self.run = run


def disk_warning(folder: Path, games: int) -> str | None:
    existing = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    needed, free = games * BYTES_PER_GAME, shutil.disk_usage(existing).free
    if needed <= free:
        return None
    return (
        f"The log may not fit on the disk: it needs about {needed / 1e6:,.0f} MB, of {free / 1e6:,.0f} free."
    )


class _Session:
    def __init__(self, folder: Path, record: Record, sources: Sequence[Source], how: Execution) -> None:
        self.folder, self.record, self.sources, self.how = folder, record, sources, how
        self.setup: Callable[[int], Setup] = lru_cache(64)(
            lambda table: setup_of(record.game, record.tables[table], sources, record.study["seed"])
        )

    @contextlib.contextmanager
    def open_pool(self) -> Iterator[Pool]:
        """All that can refuse a run before its folder is touched."""
        decision_limit()
        pool: Pool
        if self.how.cluster is not None:
            from .cluster import ClusterPool

            pool = ClusterPool(self.how.cluster, self.record, self.sources)
        else:
            pool = ThreadPool(self.setup, self.how.jobs) if self.how.jit else PlainPool(self.setup)
        with contextlib.closing(pool):
            if self.how.cluster is None or self._suspects():
                prepare(self.record.game, self.sources, self.how.jit)
            yield pool

    def _suspects(self) -> list[int]:
        trusted = built_in_names(self.record.game)
        return [number for number, one in enumerate(self.sources) if one.file or one.name not in trusted]

    @contextlib.contextmanager
    def _faults_of(self, table: int) -> Iterator[None]:
        try:
            yield
        except GameFault as fault:
            game = ["--table", table, "--deal", fault.deal, "--seating", fault.seating]
            words = ["cardsim", "replay", self.folder, *game, *([] if self.how.jit else ["--no-jit"])]
            raise StrategyError(f"{fault}\nSee the game with: {shlex.join(map(str, words))}") from None

    def keep_warning(self, text: str, suspect: int | None = None) -> None:
        """Saves a warning that is shown whenever the run is. A suspect keeps only its first."""
        notes = read_notes(self.folder)
        notes.warnings.setdefault(text if suspect is None else self.sources[suspect].fingerprint, text)
        notes.save(self.folder)

    def _try_suspects(self) -> None:
        # Under --no-jit a trial would show the author each print and breakpoint three times.
        for suspect in self._suspects() if self.how.jit else ():
            for index, table in enumerate(self.record.tables):
                if any(entrant.source == suspect for entrant in table.entrants):
                    with self._faults_of(index):
                        refuse_unreproducible(self.setup(index), self.sources[suspect], table.deals)
                    break

    def _play_chunks(self, pool: Pool, ledger: Ledger, writer: LogWriter, update: Update) -> None:
        schedule = Schedule(ledger)
        running: dict[Future[Played], Chunk] = {}
        while True:
            room = pool.capacity()
            while len(running) < room and (chunk := schedule.next_chunk()):
                running[pool.submit(chunk)] = chunk
            if not running:
                return
            done, _ = wait(running, _POLL_SECONDS, FIRST_COMPLETED)
            with uninterrupted():
                for future in done:
                    chunk = running.pop(future)
                    with self._faults_of(chunk.table):
                        played = future.result()
                    writer.add(played.stretch)
                    ledger.add(played.stretch)
                    schedule.finish(chunk, played)
                writer.flush_if_due()
            update(ledger.games, ledger.wanted_games)

    def _fill(self, pool: Pool, ledger: Ledger, writer: LogWriter) -> None:
        if warning := disk_warning(self.folder, ledger.wanted_games - ledger.games):
            log.warning(warning)
        self._try_suspects()
        try:
            with show_progress(ledger.games, self.record.stopping is not None, self.how) as update:
                self._play_chunks(pool, ledger, writer, update)
        finally:
            with uninterrupted():
                pool.close()
                writer.flush()

    def play(self, pool: Pool) -> Run:
        """Call with the folder locked and its study written."""
        folders.note_as_latest(self.folder)
        games = Log(self.folder, self.record.fingerprint)
        ledger = Ledger(self.record, (stretch for _, stretch in games.scan()))
        before = ledger.games
        for problem in games.problems:
            log.warning(f"{problem} Any games that the run lacks are played again.")
        if ledger.surplus:
            log.info(
                f"{self.folder} holds {ledger.surplus:,} more games than asked for. "
                "They are left out here; `cardsim report` uses them all."
            )
        try:
            writer = LogWriter(games, empty_log(self.record.game))
            if ledger.complete:
                # Whoever asks for --no-jit is waiting for a print or a breakpoint.
                again = " To watch a game again: cardsim replay latest --deal 0 --no-jit"
                log.info(f"{self.folder} is already complete.{'' if self.how.jit else again}")
            else:
                self._fill(pool, ledger, writer)
        except KeyboardInterrupt:
            raise Interrupted(Run(self.folder, self.record, ledger, ledger.games - before)) from None
        except InputError:
            raise
        except (OSError, CardsimError) as error:
            cause = f"The log cannot be written: {error}." if isinstance(error, OSError) else error
            raise CardsimError(
                f"{cause} What was saved is safe. Go on with: {resume_command(self.folder)}"
            ) from error
        return Run(self.folder, self.record, ledger, ledger.games - before)


def _covering(asked: Record, existing: Record | None) -> Record:
    """The record to keep: a run never shrinks."""
    if existing is None or all(
        new.deals >= old.deals for new, old in zip(asked.tables, existing.tables, strict=True)
    ):
        return asked
    if all(new.deals <= old.deals for new, old in zip(asked.tables, existing.tables, strict=True)):
        return existing
    tables = [
        max(pair, key=lambda table: table.deals) for pair in zip(asked.tables, existing.tables, strict=True)
    ]
    pairs = zip(asked.study["lineups"], existing.study["lineups"], strict=False)
    lineups = [new | {"games": max(new["games"], old["games"])} for new, old in pairs]
    return replace(asked, tables=tuple(tables), study={**asked.study, "lineups": lineups}, command="")


def play_plan(plan: Plan, out: str | Path | None, how: Execution, command: str = "") -> Run:
    record = record_of(plan, command)
    folder = folders.default_folder(record) if out is None else Path(out).expanduser()
    folders.refuse_other_content(folder, record)
    session = _Session(folder, record, plan.sources, how)
    with interruptible(), session.open_pool() as pool, folders.writing(folder):
        folders.write_study(
            folder, _covering(record, folders.refuse_other_content(folder, record)), plan.sources
        )
        return session.play(pool)


def resume_run(run: folders.RunPath, how: Execution) -> Run:
    folder = folders.find_run(run)
    folders.read_record(folder)  # before a lock file is put in a folder that may not be a run
    with interruptible(), folders.writing(folder):
        record = folders.read_record(folder)
        sources = saved_sources(record, folder)
        for name in changed_strategies(record.strategies, sources):
            raise InputError(
                f"The strategy {name} has changed since {folder} was started, and the games must not mix. "
                "Start a new run."
            )
        session = _Session(folder, record, sources, how)
        with session.open_pool() as pool:
            folders.write_study(folder, record, sources)
            return session.play(pool)
