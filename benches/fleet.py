"""A simulated fleet's speed and memory, beside actors that do nothing."""

import json
import os
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import tutela

EMPTY_ACTORS = Path(__file__).parent / "empty-actors/target/release/empty-actors"
STEPS = 50
REPEATS = 3


@dataclass
class Run:
    robots: int
    seconds: float
    peak_bytes: int

    @property
    def rate(self) -> float:
        return self.robots * STEPS / self.seconds


def once(robots: int, threads: int) -> Run:
    options = f"--teacher script --json --steps {STEPS} --robots {robots} --threads {threads}"
    command = [str(tutela.find_binary()), "sim", "ball-sorting", *options.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        summary = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    assert (summary["lessons"], summary["wrong"], summary["decisions"]) == (16, 0, robots * STEPS)
    return Run(robots, summary["seconds"], usage.ru_maxrss * 1024)


def fleet(robots: int) -> Run:
    runs = sorted((once(robots, 2) for _ in range(REPEATS)), key=lambda run: run.seconds)
    return runs[REPEATS // 2]


def empty(library: str, actors: int) -> float:
    command = [str(EMPTY_ACTORS), library, str(actors), "2", "10"]
    return statistics.median(float(subprocess.check_output(command)) for _ in range(REPEATS))


def speedups(robots: int) -> tuple[float, float]:
    """Of two threads, and of two processes that share nothing: the most that this machine gives."""
    one, two = once(robots, 1).seconds, once(robots, 2).seconds
    with ThreadPoolExecutor(2) as pool:
        apart = max(run.seconds for run in pool.map(once, [robots // 2] * 2, [1, 1]))
    return one / two, one / apart


def main() -> None:
    print(
        "| Robots | Seconds | Decisions a second | Of empty actix | Of empty ractor | KB a robot |"
    )
    print("|---|---|---|---|---|---|")
    runs = []
    for robots in (10_000, 100_000, 1_000_000):
        run, actix = fleet(robots), empty("actix", robots)
        # A million of these would take 8 GB.
        ractor = f"{run.rate / empty('ractor', robots):.2f}" if robots < 1_000_000 else ""
        speed = f"{run.seconds:.2f} | {run.rate:,.0f} | {run.rate / actix:.2f} | {ractor}"
        print(f"| {robots:,} | {speed} | {run.peak_bytes / robots / 1000:.2f} |")
        runs.append(run)
    _, small, large = runs
    time, memory = large.seconds / small.seconds, large.peak_bytes / small.peak_bytes
    print(f"\nTen times the robots: {time:.1f} times the time, {memory:.1f} times the memory.")
    rounds = [speedups(small.robots) for _ in range(3 * REPEATS)]
    threads, apart = map(statistics.median, zip(*rounds, strict=True))
    print(f"Two threads against one: {threads:.2f}. Two processes against one: {apart:.2f}.")


if __name__ == "__main__":
    main()
