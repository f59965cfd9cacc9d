"""A learner's games as Gymnasium environments: one game, or a batch."""

from typing import Any

import numpy as np
from gymnasium import Env
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from .arena import Arena, results_of
from .spaces import LegalAction, LegalActions, observation_space

Observation = NDArray[np.float32]
Flags = NDArray[np.bool_]
Info = dict[str, Any]


class SingleEnv(Env[Observation, np.int64]):
    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012
    render_mode = "ansi"
    action_space: LegalAction

    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self.feature_names, self.action_names = arena.layout.feature_names, arena.layout.action_names
        self.observation_space = observation_space(arena.layout)
        self.action_space = LegalAction(arena.masks[0])
        self._sampled_before_reset: object = None

    def _info(self) -> Info:
        [slot], [mask] = self._arena.slots, self._arena.masks
        return {"action_mask": mask.copy(), "seat": int(slot["seat"]), "winners": int(slot["winners"])}

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observation, Info]:
        observation, self._sampled_before_reset = self._arena.reset(seed)[0], self.action_space.latest
        super().reset(seed=None if seed is None else int(seed))
        return observation, self._info()

    def step(self, action: int | np.integer) -> tuple[Observation, float, bool, bool, Info]:
        mask = self._arena.masks[0]
        # Gymnasium's checker samples an action, resets, and then expects that action to be taken.
        if action is not None and action is self._sampled_before_reset and not mask[action]:
            action = mask.argmax()
        observation, slot = self._arena.step_alone(action), self._arena.slots[0]
        reward = float(results_of(slot["winners"], slot["seat"]))
        return observation, reward, bool(slot["terminated"]), bool(slot["truncated"]), self._info()

    def action_masks(self) -> Flags:
        """Under the name by which Stable-Baselines3 asks for it."""
        return np.asarray(self._arena.masks[0], bool)

    def render(self) -> Any:
        return self._arena.picture()


class BatchEnv(VectorEnv[Any, Any, Any]):
    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(self, arena: Arena) -> None:
        self._arena, self.num_envs = arena, len(arena.masks)
        self.feature_names, self.action_names = arena.layout.feature_names, arena.layout.action_names
        self.single_observation_space = observation_space(arena.layout)
        self.single_action_space = Discrete(len(self.action_names))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = LegalActions(arena.masks)
        self._everywhere = np.ones(self.num_envs, bool)

    def _info(self) -> Info:
        """Gymnasium's wrappers expect `_KEY` to say which games have each key."""
        masks, slots = self._arena.masks, self._arena.slots
        info = {"action_mask": masks.copy(), "seat": slots["seat"].copy(), "winners": slots["winners"].copy()}
        return info | {f"_{name}": self._everywhere.copy() for name in info}

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observation, Info]:
        observations = self._arena.reset(seed)
        super().reset(seed=None if seed is None else int(seed))
        return observations, self._info()

    def step(self, actions: Any) -> tuple[Observation, NDArray[np.float32], Flags, Flags, Info]:
        observations, info, slots = self._arena.step(actions), self._info(), self._arena.slots
        rewards = results_of(info["winners"], info["seat"]).astype(np.float32)
        return observations, rewards, slots["terminated"].copy(), slots["truncated"].copy(), info
