"""Python's values as Tutela's JSON."""

import json
import math
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Any

Value = bool | int | float | str | None
"""What a feature holds. `None` is unknown."""

State = Mapping[str, Any]
"""Values by feature name. NumPy's scalars, NaN and the infinities are welcome."""


def plain(value: object, place: str) -> Value:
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


def plain_state(state: State) -> dict[str, Value]:
    """A state that JSON can hold."""
    if not hasattr(state, "items"):
        raise TypeError(f"a state is a dict of values by feature name, not {type(state).__name__}")
    return {name: plain(value, f"feature `{name}`") for name, value in state.items()}


def names(values: Iterable[str] | None, place: str) -> list[Value] | None:
    """A list of names. A lone str would be taken for a list of its letters."""
    if isinstance(values, str):
        raise TypeError(f"`{place}` is a list of names, such as [{values!r}]")
    return None if values is None else [plain(value, f"`{place}`") for value in values]


def given(**fields: object) -> dict[str, Any]:
    """The fields that are not `None`."""
    return {name: value for name, value in fields.items() if value is not None}


encode = json.JSONEncoder(allow_nan=False, separators=(",", ":")).encode
