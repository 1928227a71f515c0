"""The node: a thin shell of subscriptions and timers round a `Driver`."""

import dataclasses
import signal
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.exceptions import ParameterException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from ..errors import BadInput, naming
from . import graph
from .driver import Driver, Step
from .mapping import Mapping, load
from .messages import check_field, message_class
from .observer import Observer
from .publishers import Publishers
from .settings import Settings

# ROS's profile for sensors, but with no queue, in which a message could grow old unnoticed.
_SENSOR = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_WATCH_SECONDS = 1.0


def run(task: Path, ros_arguments: list[str]) -> None:
    """Drives a robot until a signal comes, and publishes the waiting action however it ends."""
    # ROS's own signal handlers would shut it down before the last command is published.
    try:
        rclpy.init(args=ros_arguments, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise BadInput(f"ROS cannot start with these arguments: {error}") from None
    node = Node("tutela")
    try:
        _drive(node, task)
    finally:
        node.destroy_node()
        rclpy.shutdown()


def _drive(node: Node, task: Path) -> None:
    settings = _settings(node)
    mapping = load(task, settings.role or None)
    for source in mapping.sources:
        with naming(source.place):
            check_field(message_class(source.subscription.type), source.field)
    publishers = Publishers(node, mapping)
    observer = Observer(mapping, settings.device)
    name = settings.robot_name(node.get_namespace())
    with settings.agent(mapping, name) as agent:
        robot = agent.robot(name, role=mapping.role, team=settings.team or None)
        _Callbacks(node, mapping, Driver(mapping, observer, robot), publishers)
        ending = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: ending.set())
        node.get_logger().info(f"driving the robot `{name}`, in the role `{mapping.role}`")
        executor = rclpy.get_global_executor()
        executor.add_node(node)
        try:
            while not ending.is_set():
                executor.spin_once(timeout_sec=0.1)
        finally:
            publishers.stop()


def _settings(node: Node) -> Settings:
    try:
        declared = [
            node.declare_parameter(name, default, ParameterDescriptor(read_only=True))
            for name, default in dataclasses.asdict(Settings()).items()
        ]
    except ParameterException as error:
        raise BadInput(str(error)) from None
    return Settings(**{parameter.name: parameter.value for parameter in declared})


class _Callbacks:
    def __init__(
        self, node: Node, mapping: Mapping, driver: Driver, publishers: Publishers
    ) -> None:
        self._node, self._mapping = node, mapping
        self._driver, self._publishers = driver, publishers
        self._status = node.create_publisher(String, "~/status", 1)
        self._watched_ns = self._now_ns()
        self._suspected: set[str] = set()
        self._reported: set[str] = set()
        latched = {sensor.topic for sensor in mapping.sensors if sensor.latched}
        for topic, kind in {sensor.topic: sensor.type for sensor in mapping.sensors}.items():
            put = partial(driver.observer.inbox.put, topic)
            self._subscribe(topic, kind, put, _LATCHED if topic in latched else _SENSOR)
        if joystick := driver.joystick:
            heard = joystick.subscription
            self._subscribe(heard.topic, heard.type, joystick.put, _SENSOR)
        node.create_timer(1 / mapping.rate_hz, self._tick)
        node.create_timer(
            _WATCH_SECONDS, self._watch, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )

    def _subscribe(
        self, topic: str, kind: str, put: Callable[[Any, int], None], qos: QoSProfile
    ) -> None:
        self._node.create_subscription(
            message_class(kind), topic, lambda message: put(message, self._now_ns()), qos
        )

    def _now_ns(self) -> int:
        return int(self._node.get_clock().now().nanoseconds)

    def _tick(self) -> None:
        step = self._driver.step(self._now_ns())
        self._carry_out(step)
        if step.error:
            self._node.get_logger().error(step.error, throttle_duration_sec=2.0)

    def _carry_out(self, step: Step) -> None:
        self._publishers.publish(step)
        self._status.publish(String(data=step.status))

    def _watch(self) -> None:
        """Runs on the machine's own clock, since no tick comes while simulated time stands."""
        found = set(graph.problems(self._node, self._mapping))
        before_ns, self._watched_ns = self._watched_ns, self._now_ns()
        if self._watched_ns == before_ns:
            self._carry_out(Step(self._mapping.while_waiting, "no clock"))
            found.add("simulated time stands still: the simulator is paused, or has no `/clock`")
        # Nodes take a moment to find each other, so a problem counts once it is seen twice.
        lasting = found & self._suspected
        for problem in sorted(lasting - self._reported):
            self._node.get_logger().error(problem)
        self._suspected, self._reported = found, lasting
