"""A feature's value, from a field of a message."""

import math
from typing import Any

import numpy as np

from ..errors import BadInput
from . import fields, ranges
from .mapping import Source

_SCAN, _RANGE = "sensor_msgs/msg/LaserScan", "sensor_msgs/msg/Range"


def reading(source: Source, message: Any) -> Any:
    """A value for a state. NaN is unknown, and a scan or a vector is an array."""
    value, kind = fields.read(message, source.field), source.feature["type"]
    if kind == "choice":
        return _choice(source, value)
    numbers = np.asarray(value)
    is_array = kind in ("scan", "vector")
    if numbers.dtype.kind not in "biuf" or numbers.ndim != is_array:
        inside = f"; its fields are {', '.join(known)}" if (known := fields.names(value)) else ""
        wanted = "an array of numbers" if is_array else "a single number or bool"
        raise BadInput(f"`{source.field}` is not {wanted}{inside}")
    limits = _limits(source, message)
    numbers = ranges.within_limits(numbers, *limits, source.no_return) if limits else numbers
    if kind == "scan" and limits:
        feature = source.feature
        wanted_deg = np.linspace(feature["from_deg"], feature["to_deg"], feature["beams"])
        return ranges.resample(numbers, *ranges.beam_angles(message, source.yaw_deg), wanted_deg)
    if is_array:
        length = source.feature["beams" if kind == "scan" else "length"]
        if len(numbers) != length:
            raise BadInput(f"`{source.field}` has {len(numbers)} values, and not {length}")
        return numbers.astype(np.float64)
    return _single(source, float(numbers), limits)


def _single(source: Source, number: float, limits: tuple[float, float] | None) -> Any:
    if math.isnan(number):
        return None
    if source.feature["type"] == "bool":
        return number < math.inf if limits else number != 0
    # An infinity becomes the feature's own bound, but would be unknown without one.
    if limits and math.isinf(number) and source.feature["max" if number > 0 else "min"] is None:
        return round(limits[number > 0], 5)
    return number


def _choice(source: Source, value: Any) -> str:
    if fields.is_array(value) or fields.names(value):
        raise BadInput(f"`{source.field}` is not a single value")
    for name, held in source.values.items():
        if value == held:
            return name
    known = ", ".join(map(str, source.values.values()))
    raise BadInput(f"`{source.field}` holds `{value}`, which is none of {known}")


def _limits(source: Source, message: Any) -> tuple[float, float] | None:
    """The least and the most that the sensor measures, if the field is one of its distances."""
    read = source.subscription.type, source.field.partition("[")[0]
    if read == (_SCAN, "ranges"):
        return message.range_min, message.range_max
    if read == (_RANGE, "range"):
        return message.min_range, message.max_range
    return None
