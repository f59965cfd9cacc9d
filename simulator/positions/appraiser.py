"""Plays on from a position, in worlds that agree with what one seat knows."""

import ctypes
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine.compile.entries import appraisal_code, lister_code
from ..engine.core.harness import copy_of, harness_of, used_size
from ..engine.core.moves import Move, packed, unpacked
from ..engine.core.state import State
from ..engine.core.streams import derive
from ..engine.errors import InputError, StrategyError
from ..engine.loading.catalogue import installed_strategy
from ..engine.options import SLIP
from ..engine.play.batch import Setup, blank_state
from ..engine.play.lineup import Lineup
from ..engine.play.rule_faults import cause_of
from ..engine.players import appraisal, worlds
from ..engine.players.appraisal import END_ROUND, LONGEST_LINE, WITNESSES, WORLDS_AT_ONCE, Job
from ..engine.primitives.structs import address_of, call

Line = tuple[Move, ...]
_SEARCH_STEPS = 10_000_000
_FRESH_LUCK = 1 << 32  # more than any request has worlds


def with_good_players(setup: Setup) -> Setup:
    """The game's good player takes every seat, and keeps the seat's traits but for its slips."""
    name = setup.game.good_strategy
    good = installed_strategy(setup.game, name)
    players = (
        replace(one, label=name, strategy=good, traits={**one.traits, SLIP.name: 0}) for one in setup.players
    )
    return replace(setup, players=tuple(players))


@dataclass(frozen=True)
class Effort:
    """It is counted in moves, so that the same question gets the same answer. The clock is only a guard."""

    moves: float
    most_worlds: int = 40_000
    seconds: float = 10

    FEWEST = 16

    def worlds(self, moves_in_each: float) -> int:
        return int(min(self.moves / max(moves_in_each, 1), self.most_worlds))


class _Worker:
    def __init__(self, setup: Setup) -> None:
        self.game, state = setup.game, blank_state(setup)
        self._lineup, self.job = Lineup(setup.game, state, jit=True, usual=setup.is_usual), Job()
        seated = [setup.players[player].strategy for player in setup.seatings[0]]
        self.worlds = [self._lineup.seated_world(seated) for _ in range(WITNESSES + 1)]
        self._stack = ctypes.create_string_buffer(LONGEST_LINE * WITNESSES * used_size(state))
        self.job.worlds[:], self.job.stack = [*map(address_of, self.worlds)], address_of(self._stack)
        self.job.lister = 0 if setup.game.books else lister_code(setup.game)
        self._code = appraisal_code(setup.game.host)

    @property
    def moves_made(self) -> int:
        return sum(harness_of(world).world.moves for world in self.worlds)

    def pose(self, task: int, state: State, seat: int, lines: Sequence[Line]) -> None:
        job = self.job
        job.task, job.source, job.seat, job.line_count = task, address_of(state), seat, len(lines)
        for stored, line in zip(job.lines, lines, strict=False):
            stored.length, stored.moves[: len(line)] = len(line), [*map(packed, line)]

    def run(self) -> None:
        if call(self._code, address_of(self.job)):
            return
        self._lineup.imagine_plainly()  # only Python can say why
        try:
            appraisal.appraise(address_of(self.job))
            cause = "It happens only when compiled."
        except Exception as error:
            world = self._lineup.failed_world or self.worlds[0]
            cause = cause_of(self._lineup.error or error, self.game, world)
        raise StrategyError(f"A strategy or a rule failed in a game played on from this position. {cause}")

    def play(self, lucks: range) -> NDArray[np.float64]:
        self.job.luck, self.job.world_count = lucks.start, len(lucks)
        self.run()
        return np.ctypeslib.as_array(self.job.results)[: len(lucks), : self.job.line_count].copy()


