"""A robot's program's side of the agent protocol."""

import base64
import contextlib
import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, SupportsFloat

from .channel import Channel
from .connection import Socket
from .errors import Refused, TutelaError
from .process import Child, Command
from .replies import Decision, Presence, read
from .values import State, Value, encode, given, names, plain, plain_state


@dataclass(frozen=True)
class _Registration:
    """What the agent was told of a robot that has not left."""

    identity: Mapping[str, str]
    failures: int
    """How often the agent had ended by then. One that has started since knows nothing of it."""


class Agent:
    """Starts an agent, and returns once it can decide. Threads may share it.

    `hub` and `token` default to `TUTELA_HUB` and `TUTELA_TOKEN`. `data` is the folder for its copy
    of the lessons. With `socket`, it uses an agent that is running already, and needs none of
    these. A reply that takes longer than `timeout` seconds raises `Unreachable`.

    So does the call that finds that the agent has ended. The next call starts it again or, with
    `socket`, connects again.
    """

    def __init__(
        self,
        hub: str | Sequence[str] | None = None,
        token: str | None = None,
        data: str | os.PathLike[str] | None = None,
        *,
        socket: str | os.PathLike[str] | None = None,
        timeout: float | None = 10.0,
    ) -> None:
        if socket is not None and (hub, token, data) != (None, None, None):
            raise ValueError("the agent on a `socket` has its own `hub`, `token` and `data`")
        self._channel = Channel(_starter(hub, token, data) if socket is None else _dialler(socket))
        self._timeout = timeout
        self._present: dict[str, _Registration] = {}
        try:
            # Loading a long log takes its time, and an agent gives up by itself without a hub.
            self._channel.exchange(b"{}\n", None if self.pid else timeout)
        except BaseException:
            self._channel.close()
            raise

    @property
    def pid(self) -> int | None:
        """The id of the agent's latest process, if it was started here."""
        return self._channel.pid

    @property
    def closed(self) -> bool:
        """Whether `close` has been called. Every call then raises `Unreachable`."""
        return self._channel.is_closed

    def robot(self, name: str, *, role: str | None = None, team: str | None = None) -> "Robot":
        """A robot, which exists from its first `decide` or `alive`."""
        return Robot(self, given(robot=name, role=role, team=team))

    def close(self) -> None:
        """Lets this client's robots leave, and ends the agent if it was started here.

        A signal handler may call it. The call that the signal interrupted raises `Unreachable`.
        """
        try:
            with contextlib.suppress(TutelaError):
                for name in list(self._present):
                    self.robot(name).leave()
        finally:
            self._channel.close()

    def __enter__(self) -> "Agent":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is not None:
            # A robot whose program has crashed has not left. Teammates must see it fall silent.
            self._present.clear()
        self.close()

    def _say(self, line: Mapping[str, Any]) -> dict[str, Any]:
        """Every line names the robot's role and team, in case the agent has started again."""
        registration = self._present.get(line["robot"])
        line = {**registration.identity, **line} if registration else line
        reply = self._exchange(line)
        identity = {key: line[key] for key in ("robot", "role", "team") if key in line}
        self._present[line["robot"]] = _Registration(identity, self._channel.failures)
        return reply

    def _leave(self, name: str) -> dict[str, Any]:
        registration = self._present.get(name)
        if registration and registration.failures != self._channel.failures:
            # An agent tells teammates only of a robot that it has met.
            self._say({"robot": name, "alive": True})
        reply = self._exchange({"robot": name, "leave": True})
        self._present.pop(name, None)
        return reply

    def _exchange(self, line: Mapping[str, Any]) -> dict[str, Any]:
        text = self._channel.exchange(encode(line).encode() + b"\n", self._timeout)
        reply: dict[str, Any] = json.loads(text)
        if error := reply.get("error"):
            raise Refused(error["message"], error["code"])
        return reply


class Robot:
    """One robot of an agent. `Agent.robot` makes it."""

    def __init__(self, agent: Agent, identity: Mapping[str, str]) -> None:
        self.name = identity["robot"]
        self._agent, self._identity = agent, identity

    def decide(
        self,
        state: State,
        *,
        allowed: Iterable[str] | None = None,
        failed: bool = False,
        did: str | None = None,
        context: str | None = None,
        picture: bytes | None = None,
        reward: SupportsFloat | None = None,
        end: Literal["terminated", "truncated"] | None = None,
        outcomes: Mapping[str, int] | None = None,
    ) -> Decision:
        """What to do in `state`. It returns at once, and never waits for network or teacher.

        `allowed` limits the actions. `failed` says that the last action failed. `did` is what the
        robot's own program chose, in shadow mode. `context` and `picture` (a PNG or JPEG file)
        are shown with a question. `reward` and `end` are for roles that learn from rewards.
        `outcomes` counts what has happened since the last call, such as `{"delivered": 1}`.
        """
        line = given(
            **self._identity,
            state=plain_state(state),
            allowed=names(allowed, "allowed"),
            failed=True if failed else None,
            did=plain(did, "`did`"),
            context=context,
            picture=None if picture is None else base64.b64encode(picture).decode(),
            reward=plain(reward, "`reward`"),
            end=end,
            outcomes=_counts(outcomes),
        )
        reply = self._agent._say(line)
        return read(Decision, {**reply, "action": reply["do"]})

    def alive(
        self, state: State | None = None, *, outcomes: Mapping[str, int] | None = None
    ) -> Presence:
        """Says, in the middle of a long action, that the robot is there. `state` is shared."""
        observed = None if state is None else plain_state(state)
        line = given(**self._identity, alive=True, state=observed, outcomes=_counts(outcomes))
        return read(Presence, self._agent._say(line))

    def leave(self) -> Presence:
        """Takes the robot out of its team and the fleet, until it next decides."""
        return read(Presence, self._agent._leave(self.name))


def _counts(outcomes: Mapping[str, int] | None) -> dict[str, Value] | None:
    """A bool counts as 0 or 1."""
    if outcomes is None:
        return None
    counts = {name: plain(count, f"outcome `{name}`") for name, count in outcomes.items()}
    return {name: int(it) if isinstance(it, bool) else it for name, it in counts.items()}


def _starter(
    hub: str | Sequence[str] | None, token: str | None, data: str | os.PathLike[str] | None
) -> Callable[[], Child]:
    urls = hub if hub is None or isinstance(hub, str) else ",".join(hub)
    # In the environment, since any user of the machine can read a command line.
    env = given(TUTELA_HUB=urls, TUTELA_TOKEN=token)
    options = [] if data is None else [f"--data={os.fspath(data)}"]
    command = Command("the agent", ["agent", *options], env)
    return lambda: Child(command)


def _dialler(path: str | os.PathLike[str]) -> Callable[[], Socket]:
    # The program may change its folder before it connects again, so the path is kept absolute. It
    # is used in its shortest form, since a socket's address has room for about 100 bytes.
    absolute = Path(path).absolute()
    return lambda: Socket(min(str(absolute), os.path.relpath(absolute.resolve()), key=len))
