"""The parts of the package that need other packages."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs(extra: str) -> Iterator[None]:
    """Goes round the imports that an extra provides, and names the extra if one fails."""
    try:
        yield
    except ModuleNotFoundError as error:
        advice = f"{error}; install it with: pip install 'tutela[{extra}]'"
        raise ModuleNotFoundError(advice, name=error.name) from None
