"""Observation spaces as features, and observations as states."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from ..values import Value

MASK = "action_mask"
MOST = 1024
"""The most features of a role, and the most values of a choice."""

# Environments write float32's largest number where they mean that there is no bound.
_UNBOUNDED = 1e38

Space = spaces.Space[Any]
Kind = dict[str, Any]
"""A feature's table in a task file."""


class Features:
    """One feature for each scalar in a space. A mask of actions is not among them."""

    def __init__(self, space: Space, names: Sequence[str] | None) -> None:
        self._has_mask = isinstance(space, spaces.Dict) and MASK in space.spaces
        if isinstance(space, spaces.Dict) and self._has_mask:
            space = spaces.Dict([(key, part) for key, part in space.items() if key != MASK])
        self._space = space
        found = list(_features(space, ""))
        names = [name for name, _ in found] if names is None else names
        if len(names) != len(found) or len(set(names)) != len(names):
            raise ValueError(f"`features` needs {len(found)} different names, for {space}")
        self.kinds = {name: kind for name, (_, kind) in zip(names, found, strict=True)}

    def state(self, observation: Any) -> dict[str, Value]:
        values = zip(self.kinds.items(), _scalars(self._space, observation), strict=True)
        return {name: _WRITE[kind["type"]](value) for (name, kind), value in values}

    def observation(self, state: Mapping[str, Value], mask: Any) -> Any:
        """The observation that a question shows. An unknown number is NaN."""
        observation = _rebuild(self._space, (state[name] for name in self.kinds))
        return {**observation, MASK: mask} if self._has_mask else observation


_WRITE: dict[str, Any] = {"bool": bool, "number": float, "choice": lambda value: str(int(value))}


def _features(space: Space, name: str) -> Iterator[tuple[str, Kind]]:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        for key, part in parts(space):
            yield from _features(part, f"{name}.{key}" if name else str(key))
        return
    if not isinstance(
        space, spaces.Box | spaces.Discrete | spaces.MultiBinary | spaces.MultiDiscrete
    ):
        raise ValueError(f"a {type(space).__name__} space has no features; wrap the environment")
    shape = space.shape or ()
    if np.prod(shape) > MOST:
        raise ValueError(
            f"a role has at most {MOST} features, and a space of shape {shape} has more; "
            "wrap the environment so that it observes what matters in the picture"
        )
    for index in np.ndindex(shape):
        suffix = "".join(f"[{position}]" for position in index)
        yield f"{name or 'observation'}{suffix}", _kind(space, index)


def _kind(space: Any, index: tuple[int, ...]) -> Kind:
    if isinstance(space, spaces.MultiBinary) or space.dtype == bool:
        return {"type": "bool"}
    if isinstance(space, spaces.Box):
        bounds = {"min": float(space.low[index]), "max": float(space.high[index])}
        return {"type": "number", **{end: x for end, x in bounds.items() if abs(x) < _UNBOUNDED}}
    start = int(np.asarray(space.start)[index])
    count = int(space.nvec[index] if isinstance(space, spaces.MultiDiscrete) else space.n)
    if count > MOST:
        return {"type": "number", "min": start, "max": start + count - 1}
    return {"type": "choice", "values": [str(start + offset) for offset in range(count)]}


def parts(space: Any) -> list[tuple[Any, Space]]:
    """The parts of a `Dict` or `Tuple` space, each with its key or position."""
    return list(space.items() if isinstance(space, spaces.Dict) else enumerate(space.spaces))


def _scalars(space: Space, observation: Any) -> Iterator[Any]:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        for key, part in parts(space):
            yield from _scalars(part, observation[key])
        return
    array = np.asarray(observation)
    if array.size != np.prod(space.shape or ()):
        raise ValueError(f"an observation of shape {array.shape} does not fit {space}")
    yield from array.ravel().tolist()


def _rebuild(space: Space, values: Iterator[Any]) -> Any:
    if isinstance(space, spaces.Dict):
        return {key: _rebuild(part, values) for key, part in space.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(_rebuild(part, values) for part in space.spaces)
    if isinstance(space, spaces.Discrete):
        return int(next(values))
    shape = space.shape or ()
    scalars = [next(values) for _ in np.ndindex(shape)]
    return np.array(scalars, dtype=float).astype(space.dtype).reshape(shape)
