"""A player for any game and any rule, which tries its moves in imagined worlds.

Every move meets the same worlds, so that luck cancels. Poor moves are dropped early, and the base's own move
is left only on evidence, because the best of many noisy averages is mostly the luckiest.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..core.harness import MAX_MOVES
from ..core.moves import Move
from ..core.streams import Random
from ..options import Option, Value
from .declarations import Memory, Params, floats, ints, param
from .strategy import Strategy
from .worlds import Worlds, ask_base, let_move, roll_out

CODE_ROLE = "built-in"
_ANY_LUCK = 1 << 62


class Effort(Params):
    effort: int = param(1, 1, 1000, "How many worlds it samples, as a multiple of the least")
    first: int = param(8, 1, 1000)
    budget: int = param(400, 1, 100000)
    turns: int = param(6, 0, 100)
    grow: int = param(0, 0, 100)
    sure: float = param(1.0, 0, 10)
    keep: float = param(0.34, 0, 1)
    edge: float = param(0.0, 0, 1)
    drop: float = param(1.0, -10, 10)


class Rivals(Memory):
    """The moves that may yet beat the base's, the most promising first."""

    count: int
    worlds: int  # that each has been tried in
    moves = ints(MAX_MOVES)  # by their numbers among the legal ones
    gains = floats(MAX_MOVES)  # the sum, over worlds, of what each gained on the base's move
    squares = floats(MAX_MOVES)
    raw = floats(MAX_MOVES)
    hastes = floats(MAX_MOVES)


def _usual_move(view: Any, worlds: Worlds[Any]) -> Move:
    move = ask_base(view._state, worlds._state)
    if view.is_legal(move):
        return move
    world = worlds.get(0)
    world.sample(view, 0)
    return let_move(world._state, worlds._state.base)


def _list_rivals(view: Any, usual: Move, rivals: Rivals) -> None:
    rivals.count = rivals.worlds = 0
    for number in range(view.legal_move_count):
        if view.legal_move(number) != usual:
            rivals.moves[rivals.count] = number
            rivals.gains[rivals.count] = rivals.squares[rivals.count] = rivals.raw[
                rivals.count
            ] = rivals.hastes[rivals.count] = 0.0
            rivals.count += 1


def _worth(worlds: Worlds[Any], move: Move, seat: int, turns: int) -> tuple[float, int]:
    trial = worlds.get(1)
    trial.copy(worlds.get(0))
    trial.make(move)
    return roll_out(trial._state, worlds._state.base, seat, turns), trial._state.row.turns + trial._state.turn


def _try_in_a_world(
    view: Any, worlds: Worlds[Any], usual: Move, rivals: Rivals, turns: int, edge: float, luck: int
) -> None:
    worlds.get(0).sample(view, luck)
    standard, length = _worth(worlds, usual, view.me, turns)
    for rival in range(rivals.count):
        worth, own_length = _worth(worlds, view.legal_move(rivals.moves[rival]), view.me, turns)
        gain = worth - standard
        rivals.raw[rival] += gain
        rivals.hastes[rival] += (length - own_length) * 4 * worth * (1 - worth)
        rivals.gains[rival] = rivals.raw[rival] - edge * max(rivals.hastes[rival], 0.0)
        rivals.squares[rival] += gain * gain
    rivals.worlds += 1


def _evidence(rivals: Rivals, rival: int) -> float:
    """Its gain, in standard errors, were it truly no better and no worse."""
    return rivals.gains[rival] / math.sqrt(rivals.squares[rival]) if rivals.squares[rival] else 0.0


def _swap(rivals: Rivals, one: int, other: int) -> None:
    rivals.moves[one], rivals.moves[other] = rivals.moves[other], rivals.moves[one]
    rivals.gains[one], rivals.gains[other] = rivals.gains[other], rivals.gains[one]
    rivals.squares[one], rivals.squares[other] = rivals.squares[other], rivals.squares[one]
    rivals.raw[one], rivals.raw[other] = rivals.raw[other], rivals.raw[one]
    rivals.hastes[one], rivals.hastes[other] = rivals.hastes[other], rivals.hastes[one]


def _is_twin(rivals: Rivals, rival: int, kept: int) -> bool:
    """Whether it has fared just as a kept one, as when two piles are alike."""
    for other in range(kept):
        if rivals.gains[other] == rivals.gains[rival] and rivals.squares[other] == rivals.squares[rival]:
            return True
    return False


def _keep_the_best(rivals: Rivals, most: int, drop: float) -> None:
    kept = 0
    while kept < min(most, rivals.count):
        _swap(rivals, kept, kept + int(rivals.gains[kept : rivals.count].argmax()))
        if _evidence(rivals, kept) < -drop or not rivals.squares[kept] or _is_twin(rivals, kept, kept):
            rivals.count -= 1
            _swap(rivals, kept, rivals.count)
        else:
            kept += 1
    rivals.count = kept


def searcher(view: Any, params: Effort, memory: Rivals, rng: Random, worlds: Worlds[Any]) -> Move:
    """Looks ahead, in any game and under any rule, for a better move than its base would make."""
    usual = _usual_move(view, worlds)
    _list_rivals(view, usual, memory)
    batch, left, turns = params.first * params.effort, params.budget * params.effort, params.turns
    while memory.count and left > 0:
        for _ in range(batch):
            _try_in_a_world(view, worlds, usual, memory, turns, params.edge, rng.below(_ANY_LUCK))
        left -= batch * (memory.count + 1)
        _keep_the_best(memory, max(int(memory.count * params.keep + 0.5), 1), params.drop)
        batch = min(2 * batch, max(left // (memory.count + 1), 1))
        turns += params.grow
        if memory.count == 1 and _evidence(memory, 0) > 3:
            break
    is_beaten = memory.count > 0 and _evidence(memory, 0) > params.sure
    return view.legal_move(memory.moves[0]) if is_beaten else usual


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
