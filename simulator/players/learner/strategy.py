"""The learner as a strategy. Its machine code serves any rules of its game, and any weights."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count, takewhile
from numbers import Real
from typing import Any

import numpy as np

from ...core import streams
from ...core.game import Game, Rules
from ...core.harness import Binding, agent_at, harness_of, new_state, used_size
from ...core.hook_files import Hook
from ...core.options import Option, Value
from ...core.primitives.structs import address_of, facade_at
from ...core.standings import has_seat
from ...core.state import Move, State, load_move, unpacked
from ...core.view import LIST_MOVES, ask_referee
from ..declarations import Memory, Params, param
from ..features import SEAT, Feature, writer_of
from ..strategy import Strategy
from . import network
from .mind import MOST_TRAININGS, Mind, Step, close_part, course_at, find_rows, forget_steps, mind_at
from .moves import note_move
from .position import Look, looker
from .practice import Standing, as_value, leader
from .weights import Weights

VERSION = 1
_LONGEST_AXIS = 64
_FINENESS = 16  # steps in one, for a number that is not whole


class Schooling(Params):
    effort: float = param(1.0, 0.001, 1000, "How long it trains: at 1, for 16 million decisions")
    seed: int = param(0, 0, 10**17, "Of its training")
    trainings: int = param(1, 1, MOST_TRAININGS, "1, 2, 4, 8 or 16. At least 4 where tables are compared")
    best_reply: bool = param(False, help="It learns to beat the game's good player, and not itself")
    haste: float = param(1.0, 0, 1000, "What each decision costs it in training, beside the usual")


class _MoveName(Option):
    """Rule files add moves, so only a table can check it."""

    @property
    def allowed(self) -> str:
        return "the name of a move"

    def parse(self, given: object) -> Value:
        return str(given).strip()


_HABITS = (
    _MoveName("never", "", "A kind of move that it makes only when it must"),
    _MoveName("always", "", "It makes this kind of move whenever it may, and otherwise moves at random"),
)


def learner(view: Any, params: Schooling) -> Move:
    """Learns the rules in play by playing itself, in about a minute, and then plays what it has learned."""
    raise NotImplementedError  # `Learner` makes the function for each game


def dealt(game: Game, rules: Rules, players: int) -> State:
    state = new_state(game.state_type)
    game.set_up(state, rules, players)
    game.seat(state, [{}] * players)
    harness_of(state).used_size = used_size(state)
    game.steps.begin(state, 0)
    return state


def probed(game: Game, state: State, hook: Hook) -> list[range] | None:
    """The numbers for which an accessor gives one number, without raising. None if it never does."""
    view, names = game.view_type(state), hook.own_arguments

    def answers(place: int, number: int) -> bool:
        with suppress(Exception):
            read = getattr(view, hook.name)
            numbers = (number * (at == place) for at in range(len(names)))
            return number < _LONGEST_AXIS and isinstance(read(*numbers) if names else read, Real | np.bool_)
        return False

    if not answers(0, 0):
        return None
    lengths = (len([*takewhile(lambda one, at=at: answers(at, one), count())]) for at in range(len(names)))  # type: ignore[misc]
    return [range(state.players if name == SEAT else size) for name, size in zip(names, lengths, strict=True)]


@cache
def accessors(game: Game) -> list[Hook]:
    """Those of a user's game that give a number."""
    hooks, players = game.hooks("view"), int(game.players.low)
    rules = {option.name: option.default_for(players) for option in game.options}
    state = dealt(game, rules, players) if hooks else None
    return [hook for hook in hooks if state and probed(game, state, hook) is not None]


def _whole(value: float) -> int:
    number = max(-1e6, min(1e6, value + 0.0))
    return int(number) if number == int(number) else int(_FINENESS * number)


def standing_in(game: Game) -> Standing:
    return game.cards.standing if game.cards else lambda state, seat: state.standings[seat]


def zones_in_view(game: Game) -> list[Any]:
    """An accessor with a zone's name may show less than the zone does."""
    replaced = {hook.name for hook in game.base.hooks("view")}
    return [zone for zone in (game.cards.zones if game.cards else ()) if zone.name not in replaced]


