"""Plays a design: the usual rules, the rounds of the search, and then its finalists on fresh deals.

Each step is an ordinary run in the design's folder. The search depends only on their games, so to resume is
to search again, and find most of the games already played.
"""

import contextlib
import json
import logging
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from reports.model import Pace, is_number
from reports.render.design import Page, page_of, summarize, write_page
from reports.stats.design import OF_RIVALS, Answer, Candidate, figure, parts, size
from reports.stats.exploits import wins
from reports.stats.intervals import Confidence
from reports.stats.quantities import usual_pace
from reports.stats.results import NO_BETTER_THAN_RANDOM, TableResult

from ..core.errors import CardsimError, InputError, log
from ..runs.execute.reuse import record_in
from ..runs.execute.runner import Interrupted, play_part
from ..runs.read.run import Run, open_run
from ..runs.store import folder as folders
from ..runs.store.folder import note_as_latest
from ..runs.store.log import resume_command
from ..runs.store.record import record_of
from ..studies.exploits import exploit_lineups, exploit_names
from ..studies.plan import Plan, fitting
from ..studies.study import PACE, Lineup
from ..studies.tables import Table
from ..studies.values import at
from ..system.execution import Execution
from ..system.files import naming_failure, read_json, write_whole, writing
from ..system.interrupts import interruptible
from .question import Question, asked_in, at_setting, digest, for_everyone, plan_of
from .search import CHOICES, FINALISTS, SettingSearch

ANSWER = "answer.json"
_USUAL, _SEARCH = 0.04, 0.6  # shares of the budget. The rest is for fresh deals
_EXPLOIT_SHARE = 0.2  # of a finalist's games
_FIRST_SETTINGS, _LAST_SETTINGS, _MOST_ROUNDS = 160, 10, 7
_FEWEST_GAMES = 64  # for a table in the search, if the budget allows
_FEWEST_IN_A_ROUND = 4_000


@dataclass(frozen=True)
class Design:
    """Which rules to choose. Every figure is from deals that the search never saw."""

    folder: Path
    page: Path
    summary: dict[str, Any]  # what `--json` prints
    run: Run  # the finalists on fresh deals
    _shown: Page

    @property
    def recommended(self) -> list[dict[str, Any]]:
        """The best first. If none `meets` every want, these are the nearest misses."""
        return list(self.summary["recommended"])

    @property
    def verdict(self) -> list[str]:
        return list(self.summary["verdict"])

    def __repr__(self) -> str:
        return "\n".join([f"Design({str(self.folder)!r})", *self.verdict])


def _results(run: Run) -> list[TableResult]:
    return [TableResult(run._info, tally) for tally in run._tallies]


