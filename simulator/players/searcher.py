"""A player for any game and any rule, which tries its moves in imagined worlds.

Every move meets the same worlds, so that luck cancels. Poor moves are dropped early, and the base's own move
is left only on evidence, because the best of many noisy averages is mostly the luckiest.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..core.harness import MAX_MOVES
from ..core.options import Option, Value
from ..core.state import Move
from ..core.streams import Random
from .declarations import Memory, Params, floats, ints, param
from .learner.mind import mind_at
from .strategy import Strategy
from .worlds import Room, Worlds, ask_base, let_move, roll_out, valued_by_base

CODE_ROLE = "built-in"
_ANY_LUCK = 1 << 62
_ROUNDS = 6  # after each, the worse half of the moves is dropped
_MOVES_A_ROUND = 2600  # imagined ones, at an effort of 1
_FEWEST_WORLDS = 16
_MOVES_A_ROLLOUT = 3  # what starting one costs
_UNLIKELY = 0.02  # a chance, by a learner that is its base
# In standard errors.
_HOPELESS, _ENOUGH, _CERTAIN = -0.5, 0.6, 2.5


class Effort(Params):
    effort: float = param(1.0, 0.1, 1000, "How much it imagines: at 1, up to about 16,000 moves a decision")


class Rivals(Memory):
    """The moves that may yet beat the base's. Each sum is over worlds, and by a move's number."""

    count: int
    numbers = ints(MAX_MOVES)  # the most promising first
    gains = floats(MAX_MOVES)  # on the base's move
    squares = floats(MAX_MOVES)


def _usual_move(view: Any, worlds: Worlds[Any]) -> Move:
    move = ask_base(view._state, worlds._state)
    if view.is_legal(move):
        return move
    world = worlds.get(0)
    world.sample(view, 0)
    return let_move(world._state, worlds._state.base)


def _is_worth_trying(room: Room, number: int) -> bool:
    """A learner has learned what the others' moves give away, of which sampled worlds know nothing."""
    return not room.mind or mind_at(room.mind).choices[number].chance > _UNLIKELY


def _list_rivals(view: Any, room: Room, usual: Move, rivals: Rivals) -> None:
    rivals.count = 0
    for number in range(view.legal_move_count):
        if view.legal_move(number) != usual and _is_worth_trying(room, number):
            rivals.numbers[rivals.count] = number
            rivals.gains[number] = rivals.squares[number] = 0.0
            rivals.count += 1


def _trial(view: Any, worlds: Worlds[Any], move: Move) -> tuple[float, int]:
    """What a move is worth in the sampled world, and what it cost to find out."""
    trial = worlds.get(1)
    trial.copy(worlds.get(0))
    trial.make(move)
    state, room = trial._state, worlds._state
    worth = roll_out(state, room.base, view.me, view.players + 1)
    if room.mind:
        worth = valued_by_base(state, room, view.me)
    return worth, state.moves_made - view.moves_made + _MOVES_A_ROLLOUT


def _try_in_a_world(view: Any, worlds: Worlds[Any], usual: Move, rivals: Rivals, luck: int) -> int:
    """Gives its cost, in moves."""
    worlds.get(0).sample(view, luck, True)
    standard, spent = _trial(view, worlds, usual)
    for number in rivals.numbers[: rivals.count]:
        worth, cost = _trial(view, worlds, view.legal_move(number))
        rivals.gains[number] += worth - standard
        rivals.squares[number] += (worth - standard) * (worth - standard)
        spent += cost
    return spent


def _gain(rivals: Rivals, place: int) -> float:
    return float(rivals.gains[rivals.numbers[place]])


def _evidence(rivals: Rivals, place: int) -> float:
    """Its gain in standard errors, were it truly no better and no worse."""
    squares = rivals.squares[rivals.numbers[place]]
    return _gain(rivals, place) / math.sqrt(squares) if squares else -math.inf


def _bring_best_to(rivals: Rivals, first: int) -> None:
    best = first
    for place in range(first + 1, rivals.count):
        best = place if _gain(rivals, place) > _gain(rivals, best) else best
    rivals.numbers[first], rivals.numbers[best] = rivals.numbers[best], rivals.numbers[first]


def _keep_the_better_half(rivals: Rivals) -> None:
    kept, most = 0, (rivals.count + 1) // 2
    while kept < min(most, rivals.count):
        _bring_best_to(rivals, kept)
        is_twin = kept > 0 and _gain(rivals, kept) == _gain(rivals, kept - 1)  # as when two piles are alike
        if is_twin or _evidence(rivals, kept) < _HOPELESS:
            rivals.count -= 1
            rivals.numbers[kept] = rivals.numbers[rivals.count]
        else:
            kept += 1
    rivals.count = kept


def searcher(view: Any, params: Effort, memory: Rivals, rng: Random, worlds: Worlds[Any]) -> Move:
    """Looks ahead, in any game and under any rule, for a better move than its base would make."""
    usual, tried = _usual_move(view, worlds), 0
    _list_rivals(view, worlds._state, usual, memory)
    for _ in range(_ROUNDS):
        if not memory.count or (tried and memory.count == 1 and _evidence(memory, 0) > _CERTAIN):
            break
        left = _MOVES_A_ROUND * params.effort
        while left > 0 or tried < _FEWEST_WORLDS * min(params.effort, 1):
            left -= _try_in_a_world(view, worlds, usual, memory, rng.below(_ANY_LUCK))
            tried += 1
        _keep_the_better_half(memory)
    # With few worlds, more of what looks like evidence is luck.
    is_beaten = memory.count > 0 and _evidence(memory, 0) > _ENOUGH / math.sqrt(min(params.effort, 1))
    return view.legal_move(memory.numbers[0]) if is_beaten else usual


@dataclass(frozen=True, eq=False, kw_only=True)
class Searcher(Strategy):
    """Its machine code is the same over every base, which it calls through a pointer."""

    base_option: Option
    find_base: Callable[[str], Strategy]
    own_base: Strategy | None = None

    @property
    def is_built_in(self) -> bool:
        return False

    @property
    def options(self) -> tuple[Option, ...]:
        return (self.base_option, *super().options)

    @property
    def base(self) -> Strategy:
        return self.own_base or self.find_base(str(self.values["base"]))

    @property
    def possible_bases(self) -> list[Strategy]:
        return [self.own_base] if self.own_base else [*map(self.find_base, self.base_option.choices)]

    def using(self, values: Mapping[str, object]) -> Strategy:
        is_kept = self.own_base and values.get("base") == self.values["base"]
        own = self.own_base if is_kept else getattr(values.get("base"), "strategy", None)
        if own is None:
            return super().using(values)
        rest = super().using({name: value for name, value in values.items() if name != "base"})
        overrides: dict[str, Value] = {**rest.overrides, "base": f"{own.name} {own.key}"}
        return replace(rest, overrides=overrides, own_base=own)  # type: ignore[call-arg]