def _looker(game: Game) -> Look:
    replaced = {hook.name for hook in game.hooks("view")}
    counts = [one for one in (game.cards.counts if game.cards else ()) if one.name not in replaced]
    write = writer_of([Feature(hook.name, (*hook.own_arguments,)) for hook in accessors(game)], _whole)
    view_at = facade_at(game.view_type)
    return looker(zones_in_view(game), counts, write, lambda state: view_at(address_of(state)))


def _chosen(mind: Mind, step: Step, state: State) -> int:
    """In training, the step is kept to be learned from, unless its seat is sloppy."""
    dice = agent_at(harness_of(state).agent).dice
    if has_seat(mind.sloppy, state.seat):
        mind.feature_count, mind.part_count = mind.part_ends[step.first_part], step.first_part
        mind.choice_count = step.first_choice
        if streams.uniform(dice) < course_at(mind.course).slip:
            return step.first_choice + streams.below(dice, step.end_choice - step.first_choice)
        return step.chosen
    if not course_at(mind.course).is_sharp:
        step.chosen = network.draw(mind, step, dice)
    if mind.is_training:
        mind.step_count += 1
        mind.latest[state.seat] = mind.step_count
    return step.chosen


def _by_habit(mind: Mind, state: State, count: int) -> Move:
    moves, dice, fitting = harness_of(state).allowed.moves, agent_at(harness_of(state).agent).dice, 0
    for number in range(count):
        fitting += mind.is_named[unpacked(moves[number]).kind]
    while True:
        move = unpacked(moves[streams.below(dice, count)])
        if mind.is_named[move.kind] or not fitting:
            return move


def _no_card(state: State, move: Move) -> int:
    return 0


@dataclass(frozen=True, eq=False, kw_only=True)
class Learner(Strategy):
    weights: Weights | None = None  # or else it has those that were trained for the table

    @property
    def is_built_in(self) -> bool:
        return False

    @property
    def options(self) -> tuple[Option, ...]:
        return () if self.weights else (*super().options, *_HABITS)

    @cached_property
    def key(self) -> int:
        """Two files' learners differ only in their weights."""
        return self.weights.digest if self.weights else super().key

    @cached_property
    def _decide_with(self) -> Callable[[Any, Binding], Move]:
        game = self.game
        look, lead_of, zones = _looker(game), leader(standing_in(game)), len(zones_in_view(game))
        card_in = game.hook_points.card_in if game.hook_points and not game.file else _no_card

        def decide_with(view: Any, binding: Binding) -> Move:
            state, mind, moves = view._state, mind_at(binding.room), harness_of(view._state).allowed.moves
            world = harness_of(state).world  # in which a searcher may want a seat's value
            if state.is_over:
                world.worth = as_value(course_at(mind.course), world.worth, lead_of(mind, state, world.seat))
                return load_move(state.move)
            count = ask_referee(harness_of(state), address_of(state), LIST_MOVES)
            if count == 1:
                return unpacked(moves[0])
            if mind.has_habit:
                return _by_habit(mind, state, count)
            if not mind.is_training:
                forget_steps(mind)
                mind.course = mind.courses[harness_of(state).deal % mind.course_count]
            step, mind.decisions = mind.steps[mind.step_count], mind.decisions + 1
            step.first_part, step.first_choice = mind.part_count, mind.choice_count
            look(mind, state)
            close_part(mind)
            for number in range(count):
                move = unpacked(moves[number])
                note_move(mind, state, move, card_in(state, move), zones)
            step.end_part, step.end_choice = mind.part_count, mind.choice_count
            step.seat, step.is_last, step.chosen = state.seat, False, step.first_choice
            find_rows(mind, step)
            network.appraise(mind, step)
            network.score(mind, step)
            step.value += course_at(mind.course).per_lead * lead_of(mind, state, state.seat)
            if state.seat == world.seat:
                world.worth = step.value
            return unpacked(moves[_chosen(mind, step, state) - step.first_choice])

        return decide_with


def learners_in(strategy: Strategy) -> list[Learner]:
    """Itself, and those that it hands decisions to."""
    return [one for one in (strategy, *strategy.helpers) if isinstance(one, Learner)]


@cache
def learner_of(game: Game) -> Learner:
    return Learner(game, learner, Schooling, Memory)


def with_weights(game: Game, weights: Weights) -> Learner:
    return Learner(game.base, learner, Params, Memory, derived_from=learner_of(game.base), weights=weights)
