"""Distances as REP 117 defines them, and a lidar's beams as a task's."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import BadInput

Floats = NDArray[np.float64]

# Puts a beam that lies between two others on the same side, whatever its angle's rounding error.
_NUDGE = 1e-3


def within_limits(readings: Any, low: float, high: float, no_return: float | None) -> Floats:
    """Keeps the infinities, and makes a reading outside the sensor's own limits NaN."""
    if not (low <= high and high > 0):
        raise BadInput(f"the sensor says that it measures from {low:g} to {high:g}")
    given = np.asarray(readings, dtype=np.float64)
    # Rounding takes off the digits that a float32 gains as a float64.
    valid = np.where(np.isinf(given) | ((given >= low) & (given <= high)), given.round(5), np.nan)
    return valid if no_return is None else np.where(np.isclose(given, no_return), np.inf, valid)


def beam_angles(scan: Any, yaw_deg: float) -> tuple[float, float]:
    """A `LaserScan`'s first angle on the robot, and the step to the next, in degrees."""
    count, step = len(scan.ranges), scan.angle_increment
    expected = (scan.angle_max - scan.angle_min) / step + 1 if step else math.nan
    # Drivers differ on whether the last angle has a beam.
    if not count or not abs(count - expected) <= 1.5 + 0.01 * count:
        raise BadInput(f"the scan has {count} ranges, but its angles make {expected:.0f}")
    return math.degrees(scan.angle_min) + yaw_deg, math.degrees(step)


def resample(ranges: Floats, first_deg: float, step_deg: float, wanted_deg: Floats) -> Floats:
    """For each of the evenly spaced `wanted_deg`, the shortest of the ranges that lie round it."""
    closest = _place(wanted_deg, first_deg, step_deg)
    # A lidar that turns all the way round may leave out a beam where it starts again.
    if (len(ranges) + 1.5) * abs(step_deg) >= 360:
        closest %= len(ranges)
    if (closest > len(ranges)).any():
        last_deg = first_deg + (len(ranges) - 1) * step_deg
        raise BadInput(
            f"the lidar covers {first_deg:.1f}° to {last_deg:.1f}°, but the task's scan goes "
            f"from {wanted_deg[0]:g}° to {wanted_deg[-1]:g}°"
        )
    beams = ranges[np.minimum(closest, len(ranges) - 1)]
    if len(wanted_deg) > 1:
        angles = first_deg + step_deg * np.arange(len(ranges), dtype=np.float64)
        owner = _place(angles, wanted_deg[0], wanted_deg[1] - wanted_deg[0])
        is_wanted = owner < len(wanted_deg)
        np.fmin.at(beams, owner[is_wanted], ranges[is_wanted])
    return beams


def _place(angles: Floats, first: float, step: float) -> NDArray[np.intp]:
    """The index of the nearest to each angle, among beams that go on round the circle."""
    places = ((angles - first) / step + 0.5 + _NUDGE) % (360 / abs(step))
    return places.astype(np.intp)
