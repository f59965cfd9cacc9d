"""Who plays on from a position, or against a person, if nobody is named."""

from dataclasses import replace
from functools import cache
from statistics import mean
from typing import cast

from reports.stats.results import MOST_UNFINISHED

from ..core.errors import log
from ..core.options import SLIP
from ..loading.strategies import LEARNER, installed_strategy
from ..play.batch import Player, Setup
from ..play.learners import no_better_than_random, train_learners
from ..players.learner.strategy import Learner, learner_of
from ..players.strategy import Strategy
from ..studies.study import needs_learner, preset_effort

_ALWAYS_AFFORDED = 4  # a player who is this much slower at most doubles an interval
_warn_once = cache(log.warning)


def _seating(setup: Setup, name: str, good: Strategy) -> Setup:
    """It takes every seat, and keeps each one's traits but for its slips."""
    players = (Player(name, good, {**one.traits, SLIP.name: 0}) for one in setup.players)
    return replace(setup, players=tuple(players))


def with_learners(setup: Setup, may_train: bool = True) -> Setup | None:
    """None if the built-ins know these rules, or if no learner does. One that has a seat serves as it is."""
    game, effort = setup.game, preset_effort()
    if not needs_learner(game) or not (game.file or game.house_changes(setup.rules, setup.traits_in(0))):
        return None
    strategies = (one.strategy for one in setup.players if not one.strategy.values.get("best_reply"))
    learner: Strategy | None = next((one for one in strategies if isinstance(one, Learner)), None)
    if not learner:
        if effort == 0 or not may_train:
            return None
        learner = learner_of(game.base).using({"effort": effort or 1})
        setup = replace(setup, learned_with="", trainings=0)
    train_learners(setup := _seating(setup, LEARNER, learner))
    trainings = setup.lesson.weights(cast(Learner, learner))
    if any(no_better_than_random(setup)) or mean(one.about.unfinished for one in trainings) > MOST_UNFINISHED:
        _warn_once(f"The learner has not learned these rules, so {game.good_strategy} plays in its place.")
        return None
    return setup


def with_good_players(setup: Setup, slowest: float = 0, may_train: bool = True) -> Setup:
    """Under users' rules, learners. Otherwise the strongest built-in that is quick enough.

    `slowest` is how many times longer than the game's good player it may take over a move.
    """
    quick = (name for name, cost in setup.game.experts.items() if cost <= max(slowest, _ALWAYS_AFFORDED))
    name = next(quick, setup.game.good_strategy)
    return with_learners(setup, may_train) or _seating(setup, name, installed_strategy(setup.game, name))