class _Designer:
    def __init__(self, question: Question, how: Execution, resuming: bool) -> None:
        self.question, self.how, self.resuming = question, how, resuming
        self.study, (self.space, self.tables) = question.study, question.candidates
        self.games = self.new_games = 0
        self.warnings: list[str] = []
        self.folder, lineups = Path(), self.study.lineups
        counts: Any = question.axes.get("players")
        usual = {"players": min(counts)} if counts else {}
        fits, refused = fitting(replace(self.study, lineups=(at_setting(lineups[0], usual, 1),)))
        if question.usual_minutes and not fits:
            raise InputError(f"--usual-minutes needs a usual game, but {refused[0].why}.")
        self.has_usual = bool(fits)
        # Where the usual rules cannot be dealt, the folder still needs a run, to keep the user's files.
        first = usual if fits else self.space.chosen[int(self.space.changes.argmin())]
        self.study = replace(self.study, learned=(*fits, *question.learned))
        games = int(question.budget * _USUAL) // len(lineups)
        tables = [at_setting(one, first, games) for one in lineups]
        self.opening = plan_of(self.study, tables, f"design-{self.study.game.name}", self.study.seed)

    def claim(self, out: str | Path | None) -> None:
        record = record_of(self.opening, "")
        if out is not None:
            record = record_in(Path(out).expanduser(), record, self.opening)
        asked = self.question.to_json(record.fingerprint)
        identity = digest(json.loads(asked))
        named = replace(record, fingerprint=identity)
        self.folder = folder = folders.folder_for(named, out, self.how.jit, self.opening.sources)
        is_run = folders.held_record(folder) is not None
        with writing(folder):
            held = folder / folders.DESIGN
            if is_run and not (held.is_file() and identity.encode() in held.read_bytes()):
                if self.resuming:
                    raise InputError(
                        f"A file or a strategy has changed since {folder} was started, and the games "
                        "must not mix. Start a new design."
                    )
                raise InputError(f"{folder} holds another design or run. Give --out another folder.")
            write_whole(held, asked)
        note_as_latest(folder)

    def play(self, plan: Plan, part: str, doing: str, command: str = "") -> Run:
        if self.how.progress:
            spent = f"{self.games:,} of {self.question.budget:,} games spent"
            print(f"{doing} ({spent})", file=sys.stderr, flush=True)
        try:
            run = play_part(self.folder / part, plan, self.how, command, self.resuming)
        except CardsimError as error:
            mended = str(error).replace(resume_command(self.folder / part), resume_command(self.folder))
            error.args = (mended, *error.args[1:])
            raise
        self.games += sum(tally.games for tally in run._tallies)
        self.new_games += run.new_games
        self.warnings += run._info.warnings
        return run

    def play_fresh(self, lineups: list[Lineup], part: str, doing: str) -> Run:
        """Each part has deals of its own."""
        seed = int(np.random.SeedSequence([self.study.seed, *part.encode()]).generate_state(1)[0])
        return self.play(plan_of(self.study, lineups, part.replace("/", "-"), seed), part, doing)

    def play_settings(
        self, chosen: Sequence[int], lineups: Sequence[Lineup], games: int, part: str, doing: str
    ) -> tuple[Run, dict[int, list[TableResult]]]:
        """Each setting has a table for each line-up."""
        tables = [at_setting(one, self.space.chosen[index], games) for index in chosen for one in lineups]
        results = iter(_results(run := self.play_fresh(tables, part, doing)))
        return run, {index: [next(results) for _ in lineups] for index in chosen}

    def set_pace(self, usual: Run) -> Pace:
        pace = usual._info.pace
        if minutes := self.question.usual_minutes:
            pace = usual_pace(pace, minutes, usual._tallies[:1])
            if not pace.usual_minutes:
                raise InputError("No usual game finished, so give --seconds-per-turn, not --usual-minutes.")
            # As a command will give it.
            with at("The pace that --usual-minutes gives"):
                seconds: dict[str, Any] = {
                    one.name: one.parse(f"{getattr(pace, one.name):.4g}") for one in PACE
                }
            self.study, pace = replace(self.study, **seconds), replace(pace, **seconds)
        return pace

    def fresh_games(self, left: float, finalists: int) -> int:
        tables = len(self.study.lineups) + _EXPLOIT_SHARE * len(exploit_names(self.study.game))
        return int(left / finalists / tables)

    def search(self, usual: TableResult) -> SettingSearch:
        question, gauges, budget = self.question, self.question.gauges, int(self.question.budget * _SEARCH)
        fresh = self.fresh_games(question.budget * (1 - _USUAL - _SEARCH), FINALISTS)
        search = SettingSearch(self.space, question.aim, fresh, self.study.seed, self.study.game.has_payoff)
        if usual.tally.table.trainings > 1 and usual.mean_minutes:
            search.allow_for_trainings(usual.mean_minutes)
        lineups = self.study.lineups if {*search.measures} & {*OF_RIVALS} else self.study.lineups[:1]
        rounds = min(max(budget // _FEWEST_IN_A_ROUND, 2), _MOST_ROUNDS)
        share = budget // rounds // len(lineups)
        for number, most in enumerate(np.geomspace(_FIRST_SETTINGS, _LAST_SETTINGS, rounds), 1):
            chosen = search.propose(min(round(most), share // _FEWEST_GAMES))
            doing = f"Round {number} of {rounds}: {len(chosen)} of the {len(self.space):,} settings"
            _, results = self.play_settings(chosen, lineups, share // len(chosen), f"search/{number}", doing)
            for index, own in results.items():
                for result in own:  # all settings share the trainings, so that is no noise between them
                    result.confidence = Confidence(counts_trainings=False)
                found = {key: parts(own[-(key in OF_RIVALS)], gauges[key]) for key in search.measures}
                search.note(index, own[0].tally.games, found)
        if "minutes" in search.unmeasured:
            raise InputError("No game that was played finished, so there are no rules to choose among.")
        for key in search.unmeasured:
            raise InputError(f"No game that was played had the measure {key}, so it cannot guide a design.")
        return search

    def choice(self, table: Table, results: Sequence[TableResult], usual: Mapping[str, Any]) -> Candidate:
        gauges = self.question.gauges.values()
        figures = {one.key: figure(results[-(one.key in OF_RIVALS)], one) for one in gauges}
        return Candidate(
            changes={key: value for key, value in table.varied.items() if usual.get(key) != value},
            figures={key: found for key, found in figures.items() if found},
            results=results,
            command=self.question.command(self.study, table),
        )

    def choose(self, finalists: dict[int, Candidate]) -> tuple[list[int], Candidate | None]:
        """Those to show, and any in doubt that would beat them.

        Of those that pass, the search's order says which are shown, so that fresh luck picks no winner.
        """
        aim = self.question.aim

        def flaws(index: int) -> tuple[bool, bool]:
            return finalists[index].flaws(aim)

        def rank(index: int) -> tuple[tuple[bool, bool], float]:
            if aim.goal is None:
                return flaws(index), self.space.changes[index]
            return flaws(index), -aim.sign * size(aim.goal, finalists[index].figures[aim.goal]).value

        meeting = [index for index, one in finalists.items() if aim.meets(one.figures)]
        if not meeting:
            return sorted(finalists, key=lambda index: aim.miss(finalists[index].figures))[:CHOICES], None
        shown = sorted(self.space.varied(sorted(meeting, key=flaws), CHOICES), key=rank)
        unsure = (one for one in finalists if one not in meeting and aim.may_meet(finalists[one].figures))
        return shown, next((finalists[index] for index in unsure if rank(index) < rank(shown[0])), None)

    def with_exploits(self, chosen: dict[int, Candidate], games: int) -> list[Candidate]:
        game, lineup, tricks = self.study.game, self.study.lineups[0], exploit_names(self.study.game)
        tried = [
            (index, exploit)
            for index in chosen
            for exploit in exploit_lineups(game, tricks, for_everyone(lineup, self.tables[index]), games, {})
            if fitting(replace(self.study, lineups=(exploit,)))[0]
        ]
        if not tried:
            return [*chosen.values()]
        results = _results(self.play_fresh([one for _, one in tried], "tricks", "Trying cheap tricks"))
        won = wins(result.tally for result in results)
        found = [(at, result, result.tally in won) for at, result in zip(tried, results, strict=True)]
        return [
            replace(choice, exploits=[(result, won) for (index, _), result, won in found if index == own])
            for own, choice in chosen.items()
        ]

    def answer(self, usual: Run) -> tuple[Answer, Run]:
        question, space, game, lineups = self.question, self.space, self.study.game, self.study.lineups
        if usual._info.unlearned:
            raise InputError(
                f"The learner has not learned these rules: {NO_BETTER_THAN_RANDOM}. So nothing can be chosen "
                "by its games. Raise --effort, or name the players with -s."
            )
        pace, search = self.set_pace(usual), self.search(_results(usual)[0])
        finalists = search.finalists()
        games = self.fresh_games(question.budget - self.games, len(finalists))
        doing = f"Measuring {len(finalists)} on fresh deals"
        fresh, results = self.play_settings(finalists, lineups, games, "fresh", doing)
        measured = {one: self.choice(self.tables[one], results[one], space.usual[one]) for one in finalists}
        shown, doubtful = self.choose(measured)
        choices = self.with_exploits({index: measured[index] for index in shown}, int(games * _EXPLOIT_SHARE))
        at_pace = [TableResult(replace(usual._info, pace=pace), tally) for tally in usual._tallies]
        played, first = sorted(search.games), self.opening.tables[0]
        # Where the usual rules are a choice, they have one set of figures.
        same = (one for one in choices if not one.changes and one.table.players == first.players)
        guesses = {key: search.guesses(key) for key in search.measures}
        numbers = (key for key, values in question.axes.items() if is_number(values[0]) and values[1:])
        dial = max(numbers, key=lambda key: len(question.axes[key]), default=None)
        dials: Any = [space.chosen[one][dial] if dial else int(space.changes[one]) for one in played]
        answer = Answer(
            run=replace(usual._info, pace=pace, warnings=tuple(dict.fromkeys(self.warnings))),
            gauges=question.gauges,
            aim=question.aim,
            choices=choices,
            doubtful=doubtful,
            usual=next(same, self.choice(first, at_pace, first.varied)) if self.has_usual else None,
            axes=question.axes,
            fixed={key: value for key, value in lineups[0].rules.items() if key != "players"},
            rule_files=[one.path.name for one in game.files if one.path and one.name in game.house_options],
            settings=len(space),
            games=self.games,
            guesses=guesses | {"": dials},
            dial=dial,
        )
        return answer, fresh

    def write(self, answer: Answer, fresh: Run) -> Design:
        folder = self.folder
        opening = {"game": answer.run.game, "seed": answer.run.seed, "out": str(folder), "complete": True}
        summary, page = opening | {"new_games": self.new_games} | summarize(answer), page_of(answer)
        write_whole(folder / ANSWER, json.dumps(summary | {"page": page}, allow_nan=False).encode())
        with naming_failure(f"The report in {folder}"):
            return Design(folder, write_page(summary, page, folder), summary, fresh, page)


@contextlib.contextmanager
def _warning_once() -> Iterator[None]:
    """Each part is a run, and would say the same of the players."""
    said: Counter[str] = Counter()

    def is_new(record: logging.LogRecord) -> bool:
        said[record.getMessage()] += 1
        return said[record.getMessage()] == 1

    log.addFilter(is_new)
    try:
        yield
    finally:
        log.removeFilter(is_new)


def play_design(
    question: Question, out: str | Path | None, how: Execution, command: str = "", resuming: bool = False
) -> Design:
    designer = _Designer(question, how, resuming)
    designer.claim(out)
    try:
        with interruptible(), _warning_once():
            usual = designer.play(designer.opening, "", "Playing the usual rules", command)
            with writing(designer.folder):
                return designer.write(*designer.answer(usual))
    except KeyboardInterrupt:  # whichever part is interrupted, it is the whole that goes on
        if not (designer.folder / folders.RECORD).exists():
            raise
        raise Interrupted(open_run(designer.folder)) from None


def _refuse_paces(folder: Path, *paces: object) -> None:
    if any(pace is not None for pace in paces):
        raise InputError(f"{folder} holds a design, whose choices depend on the pace. Give it to `design`.")


def resume_design(folder: Path, how: Execution, usual_minutes: object) -> Design:
    _refuse_paces(folder, usual_minutes)
    return play_design(asked_in(folder), folder, how, folders.read_record(folder).command, resuming=True)


class _Said(TypedDict):
    """The keys of a summary that are shown as they stand."""

    verdict: list[str]
    warnings: list[str]


def finished(folder: Path, *paces: object) -> tuple[Path, dict[str, Any]]:
    """A design's page and summary, which the report of its first run must not replace."""
    _refuse_paces(folder, *paces)
    if not (folder / ANSWER).exists():
        raise InputError(
            f"{folder} holds a design that has no answer yet. Go on with: {resume_command(folder)}"
        )
    cure = f"Write it again with: {resume_command(folder)}"
    summary: dict[str, Any] = dict(read_json(folder / ANSWER, _Said, cure))
    try:
        with naming_failure(f"The report in {folder}"):
            return write_page(summary, summary.pop("page", None), folder), summary
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(f"{folder / ANSWER} is damaged. {cure}") from None
