"""A role's arrays as the protocol's bytes, and back."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .model import Actions, Batch, Robots

_BUSY, _FAILED, _TERMINATED, _TRUNCATED = 1, 2, 4, 8
_RESTART = -2


def refuse_unknown(what: str, given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise ValueError(f"unknown {what} `{name}`; expected one of {', '.join(known)}")


class Columns:
    """The layout of one role's batch."""

    def __init__(self, name: str, role: Mapping[str, Any], robots: int | Robots) -> None:
        self._name = name
        self._robots = robots if isinstance(robots, Robots) else Robots(robots)
        self.count = int(self._robots.count)
        self._features = {it["name"]: it for it in role["features"] if it["source"] == "observed"}
        self._accepted = [*self._features, *role["retired"]]
        self._actions = [it["name"] for it in role["actions"] if not it["message"]]
        self._while_waiting = self._actions.index(role["while_waiting"])
        self._takes_rewards = role["learner"] == "q"

    def declare(self) -> dict[str, Any]:
        group: dict[str, Any] = {"role": self._name, "count": self.count}
        if self._robots.names is not None:
            group["names"] = [str(name) for name in self._robots.names]
        if self._robots.teams is not None:
            teams = self._rows(np.asarray(self._robots.teams, dtype=object), "`teams`")
            group["teams"] = [None if team is None else str(team) for team in teams]
        return group

    def encode(self, batch: Batch) -> bytes:
        if not isinstance(batch, Batch):
            raise TypeError(f"role `{self._name}`: expected a Batch, found {type(batch).__name__}")
        refuse_unknown("observed feature", batch.state, self._accepted)
        refuse_unknown("action", batch.allowed, self._actions)
        busy, failed = self._mask(batch.busy, "`busy`"), self._mask(batch.failed, "`failed`")
        flags = busy * _BUSY + failed * _FAILED
        if self._takes_rewards:
            flags += self._mask(batch.terminated, "`terminated`") * _TERMINATED
            flags += self._mask(batch.truncated, "`truncated`") * _TRUNCATED
        columns: list[NDArray[Any]] = [flags.astype(np.uint8)]
        for name, feature in self._features.items():
            try:
                numbers = _numbers(batch.state[name], feature)
            except KeyError:
                raise ValueError(f"role `{self._name}`: feature `{name}` is missing") from None
            except (TypeError, ValueError) as error:
                raise ValueError(f"role `{self._name}`, feature `{name}`: {error}") from None
            length = feature.get("beams") or feature.get("length")
            place = f"feature `{name}`"
            columns.append(
                self._arrays(numbers, length, place) if length else self._rows(numbers, place)
            )
        for name in self._actions:
            columns.append(self._mask(batch.allowed.get(name, True), f"the mask of `{name}`"))
        if self._takes_rewards:
            columns.append(self._rows(np.asarray(batch.reward, "<f8"), "`reward`"))
        return b"".join(column.tobytes() for column in columns)

    def decode(self, data: bytes) -> Actions:
        chosen = np.frombuffer(data, "<i2")
        index = np.where(chosen < 0, self._while_waiting, chosen).astype(np.int16)
        return Actions(self._actions, index, chosen >= 0, chosen == _RESTART)

    def _mask(self, values: Any, place: str) -> NDArray[np.bool_]:
        return self._rows(np.asarray(values) != 0, place)

    def _rows(self, array: NDArray[Any], place: str) -> NDArray[Any]:
        if array.shape not in ((), (self.count,)):
            cause = f"expected a value for each of {self.count} robots, found shape {array.shape}"
            raise ValueError(f"role `{self._name}`, {place}: {cause}")
        return np.broadcast_to(array, (self.count,))

    def _arrays(self, array: NDArray[Any], length: int, place: str) -> NDArray[Any]:
        """A lone NaN stands for an array that is unknown to all."""
        shape = (self.count, length)
        if array.shape not in (shape, (length,)) and (array.shape or not np.isnan(array)):
            cause = f"expected shape {shape}, a row for each robot, found shape {array.shape}"
            raise ValueError(f"role `{self._name}`, {place}: {cause}")
        return np.broadcast_to(array, shape)


def _numbers(values: Any, feature: Mapping[str, Any]) -> NDArray[np.float64]:
    array = np.asarray(values)
    known = ~np.ma.getmaskarray(values) if isinstance(values, np.ma.MaskedArray) else np.True_
    kind = array.dtype.kind
    has_text = kind in "UT" or (kind == "O" and any(isinstance(it, str) for it in array.flat))
    if feature["type"] == "choice" and has_text:
        positions = np.full(array.shape, np.nan)
        for position, name in enumerate(feature["values"]):
            positions[array == name] = position
        # A list that mixes names with NaN has become all text on its way to an array.
        rest = array[np.isnan(positions) & known]
        strays = (str(it) for it in rest if it is not None and str(it) != "nan")
        refuse_unknown("value", strays, feature["values"])
        array = positions
    return np.where(known, array.astype(np.float64), np.nan).astype("<f8")
