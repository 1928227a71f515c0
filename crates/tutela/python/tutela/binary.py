"""Where the `tutela` command is."""

import os
import sysconfig
from pathlib import Path

from .errors import Unreachable


def find_binary() -> Path:
    """The file named by `TUTELA_BIN`, or else the one that was installed with this package."""
    if named := os.environ.get("TUTELA_BIN"):
        if not _is_program(Path(named)):
            raise Unreachable(f"TUTELA_BIN is {named}, which is not a program")
        return Path(named).absolute()
    package = Path(__file__).absolute().parent
    folders = [
        Path(sysconfig.get_path("scripts")),
        Path(sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user"))),
    ]
    if package.parent.name in ("site-packages", "dist-packages"):
        # The prefix that holds this package first, so that the two have the same version.
        folders[:0] = [prefix / "bin" for prefix in package.parents[3:4]]
    else:
        folders.insert(0, package.parent / "bin")  # pip install --target
    for folder in folders:
        if _is_program(folder / "tutela"):
            return folder / "tutela"
    places = ", ".join(dict.fromkeys(map(str, folders)))
    raise Unreachable(f"there is no `tutela` in {places}; install the wheel, or set TUTELA_BIN")


def _is_program(path: Path) -> bool:
    return path.is_file() and os.access(path, os.X_OK)
