"""One sitting at a run folder: tries the strategies, then reuses or plays the games that it lacks."""

import logging
import math
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, contextmanager, nullcontext
from functools import lru_cache
from pathlib import Path

from ...engine.core.books import RuleError
from ...engine.core.game import Game
from ...engine.errors import StrategyError
from ...engine.loading.catalogue import built_in_names
from ...engine.play.batch import Setup, empty_log
from ...engine.play.watch import GameFault, RuleFault, decision_limit
from ...planning.specs import Source, python_names
from ..execution import Execution
from ..interrupts import uninterrupted
from ..preflight import prepare, try_out
from ..progress import Update, show_progress
from ..read.ledger import Ledger
from ..rule_trials import try_rules
from ..setups import setup_of, with_saved_data
from ..store.earlier import set_report_aside
from ..store.folder import save_strategies
from ..store.log import Log, LogWriter, Stretch
from ..store.notes import Fault, Notes
from ..store.record import Record
from .head_start import readying_report
from .pools import PlainPool, Pool, ThreadPool
from .reuse import donors, wanted_parts
from .schedule import Chunk, Played, Schedule
from .spot_check import first_changed
from .unsaved import refuse_sending, unrepeatable, unsaved_parts
from .withdrawal import at_fault, can_go_on, labels_of

log = logging.getLogger("cardsim")
BYTES_PER_GAME = 6  # eight-player Santoska takes up to about this; Skip-Bo takes under half
_POLL_SECONDS = 0.2
_TABLES_TRIED, _TRIAL_SECONDS = 4, 0.6  # for each user's strategy as plain Python
_PLAYED_COMPILED = "The figures are those of the compiled code."


def disk_warning(folder: Path, games: int) -> str | None:
    existing = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    needed, free = games * BYTES_PER_GAME, shutil.disk_usage(existing).free
    if needed <= free:
        return None
    return (
        f"The log may not fit on the disk: it needs about {needed / 1e6:,.0f} MB, of {free / 1e6:,.0f} free."
    )


