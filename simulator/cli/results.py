"""Prints what a run, a playtest, a design or a tuning has found."""

import math
import sys
from collections import Counter
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import typer

from reports.findings.clauses import DRAWS_SHARED
from reports.render.terminal import Printout, printout
from reports.stats.intervals import Estimate
from reports.words import text
from reports.words.worth import words_for

from ..core.game import Game
from ..core.options import show
from ..runs.read.run import Run
from ..studies.plan import Plan
from ..studies.seatings import partnerships
from ..studies.tables import Table
from ..system.progress import saying_if_slow
from ..system.quoting import command_line, quoted
from .flags import HowFlags
from .output import say, say_json, say_table, say_wrapped, warn

if TYPE_CHECKING:
    from ..optimise.design import Design
    from ..optimise.tune import Tuned
    from ..playtesting.answer import Playtest

T = TypeVar("T")


def _say_printout(shown: Printout, folder: Path) -> None:
    """A long one leads with its verdict."""
    if shown.left_out:
        say_wrapped(shown.heading, style="bold")
        say_wrapped(*shown.verdict)
    else:
        say_wrapped(shown.heading)
    for sheet in shown.sheets:
        say_table(sheet.title, sheet.header, sheet.rows, sheet.labels)
    if shown.left_out:
        say_wrapped(f"{shown.left_out}: {command_line(['cardsim', 'report', str(folder), '--full'])}")
    else:
        say()
        say_wrapped(*shown.verdict)
        say(f"\nRun folder: {folder}")


def show_run(run: Run, as_json: bool, write_report: bool, excel: bool = False, full: bool = False) -> None:
    with saying_if_slow("Working out the results"):
        shown, summary = printout(run._analysis, full), as_json and run.summary
    warn(*shown.warnings)
    if not as_json:
        _say_printout(shown, run.folder)
    if write_report:
        with saying_if_slow("Writing the report"):
            page = run.write_report(excel=excel)
        say(f"Report: {page}", sys.stderr if as_json else sys.stdout)
    if as_json:
        say_json(summary)


def show_played(play: Callable[[], Run], how: HowFlags) -> None:
    """Even a run that is cut short is shown, as far as it has come."""
    from ..runs.execute.runner import Interrupted, Withdrawn

    try:
        played = play()
    except Interrupted as interruption:
        show_run(interruption.run, how.json, False, full=how.full)
        say(str(interruption), sys.stderr)
        raise typer.Exit(130) from None
    except Withdrawn as withdrawal:
        show_run(withdrawal.run, how.json, how.report, full=how.full)
        raise
    show_run(played, how.json, how.report, full=how.full)


def _lineup(game: Game, table: Table) -> str:
    sides = dict.fromkeys(partnerships(table.seatings[0], game.sides(table.rules, table.players)))
    return " v ".join(" + ".join(table.entrants[one].label for one in side) for side in sides)


def _settings(table: Table) -> str:
    varied = [f"{key}={show(value)}" for key, value in table.varied.items()]
    return ", ".join([*varied, *filter(None, [table.variant])])


def _duration(seconds: float) -> str:
    return f"{max(seconds, 0.1):.1f} s" if seconds < 60 else str(timedelta(seconds=round(min(seconds, 1e13))))


def show_estimate(plan: Plan, estimate: dict[str, Any], as_json: bool) -> None:
    """For `--dry-run`."""
    if as_json:
        return say_json(estimate)
    game = plan.study.game
    rows = [
        [str(one["table"]), _lineup(game, table), str(table.players), _settings(table), f"{one['games']:,}"]
        for table, one in zip(plan.tables, estimate["tables"], strict=True)
    ]
    say_table("", ["Table", "Line-up", "Players", "Settings", "Games"], rows)
    say()
    for why, count in Counter(skipped.why for skipped in plan.skipped).items():
        say(f"Skipped{f' {count:,} tables' if count > 1 else ''}: {why}.")
    most = "at most " if estimate["games_is_ceiling"] else ""
    exploits = f", and {more:,} more to try cheap tricks" if (more := estimate["exploit_games"]) else ""
    say(
        f"{text.counted(len(rows), 'table')}, {most}{text.counted(estimate['games'], 'game')}{exploits}. "
        f"Estimated for that many: about {_duration(estimate['estimated_seconds'])} on this machine, "
        f"and about {max(estimate['estimated_bytes'] / 1e6, 0.1):,.1f} MB in {estimate['out']}."
    )
    warn(*estimate["warnings"])


