"""The Python client among signals, forks and agents that die."""

import os
import signal
import subprocess
import sys
import textwrap

import psutil
import pytest

import tutela
from harness import DOOR, PAIR, PATIENCE, VISITOR, accepts, has_ended, until
from tutela.backoff import Backoff

MOVING = {"moving": True}


def program(rig, text, hub=None):
    env = hub and {"TUTELA_HUB": hub.url, "TUTELA_TOKEN": hub.token}
    source = f"import os, signal, sys, tutela\n{textwrap.dedent(text)}"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return rig.spawn(sys.executable, "-c", source, env=env, **pipes)


def works(call):
    try:
        return call()
    except tutela.Unreachable:
        return None


INTERRUPTED = """
    agent = tutela.Agent(timeout=None)
    robot = agent.robot("r1")
    visitor = dict(visitor=True, light="green")
    robot.decide(visitor)
    input()

    def handle(*_):
        os.kill(agent.pid, signal.SIGCONT)
        {handler}

    signal.signal(signal.SIGTERM, handle)
    # The signal then finds `decide` waiting for its reply.
    os.kill(agent.pid, signal.SIGSTOP)
    os.waitid(os.P_PID, agent.pid, os.WSTOPPED)
    print(agent.pid, flush=True)
    try:
        robot.decide(visitor)
    except tutela.Unreachable as error:
        print(error)
    if not agent.closed:
        print(robot.decide(visitor).action)
"""


def interrupt_a_decision(rig, hub, handler):
    """What a program prints after SIGTERM has run `handler` in the middle of `decide`."""
    process = program(rig, INTERRUPTED.format(handler=handler), hub)
    hub.await_robots("r1")
    process.popen.stdin.write(b"\n")
    process.popen.stdin.flush()
    agent = int(process.popen.stdout.readline())
    until(lambda: psutil.Process(process.popen.pid).status() == psutil.STATUS_SLEEPING)
    assert process.stop() == 0
    assert has_ended(agent)
    return process.popen.stdout.read().decode().splitlines()


def test_a_signal_handler_may_close_the_agent_in_the_middle_of_a_decision(rig):
    hub = rig.hub()
    assert interrupt_a_decision(rig, hub, "agent.close()") == ["this Agent is closed"]
    until(lambda: hub.robots() == {})


def test_a_signal_handler_gets_its_own_reply_and_so_does_the_next_call(rig):
    hub = rig.hub()
    hub.teacher.teach(VISITOR, "open")
    handler = "print(robot.decide(dict(visitor=False, light='red')).action)"
    printed = interrupt_a_decision(rig, hub, handler)
    assert printed == ["wait", "a signal handler used the agent meanwhile", "open"]


@pytest.mark.parametrize("has_worker", [False, True])
def test_hub_and_agent_end_with_a_program_that_is_killed(rig, has_worker):
    (rig.folder / "door.toml").write_text(DOOR)
    process = program(
        rig,
        f"""
        hub = tutela.Hub("door.toml", "hub")
        agent = tutela.Agent(hub.url, hub.token)
        if not {has_worker} or os.fork() == 0:
            print(hub.pid, agent.pid, os.getpid(), flush=True)
        sys.stdin.read()
        """,
    )
    hub, agent, speaker = map(int, process.popen.stdout.readline().split())
    process.kill()
    until(lambda: has_ended(hub) and has_ended(agent))
    assert has_ended(speaker) != has_worker


def test_a_forked_worker_that_closes_the_agent_leaves_it_to_the_program(rig):
    text = """
        agent = tutela.Agent()
        agent.robot("r1").alive()
        if os.fork() == 0:
            sys.exit(agent.close())
        print(os.wait()[1], agent.robot("r1").alive().paused)
    """
    assert program(rig, text, rig.hub()).popen.communicate(timeout=PATIENCE)[0] == b"0 False\n"


def test_a_killed_agent_is_started_again_with_its_folder_roles_and_teams(rig, monkeypatch):
    hub = rig.hub(PAIR)
    hub.teacher.teach({"leader_moving": True}, "go", role="follower")
    monkeypatch.chdir(rig.folder)
    with tutela.Agent(hub.url, hub.token, "state", timeout=PATIENCE) as agent:
        agent.robot("leader", role="leader", team="t").alive(MOVING)
        agent.robot("follower", role="follower", team="t").alive()
        # With no hub, only the first agent's folder has the lesson.
        hub.kill()
        (rig.folder / "elsewhere").mkdir()
        monkeypatch.chdir("elsewhere")
        killed = agent.pid
        os.kill(killed, signal.SIGKILL)

        with pytest.raises(tutela.Unreachable, match="the agent has ended"):
            agent.robot("leader").alive(MOVING)
        agent.robot("leader").alive(MOVING)
        assert agent.robot("follower").decide({}).action == "go"
        assert agent.pid != killed
    assert has_ended(agent.pid)
    with pytest.raises(tutela.Unreachable, match="closed"):
        agent.robot("leader").alive()


def test_a_robot_can_leave_its_team_through_an_agent_that_was_started_again(rig):
    hub = rig.hub(PAIR.replace("60000", "3600000"))
    hub.teacher.teach({"leader_moving": True}, "go", role="follower")
    follower = rig.agent(hub)
    with tutela.Agent(hub.url, hub.token, rig.path("agent"), timeout=PATIENCE) as agent:
        leader = agent.robot("leader", role="leader", team="t")
        leader.alive(MOVING)
        follower.expect({"do": "go"}, {}, "follower", role="follower", team="t")
        os.kill(agent.pid, signal.SIGKILL)
        until(lambda: works(leader.leave))
        follower.expect({"reason": "missing"}, {}, "follower")


def test_an_agent_that_cannot_start_again_says_why_until_it_can(rig):
    hub = rig.hub()
    data = rig.path("agent")
    with tutela.Agent(hub.url, hub.token, data) as agent:
        robot = agent.robot("r1")
        os.kill(agent.pid, signal.SIGKILL)
        assert not works(robot.alive)
        usurper = rig.agent(hub, data=data)
        usurper.decide(VISITOR, "r2")
        for _ in range(50):
            with pytest.raises(tutela.Unreachable, match=data.name):
                robot.alive()
        usurper.kill()
        until(lambda: works(robot.alive))


def test_starts_slow_down_in_a_crash_loop_and_not_after_a_lone_crash():
    backoff = Backoff()
    starts = []
    for tick in range(6000):
        if backoff.is_due(tick / 100):
            starts.append(tick / 100)
            backoff.note_failure(tick / 100)
    assert starts[1] == 0.01
    assert len(starts) < 20
    assert starts[-1] - starts[-2] == pytest.approx(5, abs=0.02)
    backoff.note_failure(1000)
    assert backoff.is_due(1000)


def test_a_client_on_a_socket_connects_again_after_the_agents_restart(rig):
    hub = rig.hub()
    hub.teacher.teach(VISITOR, "open")
    path = rig.folder / "s"

    def serve():
        options = ["--hub", hub.url, "--socket", path]
        process = rig.spawn(rig.binary, "agent", *options, env={"TUTELA_TOKEN": hub.token})
        until(lambda: process.check_running() or accepts(path))
        return process

    first = serve()
    with tutela.Agent(socket=path) as agent:
        robot = agent.robot("r1")
        first.kill()
        for cause in ["hung up", "cannot reach"]:
            with pytest.raises(tutela.Unreachable, match=cause):
                robot.decide(VISITOR)
        serve()
        assert until(lambda: works(lambda: robot.decide(VISITOR))).action == "open"
