"""How long to wait before starting an agent again."""

import math

_FIRST_SECONDS = 0.1
_MOST_SECONDS = 5.0
_HEALTHY_SECONDS = 30.0


class Backoff:
    """A lone failure costs no wait. Failures that follow each other cost more and more."""

    def __init__(self) -> None:
        self._failed_at = -math.inf
        self._delay = 0.0

    def note_failure(self, now: float) -> None:
        is_lone = now - self._failed_at > _HEALTHY_SECONDS
        self._delay = 0.0 if is_lone else min(max(2 * self._delay, _FIRST_SECONDS), _MOST_SECONDS)
        self._failed_at = now

    def is_due(self, now: float) -> bool:
        return now >= self._failed_at + self._delay
