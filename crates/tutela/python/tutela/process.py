"""A `tutela` process that this one has started."""

import contextlib
import io
import logging
import os
import subprocess
import threading
import weakref
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast

from .binary import find_binary
from .errors import Unreachable

_log = logging.getLogger("tutela")
_GRACE_SECONDS = 10


class Command:
    """How to start a child. It means the same after the program changes folder or environment."""

    def __init__(self, what: str, arguments: Sequence[str], env: Mapping[str, str]) -> None:
        self.what = what
        self._words = [str(find_binary()), *arguments]
        self._env = {"TUTELA_LOG": "warn", **os.environ, **env}
        self._folder = Path.cwd()

    def spawn(self) -> "subprocess.Popen[bytes]":
        try:
            return subprocess.Popen(
                self._words,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                # A program may run in a folder that it has no right to enter.
                cwd=None if Path.cwd() == self._folder else self._folder,
                env=self._env,
                # Ctrl-C is for the robot's program, which may have a last word for the agent.
                start_new_session=True,
            )
        except OSError as error:
            raise Unreachable(f"cannot start {self.what}: {error}") from None


class Child:
    """It ends when its input does, so it cannot outlive this process, however that ends."""

    def __init__(self, command: Command) -> None:
        self._what = command.what
        with _no_fork:
            self._process = command.spawn()
            self.input = cast(io.RawIOBase, self._process.stdin)
            self.output = cast(io.RawIOBase, self._process.stdout)
            _pipes.update([self.input, self.output])
        self.pid = self._process.pid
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


def _relay(stderr: io.FileIO, error: deque[str]) -> None:
    """Passes its log on to Python's, but keeps the last words for the exception."""
    with io.BufferedReader(stderr) as lines:
        for raw in lines:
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
    # Signals end one that is still starting or is stuck, and so does not read its input.
    for seconds, insist in [(1, process.terminate), (_GRACE_SECONDS, process.kill)]:
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            insist()
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(_GRACE_SECONDS)


def _close_inherited_pipes() -> None:
    """A forked worker that held a child's input open would keep the child alive."""
    for pipe in _pipes:
        pipe.close()
    _no_fork.release()


_pipes: "weakref.WeakSet[io.RawIOBase]" = weakref.WeakSet()
_no_fork = threading.RLock()
"""Held while a child has pipes that are not yet in `_pipes`."""
os.register_at_fork(
    before=_no_fork.acquire, after_in_parent=_no_fork.release, after_in_child=_close_inherited_pipes
)
