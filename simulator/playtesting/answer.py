"""A playtest is one ordinary run. This works out its answer, and keeps that beside the log."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from reports.model import Columns, grouped
from reports.render.playtest import Page, page_of, summarize, write_page
from reports.stats.playtest import Evidence

from ..core.errors import InputError
from ..runs.execute.runner import Interrupted
from ..runs.read.run import Run
from ..runs.saved_code import saved_code
from ..runs.store.log import Log, resume_command
from ..studies.tables import setup_of
from ..system.files import naming_failure, read_json, write_whole, writing
from ..system.interrupts import interruptible
from ..system.progress import saying_if_slow
from ..system.quoting import command_line
from .watching import dealt_cards, watched_games

ANSWER = "playtest.json"


@dataclass(frozen=True)
class Playtest:
    """What is wrong with a game, as far as learners can find."""

    folder: Path
    page: Path
    summary: dict[str, Any]  # what `--json` prints
    _shown: Page

    @property
    def answer(self) -> list[str]:
        """At most five sentences, the worst problem first."""
        return list(self.summary["answer"])

    @property
    def problems(self) -> list[dict[str, str]]:
        return list(self.summary["problems"])

    def __repr__(self) -> str:
        return "\n".join([f"Playtest({str(self.folder)!r})", *self.answer])


def _logs(run: Run) -> list[Columns]:
    """Of each table. The folder may hold more games than this run asked for."""
    stretches = sorted(Log(run.folder, run._record.fingerprint), key=lambda one: one.deals.start)
    by_table, logs = grouped(stretches, lambda one: one.table), list[Columns]()
    for tally in run._tallies:
        parts = [one.columns for one in by_table[tally.table.index]]
        logs.append({name: np.concatenate([one[name] for one in parts])[: tally.games] for name in parts[0]})
    return logs


def _evidence(run: Run) -> Evidence:
    code, main = run._code or saved_code(run._record, run.folder), run._record.tables[0]
    setup = setup_of(code.game, main, code.sources, run._info.seed)
    watched, dealt = watched_games(setup, main.deals), dealt_cards(setup, main.deals)
    return Evidence(run._info, run._tallies, _logs(run), watched, dealt)


def _written(folder: Path, summary: dict[str, Any], shown: Page, new_games: int) -> Playtest:
    """Its commands name the folder as it is called now."""
    replay = command_line(["cardsim", "replay", str(folder)])
    problems = [one | {"command": f"{replay} {one['command']}"} for one in summary["problems"]]
    summary = summary | {"problems": problems, "out": str(folder), "new_games": new_games}
    with naming_failure(f"The report in {folder}"):
        return Playtest(folder, write_page(summary, shown, folder), summary, shown)


def answered(run: Run, progress: bool) -> Playtest:
    """Of a playtest whose games have all been played."""
    try:
        with interruptible(), writing(run.folder), saying_if_slow("Watching the trained players", progress):
            evidence = _evidence(run)
            summary, shown = summarize(evidence), page_of(evidence)
            saved = json.dumps({"summary": summary, "page": shown}, allow_nan=False, default=asdict)
            write_whole(run.folder / ANSWER, saved.encode())
            return _written(run.folder, summary, shown, run.new_games)
    except KeyboardInterrupt:
        raise Interrupted(run) from None


class _Problem(TypedDict):
    text: str
    command: str


class _Summary(TypedDict):
    answer: list[str]
    problems: list[_Problem]
    warnings: list[str]


class _Saved(TypedDict):
    """The keys that are shown as they stand."""

    summary: _Summary
    page: Page


def saved_playtest(folder: Path, *paces: object) -> Playtest:
    """Writes its page again, and runs none of its saved files."""
    cure = f"Go on with: {resume_command(folder)}"
    if any(pace is not None for pace in paces):
        raise InputError(f"{folder} holds a playtest. Give the pace to `playtest`, which keeps its games.")
    if not (folder / ANSWER).exists():
        raise InputError(f"{folder} holds a playtest that has no answer yet. {cure}")
    saved: Any = read_json(folder / ANSWER, _Saved, cure)
    return _written(folder, saved["summary"], saved["page"], 0)
