"""What a world gives Tutela, and what it gets back."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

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
    reward: ArrayLike = 0.0
    """What each has earned in the last tick. Only a role with `learner = "q"` reads this."""
    terminated: ArrayLike = False
    """Whose trial has come to its end, in this state."""
    truncated: ArrayLike = False
    """Whose trial is cut short, in this state."""


@dataclass(frozen=True)
class Frame:
    """What a tracker sees of one team. It pays the task's `rewards`."""

    team: str | int
    poses: Mapping[str, ArrayLike] = field(default_factory=dict)
    """Robots and other things by name, each as x and y, and perhaps a heading."""
    events: Sequence[str] = ()
    """What has happened in the last tick."""


@dataclass(frozen=True)
class Phase:
    """A part of a scripted run, for the roles that learn from rewards."""

    stage: Literal["imitate", "practise", "perform"]
    trials: int
    """How many each robot plays. In `imitate`, only a role's first robot and its team do."""


@dataclass(frozen=True)
class Actions:
    """What a role's robots do. `actions["left"]` is true for those that start `left` now."""

    names: Sequence[str]
    """The role's own actions, in the task's order."""
    index: NDArray[np.int16]
    """Each robot's position in `names`: that of `while_waiting`, unless it is acting."""
    acting: NDArray[np.bool_]
    """Who starts an action. The others are busy, waiting, paused or finished."""
    restart: NDArray[np.bool_]
    """Whose next trial is to be set up in this tick, in a role that learns from rewards."""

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
    phases: Sequence[Phase] = ()
    """What `--teacher script` puts the roles that learn from rewards through."""

    @abstractmethod
    def observe(self) -> Mapping[str, Batch]:
        """What the robots of each role observe now."""

    @abstractmethod
    def step(self, actions: Mapping[str, Actions]) -> None:
        """Starts each role's actions, and lets one tick pass."""

    def teach(self, question: Question) -> str:
        """The name of the right action. Only `--teacher script` needs this."""
        raise NotImplementedError

    def frames(self) -> Iterable[Frame]:
        """What trackers see now. Only a role with a `rewards` table needs this."""
        return ()

    def counts(self) -> Mapping[str, int]:
        """The world's own totals so far, for the run's summary. None may be negative."""
        return {}
