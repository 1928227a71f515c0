"""Learning from scans: a decision's round trip, the time to fit, and what bad beams cost."""

import argparse
import csv
import itertools
import json
import random
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from agent import await_fit, echo, report, steady

import tutela

BEAMS, RANGE_M = 360, 4.0
TASK = f"""
name = "bench"
[roles.rover]
actions = ["stop", "forward", "left", "right"]
while_waiting = "stop"
observes.scan = {{ type = "scan", beams = {BEAMS}, max = {RANGE_M}, tolerance = 0.03 }}
"""


def scan(dice: random.Random) -> tuple[list[float], str]:
    """A few things round the robot, and a turn away from whatever is near ahead."""
    beams = [RANGE_M] * BEAMS
    for _ in range(8):
        first, distance = dice.randrange(BEAMS), dice.uniform(0.3, RANGE_M)
        for beam in range(first - int(40 / distance**0.5), first):
            beams[beam] = min(beams[beam], round(distance + dice.gauss(0, 0.01), 3))
    left, right = min(beams[:45]), min(beams[-45:])
    return beams, "forward" if min(left, right) > 1 else "right" if left < right else "left"


def round_trip(folder: Path, count: int, lessons: int) -> None:
    dice = random.Random(1)
    taught = (scan(dice) for _ in range(lessons))
    file = "\n".join(json.dumps({"state": {"scan": it}, "action": action}) for it, action in taught)
    states = ({"robot": "r", "state": {"scan": scan(dice)[0]}} for _ in range(1000))
    said = itertools.cycle([json.dumps(line).encode() + b"\n" for line in states])
    command = [str(tutela.find_binary()), "agent", "--data", str(folder / "agent")]
    with (
        tutela.Hub(folder / "task.toml", folder / "hub") as hub,
        echo("cat") as cat,
        echo(*command, TUTELA_HUB=hub.url, TUTELA_TOKEN=hub.token) as agent,
    ):
        await_fit(agent, said, hub.teacher.import_lessons(file.encode())["revision"])
        print("| Round trip, µs | cat, median | agent, median | ratio | cat, p99 | agent, p99 |")
        print("|---|---|---|---|---|---|")
        report(f"{BEAMS} beams, {lessons:,} lessons", steady(cat, agent, said, count))


def questions(folder: Path, rows: int, seed: int, dropped: float) -> int:
    """With any beams dropped, those that see nothing are `inf` too."""
    dice, faults = random.Random(seed), random.Random(seed)
    with (folder / "log.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["scan", "action"])
        for beams, action in (scan(dice) for _ in range(rows)):
            far = ("inf" if dropped and beam == RANGE_M else beam for beam in beams)
            cell = [None if faults.random() < dropped else beam for beam in far]
            writer.writerow([json.dumps(cell), action])
    options = [f"--task={folder / 'task.toml'}", f"--seed={seed}", "--teacher=script", "--json"]
    command = [str(tutela.find_binary()), "replay", str(folder / "log.csv"), *options]
    return int(json.loads(subprocess.check_output(command))["asked"])


def bad_beams(folder: Path, rows: int, seeds: int) -> None:
    whole, holed = (
        median(questions(folder, rows, seed, dropped) for seed in range(1, seeds + 1))
        for dropped in (0, 0.05)
    )
    print(f"\n| {rows:,} scans | Questions | Relative |\n|---|---|---|")
    print(f"| Whole | {whole} | 1 |")
    print(f"| 5% of beams dropped, and others inf | {holed} | {holed / whole:.2f} |\n", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=50_000)
    parser.add_argument("--lessons", type=int, default=2000)
    parser.add_argument("--rows", type=int, default=2000, help="of the log with bad beams")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "task.toml").write_text(TASK)
        round_trip(Path(scratch), options.lines, options.lessons)
        bad_beams(Path(scratch), options.rows, options.seeds)
    example = tutela.find_binary().parent / "examples/time_scans"
    subprocess.run([example, str(options.lessons)], check=True)
