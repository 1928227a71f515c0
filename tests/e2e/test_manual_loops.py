"""The manual's control loops, with stand-ins for the robot, ROS and an agent that fails."""

import contextlib
import time
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

import tutela
from test_manual import PAGES, blocks

LOOPS = [
    pytest.param(text, id=f"{page.name}-{number}")
    for page in PAGES
    for number, text in enumerate(blocks(page, "python"))
    if ".decide(" in text and "tutela.Agent(" in text
]


class End(BaseException):
    """Ends a loop that outlasts errors."""


def test_the_loops_are_found():
    assert len(LOOPS) >= 5


@pytest.mark.parametrize(
    "error", [tutela.Unreachable, tutela.Refused, TypeError, KeyboardInterrupt]
)
@pytest.mark.parametrize("loop", LOOPS)
def test_every_loop_in_the_manual_stops_the_motors_when_decide_raises(monkeypatch, loop, error):
    commands = []
    timers = []

    def replies():
        yield SimpleNamespace(action="forward")
        yield error("it failed")
        assert commands == ["forward", "stop"]
        yield End()

    def spin(node):
        while True:
            timers[0]()

    class Node:
        create_subscription = get_logger = MagicMock()

        def __init__(self, name):
            self.create_publisher = lambda *_: SimpleNamespace(publish=commands.append)
            self.create_timer = lambda _, callback: timers.append(callback)

    agent = MagicMock(closed=False)
    agent.robot().decide.side_effect = replies()
    monkeypatch.setattr(tutela, "Agent", lambda **_: contextlib.nullcontext(agent))
    unused = (
        "url token read_sensors signal Twist Range qos_profile_sensor_data SignalHandlerOptions"
    )
    names = {
        **dict.fromkeys(unused.split(), MagicMock()),
        "tutela": tutela,
        "time": time,
        "drive": commands.append,
        "Node": Node,
        "rclpy": MagicMock(spin=spin),
        "TWISTS": {"forward": "forward", "stop": "stop"},
    }
    with pytest.raises((error, End)):
        exec(loop, names)
    assert commands[:2] == ["forward", "stop"]
    assert commands[-1] == "stop"
