"""The commands that read a run."""

import sys
from typing import Annotated

import typer

from ..core.errors import InputError, StrategyError
from .flags import Full, Json, NoJit, RunFolder, SecondsPerRound, SecondsPerTurn, UsualMinutes

Excel = Annotated[bool, typer.Option("--excel", help="Mark CSV as UTF-8, as Excel needs.")]


def report(
    folder: RunFolder,
    usual_minutes: UsualMinutes = None,
    seconds_per_turn: SecondsPerTurn = None,
    seconds_per_round: SecondsPerRound = None,
    full: Full = False,
    json: Json = False,
    excel: Excel = False,
) -> None:
    """Write a run's report: report.html, figures/ and tables/."""
    from ..runs.read.run import open_run
    from ..runs.store.folder import find_run, is_design
    from ..system.progress import saying_if_slow
    from .designing import show_saved
    from .output import show_run

    if is_design(found := find_run(folder)):
        show_saved(found, json, seconds_per_turn, seconds_per_round, usual_minutes)
        return
    with saying_if_slow("Reading the run"):
        run = open_run(found, seconds_per_turn, seconds_per_round, usual_minutes=usual_minutes)
    show_run(run, json, True, excel, full)


def export(
    folder: RunFolder,
    file: Annotated[
        str, typer.Argument(help="A .csv or .parquet file, or - for standard output.", metavar="FILE")
    ],
    excel: Excel = False,
    decisions: Annotated[
        bool, typer.Option("--decisions", help="A row for each decision. This runs the run's saved files.")
    ] = False,
    table: Annotated[int | None, typer.Option(help="Only this table's decisions.", metavar="N")] = None,
    no_jit: NoJit = False,
) -> None:
    """Write a row for each game, with its rules, its players and its winner."""
    from ..learning import exporting
    from ..system.files import WriteError
    from .output import say
    from .streams import is_closed_pipe

    try:
        rows = exporting.export(folder, file, excel=excel, decisions=decisions, table=table, jit=not no_jit)
    except OSError as error:
        if isinstance(error, WriteError) or not is_closed_pipe(error):
            raise
        return
    place = "standard output" if file == "-" else file
    say(f"Wrote {rows:,} {'decision' if decisions else 'game'}{'s' * (rows != 1)} to {place}.", sys.stderr)


def replay(
    folder: RunFolder,
    table: Annotated[int | None, typer.Option(help="Default 0, or any in a search.", metavar="N")] = None,
    deal: Annotated[int | None, typer.Option(help="The game's deal.", metavar="N")] = None,
    seating: Annotated[int | None, typer.Option(help="Default 0, or any in a search.", metavar="N")] = None,
    lost_by: Annotated[str | None, typer.Option(help="The first game that it lost.", metavar="LABEL")] = None,
    outcome: Annotated[str | None, typer.Option(help="The first that was won, stalled or capped.")] = None,
    longest: Annotated[bool, typer.Option("--longest", help="The game with the most turns.")] = False,
    jsonl: Annotated[bool, typer.Option("--jsonl", help="Print one JSON event a line.")] = False,
    review: Annotated[
        str | None, typer.Option(help="Only the decisions that cost this player most.", metavar="LABEL")
    ] = None,
    position: Annotated[
        str | None, typer.Option(help="Only the position before this turn, for `advise`.", metavar="TURN")
    ] = None,
    round: Annotated[
        str | None, typer.Option(help="Of --position, in a match. Default 0.", metavar="N")
    ] = None,
    html: Annotated[
        str | None, typer.Option(help="Write a page that steps through it.", metavar="FILE")
    ] = None,
    json: Json = False,
    no_jit: NoJit = False,
) -> None:
    """Tell one game turn by turn, by default a typical one. This runs the run's saved strategy files."""
    from ..runs import replay as replays
    from .output import say, say_json

    asked = {"--jsonl": jsonl, "--position": position is not None}
    asked |= {"--review": review is not None} if html is None else {"--html": True}
    if len(given := [flag for flag, is_given in asked.items() if is_given]) > 1:
        raise InputError(f"{' and '.join(given)} each say what to print. Keep one.")
    if (json and given != ["--review"]) or (round is not None and position is None):
        raise InputError("--json goes with --review, and --round with --position. For events, use --jsonl.")
    game = replays.replay(
        folder, replays.Query(table, deal, seating, lost_by, outcome, longest, review), not no_jit
    )
    if html is not None:
        say(f"Wrote {game.write_html(html, review or lost_by)}.")
    elif review is not None:
        reviewed = game.review(review)
        say(next(game._tell()), sys.stderr if json else sys.stdout)
        say_json(reviewed.summary) if json else say(reviewed.text)
    elif position is not None:
        say(game.position(position, round or 0))
    elif jsonl:
        for event in game.events:
            say_json(event)
    else:
        say(game.story)
    if game.fault:
        raise StrategyError(game.fault)


COMMANDS = (report, export, replay)
