"""One command's work on a run folder: it tries the strategies, then reuses or plays the missing games."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path

from ...checks.before_run import RunTrials, Trial
from ...checks.preflight import prepare
from ...core.errors import StrategyError, log
from ...core.hook_files import RuleError
from ...loading.strategies import LEARNER, built_in_names
from ...play import fallback, learners
from ...play.batch import empty_log
from ...play.faults import GameFault, RuleFault
from ...play.lessons import refuse_other_rules
from ...play.watch import decision_limit
from ...players.fingerprint import fingerprint
from ...players.learner.strategy import learners_in
from ...players.strategy import Strategy
from ...review.habits import habit_of
from ...studies.exploits import BEST_REPLY
from ...studies.tables import setup_of
from ...system.execution import Execution
from ...system.interrupts import uninterrupted
from ...system.progress import Update, saying_if_slow, show_progress
from ..read.ledger import Ledger
from ..saved_code import refuse_sending, unrepeatable, with_saved_data
from ..store.folder import Code, read_record, save_code, set_report_aside, set_run_aside, write_study
from ..store.log import Log, LogWriter, Stretch
from ..store.notes import Fault, Notes, read_notes
from ..store.record import Record
from .chunks import Chunk, LocalPool, Played, Pool, Schedule
from .reuse import donors, wanted_parts
from .sizing import disk_warning

_POLL_SECONDS = 0.2
_FEW_GAMES = 2000  # which take less time to play than the optimiser would save


class WrongGames(StrategyError):
    """The log holds games that the users' Python would not play. `Session.start_again` puts that right."""


def _is_unseen(strategy: Strategy) -> bool:
    return strategy.is_python or any(map(fallback.is_declined, fallback.users_code(strategy)))


