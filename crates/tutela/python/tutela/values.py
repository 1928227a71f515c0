"""Python's values as Tutela's JSON."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from typing import Any

Single = bool | int | float | str | None

Value = Single | list[float | str | None]
"""What a feature holds: a list, for a scan or a vector. `None` is unknown."""

State = Mapping[str, Any]
"""Values by feature name. NumPy's scalars and arrays, NaN and the infinities are welcome."""


def plain(value: object, place: str) -> Single:
    """A value that JSON can hold. It has no words for NaN and infinity, so they become text."""
    if isinstance(value, Enum):
        value = value.value
    if getattr(value, "shape", None) in ((), (1,)) and hasattr(value, "item"):
        value = value.item()
    if value is None or isinstance(value, bool | int | str):
        return value
    if hasattr(value, "__float__") and not getattr(value, "shape", None):
        number = float(value)
        return number if math.isfinite(number) else str(number)
    kind = type(value).__name__
    raise TypeError(f"{place}: expected a bool, a number, a str or None, found {kind}")


def _plain_feature(value: Any, place: str) -> Value:
    shape = getattr(value, "shape", None)
    if shape is not None and len(shape) > 1:
        raise TypeError(
            f"{place}: a scan or a vector has one dimension, and this has shape {shape}"
        )
    if hasattr(value, "tolist") and shape not in ((), (1,)):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return _plain_array(value, place)
    return plain(value, place)


def _plain_array(values: Sequence[Any], place: str) -> list[float | str | None]:
    try:
        numbers = [None if value is None else float(value) for value in values]
    except (TypeError, ValueError) as cause:
        raise TypeError(f"{place}: a scan or a vector holds numbers or None: {cause}") from None
    return [it if it is None or math.isfinite(it) else str(it) for it in numbers]


def plain_state(state: State) -> dict[str, Value]:
    """A state that JSON can hold."""
    if not hasattr(state, "items"):
        raise TypeError(f"a state is a dict of values by feature name, not {type(state).__name__}")
    return {name: _plain_feature(value, f"feature `{name}`") for name, value in state.items()}


def names(values: Iterable[str] | None, place: str) -> list[Single] | None:
    """A list of names. A lone str would be taken for a list of its letters."""
    if isinstance(values, str):
        raise TypeError(f"`{place}` is a list of names, such as [{values!r}]")
    return None if values is None else [plain(value, f"`{place}`") for value in values]


def given(**fields: object) -> dict[str, Any]:
    """The fields that are not `None`."""
    return {name: value for name, value in fields.items() if value is not None}


encode = json.JSONEncoder(allow_nan=False, separators=(",", ":")).encode
