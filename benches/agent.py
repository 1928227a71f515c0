"""An observation's round trip through an agent, beside the same line through `cat`.

TUTELA_BIN=target/release/tutela PYTHONPATH=crates/tutela/python python benches/agent.py
"""

import argparse
import itertools
import json
import os
import random
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import psutil

import tutela

TASK = """
name = "bench"
[roles.table]
actions = ["stop", "left", "right"]
while_waiting = "stop"
observes = { a = "bool", b = "bool", c = "bool", d = "bool" }
[roles.forest]
actions = ["stop", "left", "right"]
while_waiting = "stop"
observes = { a = "number", b = "number", c = "number", d = "number" }
"""
TURN = 100
"""`cat` and the agent take turns of this many lines, so that both meet the same machine."""


class Echo:
    """A process that answers each line with a line."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin and process.stdout
        self.pid = process.pid
        self._input, self._output = process.stdin.fileno(), process.stdout.fileno()
        self.reply = b""

    def trip(self, line: bytes) -> float:
        """The round trip, in microseconds."""
        start = time.perf_counter_ns()
        os.write(self._input, line)
        self.reply = os.read(self._output, 4096)
        taken = time.perf_counter_ns() - start
        assert self.reply.endswith(b"\n") and b'"error"' not in self.reply, self.reply
        return taken / 1000

    def is_fitted(self, revision: int) -> bool:
        return bool(json.loads(self.reply)["revision"] >= revision)


@contextmanager
def echo(*command: str, **env: str) -> Iterator[Echo]:
    pipe = subprocess.PIPE
    env = {**os.environ, "TUTELA_LOG": "error", **env}
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=env) as process:
        yield Echo(process)


def lesson(role: str, dice: random.Random) -> tuple[dict[str, float], str]:
    values = [dice.random() if role == "forest" else dice.random() < 0.5 for _ in "abcd"]
    action = "left" if values[0] + values[1] > values[2] + values[3] else "right"
    return dict(zip("abcd", values, strict=True)), action


def teach(hub: tutela.Hub, role: str, count: int, dice: random.Random) -> int:
    taught = (lesson(role, dice) for _ in range(count))
    file = "\n".join(json.dumps({"state": state, "action": action}) for state, action in taught)
    return int(hub.teacher.import_lessons(file.encode(), role=role)["revision"])


def lines(role: str, dice: random.Random) -> Iterator[bytes]:
    said = [{"robot": role, "role": role, "state": lesson(role, dice)[0]} for _ in range(1000)]
    return itertools.cycle([json.dumps(line).encode() + b"\n" for line in said])


def await_fit(agent: Echo, said: Iterator[bytes], revision: int) -> None:
    while agent.trip(next(said)) and not agent.is_fitted(revision):
        time.sleep(0.01)


def steady(cat: Echo, agent: Echo, said: Iterator[bytes], count: int) -> list[list[float]]:
    times: list[list[float]] = [[], []]
    while len(times[1]) < count:
        turn = list(itertools.islice(said, TURN))
        for peer, taken in zip([cat, agent], times, strict=True):
            taken.extend(map(peer.trip, turn))
    return times


def refitting(
    cat: Echo, agent: Echo, said: Iterator[bytes], count: int, hub: tutela.Hub, dice: random.Random
) -> list[list[float]]:
    """Only the turns that began between a lesson and the end of the fit that it caused."""
    times: list[list[float]] = [[], []]
    while len(times[1]) < count:
        revision = hub.teacher.teach(*lesson("forest", dice), role="forest").revision
        while not agent.is_fitted(revision):
            for taken, more in zip(times, steady(cat, agent, said, TURN), strict=True):
                taken.extend(more)
    return times


def report(case: str, times: Sequence[Sequence[float]]) -> None:
    (cat, cat_99), (agent, agent_99) = (
        (statistics.median(taken), statistics.quantiles(taken, n=100)[98]) for taken in times
    )
    print(
        f"| {case} | {cat:.1f} | {agent:.1f} | {agent / cat:.2f} | {cat_99:.1f} | {agent_99:.1f} |"
    )


def measure(folder: Path, count: int, lessons: int) -> None:
    (folder / "task.toml").write_text(TASK)
    dice = random.Random(1)
    command = [str(tutela.find_binary()), "agent", "--data", str(folder / "agent")]
    with (
        tutela.Hub(folder / "task.toml", folder / "hub") as hub,
        echo("cat") as cat,
        echo(*command, TUTELA_HUB=hub.url, TUTELA_TOKEN=hub.token) as agent,
    ):
        table, forest = lines("table", dice), lines("forest", dice)
        await_fit(agent, table, teach(hub, "table", 200, dice))
        idle = psutil.Process(agent.pid).memory_info().rss
        await_fit(agent, forest, teach(hub, "forest", lessons, dice))

        print("| Round trip, µs | cat, median | agent, median | ratio | cat, p99 | agent, p99 |")
        print("|---|---|---|---|---|---|")
        report("table", steady(cat, agent, table, count))
        report(f"forest of {lessons:,} lessons", steady(cat, agent, forest, count))
        os.kill(hub.pid, signal.SIGSTOP)
        try:
            report("forest, hub frozen", steady(cat, agent, forest, count))
        finally:
            os.kill(hub.pid, signal.SIGCONT)
        report("forest, being refitted", refitting(cat, agent, forest, count, hub, dice))

        loaded = psutil.Process(agent.pid).memory_info().rss
        print(f"\nResident memory: {idle / 1e6:.1f} MB idle, {loaded / 1e6:.1f} MB at the end.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=100_000, help="in each case")
    parser.add_argument("--lessons", type=int, default=2000, help="in the forest")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), options.lines, options.lessons)