class Appraiser:
    """The players of the setup's first seating play on. Each request meets fresh worlds."""

    def __init__(self, setup: Setup, jobs: int) -> None:
        for player in (one for one in setup.players if one.traits.get(SLIP.name)):
            raise InputError(f"{player.label} has a slip, but the players who play on never slip.")
        self.game, self.labels = setup.game, [setup.players[player].label for player in setup.seatings[0]]
        self._sides = setup.game.sides(setup.rules, len(self.labels))
        self._workers = [_Worker(setup) for _ in range(1 if setup.has_python else jobs)]
        self._luck = derive(setup.seed, 0) >> 2

    @property
    def assumption(self) -> str:
        """Who plays on."""
        first, *others = self.labels
        if {first} == {*others}:
            return f"everyone plays like {first}"
        rivals = others[0] if len({*others}) == 1 else f"{', '.join(others)}, in that order"
        return f"you play like {first}, and the other{'s' if others[1:] else ''} like {rivals}"

    def _fresh_luck(self) -> int:
        self._luck += _FRESH_LUCK
        return self._luck

    def _world(self, state: State, luck: int) -> State:
        world = self._workers[0].worlds[0]
        worlds.sample(world, state, state.seat, luck, False)
        return world

    def legal_moves(self, state: State) -> list[Move]:
        world = self._world(state, 0)
        count = appraisal.list_moves(world, self._workers[0].job.lister)
        return [*map(unpacked, harness_of(world).allowed.moves[:count])]

    def assumed_move(self, state: State) -> Move:
        return worlds.let_move(self._world(state, 0), 0)

    def after(self, state: State, move: Move, luck: int = 0) -> State:
        """In one of the worlds that the seat to move cannot tell apart."""
        world = self._world(state, luck)
        worlds.try_move(world, move)
        return copy_of(world)

    def sure_lines(self, state: State, moves: Sequence[Move], goal: int) -> tuple[dict[Move, Line], bool]:
        """For each move that has one, a way to the goal within the turn. Also whether it tried all."""
        if goal == END_ROUND and not state.is_match:
            return {}, True
        worker = self._workers[0]
        worker.pose(goal, state, state.seat, [(move,) for move in moves])
        worker.job.luck, worker.job.steps_left = self._fresh_luck(), _SEARCH_STEPS
        worker.run()
        lines = (tuple(map(unpacked, one.moves[: one.length])) for one in worker.job.lines[: len(moves)])
        return {line[0]: line for line in lines if line}, worker.job.steps_left > 0

    def _results(self, task: int, state: State, seat: int, lines: Sequence[Line], effort: Effort) -> Any:
        luck, deadline = self._fresh_luck(), time.monotonic() + effort.seconds
        for worker in self._workers:
            worker.pose(task, state, seat, lines)
        first, before = self._workers[0], self._workers[0].moves_made
        parts = [first.play(range(luck, luck + effort.FEWEST))]
        lucks = range(luck, luck + effort.worlds((first.moves_made - before) / effort.FEWEST))[
            effort.FEWEST :
        ]
        # Each worker takes every nth part, so the results do not depend on how many there are.
        waiting = [lucks[start : start + WORLDS_AT_ONCE] for start in range(0, len(lucks), WORLDS_AT_ONCE)]
        done: dict[int, Any] = {}

        def work(number: int) -> None:
            for part in range(number, len(waiting), len(self._workers)):
                if time.monotonic() < deadline:
                    done[part] = self._workers[number].play(waiting[part])

        with ThreadPoolExecutor(len(self._workers)) as pool:
            try:
                for future in [pool.submit(work, number) for number in range(len(self._workers))]:
                    while wait([future], 0.1).not_done:  # on Windows, Ctrl-C does not end a wait
                        pass
                    future.result()
            finally:
                deadline = 0  # so that Ctrl-C stops them
        return np.concatenate([*parts, *(done[part] for part in sorted(done))])

    def wins(self, state: State, seat: int, lines: Sequence[Line], effort: Effort) -> NDArray[np.float64]:
        """For each world, line and seat, its share of the win. Partners both have their side's."""
        winners = self._results(appraisal.PLAY_OUT, state, seat, lines, effort).astype(np.uint8)
        won = winners[:, :, None] >> np.arange(len(self._sides), dtype=np.uint8) & 1
        sides = won.sum(axis=2, keepdims=True) / self._sides.count(self._sides[0])
        return np.asarray(won / np.maximum(sides, 1))

    def values(self, state: State, lines: Sequence[Line], effort: Effort) -> NDArray[np.float64]:
        """For each world and line, the game's rough value a few turns on: less noisy, and less true."""
        return np.asarray(self._results(appraisal.ROLL_OUT, state, state.seat, lines, effort))
