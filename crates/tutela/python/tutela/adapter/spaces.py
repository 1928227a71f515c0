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


Arrays = Mapping[str, str | Mapping[str, Any]]
"""The `Box` spaces that are one feature each: `"scan"`, `"vector"`, or keys for a task file."""


class Features:
    """One feature for each of `arrays`, and for each other scalar in a space. A mask of actions is
    not among them."""

    def __init__(self, space: Space, names: Sequence[str] | None, arrays: Arrays) -> None:
        self._has_mask = isinstance(space, spaces.Dict) and MASK in space.spaces
        if isinstance(space, spaces.Dict) and self._has_mask:
            space = spaces.Dict([(key, part) for key, part in space.items() if key != MASK])
        self._space = space
        leaves = list(_leaves(space, ""))
        boxes = [name for name, leaf in leaves if isinstance(leaf, spaces.Box)]
        if strays := [name for name in arrays if name not in boxes]:
            raise ValueError(f"`arrays`: there is no Box `{strays[0]}`; there are {boxes}")
        found = [it for name, leaf in leaves for it in _features(leaf, name, arrays.get(name))]
        names = [name for name, _ in found] if names is None else names
        if len(names) != len(found) or len(set(names)) != len(names):
            raise ValueError(f"`features` needs {len(found)} different names, for {space}")
        self.kinds = {name: kind for name, (_, kind) in zip(names, found, strict=True)}

    def state(self, observation: Any) -> dict[str, Value]:
        scalars = _scalars(self._space, observation)
        state: dict[str, Value] = {}
        for name, kind in self.kinds.items():
            if length := _length(kind):
                state[name] = [float(next(scalars)) for _ in range(length)]
            else:
                state[name] = _WRITE[kind["type"]](next(scalars))
        return state

    def observation(self, state: Mapping[str, Value], mask: Any) -> Any:
        """The observation that a question shows. An unknown number is NaN."""
        scalars: list[Value] = []
        for name, kind in self.kinds.items():
            value = state[name]
            scalars.extend(value if isinstance(value, list) else [value] * (_length(kind) or 1))
        observation = _rebuild(self._space, iter(scalars))
        return {**observation, MASK: mask} if self._has_mask else observation


_WRITE: dict[str, Any] = {"bool": bool, "number": float, "choice": lambda value: str(int(value))}


def _length(kind: Kind) -> int | None:
    return kind.get("beams") or kind.get("length")


def _leaves(space: Space, name: str) -> Iterator[tuple[str, Space]]:
    """The spaces that have no parts, each with its name."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        for key, part in parts(space):
            yield from _leaves(part, f"{name}.{key}" if name else str(key))
    else:
        yield name or "observation", space


def _features(
    space: Space, name: str, array: str | Mapping[str, Any] | None
) -> Iterator[tuple[str, Kind]]:
    if not isinstance(
        space, spaces.Box | spaces.Discrete | spaces.MultiBinary | spaces.MultiDiscrete
    ):
        raise ValueError(f"a {type(space).__name__} space has no features; wrap the environment")
    if array is not None:
        yield name, _array_kind(space, name, {"type": array} if isinstance(array, str) else array)
        return
    shape = space.shape or ()
    if np.prod(shape) > MOST:
        raise ValueError(
            f"a role has at most {MOST} features, and a space of shape {shape} has more; "
            "name it in `arrays` if it is a scan or a vector, or else "
            "wrap the environment so that it observes what matters in the picture"
        )
    for index in np.ndindex(shape):
        suffix = "".join(f"[{position}]" for position in index)
        yield f"{name}{suffix}", _kind(space, index)


def _array_kind(box: Any, name: str, given: Mapping[str, Any]) -> Kind:
    size, farthest = int(box.high.size), float(box.high.max())
    if given.get("type") == "vector":
        return {**given, "length": size}
    if given.get("type") == "scan":
        return {**({"max": farthest} if farthest < _UNBOUNDED else {}), **given, "beams": size}
    raise ValueError(f'`arrays`: the type of `{name}` must be "scan" or "vector"')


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
