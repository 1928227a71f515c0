"""Users' own worlds: `tutela sim --task FILE --world-command CMD`."""

import json
import shlex
import signal
import subprocess
import sys
import textwrap

import pytest

import tutela
from harness import DOOR, PATIENCE, ROOT, has_ended, until

EXAMPLES = ROOT / "docs/examples"
SWEEPERS = [
    f"--task={EXAMPLES / 'sweepers.toml'}",
    f"--world-command={shlex.join([sys.executable, str(EXAMPLES / 'sweepers.py')])}",
]
COURIERS = [
    f"--task={EXAMPLES / 'couriers.toml'}",
    f"--world-command={shlex.join([sys.executable, str(EXAMPLES / 'couriers.py')])}",
]
PRACTISING = """
name = "porters"

[roles.porter]
actions = ["wait", "open"]
while_waiting = "wait"
learner = "q"
observes = { visitor = "bool", light = { type = "choice", values = ["red", "green"] } }
rewards.in = { event = "in", value = 100, ends_trial = true }
rewards.approach = { closer_to = "door", per_metre = 2 }
q.max_steps = 5
"""
PORTERS = """
import os, signal, subprocess, sys
from pathlib import Path
import numpy as np
from tutela.world import *

class Porters(World):
    robots = {"porter": 3}

    def __init__(self, setup):
        self.done = {}

    def observe(self):
        return {"porter": Batch({"visitor": True, "light": "green"})}

    def step(self, actions):
        for row in np.flatnonzero(actions["porter"].acting):
            key = f"{row} {actions['porter'].names[actions['porter'].index[row]]}"
            self.done[key] = self.done.get(key, 0) + 1

    def teach(self, question):
        return "open"

    def counts(self):
        return self.done

class Changed(Porters):
"""


def porters(rig, changes="pass", task=DOOR):
    """The options for a world of three porters, with `changes` to its class."""
    task_file, world = rig.path("task", ".toml"), rig.path("world", ".py")
    task_file.write_text(task)
    body = textwrap.indent(textwrap.dedent(changes), "    ")
    world.write_text(f"{PORTERS}{body}\nserve(Changed)\n")
    return ["--task", task_file, "--world-command", shlex.join([sys.executable, str(world)])]


def scripted(rig, *options):
    summary = json.loads(rig.run("sim", "--teacher=script", "--json", *options))
    del summary["seconds"]
    return summary


def lessons(rig, data):
    exported = rig.run("lessons", "export", "--format=jsonl", "--data", data)
    return [json.loads(line) for line in exported.splitlines()]


def test_the_same_seed_gives_the_same_run(rig):
    runs = [scripted(rig, *SWEEPERS, "--robots=50", "--steps=40", f"--seed={n}") for n in "112"]
    assert runs[0] == runs[1] != runs[2]
    assert (runs[0]["robots"], runs[0]["decisions"]) == (50, 2000)
    assert runs[0]["world"]["swept"] > 300
    assert runs[0]["wrong"] is None


def test_teams_masks_and_nulls_reach_the_lessons(rig):
    scripted(rig, *SWEEPERS, "--robots=200", "--steps=100", "--data=kept")
    taught = lessons(rig, "kept")
    assert {it["state"]["teammate_low"] for it in taught} == {True, False, None}
    assert {it["action"] for it in taught if it["state"]["low"] is None} == {"wait"}
    barred = [it for it in taught if it["state"]["low"] and "allowed" in it]
    assert barred
    assert all(it["action"] == "wait" and "charge" not in it["allowed"] for it in barred)


def test_each_robot_gets_its_own_action_and_a_busy_one_none(rig):
    changes = """
    def observe(self):
        print("chatter", flush=True)
        busy = [False, not self.done, False]
        return {"porter": Batch({"light": ["red", "green", "green"], "visitor": 1}, busy=busy)}
    def teach(self, question):
        return {"red": "ring", "green": "open"}[question.state["light"]]
    """
    summary = scripted(rig, *porters(rig, changes), "--steps=3")
    # The run ends with the last decision, which is the late robot's third.
    assert summary["world"] == {"0 ring": 3, "1 open": 2, "2 open": 3}


@pytest.mark.parametrize(
    "light",
    [
        '["red", None, "green"]',
        '["red", np.nan, "green"]',
        "[0, np.nan, 1]",
        "[0, None, 1]",
        "np.ma.array([0, 7, 1], mask=[0, 1, 0], dtype=np.int8)",
        'np.ma.array(["red", "?", "green"], mask=[0, 1, 0])',
    ],
)
def test_a_null_may_be_written_in_any_of_numpys_ways(rig, light):
    changes = f"def observe(self): return dict(porter=Batch(dict(visitor=True, light={light})))"
    scripted(rig, *porters(rig, changes), "--steps=1", "--data=kept")
    assert {it["state"]["light"] for it in lessons(rig, "kept")} == {"red", None, "green"}


