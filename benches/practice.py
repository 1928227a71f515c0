"""What the history of practice costs: a trial's bytes, an undo, and a slow disk on a robot.

TUTELA_BIN=target/release/tutela PYTHONPATH=crates/tutela/python python benches/practice.py
"""

import argparse
import json
import random
import statistics
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import psutil
from agent import echo
from rules import milliseconds

import tutela

TASK = """
name = "bench"
silent_after_ms = 600000
[roles.walker]
actions = ["stop", "left", "right"]
while_waiting = "stop"
learner = "q"
observes.x = {{ type = "choice", values = {cells} }}
observes.y = {{ type = "choice", values = {cells} }}
"""


class Walker:
    """One robot that practises on a square grid, with a hub and an agent of its own."""

    def __init__(self, stack: ExitStack, folder: Path, side: int, **agent_env: str) -> None:
        cells = [f"c{number}" for number in range(side)]
        self.states = [{"x": x, "y": y} for x in cells for y in cells]
        self.rng = random.Random(1)
        self.trials = 0
        folder.mkdir()
        (folder / "task.toml").write_text(TASK.format(cells=cells))
        self.hub = stack.enter_context(tutela.Hub(folder / "task.toml", folder / "hub"))
        self.hub.teacher.stage("walker", "practise")
        command = [str(tutela.find_binary()), "agent", "--data", str(folder / "agent")]
        access = {"TUTELA_HUB": self.hub.url, "TUTELA_TOKEN": self.hub.token}
        self.agent = stack.enter_context(echo(*command, **access, **agent_env))
        while self.step(self.states[0]) and not self.is_acting():
            time.sleep(0.05)

    def step(self, state: dict[str, str], **more: object) -> float:
        """The round trip, in milliseconds."""
        line = {"robot": "r1", "state": state, "reward": self.rng.uniform(-1, 1), **more}
        return self.agent.trip(json.dumps(line).encode() + b"\n") / 1000

    def is_acting(self) -> bool:
        return bool(json.loads(self.agent.reply)["status"] == "acting")

    def trial(self, states: list[dict[str, str]]) -> float:
        """The round trip of the line that ends it, in milliseconds."""
        for state in states:
            self.step(state)
        self.trials += 1
        return self.step(states[-1], end="terminated")

    def practise(self, trials: int, steps: int) -> None:
        """It lets the hub keep up, so that every trial is recorded."""
        for number in range(trials):
            self.trial(self.rng.choices(self.states, k=steps))
            if number % 100 == 99 or number == trials - 1:
                while self.recorded() < self.trials:
                    time.sleep(0.01)

    def recorded(self) -> int:
        newest = self.get("trials", order="newest", limit=1, q="false")["trials"]
        return int(newest[0]["number"]) if newest else 0

    def get(self, path: str, **query: Any) -> Any:
        return self.hub.teacher.request("GET", f"/api/{path}", **query)


def bytes_in_format_1(row: dict[str, Any]) -> int:
    """A table's row as 0.1.0 stored it with every trial: MessagePack, with its fields' names."""

    def texts(*words: str) -> int:
        return sum(1 + len(word) for word in words)

    # A map, a bool and a small count each take a byte, and a value takes nine.
    entry = 1 + texts("value", "tried", "taught") + 9 + 1 + 1
    state = 1 + texts(*row["state"], *row["state"].values())
    entries = 1 + texts(*row["tried"]) + entry * len(row["tried"])
    return 1 + texts("state", "entries") + state + entries


def storage(folder: Path, trials: int) -> None:
    print("At 1,024 states:\n")
    print("| Steps | Stored a trial | 0.1.0's table | Ratio | A default list | The hub grows by |")
    print("|---|---|---|---|---|---|")
    for steps in (20, 200):
        with ExitStack() as stack:
            walker = Walker(stack, folder / f"steps-{steps}", side=32)
            walker.trial(walker.states)
            walker.practise(trials, steps)
            memory = psutil.Process(walker.hub.pid).memory_info
            before = memory().rss
            page = len(json.dumps(walker.get("trials"), separators=(",", ":")))
            grown = memory().rss - before
            whole = sum(map(bytes_in_format_1, walker.get("robots/r1/q")["q"]))
        each = (walker.hub.data / "trials.sqlite").stat().st_size / walker.trials
        stored = f"{each / 1000:.1f} KB | {whole / 1000:.0f} KB | {each / whole:.3f}"
        print(f"| {steps} | {stored} | {page / 1e6:.1f} MB | {grown / 1e6:.0f} MB |")


def undo_oldest(walker: Walker) -> list[float]:
    """The milliseconds of an undo, of what follows it at once, and until the table is back."""
    teacher = walker.hub.teacher
    [oldest] = walker.get("trials", limit=1, q="false")["trials"]
    teacher.pause("other")
    start = time.perf_counter()
    undo = milliseconds(lambda: teacher.request("DELETE", f"/api/trials/{oldest['id']}"))
    # By then the agent has the undo, and the hub is relearning.
    time.sleep(0.05)
    resume = milliseconds(lambda: teacher.resume("other"))
    listing = milliseconds(lambda: walker.get("trials", order="newest", limit=20, q="false"))
    decision = walker.step(walker.states[0])
    assert walker.is_acting()
    while walker.get("robots/r1/q")["relearning"]:
        time.sleep(0.01)
    return [undo, resume, listing, decision, (time.perf_counter() - start) * 1000]


def undos(folder: Path, counts: list[int], repeats: int) -> None:
    with ExitStack() as stack:
        walkers = [Walker(stack, folder / name, side=8) for name in ("few", "many")]
        for walker, count in zip(walkers, counts, strict=True):
            walker.practise(count, steps=30)
        rounds = [[undo_oldest(walker) for walker in walkers] for _ in range(repeats)]
    print("\n| Trials | Undo, median ms | Then a resume | A list | A decision | Relearned within |")
    print("|---|---|---|---|---|---|")
    for count, times in zip(counts, zip(*rounds, strict=True), strict=True):
        medians = (f"{statistics.median(column):.1f}" for column in zip(*times, strict=True))
        print(f"| {count:,} | {' | '.join(medians)} |")


def slow_disk(folder: Path, trials: int) -> None:
    library = folder / "slow_fsync.so"
    source = Path(__file__).with_name("slow_fsync.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
    print("\n| The agent's fsync | A trial's last line, median ms | Slowest |\n|---|---|---|")
    for name, env in [("As it is", {}), ("300 ms longer", {"LD_PRELOAD": str(library)})]:
        with ExitStack() as stack:
            walker = Walker(stack, folder / name, side=8, **env)
            ends = []
            for _ in range(trials):
                ends.append(walker.trial(walker.rng.choices(walker.states, k=30)))
                time.sleep(0.02)
        print(f"| {name} | {statistics.median(ends):.2f} | {max(ends):.2f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=10_000, help="before the later undos")
    parser.add_argument("--stored", type=int, default=500, help="trials whose bytes are counted")
    parser.add_argument("--repeats", type=int, default=11, help="of each undo")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        storage(Path(scratch), options.stored)
        undos(Path(scratch), [100, options.trials], options.repeats)
        slow_disk(Path(scratch), trials=100)