class Session:
    def __init__(self, folder: Path, record: Record, code: Code, how: Execution, notes: Notes) -> None:
        self.folder, self.record, self.how, self.notes = folder, record, how, notes
        self.game, self.sources = game, sources = self.code = code
        self.new_games = self._files_saved = 0
        self._setup = lru_cache(64)(
            lambda table: setup_of(game, record.tables[table], sources, record.study["seed"], how.jobs)
        )
        trusted = {*built_in_names(game)} - {*game.strategies} | {"random", LEARNER}
        # The strategies whose fingerprints may not show every change.
        self.suspects = [
            number
            for number, one in enumerate(sources)
            if one.file or one.is_object or one.name not in trusted
        ]
        self._trials = RunTrials(game, sources, record.tables, self._setup, self._counts, self.suspects)

    @property
    def python_names(self) -> str:
        """Of the players that no compiler has seen, and so may read or keep anything."""
        return " and ".join(dict.fromkeys(one.name for one in self.sources if _is_unseen(one.strategy)))

    @cached_property
    def _users_code(self) -> dict[str, Strategy]:
        """By fingerprint."""
        used = (one for source in self.sources for one in (source.strategy, *source.strategy.possible_bases))
        return {fingerprint(one.original): one for user in used for one in fallback.users_code(user)}

    def _counts(self, table: int) -> bool:
        return self.record.tables[table].is_without(self.notes.withdrawn)

    def _withdraw(self, labels: Sequence[str], fault: Fault) -> None:
        """Ends the run, unless it is a tournament with tables left."""
        left = (table for table in self.record.tables if table.is_without([*self.notes.withdrawn, *labels]))
        if self.record.study["kind"] != "tournament" or not any(left):
            raise StrategyError("\n".join([*self.notes.withdrawals(self.folder), fault.told(self.folder)]))
        for label in labels:
            self.notes.withdrawn[label] = fault
            log.info(f"Withdrawing {label}, for a fault that is told at the end. The others play on.")

    def _prepare(self) -> None:
        if self.game.files:  # a fault of the rules is no entrant's
            tables, players = self.record.tables, [source.strategy for source in self.sources]
            is_slow = any(one.imagines or learners_in(one) for one in players)
            for game in (one for one in (self.game, self.game.base) if one.files):
                game.plays_briefly = sum(table.games for table in tables) <= _FEW_GAMES and not is_slow
            prepare(self.game, [], tables, self.how.jit, upcoming=players)
        for number, source in enumerate(self.sources):
            seats = [(at, one) for at in self.record.tables for one in at.entrants if one.source == number]
            labels = [*dict.fromkeys(entrant.label for _, entrant in seats)]
            try:
                if not {*labels} <= {*self.notes.withdrawn}:
                    prepare(self.game, [source], (table for table, _ in seats), self.how.jit)
            except StrategyError as error:
                self._withdraw(labels, Fault(str(error)))

    @contextmanager
    def open_pool(self) -> Iterator[Pool]:
        """All that can refuse a run before its folder is touched."""
        decision_limit()
        for table in self.record.tables:
            for one in table.entrants:
                if weights := getattr(self.sources[one.source].strategy, "weights", None):
                    refuse_other_rules(weights, table.lesson(self.game), one.label)
        pool: Pool
        if self.how.cluster is not None:
            refuse_sending(self.sources)
            from .cluster_pool import ClusterPool

            pool = ClusterPool(self.how.cluster, self.record, self.code, self._setup)
        else:
            pool = LocalPool(self._setup, self.how)
        with closing(pool):
            if self.how.cluster is None or self.suspects or self.game.files:
                self._prepare()
            unseen = [one for one in self.sources if _is_unseen(one.strategy) or not self.how.jit]
            with with_saved_data(self.game, unseen):
                yield pool

    def first_changed(self, logged: Iterable[Stretch] | None = None) -> str:
        """Names a strategy that no longer plays these games, or else those of the run's own log."""
        self._recall()
        is_older = not self.record.is_comparable or self.record.fingerprint != self.record.own_fingerprint()
        logged = logged or Log(self.folder, self.record.fingerprint)
        games = ((one.table, one.deals, one.columns) for one in logged)
        return self._trials.first_changed(games, self.how.jit, is_older)

    @contextmanager
    def _faults_of(self, table: int) -> Iterator[None]:
        """A fault leaves the block, and withdraws its author."""
        try:
            yield
        except GameFault as fault:
            flags = f"--table {table} --deal {fault.deal} --seating {fault.seating}"
            if isinstance(fault, RuleFault):
                raise RuleError(Fault(str(fault), flags).told(self.folder)) from None
            labels, message = self._trials.at_fault(fault, table)
            self._withdraw(labels, Fault(message, flags if self.how.jit else f"{flags} --no-jit"))
            self.notes.save(self.folder)

    def keep_warning(self, text: str) -> None:
        """Saves a warning that is shown whenever the run is."""
        self.notes.warnings[text] = text
        self.notes.save(self.folder)

    def _recall(self) -> None:
        self.notes.differing = read_notes(self.folder).differing
        fallback.differing.update(self.notes.differing)

    def _refuse_wrong_games(self, has_games: bool) -> None:
        """Notes any code that has been found to differ, unless it has played compiled."""
        known = {code: why for code, why in [*fallback.differing.items()] if code in self._users_code}
        is_news = not known.keys() <= self.notes.differing.keys()
        if self.notes.has_wrong_games or (has_games and is_news):
            raise WrongGames("Compiled code has played other games than its Python does.")
        if is_news:
            self.notes.differing |= known
            self.notes.save(self.folder)

    def start_again(self, why: str) -> None:
        record = read_record(self.folder)
        set_run_aside(self.folder, f"{why} They are played anew.")
        self.notes, self.new_games = Notes(withdrawn=self.notes.withdrawn), 0
        write_study(self.folder, record, self.code)

    def _try(self, trials: Iterable[tuple[int, Trial]]) -> None:
        for table, trial in trials:
            with self._faults_of(table):
                if warning := trial():
                    self.keep_warning(warning)

    def _reuse(self, ledger: Ledger, writer: LogWriter, update: Update) -> None:
        for donor in donors(self.folder, self.record):
            if not donor.can_help(ledger) or self.first_changed(donor.stretches()):
                continue
            self._refuse_wrong_games(ledger.games > 0)
            theirs = read_notes(donor.folder)
            if theirs.has_wrong_games or self.notes.differing.keys() - theirs.differing.keys():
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
                running[pool.submit(replace(chunk, differing={**self.notes.differing}))] = chunk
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
        loaded = [*filter(None, self.code.data)]
        count = sum(len(data.files) for data in loaded)
        if count > self._files_saved or any(data.has_news for data in loaded):
            save_code(self.folder, self.record, self.code)
        self._files_saved = count
        for data in loaded:
            while data.warnings:
                log.warning(data.warnings.pop(0))

    def _train(self) -> None:
        """Before any game, so that the folder holds the weights of all that it logs."""
        for index, table in enumerate(self.record.tables):
            has_file = any(getattr(self.sources[one.source].strategy, "weights", 0) for one in table.entrants)
            if (table.trainings or has_file) and self._counts(index):
                learners.save_weights(self.folder, learners.train_learners(setup := self._setup(index)))
                weak = [*learners.no_better_than_random(setup)]
                specs = (one.spec for one in table.entrants if one.label in weak)
                self.notes.unlearned = sorted({*self.notes.unlearned, *specs})
                if table.variant and table.entrants[0].label == BEST_REPLY and table.entrants[1:]:
                    with self._faults_of(index):
                        self.notes.habits[str(index)] = habit_of(setup)
        self.notes.save(self.folder)

    def _played(self, future: Future[Played], chunk: Chunk, ledger: Ledger) -> Played | None:
        with self._faults_of(chunk.table):
            played = future.result()
            for code, (why, differs) in played.slow.items():
                file, line, cause = why.partition(", line ")  # a worker's folder means nothing here
                fallback.tell(self._users_code[code], Path(file).name + line + cause)
                if differs:
                    fallback.differing.setdefault(code, why)
            self._refuse_wrong_games(has_games=True)  # other chunks are under way
            return played
        ledger.withdraw(self.notes.withdrawn)
        return None

    def fill(self, pool: Pool, games: Log, ledger: Ledger) -> None:
        """Call with the folder locked, its study written and its log scanned."""
        self._recall()
        self._refuse_wrong_games(ledger.games > 0)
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
        self._train()
        set_report_aside(self.folder)
        # Under --no-jit a trial would show the author each print and breakpoint several times.
        if self.how.jit:
            with saying_if_slow("Comparing compiled code with its Python", self.how.progress):
                self._try(self._trials.comparisons())
            self._try(self._trials.repeats())
        self._refuse_wrong_games(ledger.games > 0)
        ledger.withdraw(self.notes.withdrawn)
        try:
            with show_progress(ledger.games, self.record.stopping is not None, self.how) as update:
                if self.how.jit and not self.python_names:
                    self._reuse(ledger, writer, update)
                self._play_chunks(pool, ledger, writer, update)
        finally:
            with uninterrupted():
                if not isinstance(sys.exception(), WrongGames):
                    pool.close()
                writer.flush()
                self._save_data()
                set_report_aside(self.folder)  # one may have been written meanwhile
