"""Plays on from a position, in worlds that agree with what one seat knows, and chooses who plays there."""

import ctypes
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import mean
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from reports.stats.results import MOST_UNFINISHED

from ..checks.leaks import refuse_looking_ahead
from ..compiler.cache import machine_code
from ..core.errors import StrategyError, warn_once
from ..core.harness import LEGAL, copy_of, harness_of, used_size
from ..core.hook_files import RuleError
from ..core.options import SLIP
from ..core.primitives.structs import address_of, call, copy_bytes, size_of
from ..core.state import Move, State, packed, unpacked
from ..core.streams import derive
from ..core.view import LIST_MOVES, ask_referee
from ..loading.strategies import LEARNER, installed_strategy
from ..play.batch import Player, Setup, blank_state
from ..play.faults import blame, cause_of, endless, illegal_move, too_slow
from ..play.learners import no_better_than_random, train_learners
from ..play.seats import Seats
from ..play.watch import Watched
from ..players import worlds
from ..players.learner.strategy import Learner, learner_of
from ..players.strategy import Strategy
from ..players.worlds import ImaginedFault
from ..studies.study import needs_learner, preset_effort
from ..system.execution import usable_cores
from . import rollouts
from .results import Results, measure_of
from .rollouts import LONGEST_LINE, PLAYED, WIN, WITNESSES, WORLDS_AT_ONCE, Ending, RolloutJob

T = TypeVar("T")
Line = tuple[Move, ...]
_IMAGINED = "It was in a game played on from the position"
_SEARCH_STEPS = 10_000_000
_WAITING_STEPS = 2000  # each may play the others' turns
_FRESH_LUCK = 1 << 32  # more than any request has worlds
_LEARNERS_COST = 20  # of a move, beside the good player's
_ALWAYS_AFFORDED = 4  # a player who is this much slower at most doubles an interval


@dataclass(frozen=True)
class MoveBudget:
    """In moves of the good player, so that the same question gets the same answer. The clock is a guard."""

    moves: float
    most_worlds: int = 40_000
    seconds: float = 10

    FEWEST = 16

    def worlds(self, moves_in_each: float) -> int:
        return int(min(self.moves / max(moves_in_each, 1), self.most_worlds))


