"""The verdict and its figures, as scripts, the command line and Prometheus get them."""

import json
import random
import re
import subprocess
import urllib.request

import pytest

from harness import NOBODY, ROOT, VISITOR, until

ALERTS = ROOT / "deploy/prometheus/alerts.yaml"
ROVER = """
name = "rover"
silent_after_ms = 60000

[roles.rover]
actions = ["stop", "forward", "turn"]
while_waiting = "stop"
observes = { front = { type = "number", min = 0, max = 5 } }
"""


def lessons(action, fronts):
    return "\n".join(["front,action", *(f"{front},{action}" for front in fronts)]).encode()


def metrics(hub):
    request = urllib.request.Request(f"{hub.url}/metrics")
    request.add_header("Authorization", f"Bearer {hub.token}")
    with urllib.request.urlopen(request) as reply:
        return reply.read().decode()


def test_an_import_takes_done_back_and_checking_picks_up(rig):
    hub, rng = rig.hub(ROVER), random.Random(1)
    agent, teacher = rig.agent(hub), hub.teacher
    imported = teacher.import_lessons(lessons("forward", [at / 4 for at in range(21)]))
    agent.follow(imported["revision"], {"front": 2.1})

    def drive_and_check():
        for _ in range(20):
            # Where the next import would contradict these checks, the learner might stop acting.
            agent.decide({"front": rng.uniform(1.5, 4.5)})
        return teacher.answer_with(lambda _: "forward") or teacher.done()

    # The checks take thousands of decisions, too many for one wait on a busy machine.
    while not teacher.done():
        until(drive_and_check)
        assert teacher.status()["checks"]["answered"] < 200
    assert 'tutela_done{role="rover"} 1' in metrics(hub)
    assert rig.run("status", "--data", hub.data).startswith("rover: done\n")

    imported = teacher.import_lessons(lessons("turn", [at / 200 + 0.0001 for at in range(200)]))
    assert teacher.status()["roles"]["rover"]["checks"]["answered"] == 0
    assert all(question.reason != "check" for question in teacher.questions())
    [why] = teacher.done("rover").why
    assert "error rate is unknown" in why
    assert why in rig.run("status", "--data", hub.data)
    assert 'tutela_done{role="rover"} 0' in metrics(hub)

    # Every decision is drawn again, where one in a hundred was.
    agent.follow(imported["revision"], {"front": 3.3})
    states = [{"front": front} for front in (3.4, 3.6, 3.9)]
    assert [agent.decide(state)["status"] for state in states] == ["acting"] * 3
    until(lambda: any(it.reason == "check" and it.state in states for it in teacher.questions()))

    hub.restart()
    status = json.loads(rig.run("status", "--data", hub.data, "--json"))
    assert status["checks"]["answered"] > 70
    assert status["roles"]["rover"]["checks"]["answered"] == 0


def test_a_robot_that_waits_half_the_time_and_then_dies_is_not_done(rig):
    hub = rig.hub()
    agent, teacher = rig.agent(hub), hub.teacher
    agent.follow(teacher.teach(VISITOR, "open").revision, VISITOR)
    until(lambda: agent.decide(VISITOR) and teacher.done())

    def is_counted():
        replies = [agent.decide(state)["status"] for state in [VISITOR, NOBODY] * 20]
        assert set(replies) == {"acting", "waiting"}
        role = teacher.status()["roles"]["porter"]
        return role["autonomy"] < 0.6 and role["waiting_share"] > 0.2

    until(is_counted)
    agent.kill()
    until(lambda: "porter: 1 robot is offline." in teacher.done().why)
    with pytest.raises(ValueError, match="porter"):
        teacher.done("potter")


def test_the_alert_rules_pass_their_tests_and_name_only_real_metrics(rig):
    subprocess.run(["promtool", "test", "rules", ALERTS.with_suffix(".test.yaml")], check=True)
    hub = rig.hub()
    rig.agent(hub).decide(VISITOR)
    named = set(re.findall(r"tutela_\w+", ALERTS.read_text()))
    until(lambda: named <= set(re.findall(r"^(\w+)\{role=", metrics(hub), re.MULTILINE)))
