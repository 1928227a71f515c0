"""The manual's control loops, with stand-ins for the robot and an agent that fails."""

import contextlib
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
    assert len(LOOPS) >= 4


@pytest.mark.parametrize(
    "error", [tutela.Unreachable, tutela.Refused, TypeError, KeyboardInterrupt]
)
@pytest.mark.parametrize("loop", LOOPS)
def test_every_loop_in_the_manual_stops_the_motors_when_decide_raises(monkeypatch, loop, error):
    commands = []

    def replies():
        yield SimpleNamespace(action="forward")
        yield error("it failed")
        assert commands == ["forward", "stop"]
        yield End()

    agent = MagicMock(closed=False)
    agent.robot().decide.side_effect = replies()
    monkeypatch.setattr(tutela, "Agent", lambda **_: contextlib.nullcontext(agent))
    names = {
        **dict.fromkeys(["url", "token", "read_sensors", "signal"], MagicMock()),
        "tutela": tutela,
        "drive": commands.append,
    }
    with pytest.raises((error, End)):
        exec(loop, names)
    assert commands[:2] == ["forward", "stop"]
    assert commands[-1] == "stop"
