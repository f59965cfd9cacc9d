"""The commands that play a run, or read one."""

import sys
from dataclasses import astuple, replace
from typing import Annotated, Any

from . import flags
from .flags import HowFlags, StudyFlags, Texts, argument, flag, switch
from .output import is_closed_pipe, say

Exploits = Annotated[
    bool | None, switch("--exploits/--no-exploits", "Check whether a variant lets a cheap trick win.")
]
Excel = Annotated[bool, switch("--excel", "Mark CSV as UTF-8, as Excel needs.")]


def _play(asked: dict[str, Any], what: StudyFlags, how: HowFlags, file: str | None = None) -> None:
    from ..runs.execute.runner import play_plan
    from ..studies.files import read_study
    from ..studies.plan import make_plan
    from ..studies.study import parse_study
    from .results import show_estimate, show_played

    given = {key: value for key, value in vars(what).items() if key not in ("pace", "out", "dry_run")}
    given["with"] = given.pop("files")
    given["until_decided"] = what.until_decided or None
    given |= vars(what.pace) | flags.rules_and_vary(what.rules, what.vary)
    how = replace(how, report=how.report or file is not None)
    execution = how.execution
    given = execution.limited(given)
    plan = make_plan(parse_study(asked | given) if file is None else read_study(file, asked | given))
    command = flags.repeatable_command(what.seed, plan.study.seed)
    if what.dry_run:
        from ..runs.execute.sizing import estimate

        show_estimate(*estimate(plan, what.out, execution), how.json)
    else:
        show_played(lambda: play_plan(plan, what.out, execution, command), how)


def run(game: flags.GameName, what: StudyFlags, how: HowFlags) -> None:
    """Play a line-up, and say who wins and how long it takes.

    Example: cardsim run skipbo -s planner -s greedy --vary stock=15,20,30 --report
    """
    _play({"game": game}, what, how)


def study(
    name: Annotated[str, argument("A bundled study, or a TOML file.", "STUDY")],
    what: StudyFlags,
    how: HowFlags,
    exploits: Exploits = None,
) -> None:
    """Play a bundled study or a study file, and write its report.

    Bundled: deal-sizes, grids, memory, house-rules, open-questions, habits, habits-santoska.
    Flags override the file.
    """
    _play({"exploits": exploits}, what, how, name)


def compare(
    game: flags.GameName,
    *,
    variant: Annotated[Texts, flag("'NAME: KEY=VALUE, ...', or a preset. Repeatable.", "VARIANT")] = None,
    exploits: Exploits = True,
    what: StudyFlags,
    how: HowFlags,
) -> None:
    """Say whether a rule makes the game shorter, fairer or more skilful.

    Unless --no-exploits is given, it also asks whether the rule lets a cheap trick win.

    Example: cardsim compare skipbo --variant "short: stock=10" --variant strict
    """
    _play({"game": game, "kind": "compare", "variants": variant or None, "exploits": exploits}, what, how)


def tournament(
    game: flags.GameName,
    *,
    against: Annotated[
        Texts, flag("A member of the field, or `all` for every built-in. Repeatable.", "SPEC")
    ] = None,
    what: StudyFlags,
    how: HowFlags,
) -> None:
    """Play every pair, or every group of --players N, and rate the strategies.

    With no -s, every built-in takes part. With --against, the -s are newcomers: they play the field and
    each other, and the field does not play itself.

    Example: cardsim tournament skipbo -s mine.py --against all --games 20k
    """
    _play({"game": game, "kind": "tournament", "against": against or None}, what, how)


def resume(folder: flags.RunFolder, how: HowFlags, usual_minutes: flags.UsualMinutes = None) -> None:
    """Finish an interrupted run, or mend a damaged one."""
    from ..runs.execute.runner import resume_run
    from ..runs.store.folder import find_run, is_design, is_playtest
    from .results import show_design, show_played, show_playtest

    if is_design(found := find_run(folder)):
        from ..optimise.design import resume_design

        show_design(lambda: resume_design(found, how.execution, usual_minutes), how.json)
    elif is_playtest(found):
        show_playtest(lambda: resume_run(found, how.execution, usual_minutes), how.json)
    else:
        show_played(lambda: resume_run(found, how.execution, usual_minutes), how)


def report(
    folder: flags.RunFolder,
    pace: flags.PaceFlags,
    full: flags.Full = False,
    json: flags.Json = False,
    excel: Excel = False,
) -> None:
    """Write a run's report: report.html, figures/ and tables/."""
    from ..runs.read.run import open_run
    from ..runs.store.folder import find_run, is_design, is_playtest
    from ..system.progress import saying_if_slow
    from .results import show_answer, show_run, show_saved_design

    if is_design(found := find_run(folder)):
        from ..optimise.design import finished

        return show_saved_design(found, *finished(found, *astuple(pace)), json)
    if is_playtest(found):
        from ..playtesting.answer import saved_playtest

        return show_answer(saved_playtest(found, *astuple(pace)), json)
    with saying_if_slow("Reading the run"):
        run = open_run(found, **vars(pace))
    show_run(run, json, True, excel, full)


def export(
    folder: flags.RunFolder,
    file: Annotated[str, argument("A .csv or .parquet file, or - for standard output.", "FILE")],
    excel: Excel = False,
    decisions: Annotated[
        bool, switch("--decisions", "A row for each decision. This runs the run's saved files.")
    ] = False,
    table: Annotated[int | None, flag("Only this table's decisions.", "N")] = None,
    no_jit: flags.NoJit = False,
) -> None:
    """Write a row for each game, with its rules, its players and its winner."""
    from ..learning import exporting
    from ..system.files import WriteError

    try:
        rows = exporting.export(folder, file, excel=excel, decisions=decisions, table=table, jit=not no_jit)
    except OSError as error:
        if isinstance(error, WriteError) or not is_closed_pipe(error):
            raise
        return
    place = "standard output" if file == "-" else file
    say(f"Wrote {rows:,} {'decision' if decisions else 'game'}{'s' * (rows != 1)} to {place}.", sys.stderr)


COMMANDS = (run, study, compare, tournament, resume, report, export)
