"""The `design` command."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..system.quoting import command_line
from . import flags

if TYPE_CHECKING:
    from reports.stats.design import Answer

    from ..optimise.design import Design


def show_design(play: Callable[[], tuple["Design", "Answer"]], as_json: bool) -> None:
    from reports.findings import design as said
    from reports.render.design import choice_title, grid

    from ..runs.execute.runner import Interrupted
    from .output import say, say_json, say_table, say_wrapped

    try:
        found, answer = play()
    except Interrupted as interruption:
        if as_json:
            say_json({"out": str(interruption.run.folder), "complete": False, "recommended": []})
        say(str(interruption), sys.stderr)
        raise typer.Exit(130) from None
    for warning in answer.run.warnings:
        say(f"Warning: {warning}", sys.stderr)
    if as_json:
        say_json(found.summary)
        return
    say_wrapped(said.question(answer))
    for sentence in said.doubts(answer):
        say_wrapped(sentence)
    for number, choice in enumerate(answer.choices, 1):
        say()
        say_wrapped(choice_title(answer, number), "bold")
        for sentence in said.about(answer, choice):
            say_wrapped(sentence)
        say(f"  {choice.command}")
    say_table("", *grid(answer), labels=1)
    say()
    for sentence in said.notes(answer):
        say_wrapped(sentence)
    say(f"\nRun folder: {found.folder}\nReport: {found.page}")


def show_saved(folder: Path, as_json: bool, *paces: object) -> None:
    """`report`, for a design."""
    from ..optimise.design import finished
    from .output import say, say_json, say_wrapped

    page, summary = finished(folder, *paces)
    if as_json:
        say_json(summary | {"out": str(folder), "new_games": 0})
    for sentence in () if as_json else summary["verdict"]:
        say_wrapped(sentence)
    say(f"Report: {page}", sys.stderr if as_json else sys.stdout)


@flags.with_flags
def design(
    game: flags.GameName,
    *,
    want: Annotated[
        list[str] | None,
        typer.Option(help="MEASURE=A..B, 'MEASURE<X' or 'MEASURE>X'. Repeatable.", metavar="WANT"),
    ] = None,
    most: Annotated[str | None, typer.Option(help="Rank by this, the highest first.", metavar="M")] = None,
    least: Annotated[str | None, typer.Option(help="Rank by this, the lowest first.", metavar="M")] = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(help="What may change. Default: the game's usual options.", metavar="KEY=VALUES"),
    ] = None,
    rules: flags.RuleSettings = None,
    strategies: Annotated[
        list[str] | None,
        typer.Option("-s", "--strategy", help="A player, the best first. Repeatable.", metavar="SPEC"),
    ] = None,
    files: flags.RuleFiles = None,
    players: flags.PlayerCount = None,
    budget: Annotated[str | None, typer.Option(help="Games to spend. Default 600k.", metavar="N")] = None,
    seed: flags.Seed = None,
    usual_minutes: flags.UsualMinutes = None,
    seconds_per_turn: flags.SecondsPerTurn = None,
    seconds_per_round: flags.SecondsPerRound = None,
    out: flags.Out = None,
    how: flags.HowFlags,
) -> None:
    """Search the rules for what you want, and recommend a few settings.

    Measures: minutes, turns, skill, even, first_seat, stalls, comeback, long_game, the game's and your own.

    Example: cardsim design santoska --players 4 --want minutes=25..35 --want "stalls<1" --most skill
    """
    from ..optimise.design import play_design
    from ..optimise.question import ask
    from ..system.execution import execution
    from .output import say
    from .playing import rules_and_vary

    given = {"game": game, "want": want, "most": most, "least": least, "strategies": strategies or None}
    given |= {
        "with": files,
        "players": players,
        "budget": budget,
        "seed": seed,
        "usual_minutes": usual_minutes,
    }
    given |= {"seconds_per_turn": seconds_per_turn, "seconds_per_round": seconds_per_round}
    played_how = execution(how.jobs, not how.no_jit, how.cluster)
    question = ask(given | rules_and_vary(rules, vary))
    typed = command_line(["cardsim", *sys.argv[1:]])
    command = re.sub(r"(?i)(--seed[ =])random\b", rf"\g<1>{question.study.seed}", typed)
    if command != typed:
        say(f"Seed: {question.study.seed}", sys.stderr)
    show_design(lambda: play_design(question, out, played_how, command), how.json)


COMMANDS = (design,)
