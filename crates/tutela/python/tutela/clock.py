"""The one clock that ages and deadlines are measured by."""

import time

# Linux's monotonic clock stands still while the machine is suspended.
_SOURCE: int = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)


def now() -> float:
    """Seconds from some fixed moment, including any for which the machine was suspended."""
    return time.clock_gettime(_SOURCE)
