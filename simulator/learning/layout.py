"""The fixed observation and numbering of actions at one table."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.errors import InputError
from ..core.game import Game
from ..core.hook_files import RuleError
from ..core.moves import Move, packed, unpacked
from ..core.view import GameView
from ..games import find_game, game_names
from ..user_rules.attach import TABLES, mark_of
from .features import CLOCK, SEAT, Feature, built_in_features, declarations_of
from .inference import HOW_TO_DECLARE, own_actions, own_axes, own_features
from .kernel import NO_ACTION, Job, first_bucket
from .machine import machine_of

MOST_FEATURES = MOST_ACTIONS = 10_000
_LEGAL_SHOWN = 12
Actions = Mapping[Callable[..., Move], tuple[str, ...]]  # what makes each kind of move, with its axes


def _numbers(axes: Sequence[str], ranges: Mapping[str, range], me: int = 0) -> Iterator[tuple[int, ...]]:
    seats = [*ranges[SEAT][me:], *ranges[SEAT][:me]]
    return product(*(seats if axis == SEAT else ranges[axis] for axis in axes))


def _hash_table(moves: Sequence[Move], bits: int) -> list[int]:
    buckets = [NO_ACTION] * (1 << bits)
    for action, move in enumerate(moves):
        bucket = first_bucket(packed(move), bits)
        while buckets[bucket] != NO_ACTION:
            bucket = (bucket + 1) % len(buckets)
        buckets[bucket] = action
    return buckets


class Layout:
    def __init__(
        self, game: Game, features: tuple[Feature, ...], actions: Actions, ranges: Mapping[str, range]
    ) -> None:
        for what, groups, most in (
            ("features", [one.axes for one in features], MOST_FEATURES),
            ("actions", actions.values(), MOST_ACTIONS),
        ):
            if (count := sum(prod(len(ranges[axis]) for axis in axes) for axes in groups)) > most:
                raise RuleError(f"{game.title} would have {count:,} {what}, and the limit is {most:,}.")
        self.game, self.machine = game, machine_of(game, features)
        self.feature_names = tuple(
            f"{one.name}({', '.join(map(str, numbers))})" if numbers else one.name
            for one in features
            for numbers in _numbers(one.axes, ranges)
        )
        self.moves = [
            [make(*numbers) for make, axes in actions.items() for numbers in _numbers(axes, ranges, seat)]
            for seat in ranges[SEAT]
        ]
        self.action_names = tuple(map(game.narrator.call, self.moves[0]))

        spans = [ranges[axis] for one in features for axis in one.axes]
        bits = len(self.action_names).bit_length() + 3  # so that few moves share a bucket
        self._bounds = np.array([(span.start, span.stop) for span in spans], np.int64)
        self._packed = np.array([[*map(packed, moves)] for moves in self.moves], np.int64)
        self._buckets = np.array([_hash_table(moves, bits) for moves in self.moves], np.int32)
        self._job = job = Job()
        job.feature_count, job.bounds = len(self.feature_names), self._bounds.ctypes.data
        job.action_count, job.moves = len(self.action_names), self._packed.ctypes.data
        job.buckets, job.bucket_bits = self._buckets.ctypes.data, bits

    def new_job(self, task: int) -> Job:
        job: Job = Job.from_buffer_copy(self._job)  # type: ignore[attr-defined]
        job.task = task
        return job

    def refuse_unnumbered(self, job: Job) -> None:
        if job.unnumbered:
            move = self.game.narrator.call(unpacked(job.unnumbered))
            raise RuleError(f"{move} is legal, but lies outside the numbered actions. {HOW_TO_DECLARE}")

    def illegal(self, action: object, mask: NDArray[np.int8], where: str = "") -> InputError:
        names, legal = self.action_names, np.flatnonzero(mask)
        if not (isinstance(action, int | np.integer) and 0 <= action < len(names)):
            return InputError(f"An action is a whole number from 0 to {len(names) - 1}, not {action}{where}.")
        shown = ", ".join([*map(str, legal[:_LEGAL_SHOWN]), *["..."] * (len(legal) > _LEGAL_SHOWN)])
        return InputError(
            f"Action {action}, {names[action]}, is not legal now{where}. The action mask allows: {shown}."
        )


@cache
def _built_in(view_type: type) -> Game:
    """A Python player's view is of a subclass."""
    return next(game for game in map(find_game, game_names()) if issubclass(view_type, game.view_type))


def _built_in_actions(game: Game) -> dict[Callable[..., Move], tuple[str, ...]]:
    return {make: tuple(axes.split()) for make, axes in declarations_of(game).ACTIONS.items()}


@cache
def _plain_layout(game: Game, players: int, axes: tuple[tuple[str, range], ...]) -> Layout:
    features = (*built_in_features(game), *CLOCK)
    return Layout(game, features, _built_in_actions(game), dict(axes) | {SEAT: range(players)})


def _ruled_layout(view: GameView[Any], mark: int) -> Layout:
    table = TABLES[mark]
    game, base = table.game, table.game.base
    if game.file:
        features, actions, axes = (*own_features(table), *CLOCK), {}, {}
    else:
        features, actions = (*built_in_features(base), *CLOCK), _built_in_actions(base)
        axes = declarations_of(base).axes(view)
    axes |= own_axes(table, machine_of(game, features)) | {SEAT: range(table.players)}
    return Layout(game, features, {**actions, **own_actions(game)}, axes)


_ruled_layouts: dict[int, Layout] = {}


def layout_of(view: GameView[Any]) -> Layout:
    """It depends on the game, its files, its rule options and the number of players, and on nothing else."""
    if mark := mark_of(view):
        return _ruled_layouts.get(mark) or _ruled_layouts.setdefault(mark, _ruled_layout(view, mark))
    game = _built_in(type(view))  # type: ignore[arg-type]
    return _plain_layout(game, view.players, tuple(declarations_of(game).axes(view).items()))
