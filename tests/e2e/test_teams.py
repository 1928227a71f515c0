"""Teammates on different agents that freeze, leave and come late."""

import pytest

import tutela
from harness import PAIR, until

MOVING = {"moving": True}
FOLLOWER = {"robot": "follower", "role": "follower", "team": "t"}
LEADER = {"robot": "leader", "role": "leader", "team": "t"}
MISSING = {"do": "stop", "status": "waiting", "reason": "missing"}


def following(rig, silent_after_ms):
    hub = rig.hub(PAIR.replace("60000", str(silent_after_ms)))
    hub.teacher.teach({"leader_moving": True}, "go", role="follower")
    hub.teacher.teach({"leader_moving": False}, "stop", role="follower")
    leader, follower = rig.agent(hub), rig.agent(hub)
    rejoin(leader, follower)
    hub.await_robots("leader", "follower")
    return hub, leader, follower


def rejoin(leader, follower):
    until(lambda: leader.decide(MOVING, **LEADER) and follower.decide({}, **FOLLOWER)["do"] == "go")


@pytest.mark.parametrize("fault", ["program", "agent", "hub"])
def test_what_was_heard_becomes_null_when_something_on_its_way_freezes(rig, fault):
    hub, leader, follower = following(rig, 1000)
    if fault == "program":
        follower.expect(MISSING, {}, **FOLLOWER)
        until(lambda: hub.robots()["leader"] == "offline")
    else:
        with (leader if fault == "agent" else hub).process.frozen():
            follower.expect(MISSING, {}, **FOLLOWER)
    rejoin(leader, follower)


def test_the_teacher_can_say_what_to_do_without_the_teammate(rig):
    hub, leader, follower = following(rig, 1000)
    leader.kill()

    def asked():
        follower.decide({}, **FOLLOWER)
        return [question for question in hub.waiting_questions() if question.role == "follower"]

    [question] = until(asked)
    assert (question.state, question.reason) == ({"leader_moving": None}, "missing")
    hub.teacher.answer(question, "go_home")
    follower.expect({"do": "go_home"}, {}, **FOLLOWER)


def test_a_teammate_that_leaves_is_gone_without_the_wait_for_silence(rig):
    hub, leader, follower = following(rig, 3_600_000)
    leader.say(robot="leader", leave=True)
    follower.expect(MISSING, {}, **FOLLOWER)
    until(lambda: "leader" not in hub.robots())


def test_alive_shares_a_state_and_decides_nothing(rig):
    _, leader, follower = following(rig, 60_000)
    reply = leader.say(robot="leader", alive=True, state={"moving": False})
    assert reply == {"robot": "leader", "paused": False, "connected": True}
    follower.expect({"do": "stop", "status": "acting"}, {}, **FOLLOWER)


def test_another_team_hears_nothing(rig):
    _, _, follower = following(rig, 60_000)
    reply = follower.decide({}, "stranger", role="follower", team="elsewhere")
    assert reply.items() >= MISSING.items()


def test_a_python_robot_leaves_when_its_program_ends_and_falls_silent_when_it_crashes(rig):
    hub = rig.hub(PAIR.replace("60000", "1000"))

    def program(name, ending):
        with tutela.Agent(hub.url, hub.token, rig.path("agent")) as agent:
            robot = agent.robot(name, role="leader")
            until(lambda: robot.decide(MOVING) and name in hub.robots())
            ending()

    program("tidy", lambda: None)
    with pytest.raises(ZeroDivisionError):
        program("crashed", lambda: 1 / 0)
    until(lambda: hub.robots() == {"crashed": "offline"})


REPORTING = """
name = "reporting"
silent_after_ms = 60000
[roles.scout]
actions = ["stop"]
while_waiting = "stop"
observes = { blocked = "bool" }
messages = { report = { blocked = false } }
[roles.carrier]
actions = ["stop", "go"]
while_waiting = "stop"
hears = { blocked = { role = "scout", feature = "blocked" } }
"""


def test_a_restart_does_not_take_back_what_a_robot_has_sent(rig):
    hub = rig.hub(REPORTING)
    for blocked, action in [(True, "stop"), (False, "go")]:
        hub.teacher.teach({"blocked": blocked}, action, role="carrier")
    for sent, action in [(False, "report"), (True, "stop")]:
        hub.teacher.teach({"blocked": True, "sent_blocked": sent}, action, role="scout")
    as_scout = {"robot": "scout", "role": "scout", "team": "t"}
    as_carrier = {"robot": "carrier", "role": "carrier", "team": "t"}
    heeds = {"do": "stop", "status": "acting"}
    scout, carrier = rig.agent(hub), rig.agent(hub)
    scout.expect({"sent": ["report"]}, {"blocked": True}, **as_scout)
    carrier.expect(heeds, {}, **as_carrier)

    assert scout.process.stop() == 0
    scout.start()

    def hears_restart():
        scout.say(alive=True, state={"blocked": True}, **as_scout)
        reply = carrier.decide({}, **as_carrier)
        assert reply["do"] == "stop"
        return reply.get("reason") == "missing"

    until(hears_restart)
    assert scout.decide({"blocked": True}, **as_scout)["sent"] == ["report"]
    carrier.expect(heeds, {}, **as_carrier)
