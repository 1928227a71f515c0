"""Robots on several agents that learn from each other's practice."""

import json

import pytest

import tutela
from bus import Relay, plain_server
from harness import until

TASK = """
name = "fork"
silent_after_ms = 60000

[roles.runner]
actions = ["stand", "left", "right"]
while_waiting = "stand"
learner = "q"
observes = { room = { type = "choice", values = ["a", "b"] } }

[roles.runner.q]
pooled = true
rate = 0.5
explore = 0
"""
A, B = {"room": "a"}, {"room": "b"}


class Fleet:
    def __init__(self, rig, task=TASK, options=()):
        self.rig, self.hub, self.agents = rig, rig.hub(task, options=options), []
        self.stage("practise")

    def agent(self, **options):
        agent = self.rig.agent(self.hub, **options)
        agent.expect({"connected": True}, B, f"idler-{len(self.agents)}", did="stand")
        self.agents.append(agent)
        return agent

    def call(self, method, path, body=None):
        return self.hub.teacher.request(method, f"/api/{path}", body)

    def write(self, method, path, body=None):
        """Writes to the log, and waits until every agent has the entry."""
        revision = self.call(method, path, body)["revision"]
        for number, agent in enumerate(self.agents):
            agent.follow(revision, B, f"idler-{number}", did="stand")

    def stage(self, stage):
        self.write("PUT", "stage", {"stage": stage})

    def pool(self, trials):
        """The pool's best action in each room, once it counts this many trials."""
        until(lambda: self.call("GET", "pool")["trials"] == trials, f"{trials} pooled trials")
        return {row["state"]["room"]: row["best"] for row in self.call("GET", "pool")["q"]}


def first_action(agent, robot, state=A, **line):
    """What a robot does once it no longer waits for a table."""
    return agent.expect({"status": "acting"}, state, robot, **line)["do"]


def practise(agent, robot, action, reward, state=A):
    """A trial of one step."""
    assert first_action(agent, robot, state, allowed=[action]) == action
    agent.decide(state, robot, reward=reward, end="terminated")


@pytest.fixture
def fleet(rig):
    return Fleet(rig)


def test_a_newcomer_at_a_relay_starts_with_what_a_lone_robot_has_learned(rig):
    server, url = plain_server(rig)
    server.start()
    fleet = Fleet(rig, options=["--bus", url])
    practise(fleet.agent(), "r1", "right", 10)
    assert fleet.pool(1) == {"a": "right"}

    far = fleet.agent(url=Relay(rig, ["--bus", url]).await_hub().url)
    assert first_action(far, "r2") == "right"
    far.decide(A, "r2", reward=4, end="terminated")
    assert fleet.pool(2) == {"a": "right"}
    # Each robot's own table holds its own practice alone.
    own = [fleet.call("GET", f"robots/{robot}/q")["q"][0]["values"] for robot in ["r1", "r2"]]
    assert [values["right"] for values in own] == [5, 2]


def test_a_newcomer_skips_a_start_that_the_fleet_has_overruled_but_not_a_correction(fleet):
    fleet.stage("imitate")
    fleet.hub.teacher.teach(A, "left")
    fleet.stage("practise")
    agent = fleet.agent()
    assert fleet.pool(0) == {"a": "left"}
    for action, reward in [("left", -1)] * 3 + [("right", 10)] * 3:
        practise(agent, "r1", action, reward)
    assert fleet.pool(6) == {"a": "right"}
    far = fleet.agent()
    assert first_action(far, "newcomer") == "right"

    far.follow(fleet.hub.teacher.teach(A, "left").revision, B, "idler-1", did="stand")
    assert first_action(far, "newcomer") == "left"


def test_a_robot_that_is_asking_learns_from_anothers_later_trial(fleet):
    near, far = fleet.agent(), fleet.agent()
    fleet.hub.kill()
    near.expect({"connected": False}, B, "idler-0", did="stand")
    practise(near, "r1", "left", 10)
    with near.process.frozen():
        fleet.hub.start()
        far.follow(
            fleet.call("PUT", "stage", {"stage": "perform"})["revision"], B, "r2", did="stand"
        )
        far.expect({"reason": "new", "connected": True}, A, "r2")
    assert first_action(far, "r2") == "left"


