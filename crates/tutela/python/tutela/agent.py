"""A robot's program's side of the agent protocol."""

import base64
import contextlib
import json
import os
import socket
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, SupportsFloat

from .channel import Channel
from .child import Child
from .errors import Refused, TutelaError, Unreachable
from .records import Decision, Presence, read
from .values import State, encode, given, names, plain, plain_state


class Agent:
    """Starts an agent, and returns once it can decide. Threads may share it.

    `hub` and `token` default to `TUTELA_HUB` and `TUTELA_TOKEN`. `data` is the folder for its copy
    of the lessons. With `socket`, it uses an agent that is running already, and needs none of
    these. A reply that takes longer than `timeout` seconds raises `Unreachable`.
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
        peer = _start(hub, token, data) if socket is None else _connect(socket)
        self.pid = peer.pid if isinstance(peer, Child) else None
        """The id of the agent's process, if it was started here."""
        self._channel, self._timeout = Channel(peer), timeout
        self._present: set[str] = set()
        try:
            # Loading a long log takes its time, and an agent gives up by itself without a hub.
            self._channel.exchange(b"{}\n", None if self.pid else timeout)
        except BaseException:
            self._channel.close()
            raise

    def robot(self, name: str, *, role: str | None = None, team: str | None = None) -> "Robot":
        """A robot, which exists from its first `decide` or `alive`."""
        return Robot(self, given(robot=name, role=role, team=team))

    def close(self) -> None:
        """Lets this client's robots leave, and ends the agent if it was started here."""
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
        text = self._channel.exchange(encode(line).encode() + b"\n", self._timeout)
        reply: dict[str, Any] = json.loads(text)
        if error := reply.get("error"):
            raise Refused(error["message"], error["code"])
        (self._present.discard if "leave" in line else self._present.add)(line["robot"])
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
    ) -> Decision:
        """What to do in `state`. It returns at once, and never waits for network or teacher.

        `allowed` limits the actions. `failed` says that the last action failed. `did` is what the
        robot's own program chose, in shadow mode. `context` and `picture` (a PNG or JPEG file)
        are shown with a question. `reward` and `end` are for roles that learn from rewards.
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
        )
        reply = self._agent._say(line)
        return read(Decision, {**reply, "action": reply["do"]})

    def alive(self, state: State | None = None) -> Presence:
        """Says, in the middle of a long action, that the robot is there. `state` is shared."""
        observed = None if state is None else plain_state(state)
        return read(Presence, self._agent._say(given(**self._identity, alive=True, state=observed)))

    def leave(self) -> Presence:
        """Takes the robot out of its team and the fleet, until it next decides."""
        return read(Presence, self._agent._say({"robot": self.name, "leave": True}))


def _start(
    hub: str | Sequence[str] | None, token: str | None, data: str | os.PathLike[str] | None
) -> Child:
    urls = hub if hub is None or isinstance(hub, str) else ",".join(hub)
    # In the environment, since any user of the machine can read a command line.
    env = given(TUTELA_HUB=urls, TUTELA_TOKEN=token)
    options = [] if data is None else [f"--data={os.fspath(data)}"]
    return Child("the agent", ["agent", *options], env)


def _connect(path: str | os.PathLike[str]) -> socket.socket:
    peer = socket.socket(socket.AF_UNIX)
    try:
        peer.connect(os.fspath(path))
    except OSError as error:
        peer.close()
        raise Unreachable(f"cannot reach an agent at {os.fspath(path)}: {error}") from None
    return peer
