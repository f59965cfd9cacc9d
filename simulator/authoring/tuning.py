"""Tunes a strategy's parameters, then measures the result on fresh deals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from reports.stats import quantities
from reports.stats.intervals import Confidence
from reports.stats.paired import Paired
from reports.stats.tally import Tally

from ..engine.errors import InputError, match_name
from ..engine.numerals import split_list
from ..engine.options import Option, Value
from ..planning.games import Files, open_game
from ..planning.plan import make_plan
from ..planning.specs import Spec
from ..planning.study import Study, parse_study, yardstick
from ..planning.values import parse_count
from ..runs.execute.runner import play_plan
from ..runs.execution import execution
from ..runs.preflight import prepare
from ..runs.read.run import Run
from .search import Search

DEFAULT_BUDGET = 1_000_000
DEFAULT_TEST_GAMES = 40_000
SPREAD = Option("spread", 0.2, "The first step, as a share of each parameter's range", 0.001, 1)


@dataclass(frozen=True)
class Tuned:
    """Win rates are on deals that the search never saw, averaged over the tables."""

    spec: str  # ready for `-s`
    params: Mapping[str, Value]
    before: float
    after: float
    gain: float
    low: float  # `low` and `high` bound the gain's 95% interval
    high: float
    better: bool
    search_games: int
    run: Run  # the measurement


def _tunable(spec: Spec, only: str | Sequence[str] | None) -> list[Option]:
    declared = {option.name: option for option in spec.source.strategy.options if option.low < option.high}
    if not declared:
        raise InputError(
            f"{spec.source.name} has no parameters to tune. Declare some with Params and param()."
        )
    wanted = split_list(only if isinstance(only, str) else ",".join(only or ()))
    names = [match_name(name, declared, f"parameter of {spec.source.name}") for name in wanted or declared]
    return [declared[name] for name in dict.fromkeys(names)]


def _study(game: str | Path, strategy: str, against: Sequence[str], given: dict[str, Any]) -> Study:
    def spec_of(text: str) -> Spec:
        return parse_study({"game": game, "with": given["with"], "strategies": [text]}).lineups[0].specs[0]

    tested = spec_of(strategy)

    def opponent(text: str) -> object:
        """A label of its own keeps it apart from an equal strategy under test."""
        label = spec_of(text).label
        return {"label": f"{label} (opponent)", "strategy": text} if label == tested.label else text

    lineups = [{"strategies": [strategy, opponent(text)]} for text in against]
    return parse_study(given, {"game": game, "name": f"tune-{tested.source.name}", "lineups": lineups})


def _with_variant(study: Study, values: dict[str, Value]) -> Study:
    lineups = []
    for lineup in study.lineups:
        changes = {f"{lineup.specs[0].label}.{name}": value for name, value in values.items()}
        lineups.append(replace(lineup, variants={"tuned": changes}))
    return replace(study, kind="compare", lineups=tuple(lineups))


def _average_win_rate(tallies: list[Tally]) -> Paired:
    return Paired.average([Paired.of(tally, quantities.win_rate(tally.table, 0)) for tally in tallies])


def tune(
    game: str | Path,
    strategy: str | Path,
    against: str | Path | Sequence[str | Path] | None = None,
    *,
    with_: Files = None,
    games: int | float | str = DEFAULT_BUDGET,
    test_games: int | float | str = DEFAULT_TEST_GAMES,
    only: str | Sequence[str] | None = None,
    spread: float | str = 0.2,
    players: int | str | None = None,
    rules: Mapping[str, object] | None = None,
    vary: Mapping[str, object] | None = None,
    seed: int | str = 0,
    out: str | Path | None = None,
    jobs: int | str | None = None,
    jit: bool = True,
    progress: bool = True,
) -> Tuned:
    """Spends `games` on raising a strategy's average win rate against each opponent, at each table."""
    budget, how = parse_count(games), execution(jobs, jit, None, progress)
    against = yardstick(open_game(game)) if against is None else against
    opponents = [str(one) for one in ([against] if isinstance(against, str | Path) else against)]
    if not opponents:
        raise InputError("against is empty. Name at least one opponent.")
    tests = parse_count(test_games, "test_games")
    given = {"with": with_, "players": players, "rules": rules, "vary": vary, "seed": seed, "games": tests}
    study = _study(game, str(strategy), opponents, given)
    plan, spec = make_plan(study), study.lineups[0].specs[0]
    options, step = _tunable(spec, only), float(str(SPREAD.parse(spread)))
    if out is not None:
        _refuse_used(Path(out).expanduser())
    prepare(study.game, plan.sources, plan.tables, jit)
    search = Search(plan, options, how)
    values = search.run(plan.tables[0].entrants[0].params, budget, step)

    run = play_plan(make_plan(_with_variant(study, values)), out, how)
    before, after = _average_win_rate(run._tallies[0::2]), _average_win_rate(run._tallies[1::2])
    gain = Confidence(None).estimate((after - before).sample())
    text = replace(spec, settings={**spec.settings, **values}).text(spec.source.typed)
    return Tuned(
        text,
        values,
        before.mean,
        after.mean,
        gain.value,
        gain.low,
        gain.high,
        gain.low > 0,
        search.games,
        run,
    )


def _refuse_used(folder: Path) -> None:
    """Known only after the search, the measurement's study cannot be the one that a folder holds."""
    if folder.is_file() or any(folder.glob("*")):
        raise InputError(f"{folder} is not empty. Give --out a new or empty folder.")
