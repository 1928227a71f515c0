"""Lines to one run of an agent, and the reply to each."""

import io
import os
import select
import socket
import uuid
from typing import cast

from . import clock
from .errors import Unreachable
from .process import Child

# A signal handler cannot wake the wait that it has interrupted, so no wait is longer than this.
_POLL_SECONDS = 0.1


class Interrupted(Exception):
    """A signal handler used or closed the connection in the middle of an exchange."""


class Socket:
    """The way to an agent that is running already."""

    pid = None

    def __init__(self, path: str) -> None:
        with socket.socket(socket.AF_UNIX) as peer:
            try:
                # Blocking would wait for ever on a frozen agent whose backlog is full.
                peer.setblocking(False)
                peer.connect(path)
            except OSError as error:
                raise Unreachable(f"cannot reach an agent at {path}: {error}") from None
            # The file keeps the socket open.
            self.input = self.output = cast(io.RawIOBase, peer.makefile("rwb", buffering=0))

    def close(self) -> None:
        self.input.close()

    def failure(self) -> Unreachable:
        self.close()
        return Unreachable("the agent has hung up")


class Connection:
    """Never takes one line's reply for another's, even after a timeout or a signal."""

    def __init__(self, peer: Child | Socket) -> None:
        self.peer = peer
        os.set_blocking(peer.input.fileno(), False)
        os.set_blocking(peer.output.fileno(), False)
        self._unread = b""
        self._is_in_step = False
        self._latest = 0
        """The number of the newest exchange. An older one that still runs was interrupted."""

    def exchange(self, line: bytes, deadline: float | None) -> bytes:
        """Sends a line, with its line break, and returns the reply."""
        number = self._latest = self._latest + 1
        try:
            if not self._is_in_step:
                self._catch_up(number, deadline)
            self._is_in_step = False
            self._write(line, number, deadline)
            reply = self._read(number, deadline)
        except (OSError, ValueError, EOFError):
            # A file that a signal handler has closed is no fault of the agent's.
            self._check(number)
            raise
        self._is_in_step = True
        self._check(number)
        return reply

    def close(self) -> None:
        self._latest += 1
        self.peer.close()

    def _check(self, number: int) -> None:
        if number != self._latest:
            self._is_in_step = False
            raise Interrupted

    def _catch_up(self, number: int, deadline: float | None) -> None:
        """Skips replies that nobody waits for, up to the one that names a robot made up here."""
        mark = uuid.uuid4().hex.encode()
        # The `!` spoils a line that was cut short, so that it is not carried out late.
        self._write(b'!\n{"robot":"%s","leave":true}\n' % mark, number, deadline)
        while mark not in self._read(number, deadline):
            pass

    def _write(self, data: bytes, number: int, deadline: float | None) -> None:
        while data := data[self.peer.input.write(data) or 0 :]:
            _wait(self.peer.input, select.POLLOUT, deadline)
            self._check(number)

    def _read(self, number: int, deadline: float | None) -> bytes:
        while b"\n" not in self._unread:
            _wait(self.peer.output, select.POLLIN, deadline)
            self._check(number)
            data = self.peer.output.read(1 << 16)
            if data == b"":
                raise EOFError
            self._unread += data or b""
        line, _, self._unread = self._unread.partition(b"\n")
        return line


def _wait(file: io.RawIOBase, event: int, deadline: float | None) -> None:
    """Returns when the file is ready, or after a short while."""
    left = _POLL_SECONDS if deadline is None else max(0.0, deadline - clock.now())
    # A new one each time, since a signal handler may not use one that is being polled.
    poll = select.poll()
    poll.register(file, event)
    if not poll.poll(min(left, _POLL_SECONDS) * 1000) and left == 0:
        raise TimeoutError