def test_a_robot_that_is_cut_off_goes_on_learning_and_counts_once(fleet):
    first = fleet.agent()
    practise(first, "r1", "left", 10)
    assert fleet.pool(1) == {"a": "left"}
    cut = fleet.agent()
    assert first_action(cut, "r2") == "left"
    cut.decide(A, "r2", reward=10, end="terminated")
    assert fleet.pool(2) == {"a": "left"}

    fleet.hub.kill()
    cut.process.stop()
    cut.start()
    assert first_action(cut, "r3") == "left"
    cut.decide(A, "r3", reward=-100, end="terminated")
    assert first_action(cut, "r3", allowed=["left", "right"]) == "right"
    cut.decide(A, "r3", reward=6, end="terminated")
    cut.process.stop()
    cut.start()
    assert first_action(cut, "r3") == "right"
    assert first_action(cut, "r2") == "left"

    fleet.hub.start()
    assert fleet.pool(4) == {"a": "left"}
    fleet.hub.restart()
    cut.expect({"connected": True}, B, "idler-1", did="stand")
    practise(cut, "r4", "right", 1, B)
    assert fleet.pool(5) == {"a": "left", "b": "right"}


def test_a_broken_reward_is_outvoted_and_its_share_can_be_taken_out(fleet):
    agent = fleet.agent()
    for _ in range(5):
        practise(agent, "broken", "left", 1e12)
    practise(agent, "broken", "left", 1e12, B)
    for robot in ["r1", "r2"]:
        practise(agent, robot, "right", 1)
    assert fleet.pool(8) == {"a": "right", "b": "left"}
    fleet.stage("perform")
    agent.expect({"do": "right"}, A, "r1")
    assert first_action(agent, "r1", B) == "left"

    fleet.write("DELETE", "robots/broken/share")
    assert agent.decide(B, "r1")["status"] == "waiting"
    assert fleet.pool(2) == {"a": "right"}
    assert first_action(agent, "broken") == "right"
    fleet.hub.restart()
    assert fleet.call("GET", "pool")["taken_out"] == ["broken"]
    assert "broken" in json.dumps(fleet.call("GET", "history"))

    fleet.write("PUT", "robots/broken/share")
    assert first_action(agent, "r1", B) == "left"
    with pytest.raises(tutela.Refused, match="no robot `borken` has"):
        fleet.call("DELETE", "robots/borken/share")


def test_an_undone_trial_leaves_every_robot_and_the_rest_of_its_share_stays(fleet):
    agent = fleet.agent()
    practise(agent, "r1", "left", 10)
    practise(agent, "r1", "right", 10, B)
    assert fleet.pool(2) == {"a": "left", "b": "right"}
    # The share is relearned although its robot has gone.
    agent.process.stop()
    fleet.agents.remove(agent)
    other = fleet.agent()
    fleet.stage("perform")
    assert first_action(other, "r2") == "left"

    undone = fleet.call("GET", "trials?robot=r1")["trials"][0]["id"]
    fleet.write("DELETE", f"trials/{undone}")
    assert other.decide(A, "r2")["status"] == "waiting"
    assert first_action(other, "r2", B) == "right"
    other.expect({"reason": "new"}, A, "r2")
    assert fleet.pool(1) == {"b": "right"}

    fleet.write("POST", f"trials/{undone}/redo")
    assert first_action(other, "r2") == "left"


def test_practice_is_each_robots_own_until_the_task_pools_it(rig):
    fleet = Fleet(rig, TASK.replace("pooled = true\n", ""))
    agent = fleet.agent()
    practise(agent, "r1", "left", 10)
    until(lambda: fleet.call("GET", "trials")["trials"])
    fleet.stage("perform")
    agent.expect({"reason": "new"}, A, "r2")
    assert fleet.call("GET", "pool")["pooled"] is False

    fleet.hub.restart(TASK)
    assert first_action(agent, "r2") == "left"


def test_the_vote_is_counted_again_when_the_task_changes(fleet):
    agent = fleet.agent()
    for robot, action in [("r1", "left"), ("r2", "left"), ("r3", "right")]:
        practise(agent, robot, action, 1)
    assert fleet.pool(3) == {"a": "left"}
    fleet.stage("perform")
    agent.expect({"do": "left"}, A, "r4")
    fleet.hub.restart(TASK.replace('"left", ', ""))
    agent.expect({"do": "right"}, A, "r4")


def test_a_policy_for_each_robot_cannot_be_pooled(rig):
    task = rig.path("task", ".toml")
    task.write_text(TASK.replace('learner = "q"', 'learner = "q"\npolicy = "own"'))
    said = rig.run("serve", task, "--data", rig.path("hub"), status=2)
    assert "roles.runner.q.pooled" in said
    assert 'policy = "role"' in said
