"""A table's observation and actions as numbers, the same for an environment, an export and a strategy.

A built-in game declares them. For users' files they are worked out from the zones, accessors and moves.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from ctypes import c_char
from functools import cache
from importlib import import_module
from itertools import product
from math import prod
from numbers import Real
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from .. import games
from ..core.cards.zones import Pile, Zones
from ..core.errors import InputError, log
from ..core.game import Game
from ..core.harness import copy_of
from ..core.hook_files import Hook, RuleError
from ..core.primitives.generating import generated
from ..core.primitives.structs import address_of
from ..core.state import Move, State, packed, unpacked
from ..core.tabletop import MOST_IN_A_FIELD
from ..core.view import GameView
from ..games import find_game, game_names
from ..loading.strategies import installed_strategy
from ..play.batch import Batch, Player, Setup
from ..players.features import SEAT, Feature
from ..user_rules.attach import TABLES, RuledTable, mark_of
from ..user_rules.moves import HOW_TO_DECLARE, Argument, arguments_of, bits_of, kind_of, maker_of
from .kernel import NO_ACTION, OBSERVE, SURVEY, LearningJob, first_bucket
from .machine import Machine, machine_of

MOST_FEATURES = MOST_ACTIONS = 10_000
_LEGAL_SHOWN = 12
Actions = Mapping[Callable[..., Move], tuple[str, ...]]  # what makes each kind of move, with its axes
_CLOCK = (Feature("turn"), Feature("round"))
_SURVEYED_DECISIONS = 200_000
_CARD = "card"


def _axis(hook: Hook, argument: Argument) -> str:
    if SEAT in (argument.name, argument.kind):
        return SEAT
    return _CARD if argument.kind == "card" else f"{hook.kind} {hook.name} {argument.name}"


def _axes_of(hook: Hook) -> tuple[str, ...]:
    return tuple(_axis(hook, one) for one in arguments_of(hook))


def _unknown_numbers(hook: Hook) -> list[str]:
    return [
        one.name for one in arguments_of(hook) if not one.values and _axis(hook, one) not in (SEAT, _CARD)
    ]


def _random_play(table: RuledTable) -> Batch:
    """With the default traits, so that the encoding does not depend on who plays."""
    player = Player("random", installed_strategy(table.game, "random"), {"slip": 1.0})
    batch = Batch(Setup(table.game, table.rules, (player,), ((0,) * table.players,), 0), range(0), jit=False)
    batch.harness.end_deal = _SURVEYED_DECISIONS
    return batch


def _shows_a_number(table: RuledTable, hook: Hook) -> bool:
    state = copy_of(_random_play(table).state)
    table.game.steps.begin(state, 0)
    shown = getattr(table.game.view_type(state), hook.name)
    if arguments := arguments_of(hook):
        shown = shown(*((one.values or [0])[0] for one in arguments))
    return isinstance(shown, Real | np.bool_)


def _zone_features(zones: Zones, replaced: set[str]) -> Iterator[Feature]:
    """A card's count is of its known copies, or -1 if the zone surely has none."""

    def feature(name: str, code: str, *axes: str) -> Feature:
        return Feature(generated(name, ["view", *(axis.split()[-1] for axis in axes)], code, {}), axes)

    for name, field, *_ in (laid for laid in zones.laid if laid.name not in replaced):
        axes = [SEAT] * field.per_seat + [f"{name} place"] * bool(field.places)
        zone = f"view.{name}" + "".join(f"[{axis.split()[-1]}]" for axis in axes)
        yield feature(f"{name}_size", f"len({zone})", *axes)
        if isinstance(field, Pile):
            yield feature(f"{name}_top", f"{zone}.top", *axes)
        if not (field.places and isinstance(field, Pile)):
            yield feature(f"{name}_count", f"{zone}.count(card) - (not {zone}.may_hold(card))", *axes, _CARD)
    for name, count in zones.counts.items():
        if name not in replaced:
            yield feature(name, f"view.{name}" + "[seat]" * count.per_seat, *[SEAT] * count.per_seat)
    yield Feature("is_out", (SEAT,))


def _own_features(table: RuledTable) -> Iterator[Feature]:
    """A number of a view's accessor may take its range from the numbers of moves that have its name."""
    of_moves = {name for hook in table.game.base.hooks("move") for name in hook.own_arguments}
    if table.game.zones:
        yield from _zone_features(table.game.zones, {hook.name for hook in table.game.hooks("view")})
    for hook in table.game.hooks("view"):
        left_out = f"{hook.place}: the observation leaves out {hook.name}"
        if unknown := [name for name in _unknown_numbers(hook) if name not in of_moves]:
            log.warning(f"{left_out}, since `{unknown[0]}` could be anything. {HOW_TO_DECLARE}")
        elif not _shows_a_number(table, hook):
            log.warning(f"{left_out}, which does not give one number.")
        else:
            yield Feature(hook.name, _axes_of(hook))


def _surveyed_sizes(table: RuledTable, machine: Machine) -> np.ndarray:
    """For each kind of move and each of its three numbers, 1 more than the highest that was legal."""
    sizes = np.zeros((MOST_IN_A_FIELD + 1, 3), np.int32)
    if any(map(_unknown_numbers, table.game.hooks("move"))):
        job = LearningJob()
        job.task, job.end, job.rows = SURVEY, _SURVEYED_DECISIONS, sizes.ctypes.data
        machine.play_aside(job, _random_play(table), sizes)
    return sizes


