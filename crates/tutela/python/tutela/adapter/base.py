"""An environment's robots, with a hub and an agent of their own."""

import functools
import itertools
import numbers
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

import tomli_w

from ..agent import Agent
from ..hub import Hub
from ..replies import Decision
from .function_teacher import FunctionTeacher, RobotView
from .picture import picture
from .role import Translation
from .spaces import MASK

Self = TypeVar("Self", bound="BaseAdapter")

_HOLD_SECONDS = 0.02
_FUNCTION_EPISODES = 100
# How often a robot looks for the guided trial that it has just played, before it goes on without.
_TABLE_TRIES = 250


@dataclass(frozen=True)
class StepResult:
    """What a reset or a step gives one robot."""

    observation: Any
    info: Mapping[str, Any]
    reward: float | None = None
    terminated: bool = False
    truncated: bool = False

    @property
    def end(self) -> Literal["terminated", "truncated"] | None:
        return "terminated" if self.terminated else "truncated" if self.truncated else None

    @property
    def mask(self) -> Any:
        is_inside = isinstance(self.observation, Mapping) and MASK in self.observation
        return self.observation[MASK] if is_inside else self.info.get(MASK)


@dataclass
class Episode:
    """How one episode went."""

    seed: int
    steps: int = 0
    decisions: int = 0
    """One for each robot in each step."""
    unsure: int = 0
    """The decisions at which a robot asked."""
    rewards: dict[str, float] = field(default_factory=dict)
    """Each robot's return."""

    @property
    def reward(self) -> float:
        """The return or, with several robots, the mean of theirs."""
        return sum(self.rewards.values()) / max(1, len(self.rewards))


@dataclass(frozen=True)
class _Assistance:
    """What an unsure robot gets."""

    person: bool = False
    function: FunctionTeacher | None = None
    guess: bool = False


