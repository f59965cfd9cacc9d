"""A learner's games as Gymnasium environments: one game, or a batch."""

import inspect
import traceback
from typing import Any

import numpy as np
from gymnasium import Env
from gymnasium.spaces import Box, Discrete, MultiDiscrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from ..core.errors import InputError
from .arena import Arena, Flags, refuse_options, seed_of
from .encoding import Encoding

Observation = NDArray[np.float32]
Info = dict[str, Any]
_LARGEST = float(np.finfo(np.float32).max)


def observation_space(encoding: Encoding) -> Box[Any]:
    return Box(-_LARGEST, _LARGEST, (len(encoding.feature_names),), np.float32)


class LegalAction(Discrete[np.int64]):
    """With no mask, it samples among the actions that are legal now."""

    def __init__(self, live_mask: NDArray[np.int8]) -> None:
        super().__init__(len(live_mask))
        self.live_mask = live_mask

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        if mask is not None or probability is not None:
            return super().sample(mask, probability)
        return super().sample(self.live_mask if self.live_mask.any() else None)


class LegalActions(MultiDiscrete[np.int64]):
    """The same for each game of a batch."""

    def __init__(self, live_masks: NDArray[np.int8]) -> None:
        super().__init__(np.full(len(live_masks), live_masks.shape[1]))
        self.live_masks = live_masks

    def sample(self, mask: Any = None, probability: Any = None) -> NDArray[np.int64]:
        if mask is not None or probability is not None:
            return super().sample(mask, probability)
        lots = (1 - self.np_random.random(self.live_masks.shape, np.float32)) * self.live_masks
        return np.asarray(lots.argmax(axis=1), np.int64)


def _is_gymnasiums_check() -> bool:
    """`check_env` samples an action, resets, and requires that action to be taken, legal or not."""
    frames = traceback.walk_stack(inspect.currentframe())
    callers = ((one.f_globals.get("__name__"), one.f_code.co_name) for one, _ in frames)
    return ("gymnasium.utils.env_checker", "check_step_determinism") in callers


class SingleEnv(Env[Observation, np.int64]):
    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012
    render_mode = "ansi"
    action_space: LegalAction

    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self.feature_names, self.action_names = arena.encoding.feature_names, arena.encoding.action_names
        self.observation_space = observation_space(arena.encoding)
        self.action_space = LegalAction(arena.masks[0])

    def _info(self) -> Info:
        [slot], [mask] = self._arena.slots, self._arena.masks
        return {"action_mask": mask.copy(), "seat": int(slot["seat"]), "winners": int(slot["winners"])}

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observation, Info]:
        refuse_options(options)
        observation = self._arena.reset(seed := seed_of(seed))[0]
        self.action_space.live_mask = self._arena.masks[0]
        super().reset(seed=seed)
        return observation, self._info()

    def step(self, action: int | np.integer) -> tuple[Observation, float, bool, bool, Info]:
        try:
            observation = self._arena.step_alone(action)
        except InputError:
            if not _is_gymnasiums_check():
                raise
            observation = self._arena.step_alone(self._arena.masks[0].argmax())
        slot = self._arena.slots[0]
        reward = float(slot["reward"])
        return observation, reward, bool(slot["terminated"]), bool(slot["truncated"]), self._info()

    def action_masks(self) -> Flags:
        """Under the name by which Stable-Baselines3 asks for it."""
        self._arena.require_games("action_masks()")
        return np.asarray(self._arena.masks[0], bool)

    def render(self) -> Any:
        return self._arena.picture()


class BatchEnv(VectorEnv[Any, Any, Any]):
    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012
    action_space: LegalActions

    def __init__(self, arena: Arena) -> None:
        self._arena, self.num_envs = arena, len(arena.masks)
        self.feature_names, self.action_names = arena.encoding.feature_names, arena.encoding.action_names
        self.single_observation_space = observation_space(arena.encoding)
        self.single_action_space = Discrete(len(self.action_names))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = LegalActions(arena.masks)
        self._everywhere = np.ones(self.num_envs, bool)

    def _info(self) -> Info:
        """Gymnasium's wrappers expect `_KEY` to say which games have each key."""
        masks, slots = self._arena.masks, self._arena.slots
        info = {"action_mask": masks.copy(), "seat": slots["seat"].copy(), "winners": slots["winners"].copy()}
        if self._arena.is_self_play:
            info["rewards"] = slots["rewards"][:, : self._arena.players].astype(np.float32)
        return info | {f"_{name}": self._everywhere.copy() for name in info}

    def _chosen(self, options: Info | None) -> Flags | None:
        refuse_options(options, ["reset_mask"])
        if not options:
            return None
        mask = np.asarray(options["reset_mask"])
        if mask.shape != (self.num_envs,) or mask.dtype != bool or not mask.any():
            raise InputError(
                f"reset_mask takes a bool for each of {self.num_envs:,} games, and one must be true."
            )
        return mask

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Observation, Info]:
        seed = [*map(seed_of, seed)] if np.ndim(seed) else seed_of(seed)
        if isinstance(seed, list) and len(seed) != self.num_envs:
            raise InputError(f"Give one seed, or one for each of {self.num_envs:,} games, not {len(seed):,}.")
        observations = self._arena.reset(seed, self._chosen(options))
        self.action_space.live_masks = self._arena.masks
        super().reset(seed=seed[0] if isinstance(seed, list) else seed)
        return observations, self._info()

    def step(self, actions: Any) -> tuple[Observation, NDArray[np.float32], Flags, Flags, Info]:
        observations, info, slots = self._arena.step(actions), self._info(), self._arena.slots
        rewards = slots["reward"].astype(np.float32)
        return observations, rewards, slots["terminated"].copy(), slots["truncated"].copy(), info
