"""Makes twins: two games of random play that part at one step, by one random number or by one move."""

import random
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ..core import streams
from ..core.game import Game
from ..core.harness import copy_of
from ..core.moves import Move
from ..core.state import State
from .sight import legal_moves

_LONGEST_WALK, _LONGEST_TWINS = 200, 30  # in moves


class Step(NamedTuple):
    before: State
    move: Move | None  # or else the deal
    after: State
    draws: list[object]  # the line that asked for each random number
    changed: int | None  # which of those came out otherwise


class Twins(NamedTuple):
    real: Step
    other: Step
    later: list[Step]  # of the real game
    seat: int  # that looks, and did not choose between them

    @property
    def after(self) -> tuple[State, State]:
        return self.real.after, self.other.after


class RandomPlay:
    """In plain Python, for about so many moves. A fault is left to those who can explain it."""

    def __init__(self, game: Game, blank: State, moves: int) -> None:
        self.game, self.moves_left, self.dice, self.blank = game, moves, random.Random(0), blank

    def make(self, state: State, move: Move | None) -> State:
        self.moves_left -= 1
        self.game.steps.step(state, move) if move else self.game.steps.begin(state, state.key)
        return state

    def take(self, before: State, move: Move | None, changed: int | None = None) -> Step:
        """A stream cannot be made to differ in one number alone. A tracer can, and in this thread only."""
        draws, mix, derive = list[object](), streams.mix.__code__, streams.derive.__code__

        def trace(frame: Any, event: str, _: object) -> None:
            if frame.f_code is mix and frame.f_back.f_code is not derive:
                if len(draws) == changed:
                    frame.f_locals["word"] ^= 1
                while frame.f_globals is vars(streams):
                    frame = frame.f_back
                draws.append((frame.f_code, frame.f_lineno))

        after = copy_of(before)
        sys.settrace(trace)
        try:
            return Step(before, move, self.make(after, move), draws, changed)
        finally:
            sys.settrace(None)

    def walks(self) -> Iterator[list[Step]]:
        while self.moves_left > 0:
            self.blank.key, walk = self.dice.getrandbits(60), []
            with suppress(Exception):
                walk.append(self.take(copy_of(self.blank), None))
                while not (state := walk[-1].after).is_over and len(walk) < _LONGEST_WALK:
                    walk.append(self.take(state, self.dice.choice(legal_moves(self.game, state))))
            yield walk

    def _twins(self, walk: list[Step], at: int, changed: int | None) -> Twins:
        """Raises if the step had no other move."""
        real = walk[at]
        move, seats = real.move, [*range(real.before.players)]
        if changed is None:
            move = self.dice.choice([one for one in legal_moves(self.game, real.before) if one != move])
            seats.remove(real.before.seat)
        other = self.take(real.before, move, changed)
        return Twins(real, other, walk[at + 1 : at + _LONGEST_TWINS], self.dice.choice(seats))

    def search(self, test: Callable[[Twins], list[str]], by_luck: bool = True) -> list[str]:
        """What a test finds in twins. Each kind of move, and each line that draws, has an equal share."""
        found = set[str]()
        for walk in self.walks():
            forks = defaultdict[object, list[tuple[int, int | None]]](list)
            for at, step in enumerate(walk):
                for number, line in enumerate(step.draws if by_luck else ()):
                    forks[line].append((at, number))
                if step.move:
                    forks[step.move.kind].append((at, None))
            for some in [*forks.values()] * (len(walk) // 4 + 1):
                with suppress(Exception):
                    if self.moves_left > 0 and (names := test(self._twins(walk, *self.dice.choice(some)))):
                        found.update(names)
                        self.moves_left //= 2  # enough to name the others
        return sorted(found)

    def played_on(self, twins: Twins) -> Iterator[tuple[State, State]]:
        """Both games after the same moves, until the round ends and its scores are told."""
        real, other = twins.after
        first = twins.real.before if twins.other.changed is None else real
        for step in twins.later:
            if not step.move or other.is_over or {real.round, other.round} != {first.round}:
                return
            yield real, other
            if self.game.steps.fault_of(other, step.move):
                return
            real, other = step.after, self.make(copy_of(other), step.move)
