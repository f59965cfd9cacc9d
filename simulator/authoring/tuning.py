"""Searches a strategy's parameters with CMA-ES, then measures the result on fresh deals."""

import math
import shlex
import warnings
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np

from reports import quantities
from reports.intervals import Confidence
from reports.paired import Paired
from reports.tally import Tally

from ..engine import streams, watch
from ..engine.batch import Batch
from ..engine.errors import InputError, StrategyError, match_name
from ..engine.options import Option, Value, split_list
from ..engine.watch import GameFault
from ..planning.plan import Plan, make_plan
from ..planning.specs import Spec
from ..planning.study import YARDSTICK, Study, parse_study
from ..planning.values import parse_count
from ..runs.describe import table_info
from ..runs.execution import Execution, execution
from ..runs.preflight import prepare
from ..runs.progress import show_progress
from ..runs.record import record_of
from ..runs.results import Run
from ..runs.runner import play_plan
from ..runs.setups import setup_of

DEFAULT_BUDGET = 1_000_000
DEFAULT_TEST_GAMES = 40_000
SPREAD = Option("spread", 0.2, "The first step, as a share of each parameter's range", 0.001, 1)
_MOST_GENERATIONS = 200
_MOST_BATCH_DEALS = 20_000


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


def _steps(option: Option) -> tuple[float, float]:
    """The range to search, in which each whole number gets an equal share."""
    if isinstance(option.default, float):
        return option.low, option.high
    return (-0.5, 1.5) if isinstance(option.default, bool) else (option.low - 0.5, option.high + 0.5)


def _to_unit(option: Option, value: Any) -> float:
    low, high = _steps(option)
    return float((value - low) / (high - low))


def _from_unit(option: Option, share: float) -> Value:
    low, high = _steps(option)
    value = low + share * (high - low)
    if isinstance(option.default, bool):
        return bool(value > 0.5)
    digits = 3 - math.floor(math.log10(high - low)) if isinstance(option.default, float) else 0
    return option.parse(min(max(round(float(value), digits), option.low), option.high))


def _tunable(spec: Spec, only: str | Sequence[str] | None) -> list[Option]:
    declared = {option.name: option for option in spec.source.strategy.options if option.low < option.high}
    if not declared:
        raise InputError(
            f"{spec.source.name} has no parameters to tune. Declare some with Params and param()."
        )
    wanted = split_list(only) if isinstance(only, str) else only
    names = [match_name(name, declared, f"parameter of {spec.source.name}") for name in wanted or declared]
    return [declared[name] for name in dict.fromkeys(names)]