class Session:
    def __init__(
        self,
        folder: Path,
        record: Record,
        game: Game,
        sources: Sequence[Source],
        how: Execution,
        notes: Notes,
    ) -> None:
        self.folder, self.record, self.sources, self.how, self.notes = folder, record, sources, how, notes
        self.game, self.new_games, self._files_saved = game, 0, 0
        self.setup: Callable[[int], Setup] = lru_cache(64)(
            lambda table: setup_of(game, record.tables[table], sources, record.study["seed"])
        )

    def suspects(self) -> list[int]:
        """The strategies whose fingerprints may not show every change."""
        trusted = {*built_in_names(self.game)} - {*self.game.strategies} | {"random"}
        return [
            number
            for number, one in enumerate(self.sources)
            if one.file or one.is_object or one.name not in trusted
        ]

    def _counts(self, table: int) -> bool:
        return self.record.tables[table].is_without(self.notes.withdrawn)

    def _withdraw(self, labels: Sequence[str], fault: Fault) -> None:
        """Ends the run, unless it is a tournament with tables left."""
        if not can_go_on(self.record, [*self.notes.withdrawn, *labels]):
            raise StrategyError("\n".join([*self.notes.withdrawals(self.folder), fault.told(self.folder)]))
        for label in labels:
            self.notes.withdrawn[label] = fault
            log.info(f"Withdrawing {label}, for a fault that is told at the end. The others play on.")

    def _prepare(self) -> None:
        if self.game.books:  # a fault of the rules is no entrant's
            prepare(self.game, [], self.record.tables, self.how.jit)
        for number, source in enumerate(self.sources):
            labels = labels_of(self.record, number)
            try:
                if not {*labels} <= {*self.notes.withdrawn}:
                    tables = (one for one in self.record.tables if number in {e.source for e in one.entrants})
                    prepare(self.game, [source], tables, self.how.jit)
            except StrategyError as error:
                self._withdraw(labels, Fault(str(error)))

    @contextmanager
    def open_pool(self) -> Iterator[Pool]:
        """All that can refuse a run before its folder is touched."""
        decision_limit()
        pool: Pool
        if self.how.cluster is not None:
            refuse_sending(self.sources)
            from .cluster.pool import ClusterPool

            pool = ClusterPool(self.how.cluster, self.record, self.game, self.sources)
        else:
            pool = ThreadPool(self.setup, self.how.jobs) if self.how.jit else PlainPool(self.setup)
        with closing(pool):
            if self.how.cluster is None or self.suspects() or self.game.books:
                self._prepare()
            with with_saved_data(one for one in self.sources if one.strategy.is_python or not self.how.jit):
                yield pool

    def first_changed(self, logged: Iterable[Stretch]) -> str | None:
        """Names a strategy that no longer plays these games."""
        counting = (stretch for stretch in logged if self._counts(stretch.table))
        return first_changed(counting, self.record, self.setup, self.suspects(), self.how.jit)

    @contextmanager
    def _faults_of(self, table: int) -> Iterator[None]:
        """A fault leaves the block, and withdraws its author."""
        try:
            yield
        except GameFault as fault:
            flags = f"--table {table} --deal {fault.deal} --seating {fault.seating}"
            if isinstance(fault, RuleFault):
                raise RuleError(Fault(str(fault), flags).told(self.folder)) from None
            labels, message = at_fault(
                fault, self.record.tables[table], self.setup(table), self.suspects(), self.sources
            )
            self._withdraw(labels, Fault(message, flags if self.how.jit else f"{flags} --no-jit"))
            self.notes.save(self.folder)

    def keep_warning(self, text: str, suspect: int | None = None) -> None:
        """Saves a warning that is shown whenever the run is. A suspect keeps only its first."""
        self.notes.warnings.setdefault(text if suspect is None else self.sources[suspect].fingerprint, text)
        self.notes.save(self.folder)

    def _try(self, suspect: int) -> None:
        source = self.sources[suspect]
        if source.strategy.is_python or (source.strategy.is_ours and not source.file):
            return  # nothing is compiled that the tests do not vouch for
        seated = [
            index
            for index, table in enumerate(self.record.tables)
            if self._counts(index) and any(entrant.source == suspect for entrant in table.entrants)
        ]
        tried = seated[:: math.ceil(len(seated) / _TABLES_TRIED) or 1]
        for index in tried:
            with self._faults_of(index):
                twice = self.record.tables[index].deals if index == tried[0] else 0
                if difference := try_out(self.setup(index), source, _TRIAL_SECONDS / len(tried), twice):
                    self.keep_warning(f"{difference}\n{_PLAYED_COMPILED}", suspect)
            if source.fingerprint in self.notes.warnings or not self._counts(index):
                return

    def _try_rules(self) -> None:
        tables = range(len(self.record.tables))
        for index in tables[:: -math.ceil(len(tables) / _TABLES_TRIED)]:
            with self._faults_of(index):
                for warning in try_rules(self.setup(index)) if self._counts(index) else ():
                    self.keep_warning(warning)

    def _reuse(self, ledger: Ledger, writer: LogWriter, update: Update) -> None:
        for donor in donors(self.folder, self.record):
            if not donor.can_help(ledger) or self.first_changed(donor.stretches()):
                continue
            before, tables = ledger.games, set()
            for stretch in donor.stretches():
                with uninterrupted():
                    for part in wanted_parts(stretch, ledger):
                        writer.add(part)
                        ledger.add(part)
                        tables.add(part.table)
                    writer.flush_if_due()
                update(ledger.games, ledger.wanted_games)
            if tables:
                share = f"{len(tables):,} of the {len(self.record.tables):,} tables"
                log.info(f"Reused {ledger.games - before:,} games from {donor.folder}, at {share}.")
            if ledger.complete:
                return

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
                    if self._counts(chunk.table) and (played := self._played(future, chunk, ledger)):
                        writer.add(played.stretch)
                        ledger.add(played.stretch)
                        schedule.finish(chunk, played)
                        self.new_games += len(played.stretch)
                for future in [future for future, chunk in running.items() if not self._counts(chunk.table)]:
                    future.cancel()
                    del running[future]
                writer.flush_if_due()
                self._save_data()
            update(ledger.games, ledger.wanted_games)

    def _save_data(self) -> None:
        """Plain Python can read a file in the middle of a game."""
        files = [source.file for source in self.sources if source.file]
        count = sum(len(file.files) for file in files)
        if count > self._files_saved or any(file.data.has_news for file in files):
            save_strategies(self.folder, self.record, self.sources)
        self._files_saved = count
        for warning in unsaved_parts(files):
            log.warning(warning)

    def _played(self, future: Future[Played], chunk: Chunk, ledger: Ledger) -> Played | None:
        with self._faults_of(chunk.table):
            return future.result()
        ledger.withdraw(self.notes.withdrawn)
        return None

    def fill(self, pool: Pool, games: Log, ledger: Ledger) -> None:
        """Call with the folder locked, its study written and its log scanned."""
        self.notes.plain |= not (self.how.jit or ledger.complete)
        self.notes.save(self.folder)
        writer = LogWriter(games, empty_log(self.record.game))
        if ledger.complete:
            return
        if warning := disk_warning(self.folder, ledger.wanted_games - ledger.games):
            log.warning(warning)
        for warning in unrepeatable(self.sources):
            log.warning(warning)
        self._save_data()
        set_report_aside(self.folder)
        # Under --no-jit a trial would show the author each print and breakpoint several times.
        if self.game.books and self.how.jit:
            self._try_rules()
        for suspect in self.suspects() if self.how.jit else ():
            self._try(suspect)
        ledger.withdraw(self.notes.withdrawn)
        with readying_report(self.setup(0)) if self.how.report and self._is_compiled else nullcontext():
            self._add_games(pool, ledger, writer)

    @property
    def _is_compiled(self) -> bool:
        return self.how.jit and not python_names(self.sources)

    def _add_games(self, pool: Pool, ledger: Ledger, writer: LogWriter) -> None:
        try:
            with show_progress(ledger.games, self.record.stopping is not None, self.how) as update:
                if self._is_compiled:
                    self._reuse(ledger, writer, update)
                self._play_chunks(pool, ledger, writer, update)
        finally:
            with uninterrupted():
                pool.close()
                writer.flush()
                self._save_data()
                set_report_aside(self.folder)  # one may have been written meanwhile
