"""What is wrong with the topics that a node uses. ROS itself would only deliver nothing."""

import difflib
from collections.abc import Iterator
from typing import Any

from rclpy.node import Node

from .mapping import Mapping


def problems(node: Node, mapping: Mapping) -> Iterator[str]:
    for sensor in mapping.sensors:
        publishers = node.get_publishers_info_by_topic(sensor.topic)
        yield from _other_types(node, sensor.topic, sensor.type, publishers)
        if not publishers:
            yield f"nothing publishes {_with_hint(node, sensor.topic)}"
    for output in mapping.publications:
        subscribers = node.get_subscriptions_info_by_topic(output.topic)
        yield from _other_types(node, output.topic, output.type, subscribers)
        if not subscribers:
            yield f"nothing subscribes to {_with_hint(node, output.topic)}"
        if joystick := output.joystick:
            publishers = node.get_publishers_info_by_topic(joystick.topic)
            yield from _other_types(node, joystick.topic, joystick.type, publishers)


def _other_types(node: Node, topic: str, expected: str, peers: list[Any]) -> Iterator[str]:
    for found in sorted({peer.topic_type for peer in peers} - {expected}):
        name = node.resolve_topic_name(topic)
        yield f"the topic `{name}` has the type {found}, but the task says {expected}"


def _with_hint(node: Node, topic: str) -> str:
    name = node.resolve_topic_name(topic)
    others = [other for other, _ in node.get_topic_names_and_types() if other != name]
    similar = difflib.get_close_matches(name, others, n=1, cutoff=0.7)
    return f"the topic `{name}`" + "".join(f"; did you mean `{other}`?" for other in similar)
