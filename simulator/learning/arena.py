"""Many games at one table, which wait for their learners' actions. Every environment wraps one."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..engine.core.harness import copy_of
from ..engine.errors import CardsimError, InputError
from ..engine.play.batch import Batch, Setup
from ..engine.play.drawing import position
from ..planning.games import Files
from ..planning.plan import make_plan
from ..planning.study import parse_study
from ..planning.values import parse_seed
from ..runs.preflight import prepare
from ..runs.setups import setup_of
from .kernel import MOST_DEALS_SKIPPED, STEP, Slot, locker_size
from .layout import layout_of
from .observing import Decision, address_of_array

LEARNER = "learner"
MOST_BYTES = 8 * 10**9


def results_of(winners: NDArray[Any], seats: NDArray[Any]) -> NDArray[np.int8]:
    """1 for a win, alone or shared; -1 if only others won; 0 if nobody has."""
    return np.asarray(2 * (winners >> seats & 1) - (winners != 0), np.int8)


def learners_setup(
    game: str | Path,
    players: int | None,
    rules: Mapping[str, object] | None,
    with_: Files,
    opponents: Sequence[object],
) -> Setup:
    """The learner is its first player, and has a seating for each seat. Its strategy is never asked."""
    asked = {"game": game, "players": players, "rules": rules, "with": with_, "seats": "fixed"}
    plan = make_plan(parse_study(asked | {"strategies": [f"{LEARNER}=random", *opponents]}))
    [table] = plan.tables
    [order] = table.seatings
    sources = dict.fromkeys(plan.sources[one.source] for one in table.entrants[1:])
    prepare(plan.study.game, [*sources], plan.tables, jit=True)
    seatings = tuple(order[-seat:] + order[:-seat] for seat in range(len(order) if opponents else 1))
    return replace(setup_of(plan.study.game, table, plan.sources, 0), seatings=seatings)


class Arena:
    """Game number `slot` plays the deals `slot`, `slot + size` and so on, whatever the others do."""

    def __init__(self, setup: Setup, size: int) -> None:
        self._batch = batch = Batch(setup, range(0), lambda player: player is not setup.players[0])
        self.players = batch.state.players
        for agent in batch.harness.agents[: setup.seatings[0].count(0)]:
            agent.decide, agent.slip, agent.is_built_in = 0, 0, False
        self.layout = layout = layout_of(setup.game.view_type(batch.state))

        locker = locker_size(batch.harness, self.players)
        if size * locker > MOST_BYTES:
            raise InputError(
                f"Each game takes {locker:,} bytes with its players' memories, "
                f"so the batch may be at most {MOST_BYTES // locker:,}."
            )
        self._lockers = np.zeros((size, locker), np.uint8)
        self.slots = np.zeros(size, np.dtype(Slot))
        self.masks = np.zeros((size, len(layout.action_names)), np.int8)
        self._job = job = layout.new_job(STEP)
        job.lockers, job.locker_size, job.slot_count = self._lockers.ctypes.data, locker, size
        job.rows, job.masks = self.slots.ctypes.data, self.masks.ctypes.data
        self._has_started = self._is_broken = False

    def __reduce__(self) -> NoReturn:
        raise CardsimError("An environment cannot be copied or pickled. Call simulator.env for another.")

    def reset(self, seed: int | None) -> NDArray[np.float32]:
        """Starts each game's next deal, or with a seed its first. Gives the observations."""
        if seed is not None or not self._has_started:
            self._batch.harness.seed = secrets.randbits(63) if seed is None else parse_seed(seed)
            self.slots["deal"] = np.arange(-len(self.slots), 0)
        self.slots["is_over"] = self._has_started = True
        return self._play()

    def step(self, actions: ArrayLike) -> NDArray[np.float32]:
        """A game that was over starts its next deal. If any other's action is illegal, none is made."""
        if not self._has_started:
            raise InputError("Call reset() before the first step().")
        given = np.asarray(actions)
        if given.shape != self.slots.shape or given.dtype.kind not in "iu":
            raise InputError(
                f"step() takes a whole number for each of {len(self.slots):,} games, "
                f"not {given.dtype} of shape {given.shape}."
            )
        self.slots["action"] = given
        return self._play()

    def step_alone(self, action: Any) -> NDArray[np.float32]:
        """For an arena of one game, which starts again only when it is reset."""
        if self.slots["is_over"][0]:
            raise InputError("The game is over. Call reset() for the next.")
        given = np.asarray(action)
        if given.ndim or given.dtype.kind not in "iu":
            raise self.layout.illegal(repr(action), self.masks[0])
        observation: NDArray[np.float32] = self.step(given[None])[0]
        return observation

    def _play(self) -> NDArray[np.float32]:
        if self._is_broken:
            raise CardsimError("A fault has stopped this environment. Call simulator.env for another.")
        job, size = self._job, len(self.slots)
        observations = np.empty((size, job.feature_count), np.float32)
        job.at, job.end, job.refused, job.observations = 0, size, 0, address_of_array(observations)
        self._is_broken = True
        self.layout.machine.play(job, self._batch)
        self.layout.refuse_unnumbered(job)
        if job.is_hopeless:
            raise InputError(f"{MOST_DEALS_SKIPPED:,} deals in a row ended before the learner could move.")
        self._is_broken = False
        if job.refused:
            slot = job.refused - 1
            where = f" in game {slot} of the batch" if size > 1 else ""
            raise self.layout.illegal(self.slots["action"][slot], self.masks[slot], where)
        return observations

    def seen_by(self, seat: int) -> NDArray[np.float32]:
        """The last game's observation for a seat that is not to move."""
        state, steps = copy_of(self._batch.state), self.layout.game.steps
        # A user's view need only keep secrets from the seat to move, so the others' are dealt again.
        if not state.is_over:
            steps.imagine(state, seat, 0)
        steps.turn_to(state, seat)
        return Decision(self.layout, state, may_move=False).observation

    def picture(self) -> str:
        """The last game, as its learner sees it."""
        return "\n".join(position(self.layout.game, self._batch.state))
