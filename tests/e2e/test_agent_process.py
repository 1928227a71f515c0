"""The agent as a process: signals, suspension, and the pipes that it shares with others."""

import json
import os
import signal
import subprocess
import threading
import time
from pathlib import Path

import pytest

from harness import PAIR, PATIENCE, VISITOR, until

WALKER = """
name = "walker"
silent_after_ms = 60000

[roles.walker]
actions = ["wait", "step"]
while_waiting = "wait"
learner = "q"
observes = { tired = "bool" }
"""
LINE = json.dumps({"robot": "r1", "state": VISITOR}).encode() + b"\n"


def start_agent(rig, hub, **pipes):
    command = [rig.binary, "agent", "--hub", hub.url, "--data", rig.path("agent")]
    return rig.spawn(*command, env={"TUTELA_TOKEN": hub.token}, **pipes)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_hands_in_the_trial_under_way(rig, ending):
    hub = rig.hub(WALKER)
    hub.teacher.stage("walker", "practise")
    agent = rig.agent(hub)
    agent.expect({"status": "acting"}, {"tired": False})
    for _ in range(29):
        agent.decide({"tired": False}, reward=1)
    agent.process.popen.send_signal(ending)
    assert agent.process.popen.wait(PATIENCE) == 0
    [trial] = hub.teacher.request("GET", "/api/trials", all="true")["trials"]
    assert trial["steps"] == 30


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_pipes_that_an_agent_shares_stay_blocking(rig, ending):
    its_input, lines = os.pipe()
    replies, its_output = os.pipe()
    agent = start_agent(rig, rig.hub(), stdin=its_input, stdout=its_output)
    os.write(lines, LINE)
    assert json.loads(os.read(replies, 4096))["robot"] == "r1"
    agent.popen.send_signal(ending)
    agent.popen.wait(PATIENCE)
    assert os.get_blocking(its_input)
    assert os.get_blocking(its_output)
    for descriptor in [its_input, lines, replies, its_output]:
        os.close(descriptor)


def test_an_agent_whose_replies_are_not_read_still_hears_the_hub(rig):
    hub = rig.hub()
    agent = start_agent(rig, hub, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    count = 3000

    def write():
        agent.popen.stdin.write(LINE * count)
        agent.popen.stdin.close()

    threading.Thread(target=write, daemon=True).start()
    until(lambda: "r1" in hub.robots())
    hub.teacher.pause()
    until(lambda: hub.robots() == {"r1": "paused"})
    assert [json.loads(reply)["robot"] for reply in agent.popen.stdout] == ["r1"] * count


def test_a_robot_that_was_suspended_acts_on_no_old_value_and_is_heard_again(rig):
    library = rig.path("still", ".so")
    source = Path(__file__).with_name("still_clock.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
    still_for = rig.path("seconds")
    still_for.write_text("0")

    hub = rig.hub(PAIR.replace("60000", "1000"))
    hub.teacher.teach({"leader_moving": True}, "go", role="follower")
    awake = rig.agent(hub)
    sleeper = rig.agent(hub, env={"LD_PRELOAD": str(library), "STILL_FOR": str(still_for)})

    def lead(agent, team):
        return agent.decide({"moving": True}, f"{team}/leader", role="leader", team=team)

    def follow(agent, team):
        return agent.decide({}, f"{team}/follower", role="follower", team=team)["do"]

    until(lambda: lead(sleeper, "a") and follow(awake, "a") == "go")
    until(lambda: lead(sleeper, "b") and follow(sleeper, "b") == "go")
    with sleeper.process.frozen():
        began = time.monotonic()
        until(lambda: follow(awake, "a") == "stop" and time.monotonic() - began > 3)
        still_for.write_text(str(int(time.monotonic() - began)))
    assert follow(sleeper, "b") == "stop"
    until(lambda: lead(sleeper, "a") and follow(awake, "a") == "go")
