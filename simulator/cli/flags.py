"""The arguments and flags that commands share. Values stay text, so that one parser reads flags and files."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

import typer


def _flag(help: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, show_default=False)


GameName = Annotated[
    str, typer.Argument(help="skipbo, santoska, an installed game or FILE.py.", metavar="GAME")
]
RunFolder = Annotated[str, typer.Argument(help="A run folder, or `latest`.", metavar="RUN")]
PlayerCount = Annotated[
    str | None,
    _flag("Default: the number of -s, at least 2; in a tournament, 2. The last -s fills the seats.", "N"),
]
RuleSettings = Annotated[
    list[str] | None, _flag("Set a rule; see `cardsim rules`. Repeatable.", "KEY=VALUE", "--rule")
]
Vary = Annotated[
    list[str] | None,
    _flag(
        "A table for each value (A,B or A..B:STEP) of a rule, players, a trait or LABEL.param.", "KEY=VALUES"
    ),
]
RuleFiles = Annotated[
    list[str] | None, _flag("A file of house rules or measures. Repeatable.", "FILE", "--with")
]
Seed = Annotated[str | None, _flag("A number, or `random`. Default 0.", "N")]
Out = Annotated[str | None, _flag("The run folder. Default runs/NAME-FINGERPRINT.", "DIR")]
Jobs = Annotated[str | None, _flag("Threads. Default: all the usable cores.", "N")]
Exploits = Annotated[
    bool | None,
    _flag("Check whether a variant lets a cheap trick win.", None, "--exploits/--no-exploits"),
]
NoJit = Annotated[bool, _flag("Run strategies as plain Python, for print and pdb.", None, "--no-jit")]
Json = Annotated[bool, _flag("Print only JSON on standard output.", None, "--json")]
Full = Annotated[bool, _flag("Print every table and finding, however many.", None, "--full")]
SecondsPerTurn = Annotated[str | None, _flag("The length of a turn, for lengths in minutes.", "S")]
SecondsPerRound = Annotated[str | None, _flag("The time that dealing and scoring take.", "S")]
UsualMinutes = Annotated[str | None, _flag("How long your usual game takes. It sets the pace.", "M")]


@dataclass(frozen=True)
class HowFlags:
    jobs: Jobs = None
    no_jit: NoJit = False
    cluster: Annotated[str | None, _flag("Play on the Dask scheduler at tcp://HOST:PORT.", "ADDRESS")] = None
    report: Annotated[bool, _flag("Write the report too.", None, "--report")] = False
    full: Full = False
    json: Json = False


@dataclass(frozen=True)
class StudyFlags:
    strategies: Annotated[
        list[str] | None,
        _flag(
            "A player: [LABEL=]NAME[:param=value,...], where NAME may be FILE.py. Repeatable.",
            "SPEC",
            "-s",
            "--strategy",
        ),
    ] = None
    files: RuleFiles = None
    players: PlayerCount = None
    rules: RuleSettings = None
    vary: Vary = None
    seats: Annotated[str | None, _flag("balanced (the default), or fixed: only the order given.", "MODE")] = (
        None
    )
    games: Annotated[str | None, _flag("Games a table, such as 250k or 1M. Default 100k.", "N")] = None
    precision: Annotated[str | None, _flag("Play until every win rate is known to ± P points.", "P")] = None
    until_decided: Annotated[
        bool,
        _flag("Play until one strategy is better, or they are within the margin.", None, "--until-decided"),
    ] = False
    margin: Annotated[str | None, _flag("In points, for --until-decided. Default 1.", "P")] = None
    max_games: Annotated[str | None, _flag("A table's ceiling for those two. Default 10M.", "N")] = None
    seed: Seed = None
    usual_minutes: UsualMinutes = None
    seconds_per_turn: SecondsPerTurn = None
    seconds_per_round: SecondsPerRound = None
    out: Out = None
    dry_run: Annotated[bool, _flag("List the tables and estimate the time.", None, "--dry-run")] = False


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Turns each parameter that is a group of flags into those flags, which Typer cannot do itself."""
    own = inspect.signature(command).parameters
    groups = {name: one.annotation for name, one in own.items() if one.annotation in (HowFlags, StudyFlags)}
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @functools.wraps(command)
    def flat(**given: Any) -> None:
        grouped = {
            name: groups[name](**{key: given.pop(key) for key in keys}) for name, keys in members.items()
        }
        command(**given, **grouped)

    parameters = [one for name in own for one in (members[name].values() if name in members else [own[name]])]
    flat.__signature__ = inspect.Signature([one.replace(kind=one.KEYWORD_ONLY) for one in parameters])  # type: ignore[attr-defined]
    flat.__annotations__ = {one.name: one.annotation for one in parameters}
    return flat
