"""A teacher that is a function of an observation."""

import inspect
import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from .. import clock
from ..errors import Conflict
from ..replies import Decision
from ..teacher import Teacher
from ..values import Value
from .role import Translation
from .spaces import MASK

# An agent reports its checks four times a second.
_CHECK_SECONDS = 0.1
_FIT_SECONDS = 0.002
# The function guides again whenever it changes its mind, and the end of a trial lifts the guide.
_GUIDE_MS = 3_600_000


@dataclass(frozen=True)
class RobotView:
    """What a robot has to decide on."""

    robot: str
    role: str
    state: dict[str, Value]
    allowed: list[str] | None


class FunctionTeacher:
    """It sees what a question shows, no more."""

    def __init__(
        self,
        function: Callable[..., Any],
        arguments: Callable[[str, Any], tuple[Any, ...]],
        roles: Mapping[str, Translation],
        client: Teacher,
        lessons: int | None,
        corrections: bool,
        gap: int,
    ) -> None:
        self._function, self._arguments = function, arguments
        self._roles, self._client = roles, client
        self._takes_mask = MASK in inspect.signature(function).parameters
        self._left = math.inf if lessons is None else lessons
        self._corrections, self._looked = corrections, clock.now()
        self._gap, self._resting, self._revision = gap, 0, 0
        statuses = client.status()["roles"]
        self._imitating = {role for role in roles if statuses[role].get("stage") == "imitate"}
        self._guides: dict[str, str] = {}

    @property
    def is_done(self) -> bool:
        return self._left <= 0

    @property
    def _is_listening(self) -> bool:
        return not self.is_done and self._resting == 0

    def guide(self, view: RobotView) -> None:
        """Tells a robot in the stage `imitate` what to do next."""
        if view.role in self._imitating:
            action = self._choice(view)
            if self._guides.get(view.robot) != action:
                self._client.guide(view.robot, action, for_ms=_GUIDE_MS)
                self._guides[view.robot] = action

    def end_trial(self, robot: str) -> None:
        self._guides.pop(robot, None)

    def attend(
        self, view: RobotView, decision: Decision, again: Callable[[], Decision]
    ) -> Decision:
        """Teaches if the robot asks or errs, and returns the decision to go by."""
        if view.role in self._imitating:
            if not decision.acting:
                self.end_trial(view.robot)
            return decision
        if self._left < math.inf and self._is_needed(view, decision):
            # Lessons are scarce, and the last one may settle this state too, once it is fitted.
            decision = self._await_fit(decision, again, lambda it: self._is_needed(view, it))
        if not self._is_needed(view, decision):
            return decision
        # The hub may not have heard the robot's question yet, so its id is unknown.
        self._teach(view, None if decision.acting else "asked")
        # As with a person's correction, a wrong action is done all the same.
        return self._await_fit(decision, again, lambda it: not it.acting)

    def end_step(self) -> None:
        is_due = clock.now() - self._looked >= _CHECK_SECONDS
        if is_due and self._is_listening and not self._corrections:
            self._answer_checks()
        self._resting = max(0, self._resting - 1)

    def _answer_checks(self) -> None:
        for check in self._client.questions():
            if check.reason == "check" and self._is_listening:
                self._teach(
                    RobotView(check.robots[0], check.role, check.state, check.allowed), check.id
                )
        self._looked = clock.now()

    def _is_needed(self, view: RobotView, decision: Decision) -> bool:
        if not self._is_listening or not decision.acting:
            return self._is_listening and decision.status == "waiting"
        return self._corrections and self._choice(view) != decision.action

    def _await_fit(
        self,
        decision: Decision,
        again: Callable[[], Decision],
        matters: Callable[[Decision], bool],
    ) -> Decision:
        while decision.revision < self._revision and matters(decision):
            if not decision.connected:
                self._client.status()  # Raises if the hub has gone for good.
            time.sleep(_FIT_SECONDS)
            decision = again()
        return decision

    def _choice(self, view: RobotView) -> str:
        role = self._roles[view.role]
        mask = role.mask(view.allowed)
        arguments = self._arguments(view.robot, role.features.observation(view.state, mask))
        return role.name(self._function(*arguments, **({MASK: mask} if self._takes_mask else {})))

    def _teach(self, view: RobotView, question: str | None) -> None:
        """Gives a lesson, in place of any that it contradicts."""
        role, action = self._roles[view.role], self._choice(view)
        lesson: dict[str, Any] = {
            "role": view.role,
            "robot": view.robot if role.has_own_policies else None,
            "allowed": None if view.allowed is None else [*view.allowed, role.while_waiting],
            "question": question,
        }
        try:
            receipt = self._client.teach(view.state, action, **lesson)
        except Conflict as conflict:
            receipt = self._client.teach(view.state, action, replaces=conflict.conflicts, **lesson)
        self._left, self._revision = self._left - 1, receipt.revision
        self._resting = self._gap
