"""What trackers' and robots' tokens may post, and where the owner's token may appear."""

import json
import os
import pty
import re
import uuid

import pytest

import tutela
from harness import DOOR, ROOT, VISITOR, until


def post_frame(hub, token, team):
    """The status of the reply."""
    frame = {"team": team, "frame": str(uuid.uuid4()), "events": ["goal"]}
    try:
        tutela.Teacher(hub.url, token).request("POST", "/api/tracking", frame)
    except tutela.Refused as refusal:
        return refusal.status
    return 200


def test_a_robots_token_posts_only_for_a_team_of_its_own_robots(rig):
    hub = rig.hub()
    first, second, tracker = (
        hub.add_token(*token) for token in [("r1", "robot"), ("r2", "robot"), ("cam", "tracker")]
    )
    owner = rig.agent(hub, token=first)
    owner.decide(VISITOR, "r1", team="red")
    intruder = rig.agent(hub, token=second)
    intruder.decide(VISITOR, "r2", team="blue")
    hub.await_robots("r1", "r2")
    assert [post_frame(hub, second, team) for team in ("red", "blue", "none")] == [403, 200, 403]
    assert post_frame(hub, first, "red") == 200

    intruder.decide(VISITOR, "r2/spy", team="red")
    hub.await_robots("r2/spy")
    assert post_frame(hub, second, "red") == 403
    assert [post_frame(hub, tracker, team) for team in ("red", "none")] == [200, 200]

    # The hub remembers the team's other member, which has yet to come back.
    owner.kill()
    hub.restart()
    until(lambda: post_frame(hub, second, "blue") == 200)
    assert post_frame(hub, second, "red") == 403


def start(rig, command, **options):
    """Starts a command that has a hub, and returns the process and its `hub.json`."""
    (rig.folder / "task.toml").write_text(DOOR)
    hub = ["--data", "data", "--listen", "127.0.0.1:0"]
    process = rig.spawn(*command, *hub, **options)
    contact = rig.folder / "data/hub.json"
    until(lambda: process.check_running() or contact.exists())
    return process, json.loads(contact.read_text())


@pytest.fixture
def opened(rig, monkeypatch):
    """The file in which a stand-in for the browser leaves its command line."""
    opener = rig.folder / "bin/xdg-open"
    opener.parent.mkdir()
    opener.write_text(f'#!/bin/sh\ncd "{rig.folder}"; echo "$@" > draft; mv draft opened\n')
    opener.chmod(0o755)
    monkeypatch.setenv("PATH", f"{opener.parent}:{os.environ['PATH']}")
    return rig.folder / "opened"


@pytest.mark.parametrize(
    "command",
    [
        ["serve", "task.toml"],
        ["sim", "ball-sorting"],
        ["replay", ROOT / "docs/examples/corridor.csv"],
    ],
    ids=lambda command: command[0],
)
def test_redirected_output_never_holds_the_owners_token(rig, opened, command):
    with (rig.folder / "out").open("w") as out:
        process, contact = start(rig, [rig.binary, *command], stdout=out)
    until(lambda: "Teach `" in process.log)
    process.stop()
    assert contact["token"] not in process.log + (rig.folder / "out").read_text()
    assert contact["url"] in process.log and "data/hub.json" in process.log


def test_the_most_detailed_logs_hold_no_token(rig, monkeypatch):
    monkeypatch.setenv("TUTELA_LOG", "trace")
    hub = rig.hub()
    agent = rig.agent(hub)
    agent.decide(VISITOR)
    hub.await_robots("r1")
    assert hub.token not in hub.process.log + agent.process.log


def test_a_terminal_gets_the_link_and_a_browser_a_code_that_works_once(rig, opened):
    screen, terminal = pty.openpty()
    on_terminal = ["sh", "-c", 'exec "$@" 2>&1', "sh", rig.binary, "serve", "task.toml"]
    _, contact = start(rig, on_terminal, stdout=terminal)
    os.close(terminal)
    with os.fdopen(screen) as lines:
        printed = next(line for line in lines if line.startswith("Teach"))
        assert f"{contact['url']}/#token={contact['token']}" in printed

        until(opened.exists)
        assert contact["token"] not in opened.read_text()
        [code] = re.findall(r"/#code=(\w+)$", opened.read_text())
        browser = tutela.Teacher(contact["url"], code)
        with pytest.raises(tutela.Refused):
            browser.status()
        assert browser.request("POST", "/login") == {"token": contact["token"]}
        with pytest.raises(tutela.Refused, match="only once"):
            browser.request("POST", "/login")


def test_python_keeps_the_token_out_of_redirected_output(rig, capsys):
    (rig.folder / "task.toml").write_text(DOOR)
    with tutela.Hub(rig.folder / "task.toml", rig.folder / "data") as hub:
        hub.print_link()
    printed = capsys.readouterr().err
    assert hub.url in printed and hub.token not in printed
