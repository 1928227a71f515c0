"""Driving a robot, and letting it learn from its own program."""

import threading
import uuid
from contextlib import contextmanager

import pytest

import tutela
from harness import DOOR, NOBODY, VISITOR, until
from network import Proxy

RED = {"visitor": True, "light": "red"}
WALL = """
name = "wall"
silent_after_ms = 60000

[roles.rover]
actions = ["stop", "forward", "turn"]
while_waiting = "stop"
observes = { front = { type = "number", min = 0, max = 5 } }
"""


@pytest.fixture
def door(rig):
    hub = rig.hub()
    agent = rig.agent(hub, token=hub.add_token("r1"))
    agent.decide(VISITOR)
    hub.await_robots("r1")
    return hub, agent


@contextmanager
def holding(teacher, action, **options):
    """Keeps guiding r1, as a held key does."""
    let_go = threading.Event()

    def renew():
        while not let_go.wait(0.05):
            teacher.guide("r1", action, **options)

    thread = threading.Thread(target=renew)
    thread.start()
    try:
        yield
    finally:
        let_go.set()
        thread.join()


def actions(hub):
    return [lesson.action for lesson in hub.teacher.lessons()]


def test_a_drive_corrects_a_lesson_once_and_its_undo_brings_that_back(door):
    hub, agent = door
    hub.teacher.teach(VISITOR, "close")
    with holding(hub.teacher, "open"):
        for state, taught in [(VISITOR, ["open"]), (NOBODY, ["open", "open"])]:
            until(lambda s=state, t=taught: agent.decide(s) and actions(hub) == t)
    agent.expect({"do": "open", "status": "acting"}, VISITOR)
    [drive] = hub.teacher.showings()
    assert (drive.kind, drive.robot, drive.teacher, drive.lessons) == ("drive", "r1", "owner", 2)
    assert hub.teacher.undo_import(drive.id) == 2
    assert actions(hub) == ["close"]


def test_the_command_line_drives_a_robot_for_as_long_as_it_runs(rig, door):
    hub, agent = door
    command = [rig.binary, "guide", "r1", "ring", "--for-ms", "600000", "--no-teach"]
    driver = rig.spawn(*command, "--data", hub.data)
    agent.expect({"do": "ring"}, VISITOR)
    driver.kill()
    agent.expect({"reason": "new"}, VISITOR)
    assert actions(hub) == []
    assert "fly" in rig.run("guide", "r1", "fly", "--data", hub.data, status=2)


def test_a_guide_that_does_not_teach_lapses_however_long_it_was_asked_for(door):
    hub, agent = door
    guide = {"action": "ring", "teach": False, "for_ms": 600_000}
    until(
        lambda: (
            hub.teacher.request("PUT", "/api/robots/r1/guide", guide)
            and agent.decide(VISITOR)["do"] == "ring"
        )
    )
    agent.expect({"reason": "new"}, VISITOR)
    renewal = hub.teacher.request("PUT", "/api/robots/r1/guide", {**guide, "renew": True})
    assert renewal == {"guide": None}
    assert actions(hub) == []


def test_a_pause_and_allowed_come_before_a_guide_and_teach_nothing(door):
    hub, agent = door
    with holding(hub.teacher, "open"):
        agent.expect({"do": "wait", "reason": "not_allowed"}, VISITOR, allowed=["wait", "ring"])
        hub.teacher.pause("r1")
        agent.expect({"status": "paused"}, VISITOR, allowed=["wait", "ring"])
        assert agent.decide(NOBODY)["do"] == "wait"
        hub.teacher.resume("r1")
        until(lambda: agent.decide(RED) and actions(hub))
    assert [lesson.state for lesson in hub.teacher.lessons()] == [RED]


def test_a_never_rule_binds_a_guide_and_a_demonstration(door):
    hub, agent = door
    never = {"when": [{"feature": "visitor", "is": True}], "never": ["close"]}
    revision = hub.teacher.request("PUT", f"/api/rules/{uuid.uuid4()}", never)["revision"]
    agent.follow(revision, VISITOR)
    with holding(hub.teacher, "close"):
        agent.expect({"do": "wait", "reason": "not_allowed"}, VISITOR)
    hub.teacher.demonstrate("r1")
    agent.decide(RED, did="close")
    until(lambda: agent.decide(NOBODY, did="close") and actions(hub))
    hub.teacher.end_demonstration("r1")
    assert [lesson.state for lesson in hub.teacher.lessons()] == [NOBODY]


