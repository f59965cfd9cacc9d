"""What every trial game shares: the budget, who sits in, and the comparison of two logs."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..compiler.cache import remembered
from ..core.game import Columns, Game
from ..play.batch import Setup
from ..play.fallback import uses_python
from ..players.strategy import Strategy, declare, random

T = TypeVar("T")
# A trial plays these deals, or as many as start in this time. Some take a share, or a multiple.
DEALS, SECONDS = 50, 0.4
_LEAST_SHARE = 1 / 80
_tried: dict[object, set[str]] = defaultdict(set)


def trial_deals(share: float = 1) -> range:
    return range(max(int(share * DEALS), 1))


def in_time(items: Iterable[T], always: int, share: float = 1) -> Iterator[T]:
    """The clock only adds to the first few, so that those are tried on a machine of any speed."""
    deadline = time.monotonic() + share * SECONDS
    for number, item in enumerate(items):
        if number >= always and time.monotonic() > deadline:
            return
        yield item


def try_once(game: Game, subject: object, setting: str, code: object, trial: Callable[[float], str]) -> str:
    """`trial` is given its share of the budget: all at a subject's first setting, and less at each later one.

    Its verdict is kept on disk for as long as `code` stays the same. It is empty if it has been given before.
    """
    tried = _tried[subject]
    if setting in tried:
        return ""
    share = max(1 / (1 + len(tried)) ** 2, _LEAST_SHARE)
    verdict = remembered(game, repr((setting, code, share)), lambda: trial(share))
    tried.add(setting)
    return verdict


@cache
def random_player(game: Game) -> Strategy:
    return declare(game.base, random)


def with_quick_players(setup: Setup, stand_in: Strategy) -> Setup:
    """A trial asks nothing of a Python player, which may be a person, nor of one that looks ahead."""

    def quick(strategy: Strategy) -> Strategy:
        strategy = strategy.base or strategy
        return stand_in if uses_python(strategy) or strategy.imagines else strategy

    return replace(setup, players=tuple(replace(one, strategy=quick(one.strategy)) for one in setup.players))


class Difference(NamedTuple):
    row: int
    column: str
    ours: Any
    theirs: Any


def differences(ours: Columns, theirs: Columns, tolerance: float = 0) -> list[Difference]:
    """Those of the first game that differs, among the columns and rows that both logs have."""
    found = []
    for name in (name for name in ours if name in theirs):
        one, other = ours[name][: len(theirs[name])], theirs[name][: len(ours[name])]
        same = np.isclose(one, other, tolerance, 0, True) if one.dtype.kind == "f" else one == other
        for row in np.flatnonzero(~same)[:1].tolist():
            found.append(Difference(row, name, one[row].item(), other[row].item()))
    return [one for one in found if one.row == min(other.row for other in found)]
