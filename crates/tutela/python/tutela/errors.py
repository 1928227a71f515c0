"""What can go wrong."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager


class TutelaError(Exception):
    """The base of this package's errors."""


class Unreachable(TutelaError):
    """The agent or the hub did not start, has ended, or does not answer."""


class BadInput(TutelaError):
    """A message, a bag, a picture or a model cannot be used."""


class Refused(TutelaError):
    """The agent or the hub said no, and changed nothing. `status` is the hub's HTTP status."""

    def __init__(self, message: str, code: str = "", status: int | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.status = status


class Conflict(Refused):
    """A lesson contradicts the live ones whose ids are in `conflicts`."""

    def __init__(self, message: str, conflicts: Sequence[str] = ()) -> None:
        super().__init__(message, "conflict", 409)
        self.conflicts = list(conflicts)


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Puts `place` before the message of any bad input."""
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{place}: {error}") from None
