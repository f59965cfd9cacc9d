"""The commands, as Python calls. Import them from `simulator`, whose `__all__` lists them."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from .authoring.listing import rule_rows, strategy_rows
from .authoring.starters import new as new
from .checks.command import check as check
from .core.errors import CardsimError as CardsimError
from .core.errors import InputError as InputError
from .core.errors import StrategyError as StrategyError
from .core.errors import match_name
from .core.hook_files import RuleError as RuleError
from .learning.encoding import Decision as Decision
from .learning.encoding import observe as observe
from .learning.environments import env as env
from .learning.exporting import export as export
from .learning.learn import Learned as Learned
from .learning.learn import learn as learn
from .optimise.design import Design as Design
from .optimise.design import finished, play_design, resume_design
from .optimise.question import ask
from .optimise.tune import Tuned as Tuned
from .optimise.tune import tune as tune
from .playtesting.answer import Playtest as Playtest
from .playtesting.answer import answered, saved_playtest
from .playtesting.plan import plan_playtest
from .review.advice import Advice as Advice
from .review.advice import advise as advise
from .review.mistakes import Review as Review
from .review.replay import Replay as Replay
from .runs import replay as replays
from .runs.execute.runner import Interrupted as Interrupted
from .runs.execute.runner import Withdrawn as Withdrawn
from .runs.execute.runner import play_plan, resume_run
from .runs.read.exporting import load as load
from .runs.read.run import Run as Run
from .runs.read.run import open_run as open_run
from .runs.store.folder import RunPath, find_run, is_design, is_playtest
from .studies.files import read_study
from .studies.games import Files, open_game
from .studies.plan import make_plan
from .studies.specs import Specs
from .studies.study import parse_study
from .system.execution import Execution

if TYPE_CHECKING:
    from pandas import DataFrame


class How(TypedDict, total=False):
    """How to play. None of it changes a game."""

    jobs: int
    jit: bool
    cluster: Any  # an address, or a dask.distributed.Client
    progress: bool
    report: bool  # a design or a playtest always writes its page


class TableOptions(How, total=False):
    """The flags that all the commands that play share."""

    with_: Files
    players: int | None
    rules: Mapping[str, object] | None
    effort: float
    seed: int | str
    seconds_per_turn: float | None
    seconds_per_round: float | None
    usual_minutes: float | None
    out: str | Path | None


class VariedOptions(TableOptions, total=False):
    vary: Mapping[str, object] | None


class PlayOptions(VariedOptions, total=False):
    seats: str
    games: int | float | str
    precision: float
    until_decided: bool
    margin: float
    max_games: int | float | str


class _Call:
    """A call's options, sorted: what to play, under a study's names, how, where, and whether to report."""

    def __init__(self, options: Mapping[str, Any], known: type, report: bool = False) -> None:
        named = {match_name(key, known.__annotations__, "argument"): value for key, value in options.items()}
        if len(named) < len(options):
            raise InputError(f"One of the arguments {', '.join(options)} is given twice. Keep one.")
        self.out, self.report = named.pop("out", None), named.pop("report", report)
        self.how = Execution(**{key: named.pop(key) for key in How.__annotations__ if key in named})
        self.what = self.how.limited({key.removesuffix("_"): value for key, value in named.items()})

    def finish(self, play: Callable[[], Run]) -> Run:
        try:
            played = play()
        except Withdrawn as withdrawal:
            if self.report:
                withdrawal.run.write_report()
            raise
        if self.report:
            played.write_report()
        return played


def _play(asked: dict[str, Any], options: PlayOptions, file: str | Path | None = None) -> Run:
    call = _Call(options, PlayOptions, report=file is not None)
    parsed = parse_study(asked | call.what) if file is None else read_study(file, asked | call.what)
    return call.finish(lambda: play_plan(make_plan(parsed), call.out, call.how))


def run(game: str | Path, strategies: Specs | None = None, **options: Unpack[PlayOptions]) -> Run:
    """Plays a line-up, at a table for each combination of what is varied."""
    return _play({"game": game, "strategies": strategies}, options)


def compare(
    game: str | Path,
    variants: Sequence[str] | Mapping[str, str | Mapping[str, object]],
    strategies: Specs | None = None,
    *,
    exploits: bool = True,
    **options: Unpack[PlayOptions],
) -> Run:
    """Plays the base rules and each variant on the same deals, and with `exploits` tries cheap tricks too."""
    asked = {"game": game, "kind": "compare", "variants": variants, "strategies": strategies}
    return _play(asked | {"exploits": exploits}, options)


def tournament(
    game: str | Path,
    strategies: Specs | None = None,
    *,
    against: Specs | None = None,
    **options: Unpack[PlayOptions],
) -> Run:
    """Plays every pair, or every group of `players`. Those in `against` do not play among themselves."""
    return _play({"game": game, "kind": "tournament", "strategies": strategies, "against": against}, options)


def study(name: str | Path, *, exploits: bool | None = None, **options: Unpack[PlayOptions]) -> Run:
    """Plays a bundled study or a study file, and writes its report. `options` override the file."""
    return _play({"exploits": exploits}, options, name)


def design(
    game: str | Path,
    strategies: Specs | None = None,
    *,
    want: str | Sequence[str] | None = None,
    most: str | None = None,
    least: str | None = None,
    budget: int | float | str | None = None,
    **options: Unpack[VariedOptions],
) -> Design:
    """Searches the rules for what is wanted, and measures a few settings on fresh deals."""
    call = _Call(options, VariedOptions)
    asked = {"game": game, "strategies": strategies, "want": want, "most": most, "least": least}
    return play_design(ask(asked | call.what | {"budget": budget}), call.out, call.how)


def playtest(game: str | Path, strategies: Specs | None = None, **options: Unpack[TableOptions]) -> Playtest:
    """Trains a ladder of players, and says what is wrong with the game. `strategies` join the ladder."""
    call = _Call(options, TableOptions)
    plan = plan_playtest(call.what | {"game": game, "strategies": strategies})
    return answered(play_plan(plan, call.out, call.how), call.how.progress)


def resume(run: RunPath, *, usual_minutes: float | None = None, **options: Unpack[How]) -> Run:
    """Plays whatever a run still lacks, with its saved copies of the strategies."""
    call = _Call(options, How)
    if is_design(folder := find_run(run)):
        return resume_design(folder, call.how, usual_minutes).run
    if is_playtest(folder):
        answered(played := resume_run(folder, call.how, usual_minutes), call.how.progress)
        return played
    return call.finish(lambda: resume_run(folder, call.how, usual_minutes))


def report(
    run: RunPath,
    seconds_per_turn: float | None = None,
    seconds_per_round: float | None = None,
    *,
    usual_minutes: float | None = None,
    excel: bool = False,
) -> Path:
    """Writes a run's report, and returns the page."""
    if is_design(folder := find_run(run)):
        return finished(folder, seconds_per_turn, seconds_per_round, usual_minutes)[0]
    if is_playtest(folder):
        return saved_playtest(folder, seconds_per_turn, seconds_per_round, usual_minutes).page
    opened = open_run(folder, seconds_per_turn, seconds_per_round, usual_minutes=usual_minutes)
    return opened.write_report(excel=excel)


def replay(
    run: RunPath,
    *,
    table: int | None = None,
    deal: int | None = None,
    seating: int | None = None,
    lost_by: str | None = None,
    outcome: str | None = None,
    longest: bool = False,
    jit: bool = True,
) -> Replay:
    """Plays one game of a run again."""
    return replays.replay(run, replays.Query(table, deal, seating, lost_by, outcome, longest), jit)


def rules(game: str | Path, with_: Files = None) -> "DataFrame":
    """A game's options, traits and presets, one a row."""
    from pandas import DataFrame

    return DataFrame(rule_rows(open_game(game, with_)))


def strategies(game: str | Path) -> "DataFrame":
    """A game's installed strategies, one a row."""
    from pandas import DataFrame

    return DataFrame(strategy_rows(open_game(game)))
