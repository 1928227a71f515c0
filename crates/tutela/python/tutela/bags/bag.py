"""The messages of a ROS 1 bag, a rosbag2 folder or an MCAP file."""

import difflib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from rosbags.highlevel import AnyReader
from rosbags.interfaces import Connection
from rosbags.typesys import Stores, get_typestore

from ..errors import BadInput


class Record(NamedTuple):
    at_ns: int
    topic: str
    message: Any


def records(path: Path, types: Mapping[str, str]) -> Iterator[Record]:
    """The messages of the topics in `types`, which are full names, in the order of recording."""
    if not path.exists():
        raise BadInput("there is no such file or folder")
    if not path.is_dir() and path.suffix not in (".bag", ".db3", ".mcap"):
        raise BadInput("a bag is a .bag, .mcap or .db3 file, or the folder of a rosbag2")
    # Bags from before Iron do not define their own types.
    standard = get_typestore(Stores.ROS2_HUMBLE)
    with _unreadable(), AnyReader([path], default_typestore=standard) as reader:
        connections = [
            connection
            for topic, kind in types.items()
            for connection in _connections(reader, topic, kind)
        ]
        count = 0
        for connection, at_ns, data in reader.messages(connections):
            count += 1
            yield Record(at_ns, _name(connection), reader.deserialize(data, connection.msgtype))
        if count < (listed := sum(connection.msgcount for connection in connections)):
            raise BadInput(f"it is cut short: it lists {listed} messages, and holds {count}")


def _connections(reader: AnyReader, topic: str, kind: str) -> list[Connection]:
    found = [connection for connection in reader.connections if _name(connection) == topic]
    if not found:
        topics = sorted({_name(connection) for connection in reader.connections})
        nearest = ", ".join(difflib.get_close_matches(topic, topics, n=12, cutoff=0)) or "none"
        advice = "--namespace or --remap names another"
        raise BadInput(f"it has no topic `{topic}`, and the nearest are {nearest}; {advice}")
    for other in {connection.msgtype for connection in found} - {kind}:
        raise BadInput(f"the topic `{topic}` has the type {other}, but the task says {kind}")
    if kind not in reader.typestore.fielddefs:
        raise BadInput(f"it does not define {kind}, the type of `{topic}`; record it as MCAP")
    return found


def _name(connection: Connection) -> str:
    # ROS 1 records a name as it was typed, with or without its slash.
    return "/" + connection.topic.removeprefix("/")


@contextmanager
def _unreadable() -> Iterator[None]:
    try:
        yield
    except BadInput:
        raise
    except Exception as error:
        # Damage shows as an error of whichever decoder meets it: SQLite, YAML, zstd and others.
        advice = "if it was cut short, try `rosbag reindex`, `ros2 bag reindex` or `mcap recover`"
        raise BadInput(f"it cannot be read as a bag ({error}); {advice}") from error
