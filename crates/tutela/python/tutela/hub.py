"""A hub that lives as long as a Python program."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Literal

from .binary import find_binary
from .errors import Refused
from .process import Child, Command
from .teacher import Teacher


class Hub:
    """Starts a hub for a task file, and returns once it listens. Lessons are kept in `data`."""

    def __init__(
        self,
        task: str | os.PathLike[str],
        data: str | os.PathLike[str],
        *,
        listen: str = "127.0.0.1:0",
    ) -> None:
        self.data = Path(data).absolute()
        contact = self.data / "hub.json"
        stale = _version(contact)
        options = [f"--data={self.data}", f"--listen={listen}", "--no-link", "--end-with-stdin"]
        self._child = Child(Command("the hub", ["serve", *options, "--", os.fspath(task)], {}))
        while _version(contact) in (None, stale):
            if self._child.has_ended():
                raise self._child.failure()
            time.sleep(0.01)
        written = json.loads(contact.read_bytes())
        self.pid = self._child.pid
        self.url: str = written["url"]
        self.token: str = written["token"]
        """The owner's."""
        self.teacher = Teacher(self.url, self.token)
        """A client with the owner's token."""

    @property
    def link(self) -> str:
        """The address that logs a browser in as the owner."""
        return f"{self.url}/#token={self.token}"

    def print_link(self) -> None:
        """Says on stderr where to teach. Only a terminal gets the token, since logs are kept."""
        where = f"{self.url}, with the token in {self.data / 'hub.json'}"
        print(f"Teach at {self.link if sys.stderr.isatty() else where}", file=sys.stderr)

    def add_token(
        self, name: str, role: Literal["robot", "teacher", "tracker", "viewer"], *, pin: bool = True
    ) -> str:
        """Makes a token. The hub keeps only its hash. Behind a proxy, it must not `pin`."""
        return self._token("add", f"--role={role}", *([] if pin else ["--no-pin"]), "--", name)

    def revoke_token(self, name: str) -> None:
        """Removes a token, and cuts its connections."""
        self._token("revoke", "--", name)

    def close(self) -> None:
        """Stops the hub."""
        self._child.close()

    def __enter__(self) -> "Hub":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _token(self, verb: str, *arguments: str) -> str:
        command = [str(find_binary()), "token", verb, f"--data={self.data}", *arguments]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        if done.returncode != 0:
            raise Refused(done.stderr.strip().removeprefix("error: "))
        return done.stdout.strip()


def _version(path: Path) -> tuple[int, int] | None:
    """Tells a file from the one that an earlier hub left in its place."""
    try:
        stat = path.stat()
    except OSError:
        return None
    return stat.st_ino, stat.st_mtime_ns
