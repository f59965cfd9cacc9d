"""The command that says what to play."""

from typing import TYPE_CHECKING, Annotated

import typer

from .flags import Jobs, Json, Seed

if TYPE_CHECKING:
    from ..positions.advice import Advice

_MOST_SHOWN = 8


def show_advice(advice: "Advice", most: int = _MOST_SHOWN) -> None:
    from ..positions.advice import percent
    from .output import say, say_table, say_wrapped

    rows = [
        [
            one.text,
            "wins now" if one.wins_this_turn else "too close" * one.too_close,
            percent(one.win_rate, advice.games),
            f"{100 * one.low:.1f} to {one.high:.1%}",
        ]
        for one in advice.moves[:most]
    ]
    say_table("", ["Move", "", "You win", "95% interval"], rows, 2)
    if advice.moves[most:]:
        say(f"and {len(advice.moves) - most} more")
    say()
    for sentence in advice.verdict:
        say_wrapped(sentence)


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
    from ..positions import advice as advising
    from ..runs.execution import execution
    from ..runs.progress import saying_if_slow
    from .output import keep_stdout_clean, say, say_json

    with keep_stdout_clean(json), saying_if_slow("Playing on from the position"):
        advice = advising.advise(position, strategies, precision, seed, execution(jobs).jobs)
    if json:
        return say_json(advice.summary)
    say("\n".join(advice.table[1:]))
    show_advice(advice)


COMMANDS = (advise,)
