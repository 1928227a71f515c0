"""Actions and their masks, in any space. Masks have the form that Gymnasium's `sample` takes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from .spaces import Space, parts

_EITHER = 2
"""In the mask of a `MultiBinary` space, an element that may be 0 or 1."""


def conform(space: Space, action: Any) -> Any:
    """An action in the types that its space uses. It raises `ValueError` if it has another form."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        _check_parts(space, action)
        conformed = {key: conform(part, action[key]) for key, part in parts(space)}
        return conformed if isinstance(space, spaces.Dict) else tuple(conformed.values())
    if space.shape is None:
        return action
    given = np.asarray(action)
    if given.dtype.kind not in "biuf":
        raise ValueError("it is not made of numbers")
    array = given.astype(space.dtype).reshape(space.shape)
    if array.dtype.kind != "f" and not np.array_equal(array.ravel(), given.ravel()):
        raise ValueError("it is not made of whole numbers")
    return int(array) if isinstance(space, spaces.Discrete) else array


def are_equal(space: Space, one: Any, other: Any) -> bool:
    """Compares two conformed actions."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        return all(are_equal(part, one[key], other[key]) for key, part in parts(space))
    return np.array_equal(one, other)


def permits(space: Space, mask: Any, action: Any) -> bool:
    """Whether a mask leaves an action. It raises `ValueError` if the mask has another form."""
    if mask is None:
        return True
    if isinstance(space, spaces.Dict | spaces.Tuple):
        _check_parts(space, mask)
        # A list, so that every part of the mask is checked.
        verdicts = [permits(part, mask[key], action[key]) for key, part in parts(space)]
        return all(verdicts)
    if isinstance(space, spaces.MultiDiscrete):
        return permits(_as_tuple(space), mask, action)
    if isinstance(space, spaces.Discrete):
        _check_shape(mask, (int(space.n),))
        return bool(mask[int(action) - int(space.start)])
    if isinstance(space, spaces.MultiBinary):
        _check_shape(mask, space.shape)
        return bool(np.all((np.asarray(mask) == _EITHER) | (np.asarray(mask) == action)))
    raise ValueError(f"a {type(space).__name__} space has no masks")


def mask_for(space: Space, actions: Sequence[Any]) -> Any:
    """The narrowest mask that leaves these actions, or `None` in a space that has no masks."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        masks = {
            key: mask_for(part, [action[key] for action in actions]) for key, part in parts(space)
        }
        return masks if isinstance(space, spaces.Dict) else tuple(masks.values())
    if isinstance(space, spaces.MultiDiscrete):
        return mask_for(_as_tuple(space), actions)
    if isinstance(space, spaces.Discrete):
        mask = np.zeros(space.n, dtype=np.int8)
        mask[[int(action) - int(space.start) for action in actions]] = 1
        return mask
    if isinstance(space, spaces.MultiBinary) and actions:
        return np.where(np.ptp(actions, axis=0), _EITHER, actions[0]).astype(np.int8)
    return None


def _as_tuple(space: spaces.MultiDiscrete) -> Space:
    return spaces.Tuple(space[index] for index in range(len(space.nvec)))


def _check_parts(space: Any, value: Any) -> None:
    if isinstance(space, spaces.Dict):
        if not isinstance(value, Mapping) or value.keys() != space.keys():
            raise ValueError(f"expected a dict with the keys {', '.join(map(str, space))}")
    elif not isinstance(value, tuple | list | np.ndarray) or _length(value) != len(space):
        raise ValueError(f"expected a tuple of {len(space)} parts")


def _length(value: Any) -> int | None:
    return None if getattr(value, "shape", None) == () else len(value)


def _check_shape(mask: Any, shape: tuple[int, ...]) -> None:
    if np.shape(mask) != shape:
        raise ValueError(f"expected the shape {shape}, and found {np.shape(mask)}")
