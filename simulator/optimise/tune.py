"""Tunes a strategy's parameters, then measures the result on fresh deals."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np

from reports.stats.intervals import Confidence
from reports.stats.quantities import averaged, entrant_worth
from reports.stats.tally import Tally

from ..checks.preflight import prepare
from ..checks.strategies import play_checked
from ..core import streams
from ..core.errors import InputError, StrategyError, match_name
from ..core.game import Game
from ..core.options import Option, Value, split_list
from ..play.batch import Batch
from ..play.faults import GameFault
from ..runs.execute.runner import play_plan
from ..runs.read.describe import table_infos
from ..runs.read.run import Run
from ..runs.store.record import record_of
from ..studies.games import Files, open_game
from ..studies.plan import Plan, make_plan
from ..studies.specs import Spec
from ..studies.study import Study, parse_study, yardstick
from ..studies.tables import setup_of
from ..studies.values import parse_count
from ..system.execution import Execution
from ..system.interrupts import in_background
from ..system.progress import show_progress
from ..system.quoting import quoted

DEFAULT_BUDGET = 1_000_000
DEFAULT_TEST_GAMES = 40_000
SPREAD = Option("spread", 0.2, "The first step, as a share of each parameter's range", 0.001, 1)
_MOST_GENERATIONS = 200
_MOST_BATCH_DEALS = 20_000


@dataclass(frozen=True)
class Tuned:
    """Win rates, or a game's payoffs, on deals that the search never saw, averaged over tables."""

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


def _optimiser(start: list[float], spread: float, size: int, seed: int) -> Any:
    import cma

    dice = np.random.default_rng(seed)
    settings: dict[str, Any] = {"bounds": [0, 1], "popsize": size, "verbose": -9, "CMA_on": len(start) > 1}
    settings["maxstd"] = max(spread, 1 / 3)  # left alone, the library cuts every step to a third
    own_dice = {"seed": np.nan, "randn": lambda *shape: dice.standard_normal(shape)}
    # CMA-ES needs two dimensions, so a lone parameter gets an idle companion.
    return cma.CMAEvolutionStrategy(start if len(start) > 1 else [*start, 0.5], spread, settings | own_dice)


