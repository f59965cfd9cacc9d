"""Works out features and actions from the `view` and `move` hooks of users' files."""

import logging
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from numbers import Real
from typing import get_type_hints

import numpy as np

from ..core.game import Game
from ..core.harness import copy_of
from ..core.hook_files import Hook, RuleError
from ..core.moves import Move
from ..core.tabletop import MOST_IN_A_FIELD
from ..loading.strategies import installed_strategy
from ..play.batch import Batch, Player, Setup
from ..user_rules.attach import RuledTable
from ..user_rules.decorators import kind_of, own_arguments, own_move
from .features import SEAT, Feature
from .kernel import SURVEY, Job
from .machine import Machine

log = logging.getLogger("cardsim")
SURVEYED_DECISIONS = 200_000
HOW_TO_DECLARE = "Give each of its numbers a range, as in `cell: Annotated[int, range(6)]`."


def axes_of(hook: Hook) -> tuple[str, ...]:
    return tuple(name if name == SEAT else f"{hook.kind} {hook.name} {name}" for name in own_arguments(hook))


def _declared_ranges(hook: Hook) -> dict[str, range]:
    """By the names of its arguments."""
    found = {}
    for name, hint in get_type_hints(hook.function, include_extras=True).items():
        for span in (one for one in getattr(hint, "__metadata__", ()) if isinstance(one, range)):
            if span.step != 1 or not 0 <= span.start < span.stop <= MOST_IN_A_FIELD + 1:
                raise RuleError(f"{hook.place}: the range of `{name}` must count up by 1 within 0 to 32,767.")
            found[name] = span
    return found


def _unknown_numbers(hook: Hook) -> list[str]:
    return [name for name in own_arguments(hook) if name != SEAT and name not in _declared_ranges(hook)]


def _random_play(table: RuledTable) -> Batch:
    """With the default traits, so that the layout does not depend on who plays."""
    player = Player("random", installed_strategy(table.game, "random"), {"slip": 1.0})
    batch = Batch(Setup(table.game, table.rules, (player,), ((0,) * table.players,), 0), range(0), jit=False)
    batch.harness.end_deal = SURVEYED_DECISIONS
    return batch


def _shows_a_number(table: RuledTable, hook: Hook) -> bool:
    state = copy_of(_random_play(table).state)
    table.game.steps.begin(state, 0)
    shown = getattr(table.game.view_type(state), hook.name)
    if names := own_arguments(hook):
        shown = shown(*(_declared_ranges(hook).get(name, [0])[0] for name in names))
    return isinstance(shown, Real | np.bool_)


def own_features(table: RuledTable) -> Iterator[Feature]:
    """A number of a view's accessor may take its range from the numbers of moves that have its name."""
    of_moves = {name for hook in table.game.base.hooks("move") for name in own_arguments(hook)}
    for hook in table.game.hooks("view"):
        left_out = f"{hook.place}: the observation leaves out {hook.name}"
        if unknown := [name for name in _unknown_numbers(hook) if name not in of_moves]:
            log.warning(f"{left_out}, since `{unknown[0]}` could be anything. {HOW_TO_DECLARE}")
        elif not _shows_a_number(table, hook):
            log.warning(f"{left_out}, which does not give one number.")
        else:
            yield Feature(hook.name, axes_of(hook))


def _surveyed_sizes(table: RuledTable, machine: Machine) -> np.ndarray:
    """For each kind of move and each of its three numbers, 1 more than the highest that was legal."""
    sizes = np.zeros((MOST_IN_A_FIELD + 1, 3), np.int32)
    if any(map(_unknown_numbers, table.game.hooks("move"))):
        job = Job()
        job.task, job.end, job.rows = SURVEY, SURVEYED_DECISIONS, sizes.ctypes.data
        machine.play_aside(job, _random_play(table), sizes)
    return sizes


def own_axes(table: RuledTable, machine: Machine) -> dict[str, range]:
    sizes, axes, stops = _surveyed_sizes(table, machine), {}, dict[str, int]()
    for hook in table.game.hooks("move"):
        names = own_arguments(hook)
        for name, axis, size in zip(
            names, axes_of(hook), sizes[kind_of(hook.name), 3 - len(names) :], strict=True
        ):
            axes[axis] = _declared_ranges(hook).get(name, range(size))
            if hook in table.game.base.hooks("move"):
                stops[name] = max(stops.get(name, 0), axes[axis].stop)
    for hook in table.game.hooks("view"):
        for name, axis in zip(own_arguments(hook), axes_of(hook), strict=True):
            axes[axis] = _declared_ranges(hook).get(name, range(stops.get(name, 0)))
    return axes


def own_actions(game: Game) -> Mapping[Callable[..., Move], tuple[str, ...]]:
    return {partial(own_move, kind_of(hook.name)): axes_of(hook) for hook in game.hooks("move")}
