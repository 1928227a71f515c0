"""The world's side of the protocol."""

import contextlib
import json
import socket
import sys
from collections.abc import Callable, Mapping
from typing import Any

from ..values import encode, plain
from .columns import Columns, refuse_unknown
from .model import Question, Setup, World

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
    connection.send(
        {**hello, "teaches": teaches, "groups": [it.declare() for it in layout.values()]}
    )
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
        connection.send({"bytes": len(data), "counts": counts}, data)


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
