"""The fields of a message, whether rclpy or rosbags made it."""

import dataclasses
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ..errors import BadInput


def names(message: Any) -> list[str]:
    """Its fields, without constants. A value that is not a message has none."""
    if dataclasses.is_dataclass(message):
        return [it.name for it in dataclasses.fields(message) if it.default is dataclasses.MISSING]
    return list(getattr(message, "get_fields_and_field_types", dict)())


def is_array(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | Mapping)


def child(message: Any, name: str) -> Any:
    if name not in (known := names(message)):
        choices = f"its fields are {', '.join(known)}" if known else "it has no fields"
        raise BadInput(f"{_kind(message)} has no field `{name}`; {choices}")
    return getattr(message, name)


def read(message: Any, path: str) -> Any:
    """The value at a path such as `twist.linear.x` or `axes[1]`."""
    value = message
    for name, index in re.findall(r"(\w+)(?:\[\+?(\d+)\])?", path):
        value = child(value, name)
        if index:
            if not is_array(value):
                raise BadInput(f"`{name}` is not an array")
            if int(index) >= len(value):
                raise BadInput(f"`{name}` has {len(value)} values, so there is no [{index}]")
            value = value[int(index)]
    return value


def check_table(message: Any, table: Mapping[str, Any]) -> None:
    """Refuses a table of fields that names one which the message lacks."""
    for name, given in table.items():
        part = child(message, name)
        if isinstance(given, Mapping):
            check_table(part, given)


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each single value in a message or a table of its fields, by path, except in headers."""
    if isinstance(value, Mapping):
        parts = dict(value)
    elif is_array(value):
        parts = {str(index): item for index, item in enumerate(value)}
    elif known := names(value):
        parts = {name: getattr(value, name) for name in known}
    else:
        yield path, value
        return
    for name, part in parts.items():
        if name != "header":
            yield from leaves(part, f"{path}.{name}" if path else name)


def stamp(message: Any) -> tuple[int, int] | None:
    """The time in its header, if it has one and its publisher sets it."""
    time = getattr(getattr(message, "header", None), "stamp", None)
    return (time.sec, time.nanosec) if time and (time.sec or time.nanosec) else None


def _kind(value: Any) -> str:
    # rosbags calls its classes `sensor_msgs__msg__Range`.
    return type(value).__name__.rpartition("__")[2]
