"""A `tutela` process that this one has started."""

import logging
import os
import subprocess
import threading
import weakref
from collections import deque
from collections.abc import Mapping, Sequence
from typing import IO

from .binary import find_binary
from .errors import Unreachable

_log = logging.getLogger("tutela")
_GRACE_SECONDS = 10


class Child:
    """It ends when its input does, so it cannot outlive this process, however that ends."""

    def __init__(self, what: str, arguments: Sequence[str], env: Mapping[str, str]) -> None:
        self._what = what
        self._process = subprocess.Popen(
            [find_binary(), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={"TUTELA_LOG": "warn", **os.environ, **env},
            # Ctrl-C is for the robot's program, which may have a last word for the agent.
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stdout and self._process.stderr
        self.pid = self._process.pid
        self.input, self.output = self._process.stdin.fileno(), self._process.stdout.fileno()
        self._error: deque[str] = deque(maxlen=50)
        self._relay = threading.Thread(
            target=_relay, args=(self._process.stderr, self._error), daemon=True
        )
        self._relay.start()
        self._finish = weakref.finalize(self, _finish, self._process, os.getpid())

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def close(self) -> None:
        self._finish()

    def failure(self) -> Unreachable:
        """Why it has ended, in its own words if it had any."""
        self.close()
        self._relay.join(_GRACE_SECONDS)
        cause = "\n".join(self._error).removeprefix("error: ")
        return Unreachable(
            f"{self._what} has ended: {cause or f'status {self._process.returncode}'}"
        )


def _relay(stderr: IO[bytes], error: deque[str]) -> None:
    """Passes its log on to Python's, but keeps the last words for the exception."""
    with stderr:
        for raw in stderr:
            line = raw.decode(errors="replace").rstrip()
            if error or line.startswith("error: "):
                error.append(line)
            else:
                is_grave = " WARN " in line or " ERROR " in line or "panicked" in line
                _log.log(logging.WARNING if is_grave else logging.INFO, "%s", line)


def _finish(process: "subprocess.Popen[bytes]", parent: int) -> None:
    if os.getpid() != parent:
        return
    assert process.stdin and process.stdout
    process.stdin.close()
    process.stdout.close()
    # A process that was forked from this one may still hold the input open.
    for seconds, insist in [(1, process.terminate), (_GRACE_SECONDS, process.kill)]:
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            insist()
    process.wait()
