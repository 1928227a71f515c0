"""Teaching the robots of a parallel PettingZoo environment."""

import os
import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from .adapter.base import BaseAdapter, Episode, StepResult
from .adapter.role import Role, Translation

if TYPE_CHECKING:
    from pettingzoo.utils.env import ParallelEnv

__all__ = ["Adapter", "Episode", "Role"]


def _without_number(agent: Any) -> str:
    return re.sub(r"(?<=.)_\d+$", "", str(agent))


class Adapter(BaseAdapter):
    """A robot for each of an environment's `possible_agents`, with a task made from their spaces.

    Robots of one role pool their lessons. By default `pursuer_0` and `pursuer_1` have the role
    `pursuer`. A function that teaches takes the robot's id in the environment and its observation,
    and returns an action or its name. Lessons are kept in `data`, by default `.tutela/<name>`.
    """

    def __init__(
        self,
        env: "ParallelEnv[Any, Any, Any]",
        *,
        roles: Mapping[str, Role] | None = None,
        role_of: Callable[[Any], str] = _without_number,
        data: str | os.PathLike[str] | None = None,
        listen: str = "127.0.0.1:0",
    ) -> None:
        if hasattr(env, "agent_iter"):
            raise ValueError("this environment takes turns; make its `parallel_env`")
        if len(getattr(env, "possible_agents", ())) == 0:
            raise ValueError(
                "this environment has no `possible_agents`; the task is made from them, "
                "so give it a list of every agent that may take part"
            )
        self._env, self._ids = env, {str(agent): agent for agent in env.possible_agents}
        robots = {name: role_of(agent) for name, agent in self._ids.items()}
        spaces: dict[str, Any] = {}
        for name, agent in self._ids.items():
            own = env.observation_space(agent), env.action_space(agent)
            if spaces.setdefault(robots[name], own) != own:
                raise ValueError(
                    f"`{name}` has other spaces than the rest of the role `{robots[name]}`; "
                    "give it a role of its own with `role_of`"
                )
        roles = roles or {}
        if unknown := sorted(roles.keys() - spaces.keys()):
            raise ValueError(f"unknown role `{unknown[0]}`; expected one of {', '.join(spaces)}")
        translations = {
            role: Translation(roles.get(role, Role()), *own) for role, own in spaces.items()
        }
        name = getattr(env, "metadata", {}).get("name", type(env).__name__)
        super().__init__(name, translations, robots, data, listen)

    def _reset(self, seed: int) -> dict[str, StepResult]:
        observations, infos = self._env.reset(seed=seed)
        self._check_agents()
        return {str(id): StepResult(observations[id], infos.get(id, {})) for id in self._env.agents}

    def _step(self, actions: Mapping[str, Any]) -> dict[str, StepResult]:
        acted = {self._ids[name]: action for name, action in actions.items()}
        observations, rewards, terminations, truncations, infos = self._env.step(acted)
        self._check_agents()
        living = set(self._env.agents)
        # Those that have just ended are gone from `agents`, and those that have just come are new.
        return {
            str(id): StepResult(
                observations[id],
                infos.get(id, {}),
                float(rewards.get(id, 0.0)),
                terminations.get(id, False),
                truncations.get(id, False) or id not in living,
            )
            for id in dict.fromkeys([*acted, *self._env.agents])
            if id in observations
        }

    def _check_agents(self) -> None:
        for agent in self._env.agents:
            if str(agent) not in self._ids:
                raise ValueError(f"`{agent}` is not among the environment's `possible_agents`")

    def _frame(self) -> Any:
        is_drawn = getattr(self._env, "render_mode", None) == "rgb_array"
        return self._env.render() if is_drawn else None

    def _arguments(self, robot: str, observation: Any) -> tuple[Any, ...]:
        return self._ids[robot], observation
