"""A run as it stands, and what can be had from it."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reports.model import grouped
from reports.render.summary import summarize
from reports.stats.analysis import Analysis
from reports.stats.exploits import Trial
from reports.stats.quantities import usual_pace

from ...studies.exploits import changed_settings
from ...studies.study import PACE, USUAL_MINUTES, sets_seconds
from ...studies.tables import usual_tables
from ...system.execution import usable_cores
from ...system.files import naming_failure
from ..store.folder import EXPLOITS, RECORD, Code, RunPath, find_run, read_record
from ..store.log import Log
from ..store.notes import read_notes
from ..store.record import Record
from .describe import run_info
from .ledger import Ledger

if TYPE_CHECKING:
    from pandas import DataFrame


class Run:
    """The results of a run. Names that start with an underscore are not public."""

    def __init__(
        self, folder: Path, record: Record, ledger: Ledger, new_games: int = 0, warnings: Iterable[str] = ()
    ) -> None:
        self.folder = folder
        self.complete = ledger.complete and not record.study.get("exploits")  # until its check is added
        self._record, self._has_played = record, ledger.complete
        self._trials: list[Trial] = []
        self.new_games = new_games
        self._code: Code | None = None  # if it was played just now
        counted = [account for account in ledger.accounts if not account.dropped]
        self._tallies = [account.tally for account in counted]
        self._notes = read_notes(folder)
        warnings = [*self._notes.told(folder), *warnings]
        self._info = run_info(record, folder, [account.info for account in counted], self.complete, warnings)
        self._info = replace(self._info, unlearned=tuple(self._notes.unlearned))
        if usual_minutes := record.study.get("usual_minutes"):
            indexes = set(usual_tables(record.game, record.tables))
            usual = [tally for tally in self._tallies if tally.table.index in indexes and tally.deals]
            pace = usual_pace(self._info.pace, usual_minutes, usual)
            self._info = replace(self._info, pace=pace, usual_table=usual[0].table.index if usual else None)

    def _add_check(self, check: "Run") -> "Run":
        """Takes in the check for exploits. Call it before asking for any result."""
        self.complete = self._has_played and check.complete
        self._trials = _trials(self._record, check)
        warnings = tuple(dict.fromkeys([*self._info.warnings, *check._info.warnings]))
        self._info = replace(self._info, complete=self.complete, warnings=warnings)
        return self

    def __fspath__(self) -> str:
        """A run stands for its folder, wherever a path is taken."""
        return str(self.folder)

    @cached_property
    def _analysis(self) -> Analysis:
        return Analysis(self._info, self._tallies, self._trials)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        found = summarize(self._analysis)
        opening = {"game": found["game"], "seed": found["seed"], "out": str(self.folder)}
        return opening | {"complete": self.complete, "new_games": self.new_games} | found

    @property
    def verdict(self) -> list[str]:
        """The findings, in sentences."""
        return list(self.summary["verdict"])

    @cached_property
    def frames(self) -> dict[str, "DataFrame"]:
        """Tidy data frames: `tables`, `seats`, `strategies`, and others where they apply."""
        from reports.render.frames import frames

        return frames(self._analysis)

    def write_report(self, *, excel: bool = False) -> Path:
        """Writes the page, its figures and its tables into the run folder, and returns the page."""
        from reports.render.page import write_report

        from ..replay import shown_games

        show_games = partial(shown_games, self.folder, self._record, set(self._analysis.results), self._code)
        try:
            return write_report(self._analysis, self.folder, excel, show_games, usable_cores())
        except OSError as error:
            with naming_failure(error.filename or f"The report in {self.folder}"):
                raise

    def __repr__(self) -> str:
        return "\n".join([f"Run({str(self.folder)!r})", *self.verdict])


def with_pace(record: Record, usual_minutes: object, *seconds: object) -> Record:
    """Each figure that is not None replaces the record's own."""
    given = [*zip(PACE, seconds, strict=False), (USUAL_MINUTES, usual_minutes)]
    pace = {option.name: option.parse(value) for option, value in given if value is not None}
    if not pace:
        return record
    study = {key: value for key, value in record.study.items() if key != USUAL_MINUTES.name}
    # The command must not end up with both ways of setting the pace, however it spelt the first.
    replaced = "usual[-_]minutes" if sets_seconds(pace) else "seconds[-_]per[-_](turn|round)"
    command = re.sub(rf"(?i) --{replaced}[ =]\S+", "", record.command)
    flags = "".join(f" --{name.replace('_', '-')} {value}" for name, value in pace.items())
    return replace(record, study={**study, **pace}, command=command and command + flags)


def _read(folder: Path, record: Record) -> Run:
    log = Log(folder, record.fingerprint)
    return Run(folder, record, Ledger(record, log, read_notes(folder).withdrawn), warnings=log.problems())


def open_run(
    run: RunPath,
    seconds_per_turn: float | str | None = None,
    seconds_per_round: float | str | None = None,
    *,
    usual_minutes: float | str | None = None,
) -> Run:
    """A run's results as they stand. It plays nothing and writes nothing."""
    folder = find_run(run)
    record = with_pace(read_record(folder), usual_minutes, seconds_per_turn, seconds_per_round)
    opened, check = _read(folder, record), folder / EXPLOITS
    if record.study.get("exploits") and (check / RECORD).is_file():
        return opened._add_check(_read(check, read_record(check)))
    return opened


def _trials(record: Record, check: Run) -> list[Trial]:
    """A variant's tables may share one setting, which is tried once."""
    asked, tried = (changed_settings(one.game, one.study, one.tables) for one in (record, check._record))
    by_settings, tallies, notes = grouped(tried, tried.__getitem__), check._tallies, check._notes
    return [
        Trial(tallies[tallies[at].table.base or 0], tallies[at], tuple(tables), notes.habits.get(str(at)))
        for settings, tables in grouped(asked, asked.__getitem__).items()
        for at in by_settings.get(settings, ())
    ]
