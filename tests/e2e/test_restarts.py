"""Hubs and agents that die and come back."""

import random

from harness import NOBODY, VISITOR

ACTS = {"do": "open", "status": "acting"}
SLOPE = """
name = "slope"
silent_after_ms = 60000
[roles.rover]
actions = ["stop", "up", "down"]
while_waiting = "stop"
[roles.rover.observes]
x = "number"
y = "number"
"""


def taught_porter(rig):
    hub = rig.hub()
    agent = rig.agent(hub)
    hub.teacher.teach(VISITOR, "open")
    agent.expect(ACTS, VISITOR)
    return hub, agent


def slope_lessons():
    dice = random.Random(1)
    points = [(dice.random(), dice.random()) for _ in range(60)]
    return "x,y,action\n" + "".join(f"{x},{y},{'up' if x > y else 'down'}\n" for x, y in points)


def decisions(agent, revision, order=("x", "y"), robot="r1"):
    dice = random.Random(2)
    states = [{"x": dice.random(), "y": dice.random()} for _ in range(100)]
    agent.follow(revision, states[0], robot)
    replies = [agent.decide({name: state[name] for name in order}, robot) for state in states]
    assert {reply["do"] for reply in replies} == {"stop", "up", "down"}
    return [(reply["do"], reply["guess"], reply["confidence"]) for reply in replies]


def test_without_the_hub_robots_go_on_where_taught_and_their_questions_come_back(rig):
    hub, agent = taught_porter(rig)
    agent.decide(NOBODY, "before")
    hub.question(state=NOBODY)
    hub.kill()

    agent.expect({**ACTS, "connected": False}, VISITOR)
    unknown = {"visitor": True, "light": "red"}
    agent.expect({"do": "wait", "status": "waiting", "reason": "new"}, unknown, "meanwhile")

    hub.start()
    hub.question(state=NOBODY, robots=["before"])
    hub.teacher.answer(hub.question(state=unknown, robots=["meanwhile"]), "ring")
    agent.expect({"do": "ring", "connected": True}, unknown, "meanwhile")


def test_an_agent_restarted_with_no_hub_knows_its_lessons_and_its_pause(rig):
    hub, agent = taught_porter(rig)
    hub.teacher.pause("r2")
    agent.expect({"status": "paused"}, VISITOR, "r2")
    hub.kill()
    agent.kill()

    agent.start()
    assert agent.decide(VISITOR).items() >= {**ACTS, "connected": False}.items()
    assert agent.decide(VISITOR, "r2").items() >= {"do": "wait", "status": "paused"}.items()


def test_a_pause_of_the_fleet_outlasts_hub_and_agent(rig):
    hub, agent = taught_porter(rig)
    hub.teacher.pause()
    agent.expect({"status": "paused"}, VISITOR)
    hub.kill()
    agent.kill()

    agent.start()
    assert agent.say(robot="r1", alive=True) == {"robot": "r1", "paused": True, "connected": False}
    hub.start()
    assert agent.expect({"connected": True}, VISITOR)["status"] == "paused"
    hub.teacher.resume()
    agent.expect(ACTS, VISITOR)


def test_restarts_change_no_decision(rig):
    hub = rig.hub(SLOPE)
    agent = rig.agent(hub)
    revision = hub.teacher.import_lessons(slope_lessons().encode())["revision"]
    before = decisions(agent, revision)
    hub.kill()
    agent.kill()

    hub.start()
    agent.start()
    assert decisions(agent, revision) == before
    assert decisions(rig.agent(hub), revision, robot="r2") == before


def test_the_order_of_features_changes_no_decision(rig):
    hub = rig.hub(SLOPE)
    revision = hub.teacher.import_lessons(slope_lessons().encode())["revision"]
    before = decisions(rig.agent(hub), revision)

    other = rig.hub(SLOPE.replace('x = "number"\ny = "number"', 'y = "number"\nx = "number"'))
    rows = [line.split(",") for line in slope_lessons().splitlines()]
    other.teacher.import_lessons("".join(f"{a},{y},{x}\n" for x, y, a in rows).encode())
    agent = rig.agent(other)
    assert decisions(agent, revision) == before
    assert decisions(agent, revision, order=("y", "x")) == before
