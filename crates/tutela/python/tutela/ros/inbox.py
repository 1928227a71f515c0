"""The newest message of each topic, and whether it is still fresh."""

from dataclasses import dataclass
from typing import Any

from . import fields
from .mapping import Subscription


@dataclass(frozen=True)
class _Arrival:
    message: Any
    at_ns: int


class Inbox:
    """Ages count from a message's arrival, so the clocks of two machines need not agree."""

    def __init__(self) -> None:
        self._newest: dict[str, _Arrival] = {}

    def put(self, topic: str, message: Any, now_ns: int) -> None:
        last, stamp = self._newest.get(topic), fields.stamp(message)
        # A driver whose sensor has frozen may go on repeating its last message.
        if last and stamp and stamp == fields.stamp(last.message):
            now_ns = last.at_ns
        self._newest[topic] = _Arrival(message, now_ns)

    def fresh(self, subscription: Subscription, now_ns: int) -> Any:
        """The topic's newest message, or `None` if it is stale."""
        if (last := self._newest.get(subscription.topic)) is None:
            return None
        # The age is negative after simulated time has been reset.
        is_recent = 0 <= now_ns - last.at_ns <= subscription.stale_after_ms * 1_000_000
        return last.message if is_recent or subscription.latched else None
