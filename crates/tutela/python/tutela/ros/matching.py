"""Which action a joystick's command, or a recorded one, stands for."""

import math
from numbers import Real
from typing import Any

from ..errors import naming
from . import fields
from .mapping import Publication

_HALFWAY = 0.5


class Matcher:
    """A command stands for the nearest action, if it is at least halfway there in every field.

    Each field is measured by the largest value that an action gives it.
    """

    def __init__(self, publication: Publication) -> None:
        self._tables = publication.actions
        self._actions = {
            name: dict(fields.leaves(message)) for name, message in publication.actions.items()
        }
        self._spans: dict[str, tuple[float, float]] = {}
        for action in self._actions.values():
            for path, value in action.items():
                if isinstance(value, Real) and value != 0:
                    low, high = self._spans.get(path, (0.0, 0.0))
                    self._spans[path] = min(low, float(value)), max(high, float(value))
        self._scales = {path: max(-low, high) for path, (low, high) in self._spans.items()}
        self._unused_scale = min(self._scales.values(), default=1.0)

    def check(self, message: Any) -> None:
        """Refuses an action that has a field which this message lacks."""
        for name, table in self._tables.items():
            with naming(f"action `{name}`"):
                fields.check_table(message, table)

    def action(self, message: Any) -> str | None:
        """`None` if no action is near, or if two are equally so."""
        command = dict(fields.leaves(message))
        gaps = {
            name: [self._gap(path, command.get(path), own.get(path)) for path in {**command, **own}]
            for name, own in self._actions.items()
        }
        near = {
            name: math.hypot(*apart)
            for name, apart in gaps.items()
            if all(gap <= _HALFWAY for gap in apart)
        }
        nearest = [name for name, distance in near.items() if distance == min(near.values())]
        return nearest[0] if len(nearest) == 1 else None

    def _gap(self, path: str, sent: Any, own: Any) -> float:
        """A field that is left out is zero, false or empty."""
        if isinstance(sent, str | bytes) or isinstance(own, str):
            return 0.0 if (sent or "") == (own or "") else math.inf
        value = float(sent or 0)
        # Faster than the fastest action is that action, but a way that none goes is not stopping.
        low, high = self._spans.get(path, (0.0, 0.0))
        if value > high > 0:
            value = high
        elif value < low < 0:
            value = low
        return abs(value - float(own or 0)) / self._scales.get(path, self._unused_scale)
