"""Searches a strategy's parameters with CMA-ES."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from threading import Event
from typing import Any

import numpy as np

from reports.stats import quantities
from reports.stats.tally import Tally

from ..engine.core import streams
from ..engine.errors import InputError, StrategyError
from ..engine.options import Option, Value
from ..engine.play import watch
from ..engine.play.batch import Batch
from ..engine.play.watch import GameFault
from ..planning.plan import Plan
from ..planning.quoting import quoted
from ..planning.specs import Spec
from ..runs.execution import Execution
from ..runs.interrupts import in_background
from ..runs.progress import show_progress
from ..runs.read.describe import table_infos
from ..runs.setups import setup_of
from ..runs.store.record import record_of

_MOST_GENERATIONS = 200
_MOST_BATCH_DEALS = 20_000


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


class Search:
    def __init__(self, plan: Plan, options: list[Option], how: Execution) -> None:
        self.plan, self.options, self.how = plan, options, how
        self.infos = table_infos(record_of(plan, ""))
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
                tried = quoted(Spec("", self.plan.sources[0], values).text())
                raise StrategyError(f"{fault}\nThis was {tried}, with --seed {seed}.") from None
            tally.add(batch.columns())
        return tally.mean(quantities.win_rate(self.infos[index], 0).weights)

    def _loss(self, seed: int, deals: int, point: Sequence[float]) -> float:
        values = self.values(point)
        return -sum(self._win_rate(index, values, seed, deals) for index in range(len(self.infos)))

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