class _Worker:
    """One thread's imagined worlds. All that users' code does there is watched, as it is in a run."""

    _last_work: "Callable[[_Worker], Any]"  # to do again in Python, if it fails

    def __init__(self, setup: Setup) -> None:
        self._setup, state = setup, blank_state(setup)
        train_learners(setup)
        self._seats, self.job = Seats(setup.lesson, state, jit=True), RolloutJob()
        self._source = state  # of the job. A thread that is left behind may still read it
        seated = [setup.players[player].strategy for player in setup.seatings[0]]
        self.worlds = [self._seats.seated_world(seated) for _ in range(PLAYED + 1)]
        self._stack = ctypes.create_string_buffer(LONGEST_LINE * WITNESSES * used_size(state))
        self._furnish_job()
        self._code = machine_code(rollouts.do_request, "the evaluator of positions")

    def _furnish_job(self) -> None:
        self.job.worlds[:], self.job.stack = [*map(address_of, self.worlds)], address_of(self._stack)

    @property
    def moves_made(self) -> int:
        return sum(harness_of(world).world.moves for world in self.worlds)

    def sampled(self, state: State, luck: int = 0) -> State:
        worlds.sample(self.worlds[PLAYED], state, state.seat, luck, False)
        return self.worlds[PLAYED]

    def pose(self, task: int, state: State, seat: int, lines: Sequence[Line]) -> None:
        job, self._source = self.job, state
        job.task, job.source, job.seat, job.line_count = task, address_of(state), seat, len(lines)
        job.done = 0
        for stored, line in zip(job.lines, lines, strict=False):
            stored.length, stored.moves[: len(line)] = len(line), [*map(packed, line)]

    def run(self) -> None:
        self._last_work = lambda spare: rollouts.do_request(address_of(spare.job))
        if not call(self._code, address_of(self.job)):
            raise ImaginedFault("a rule or a strategy raised an exception")

    def play(self, lucks: range) -> NDArray[Any]:
        self.job.luck, self.job.world_count, self.job.done = lucks.start, len(lucks), 0
        self.run()
        results: Any = self.job.results
        endings = np.frombuffer(results, np.dtype(Ending)).reshape(WORLDS_AT_ONCE, -1)
        return endings[: len(lucks), : self.job.line_count].copy()

    def _attempt(self, work: "Callable[[_Worker], T]") -> T:
        self._last_work = work
        harness_of(self.worlds[PLAYED]).fault = LEGAL
        return work(self)

    def _exactly(self, work: "Callable[[_Worker], T]") -> T:
        """A user's compiled strategy raises at what only its Python can do."""
        try:
            return self._attempt(work)
        except ImaginedFault:
            if not self._seats.may_stop:
                raise
        with self._seats.careful():
            return self._attempt(work)

    def start(self, work: "Callable[[_Worker], T]") -> Watched[T]:
        return Watched(lambda: self._exactly(work), lambda: (self.moves_made, self.worlds[PLAYED].moves_made))

    def finish(self, task: Watched[T]) -> T:
        """Raises `StrategyError` if a strategy or a rule fails, or never returns."""
        if not task.ends():
            raise self._stuck(task)
        if task.error:
            raise self._fault()
        return task.result

    def do(self, work: "Callable[[_Worker], T]") -> T:
        return self.finish(self.start(work))

    def _again_in_python(self) -> "tuple[_Worker, Watched[Any]]":
        """From the game that it has come to. Only Python can say at which line that goes wrong."""
        spare = _Worker(self._setup)
        spare._seats.imagine_plainly()
        for world in spare.worlds if self._setup.game.files else ():  # the usual referee keeps no exception
            harness_of(world).referee = spare._seats.callback(self._setup.game.kernel)
        copy_bytes(address_of(spare.job), address_of(self.job), size_of(RolloutJob))
        spare._furnish_job()
        spare._source = self._source
        return spare, spare.start(self._last_work)

    def _blame_player(self, where: str | None, what: str) -> StrategyError:
        world = self.worlds[PLAYED]
        player = self._setup.players[self._setup.seatings[0][world.seat]]
        return StrategyError(blame(player, what, where, _IMAGINED, self._setup.game, world))

    def _stuck(self, task: Watched[Any]) -> StrategyError:
        where = task.stop()
        if self._setup.game.files and not where:
            _, again = self._again_in_python()
            if not again.ends() and (line := again.stop()):
                return RuleError(f"{endless(line)}\n{_IMAGINED}.")
        return self._blame_player(where, too_slow())

    def _fault(self) -> StrategyError:
        game, world = self._setup.game, self.worlds[PLAYED]
        if harness_of(world).fault > 0 and not self._seats.error:
            return self._blame_player(None, illegal_move(game, world))
        failed, error = self, self._seats.error
        if not error:
            failed, again = self._again_in_python()
            error = (failed._seats.error or again.error) if again.ends() else None
        if not error:
            what = "A strategy or a rule raised an exception when compiled, but not as plain Python"
            return StrategyError(f"{what}.\n{_IMAGINED}.")
        cause = cause_of(error, game, failed._seats.failed_world or failed.worlds[0])
        return StrategyError(f"{cause}\n{_IMAGINED}.")


