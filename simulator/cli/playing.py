"""The commands that play."""

import re
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..system.quoting import command_line
from .flags import (
    Exploits,
    GameName,
    HowFlags,
    RuleSettings,
    RunFolder,
    StudyFlags,
    UsualMinutes,
    Vary,
    with_flags,
)

if TYPE_CHECKING:
    from ..runs.read.run import Run
    from ..system.execution import Execution


def rules_and_vary(rules: RuleSettings, vary: Vary) -> dict[str, Any]:
    from ..studies.values import parse_pairs

    return {
        "rules": parse_pairs(rules or (), "--rule stock=20") or None,
        "vary": parse_pairs(vary or (), "--vary stock=15,20") or None,
    }


def _execution(how: HowFlags, write_report: bool = False) -> "Execution":
    from ..system.execution import execution

    return execution(how.jobs, not how.no_jit, how.cluster, report=write_report or how.report)


def _show(play: Callable[[], "Run"], how: HowFlags, write_report: bool) -> None:
    from ..runs.execute.runner import Interrupted, Withdrawn
    from .output import say, show_run

    try:
        played = play()
    except Interrupted as interruption:
        show_run(interruption.run, how.json, False, full=how.full)
        say(str(interruption), sys.stderr)
        raise typer.Exit(130) from None
    except Withdrawn as withdrawal:
        show_run(withdrawal.run, how.json, write_report or how.report, full=how.full)
        raise
    show_run(played, how.json, write_report or how.report, full=how.full)


def _play(asked: dict[str, Any], flags: StudyFlags, how: HowFlags, file: str | None = None) -> None:
    from ..studies.files import read_study
    from ..studies.plan import make_plan
    from ..studies.study import parse_study
    from .output import say, say_json

    given = {key: value for key, value in vars(flags).items() if key not in ("out", "dry_run")}
    given["with"] = given.pop("files")
    given["until_decided"] = flags.until_decided or None
    given |= rules_and_vary(flags.rules, flags.vary)
    execution = _execution(how, file is not None)
    plan = make_plan(parse_study(asked | given) if file is None else read_study(file, asked | given))
    command, seed = command_line(["cardsim", *sys.argv[1:]]), plan.study.seed
    if flags.seed is None and seed:
        command += f" --seed {seed}"
    command = re.sub(r"(?i)(--seed[ =])random\b", rf"\g<1>{seed}", command)
    if (flags.seed is None and seed) or str(flags.seed).strip().lower() == "random":
        say(f"Seed: {seed}", sys.stderr)
    if flags.dry_run:
        from ..runs.execute.sizing import estimate
        from .dry_run import show_estimate

        estimated = estimate(plan, flags.out, execution)
        if how.json:
            say_json(estimated)
        else:
            show_estimate(plan, estimated)
        return
    from ..runs.execute.runner import play_plan

    _show(lambda: play_plan(plan, flags.out, execution, command), how, file is not None)


@with_flags
def run(game: GameName, flags: StudyFlags, how: HowFlags) -> None:
    """Play a line-up, and say who wins and how long it takes.

    Example: cardsim run skipbo -s planner -s greedy --vary stock=15,20,30 --report
    """
    _play({"game": game}, flags, how)


@with_flags
def study(
    name: Annotated[str, typer.Argument(help="A bundled study, or a TOML file.", metavar="STUDY")],
    flags: StudyFlags,
    how: HowFlags,
    exploits: Exploits = None,
) -> None:
    """Play a bundled study or a study file, and write its report.

    Bundled: deal-sizes, grids, memory, house-rules, open-questions, habits, habits-santoska.
    Flags override the file.
    """
    _play({"exploits": exploits}, flags, how, name)


@with_flags
def compare(
    game: GameName,
    *,
    variant: Annotated[
        list[str] | None,
        typer.Option(help="'NAME: KEY=VALUE, ...', or a preset. Repeatable.", metavar="VARIANT"),
    ] = None,
    exploits: Exploits = True,
    flags: StudyFlags,
    how: HowFlags,
) -> None:
    """Say whether a rule makes the game shorter, fairer or more skilful.

    Unless --no-exploits is given, it also asks whether the rule lets a cheap trick win.

    Example: cardsim compare skipbo --variant "short: stock=10" --variant strict
    """
    _play({"game": game, "kind": "compare", "variants": variant or None, "exploits": exploits}, flags, how)


@with_flags
def tournament(
    game: GameName,
    *,
    against: Annotated[
        list[str] | None,
        typer.Option(help="A member of the field, or `all` for every built-in. Repeatable.", metavar="SPEC"),
    ] = None,
    flags: StudyFlags,
    how: HowFlags,
) -> None:
    """Play every pair, or every group of --players N, and rate the strategies.

    With no -s, every built-in takes part. With --against, the -s are newcomers: they play the field and
    each other, and the field does not play itself.

    Example: cardsim tournament skipbo -s mine.py --against all --games 20k
    """
    _play({"game": game, "kind": "tournament", "against": against or None}, flags, how)


@with_flags
def resume(folder: RunFolder, how: HowFlags, usual_minutes: UsualMinutes = None) -> None:
    """Finish an interrupted run, or mend a damaged one."""
    from ..runs.execute.runner import resume_run
    from ..runs.store.folder import find_run, is_design

    if is_design(found := find_run(folder)):
        from ..optimise.design import resume_design
        from .designing import show_design

        show_design(lambda: resume_design(found, _execution(how), usual_minutes), how.json)
    else:
        _show(lambda: resume_run(found, _execution(how), usual_minutes), how, False)


COMMANDS = (run, study, compare, tournament, resume)
