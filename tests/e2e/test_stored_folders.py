"""Folders that format version 1 wrote. They never change: later formats must open them."""

import shutil
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

FORMAT_1 = Path(__file__).parent / "format-1"


@pytest.fixture
def no_hub():
    """An address that refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def test_an_agents_folder_of_format_1_opens(rig, no_hub):
    data = shutil.copytree(FORMAT_1 / "agent", rig.path("agent"))
    agent = rig.agent(None, url=no_hub, token="unused", data=data)
    assert agent.decide({"visitor": True}, "p1", role="porter")["do"] == "open"
    undone = agent.decide({"visitor": False}, "p1")
    assert (undone["status"], undone["reason"]) == ("waiting", "new")
    assert agent.decide({"visitor": True}, "p2", role="porter")["status"] == "paused"
    # Taught `left` in room a, and then found `right` better in practice.
    assert agent.decide({"room": "a"}, "r1", role="runner")["do"] == "right"
    assert agent.decide({"room": "a"}, "r2", role="runner")["do"] == "left"


def test_a_hubs_trials_of_format_1_open(rig):
    data = shutil.copytree(FORMAT_1 / "hub", rig.path("hub"))
    hub = rig.hub((FORMAT_1 / "task.toml").read_text(), data=data)
    trials = hub.teacher.request("GET", "/api/trials", robot="r1")["trials"]
    assert [(it["stage"], it["reward"]) for it in trials] == [("imitate", 2), ("practise", 10)]
    assert rig.agent(hub).expect({"do": "right"}, {"room": "a"}, "r1", role="runner")


@pytest.mark.parametrize("file", sorted(path.name for path in FORMAT_1.glob("agent/*.sqlite")))
def test_an_agents_folder_of_a_newer_format_is_refused(rig, no_hub, file):
    data = shutil.copytree(FORMAT_1 / "agent", rig.path("agent"))
    with closing(sqlite3.connect(data / file)) as database:
        database.execute("PRAGMA user_version = 3")
    options = ["--hub", no_hub, "--data", data]
    error = rig.run("agent", *options, env={"TUTELA_TOKEN": "unused"}, status=1)
    assert "has format 3" in error
