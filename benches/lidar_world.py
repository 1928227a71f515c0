"""Four lidar robots that seek goals among pillars and each other, in ir-sim."""

import itertools
import json
import math
import random
import tempfile
from collections.abc import Mapping, Sequence
from typing import Any

import irsim
import numpy as np

STEP_S = 0.25
ROBOTS = 4
SIDE_M = 12
RANGE_M = 4
BEAMS = 120
PILLARS = [
    (2.6, 3.4),
    (5.4, 2.7),
    (9.1, 2.9),
    (3.1, 6.9),
    (6.3, 5.7),
    (9.2, 6.8),
    (4.9, 9.1),
    (8.1, 9.5),
]
WEDGES = {
    "right": slice(0, 20),
    "front_right": slice(20, 42),
    "front": slice(42, 78),
    "front_left": slice(78, 100),
    "left": slice(100, 120),
}
COMMANDS = {
    "stop": (0.0, 0.0),
    "forward": (0.6, 0.0),
    "veer_left": (0.25, 0.9),
    "veer_right": (0.25, -0.9),
    "spin": (0.0, 1.2),
}
"""Each action's speed in m/s, and its rate of turn in rad/s."""

TASK = f"""
name = "lidar"
silent_after_ms = 10000
[roles.rover]
actions = {json.dumps(list(COMMANDS))}
while_waiting = "stop"
[roles.rover.observes]
bearing = {{ type = "number", min = -3.15, max = 3.15, tolerance = 0.02 }}
""" + "".join(
    f'{name} = {{ type = "number", min = 0, max = {RANGE_M}, tolerance = 0.05 }}\n'
    for name in WEDGES
)


def _rule(action: str, *, below: Mapping[str, float], **least: float) -> dict[str, Any]:
    when = [{"feature": name, "below": bound} for name, bound in below.items()]
    when += [{"feature": name, "from": bound} for name, bound in least.items()]
    return {"when": when, "action": action}


RULES = [
    _rule("spin", below={"front": 0.65}),
    _rule("spin", below={"front_left": 0.38}),
    _rule("spin", below={"front_right": 0.38}),
    _rule("veer_right", below={"front_left": 0.55}),
    _rule("veer_left", below={"front_right": 0.55}),
    _rule("veer_left", below={}, bearing=0.3, front_left=0.75, left=0.75),
    _rule("veer_right", below={"bearing": -0.3}, front_right=0.75, right=0.75),
    _rule("forward", below={}),
]
"""All that the teacher knows. The first rule that holds decides."""


def right_action(state: Mapping[str, float]) -> str:
    def holds(condition: Mapping[str, Any]) -> bool:
        value = state[condition["feature"]]
        return bool(condition.get("from", -math.inf) <= value < condition.get("below", math.inf))

    return str(next(rule["action"] for rule in RULES if all(map(holds, rule["when"]))))


def options(state: Mapping[str, float]) -> list[str]:
    """The right actions if distances were up to 8 cm off, and the bearing up to 0.12 rad."""
    return [
        right_action(
            {name: state[name] + metres for name in WEDGES}
            | {"bearing": state["bearing"] + radians}
        )
        for metres, radians in itertools.product([-0.08, 0, 0.08], [-0.12, 0, 0.12])
    ]


class World:
    """A robot that reaches its goal gets another. One that crashes is put down elsewhere."""

    def __init__(self, seed: int) -> None:
        self.goals = 0
        self.crashes = 0
        self._rng = random.Random(seed)
        with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
            json.dump(_layout(), file)
            file.flush()
            self._sim = irsim.make(
                file.name, display=False, disable_all_plot=True, log_level="CRITICAL", seed=seed
            )
        self._bodies = self._sim.robot_list
        self._targets = [self._free_place() for _ in self._bodies]
        # The lidars read nothing before the first step.
        self.step(["stop"] * ROBOTS)

    @property
    def now_s(self) -> float:
        return float(self._sim.time)

    def states(self) -> list[dict[str, float]]:
        """For each robot, the nearest reading in each wedge, and the bearing of its goal."""
        states = []
        for body, (target_x, target_y) in zip(self._bodies, self._targets, strict=True):
            x, y, heading = body.state[:3, 0]
            ranges = body.get_lidar_scan()["ranges"]
            state = {name: min(ranges[beams]) for name, beams in WEDGES.items()}
            turn = math.atan2(target_y - y, target_x - x) - heading
            state["bearing"] = math.remainder(turn, math.tau)
            states.append({name: round(float(value), 3) for name, value in state.items()})
        return states

    def step(self, actions: Sequence[str]) -> None:
        commands = [np.reshape(COMMANDS[action], (2, 1)) for action in actions]
        self._sim.step(commands, action_id=[body.id for body in self._bodies])
        for number, body in enumerate(self._bodies):
            if body.collision:
                self.crashes += 1
                body.set_state([*self._free_place(), self._rng.uniform(-math.pi, math.pi)])
                body.collision_flag = False
            elif math.dist(body.state[:2, 0], self._targets[number]) < 0.5:
                self.goals += 1
                self._targets[number] = self._free_place()

    def _free_place(self) -> tuple[float, float]:
        taken = PILLARS + [tuple(body.state[:2, 0]) for body in self._bodies]
        while True:
            place = self._rng.uniform(1, SIDE_M - 1), self._rng.uniform(1, SIDE_M - 1)
            if min(math.dist(place, other) for other in taken) > 1:
                return place


def _layout() -> dict[str, Any]:
    lidar = {"name": "lidar2d", "number": BEAMS, "angle_range": math.pi, "range_max": RANGE_M}
    robots = {
        "number": ROBOTS,
        "distribution": {"name": "circle", "center": [SIDE_M / 2] * 2, "radius": 5.5},
        "shape": {"name": "circle", "radius": 0.2},
        "kinematics": {"name": "diff"},
        "vel_min": [-1, -2],
        "vel_max": [1, 2],
        "sensors": [lidar | {"noise": True, "std": 0.02}],
    }
    pillar = {"shape": {"name": "circle", "radius": 0.5}}
    return {
        "world": {
            "width": SIDE_M,
            "height": SIDE_M,
            "step_time": STEP_S,
            "collision_mode": "unobstructed",
        },
        "robot": [robots],
        "obstacle": [pillar | {"state": [x, y, 0]} for x, y in PILLARS],
    }
