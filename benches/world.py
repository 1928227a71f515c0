"""Times a tick of 10,000 robots in a Python world, beside 10,000 single lines through the agent.

TUTELA_BIN=target/release/tutela PYTHONPATH=crates/tutela/python python benches/world.py
"""

import argparse
import itertools
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

import tutela
from tutela.world import Actions, Batch, Question, Setup, World, serve

FEATURES = ["a", "b", "c", "d"]
STATES = [dict(zip(FEATURES, it, strict=True)) for it in itertools.product([False, True], repeat=4)]
TASK = """
name = "bench"
silent_after_ms = 600000

[roles.robot]
actions = ["wait", "left", "right"]
while_waiting = "wait"
observes = { a = "bool", b = "bool", c = "bool", d = "bool" }
"""


def right_action(state: Mapping[str, Any]) -> str:
    return "left" if state["a"] else "right"


class Coins(World):
    """Every robot decides in every tick, in a random state. It times its own whole ticks."""

    def __init__(self, setup: Setup) -> None:
        self.count = setup.robots or 1
        self.robots = {"robot": self.count}
        self.rng = np.random.default_rng(setup.seed)
        self.times: list[int] = []

    def observe(self) -> Mapping[str, Batch]:
        return {"robot": Batch({name: self.rng.random(self.count) < 0.5 for name in FEATURES})}

    def step(self, actions: Mapping[str, Actions]) -> None:
        assert actions["robot"].acting.all()
        self.times.append(time.perf_counter_ns())

    def teach(self, question: Question) -> str:
        return right_action(question.state)

    def counts(self) -> Mapping[str, int]:
        return {"tick_ns": int(np.median(np.diff(self.times)))} if len(self.times) > 1 else {}


def tick_seconds(task: Path, robots: int) -> float:
    world = shlex.join([sys.executable, __file__, "--as-world"])
    options = f"--teacher script --robots {robots} --steps 200 --json".split()
    options += [f"--task={task}", f"--world-command={world}"]
    command = [str(tutela.find_binary()), "sim", *options]
    return float(json.loads(subprocess.check_output(command))["world"]["tick_ns"]) / 1e9


def round_seconds(decide: Callable[[int], bool], robots: int) -> float:
    """The median time for each robot to decide once, after a round in which they join."""
    rounds = []
    for _ in range(6):
        started = time.perf_counter()
        assert all(map(decide, range(robots))), "a robot did not act"
        rounds.append(time.perf_counter() - started)
    return statistics.median(rounds[1:])


def bare_seconds(hub: tutela.Hub, data: Path, count: int) -> float:
    """The least that lines can cost: they are encoded beforehand, and no reply is parsed."""
    objects = ({"robot": f"bare-{at}", "state": STATES[at % 16]} for at in range(count))
    lines = [json.dumps(it).encode() + b"\n" for it in objects]
    command = [str(tutela.find_binary()), "agent", "--hub", hub.url, "--data", str(data)]
    env = {**os.environ, "TUTELA_TOKEN": hub.token, "TUTELA_LOG": "warn"}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env) as agent:

        def decide(at: int) -> bool:
            assert agent.stdin and agent.stdout
            os.write(agent.stdin.fileno(), lines[at])
            return b'"acting"' in agent.stdout.readline()

        return round_seconds(decide, count)


def client_seconds(hub: tutela.Hub, data: Path, count: int) -> float:
    with tutela.Agent(hub.url, hub.token, data) as agent:
        robots = [agent.robot(f"client-{at}") for at in range(count)]
        return round_seconds(
            lambda at: robots[at].decide(STATES[at % 16]).status == "acting", count
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robots", type=int, default=10_000)
    parser.add_argument("--as-world", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.as_world:
        serve(Coins)
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        task = folder / "task.toml"
        task.write_text(TASK)
        tick = tick_seconds(task, args.robots)
        with tutela.Hub(task, folder / "hub") as hub:
            for state in STATES:
                hub.teacher.teach(state, right_action(state))
            bare = bare_seconds(hub, folder / "bare", args.robots)
            client = client_seconds(hub, folder / "client", args.robots)
    print(f"| One decision each for {args.robots:,} robots | ms | Ticks |\n|---|---|---|")
    rows = {"A world's tick": tick, "Bare lines": bare, "Lines from `tutela.Agent`": client}
    for what, seconds in rows.items():
        print(f"| {what} | {seconds * 1000:.1f} | {seconds / tick:.1f} |")


if __name__ == "__main__":
    main()
