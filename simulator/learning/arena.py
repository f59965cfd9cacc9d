"""Many games at one table, which wait for their learners' actions. Every environment wraps one."""

import re
import secrets
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..checks.sight import imagined, turned_to
from ..core.errors import CardsimError, InputError
from ..play.batch import Batch, Player, Setup
from ..play.drawing import position
from ..studies.values import parse_seed
from .encoding import Decision, address_of_array, encoding_of
from .kernel import MOST_DEALS_SKIPPED, STEP, Slot, locker_size

MOST_BYTES = 8 * 10**9
_MOST_QUICK_GAMES = 10_000
_WHILE = re.compile(rb"^\s*while\b", re.MULTILINE)
Flags = NDArray[np.bool_]


def _may_take_long(setup: Setup, size: int) -> bool:
    """Whether Ctrl-C needs a step to be on another thread, which makes a short one several times slower."""
    opponents = [player.strategy for player in setup.players[1:]]
    return (
        size > _MOST_QUICK_GAMES
        or any(one.imagines or not one.is_built_in for one in opponents)
        or any(_WHILE.search(code) for file in setup.game.files for code in file.contents.values())
    )


def seed_of(given: object) -> int | None:
    return None if given is None else parse_seed(given)


def refuse_options(options: Mapping[str, object] | None, known: Sequence[str] = ()) -> None:
    if options is not None and not isinstance(options, Mapping):
        raise InputError(f"The options of reset() are a dict, not a {type(options).__name__}.")
    for name in options or ():
        if name not in known:
            cure = f"Its only one is {known[0]!r}" if known else "It has none"
            raise InputError(f"reset() has no option {name!r}. {cure}: give rules to simulator.env.")


class Arena:
    """Each game plays its own series of deals, whatever the others do."""

    def __init__(self, setup: Setup, size: int) -> None:
        self._setup, self.players = setup, len(setup.seatings[0])
        self.is_self_play = not any(setup.seatings[0])
        # A Python opponent is called on the caller's thread, where its model may have to stay.
        self._plays_aside = not setup.has_python and _may_take_long(setup, size)
        self._is_all_ours = all(player.strategy.is_ours for player in setup.players[1:])
        self._batch = self._new_batch()
        self.encoding = encoding_of(setup.game.view_type(self._batch.state))
        self._locker = locker = locker_size(self._batch.harness, self.players)
        if size * locker > MOST_BYTES:
            raise InputError(
                f"Each game takes {locker:,} bytes with its players' memories, "
                f"so the batch may be at most {MOST_BYTES // locker:,}."
            )
        self.slots = np.zeros(size, np.dtype(Slot))
        self._allocate()
        self._deal_from(secrets.randbits(63), slice(None))
        self._has_started = self._was_cut_short = False

    def __reduce__(self) -> NoReturn:
        raise CardsimError("An environment cannot be copied or pickled. Call simulator.env for another.")

    def _new_batch(self) -> Batch:
        setup = self._setup

        def compiles(player: Player) -> bool:
            """On the caller's thread, Ctrl-C could not end a loop in a user's compiled strategy."""
            return player is not setup.players[0] and (player.strategy.is_ours or not setup.has_python)

        batch = Batch(setup, range(0), compiles)
        for agent in batch.harness.agents[: setup.seatings[0].count(0)]:
            agent.decide, agent.slip, agent.is_built_in = 0, 0, False
        return batch

    def _allocate(self) -> None:
        size, self.slots = len(self.slots), self.slots.copy()
        self._lockers = np.zeros((size, self._locker), np.uint8)
        self.masks = np.zeros((size, len(self.encoding.action_names)), np.int8)
        self._job = job = self.encoding.new_job(STEP)
        job.lockers, job.locker_size = self._lockers.ctypes.data, self._locker
        job.rows, job.masks = self.slots.ctypes.data, self.masks.ctypes.data
        job.sides = len({*self._setup.game.sides(self._setup.rules, self.players)})

    def _deal_from(self, seed: int, games: Any) -> None:
        """Game `i` of `n` gets the deals `i`, `i + n` and so on."""
        slots, size = self.slots, len(self.slots)
        slots["seed"][games], slots["stride"][games] = seed, size
        slots["deal"][games] = np.arange(-size, 0)[games]

    def require_games(self, before: str) -> None:
        if self._was_cut_short:
            raise InputError(f"An exception cut the last step short. Call reset() before {before}.")
        if not self._has_started:
            raise InputError(f"Call reset() before the first {before}.")

    def reset(self, seed: int | list[int | None] | None, chosen: Flags | None = None) -> NDArray[np.float32]:
        """Starts each `chosen` game's next deal, or with a seed its first. Gives every game's observation."""
        games = slice(None) if chosen is None or chosen.all() else chosen
        if games is chosen:
            self.require_games("reset_mask")
        if self._was_cut_short:  # a thread may still be at work in the old memory
            self._batch = self._new_batch()
            self._allocate()
        self._has_started = self._was_cut_short = True
        if isinstance(seed, list):
            for game, own in enumerate(seed):
                if own is not None and (chosen is None or chosen[game]):
                    self.slots[["seed", "deal", "stride"]][game] = own, -1, 1
        elif seed is not None:
            self._deal_from(seed, games)
        self.slots["is_held"] = False if chosen is None else ~chosen
        self.slots["is_over"][games] = True
        return self._play()

    def step(self, actions: ArrayLike) -> NDArray[np.float32]:
        """A game that was over starts its next deal. If any other's action is illegal, none is made."""
        self.require_games("step()")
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
        self.require_games("step()")
        if self.slots["is_over"][0]:
            raise InputError("The game is over. Call reset() for the next.")
        given = np.asarray(action)
        if given.ndim or given.dtype.kind not in "iu":
            raise self.encoding.illegal(repr(action), self.masks[0])
        observation: NDArray[np.float32] = self.step(given[None])[0]
        return observation

    def _play(self) -> NDArray[np.float32]:
        job, size = self._job, len(self.slots)
        observations = np.empty((size, job.feature_count), np.float32)
        job.at, job.end, job.refused, job.observations = 0, size, 0, address_of_array(observations)
        self._was_cut_short = True
        if self._plays_aside:
            arrays = self._lockers, self.slots, self.masks, observations
            self.encoding.machine.play_aside(job, self._batch, arrays)
        elif self._is_all_ours:
            self.encoding.machine.play_unguarded(job, self._batch)
        else:
            self.encoding.machine.play(job, self._batch)
        self.encoding.refuse_unnumbered(job)
        if job.is_hopeless:
            raise InputError(f"{MOST_DEALS_SKIPPED:,} deals in a row ended before the learner could move.")
        self._was_cut_short = False
        if job.refused:
            slot = job.refused - 1
            where = f" in game {slot} of the batch" if size > 1 else ""
            raise self.encoding.illegal(self.slots["action"][slot], self.masks[slot], where)
        return observations

    def seen_by(self, seat: int) -> NDArray[np.float32]:
        """The last game's observation for a seat that is not to move."""
        game, state = self.encoding.game, self._batch.state
        # A user's view need only keep secrets from the seat to move, so the others' are dealt again.
        world = state if state.is_over else imagined(game, state, seat, 0)
        return Decision(self.encoding, turned_to(game, world, seat), may_move=False).observation

    def picture(self) -> str:
        """The last game, as its learner sees it."""
        self.require_games("render()")
        return "\n".join(position(self.encoding.game, self._batch.state))
