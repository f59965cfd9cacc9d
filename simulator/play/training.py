"""Trains a learner by self-play, on every core. The same seed gives the same weights on any machine."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import NamedTuple, NoReturn

import numpy as np

from ..compiler.cache import machine_code, model_code
from ..core.errors import StrategyError, log
from ..core.hook_files import RuleError
from ..core.primitives.structs import address_of, call
from ..players.learner import practice
from ..players.learner.crew import Crew, Worker, napper, work
from ..players.learner.mind import MIXING, SCORING, STEPS, VALUING, WIDE, Mind, Tally
from ..players.learner.practice import MINDS
from ..players.learner.strategy import standing_in, with_weights
from ..players.learner.weights import Schooled, Weights, blank_rows
from ..system.execution import usable_cores
from .batch import Batch, Player, Setup
from .faults import raise_any_fault, stuck_fault
from .lessons import Lesson
from .watch import Watched, decision_limit, play_watched

DECISIONS = 16_000_000  # at an effort of 1
_RATE, _LEAST_RATE = 1e-3, 0.05  # it falls through the second half, to this share
_FIRST_DARING, _LAST_DARING = 0.24, 0.04
_FIRST_LEAD, _LAST_LEAD = 2.0, 1.5  # what a usual lead in `standing` counts for, beside the result
_COST = 0.0005  # of a decision, in spreads of a game's worth
_SLOPPY_GAMES, _SLIP = 0.3, 0.3
_MEMORY = 0.98  # of the running means, from one update to the next
_EXAM_SHARE, _SHORTEST_EXAM = 0.012, 8  # of the updates
_WORTH_BEING_SHARP = 0.02  # in spreads of a game's worth
_LINE_SECONDS = 5
_DEALS_SEARCHED = 5000  # for a fault


class _Exam(NamedTuple):
    worth: float
    error: float  # its standard one
    unfinished: float


def _setup(lesson: Lesson, pupil: Player, rival: Player | None, seed: int) -> Setup:
    """Each seat has its turn at every place. No run has a negative seed, so none plays these deals."""
    seats = len(lesson.traits)
    sides = lesson.game.sides(lesson.rules, seats)
    players = (
        replace(rival, traits=dict(traits) | dict(rival.traits))
        if rival and side != sides[0]
        else replace(pupil, traits=dict(traits))
        for side, traits in zip(sides, lesson.seats, strict=True)
    )
    seatings = ((*range(first, seats), *range(first)) for first in range(seats))
    return Setup(lesson.game, lesson.rules, (*players,), (*seatings,), ~seed)


class Training:
    """For one table or for several. The options in which they differ are among its features."""

    def __init__(
        self, lessons: Sequence[Lesson], effort: float, seed: int, rival: Player | None, haste: float = 1
    ) -> None:
        self._game = game = lessons[0].game
        self.title = f"the learner to beat {rival.label}" if rival else f"the learner on {game.title}"
        varied = [name for name in lessons[0].rules if len({one.rules[name] for one in lessons}) > 1]
        self._weights = Weights(
            Schooled(game.title, lessons[0].code, [one.settings for one in lessons], varied)
        )
        self._course, self._squares = self._weights.course, blank_rows()
        self._course.squares, self._course.cost = self._squares.ctypes.data, _COST * haste
        self._start_at_random(seed)
        self._updates, self._done = math.ceil(effort * DECISIONS / (MINDS * STEPS)), 0
        self._rate = _RATE / max(effort, 1)  # or a long training drifts, and ends weaker than a short one
        pupil = Player("learner", with_weights(game, self._weights), {})
        setups = [_setup(lesson, pupil, rival, seed) for lesson in lessons]
        self._seated = [
            self._seat(setups[at % len(setups)], pupil, at) for at in range(max(len(setups), MINDS))
        ]
        self._has_others = not rival and any(len(lesson.traits) > 1 for lesson in lessons)
        practiser = practice.practiser(game.base.state_type, standing_in(game.base))
        self._practise = machine_code(practiser, "the learner's practice")
        self._work = machine_code(work, "the learner's update")
        self._sums, self._now = dict.fromkeys(Tally.fields, 0.0), self._seated[:MINDS]
        self._jobs, self.is_abandoned = 1, False

    def _start_at_random(self, seed: int) -> None:
        rows = self._weights.rows
        bits = np.random.PCG64(seed).random_raw(rows[WIDE:].shape)  # NumPy never changes its raw streams
        rows[WIDE:] = (bits >> 40) * (0.2 / 2**24) - 0.1
        rows[MIXING : SCORING + 1] *= 1.5
        rows[VALUING : VALUING + WIDE] = 0

    @staticmethod
    def _seat(setup: Setup, pupil: Player, number: int) -> tuple[Batch, Mind]:
        batch = Batch(setup, range(0))
        batch.harness.deal, batch.harness.world.model = number << 40, model_code(setup.game, setup.is_usual)
        mind = batch.seats.minds[pupil.strategy.key]
        mind.is_training, mind.state, batch.state.is_over = True, address_of(batch.state), True
        return batch, mind

    def _take_sums(self, memory: float) -> None:
        tallies = np.frombuffer(b"".join(bytes(mind.tally) for _, mind in self._now)).reshape(MINDS, -1)
        for name, new in zip(self._sums, tallies.T.tolist(), strict=True):
            self._sums[name] = memory * self._sums[name] + math.fsum(new)

    def _mean(self, name: str, of: str = "results") -> float:
        return self._sums[name] / max(self._sums[of], 1e-9)

    @property
    def _spread(self) -> float:
        """Of a game's worth. It has a floor, since at first every game may be lost."""
        variance = self._mean("worth_squared") - self._mean("worth") * self._mean("worth")
        return math.sqrt(max(variance, 1e-6 if self._game.has_payoff else 0.01))

    def _plan(self) -> None:
        course, left = self._course, 1 - self.progress
        course.rate = self._rate * min(1, max(_LEAST_RATE, 2 * left))
        course.daring = _LAST_DARING + (_FIRST_DARING - _LAST_DARING) * left
        course.per_surprise = 1 / max(self._mean("surprise", "steps"), 0.01) if self._done else 1
        if self._sums["results"] > MINDS:
            course.middle, course.per_worth = self._mean("worth"), 1 / self._spread
            lead = _LAST_LEAD + (_FIRST_LEAD - _LAST_LEAD) * left
            course.per_lead = lead / max(math.sqrt(self._mean("lead_squared")), 1)

    def _after_learning(self) -> None:
        self._take_sums(_MEMORY)
        self._done += 1
        self._plan()

    @property
    def progress(self) -> float:
        return self._done / self._updates

    def _stop_if_abandoned(self) -> None:
        if self.is_abandoned:
            raise InterruptedError

    def _explain(self, setup: Setup) -> NoReturn:
        """Its weights have changed during the game that failed, so the fault is looked for in others."""
        batch = Batch(setup, range(_DEALS_SEARCHED))
        try:
            if stuck := play_watched(batch, decision_limit()):
                raise stuck_fault(batch, stuck)
            raise_any_fault(batch)
        except StrategyError as fault:
            kind = RuleError if isinstance(fault, RuleError) else StrategyError  # with no game to replay
            raise kind(f"{fault}\nThis was while the learner was training.") from None
        raise StrategyError(
            f"A rule of {self._game.title} failed or never ended while the learner was training, "
            "in a game that cannot be found again. `cardsim check` may find it."
        )

    def _play(self, stretches: int, after_each: Callable[[], None]) -> None:
        """One thread leads, and calls `after_each`. The rest help it, in compiled code alone."""
        crew = Crew()
        crew.practise, crew.nap, crew.learns = self._practise, napper(), self._course.rate > 0

        def join_in(leads: bool) -> int:
            worker = Worker()
            worker.crew, worker.leads = address_of(crew), leads
            return call(self._work, address_of(worker))

        def lead() -> bool:
            """False after a fault."""
            for turn in range(MINDS, MINDS * (stretches + 1), MINDS):
                crew.minds[:] = [address_of(mind) for _, mind in self._now]
                if not join_in(True):
                    return False
                after_each()
                self._now = [self._seated[(turn + at) % len(self._seated)] for at in range(MINDS)]
            return True

        def moves_made() -> object:
            return [(batch.harness.deal, batch.state.moves_made) for batch, _ in self._now]

        try:
            for _ in range(self._jobs - 1):
                Watched(partial(join_in, False))
            leader = Watched(lead, moves_made)
            has_ended = leader.ends(each_tick=self._stop_if_abandoned)
        finally:
            crew.is_dismissed = True
        if leader.error:
            raise leader.error
        if not (has_ended and leader.result):
            self._explain(self._now[int(np.argmax(crew.is_unfinished))][0].setup)

    def _exam(self, is_sharp: bool, slip: float | None = None) -> _Exam:
        """Of all its seats, or with `slip` of one that is sloppy among the rest."""
        self._course.rate, self._course.sloppy_games, self._course.slip = 0, slip is not None, slip or 0
        self._sums = dict.fromkeys(self._sums, 0.0)
        self._course.is_sharp = is_sharp
        for batch, _ in self._seated:
            batch.state.is_over = True
        self._play(max(int(_EXAM_SHARE * self._updates), _SHORTEST_EXAM), partial(self._take_sums, 1))
        worth, results = ("worth", "results") if slip is None else ("sloppy_worth", "sloppy_results")
        error = self._spread / math.sqrt(max(self._sums[results], 1e-9))
        unfinished = self._mean("unfinished") if self._sums["results"] else 1.0
        return _Exam(self._mean(worth, results), error, unfinished)

    def _examine(self) -> None:
        """It draws its moves, as bluffing needs, unless always making the likeliest may well gain."""
        about, usual = self._weights.about, self._exam(is_sharp=False)
        one_sharp, all_sharp = self._exam(is_sharp=False, slip=0), self._exam(is_sharp=True)
        gains = one_sharp.worth + 2 * one_sharp.error > usual.worth + _WORTH_BEING_SHARP * self._spread
        about.is_sharp = gains and all_sharp.unfinished <= usual.unfinished + 0.01
        usual, at_random = all_sharp if about.is_sharp else usual, self._exam(about.is_sharp, slip=1)
        about.beats_random = usual.worth - at_random.worth > 2 * math.hypot(usual.error, at_random.error)
        about.unfinished = usual.unfinished

    def run(self, jobs: int) -> Weights:
        course, about = self._course, self._weights.about
        self._jobs = math.ceil(MINDS / math.ceil(MINDS / jobs))  # five would be no quicker than four
        course.sloppy_games, course.slip = _SLOPPY_GAMES * self._has_others, _SLIP
        self._plan()
        self._play(self._updates, self._after_learning)
        self._examine()
        about.decisions = self._updates * MINDS * STEPS
        about.scales = [course.middle, course.per_worth, course.per_lead]
        self._seated = self._now = []  # they take far more memory than the weights
        return self._weights


def train(trainings: Sequence[Training], jobs: int = 0) -> list[Weights]:
    """Side by side where there are several, since one waits for all its threads at each update."""
    jobs = jobs or usable_cores()
    at_once, times = min(jobs, len(trainings)), f", {len(trainings)} times" * (len(trainings) > 1)
    with ThreadPoolExecutor(at_once) as pool:
        try:
            futures = [pool.submit(one.run, jobs // at_once) for one in trainings]
            while (state := wait(futures, _LINE_SECONDS, FIRST_EXCEPTION)).not_done:
                for future in state.done:
                    future.result()
                share = fmean(one.progress for one in trainings)
                log.info(f"Training {trainings[0].title}{times}: {share:.0%}")
            return [future.result() for future in futures]
        finally:
            for one in trainings:
                one.is_abandoned = True
