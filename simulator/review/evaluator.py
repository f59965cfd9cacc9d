"""Plays on from a position, in worlds that agree with what one seat knows."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import mean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reports.stats.intervals import Confidence, Estimate, Sample

from ..core.harness import copy_of, harness_of
from ..core.moves import Move, unpacked
from ..core.options import SLIP
from ..core.primitives.structs import address_of
from ..core.state import State
from ..core.streams import derive
from ..core.view import list_moves
from ..loading.strategies import installed_strategy
from ..play.batch import Setup
from ..players import worlds
from ..system.execution import usable_cores
from . import rollouts
from .rollouts import END_ROUND, PLAYED, WORLDS_AT_ONCE
from .worker import Line, Worker

_SEARCH_STEPS = 10_000_000
_WAITING_STEPS = 2000  # each may play the others' turns
_FRESH_LUCK = 1 << 32  # more than any request has worlds
_ALWAYS_AFFORDED = 4  # a player who is this much slower at most doubles an interval


def with_good_players(setup: Setup, slowest: float = 0) -> Setup:
    """The strongest player that is quick enough takes every seat, and keeps its traits but for its slips.

    `slowest` is how many times longer than the game's good player it may take over a move.
    """
    quick = (name for name, cost in setup.game.experts.items() if cost <= max(slowest, _ALWAYS_AFFORDED))
    name = next(quick, setup.game.good_strategy)
    good = installed_strategy(setup.game, name)
    players = (
        replace(one, label=name, strategy=good, traits={**one.traits, SLIP.name: 0}) for one in setup.players
    )
    return replace(setup, players=tuple(players))


@dataclass(frozen=True)
class MoveBudget:
    """In moves of the good player, so that the same question gets the same answer. The clock is a guard."""

    moves: float
    most_worlds: int = 40_000
    seconds: float = 10

    FEWEST = 16

    def worlds(self, moves_in_each: float) -> int:
        return int(min(self.moves / max(moves_in_each, 1), self.most_worlds))


def _sampled(worker: Worker, state: State, luck: int = 0) -> State:
    worlds.sample(worker.worlds[PLAYED], state, state.seat, luck, False)
    return worker.worlds[PLAYED]


class Evaluator:
    """The players of the setup's first seating play on. Each request meets fresh worlds."""

    def __init__(self, setup: Setup, jobs: int | None = None, me: int = 0) -> None:
        seated = [setup.players[player] for player in setup.seatings[0]]
        self.game, self.labels, self._me = setup.game, [one.label for one in seated], me
        self._sides = setup.game.sides(setup.rules, len(self.labels))
        self._cost = mean(self.game.experts.get(one.strategy.name, 1) for one in seated)
        self._workers = [Worker(setup) for _ in range(1 if setup.has_python else jobs or usable_cores())]
        self._luck = derive(setup.seed, 0) >> 2

    @property
    def assumption(self) -> str:
        """Who plays on."""
        first, *others = self.labels[self._me :] + self.labels[: self._me]
        if {first} == {*others}:
            return f"everyone plays like {first}"
        rivals = others[0] if len({*others}) == 1 else f"{', '.join(others)}, in that order"
        return f"you play like {first}, and the other{'s' if others[1:] else ''} like {rivals}"

    @property
    def moves_made(self) -> int:
        """In all the games that it has imagined, as `MoveBudget` counts them."""
        return int(self._cost * sum(worker.moves_made for worker in self._workers))

    def _fresh_luck(self) -> int:
        self._luck += _FRESH_LUCK
        return self._luck

    def legal_moves(self, state: State) -> list[Move]:
        def listed(worker: Worker) -> list[Move]:
            harness = harness_of(world := _sampled(worker, state))
            return [*map(unpacked, harness.allowed.moves[: list_moves(harness, address_of(world))])]

        return self._workers[0].do(listed)

    def assumed_move(self, state: State) -> Move:
        return self._workers[0].do(lambda worker: worlds.let_move(_sampled(worker, state), 0))

    def after(self, state: State, *line: Move, luck: int = 0) -> State:
        """In one of the worlds that the seat to move cannot tell apart."""

        def follow(worker: Worker) -> State:
            world = _sampled(worker, state, luck)
            for move in line:
                if not world.is_over:
                    worlds.try_move(world, move)
            return copy_of(world)

        return self._workers[0].do(follow)

    def proposal(self, state: State, move: Move) -> dict[str, str]:
        narrator = self.game.narrator(state, self.labels)
        return {"move": narrator.call(move), "text": narrator.proposal(move)}

    def _search(self, state: State, moves: Sequence[Move], goal: int, waits: bool) -> dict[Move, Line]:
        worker = self._workers[0]
        worker.pose(goal, state, state.seat, [(move,) for move in moves])
        job = worker.job
        job.luck, job.waits = self._fresh_luck(), waits
        job.steps_left = _WAITING_STEPS if waits else _SEARCH_STEPS
        worker.do(Worker.run)
        lines = (tuple(map(unpacked, one.moves[: one.length])) for one in job.lines[: len(moves)])
        return {line[0]: line for line in lines if line}

    def sure_lines(self, state: State, moves: Sequence[Move], goal: int) -> tuple[dict[Move, Line], bool]:
        """For each move that has one, a turn that reaches the goal, at once or after the others' last turns.

        Also whether it tried all of the first kind.
        """
        if not moves or (goal == END_ROUND and not state.is_match):
            return {}, True
        found = self._search(state, moves, goal, waits=False)
        is_whole, others = self._workers[0].job.steps_left > 0, [move for move in moves if move not in found]
        return found | self._search(state, others, goal, waits=True), is_whole

    def _first_worlds(self, task: int, state: State, seat: int, lines: Sequence[Line], luck: int) -> Any:
        """Their results, and what each took, in moves of the good player."""
        first, before = self._workers[0], self.moves_made
        first.pose(task, state, seat, lines)
        results = first.do(lambda worker: worker.play(range(luck, luck + MoveBudget.FEWEST)))
        return results, (self.moves_made - before) / MoveBudget.FEWEST

    def game_cost(self, state: State) -> float:
        """What it takes to play on to the end, as `MoveBudget` counts it."""
        return float(self._first_worlds(rollouts.PLAY_OUT, state, state.seat, [()], 0)[1])

    def _results(self, task: int, state: State, seat: int, lines: Sequence[Line], budget: MoveBudget) -> Any:
        luck, deadline = self._fresh_luck(), time.monotonic() + budget.seconds
        first, cost = self._first_worlds(task, state, seat, lines, luck)
        lucks = range(luck, luck + budget.worlds(cost))[budget.FEWEST :]
        # Each worker takes every nth part, so the results do not depend on how many there are.
        waiting = [lucks[start : start + WORLDS_AT_ONCE] for start in range(0, len(lucks), WORLDS_AT_ONCE)]
        done: dict[int, Any] = {}

        def work(number: int, worker: Worker) -> None:
            worker.pose(task, state, seat, lines)
            for part in range(number, len(waiting), len(self._workers)):
                if time.monotonic() < deadline:
                    done[part] = worker.play(waiting[part])

        try:
            tasks = [worker.start(partial(work, number)) for number, worker in enumerate(self._workers)]
            for worker, started in zip(self._workers, tasks, strict=True):
                worker.finish(started)
        finally:
            deadline = 0  # so that Ctrl-C or a fault stops them all
        return np.concatenate([first, *(done[part] for part in sorted(done))])

    def wins(self, state: State, seat: int, lines: Sequence[Line], budget: MoveBudget) -> NDArray[np.float64]:
        """For each world, line and seat, its share of the win. Partners both have their side's."""
        winners = self._results(rollouts.PLAY_OUT, state, seat, lines, budget).astype(np.uint8)
        won = winners[:, :, None] >> np.arange(len(self._sides), dtype=np.uint8) & 1
        sides = won.sum(axis=2, keepdims=True) / self._sides.count(self._sides[0])
        return np.asarray(won / np.maximum(sides, 1))

    def values(self, state: State, lines: Sequence[Line], budget: MoveBudget) -> NDArray[np.float64]:
        """For each world and line, the game's rough value a few turns on: less noisy, and less true."""
        return np.asarray(self._results(rollouts.ROLL_OUT, state, state.seat, lines, budget))


def chance(wins: NDArray[np.float64]) -> Estimate:
    """Imagined games are independent of each other, as a run's deals are."""

    return Confidence().estimate(Sample.of_share(float(wins.mean()), len(wins)))


def gain(wins: NDArray[np.float64], other: NDArray[np.float64], family: int = 1) -> Estimate:
    """Over the same worlds."""
    more = wins - other
    return Confidence().estimate(Sample(float(more.mean()), float(more.var()), len(more), -1, 1), family)
