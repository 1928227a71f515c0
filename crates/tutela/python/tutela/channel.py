"""Lines to an agent, and the reply to each."""

import os
import select
import socket
import threading
import time
import uuid

from .child import Child
from .errors import TutelaError, Unreachable


class Channel:
    """Never takes one line's reply for another's, even after a timeout or a Ctrl-C."""

    def __init__(self, peer: Child | socket.socket) -> None:
        self._peer = peer
        self._input = peer.input if isinstance(peer, Child) else peer.fileno()
        self._output = peer.output if isinstance(peer, Child) else peer.fileno()
        os.set_blocking(self._input, False)
        self._readable, self._writable = select.poll(), select.poll()
        self._readable.register(self._output, select.POLLIN)
        self._writable.register(self._input, select.POLLOUT)
        self._lock = threading.Lock()
        self._pid = os.getpid()
        self._unread = b""
        self._is_in_step = False
        self._ended: str | None = None

    def exchange(self, line: bytes, timeout: float | None) -> bytes:
        """Sends a line, with its line break, and returns the reply."""
        if os.getpid() != self._pid:
            raise TutelaError("an Agent cannot cross a fork; make one in each process")
        deadline = None if timeout is None else time.monotonic() + timeout
        if not self._lock.acquire(timeout=-1 if timeout is None else timeout):
            raise Unreachable(f"the agent did not answer within {timeout} s")
        try:
            return self._exchange(line, deadline)
        except TimeoutError:
            raise Unreachable(f"the agent did not answer within {timeout} s") from None
        except (ConnectionError, EOFError):
            peer = self._peer
            self._end(str(peer.failure()) if isinstance(peer, Child) else "the agent has hung up")
            raise Unreachable(self._ended) from None
        finally:
            self._lock.release()

    def close(self) -> None:
        with self._lock:
            self._end("this Agent is closed")

    def _end(self, cause: str) -> None:
        self._ended = self._ended or cause
        self._peer.close()

    def _exchange(self, line: bytes, deadline: float | None) -> bytes:
        if self._ended:
            raise Unreachable(self._ended)
        if not self._is_in_step:
            self._catch_up(deadline)
        self._is_in_step = False
        self._write(line, deadline)
        reply = self._read(deadline)
        self._is_in_step = True
        return reply

    def _catch_up(self, deadline: float | None) -> None:
        """Skips replies that nobody waits for, up to the one that names a robot made up here."""
        mark = uuid.uuid4().hex.encode()
        # The `!` spoils a line that was cut short, so that it is not carried out late.
        self._write(b'!\n{"robot":"%s","leave":true}\n' % mark, deadline)
        while mark not in self._read(deadline):
            pass

    def _write(self, data: bytes, deadline: float | None) -> None:
        while data:
            try:
                data = data[os.write(self._input, data) :]
            except BlockingIOError:
                _wait(self._writable, deadline)

    def _read(self, deadline: float | None) -> bytes:
        while b"\n" not in self._unread:
            _wait(self._readable, deadline)
            if not (data := os.read(self._output, 1 << 16)):
                raise EOFError
            self._unread += data
        line, _, self._unread = self._unread.partition(b"\n")
        return line


def _wait(poll: "select.poll", deadline: float | None) -> None:
    if not poll.poll(None if deadline is None else max(0.0, deadline - time.monotonic()) * 1000):
        raise TimeoutError
