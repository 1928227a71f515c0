"""A person's commands, which go before the policy's."""

from dataclasses import dataclass
from typing import Any

from .inbox import Inbox
from .mapping import Publication, Subscription
from .matching import Matcher


@dataclass(frozen=True)
class Steering:
    topic: str
    """The topic to pass it on to."""
    message: Any
    action: str | None
    """The action that it demonstrates, if any."""


class Joystick:
    def __init__(self, publication: Publication, heard: Subscription, while_waiting: str) -> None:
        self.subscription = heard
        self._topic, self._while_waiting = publication.topic, while_waiting
        self._matcher, self._inbox = Matcher(publication), Inbox()
        self._action: str | None = None
        self._is_repeated = False

    def put(self, message: Any, now_ns: int) -> None:
        action = self._matcher.action(message)
        self._is_repeated = action == self._action and self.steering(now_ns) is not None
        self._action = action
        self._inbox.put(self.subscription.topic, message, now_ns)

    def steering(self, now_ns: int) -> Steering | None:
        """`None` while nobody is at the joystick."""
        if (message := self._inbox.fresh(self.subscription, now_ns)) is None:
            return None
        # Teleoperation nodes send one stop when their button is let go, which is no lesson.
        is_release = self._action == self._while_waiting and not self._is_repeated
        return Steering(self._topic, message, None if is_release else self._action)