class ParameterSearch:
    """CMA-ES, with each parameter scaled to lie between 0 and 1."""

    def __init__(self, plan: Plan, options: list[Option], how: Execution) -> None:
        self.plan, self.options, self.how = plan, options, how
        self.infos = table_infos(record_of(plan, ""))
        self.games, self.abandoned = 0, Event()

    def values(self, point: Sequence[float]) -> dict[str, Value]:
        return {one.name: _from_unit(one, share) for one, share in zip(self.options, point, strict=False)}

    def _worth(self, index: int, values: dict[str, Value], seed: int, deals: int) -> float:
        setup = setup_of(self.plan.study.game, self.plan.tables[index], self.plan.sources, seed)
        candidate, *others = setup.players
        tuned = replace(candidate, strategy=candidate.strategy.using(values))
        setup = replace(setup, players=(tuned, *others))
        tally = Tally(self.infos[index])
        for first in range(0, deals, _MOST_BATCH_DEALS):
            batch = Batch(setup, range(first, min(deals, first + _MOST_BATCH_DEALS)), self.how.jit)
            try:
                play_checked(batch, abandoned=self.abandoned.is_set)
            except GameFault as fault:
                tried = quoted(Spec("", self.plan.sources[0], values).text())
                raise StrategyError(f"{fault}\nThis was {tried}, with --seed {seed}.") from None
            tally.add(batch.columns())
        return tally.mean(entrant_worth(self.infos[index], 0).weights)

    def _loss(self, seed: int, deals: int, point: Sequence[float]) -> float:
        values = self.values(point)
        return -sum(self._worth(index, values, seed, deals) for index in range(len(self.infos)))

    def run(self, start: Mapping[str, Value], budget: int, spread: float) -> dict[str, Value]:
        size = 8 + round(3 * math.log(len(self.options)))
        games_a_deal = size * sum(len(table.seatings) for table in self.plan.tables)
        if budget < games_a_deal:
            raise InputError(f"A budget of {budget} games is too small: this search needs {games_a_deal}.")
        # A larger budget buys both more generations and sharper ones.
        wanted = max(1, round(math.sqrt(budget / size / 20)))
        generations = min(wanted, _MOST_GENERATIONS, budget // games_a_deal)
        deals = budget // (generations * games_a_deal)
        point = [_to_unit(option, start[option.name]) for option in self.options]
        threads = ThreadPoolExecutor(self.how.jobs)

        def each(loss: Callable[[Any], float], points: list[Any]) -> list[float]:
            if not self.how.jit:
                return list(map(loss, points))
            return in_background(lambda: list(threads.map(loss, points)))

        try:
            with warnings.catch_warnings(action="ignore"):
                optimiser = _optimiser(point, spread, size, self.plan.study.seed)
            with show_progress(0, False, self.how) as update, warnings.catch_warnings(action="ignore"):
                for generation in range(generations):
                    # All of a generation play the same deals, from a seed that the measurement does not use.
                    seed = streams.derive(self.plan.study.seed, generation) % 2**63
                    points = optimiser.ask()
                    optimiser.tell(points, each(partial(self._loss, seed, deals), points))
                    self.games += deals * games_a_deal
                    update(self.games, generations * deals * games_a_deal)
        finally:
            self.abandoned.set()
            threads.shutdown(wait=False, cancel_futures=True)
        # The best single candidate is mostly a lucky one; the centre of the search is not.
        return self.values(optimiser.result.xfavorite)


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

    lineups = [{"strategies": [strategy, opponent(text)]} for text in against] or [{"strategies": [strategy]}]
    return parse_study(given, {"game": game, "name": f"tune-{tested.source.name}", "lineups": lineups})


def _with_variant(study: Study, values: dict[str, Value]) -> Study:
    lineups = []
    for lineup in study.lineups:
        changes = {f"{lineup.specs[0].label}.{name}": value for name, value in values.items()}
        lineups.append(replace(lineup, variants={"tuned": changes}))
    return replace(study, kind="compare", lineups=tuple(lineups))


def _refuse_used(folder: Path) -> None:
    """Known only after the search, the measurement's study cannot be the one that a folder holds."""
    if folder.is_file() or any(folder.glob("*")):
        raise InputError(f"{folder} is not empty. Give --out a new or empty folder.")


def opponents_in(game: Game, against: str | Path | Sequence[str | Path] | None) -> list[str]:
    """None in a game that is played together, where the strategy takes every seat."""
    if against is None:
        return [] if game.together else [yardstick(game)]
    if game.together:
        raise InputError(f"All play {game.title} together, so there is no opponent. Leave out --against.")
    if not (opponents := [str(one) for one in ([against] if isinstance(against, str | Path) else against)]):
        raise InputError("against is empty. Name at least one opponent.")
    return opponents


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
    """Spends `games` on raising a strategy's average win rate or payoff, over all opponents and tables."""
    budget, how = parse_count(games), Execution(jobs, jit, None, progress)
    opponents = opponents_in(open_game(game), against)
    tests = parse_count(test_games, "test_games")
    given = {"with": with_, "players": players, "rules": rules, "vary": vary, "seed": seed, "games": tests}
    study = _study(game, str(strategy), opponents, given)
    plan, spec = make_plan(study), study.lineups[0].specs[0]
    options, step = _tunable(spec, only), float(str(SPREAD.parse(spread)))
    if out is not None:
        _refuse_used(Path(out).expanduser())
    prepare(study.game, plan.sources, plan.tables, jit)
    search = ParameterSearch(plan, options, how)
    values = search.run(plan.tables[0].entrants[0].params, budget, step)

    run = play_plan(make_plan(_with_variant(study, values)), out, how)
    worths = [(tally, entrant_worth(tally.table, 0)) for tally in run._tallies]
    before, after = averaged(worths[0::2]), averaged(worths[1::2])
    gain = Confidence(None).estimate((after - before).sample())
    text = replace(spec, settings={**spec.settings, **values}).text(spec.source.typed)
    figures = before.mean, after.mean, gain.value, gain.low, gain.high
    return Tuned(text, values, *figures, better=gain.low > 0, search_games=search.games, run=run)
