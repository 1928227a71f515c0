"""What this package's own commands share."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from .errors import BadInput, TutelaError


def run(main: Callable[[], None]) -> None:
    """As with `tutela`, the exit status is 2 for bad input, and 1 for other failures."""
    try:
        main()
    except (TutelaError, OSError, ModuleNotFoundError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, BadInput) else 1)
    except KeyboardInterrupt:
        sys.exit(130)


@contextmanager
def new_file(path: Path) -> Iterator[TextIO]:
    """A file that appears only once it is whole, and never in place of another."""
    if path.exists():
        raise BadInput(f"{path} exists already; remove it, or choose another name")
    if not path.parent.is_dir():
        raise BadInput(f"cannot write {path}, since there is no folder {path.parent}")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".tutela-") as folder:
        draft = Path(folder, path.name)
        with draft.open("w", encoding="utf-8", newline="") as file:
            yield file
        draft.rename(path)
