"""How much of a real robot's log the teacher must answer. TUTELA_TEST_DATA names its folder."""

import json
import os
import random
import subprocess
import tempfile
from pathlib import Path
from statistics import median

import tutela

SONARS = """
name = "wall"
[roles.robot]
actions = ["wait", "Move-Forward", "Sharp-Right-Turn", "Slight-Right-Turn", "Slight-Left-Turn"]
while_waiting = "wait"
observes.sonars = { type = "scan", beams = 24 }
"""


def report(name: str, log: Path, learner: str, seeds: int, *options: str) -> None:
    command = [
        str(tutela.find_binary()),
        "replay",
        str(log),
        "--teacher=script",
        "--json",
        *options,
    ]
    runs = [
        json.loads(subprocess.check_output([*command, f"--learner={learner}", f"--seed={seed}"]))
        for seed in range(1, seeds + 1)
    ]
    answered = median((run["asked"] + run["checked"]) / run["rows"] for run in runs)
    wrong = median(run["wrong"] / max(run["alone"], 1) for run in runs)
    print(f"| {name} | {learner} | {answered:.1%} | {wrong:.1%} |", flush=True)


def main(folder: Path) -> None:
    print("| Log | Learner | Rows that the teacher answers | Wrong among those decided alone |")
    print("|---|---|---|---|")
    for features in (2, 4, 24):
        report(f"{features} features", folder / f"sensor_readings_{features}.data", "forest", 5)
    text = (folder / "sensor_readings_4.data").read_text()
    states, _, actions = zip(*(line.rpartition(",") for line in text.splitlines()), strict=True)
    shuffled = zip(states, random.Random(1).sample(actions, len(actions)), strict=True)
    with tempfile.TemporaryDirectory() as scratch:
        task = Path(scratch, "task.toml")
        task.write_text(SONARS)
        sonars = folder / "sensor_readings_24.data"
        report("24 sonars as one scan", sonars, "forest", 5, f"--task={task}")
        log = Path(scratch, "shuffled.csv")
        log.write_text("\n".join(map(",".join, shuffled)))
        report("4 features, actions shuffled", log, "forest", 1)


if __name__ == "__main__":
    if "TUTELA_TEST_DATA" in os.environ:
        main(Path(os.environ["TUTELA_TEST_DATA"], "wall-following"))
    else:
        print("Skipped: TUTELA_TEST_DATA does not name the folder with the wall-following log.")
