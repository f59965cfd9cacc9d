"""The arguments and flags that commands share. Values stay text, so that one parser reads flags and files."""

import functools
import inspect
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, is_dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..system.quoting import command_line
from .output import say

if TYPE_CHECKING:
    from ..system.execution import Execution

Text = str | None
Texts = list[str] | None  # of a flag that may be repeated


def flag(help: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=help, metavar=metavar)


def switch(name: str, help: str) -> Any:
    return typer.Option(name, help=help, show_default=False)


def argument(help: str, metavar: str) -> Any:
    return typer.Argument(help=help, metavar=metavar)


def strategy_flag(help: str) -> Any:
    return flag(help, "SPEC", "-s", "--strategy")


GameName = Annotated[str, argument("skipbo, santoska, an installed game or FILE.py.", "GAME")]
RunFolder = Annotated[str, argument("A run folder, or `latest`.", "RUN")]
PlayerCount = Annotated[
    Text,
    flag("Default: the number of -s, at least 2; in a tournament, 2. The last -s fills the seats.", "N"),
]
RuleSettings = Annotated[Texts, flag("Set a rule; see `cardsim rules`. Repeatable.", "KEY=VALUE", "--rule")]
_VARY = "A table for each value (A,B or A..B:STEP) of a rule, players, a trait or LABEL.param."
Vary = Annotated[Texts, flag(_VARY, "KEY=VALUES")]
RuleFiles = Annotated[Texts, flag("A file of house rules or measures. Repeatable.", "FILE", "--with")]
Seed = Annotated[Text, flag("A number, or `random`. Default 0.", "N")]
Out = Annotated[Text, flag("The run folder. Default runs/NAME-FINGERPRINT.", "DIR")]
Jobs = Annotated[Text, flag("Threads. Default: all the usable cores.", "N")]
NoJit = Annotated[bool, switch("--no-jit", "Run strategies as plain Python, for print and pdb.")]
Json = Annotated[bool, switch("--json", "Print only JSON on standard output.")]
Full = Annotated[bool, switch("--full", "Print every table and finding, however many.")]
UsualMinutes = Annotated[Text, flag("How long your usual game takes. It sets the pace.", "M")]
Effort = Annotated[Text, flag("How long learners train. Default 0.5; at 0 none is seated unasked.", "E")]


@dataclass(frozen=True)
class HowFlags:
    jobs: Jobs = None
    no_jit: NoJit = False
    cluster: Annotated[Text, flag("Play on the Dask scheduler at tcp://HOST:PORT.", "ADDRESS")] = None
    report: Annotated[bool, switch("--report", "Write the report too.")] = False
    full: Full = False
    json: Json = False

    @property
    def execution(self) -> "Execution":
        from ..system.execution import Execution

        return Execution(self.jobs, not self.no_jit, self.cluster)


@dataclass(frozen=True)
class PaceFlags:
    usual_minutes: UsualMinutes = None
    seconds_per_turn: Annotated[Text, flag("The length of a turn, for lengths in minutes.", "S")] = None
    seconds_per_round: Annotated[Text, flag("The time that dealing and scoring take.", "S")] = None


@dataclass(frozen=True, kw_only=True)
class StudyFlags:
    strategies: Annotated[
        Texts,
        strategy_flag("A player: [LABEL=]NAME[:param=value,...], where NAME may be FILE.py. Repeatable."),
    ] = None
    files: RuleFiles = None
    players: PlayerCount = None
    rules: RuleSettings = None
    vary: Vary = None
    seats: Annotated[Text, flag("balanced (the default), or fixed: only the order given.", "MODE")] = None
    games: Annotated[Text, flag("Games a table, such as 250k or 1M. Default 100k.", "N")] = None
    precision: Annotated[Text, flag("Play until every win rate is known to ± P points.", "P")] = None
    until_decided: Annotated[
        bool, switch("--until-decided", "Play until one strategy is better, or they are within the margin.")
    ] = False
    margin: Annotated[Text, flag("In points, for --until-decided. Default 1.", "P")] = None
    max_games: Annotated[Text, flag("A table's ceiling for those two. Default 10M.", "N")] = None
    effort: Effort = None
    seed: Seed = None
    pace: PaceFlags
    out: Out = None
    dry_run: Annotated[bool, switch("--dry-run", "List the tables and estimate the time.")] = False


def _flags_of(taker: Any) -> Iterator[inspect.Parameter]:
    """Of a command, or of a group of flags, which is a dataclass."""
    for one in inspect.signature(taker).parameters.values():
        yield from _flags_of(one.annotation) if is_dataclass(one.annotation) else [one]


def _called(taker: Any, given: dict[str, Any]) -> Any:
    """With its own flags, and its groups made from theirs."""
    kinds = {name: one.annotation for name, one in inspect.signature(taker).parameters.items()}
    own = {name: _called(kind, given) if is_dataclass(kind) else given[name] for name, kind in kinds.items()}
    return taker(**own)


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Turns each parameter that is a group of flags into those flags, which Typer cannot do itself."""
    parameters = [one.replace(kind=one.KEYWORD_ONLY) for one in _flags_of(command)]
    flat = functools.wraps(command)(lambda **given: _called(command, given))
    flat.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    flat.__annotations__ = {one.name: one.annotation for one in parameters}
    return flat


def rules_and_vary(rules: RuleSettings, vary: Vary) -> dict[str, Any]:
    from ..studies.values import parse_pairs

    return {
        "rules": parse_pairs(rules or (), "--rule stock=20") or None,
        "vary": parse_pairs(vary or (), "--vary stock=15,20") or None,
    }


def repeatable_command(given: Seed, seed: int) -> str:
    """This command, with its seed. One that it does not give as a number is told."""
    typed = command_line(["cardsim", *sys.argv[1:]])
    command = re.sub(r"(?i)(--seed[ =])random\b", rf"\g<1>{seed}", typed)
    if given is None and seed:
        command += f" --seed {seed}"
    if command != typed:
        say(f"Seed: {seed}", sys.stderr)
    return command
