"""Pairs of sweepers that share a charger, all moved at once with NumPy.

tutela sim --task sweepers.toml --world-command "python sweepers.py" --robots 10000
"""

from collections.abc import Mapping

import numpy as np

from tutela.world import Actions, Batch, Question, Robots, Setup, World, serve

CLEAN = 0
FULL, LOW = 40, 8
CHARGE_TICKS = 6


class Sweepers(World):
    tick_ms = 200

    def __init__(self, setup: Setup) -> None:
        self.count = setup.robots or 2
        self.team = np.arange(self.count) // 2
        self.robots = {"sweeper": Robots(self.count, teams=self.team)}
        self.rng = np.random.default_rng(setup.seed)
        self.battery = self.rng.integers(1, FULL, self.count)
        self.floor = self.rng.integers(0, 3, self.count)
        # The ticks until each robot, and each team's charger, is free again.
        self.busy = np.zeros(self.count, dtype=int)
        self.charger = np.zeros(self.team[-1] + 1, dtype=int)
        self.swept = 0

    def observe(self) -> Mapping[str, Batch]:
        gauge_fails = self.rng.random(self.count) < 0.02
        batch = Batch(
            {"low": np.where(gauge_fails, np.nan, self.battery <= LOW), "floor": self.floor},
            allowed={"charge": self.charger[self.team] == 0},
            busy=self.busy > 0,
        )
        return {"sweeper": batch}

    def step(self, actions: Mapping[str, Actions]) -> None:
        do = actions["sweeper"]
        moving, sweeping, charging = do["move"], do["sweep"], do["charge"]
        self.swept += int(np.sum(sweeping & (self.floor != CLEAN)))
        self.busy[sweeping] = 2 * self.floor[sweeping]
        self.floor[sweeping] = CLEAN
        self.floor[moving] = self.rng.integers(0, 3, int(moving.sum()))
        self.battery -= moving | sweeping

        # Where both of a team reach for the charger, the first gets it.
        teams, first = np.unique(self.team[charging], return_index=True)
        docked = np.flatnonzero(charging)[first]
        self.battery[docked] = FULL
        self.busy[docked] = self.charger[teams] = CHARGE_TICKS

        self.busy -= self.busy > 0
        self.charger -= self.charger > 0

    def teach(self, question: Question) -> str:
        low, floor = question.state["low"], question.state["floor"]
        if low is None:
            return "wait"
        if low:
            return "charge" if "charge" in question.allowed else "wait"
        if floor == "clean" or (floor == "muddy" and question.state["teammate_low"]):
            return "move"
        return "sweep"

    def counts(self) -> Mapping[str, int]:
        return {"swept": self.swept, "flat": int(np.sum(self.battery < 0))}


if __name__ == "__main__":
    serve(Sweepers)
