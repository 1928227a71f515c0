"""Embeds the pictures of exported lessons again."""

import base64
import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..errors import BadInput, naming
from ..values import encode


class Reembedding:
    """Gives `feature` the vector of each lesson's picture, under the name `renamed`.

    Rules get the new name too. What is of another role than `role` passes through as it is.
    """

    def __init__(
        self,
        embed: Callable[[bytes], Any],
        feature: str,
        *,
        renamed: str | None = None,
        role: str | None = None,
        skip_missing: bool = False,
    ) -> None:
        self._embed, self._feature, self._renamed = embed, feature, renamed or feature
        self._role, self._skip_missing = role, skip_missing
        self.embedded = 0
        self.skipped = 0

    def lines(self, export: Iterable[bytes]) -> Iterator[str]:
        """The lines of the new file, from those of an export in JSON Lines."""
        for number, line in enumerate(export, 1):
            with naming(f"line {number}"):
                entry = self._entry(_parse(line)) if line.strip() else None
            if entry is not None:
                yield encode(entry) + "\n"
        if not self.embedded:
            raise BadInput(f"no lesson has both a picture and the feature `{self._feature}`")

    def _entry(self, entry: dict[str, Any]) -> dict[str, Any] | None:
        state = entry.get("state")
        is_meant = self._role in (None, entry.get("role"))
        for condition in entry.get("when", []) if is_meant else []:
            if condition.get("feature") == self._feature:
                condition["feature"] = self._renamed
        if not (is_meant and isinstance(state, dict) and self._feature in state):
            return entry
        old = state.pop(self._feature)
        if self._renamed in state:
            raise BadInput(f"the lesson has a feature `{self._renamed}` already")
        if old is None:
            # What was taught for a camera that gave nothing holds under any model.
            state[self._renamed] = None
        elif not isinstance(old, list):
            raise BadInput(f"the feature `{self._feature}` is not a vector")
        elif isinstance(entry.get("picture"), str):
            state[self._renamed] = [float(value) for value in self._embed(_picture(entry))]
            self.embedded += 1
        elif self._skip_missing:
            self.skipped += 1
            return None
        else:
            raise BadInput("the lesson has no picture; --skip-missing leaves such lessons out")
        return entry


def _parse(line: bytes) -> dict[str, Any]:
    try:
        entry = json.loads(line, parse_constant=str)
    except ValueError:
        entry = None
    if not isinstance(entry, dict):
        raise BadInput("not a lesson in JSON; export with `tutela lessons export --format jsonl`")
    return entry


def _picture(lesson: dict[str, Any]) -> bytes:
    try:
        return base64.b64decode(lesson["picture"], validate=True)
    except ValueError:
        raise BadInput("the picture is not in base64") from None
