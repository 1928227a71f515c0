"""How four lidar robots do under each way of teaching, and then alone. The world never waits."""

import argparse
import statistics
import time
from collections.abc import Callable
from dataclasses import astuple, dataclass
from itertools import product

import lidar_world
from hub import serving
from lidar_world import ROBOTS, STEP_S, World, right_action
from person import Person

import tutela

ALONE_MINUTES = 3


@dataclass(frozen=True)
class Period:
    """How the fleet did for some minutes."""

    waiting_percent: float
    goals_a_minute: float
    crashes: int


class Fleet:
    """The world's robots, which decide through one agent."""

    def __init__(self, teacher: tutela.Teacher, agent: tutela.Agent, seed: int) -> None:
        self.teacher = teacher
        self.seed = seed
        self.world = World(seed)
        self.robots = [agent.robot(f"r{number}") for number in range(ROBOTS)]

    def run(self, minutes: int, person: Person | None = None, revision: int = 0) -> Period:
        world = self.world
        goals, crashes, waits = world.goals, world.crashes, 0
        for _ in range(steps(minutes)):
            revision = person.revision if person else revision
            states = zip(self.robots, world.states(), strict=True)
            decisions = [decide(robot, state, revision) for robot, state in states]
            waits += sum(decision.status == "waiting" for decision in decisions)
            if person:
                person.attend(world.now_s)
            world.step([decision.action for decision in decisions])
        waiting = 100 * waits / steps(minutes) / ROBOTS
        return Period(waiting, (world.goals - goals) / minutes, world.crashes - crashes)


def steps(minutes: int) -> int:
    return round(60 * minutes / STEP_S)


def decide(robot: tutela.Robot, state: dict[str, float], revision: int) -> tutela.Decision:
    """Waits for the fit, which would take no time to speak of if the world ran in real time."""
    while (decision := robot.decide(state)).revision < revision:
        time.sleep(0.002)
    return decision


def answer(fleet: Fleet, *, says_either: bool) -> Period:
    person = Person(fleet.teacher, lidar_world.options, fleet.seed, says_either=says_either)
    fleet.run(10, person)
    return fleet.run(5, person)


def write_rules(fleet: Fleet) -> Period:
    person = Person(
        fleet.teacher, lidar_world.options, fleet.seed, says_either=True, rules=lidar_world.RULES
    )
    return fleet.run(5, person)


def demonstrate(fleet: Fleet) -> Period:
    world, minutes = fleet.world, 2
    for robot in fleet.robots:
        robot.alive()
    while len(list(fleet.teacher.robots())) < ROBOTS:
        time.sleep(0.01)
    for robot in fleet.robots:
        fleet.teacher.demonstrate(robot.name)
    for _ in range(steps(minutes)):
        states = world.states()
        actions = [right_action(state) for state in states]
        for robot, state, action in zip(fleet.robots, states, actions, strict=True):
            robot.decide(state, did=action)
        world.step(actions)
    for robot in fleet.robots:
        fleet.teacher.end_demonstration(robot.name)
    return Period(0, world.goals / minutes, world.crashes)


WAYS: dict[str, Callable[[Fleet], Period]] = {
    "one-action": lambda fleet: answer(fleet, says_either=False),
    "either": lambda fleet: answer(fleet, says_either=True),
    "rules": write_rules,
    "demonstration": demonstrate,
}


def measure(way: str, seed: int) -> list[float]:
    with (
        serving(lidar_world.TASK) as hub,
        tutela.Agent(hub.url, hub.token, hub.data.parent / "agent", timeout=60) as agent,
    ):
        fleet = Fleet(hub.teacher, agent, seed)
        taught = WAYS[way](fleet)
        lessons = sum(role["lessons"] for role in hub.teacher.status()["roles"].values())
        alone = fleet.run(ALONE_MINUTES, revision=hub.teacher.close_calls(guess=True))
    return [lessons, *astuple(taught), *astuple(alone)]


def teachers_goals_a_minute(seed: int) -> float:
    world, minutes = World(seed), 5
    for _ in range(steps(minutes)):
        world.step([right_action(state) for state in world.states()])
    return world.goals / minutes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    seeds = range(1, arguments.seeds + 1)
    goals = statistics.median(map(teachers_goals_a_minute, seeds))
    print(f"Medians of {len(seeds)} seeds. The teacher's rules reach {goals:.1f} goals a minute.\n")
    columns = product(["Last minutes of teaching", "Alone"], ["waiting, %", "goals", "crashes"])
    print("| Way | Lessons |", " | ".join(map(": ".join, columns)), "|")
    print("|---" * 8 + "|")
    for way in arguments.ways:
        figures = zip(*(measure(way, seed) for seed in seeds), strict=True)
        medians = (f"{statistics.median(column):.4g}" for column in figures)
        print(f"| {way} | {' | '.join(medians)} |", flush=True)


if __name__ == "__main__":
    main()
