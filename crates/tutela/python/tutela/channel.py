"""The way to an agent, across its restarts."""

import os
import threading
from collections.abc import Callable

from . import clock
from .backoff import Backoff
from .connection import Connection, Interrupted, Socket
from .errors import TutelaError, Unreachable
from .process import Child

_CLOSED = "this Agent is closed"


class Channel:
    """Threads take turns on it. After the agent has ended, `open_peer` gives the next one."""

    def __init__(self, open_peer: Callable[[], Child | Socket]) -> None:
        self._open_peer = open_peer
        self._connection = Connection(open_peer())
        self._failure: str | None = None
        """Why the connection has ended, if it has."""
        self._backoff = Backoff()
        # Reentrant, since a signal handler runs on a thread that may hold it.
        self._lock = threading.RLock()
        self._owner = os.getpid()
        self.is_closed = False
        self.failures = 0

    @property
    def pid(self) -> int | None:
        return self._connection.peer.pid

    def exchange(self, line: bytes, timeout: float | None) -> bytes:
        """Sends a line, with its line break, and returns the reply."""
        if os.getpid() != self._owner:
            raise TutelaError("an Agent cannot cross a fork; make one in each process")
        deadline = None if timeout is None else clock.now() + timeout
        if not self._lock.acquire(timeout=-1 if timeout is None else timeout):
            raise Unreachable(f"the agent did not answer within {timeout} s")
        try:
            return self._connected().exchange(line, deadline)
        except TimeoutError:
            raise Unreachable(f"the agent did not answer within {timeout} s") from None
        except Interrupted:
            cause = _CLOSED if self.is_closed else "a signal handler used the agent meanwhile"
            raise Unreachable(cause) from None
        except (ConnectionError, EOFError):
            # The line is not sent again: the robot must not drive on while an agent starts.
            raise self._note(self._connection.peer.failure()) from None
        except (OSError, ValueError):
            if self.is_closed:
                raise Unreachable(_CLOSED) from None
            raise
        finally:
            self._lock.release()

    def close(self) -> None:
        self.is_closed = True
        # In a forked process the agent is another's, and the lock may be held for ever.
        if os.getpid() == self._owner:
            with self._lock:
                self._connection.close()

    def _connected(self) -> Connection:
        if self._failure and not self.is_closed:
            if not self._backoff.is_due(clock.now()):
                raise Unreachable(self._failure)
            try:
                self._connection = Connection(self._open_peer())
            except Unreachable as failure:
                raise self._note(failure) from None
            self._failure = None
        if self.is_closed:
            # A signal handler may have closed this channel while the agent was being started.
            self._connection.close()
            raise Unreachable(_CLOSED)
        return self._connection

    def _note(self, failure: Unreachable) -> Unreachable:
        self._failure = str(failure)
        self._backoff.note_failure(clock.now())
        self.failures += 1
        return failure
