"""The paper's ball sorting as three processes, with the world outside them all."""

import random
import time

import pytest

from harness import ROOT, until
from network import namespaces

COLOURS = ["red", "yellow", "blue"]
OWN = {"a": "red", "b": "blue"}
OTHER = {"a": "b", "b": "a"}
CASES = pytest.mark.parametrize(("communication", "lessons"), [("shared", 16), ("active", 32)])


def task(communication):
    text = (ROOT / f"crates/worlds/src/ball_sorting/{communication}.toml").read_text()
    # On a busy machine the world itself may stall, which is not what is under test here.
    return f"silent_after_ms = 60000\n{text}"


def script(question):
    state = question.state
    if state.get("sent_empty", state["empty"]) != state["empty"]:
        return "update_queue_status"
    if state["empty"]:
        return "wait"
    if state[OWN[question.role]]:
        return "sort_left"
    return "sort_right" if state["yellow"] and not state["teammate_empty"] else "pass"


class Cell:
    """Two ramps, fed in bursts and droughts. Handling a ball takes three ticks."""

    def __init__(self, agents):
        self.agents, self.dice = agents, random.Random(1)
        self.ramps = {"a": ["red"], "b": ["yellow", "blue", "red"]}
        self.busy, self.held = {"a": 0, "b": 0}, {}
        self.in_burst = {"a": False, "b": False}
        self.fed, self.sorted, self.missorted, self.is_waiting = 4, 0, 0, False

    @property
    def balls(self):
        return self.fed - self.sorted - self.missorted

    def tick(self, *, feed):
        self.is_waiting = False
        for role in "ab":
            self.busy[role] = max(0, self.busy[role] - 1)
            if self.busy[role] == 1:
                self.release(role, *self.held.pop(role))
            elif self.busy[role] == 0:
                self.decide(role)
            self.in_burst[role] ^= self.dice.random() < (0.3 if self.in_burst[role] else 0.08)
            if feed and self.in_burst[role] and self.balls < 8:
                self.ramps[role].append(self.dice.choice(COLOURS))
                self.fed += 1
        # The length of a tick, in which news can cross between the agents.
        time.sleep(0.002)

    def decide(self, role):
        ramp = self.ramps[role]
        state = {colour: ramp[:1] == [colour] for colour in COLOURS} | {"empty": not ramp}
        reply = self.agents[role].decide(state, robot=role, role=role, team="cell")
        self.is_waiting |= reply["status"] == "waiting"
        if reply["do"] != "wait":
            self.held[role], self.busy[role] = (ramp.pop(0), reply["do"]), 3

    def release(self, role, ball, action):
        if action == "pass":
            self.ramps[OTHER[role]].append(ball)
        elif ball == (OWN[role] if action == "sort_left" else "yellow"):
            self.sorted += 1
        else:
            self.missorted += 1


def teach_and_sort(hub, agents, lessons):
    cell, taught = Cell(agents), 0

    def hear_each_other():
        cell.tick(feed=False)
        questions = hub.waiting_questions()
        return [None in question.state.values() for question in questions] == [False, False]

    until(hear_each_other)
    for _ in range(20_000):
        cell.tick(feed=True)
        if cell.is_waiting:
            taught += hub.teacher.answer_with(script)
        if taught >= lessons:
            break
    # From here on nobody teaches.
    fed = cell.fed
    for _ in range(20_000):
        cell.tick(feed=cell.fed < fed + 60)
        if cell.fed >= fed + 60 and cell.balls == 0:
            break

    live = list(hub.teacher.lessons())
    assert [sum(lesson.role == role for lesson in live) for role in "ab"] == [lessons // 2] * 2
    assert not any(None in lesson.state.values() for lesson in live)
    assert cell.fed >= fed + 60
    assert (cell.sorted, cell.missorted) == (cell.fed, 0)


@CASES
def test_each_situation_takes_one_lesson_over_loopback(rig, communication, lessons):
    hub = rig.hub(task(communication))
    agents = {role: rig.agent(hub, token=hub.add_token(role)) for role in "ab"}
    teach_and_sort(hub, agents, lessons)


@CASES
def test_each_situation_takes_one_lesson_over_tls_between_hosts(rig, communication, lessons):
    with namespaces(3) as (centre, *robots):
        hub = rig.hub(task(communication), listen=f"{centre.address}:0", prefix=centre.prefix)
        assert hub.url.startswith(f"https://{centre.address}:")
        agents = {
            role: rig.agent(hub, token=hub.add_token(role), prefix=host.prefix)
            for role, host in zip("ab", robots, strict=True)
        }
        centre.call(lambda: teach_and_sort(hub, agents, lessons))
