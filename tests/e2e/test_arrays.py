"""Scans and vectors, on their way from a robot to the hub's disk and back."""

import array
import json
import math

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

import tutela
from harness import until
from test_worlds import lessons, porters, scripted
from tutela.gymnasium import Adapter

TASK = """
name = "arrays"
[roles.rover]
actions = ["stop", "go", "turn"]
while_waiting = "stop"
[roles.rover.observes]
scan = { type = "scan", beams = 8, from_deg = -35, to_deg = 35, unit = "m", tolerance = 0.05 }
loaded = "bool"
look = { type = "vector", length = 3 }
"""
SEEN = {"scan": [0.1, "inf", None, 2, 2, 2, 2, 2], "loaded": True, "look": [0.5, -1, 3]}


def test_a_question_shows_its_arrays_and_the_lesson_outlives_hub_and_agent(rig):
    hub = rig.hub(TASK)
    agent = rig.agent(hub)
    agent.expect({"reason": "new"}, SEEN)
    question = hub.question()
    assert question.state == SEEN
    hub.teacher.answer(question, "go")
    when = [{"feature": "scan", "degrees": [0, 35], "below": 1}]
    hub.teacher.rules.add(tutela.Rule(when, "turn"))
    blocked = {**SEEN, "scan": [2, 2, 2, 2, 2, 0.5, 0.5, 2]}
    agent.expect({"do": "turn"}, blocked)

    hub.restart()
    assert [lesson.state for lesson in hub.teacher.lessons()] == [SEEN]
    assert [listed.rule.when for listed in hub.teacher.rules.live()] == [when]
    hub.kill()
    agent.kill()
    agent.start()
    agent.expect({"do": "turn"}, blocked)


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_lesson_files_carry_arrays(rig, format):
    states = [SEEN, {**SEEN, "scan": None}, {**SEEN, "look": None}]
    first, second = rig.hub(TASK).teacher, rig.hub(TASK).teacher
    for state in states:
        first.teach(state, "go")
    second.import_lessons(first.export_lessons(format))
    assert [lesson.state for lesson in second.lessons()] == states


def test_python_sends_any_kind_of_array_and_names_one_that_does_not_fit(rig):
    hub = rig.hub(TASK)
    scan = np.array([0.125, math.inf, math.nan, 2, 2, 2, 2, 2], dtype=np.float32)
    hub.teacher.teach({**SEEN, "scan": scan}, "go")
    with tutela.Agent(hub.url, hub.add_token("r"), rig.path("r")) as agent:
        robot = agent.robot("r")
        until(lambda: robot.decide({**SEEN, "scan": scan}).acting)
        masked = np.ma.masked_invalid(np.where(np.isinf(scan), 99, scan))
        for same in [list(scan), tuple(scan.tolist()), array.array("f", scan), masked]:
            assert robot.decide({**SEEN, "scan": same}).action == "go"
        with pytest.raises(tutela.Refused, match=r"`scan`: expected an array of 8 .* array of 7"):
            robot.decide({**SEEN, "scan": scan[1:]})
        with pytest.raises(TypeError, match=r"`look`.* shape \(1, 3\)"):
            robot.decide({**SEEN, "look": np.ones((1, 3))})
        with pytest.raises(TypeError, match=r"`look`.* holds numbers"):
            robot.decide({**SEEN, "look": [1, 2, "three"]})


def test_a_users_world_gives_each_robot_a_row(rig):
    task = TASK.replace("rover", "porter").replace('"go"', '"open"')
    observe = """
    def observe(self):
        scan = np.arange(24).reshape(3, 8)
        return {"porter": Batch({"scan": scan%s, "loaded": [0, 1, 0], "look": [1, 2, 3]})}
    """
    scripted(rig, *porters(rig, observe % "", task), "--steps=1", "--data=kept")
    states = sorted((it["state"] for it in lessons(rig, "kept")), key=lambda it: it["scan"])
    assert states == [
        {"scan": list(range(8 * row, 8 * row + 8)), "loaded": row == 1, "look": [1, 2, 3]}
        for row in range(3)
    ]
    error = rig.run("sim", "--teacher=script", *porters(rig, observe % ".T", task), status=1)
    assert "feature `scan`: expected shape (3, 8)" in error


class Corridor(gymnasium.Env):
    """One side or the other has a wall close by."""

    observation_space = spaces.Dict(
        {
            "lidar": spaces.Box(0, 5, (40,)),
            "look": spaces.Box(-1, 1, (2, 3)),
            "n": spaces.Discrete(2),
        }
    )
    action_space = spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.observe(), {}

    def observe(self):
        self.side = int(self.np_random.integers(2))
        lidar = np.roll(np.repeat(np.float32([1, 4]), 20), 20 * self.side)
        return {"lidar": lidar, "look": np.ones((2, 3), np.float32), "n": 1}

    def step(self, action):
        reward = float(action == self.side)
        return self.observe(), reward, False, False, {}


@pytest.mark.usefixtures("environment")
def test_an_adapter_makes_one_feature_of_each_array(tmp_path):
    def teacher(observation):
        assert Corridor.observation_space.contains(observation)
        return int(observation["lidar"][0] > 2)

    arrays = {"lidar": {"type": "scan", "from_deg": -90, "to_deg": 90}, "look": "vector"}
    with Adapter(Corridor(), arrays=arrays, data=tmp_path) as adapter:
        lidar, look, _ = adapter.hub.teacher.task()["roles"]["robot"]["features"]
        assert (lidar["beams"], lidar["max"], lidar["to_deg"], look["length"]) == (40, 5, 90, 6)
        adapter.teach(teacher, episodes=1, steps=20)
        assert adapter.run([1], steps=10)[0].reward == 10
    with pytest.raises(ValueError, match="there is no Box `lidr`"):
        Adapter(Corridor(), arrays={"lidr": "scan"}, data=tmp_path)


def test_rovers_are_taught_to_reach_flags_and_a_seed_repeats(rig):
    options = ["sim", "rovers", "--teacher=script", "--json", "--steps=300"]
    first, again = ({**json.loads(rig.run(*options)), "seconds": 0} for _ in range(2))
    assert first == again
    assert first["rovers"]["flags"] >= 8
    assert first["lessons"] < first["decisions"] / 2
    assert first["wrong"] < 0.05 * first["decisions"]


def test_the_manuals_rules_drive_the_rovers_with_no_question(rig):
    def wedge(degrees, **bound):
        return {"feature": "scan", "degrees": degrees, **bound}

    ahead, left, right = [-35, 35], [35, 90], [-90, -35]
    rules = [
        ([wedge(ahead, below=0.55)], "spin"),
        ([wedge(left, below=0.4)], "veer_right"),
        ([wedge(right, below=0.4)], "veer_left"),
        ([{"feature": "flag", "from": 20}, wedge(left, **{"from": 0.7})], "veer_left"),
        ([{"feature": "flag", "below": -20}, wedge(right, **{"from": 0.7})], "veer_right"),
        ([], "forward"),
    ]
    hub = rig.hub(rig.run("init", "--world", "rovers"))
    for when, action in rules:
        hub.teacher.rules.add(tutela.Rule(when, action))
    hub.kill()
    summary = scripted(rig, "rovers", "--steps=300", "--data", hub.data)
    assert summary["wrong"] == 0
    assert summary["rovers"]["flags"] >= 8
    assert summary["rovers"]["bumps"] == 0
    hub.start()
    taught = hub.teacher.request("GET", "/api/lessons")["lessons"]
    assert all("chose" in lesson for lesson in taught), "only checks were answered"
