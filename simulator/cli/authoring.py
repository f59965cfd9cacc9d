"""The commands that list what a game offers, and those for writing strategies, rules and games."""

from typing import Annotated, Any

from ..system.quoting import command_line
from . import flags
from .flags import Text, argument, flag
from .output import say, say_json, say_table, say_wrapped


def _option_table(title: str, rows: list[dict[str, Any]]) -> None:
    from ..core.options import show

    cells = [[row["name"], show(row["default"]), row["allowed"], row["help"]] for row in rows]
    say_table("", [title, "Default", "Allowed", "Meaning"], cells)


def rules(game: flags.GameName, files: flags.RuleFiles = None, json: flags.Json = False) -> None:
    """List a game's rule options, traits and presets."""
    from ..authoring.listing import rule_rows
    from ..core.options import show
    from ..studies.games import open_game
    from ..studies.study import yardstick

    found = open_game(game, files)
    rows = rule_rows(found)
    if json:
        return say_json(rows)
    uses = ["an option with --rule or --vary", f"a trait as in -s {yardstick(found)}:slip=0.1"]
    uses += ["a preset with --variant"] * bool(found.presets)
    say(f"{found.title}. Use {', '.join(uses[:-1])}, and {uses[-1]}.")
    _option_table("Option", [row for row in rows if row["kind"] == "option"])
    _option_table("Trait", [row for row in rows if row["kind"] == "trait"])
    presets = [
        [row["name"], ", ".join(f"{key}={show(value)}" for key, value in row["changes"].items()), row["help"]]
        for row in rows
        if row["kind"] == "preset"
    ]
    measures = [[row["name"], row["help"]] for row in rows if row["kind"] == "measure"]
    for header, cells in ((["Preset", "Changes", "Meaning"], presets), (["Measure", "Meaning"], measures)):
        if cells:
            say_table("", header, cells)


def strategies(game: flags.GameName, files: flags.RuleFiles = None, json: flags.Json = False) -> None:
    """List a game's strategies and their parameters."""
    from ..authoring.listing import strategy_rows
    from ..studies.games import open_game

    found = open_game(game, files)
    rows = strategy_rows(found)
    if json:
        return say_json(rows)
    for row in rows:
        say_wrapped(row["name"], style="bold")
        say("\n".join(f"  {line}".rstrip() for line in row["description"].splitlines()))
        if row["parameters"]:
            _option_table("Parameter", row["parameters"])
        say()
    say(f"Any strategy also takes the traits that `cardsim rules {command_line(found.words)}` lists.")


def new(
    game: Annotated[str, argument("A game, or the word `game` for a new one.", "GAME")],
    file: Annotated[str, argument("Such as mine.py.", "FILE")],
    kind: Annotated[str, flag("strategy, rule or position.")] = "strategy",
) -> None:
    """Write a working, commented strategy, rule, position or game to edit."""
    from ..authoring import starters

    path, commands = starters.write(game, file, kind)
    say(f"Wrote {path}. Edit it, then:")
    for command in commands:
        say(f"  {command}")


def check(
    game: flags.GameName,
    strategy: Annotated[Text, argument("NAME or FILE.py[:param=value,...].", "[SPEC]")] = None,
    files: flags.RuleFiles = None,
    no_jit: flags.NoJit = False,
    json: flags.Json = False,
) -> None:
    """Play a strategy, a game's file or rule files over varied tables, and report the first fault.

    It also plays them as plain Python, and compares that with the compiled code.

    A decision may take 5 seconds, or CARDSIM_DECISION_SECONDS; there is no limit under --no-jit.
    """
    from ..checks import command as checking

    checked = checking.check(game, strategy, not no_jit, with_=files)
    if json:
        say_json(vars(checked))
    else:
        subject = strategy or " and ".join(files or [game])
        say(f"{subject} passed: no fault in {checked.games:,} games at {checked.tables} varied tables.")


COMMANDS = (rules, strategies, new, check)
