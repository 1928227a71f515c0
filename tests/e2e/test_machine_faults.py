"""Killed processes, full disks and long runs. The environment can make them longer."""

import itertools
import os
import random
import subprocess
import threading
import time
import uuid
from pathlib import Path

import psutil
import pytest

import tutela
from harness import NOBODY, VISITOR, until

KILL_ROUNDS = int(os.environ.get("TUTELA_KILL_ROUNDS", "15"))
SOAK_SECONDS = int(os.environ.get("TUTELA_SOAK_SECONDS", "0"))

COUNTER = """
name = "counter"

[roles.clerk]
actions = ["wait", "even", "odd"]
while_waiting = "wait"
learner = "table"
shares = ["ticket"]
observes = { ticket = "number" }
"""


def parity(ticket):
    return ["even", "odd"][ticket % 2]


def test_no_acknowledged_lesson_is_lost_to_kill_9(rig):
    hub = rig.hub(COUNTER)
    agent = rig.agent(hub)
    agent.decide({"ticket": 0})
    tickets, acknowledged, in_doubt, dice = itertools.count(), {}, [], random.Random(1)

    def teach():
        while True:
            id, ticket = str(uuid.uuid4()), next(tickets)
            try:
                hub.teacher.teach({"ticket": ticket}, parity(ticket), id=id)
            except tutela.Unreachable:
                return in_doubt.append((id, ticket))
            acknowledged[id] = ticket

    for round in range(KILL_ROUNDS):
        teachers = [threading.Thread(target=teach) for _ in range(3)]
        enough = len(acknowledged) + dice.randint(1, 12)
        for teacher in teachers:
            teacher.start()
        until(lambda enough=enough: len(acknowledged) >= enough)
        hub.kill()
        if round % 3 == 0:
            agent.kill()
            agent.start()
        for teacher in teachers:
            teacher.join()
        hub.start()
        stored = {lesson.id: lesson.state["ticket"] for lesson in hub.teacher.lessons()}
        assert acknowledged.items() <= stored.items()
        # A retry is harmless, whether or not the first try was stored.
        while in_doubt:
            id, ticket = in_doubt.pop()
            hub.teacher.teach({"ticket": ticket}, parity(ticket), id=id)
            acknowledged[id] = ticket
        assert hub.teacher.status()["lessons"] == len(acknowledged)

    agent.follow(hub.teacher.status()["revision"], {"ticket": 0})
    for ticket in acknowledged.values():
        assert agent.decide({"ticket": ticket})["do"] == parity(ticket)
    assert not list(agent.data.glob("set-aside-*"))


class SmallDisk:
    """A file system of 2 MB, in a mount namespace that only this test has."""

    def __init__(self, rig):
        mount = rig.path("disk")
        mount.mkdir()
        script = 'mount -t tmpfs -o size=2m tutela "$0" && echo mounted && exec cat'
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        holder = rig.spawn("unshare", "-rm", "sh", "-c", script, mount, **pipes)
        if not holder.popen.stdout.readline():
            pytest.skip(f"cannot make a mount namespace here: {holder.log}")
        self.prefix = ["nsenter", "-t", holder.popen.pid, "-U", "-m", "--preserve-credentials"]
        self.root = Path(f"/proc/{holder.popen.pid}/root{mount}")

    def fill(self):
        with pytest.raises(OSError, match="No space"):
            (self.root / "filler").write_bytes(bytes(4 << 20))

    def clear(self):
        (self.root / "filler").unlink()


def test_with_the_hubs_disk_full_lessons_are_refused_and_robots_go_on(rig):
    disk = SmallDisk(rig)
    hub = rig.hub(data=disk.root / "hub", prefix=disk.prefix)
    agent = rig.agent(hub)
    agent.follow(hub.teacher.teach(VISITOR, "open").revision, VISITOR)
    disk.fill()
    with pytest.raises(tutela.Refused, match="full") as refusal:
        hub.teacher.teach(NOBODY, "close")
    assert refusal.value.status == 507
    assert (agent.decide(VISITOR)["do"], agent.decide(NOBODY)["status"]) == ("open", "waiting")
    hub.teacher.pause()
    agent.expect({"status": "paused"}, VISITOR)

    disk.clear()
    hub.teacher.teach(NOBODY, "close")
    hub.teacher.resume()
    agent.expect({"do": "close"}, NOBODY)


def test_an_agent_with_a_full_disk_uses_nothing_unstored_but_still_pauses(rig):
    disk, hub = SmallDisk(rig), rig.hub()
    agent = rig.agent(hub, data=disk.root / "agent", prefix=disk.prefix)
    agent.follow(hub.teacher.teach(VISITOR, "open").revision, VISITOR)
    disk.fill()
    hub.teacher.teach(NOBODY, "close")
    agent.expect({"connected": False, "status": "waiting"}, NOBODY)
    until(lambda: "full" in agent.process.log)
    hub.teacher.pause()
    agent.expect({"status": "paused"}, VISITOR)

    disk.clear()
    hub.teacher.resume()
    agent.expect({"do": "close", "connected": True}, NOBODY)


@pytest.mark.timeout(SOAK_SECONDS + 300)
@pytest.mark.skipif(not SOAK_SECONDS, reason="set TUTELA_SOAK_SECONDS=600 to run the soak")
def test_memory_stays_flat_while_robots_join_and_leave(rig):
    hub = rig.hub(COUNTER)
    hub.teacher.teach({"ticket": 0}, "even")
    stays, restarts = rig.agent(hub), rig.agent(hub)
    processes = [psutil.Process(it.process.popen.pid) for it in (hub, stays)]
    samples, began = [], time.monotonic()
    for wave in itertools.takewhile(
        lambda _: time.monotonic() - began < SOAK_SECONDS, itertools.count()
    ):
        robots = [(agent, f"{wave}-{at}") for at, agent in enumerate([stays, restarts] * 20)]
        for at, (agent, robot) in enumerate(robots):
            agent.decide({"ticket": at % 2 * (wave + at)}, robot, team=f"{wave}-{at // 4}")
        until(lambda: hub.teacher.status()["robots"]["acting"] == 20)
        for agent, robot in robots:
            agent.say(robot=robot, leave=True)
        until(lambda: hub.teacher.status()["robots"]["acting"] == 0)
        if wave % 20 == 0:
            restarts.kill()
            restarts.start()
        samples.append([process.memory_info().rss for process in processes])

    middle, last = samples[len(samples) // 2], samples[-1]
    print(f"{40 * len(samples)} robots; hub and agent: {middle} bytes midway, {last} at the end")
    assert all(after <= 1.1 * before for before, after in zip(middle, last, strict=True))
