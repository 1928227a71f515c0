"""ROS's message classes, and messages made from a task file's tables."""

import importlib
from collections.abc import Mapping
from typing import Any

from rosidl_parser.definition import AbstractNestedType, BasicType, NamespacedType

from ..errors import BadInput, naming
from . import fields


def message_class(name: str) -> Any:
    """The class of a type such as `sensor_msgs/msg/Range`."""
    package, _, kind = name.split("/")
    try:
        return getattr(importlib.import_module(f"{package}.msg"), kind)
    except (ImportError, AttributeError):
        advice = "check its spelling, and source the workspace that has it"
        raise BadInput(f"there is no message type `{name}`; {advice}") from None


def build(kind: Any, table: Mapping[str, Any]) -> Any:
    """A message with these fields. The others have their defaults."""
    # Since Iron, a message checks what it is given only if asked to, and aborts when published.
    message = kind(check_fields=True) if "_check_fields" in kind.__slots__ else kind()
    types = dict(zip(fields.names(message), kind.SLOT_TYPES, strict=True))
    for name, given in table.items():
        fields.child(message, name)
        with naming(f"`{name}`"):
            try:
                setattr(message, name, _value(types[name], given))
            except (AssertionError, OverflowError, TypeError, ValueError) as error:
                raise BadInput(f"it cannot hold {given!r}: {error}") from None
    return message


def check_field(kind: Any, path: str) -> None:
    """Follows a path up to its first index, since a new message's arrays are empty."""
    before, index, _ = path.partition("[")
    value = fields.read(kind(), before)
    if index and not fields.is_array(value):
        raise BadInput(f"`{before}` is not an array")


def _value(kind: Any, given: Any) -> Any:
    if isinstance(kind, AbstractNestedType) and isinstance(given, list):
        return [_value(kind.value_type, item) for item in given]
    if isinstance(kind, NamespacedType) and isinstance(given, Mapping):
        return build(message_class("/".join(kind.namespaced_name())), given)
    if isinstance(kind, BasicType) and kind.typename in ("float", "double") and type(given) is int:
        return float(given)
    return given
