"""One game as a PettingZoo environment, with a learner in every seat."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete
from numpy.typing import NDArray
from pettingzoo import AECEnv

from .arena import Arena, refuse_options, seed_of
from .gymnasium_envs import observation_space

_PROBE = {"options": 1}  # PettingZoo's `api_test` requires that `reset` takes this


class TableEnv(AECEnv):  # type: ignore[misc]
    render_mode = "ansi"

    def __init__(self, arena: Arena) -> None:
        super().__init__()
        self._arena, encoding = arena, arena.encoding
        self.metadata = {"name": encoding.game.name, "render_modes": ["ansi"], "is_parallelizable": False}
        self.feature_names, self.action_names = encoding.feature_names, encoding.action_names
        self.possible_agents = [f"player_{seat}" for seat in range(arena.players)]
        actions = len(self.action_names)
        self.action_spaces: dict[str, Any] = {agent: Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: Dict(observation=observation_space(encoding), action_mask=Box(0, 1, (actions,), np.int8))
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if options != _PROBE:
            refuse_options(options)
        self._observation = self._arena.reset(seed_of(seed))[0]
        self.agents = self.possible_agents.copy()
        self.infos: dict[str, Any] = {agent: {} for agent in self.agents}
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._catch_up()

    def step(self, action: int | np.integer | None) -> None:
        self._arena.require_games("step()")
        if self._arena.slots["is_over"][0] and self.agents:
            self._was_dead_step(action)
        else:
            self._observation = self._arena.step_alone(action)
            self._catch_up()
            self._accumulate_rewards()

    def _catch_up(self) -> None:
        [slot] = self._arena.slots
        self.agent_selection = self.agents[slot["seat"]]
        self.rewards = dict(zip(self.agents, slot["rewards"].tolist(), strict=False))
        self.terminations = dict.fromkeys(self.agents, bool(slot["terminated"]))
        self.truncations = dict.fromkeys(self.agents, bool(slot["truncated"]))

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        self._arena.require_games("observe()")
        seat, mask = self.possible_agents.index(agent), self._arena.masks[0]
        if seat == self._arena.slots["seat"][0]:
            return {"observation": self._observation.copy(), "action_mask": mask.copy()}
        return {"observation": self._arena.seen_by(seat), "action_mask": np.zeros_like(mask)}

    def render(self) -> str:
        return self._arena.picture()

    def close(self) -> None:
        """It holds nothing but memory."""
