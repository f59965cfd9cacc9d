"""The commands about one position or game at a time."""

from typing import Annotated

import typer

from .flags import GameName, Jobs, Json, PlayerCount, RuleFiles, RuleSettings, Seed


def advise(
    position: Annotated[str, typer.Argument(help="A position file.", metavar="POSITION.toml")],
    strategies: Annotated[
        list[str] | None,
        typer.Option(
            "-s", "--strategy", help="Who plays on, from your seat. The last fills the rest.", metavar="SPEC"
        ),
    ] = None,
    precision: Annotated[
        str | None, typer.Option(help="Play until each chance is known to ± this many points.", metavar="P")
    ] = None,
    seed: Seed = None,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Say what to play: the chance of winning after each move of a position.

    `cardsim new GAME FILE --kind position` writes a position to fill in.
    """
    from ..review import advice as advising
    from ..system.execution import execution
    from ..system.progress import saying_if_slow
    from .cards import show_advice
    from .output import say, say_json

    with saying_if_slow("Playing on from the position"):
        advice = advising.advise(position, strategies, precision, seed, execution(jobs).jobs)
    if json:
        return say_json(advice.summary)
    say("\n".join(advice.table[1:]))
    show_advice(advice)


def play(
    game: GameName,
    strategies: Annotated[
        list[str] | None,
        typer.Option("-s", "--strategy", help="Who plays, in order. `me` is you.", metavar="SPEC"),
    ] = None,
    players: PlayerCount = None,
    rules: RuleSettings = None,
    files: RuleFiles = None,
    seed: Annotated[str | None, typer.Option(help="The deal. Default: a random one.", metavar="N")] = None,
    new: Annotated[bool, typer.Option("--new", help="Deal again, though a game is unfinished.")] = False,
    memory_aid: Annotated[bool, typer.Option("--memory-aid", help="Keep showing cards once seen.")] = False,
) -> None:
    """Play a game at the keyboard. The same command goes on with an unfinished one."""
    from ..studies.values import parse_pairs
    from .keyboard import play_at_keyboard

    asked = {"game": game, "players": players, "with": files, "rules": parse_pairs(rules or [], "stock=10")}
    play_at_keyboard(asked, strategies or [], seed, new, memory_aid)


COMMANDS = (advise, play)
