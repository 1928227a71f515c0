"""A teacher that is a function of an observation."""

import inspect
import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import Conflict
from ..records import Question
from ..teacher import Teacher
from ..values import Value
from .role import Translation
from .spaces import MASK

# An agent reports its checks four times a second.
_CHECK_SECONDS = 0.05


@dataclass(frozen=True)
class Sight:
    """What a robot has to decide on."""

    robot: str
    role: str
    state: dict[str, Value]
    allowed: list[str] | None


class Function:
    """It sees what a question shows, no more."""

    def __init__(
        self,
        function: Callable[..., Any],
        arguments: Callable[[str, Any], tuple[Any, ...]],
        roles: Mapping[str, Translation],
        client: Teacher,
        lessons: int | None,
    ) -> None:
        self._function, self._arguments = function, arguments
        self._roles, self._client = roles, client
        self._takes_mask = MASK in inspect.signature(function).parameters
        self._left = math.inf if lessons is None else lessons
        self._looked = time.monotonic()

    @property
    def is_done(self) -> bool:
        return self._left <= 0

    def choice(self, sight: Sight) -> str:
        role = self._roles[sight.role]
        mask = role.mask(sight.allowed)
        arguments = self._arguments(sight.robot, role.features.observation(sight.state, mask))
        return role.name(self._function(*arguments, **({MASK: mask} if self._takes_mask else {})))

    def teach(self, sight: Sight, question: Question | None = None) -> None:
        """Gives a lesson, in place of any that it contradicts."""
        role, action = self._roles[sight.role], self.choice(sight)
        lesson: dict[str, Any] = {
            "role": sight.role,
            "robot": sight.robot if role.has_own_policies else None,
            "allowed": None if sight.allowed is None else [*sight.allowed, role.while_waiting],
            "question": question and question.id,
        }
        try:
            self._client.teach(sight.state, action, **lesson)
        except Conflict as conflict:
            self._client.teach(sight.state, action, replaces=conflict.conflicts, **lesson)
        self._left -= 1

    def answer_checks(self) -> bool:
        """Answers the checks that are open, and says whether there were any."""
        if time.monotonic() - self._looked < _CHECK_SECONDS:
            return False
        checks = [question for question in self._client.questions() if question.reason == "check"]
        for check in checks:
            if not self.is_done:
                self.teach(Sight(check.robots[0], check.role, check.state, check.allowed), check)
        self._looked = time.monotonic()
        return bool(checks)
