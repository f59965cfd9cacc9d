"""The commands that list what there is, and those for writing strategies."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..system.quoting import command_line, quoted
from .flags import GameName, Jobs, Json, NoJit, Out, PlayerCount, RuleFiles, RuleSettings, Seed, Vary
from .playing import rules_and_vary

if TYPE_CHECKING:
    from ..optimise.tune import Tuned

SpecText = Annotated[
    str, typer.Argument(help="A strategy: NAME or FILE.py[:param=value,...].", metavar="SPEC")
]


def _option_table(title: str, rows: list[dict[str, Any]]) -> None:
    from ..core.options import show
    from .output import say_table

    cells = [[row["name"], show(row["default"]), row["allowed"], row["help"]] for row in rows]
    say_table("", [title, "Default", "Allowed", "Meaning"], cells)


def rules(game: GameName, files: RuleFiles = None, json: Json = False) -> None:
    """List a game's rule options, traits and presets."""
    from ..authoring.listing import rule_rows
    from ..core.options import show
    from ..studies.games import open_game
    from ..studies.study import yardstick
    from .output import say, say_json, say_table

    found = open_game(game, files)
    rows = rule_rows(found)
    if json:
        say_json(rows)
        return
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


def strategies(game: GameName, files: RuleFiles = None, json: Json = False) -> None:
    """List a game's strategies and their parameters."""
    from ..authoring.listing import strategy_rows
    from ..studies.games import open_game
    from .output import say, say_json, say_wrapped

    found = open_game(game, files)
    rows = strategy_rows(found)
    if json:
        say_json(rows)
        return
    for row in rows:
        say_wrapped(row["name"], "bold")
        say("\n".join(f"  {line}".rstrip() for line in row["description"].splitlines()))
        if row["parameters"]:
            _option_table("Parameter", row["parameters"])
        say()
    say(f"Any strategy also takes the traits that `cardsim rules {command_line(found.words)}` lists.")


def new(
    game: Annotated[str, typer.Argument(help="A game, or the word `game` for a new one.", metavar="GAME")],
    file: Annotated[str, typer.Argument(help="Such as mine.py.", metavar="FILE")],
    kind: Annotated[str, typer.Option(help="strategy, rule or position.")] = "strategy",
) -> None:
    """Write a working, commented strategy, rule, position or game to edit."""
    from ..authoring import starters
    from .output import say

    path, commands = starters.write(game, file, kind)
    say(f"Wrote {path}. Edit it, then:")
    for command in commands:
        say(f"  {command}")


def check(
    game: GameName,
    strategy: Annotated[
        str | None, typer.Argument(help="NAME or FILE.py[:param=value,...].", metavar="[SPEC]")
    ] = None,
    files: RuleFiles = None,
    no_jit: NoJit = False,
    json: Json = False,
) -> None:
    """Play a strategy, a game's file or rule files over varied tables, and report the first fault.

    It also plays them as plain Python, and compares that with the compiled code.

    A decision may take 5 seconds, or CARDSIM_DECISION_SECONDS; there is no limit under --no-jit.
    """
    from ..checks import command as checking
    from .output import say, say_json

    checked = checking.check(game, strategy, not no_jit, with_=files)
    if json:
        say_json(vars(checked))
    else:
        subject = strategy or " and ".join(files or [game])
        say(f"{subject} passed: no fault in {checked.games:,} games at {checked.tables} varied tables.")


def tune_sentences(tuned: "Tuned", opponents: list[str]) -> list[str]:
    from reports.stats.intervals import Estimate
    from reports.words import text

    summary = tuned.run.summary
    starting = summary["tables"][0::2]
    average = f", averaged over {len(starting)} tables," if len(starting) > 1 else ""
    games = text.counted(sum(table["games"] for table in starting), "fresh game")
    measured = (
        f"Searched {tuned.search_games:,} games against {text.listed(opponents)}, "
        f"with seed {summary['seed']}. On {games} before and as many after, "
        f"the win rate{average} went from {text.percent(tuned.before)} to {text.percent(tuned.after)}: "
        f"{text.points(Estimate(tuned.gain, tuned.low, tuned.high), signed=True)}."
    )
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


def tune(
    game: GameName,
    strategy: SpecText,
    against: Annotated[
        list[str] | None, typer.Option(help="An opponent; default greedy. Repeatable.", metavar="SPEC")
    ] = None,
    games: Annotated[
        str, typer.Option("--games", "--budget", help="The games to spend on the search.", metavar="N")
    ] = "1M",
    test_games: Annotated[
        str, typer.Option(help="Fresh games a table to measure the result.", metavar="N")
    ] = "40k",
    only: Annotated[
        list[str] | None, typer.Option(help="The parameters to tune; default all. Repeatable.", metavar="A,B")
    ] = None,
    spread: Annotated[
        str, typer.Option(help="The first step, as a share of each range: up to 1.", metavar="S")
    ] = "0.2",
    files: RuleFiles = None,
    players: PlayerCount = None,
    rules: RuleSettings = None,
    vary: Vary = None,
    seed: Seed = None,
    out: Out = None,
    jobs: Jobs = None,
    no_jit: NoJit = False,
    json: Json = False,
) -> None:
    """Search a strategy's parameters, and measure the result on fresh deals."""
    from ..optimise import tune as tuning
    from ..studies.games import open_game
    from ..studies.study import yardstick
    from .output import say, say_json, say_wrapped

    against = against or [yardstick(open_game(game))]
    tuned = tuning.tune(
        game,
        strategy,
        against,
        with_=files,
        games=games,
        test_games=test_games,
        only=only,
        spread=spread,
        players=players,
        **rules_and_vary(rules, vary),
        seed=seed or 0,
        out=out,
        jobs=jobs,
        jit=not no_jit,
    )
    if json:
        found = {key: value for key, value in vars(tuned).items() if key != "run"}
        say_json(tuned.run.summary | {"tuned": found})
        return
    for warning in tuned.run.summary["warnings"]:
        say(f"Warning: {warning}", sys.stderr)
    for sentence in tune_sentences(tuned, against):
        say_wrapped(sentence)
    say(f"  -s {quoted(tuned.spec)}\n\nRun folder: {tuned.run.folder}")


COMMANDS = (rules, strategies, new, check, tune)