class BaseAdapter(ABC):
    """Teaches and runs robots that all act at once."""

    def __init__(
        self,
        name: str,
        roles: Mapping[str, Translation],
        robots: Mapping[str, str],
        data: str | os.PathLike[str] | None,
        listen: str,
    ) -> None:
        self._roles, self._role_of = roles, robots
        folder = Path(".tutela", name.replace("/", "_").lstrip(".")) if data is None else Path(data)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        task = {"name": name, "roles": {name: role.table() for name, role in roles.items()}}
        (folder / "task.toml").write_text(tomli_w.dumps(task), encoding="utf-8")
        with ExitStack() as stack:
            self.hub = stack.enter_context(Hub(folder / "task.toml", folder, listen=listen))
            agent = stack.enter_context(Agent(self.hub.url, self.hub.token, folder / "agent"))
            self._stack = stack.pop_all()
        self._robots = {name: agent.robot(name, role=role) for name, role in robots.items()}

    @abstractmethod
    def _reset(self, seed: int) -> dict[str, StepResult]: ...

    @abstractmethod
    def _step(self, actions: Mapping[str, Any]) -> dict[str, StepResult]: ...

    @abstractmethod
    def _frame(self) -> Any: ...

    @abstractmethod
    def _arguments(self, robot: str, observation: Any) -> tuple[Any, ...]:
        """What a teacher's function is called with."""

    def teach(
        self,
        teacher: Callable[..., Any] | None = None,
        *,
        lessons: int | None = None,
        episodes: int | None = None,
        steps: int | None = None,
        corrections: bool = False,
        gap: int = 0,
        seed: int = 0,
    ) -> list[Episode]:
        """Plays episodes, from `seed` up. The environment stands still while a robot asks.

        Without `teacher` a person answers in the dashboard, until Ctrl-C or for `episodes`. A
        function answers questions and checks, for `episodes` (by default 100) or until it has
        given `lessons`. With `corrections` it watches every step in place of checks, and teaches
        wherever it disagrees. In the stage `imitate` it guides, and each episode is a guided trial.

        Neighbouring steps teach much the same, so two options spread lessons further. `steps` cuts
        episodes short. With `gap`, a function gives at most one lesson in that many steps, and
        meanwhile an unsure robot takes its best guess.
        """
        if teacher is None:
            if lessons is not None or corrections or gap:
                raise ValueError("`lessons`, `corrections` and `gap` need a function that teaches")
            self.hub.print_link()
            help = _Assistance(person=True)
        else:
            ways = self._arguments, self._roles, self.hub.teacher
            function = FunctionTeacher(teacher, *ways, lessons, corrections, max(0, gap))
            help = _Assistance(function=function, guess=gap > 0)
            episodes = _FUNCTION_EPISODES if episodes is None else episodes
        seeds = itertools.islice(itertools.count(seed), episodes)
        wanted = itertools.takewhile(lambda _: not (help.function and help.function.is_done), seeds)
        self._catch_up()
        return [self._play(seed, help, steps) for seed in wanted]

    def run(
        self, seeds: Iterable[int], *, guess: bool = False, steps: int | None = None
    ) -> list[Episode]:
        """Plays an episode for each seed, with no teacher.

        An unsure robot does its waiting action or, with `guess`, its best guess.
        """
        if not isinstance(seeds, Iterable):
            raise TypeError(f"`seeds` has a seed for each episode, such as [{seeds}]")
        self._catch_up()
        return [self._play(seed, _Assistance(guess=guess), steps) for seed in seeds]

    def stage(self, stage: Literal["imitate", "practise", "perform"]) -> None:
        """Sets the stage of every role that learns from rewards."""
        roles = [name for name, role in self._roles.items() if role.takes_rewards]
        if not roles:
            raise ValueError('no role learns from rewards; add `"learner": "q"` to its `settings`')
        for role in roles:
            self.hub.teacher.stage(role, stage)

    def close(self) -> None:
        """Stops the hub and the agent. The environment stays open."""
        self._stack.close()

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _play(self, seed: int, help: _Assistance, most_steps: int | None) -> Episode:
        # Gymnasium refuses NumPy's integers.
        seed = int(seed) if isinstance(seed, numbers.Integral) else seed
        episode, results = Episode(seed), self._reset(seed)
        while True:
            is_cut = episode.steps == most_steps
            for name, result in list(results.items()):
                episode.rewards[name] = episode.rewards.get(name, 0.0) + (result.reward or 0.0)
                if result.end or is_cut:
                    self._end_trial(name, results.pop(name))
                    if help.function:
                        help.function.end_trial(name)
            if not results:
                return episode
            results = self._step(self._choose(results, help, episode))
            episode.steps += 1

    def _end_trial(self, name: str, result: StepResult) -> None:
        """The last state goes with the end, so that no transition leads into the next episode."""
        view = self._view(name, result)
        if self._roles[view.role].takes_rewards:
            self._robots[name].decide(
                view.state, reward=result.reward, end=result.end or "truncated"
            )

    def _choose(
        self, results: Mapping[str, StepResult], help: _Assistance, episode: Episode
    ) -> dict[str, Any]:
        views = {name: self._view(name, result) for name, result in results.items()}
        shown: dict[str, Any] = {}
        if help.person:
            context = f"Episode {episode.seed}, step {episode.steps + 1}"
            shown = {"context": context, "picture": picture(self._frame())}
        if help.function:
            for view in views.values():
                help.function.guide(view)
        decisions = {
            name: self._decide(views[name], results[name].reward, shown) for name in results
        }
        if episode.steps == 0:
            decisions = {name: self._await_table(views[name], it) for name, it in decisions.items()}
        episode.decisions += len(decisions)
        episode.unsure += sum(decision.status == "waiting" for decision in decisions.values())
        if help.function:
            for name, view in views.items():
                again = functools.partial(self._decide, view, None, {})
                decisions[name] = help.function.attend(view, decisions[name], again)
            help.function.end_step()
        holds = ("paused", "waiting") if help.person else ("paused",)
        while any(decision.status in holds for decision in decisions.values()):
            time.sleep(_HOLD_SECONDS)
            for name, decision in decisions.items():
                if not decision.connected:
                    self.hub.teacher.status()  # Raises if the hub has gone for good.
                if decision.status in holds or self._robots[name].alive().paused:
                    decisions[name] = self._decide(views[name], None, shown)
        return {name: self._action(views[name], decisions[name], help.guess) for name in results}

    def _await_table(self, view: RobotView, decision: Decision) -> Decision:
        """A robot is `unsure` until its table holds the trials that it was guided through."""
        for _ in range(_TABLE_TRIES if self._roles[view.role].takes_rewards else 0):
            if decision.reason != "unsure":
                break
            time.sleep(_HOLD_SECONDS)
            decision = self._decide(view, None, {})
        return decision

    def _catch_up(self) -> None:
        """Waits until every lesson so far is fitted, so that a fast environment outruns none."""
        client = self.hub.teacher
        revision = client.status()["revision"]
        for robot in self._robots.values():
            robot.alive()
        while True:
            fitted = {robot["name"] for robot in client.robots() if robot["revision"] >= revision}
            if fitted >= self._robots.keys():
                return
            time.sleep(_HOLD_SECONDS)

    def _view(self, name: str, result: StepResult) -> RobotView:
        role = self._roles[self._role_of[name]]
        state, allowed = role.features.state(result.observation), role.allowed(result.mask)
        return RobotView(name, self._role_of[name], state, allowed)

    def _decide(self, view: RobotView, reward: float | None, shown: Mapping[str, Any]) -> Decision:
        reward = reward if self._roles[view.role].takes_rewards else None
        robot = self._robots[view.robot]
        return robot.decide(view.state, allowed=view.allowed, reward=reward, **shown)

    def _action(self, view: RobotView, decision: Decision, guess: bool) -> Any:
        name = decision.guess if guess and not decision.acting else None
        return self._roles[view.role].action(name or decision.action, view.allowed)