def test_a_person_teaches_a_world_that_has_no_teacher(rig):
    options = porters(rig, "teach = World.teach")
    assert "no `teach` function" in rig.run("sim", *options, "--teacher=script", status=2)

    options += ["--steps=4", "--json", "--data=hub", "--listen=127.0.0.1:0", "--no-open"]
    sim = rig.spawn(rig.binary, "sim", *options, stdout=subprocess.PIPE)
    contact = rig.folder / "hub/hub.json"
    until(lambda: sim.check_running() or contact.exists())
    written = json.loads(contact.read_text())
    teacher = tutela.Teacher(written["url"], written["token"])
    (question,) = until(lambda: [it for it in teacher.questions() if it.waiting == 3])
    teacher.answer(question, "ring")
    summary = json.loads(sim.popen.communicate(timeout=PATIENCE)[0])
    assert (summary["lessons"], summary["decisions"]) == (1, 12)
    assert set(summary["world"]) == {"0 ring", "1 ring", "2 ring"}


def test_the_manuals_couriers_start_from_answers_and_improve_by_practice(rig):
    summary = scripted(rig, *COURIERS, "--robots=4")
    assert summary == scripted(rig, *COURIERS, "--robots=4")
    before, practice, after = summary["phases"]
    assert summary["lessons"] == 7
    assert [phase["trials"] for phase in (before, practice, after)] == [80, 800, 80]
    assert before["reward"] == after["reward"] == 800
    # Clockwise, a trial takes 4 steps on average, and by the shorter ways 2.3.
    assert after["steps"] / 80 < 3 < before["steps"] / 80


def test_a_world_that_ignores_restart_is_stopped(rig):
    source = (EXAMPLES / "couriers.py").read_text().splitlines()
    world = rig.path("world", ".py")
    world.write_text("\n".join(line for line in source if "restart" not in line))
    command = f"--world-command={shlex.join([sys.executable, str(world)])}"
    said = rig.run("sim", COURIERS[0], command, "--teacher=script", "--robots=1", status=1)
    assert "keep ending before it acts; on `restart`" in said


def test_frames_pay_their_own_team_and_a_busy_robots_rewards_add_up(rig):
    changes = """
    robots = {"porter": Robots(3, names="abc", teams=[1, 1, 2])}
    phases = [Phase("imitate", 2), Phase("perform", 1)]
    x, busy = np.zeros(3), np.zeros(3, bool)

    def observe(self):
        state = {"visitor": True, "light": "green"}
        return {"porter": Batch(state, busy=self.busy, reward=0.25)}

    def frames(self):
        a, b, c = ((x, 0) for x in self.x)
        yield Frame(1, {"a": a, "b": b, "door": (9, 0)}, ["in"] if self.x[0] == 3 else [])
        yield Frame(2, {"c": c, "door": (-9, 0, 0)})

    def step(self, actions):
        self.busy = actions["porter"]["open"] & [False, False, True]
        self.x = np.where(actions["porter"].restart, 0, self.x + actions["porter"]["open"])
    """
    guided, performed = scripted(rig, *porters(rig, changes, PRACTISING))["phases"]
    # Team 1 gets in after three steps. The third porter walks away until `max_steps`, and each
    # of its steps takes two ticks.
    getting_in, walking_away = 100 + 3 * (2 + 0.25), 5 * (-2 + 2 * 0.25)
    assert guided == {"stage": "imitate", "trials": 4, "steps": 12, "reward": 4 * getting_in}
    assert (performed["steps"], performed["reward"]) == (11, 2 * getting_in + walking_away)


def test_a_role_that_is_answered_works_beside_one_that_practises(rig):
    task = f"""{PRACTISING}
[roles.clerk]
actions = ["wait", "open"]
while_waiting = "wait"
observes = {{ visitor = "bool" }}
"""
    changes = """
    robots = {"clerk": 2, "porter": 3}
    phases = [Phase("practise", 2)]

    def observe(self):
        return {**super().observe(), "clerk": Batch({"visitor": [True, False]}, reward=1)}
    """
    summary = scripted(rig, *porters(rig, changes, task))
    assert summary["lessons_by_role"] == {"porter": 0, "clerk": 2}
    assert [(it["trials"], it["steps"]) for it in summary["phases"]] == [(6, 30)]


def test_a_person_starts_a_worlds_practice_with_a_rule(rig):
    options = ["--robots=2", "--speed=100", "--data=hub", "--listen=127.0.0.1:0", "--no-open"]
    sim = rig.spawn(rig.binary, "sim", *COURIERS, *options, stdout=subprocess.PIPE)
    contact = rig.folder / "hub/hub.json"
    until(lambda: sim.check_running() or contact.exists())
    written = json.loads(contact.read_text())
    teacher = tutela.Teacher(written["url"], written["token"])
    stops = [{"feature": "stop", "in": list("1234567")}]
    teacher.rules.add(tutela.Rule(stops, "anticlockwise"))
    teacher.stage("courier", "perform")

    def trials():
        listed = teacher.request("GET", "/api/trials", robot="courier-2", limit=5)["trials"]
        return len(listed) == 5 and listed

    assert {(it["ending"], it["reward"]) for it in until(trials)} == {("terminated", 10)}


