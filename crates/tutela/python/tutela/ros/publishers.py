"""The topics that a node's actions go out on."""

from typing import Any

from rclpy.duration import Duration
from rclpy.node import Node

from ..errors import BadInput, naming
from . import fields
from .driver import Step
from .mapping import Mapping, Publication
from .messages import build, message_class


class Publishers:
    """Every message is built at once, so a mistake in one shows before the robot moves."""

    def __init__(self, node: Node, mapping: Mapping) -> None:
        self._waiting = mapping.while_waiting
        self._topics = [_Topic(node, topic, self._waiting) for topic in mapping.publications]

    def publish(self, step: Step) -> None:
        for topic in self._topics:
            topic.publish(step)

    def stop(self) -> None:
        """Publishes the waiting action, and gives it time to arrive before the node ends."""
        self.publish(Step(self._waiting, "ended"))
        for topic in self._topics:
            topic.publisher.wait_for_all_acked(Duration(seconds=1))


class _Topic:
    def __init__(self, node: Node, publication: Publication, while_waiting: str) -> None:
        self._publication, self._clock = publication, node.get_clock()
        name, kind, joystick = (
            publication.topic,
            message_class(publication.type),
            publication.joystick,
        )
        if joystick and node.resolve_topic_name(joystick.topic) == node.resolve_topic_name(name):
            raise BadInput(f"the `joystick` of `{name}` is that very topic; give it its own")
        self._messages = {}
        for action, table in publication.actions.items():
            with naming(f"action `{action}`, on the topic `{name}`"):
                self._messages[action] = build(kind, table)
        self._otherwise = self._messages.get(while_waiting)
        self._last: Any = None
        # An old command must not be delivered late, but a single one must not be lost.
        self.publisher = node.create_publisher(kind, name, 1 if publication.repeat else 10)

    def publish(self, step: Step) -> None:
        is_steered = step.steering and step.steering.topic == self._publication.topic
        if step.steering and is_steered:
            message = step.steering.message
        else:
            message = self._messages.get(step.action, self._otherwise)
        if message is not None and (self._publication.repeat or message is not self._last):
            if "header" in fields.names(message) and not is_steered:
                message.header.stamp = self._clock.now().to_msg()
            self.publisher.publish(message)
        self._last = message
