"""What a world gives Tutela, and what it gets back."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..values import Value


@dataclass(frozen=True)
class Setup:
    """What the command line asks of a world."""

    robots: int | None
    """`--robots`, if it was given. The world must then have that many in all."""
    seed: int
    """`--seed`. Draw all randomness from it, and the same seed gives the same run."""
    task: Mapping[str, Any]
    """The task, as `GET /api/task` gives it."""


@dataclass(frozen=True)
class Robots:
    """The robots of one role. Each has a row in that role's arrays."""

    count: int
    names: Sequence[str] | None = None
    """By default the role's name and a number from 1."""
    teams: ArrayLike | Sequence[str | int | None] | None = None
    """A name or number for each robot. Those with the same one hear each other, across roles."""


@dataclass(frozen=True)
class Batch:
    """What a role's robots observe. Each array has a value for each robot, or one for all."""

    state: Mapping[str, Any]
    """Each observed feature, with a choice by name or position. NaN, `None` or masked is null.

    A scan or a vector has a row for each robot.
    """
    allowed: Mapping[str, ArrayLike] = field(default_factory=dict)
    """Where an action may be chosen. One that is left out always may."""
    busy: ArrayLike = False
    """Who is in the middle of an action, and makes no decision."""
    failed: ArrayLike = False
    """Whose last action failed."""


@dataclass(frozen=True)
class Actions:
    """What a role's robots do. `actions["left"]` is true for those that start `left` now."""

    names: Sequence[str]
    """The role's own actions, in the task's order."""
    index: NDArray[np.int16]
    """Each robot's position in `names`: that of `while_waiting`, unless it is acting."""
    acting: NDArray[np.bool_]
    """Who starts an action. The others are busy, waiting, paused or finished."""

    def __getitem__(self, name: str) -> NDArray[np.bool_]:
        if name not in self.names:
            raise KeyError(f"unknown action `{name}`; expected one of {', '.join(self.names)}")
        is_it: NDArray[np.bool_] = self.index == self.names.index(name)
        return is_it & self.acting


@dataclass(frozen=True)
class Question:
    """A question or a check, for the function that teaches."""

    role: str
    robot: str | None
    """Whose policy is taught, if the role has `policy = "own"`."""
    state: Mapping[str, Value]
    """Every feature: observed, sent and heard."""
    allowed: Sequence[str]


class World(ABC):
    """Set `robots` when it is made, and pass its class to `serve`."""

    robots: Mapping[str, int | Robots]
    """The robots of each role."""
    tick_ms: int = 100
    """The time from one tick to the next, on the world's clock."""

    @abstractmethod
    def observe(self) -> Mapping[str, Batch]:
        """What the robots of each role observe now."""

    @abstractmethod
    def step(self, actions: Mapping[str, Actions]) -> None:
        """Starts each role's actions, and lets one tick pass."""

    def teach(self, question: Question) -> str:
        """The name of the right action. Only `--teacher script` needs this."""
        raise NotImplementedError

    def counts(self) -> Mapping[str, int]:
        """The world's own totals so far, for the run's summary. None may be negative."""
        return {}
