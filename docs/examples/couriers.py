"""Couriers on a ring road. Their teacher always goes clockwise, and practice finds shorter ways.

tutela sim --task couriers.toml --world-command "python couriers.py" --teacher script
"""

from collections.abc import Mapping

import numpy as np

from tutela.world import Actions, Batch, Phase, Question, Setup, World, serve

STOPS = 8


class Couriers(World):
    phases = (Phase("perform", 20), Phase("practise", 200), Phase("perform", 20))

    def __init__(self, setup: Setup) -> None:
        count = setup.robots or 10
        self.robots = {"courier": count}
        self.rng = np.random.default_rng(setup.seed)
        self.stop = self.rng.integers(1, STOPS, count)

    def observe(self) -> Mapping[str, Batch]:
        arrived = self.stop == 0
        return {"courier": Batch({"stop": self.stop}, reward=10 * arrived, terminated=arrived)}

    def step(self, actions: Mapping[str, Actions]) -> None:
        does = actions["courier"]
        self.stop = (self.stop + does["clockwise"] - does["anticlockwise"]) % STOPS
        self.stop[does.restart] = self.rng.integers(1, STOPS, does.restart.sum())

    def teach(self, question: Question) -> str:
        return "clockwise"


serve(Couriers)
