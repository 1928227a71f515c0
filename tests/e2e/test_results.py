"""A practising fleet's results, through the API."""

import pytest

import tutela
from harness import DOOR, until

TASK = f"""{DOOR}
[roles.runner]
actions = ["stand", "run"]
while_waiting = "stand"
learner = "q"
observes = {{ home = "bool" }}
rewards.goal = {{ event = "goal", value = 1, ends_trial = true }}
"""
AWAY = {"home": False}


def call(hub, method, path, body=None):
    return hub.teacher.request(method, f"/api/{path}", body)


def names(results):
    return [ranked["robot"] for ranked in results["robots"]]


def test_results_count_each_standing_trial_once_also_after_a_restart(rig):
    hub = rig.hub(TASK)
    call(hub, "PUT", "stage", {"stage": "practise"})
    agent = rig.agent(hub)

    def step(robot, **line):
        return agent.decide(AWAY, robot, role="runner", **line)

    def run(robot, steps):
        for _ in range(steps):
            until(lambda: step(robot)["status"] == "acting")

    for robot, steps, end in [
        ("a", 2, "terminated"),
        ("b", 1, "terminated"),
        ("c", 6, "truncated"),
    ]:
        run(robot, steps)
        step(robot, end=end, reward=steps)
    run("interrupted", 1)
    agent.say(robot="interrupted", leave=True)
    until(lambda: len(call(hub, "GET", "trials?all=true&q=false")["trials"]) == 4)

    results = call(hub, "GET", "practice")
    assert results["complete"]
    assert results["trials"] == {"imitate": 0, "practise": 3, "perform": 0}
    assert results["recent"] == {"trials": 3, "goals": 2, "steps": 3, "reward": 3}
    assert [(point["upto"], point["steps"]) for point in results["curve"]] == [
        (1, 2),
        (2, 1),
        (3, 6),
    ]
    assert names(results) == ["c", "a", "b"]
    page = call(hub, "GET", "practice?order=best&skip=1&limit=1&robot=b")
    assert (names(page), page["robot"]["rank"], page["worst"]["robot"]) == (["a"], 1, "c")

    [worst] = call(hub, "GET", "trials?robot=c")["trials"]
    call(hub, "DELETE", f"trials/{worst['id']}")
    assert call(hub, "GET", "trials?robot=c")["trials"] == []
    [listed] = call(hub, "GET", "trials?robot=c&undone=true")["trials"]
    assert (listed["undone"], listed["goal"]) == (True, False)
    without = call(hub, "GET", "practice")
    assert names(without) == ["a", "b"]
    hub.restart()
    assert call(hub, "GET", "practice") == without
    call(hub, "POST", f"trials/{worst['id']}/redo")
    assert call(hub, "GET", "practice") == results

    with pytest.raises(tutela.Refused, match="role `porter` does not have"):
        call(hub, "GET", "practice?role=porter")