def _zone_axes(zones: Zones | None) -> dict[str, range]:
    if not (zones and zones.faces):
        return {}
    places = {f"{laid.name} place": range(laid.field.places) for laid in zones.laid}
    return places | {_CARD: range(min(zones.faces), max(zones.faces) + 1)}


def _own_axes(table: RuledTable, machine: Machine, axes: dict[str, range]) -> None:
    """Adds those of the moves and accessors of users' files."""
    sizes, stops = _surveyed_sizes(table, machine), dict[str, int]()
    for hook in table.game.hooks("move"):
        for one in arguments_of(hook):
            if one.name in _unknown_numbers(hook) and hook.own_arguments[3:]:
                raise RuleError(f"{hook.place}: `{one.name}` could be anything. {HOW_TO_DECLARE}")
            size = sizes[kind_of(hook.name), bits_of(hook)[one.name][0] - 1]
            span = axes.setdefault(_axis(hook, one), one.values_under(table.rules) or range(size))
            if hook in table.game.base.hooks("move"):
                stops[one.name] = max(stops.get(one.name, 0), span.stop)
    for hook in table.game.hooks("view"):
        for one in arguments_of(hook):
            axes.setdefault(_axis(hook, one), one.values or range(stops.get(one.name, 0)))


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


class Encoding:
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
        self._job = job = LearningJob()
        job.feature_count, job.bounds = len(self.feature_names), self._bounds.ctypes.data
        job.action_count, job.moves = len(self.action_names), self._packed.ctypes.data
        job.buckets, job.bucket_bits = self._buckets.ctypes.data, bits

    def new_job(self, task: int) -> LearningJob:
        job: LearningJob = LearningJob.from_buffer_copy(self._job)  # type: ignore[attr-defined]
        job.task = task
        return job

    def refuse_unnumbered(self, job: LearningJob) -> None:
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


@cache
def _declarations(game: Game) -> Any:
    """The module in a built-in game's folder that gives its `axes`, `FEATURES` and `ACTIONS`."""
    return import_module(f"{games.__name__}.{game.name}.learning")


def _declared(game: Game) -> tuple[tuple[Feature, ...], Actions]:
    module = _declarations(game)
    features = (Feature(read, tuple(axes.split())) for read, axes in module.FEATURES.items())
    return (*features, *_CLOCK), {make: tuple(axes.split()) for make, axes in module.ACTIONS.items()}


@cache
def _plain_encoding(game: Game, players: int, axes: tuple[tuple[str, range], ...]) -> Encoding:
    return Encoding(game, *_declared(game), dict(axes) | {SEAT: range(players)})


def _ruled_encoding(view: GameView[Any], mark: int) -> Encoding:
    table = TABLES[mark]
    game = table.game
    features, actions = ((*_own_features(table), *_CLOCK), {}) if game.file else _declared(game.base)
    axes = _zone_axes(game.zones) if game.file else _declarations(game.base).axes(view)
    axes[SEAT] = range(table.players)
    _own_axes(table, machine_of(game, features), axes)
    added: Actions = {maker_of(hook): _axes_of(hook) for hook in game.hooks("move")}
    return Encoding(game, features, {**actions, **added}, axes)


_ruled_encodings: dict[int, Encoding] = {}


def encoding_of(view: GameView[Any]) -> Encoding:
    """It depends on the game, its files, its rule options and the number of players, and on nothing else."""
    if mark := mark_of(view):
        return _ruled_encodings.get(mark) or _ruled_encodings.setdefault(mark, _ruled_encoding(view, mark))
    game = _built_in(type(view))  # type: ignore[arg-type]
    return _plain_encoding(game, view.players, tuple(_declarations(game).axes(view).items()))


def address_of_array(array: NDArray[Any]) -> int:
    """Several times quicker than `array.ctypes.data`."""
    return address_of(c_char.from_buffer(array.data))


class Decision:
    """A position as the seat to move knows it, in numbers. It stays as it is when play goes on."""

    def __init__(self, encoding: Encoding, state: State, may_move: bool = True) -> None:
        self._encoding, self._moves = encoding, encoding.moves[state.seat]
        self.feature_names, self.action_names = encoding.feature_names, encoding.action_names
        self.observation: NDArray[np.float32] = np.empty(len(self.feature_names), np.float32)
        self.action_mask: NDArray[np.int8] = np.zeros(len(self.action_names), np.int8)
        job = encoding.new_job(OBSERVE)
        job.state, job.observations = address_of(state), address_of_array(self.observation)
        job.masks = address_of_array(self.action_mask) if may_move else 0
        encoding.machine.run(job)
        encoding.refuse_unnumbered(job)

    def move(self, action: SupportsIndex) -> Move:
        """The move that a legal action stands for."""
        is_known = isinstance(action, int | np.integer) and 0 <= action < len(self._moves)
        if not (is_known and self.action_mask[int(action)]):
            raise self._encoding.illegal(action, self.action_mask)
        return self._moves[action]


def observe(view: GameView[Any]) -> Decision:
    """The observation and the action mask of a strategy's view. It serves plain Python only."""
    if not isinstance(view, GameView):
        raise InputError(f"observe() takes the view that a strategy is given, not a {type(view).__name__}.")
    return Decision(encoding_of(view), view._state)