class Evaluator:
    """The players of the setup's first seating play on. Each request meets fresh worlds."""

    def __init__(self, setup: Setup, jobs: int | None = None, me: int = 0) -> None:
        refuse_looking_ahead(setup)
        seated = [setup.players[player] for player in setup.seatings[0]]
        self.game, self.labels, self._me = setup.game, [one.label for one in seated], me
        self.measure = measure_of(self.game, len(seated))
        self._sides = np.array(self.game.sides(setup.rules, len(seated)))
        costs = {LEARNER: _LEARNERS_COST, **self.game.experts}
        self._cost = mean(costs.get(one.strategy.name, 1) for one in seated)
        self._workers = [_Worker(setup) for _ in range(1 if setup.has_python else jobs or usable_cores())]
        self._luck = derive(setup.seed, 0) >> 2

    @property
    def assumption(self) -> str:
        """Who plays on."""
        first, *others = self.labels[self._me :] + self.labels[: self._me]
        if not others:
            return f"you play like {first}"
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
        def listed(worker: _Worker) -> list[Move]:
            harness = harness_of(world := worker.sampled(state))
            count = ask_referee(harness, address_of(world), LIST_MOVES)
            return [*map(unpacked, harness.allowed.moves[:count])]

        return self._workers[0].do(listed)

    def assumed_move(self, state: State) -> Move:
        return self._workers[0].do(lambda worker: worlds.let_move(worker.sampled(state), 0))

    def after(self, state: State, *line: Move, luck: int = 0) -> State:
        """In one of the worlds that the seat to move cannot tell apart."""

        def follow(worker: _Worker) -> State:
            world = worker.sampled(state, luck)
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
        worker.do(_Worker.run)
        lines = (tuple(map(unpacked, one.moves[: one.length])) for one in job.lines[: len(moves)])
        return {line[0]: line for line in lines if line}

    def sure_lines(self, state: State, moves: Sequence[Move], goal: int) -> tuple[dict[Move, Line], bool]:
        """For each move that has one, a turn that reaches the goal, at once or after the others' last turns.

        Also whether it tried all of the first kind. Where there is a payoff, a mere win is no goal.
        """
        if not moves or (self.game.has_payoff if goal == WIN else not state.is_match):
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

        def work(number: int, worker: _Worker) -> None:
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

    def results_of(self, worths: NDArray[np.float64], drawn: NDArray[np.bool_]) -> list[Results]:
        """Each seat's, from the game's worth to each in each world. Partners add up their shares of a win."""
        if not (self.game.has_payoff or self.game.together):
            worths = (worths @ (self._sides[:, None] == self._sides)).round(12)
        return [Results(own, drawn, self.game.has_payoff) for own in worths.T]

    def play_out(
        self, state: State, seat: int, lines: Sequence[Line], budget: MoveBudget
    ) -> list[list[Results]]:
        """For each line and seat, in worlds that rest on what `seat` knows."""
        endings = self._results(rollouts.PLAY_OUT, state, seat, lines, budget).T
        return [self.results_of(one["worths"][:, : state.players], one["is_drawn"]) for one in endings]

    def values(self, state: State, lines: Sequence[Line], budget: MoveBudget) -> NDArray[np.float64]:
        """For each world and line, the game's rough value a few turns on: less noisy, and less true."""
        endings = self._results(rollouts.ROLL_OUT, state, state.seat, lines, budget)
        return np.asarray(endings["worths"][:, :, state.seat])


def _seating(setup: Setup, name: str, good: Strategy) -> Setup:
    """It takes every seat, and keeps each one's traits but for its slips."""
    players = (Player(name, good, {**one.traits, SLIP.name: 0}) for one in setup.players)
    return replace(setup, players=tuple(players))


def with_learners(setup: Setup, may_train: bool = True) -> Setup | None:
    """None if the built-ins know these rules, or if no learner does. One that has a seat serves as it is."""
    game, effort = setup.game, preset_effort()
    if not needs_learner(game) or not (game.file or game.house_changes(setup.rules, setup.traits_in(0))):
        return None
    strategies = (one.strategy for one in setup.players if not one.strategy.values.get("best_reply"))
    learner: Strategy | None = next((one for one in strategies if isinstance(one, Learner)), None)
    if not learner:
        if effort == 0 or not may_train:
            return None
        learner = learner_of(game.base).using({"effort": effort or 1})
        setup = replace(setup, learned_with="", trainings=0)
    train_learners(setup := _seating(setup, LEARNER, learner))
    trainings = setup.lesson.weights(cast(Learner, learner))
    if any(no_better_than_random(setup)) or mean(one.about.unfinished for one in trainings) > MOST_UNFINISHED:
        warn_once(f"The learner has not learned these rules, so {game.good_strategy} plays in its place.")
        return None
    return setup


def with_good_players(setup: Setup, slowest: float = 0, may_train: bool = True) -> Setup:
    """Under users' rules, learners. Otherwise the strongest built-in that is quick enough.

    `slowest` is how many times longer than the game's good player it may take over a move.
    """
    quick = (name for name, cost in setup.game.experts.items() if cost <= max(slowest, _ALWAYS_AFFORDED))
    name = next(quick, setup.game.good_strategy)
    return with_learners(setup, may_train) or _seating(setup, name, installed_strategy(setup.game, name))