class _Search:
    def __init__(self, plan: Plan, options: list[Option], how: Execution) -> None:
        self.plan, self.options, self.how = plan, options, how
        record = record_of(plan, "")
        self.infos = [table_info(record, index) for index in range(len(plan.tables))]
        self.games, self.abandoned = 0, Event()

    def values(self, point: Sequence[float]) -> dict[str, Value]:
        return {
            option.name: _from_unit(option, share) for option, share in zip(self.options, point, strict=False)
        }

    def _win_rate(self, index: int, values: dict[str, Value], seed: int, deals: int) -> float:
        setup = setup_of(self.plan.study.game, self.plan.tables[index], self.plan.sources, seed)
        candidate, *others = setup.players
        setup = replace(
            setup, players=(replace(candidate, strategy=candidate.strategy.using(values)), *others)
        )
        tally = Tally(self.infos[index])
        for first in range(0, deals, _MOST_BATCH_DEALS):
            batch = Batch(setup, range(first, min(deals, first + _MOST_BATCH_DEALS)), self.how.jit)
            try:
                watch.play(batch, abandoned=self.abandoned.is_set)
            except GameFault as fault:
                tried = shlex.quote(Spec("", self.plan.sources[0], values).text())
                raise StrategyError(f"{fault}\nThis was {tried}, with --seed {seed}.") from None
            tally.add(batch.columns())
        return tally.mean(quantities.win_rate(self.infos[index], 0).weights)

    def run(self, start: Mapping[str, Value], budget: int, spread: float) -> dict[str, Value]:
        with warnings.catch_warnings(action="ignore"):
            import cma

        size = 8 + round(3 * math.log(len(self.options)))
        generations = max(1, min(_MOST_GENERATIONS, round(math.sqrt(budget / size / 20))))
        games_a_deal = size * sum(len(table.seatings) for table in self.plan.tables)
        if budget < games_a_deal:
            raise InputError(
                f"A budget of {budget} games is too small: this search needs at least {games_a_deal}."
            )
        generations = min(generations, budget // games_a_deal)
        deals = budget // (generations * games_a_deal)
        dice = np.random.default_rng(self.plan.study.seed)
        settings = {
            "bounds": [0, 1],
            "popsize": size,
            "verbose": -9,
            "seed": np.nan,
            "CMA_on": len(self.options) > 1,
        }
        # CMA-ES needs two dimensions, so a lone parameter gets an idle companion.
        point = [_to_unit(option, start[option.name]) for option in self.options] + [0.5] * (
            len(self.options) == 1
        )
        optimiser = cma.CMAEvolutionStrategy(
            point, spread, settings | {"randn": lambda *shape: dice.standard_normal(shape)}
        )
        threads = ThreadPoolExecutor(self.how.jobs)
        try:
            with show_progress(0, False, self.how) as update, warnings.catch_warnings(action="ignore"):
                for generation in range(generations):
                    # All of a generation play the same deals, from a seed that the measurement does not use.
                    seed = streams.derive(self.plan.study.seed, generation) % 2**63
                    points = optimiser.ask()
                    each = threads.map if self.how.jit else map
                    losses = each(lambda point, seed=seed: self._loss(point, seed, deals), points)  # type: ignore[operator]
                    optimiser.tell(points, list(losses))
                    self.games += deals * games_a_deal
                    update(self.games, generations * deals * games_a_deal)
        finally:
            self.abandoned.set()
            threads.shutdown(wait=False, cancel_futures=True)
        # The best single candidate is mostly a lucky one; the centre of the search is not.
        return self.values(optimiser.result.xfavorite)

    def _loss(self, point: Sequence[float], seed: int, deals: int) -> float:
        values = self.values(point)
        return -sum(self._win_rate(index, values, seed, deals) for index in range(len(self.infos)))


def _study(game: str, strategy: str, against: Sequence[str], given: dict[str, Any]) -> Study:
    alone = parse_study({"game": game, "strategies": [strategy]}).lineups[0].specs[0]
    # The opponent's own label keeps it apart from an equal strategy under test.
    opponents = [parse_study({"game": game, "strategies": [one]}).lineups[0].specs[0] for one in against]
    lineups = [
        {
            "strategies": [
                strategy,
                {"label": f"{spec.label} (opponent)", "strategy": text}
                if spec.label == alone.label
                else text,
            ]
        }
        for text, spec in zip(against, opponents, strict=True)
    ]
    return parse_study(given, {"game": game, "name": f"tune-{alone.source.name}", "lineups": lineups})


def _with_variant(study: Study, values: dict[str, Value]) -> Study:
    lineups = [
        replace(
            lineup,
            variants={"tuned": {f"{lineup.specs[0].label}.{name}": value for name, value in values.items()}},
        )
        for lineup in study.lineups
    ]
    return replace(study, kind="compare", lineups=tuple(lineups))


def _average_win_rate(tallies: list[Tally]) -> Paired:
    return Paired.average([Paired.of(tally, quantities.win_rate(tally.table, 0)) for tally in tallies])


def tune(
    game: str,
    strategy: str | Path,
    against: str | Path | Sequence[str | Path] = YARDSTICK,
    *,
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
    opponents = [str(one) for one in ([against] if isinstance(against, str | Path) else against)]
    given = {
        "players": players,
        "rules": rules,
        "vary": vary,
        "seed": seed,
        "games": parse_count(test_games, "test_games"),
    }
    study = _study(game, str(strategy), opponents, given)
    plan, spec = make_plan(study), study.lineups[0].specs[0]
    options, step = _tunable(spec, only), float(str(SPREAD.parse(spread)))
    if out is not None:
        refuse_used(Path(out).expanduser())
    prepare(study.game, plan.sources, jit)
    search = _Search(plan, options, how)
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


def refuse_used(folder: Path) -> None:
    """Known only after the search, the measurement's study cannot be the one that a folder holds."""
    if folder.is_file() or any(folder.glob("*")):
        raise InputError(f"{folder} is not empty. Give --out a new or empty folder.")
