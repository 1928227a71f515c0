"""A hub, three NATS nodes, two relays and two simulation hosts, of which one at a time fails."""

import json

import pytest

from bus import Cluster, Relay, Simulation
from harness import ROOT, until
from test_ball_sorting import Cell, script

TASK = (ROOT / "crates/worlds/src/ball_sorting/shared.toml").read_text()
SIMULATED = 20


class Fleet:
    """All those processes, and a cell of two agents that each know both relays."""

    def __init__(self, rig):
        self.cluster = cluster = Cluster(rig)
        self.relays = [Relay(rig, cluster.options("relay")) for _ in range(2)]
        options = [*cluster.options("sim"), "--robots", SIMULATED, "--speed", 3]
        self.simulations = [Simulation(rig, options) for _ in range(2)]
        self.hub = hub = rig.hub(TASK, options=cluster.options("hub"))
        urls = [relay.await_hub().url for relay in self.relays]
        self.agents = {
            role: rig.agent(hub, url=",".join(order), token=hub.add_token(role))
            for role, order in [("a", urls), ("b", urls[::-1])]
        }
        self.cell, self.acknowledged = Cell(self.agents), []

    def teach(self, lessons):
        """Answers until there are this many lessons, and every robot has them all."""

        def answer():
            self.cell.tick(feed=True)
            # A null is a teammate out of reach for the moment, which is no new situation.
            questions = [q for q in self.hub.waiting_questions() if None not in q.state.values()]
            if questions and len(self.acknowledged) < lessons:
                self.hub.teacher.answer(questions[0], script(questions[0]))
                self.acknowledged.append((questions[0].role, questions[0].state))
                self.settle()
            return len(self.acknowledged) == lessons

        until(answer, f"{lessons} lessons")

    def settle(self, robots=2):
        """Waits until so many robots, or more, report the newest lesson."""

        def have_it():
            self.cell.tick(feed=True)
            revision = self.hub.teacher.status()["revision"]
            listed = [robot for robot in self.hub.teacher.robots() if robot["status"] != "offline"]
            return len(listed) >= robots and all(robot["revision"] == revision for robot in listed)

        until(have_it, f"{robots} robots have the log")

    def sort(self, balls):
        goal = self.cell.sorted + balls
        until(lambda: self.cell.tick(feed=True) or self.cell.sorted >= goal, "balls are sorted")

    def finish(self):
        """Checks that no lesson was lost or needless, and that no robot did wrong."""
        self.settle(2 + 2 * SIMULATED)
        self.sort(30)
        live = [(lesson.role, lesson.state) for lesson in self.hub.teacher.lessons()]
        assert live == self.acknowledged
        assert [sum(role == each for role, _ in live) for each in "ab"] == [8, 8]
        assert all(None in question.state.values() for question in self.hub.waiting_questions())
        assert self.cell.missorted == 0
        for simulation in self.simulations:
            assert simulation.process.stop() == 0
            summary = json.load(simulation.process.popen.stdout)
            assert (summary["lessons_live"], summary["wrong"]) == (16, 0)
            assert summary["balls"]["missorted"] == 0
            assert summary["decisions"] > 0


@pytest.mark.slow
def test_sixteen_lessons_teach_all_while_each_process_is_killed_in_turn(rig):
    fleet = Fleet(rig)
    fleet.teach(2)
    fleet.hub.kill()
    fleet.hub.start()
    for victim in [*fleet.cluster.nodes, *fleet.relays, *fleet.simulations]:
        fleet.settle(2 + 2 * SIMULATED)
        victim.kill()
        fleet.teach(len(fleet.acknowledged) + 1)
        fleet.settle(2 + SIMULATED * (1 if victim in fleet.simulations else 2))
        victim.start()
    fleet.teach(16)

    fleet.hub.kill()
    state = {"red": False, "yellow": False, "blue": False, "empty": True}
    until(lambda: not fleet.agents["a"].say(robot="a", alive=True, state=state)["connected"])
    fleet.sort(30)
    fleet.hub.start()
    fleet.finish()


def test_teaching_goes_on_past_a_frozen_relay_and_a_frozen_node(rig):
    fleet = Fleet(rig)
    fleet.teach(4)
    for frozen, lessons in [(fleet.relays[0], 10), (fleet.cluster.nodes[0], 16)]:
        with frozen.process.frozen():
            fleet.teach(lessons)
            fleet.settle(2 + 2 * SIMULATED)
    fleet.finish()
