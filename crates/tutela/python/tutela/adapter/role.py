"""A role, made from an environment's spaces."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gymnasium import spaces

from .actions import are_equal, conform, mask_for, permits
from .spaces import MOST, Arrays, Features, Space

WAIT = "wait"


@dataclass(frozen=True)
class Role:
    """What a role's spaces do not say."""

    features: Sequence[str] | None = None
    """A name for each scalar and array of an observation, in order."""
    actions: Sequence[str] | Mapping[str, Any] | None = None
    """A name for each action of a `Discrete` space or, for any space, actions by name."""
    while_waiting: str | None = None
    """By default one more action, `wait`, which stands for the first that is allowed."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """More keys for the role's table in the task file, such as `sure_above` or `help`."""
    arrays: Arrays = field(default_factory=dict)
    """The parts of an observation that are a scan or a vector, such as `{"lidar": "scan"}`."""


class Translation:
    """Turns a role's observations into states, and its actions' names into actions."""

    def __init__(self, role: Role, observations: Space, actions: Space) -> None:
        self.features = Features(observations, role.features, role.arrays)
        self._space, self._role = actions, role
        self._actions = _named(actions, role.actions)
        self.while_waiting = role.while_waiting or WAIT
        self.takes_rewards = role.settings.get("learner") == "q"
        self.has_own_policies = role.settings.get("policy") == "own"

    def table(self) -> dict[str, Any]:
        """The role's table in a task file."""
        extra = [] if self._role.while_waiting or WAIT in self._actions else [WAIT]
        return {
            "actions": [*self._actions, *extra],
            "while_waiting": self.while_waiting,
            **self._role.settings,
            "observes": self.features.kinds,
        }

    def allowed(self, mask: Any) -> list[str] | None:
        """The names of the actions that a mask leaves, if there is one."""
        if mask is None:
            return None
        try:
            named = self._actions.items()
            return [name for name, action in named if permits(self._space, mask, action)]
        except ValueError as cause:
            raise ValueError(f"the `action_mask` does not fit {self._space}: {cause}") from None

    def mask(self, allowed: Sequence[str] | None) -> Any:
        """The mask that leaves these actions, where a space can have one."""
        names = self._actions if allowed is None else self._actions.keys() & allowed
        return mask_for(self._space, [self._actions[name] for name in names])

    def action(self, name: str, allowed: Sequence[str] | None) -> Any:
        """The environment's action. With none allowed it is the first, as in Gymnasium."""
        if name not in self._actions:
            name = next(iter(allowed or self._actions))
        elif allowed and name not in allowed:
            raise ValueError(
                f"a mask bars `{name}`, so it cannot be `while_waiting`; leave that unset, "
                f"and call no action `{WAIT}`"
            )
        return self._actions[name]

    def name(self, action: Any) -> str:
        """The name of a teacher's answer, which is a name already or the environment's action."""
        if isinstance(action, tuple) and len(action) == 2 and action[1] is None:
            # A policy's `predict` gives the action and its hidden state.
            action = action[0]
        if isinstance(action, str):
            return action
        try:
            chosen = conform(self._space, action)
        except ValueError as cause:
            raise ValueError(
                f"the teacher chose {action!r}, which is no action of {self._space}: {cause}"
            ) from None
        for name, known in self._actions.items():
            if are_equal(self._space, chosen, known):
                return name
        raise ValueError(f"the teacher chose {action!r}, which is none of {self._actions}")


def _checked(space: Space, name: str, action: Any) -> Any:
    try:
        action = conform(space, action)
    except ValueError as cause:
        raise ValueError(f"the action `{name}` is not in {space}: {cause}") from None
    if not space.contains(action):
        raise ValueError(f"the action `{name}` is not in {space}")
    return action


def _named(space: Space, actions: Sequence[str] | Mapping[str, Any] | None) -> dict[str, Any]:
    if isinstance(actions, Mapping):
        return {name: _checked(space, name, action) for name, action in actions.items()}
    if not isinstance(space, spaces.Discrete) or space.n > MOST:
        raise ValueError(f"a teacher picks among a few actions: name some of {space} in `actions`")
    numbers = range(int(space.start), int(space.start) + int(space.n))
    names = [str(number) for number in numbers] if actions is None else actions
    if len(names) != len(numbers) or len(set(names)) != len(names):
        raise ValueError(f"`actions` needs {len(numbers)} different names, for {space}")
    return dict(zip(names, numbers, strict=True))