def batch(more):
    return f"def observe(self): return dict(porter=Batch(dict(visitor=1, light=0), {more}))"


@pytest.mark.parametrize(
    ("changes", "causes"),
    [
        ("phases = []", ["needs the world's `phases`"]),
        ("phases = [Phase('practice', 1)]", ["unknown variant `practice`"]),
        ("teach = World.teach", ["no `teach` function"]),
        (batch("reward=[0, np.nan, 0]"), ["robot `porter-2`", "finite"]),
        (batch("reward=[0, 1]"), ["`reward`", "each of 3 robots"]),
        (batch("busy=True, truncated=True"), ["robot `porter-1` is busy"]),
        ("def frames(self): return [Frame('t')]", ["team `t`", "no robot is in it"]),
        ("def frames(self): return [Frame('t', {'a': [1]})]", ["the pose of `a`"]),
    ],
)
def test_a_faulty_world_that_practises_is_named_with_the_cause(rig, changes, causes):
    changes = f"phases = [Phase('imitate', 1)]\n{changes}"
    error = rig.run("sim", *porters(rig, changes, PRACTISING), "--teacher=script", status=1)
    assert all(cause in error for cause in causes), error


def observing(state):
    return f"def observe(self): return dict(porter=Batch(dict({state})))"


@pytest.mark.parametrize(
    ("changes", "causes"),
    [
        ("def step(self, _): os._exit(7)", ["tick 1", "exit status: 7"]),
        ("def step(self, _): 1 / 0", ["tick 1", "ZeroDivisionError"]),
        ("def teach(self, _): return 'opn'", ["teacher", "did you mean `open`", "visitor"]),
        ("def teach(self, _): pass", ["teacher", "expected an action's name"]),
        ("robots = {'portre': 3}", ["unknown role `portre`"]),
        ("robots = {'porter': 0}", ["no robots"]),
        ("robots = {'porter': Robots(2, names='aa')}", ["two robots are named `a`"]),
        ("robots = {'porter': Robots(2, names=['a'])}", ["1 names for 2 robots"]),
        (observing("visitor=1, light=[0, 2, 0]"), ["robot `porter-2`, feature `light`"]),
        (observing("visitor=0.5, light=0"), ["feature `visitor`", "0.5"]),
        (observing("visitor=1, light='blue'"), ["feature `light`", "unknown value `blue`"]),
        (observing("visitor=[1, 1], light=0"), ["feature `visitor`", "each of 3 robots"]),
        (observing("visitor=1"), ["feature `light` is missing"]),
    ],
)
def test_a_faulty_world_is_named_with_the_cause(rig, changes, causes):
    error = rig.run("sim", *porters(rig, changes), "--teacher=script", "--steps=5", status=1)
    assert all(cause in error for cause in causes), error


@pytest.mark.parametrize(
    ("command", "seconds", "cause"),
    [
        ("no-such-program", PATIENCE, "exit status: 127"),
        ("tail -f /dev/null", 1, "did not answer within 1s"),
        ("read -r _; echo hello >&0", PATIENCE, 'not in the protocol, starting "hello"'),
    ],
)
def test_a_command_that_is_no_world_is_refused(rig, command, seconds, cause):
    options = [*porters(rig)[:3], command, f"--world-timeout={seconds}", "--teacher=script"]
    assert cause in rig.run("sim", *options, status=1)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_stuck_world_and_its_children_end_with_tutela(rig, ending):
    changes = """
    def step(self, _):
        child = subprocess.Popen(["tail", "-f", "/dev/null"])
        Path("written").write_text(f"{os.getpid()} {child.pid}")
        Path("written").rename("pids")
        signal.pause()
    """
    options = [*porters(rig, changes), "--teacher=script", "--world-timeout=1000"]
    sim = rig.spawn(rig.binary, "sim", *options)
    until(lambda: sim.check_running() or (rig.folder / "pids").exists())
    pids = [int(pid) for pid in (rig.folder / "pids").read_text().split()]
    assert not any(map(has_ended, pids))
    sim.popen.send_signal(ending)
    sim.popen.wait(PATIENCE)
    until(lambda: all(map(has_ended, pids)))


def test_a_fleet_that_cannot_fit_is_refused_with_the_estimate(rig):
    error = rig.run("sim", "ball-sorting", "--robots=4000000000", status=2)
    assert "need about 8.00 TB" in error
    assert not (rig.folder / ".tutela").exists()


def test_the_address_space_limit_counts(rig):
    command = f"ulimit -v 1000000; exec {shlex.quote(str(rig.binary))} sim driving --robots=600000"
    sim = rig.spawn("sh", "-c", command)
    assert sim.popen.wait(PATIENCE) == 2
    assert "1.20 GB" in sim.log
    assert "ulimit -v" in sim.log


def test_the_benchmark_runs(rig):
    bench = rig.spawn(sys.executable, ROOT / "benches/world.py", "--robots=50", stdout=-1)
    table = bench.popen.communicate()[0].decode()
    assert bench.popen.returncode == 0, bench.log
    assert "| Bare lines |" in table
