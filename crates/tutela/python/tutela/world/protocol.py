"""The world's side of the protocol."""

import contextlib
import json
import socket
import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..values import encode, plain
from .columns import Columns, refuse_unknown
from .model import Frame, Question, Setup, World

_PROTOCOL = 1


def serve(make: Callable[[Setup], World]) -> None:
    """Makes the world and runs it, until Tutela ends the run. The world may print as it likes."""
    try:
        peer = socket.socket(fileno=0)
    except OSError:
        command = f"tutela sim --task FILE --world-command 'python {sys.argv[0]}'"
        sys.exit(f"This is a world for Tutela. Run it with: {command}")
    with contextlib.suppress(_HungUp), peer:
        _serve(make, _Connection(peer))


class _HungUp(Exception):
    """Kept apart from any connection error of the world's own."""


class _Connection:
    def __init__(self, peer: socket.socket) -> None:
        peer.setblocking(True)
        self._peer = peer
        self._reader = peer.makefile("rb")

    def send(self, line: Mapping[str, Any], data: bytes = b"") -> None:
        try:
            self._peer.sendall(encode(line).encode() + b"\n" + data)
        except ConnectionError:
            raise _HungUp from None

    def receive(self) -> Any:
        with contextlib.suppress(ConnectionError):
            if (line := self._reader.readline()).endswith(b"\n"):
                return json.loads(line)
        raise _HungUp

    def receive_bytes(self, count: int) -> bytes:
        with contextlib.suppress(ConnectionError):
            if len(data := self._reader.read(count)) == count:
                return data
        raise _HungUp


def _serve(make: Callable[[Setup], World], connection: _Connection) -> None:
    start = connection.receive()
    world = make(Setup(start["robots"], start["seed"], start["task"]))
    roles = start["task"]["roles"]
    refuse_unknown("role", world.robots, roles)
    layout = {name: Columns(name, roles[name], robots) for name, robots in world.robots.items()}
    hello = {"protocol": _PROTOCOL, "tick_ms": plain(world.tick_ms, "`tick_ms`")}
    teaches = getattr(world.teach, "__func__", None) is not World.teach
    phases = [{"stage": it.stage, "trials": plain(it.trials, "`trials`")} for it in world.phases]
    groups = [it.declare() for it in layout.values()]
    connection.send({**hello, "teaches": teaches, "phases": phases, "groups": groups})
    while True:
        order = connection.receive()
        if order["do"] == "teach":
            question = Question(order["role"], order["robot"], order["state"], order["allowed"])
            connection.send({"action": _answer(world, question)})
            continue
        if order["do"] == "tick":
            world.step(
                {
                    name: it.decode(connection.receive_bytes(2 * it.count))
                    for name, it in layout.items()
                }
            )
        data = _observe(world, layout)
        counts = {name: int(count) for name, count in world.counts().items()}
        frames = [_frame(frame) for frame in world.frames()]
        connection.send({"bytes": len(data), "counts": counts, "frames": frames}, data)


def _frame(frame: Frame) -> dict[str, Any]:
    poses = {}
    for name, pose in frame.poses.items():
        parts = np.asarray(pose, np.float64)
        if parts.shape not in ((2,), (3,)) or not np.isfinite(parts).all():
            cause = f"expected x and y, and perhaps a heading, found {pose!r}"
            raise ValueError(f"team `{frame.team}`, the pose of `{name}`: {cause}")
        poses[name] = dict(zip(("x", "y", "heading"), parts.tolist(), strict=False))
    if isinstance(frame.events, str):
        raise TypeError(f"team `{frame.team}`: `events` is a list, such as [{frame.events!r}]")
    return {"team": str(frame.team), "poses": poses, "events": [str(it) for it in frame.events]}


def _answer(world: World, question: Question) -> str:
    action = plain(world.teach(question), "the answer of `teach`")
    if not isinstance(action, str):
        raise TypeError(f"`teach` gave {action!r} for {question}; expected an action's name")
    return action


def _observe(world: World, layout: Mapping[str, Columns]) -> bytes:
    batches = world.observe()
    if not isinstance(batches, Mapping) or batches.keys() != layout.keys():
        raise TypeError(f"`observe` must give a dict with a Batch for each of: {', '.join(layout)}")
    return b"".join(columns.encode(batches[name]) for name, columns in layout.items())