def _unless_interrupted(work: Callable[[], T], as_json: bool, *lists: str) -> T:
    """For what has no answer until it is whole."""
    from ..runs.execute.runner import Interrupted

    try:
        return work()
    except Interrupted as interruption:
        if as_json:
            say_json({"out": str(interruption.run.folder), "complete": False} | {key: [] for key in lists})
        say(str(interruption), sys.stderr)
        raise typer.Exit(130) from None


def show_playtest(play: Callable[[], Run], as_json: bool) -> None:
    from ..playtesting.answer import answered

    show_answer(_unless_interrupted(lambda: answered(play(), True), as_json, "answer", "problems"), as_json)


def show_answer(found: "Playtest", as_json: bool) -> None:
    """The answer comes last, where the eye falls."""
    warn(*found.summary["warnings"])
    if as_json:
        return say_json(found.summary)
    say_wrapped(*found._shown["notes"])
    for sheet in found._shown["sheets"]:
        say_table(sheet.title, sheet.header, sheet.rows, sheet.labels)
        say_wrapped(sheet.note, style="dim")
    say()
    say_wrapped(found._shown["question"], style="bold")
    commands = {one["text"]: one["command"] for one in found.problems}
    for sentence in dict.fromkeys([*commands, *found.answer]):
        say_wrapped(sentence)
        if sentence in commands:
            say(f"  {commands[sentence]}")
    say(f"\nRun folder: {found.folder}\nReport: {found.page}")


def show_design(play: Callable[[], "Design"], as_json: bool) -> None:
    found = _unless_interrupted(play, as_json, "recommended")
    warn(*found.summary["warnings"])
    if as_json:
        return say_json(found.summary)
    page = found._shown
    say_wrapped(page["question"], *page["doubts"])
    for title, sentences, command in page["choices"]:
        say()
        say_wrapped(title, style="bold")
        say_wrapped(*sentences)
        say(f"  {command}")
    say_table("", page["grid"][0], page["grid"][1], labels=1)
    say()
    say_wrapped(*page["notes"])
    say(f"\nRun folder: {found.folder}\nReport: {found.page}")


def show_saved_design(folder: Path, page: Path, summary: dict[str, Any], as_json: bool) -> None:
    if as_json:
        say_json(summary | {"out": str(folder), "new_games": 0})
    else:
        say_wrapped(*summary["verdict"])
    say(f"Report: {page}", sys.stderr if as_json else sys.stdout)


def tune_sentences(tuned: "Tuned", opponents: list[str]) -> list[str]:
    summary, words = tuned.run.summary, words_for(tuned.run._info)
    starting = summary["tables"][0::2]
    average = f", averaged over {len(starting)} tables," if len(starting) > 1 else ""
    games = text.counted(sum(table["games"] for table in starting), "fresh game")
    measured = (
        f"Searched {tuned.search_games:,} games{f' against {text.listed(opponents)}' * bool(opponents)}, "
        f"with seed {summary['seed']}. On {games} before and as many after, "
        f"the {words.noun}{average} went from {words.exactly(tuned.before)} to {words.exactly(tuned.after)}: "
        f"{words.gap(Estimate(tuned.gain, tuned.low, tuned.high), signed=True)}."
    )
    if not tuned.run._info.payoff and any(table["outcomes"]["drawn"] for table in summary["tables"]):
        measured += f" {text.opening(DRAWS_SHARED)}."
    there = "on average at these tables" if average else "at this table"
    if not any(comparison["changes"] for comparison in summary["comparisons"]):
        verdict = "The search ended where it started:"
    elif tuned.better:
        verdict = f"The tuned strategy is better {there}:"
    elif tuned.high < 0:
        verdict = f"That is worse {there}, so keep what you had. The search ended at:"
    else:
        verdict = (
            "These games do not show whether that is better or worse. "
            "More --test-games would narrow it down. The search ended at:"
        )
    return [measured, verdict]


def show_tuned(tuned: "Tuned", opponents: list[str], as_json: bool) -> None:
    if as_json:
        found = {key: value for key, value in vars(tuned).items() if key != "run"}
        found |= {end: None for end in ("low", "high") if math.isinf(found[end])}
        return say_json(tuned.run.summary | {"tuned": found})
    warn(*tuned.run.summary["warnings"])
    say_wrapped(*tune_sentences(tuned, opponents))
    say(f"  -s {quoted(tuned.spec)}\n\nRun folder: {tuned.run.folder}")