def test_a_dropped_link_stops_a_driven_robot_and_a_guide_that_was_held_up_moves_nothing(rig):
    hub = rig.hub()
    hub.teacher.teach(VISITOR, "open")
    with Proxy(hub) as proxy:
        agent = rig.agent(hub, url=proxy.url)
        agent.expect({"do": "open"}, VISITOR)
        hub.await_robots("r1")

        def drive_and_cut():
            proxy.flowing.set()
            hub.teacher.guide("r1", "ring", teach=False)
            proxy.flowing.clear()
            return agent.decide(VISITOR)["do"] == "ring"

        until(drive_and_cut)
        with pytest.raises(tutela.Refused, match="cannot be reached"):
            hub.teacher.guide("r1", "close", teach=False)
        assert agent.decide(VISITOR)["reason"] == "unguided"
        proxy.flowing.set()
        seen = set()
        until(lambda: seen.add(agent.decide(VISITOR)["do"]) or "open" in seen)
        assert seen <= {"wait", "open"}


def test_did_teaches_only_during_a_demonstration_which_outlasts_the_hub(door):
    hub, agent = door
    agent.decide(RED, did="ring")
    shown = hub.teacher.demonstrate("r1")
    assert hub.teacher.demonstrate("r1") == shown
    until(lambda: agent.decide(VISITOR, did="open") and actions(hub))
    hub.kill()
    agent.decide(NOBODY, did="close")
    hub.start()
    until(lambda: actions(hub) == ["open", "close"])
    assert hub.teacher.end_demonstration("r1") == shown
    agent.follow(hub.teacher.status()["revision"], RED, did="ring")
    # A second one hands in all that the robot has.
    hub.teacher.demonstrate("r1")
    hub.teacher.end_demonstration("r1")
    assert actions(hub) == ["open", "close"]
    assert hub.teacher.undo_import(shown) == 2


def test_a_revoked_teachers_demonstration_teaches_nothing_more(rig):
    hub = rig.hub(DOOR)
    ann = tutela.Teacher(hub.url, hub.add_token("ann", "teacher"))
    with Proxy(hub) as proxy:
        agent = rig.agent(hub, url=proxy.url, token=hub.add_token("r1"))
        ann.demonstrate("r1")
        until(lambda: agent.decide(VISITOR, did="open") and actions(hub))
        proxy.flowing.clear()
        agent.decide(NOBODY, did="close")
        rig.run("token", "revoke", "ann", "--data", hub.data)
        hub.add_token("ann", "teacher")
        proxy.flowing.set()
        until(lambda: not hub.teacher.showings()[0].on)
        hub.await_robots("r1")
        hub.teacher.demonstrate("r1")
        until(lambda: agent.decide(RED, did="ring") and "ring" in actions(hub))
    taught = [(lesson.teacher, lesson.action) for lesson in hub.teacher.lessons()]
    assert taught == [("ann", "open"), ("owner", "ring")]


def test_only_a_teacher_shows_and_bad_requests_name_their_cause(door):
    hub, _ = door
    for role in ["robot", "viewer"]:
        caller = tutela.Teacher(hub.url, hub.add_token(f"a-{role}", role))
        with pytest.raises(tutela.Refused) as refused:
            caller.demonstrate("r1")
        assert refused.value.status == 403
    with pytest.raises(tutela.Refused, match="did you mean `open`"):
        hub.teacher.guide("r1", "opne")
    with pytest.raises(tutela.Refused, match="no robot `ghost`"):
        hub.teacher.guide("ghost", "open")
    assert hub.teacher.showings() == []


def test_a_long_demonstration_keeps_few_steps_and_undoing_it_ends_it(rig):
    hub = rig.hub(WALL)
    agent = rig.agent(hub)
    agent.decide({"front": 1})
    hub.await_robots("r1")
    assert "r1" in rig.run("demonstration", "start", "r1", "--data", hub.data)
    steps = [step * 37 % 500 / 100 for step in range(500)]
    for front in steps:
        agent.decide({"front": front}, did="turn" if front < 2 else "forward")
    until(lambda: agent.decide({"front": 0.7})["do"] == "turn")
    rig.run("demonstration", "stop", "r1", "--data", hub.data)
    [shown] = hub.teacher.showings(robot="r1")
    assert 0 < shown.lessons <= len(steps) / 3
    agent.expect({"do": "forward"}, {"front": 4.005})
    assert shown.id in rig.run("demonstration", "list", "--data", hub.data)

    second = hub.teacher.demonstrate("r1")
    until(lambda: agent.decide({"front": 4}, did="stop") and "stop" in actions(hub))
    hub.teacher.undo_import(second)
    assert not any(showing.on for showing in hub.teacher.showings())
