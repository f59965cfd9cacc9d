"""The commands that list what there is, and those for writing strategies."""

import shlex
from typing import Annotated, Any

import typer

from .flags import Game, Jobs, Json, NoJit, Out, Players, Rules, Seed, Vary
from .playing import pairs

Spec = Annotated[str, typer.Argument(help="A strategy: NAME or FILE.py[:param=value,...].", metavar="SPEC")]


def _option_table(title: str, rows: list[dict[str, Any]]) -> None:
    from ..engine.options import show
    from .output import say_table

    cells = [[row["name"], show(row["default"]), row["allowed"], row["help"]] for row in rows]
    say_table("", [title, "Default", "Allowed", "Meaning"], cells)


def rules(game: Game, json: Json = False) -> None:
    """List a game's rule options, traits and presets."""
    from ..authoring.listing import rule_rows
    from ..engine.options import show
    from ..games import find_game
    from .output import say, say_json, say_table

    found = find_game(game)
    rows = rule_rows(found)
    if json:
        say_json(rows)
        return
    say(
        f"{found.title}. Use an option with --rule or --vary, a trait as in -s greedy:slip=0.1, "
        "and a preset with --variant."
    )
    _option_table("Option", [row for row in rows if row["kind"] == "option"])
    _option_table("Trait", [row for row in rows if row["kind"] == "trait"])
    presets = [
        [row["name"], ", ".join(f"{key}={show(value)}" for key, value in row["changes"].items()), row["help"]]
        for row in rows
        if row["kind"] == "preset"
    ]
    say_table("", ["Preset", "Changes", "Meaning"], presets)


def strategies(game: Game, json: Json = False) -> None:
    """List a game's strategies and their parameters."""
    from ..authoring.listing import strategy_rows
    from ..games import find_game
    from .output import say, say_json, say_wrapped

    rows = strategy_rows(find_game(game))
    if json:
        say_json(rows)
        return
    for row in rows:
        say_wrapped(row["name"], "bold")
        say("\n".join(f"  {line}".rstrip() for line in row["description"].splitlines()))
        if row["parameters"]:
            _option_table("Parameter", row["parameters"])
        say()
    say(f"Any strategy also takes the traits that `cardsim rules {find_game(game).name}` lists.")


def new(game: Game, file: Annotated[str, typer.Argument(help="Such as mine.py.", metavar="FILE")]) -> None:
    """Write a working, commented strategy to edit."""
    from ..authoring import starters
    from .output import say

    path = str(starters.new(game, file))
    say(f"Wrote {path}. Edit it, then:")
    say("  " + shlex.join(["cardsim", "check", game, path]))
    say("  " + shlex.join(["cardsim", "run", game, "-s", path, "-s", "greedy"]))


def check(game: Game, strategy: Spec, no_jit: NoJit = False) -> None:
    """Play a strategy over varied tables, and report its first fault.

    A decision may take 5 seconds, or CARDSIM_DECISION_SECONDS; there is no limit under --no-jit.
    """
    from ..authoring import checking
    from .output import say

    checked = checking.check(game, strategy, not no_jit)
    say(f"{strategy} passed: no fault in {checked.games:,} games at {checked.tables} varied tables.")


def tune(
    game: Game,
    strategy: Spec,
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
        str | None, typer.Option(help="The parameters to tune; default all.", metavar="A,B")
    ] = None,
    spread: Annotated[
        str, typer.Option(help="The first step, as a share of each range.", metavar="S")
    ] = "0.2",
    players: Players = None,
    rules: Rules = None,
    vary: Vary = None,
    seed: Seed = None,
    out: Out = None,
    jobs: Jobs = None,
    no_jit: NoJit = False,
    json: Json = False,
) -> None:
    """Search a strategy's parameters, and measure the result on fresh deals."""
    from ..authoring import tuning
    from .output import keep_stdout_clean, say, say_json, say_wrapped

    with keep_stdout_clean(json):
        tuned = tuning.tune(
            game,
            strategy,
            against or ["greedy"],
            games=games,
            test_games=test_games,
            only=only,
            spread=spread,
            players=players,
            rules=pairs(rules, "--rule stock=20"),
            vary=pairs(vary, "--vary stock=15,20"),
            seed=seed or 0,
            out=out,
            jobs=jobs,
            jit=not no_jit,
        )
    summary = tuned.run.summary
    if json:
        say_json(summary | {"tuned": {key: value for key, value in vars(tuned).items() if key != "run"}})
        return
    say_wrapped(
        f"Searched {tuned.search_games:,} games against {', '.join(against or ['greedy'])}, "
        f"with seed {summary['seed']}. "
        f"On {sum(table['games'] for table in summary['tables']):,} fresh games, the win rate went from "
        f"{tuned.before:.1%} to {tuned.after:.1%}: {100 * tuned.gain:+.1f} points "
        f"(95% interval {100 * tuned.low:+.1f} to {100 * tuned.high:+.1f})."
    )
    say(
        "The tuned strategy is better:"
        if tuned.better
        else "That is no better, so keep what you had. The search ended at:"
    )
    say(f"  -s {shlex.quote(tuned.spec)}\n\nRun folder: {tuned.run.folder}")


COMMANDS = (rules, strategies, new, check, tune)
