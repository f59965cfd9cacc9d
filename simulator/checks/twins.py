"""Makes twins: two games of random play that part at one step, by a die, a move or the hidden cards."""

import random
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from traceback import walk_stack
from typing import Any, NamedTuple

from ..core import streams
from ..core.game import Game
from ..core.harness import copy_of
from ..core.state import Move, State
from .sight import (
    fields_apart,
    imagined,
    legal_moves,
)

_LONGEST_WALK, _LONGEST_TWINS = 200, 30  # in moves
_DRAWS_A_MOVE = 10  # that take as long
_SHARES_OF_CARDS = 8  # since most such twins are told apart at once


class Step(NamedTuple):
    before: State
    move: Move | None  # or else the deal
    after: State
    draws: list[object]  # the lines that asked for each random number
    changed: Sequence[int]  # which of those came out otherwise


Fork = Callable[[Step, int], Step]  # takes a step another way, for the seat that looks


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

    def __init__(self, game: Game, blank: State, moves: int, seed: str) -> None:
        self.game, self.moves_left, self.dice, self.blank = game, moves, random.Random(seed), blank

    def make(self, state: State, move: Move | None) -> State:
        self.moves_left -= 1
        self.game.steps.step(state, move) if move else self.game.steps.begin(state, state.key)
        return state

    def take(self, before: State, move: Move | None, changed: Sequence[int] = ()) -> Step:
        """A stream cannot be made to differ in one number alone. A tracer can, and in this thread only."""
        draws, mix, derive = list[object](), streams.mix.__code__, streams.derive.__code__

        def trace(frame: Any, event: str, _: object) -> None:
            if frame.f_code is mix and frame.f_back.f_code is not derive:
                if len(draws) in changed:
                    frame.f_locals["word"] ^= 1
                draws.append(tuple(line for _, line in walk_stack(frame)))

        after = copy_of(before)
        sys.settrace(trace)
        try:
            return Step(before, move, self.make(after, move), draws, changed)
        finally:
            sys.settrace(None)
            self.moves_left -= len(draws) // _DRAWS_A_MOVE

    def walks(self, longest: int = _LONGEST_WALK) -> Iterator[list[Step]]:
        while self.moves_left > 0:
            self.blank.key, walk = self.dice.getrandbits(60), []
            with suppress(Exception):
                walk.append(self.take(copy_of(self.blank), None))
                while not (state := walk[-1].after).is_over and len(walk) < longest:
                    walk.append(self.take(state, self.dice.choice(legal_moves(self.game, state))))
            yield walk

    def _may_copy_a_card(self, step: Step) -> bool:
        """Where the engine keeps the cards, and the step writes a field."""
        game = self.game
        return bool((game.zones or not game.file) and fields_apart(game, step.before, step.after))

    def by_move(self, real: Step, seat: int) -> Step:
        moves = [move for move in legal_moves(self.game, real.before) if move != real.move]
        return self.take(real.before, self.dice.choice(moves))

    def _by_die(self, line: object, real: Step, seat: int) -> Step:
        """Of the many numbers of a shuffle, halving finds one that changes a field."""
        numbers = [number for number, asker in enumerate(real.draws) if asker == line]
        self.dice.shuffle(numbers)
        while self._may_copy_a_card(real) and (half := len(numbers) // 2):
            other = self.take(real.before, real.move, numbers[:half])
            numbers = numbers[:half] if fields_apart(self.game, real.after, other.after) else numbers[half:]
        return self.take(real.before, real.move, numbers[:1])

    def _by_cards(self, real: Step, seat: int) -> Step:
        world = imagined(self.game, real.before, seat, self.dice.getrandbits(60))
        for luck in ("key", "cards", "lapses", "dice"):
            setattr(world, luck, getattr(real.before, luck))
        return real if real.move not in legal_moves(self.game, world) else self.take(world, real.move)

    def _forks(self, walk: list[Step], only_moves: bool) -> list[list[tuple[int, Fork]]]:
        """Where and how a game may go otherwise, for each kind of move and each line that draws."""
        forks = defaultdict[object, list[tuple[int, Fork]]](list)
        for at, step in enumerate(walk):
            for line in dict.fromkeys(() if only_moves else step.draws):
                forks[line].append((at, partial(self._by_die, line)))
            if step.move:
                forks[step.move.kind].append((at, self.by_move))
            if step.move and not only_moves and self._may_copy_a_card(step):
                for share in range(_SHARES_OF_CARDS):
                    forks["cards", share].append((at, self._by_cards))
        return [*forks.values()]

    def search(
        self, test: Callable[[Twins], list[str]], only_moves: bool = False, longest: int = _LONGEST_WALK
    ) -> list[str]:
        """What a test finds in twins."""
        found = set[str]()
        for walk in self.walks(longest):
            for at, fork in map(self.dice.choice, self._forks(walk, only_moves) * (len(walk) // 4 + 1)):
                real, later = walk[at], walk[at + 1 : at + _LONGEST_TWINS]
                chooser = real.before.seat if fork == self.by_move else None
                with suppress(Exception):  # there may also be no other move, or no other seat
                    seat = self.dice.choice([seat for seat in range(real.before.players) if seat != chooser])
                    if self.moves_left > 0 and (names := test(Twins(real, fork(real, seat), later, seat))):
                        found.update(names)
                        self.moves_left //= 2  # enough to name the others
        return sorted(found)

    def played_on(self, twins: Twins) -> Iterator[tuple[State, State]]:
        """Both games after the same moves, until the round ends and its scores are told."""
        real, other = twins.after
        first = real if twins.other.changed else twins.real.before
        for step in twins.later:
            if not step.move or other.is_over or {real.round, other.round} != {first.round}:
                return
            yield real, other
            if self.game.steps.fault_of(other, step.move):
                return
            real, other = step.after, self.make(copy_of(other), step.move)
