"""Teaching a robot in a Gymnasium environment."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .adapter.base import BaseAdapter, Episode, StepResult
from .adapter.role import Role, Translation
from .adapter.spaces import Arrays

if TYPE_CHECKING:
    import gymnasium

__all__ = ["Adapter", "Episode"]

_ROBOT = "robot"


class Adapter(BaseAdapter):
    """One robot in one environment, with a task made from its spaces.

    A function that teaches takes an observation, and returns an action or its name. Lessons are
    kept in `data`, by default `.tutela/<the environment's id>`. `Role` describes the rest.
    """

    def __init__(
        self,
        env: "gymnasium.Env[Any, Any]",
        *,
        features: Sequence[str] | None = None,
        actions: Sequence[str] | Mapping[str, Any] | None = None,
        while_waiting: str | None = None,
        settings: Mapping[str, Any] | None = None,
        arrays: Arrays | None = None,
        data: str | os.PathLike[str] | None = None,
        listen: str = "127.0.0.1:0",
    ) -> None:
        if hasattr(env, "single_action_space"):
            raise ValueError("this is a vector of environments; make one, with `gymnasium.make`")
        self._env = env
        role = Role(features, actions, while_waiting, settings or {}, arrays or {})
        roles = {_ROBOT: Translation(role, env.observation_space, env.action_space)}
        name = env.spec.id if env.spec else type(env.unwrapped).__name__
        super().__init__(name, roles, {_ROBOT: _ROBOT}, data, listen)

    def _reset(self, seed: int) -> dict[str, StepResult]:
        return {_ROBOT: StepResult(*self._env.reset(seed=seed))}

    def _step(self, actions: Mapping[str, Any]) -> dict[str, StepResult]:
        observation, reward, terminated, truncated, info = self._env.step(actions[_ROBOT])
        return {_ROBOT: StepResult(observation, info, float(reward), terminated, truncated)}

    def _frame(self) -> Any:
        return self._env.render() if self._env.render_mode == "rgb_array" else None

    def _arguments(self, robot: str, observation: Any) -> tuple[Any, ...]:
        return (observation,)
