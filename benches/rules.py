"""What rules cost: a decision through the agent, and a preview in a fleet of waiting robots.

TUTELA_BIN=target/release/tutela PYTHONPATH=crates/tutela/python python benches/rules.py
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from agent import TASK, Echo, await_fit, echo, lines, steady

import tutela

WAITING_TASK = TASK.replace('name = "bench"', 'name = "bench"\nsilent_after_ms = 600000')


def boxes(count: int, rng: random.Random) -> bytes:
    """Small regions of four numbers, which most states miss. A tenth of them are `never` rules."""
    rules: list[dict[str, object]] = []
    for number in range(count - 1):
        starts = {name: rng.uniform(0, 0.85) for name in "abcd"}
        when = [{"feature": name, "from": at, "below": at + 0.15} for name, at in starts.items()]
        rules.append({"when": when} | ({"action": "left"} if number % 10 else {"never": ["left"]}))
    rules.append({"when": [], "action": "right"})
    return "\n".join(map(json.dumps, rules)).encode()


def start(stack: ExitStack, folder: Path) -> tuple[tutela.Hub, Echo]:
    folder.mkdir()
    (folder / "task.toml").write_text(WAITING_TASK)
    hub = stack.enter_context(tutela.Hub(folder / "task.toml", folder / "hub"))
    command = [str(tutela.find_binary()), "agent", "--data", str(folder / "agent")]
    return hub, stack.enter_context(echo(*command, TUTELA_HUB=hub.url, TUTELA_TOKEN=hub.token))


def decisions(folder: Path, rules: int, count: int) -> None:
    rng = random.Random(1)
    said = lines("forest", rng)
    with ExitStack() as stack:
        agents = []
        for number in (1, rules):
            hub, agent = start(stack, folder / f"with-{number}")
            imported = hub.teacher.import_lessons(boxes(number, rng), role="forest")
            await_fit(agent, said, imported["revision"])
            agents.append(agent)
        one, many = map(statistics.median, steady(agents[0], agents[1], said, count))
    print(f"| Round trip, µs | One rule | {rules:,} rules | Ratio |\n|---|---|---|---|")
    print(f"| Median | {one:.1f} | {many:.1f} | {many / one:.2f} |")


def milliseconds(request: Callable[[], object]) -> float:
    start = time.perf_counter()
    request()
    return (time.perf_counter() - start) * 1000


def previews(folder: Path, robots: int, drags: int) -> None:
    rng = random.Random(1)
    with ExitStack() as stack:
        hub, agent = start(stack, folder / "waiting")
        readings = [rng.random() for _ in range(robots)]
        for number, reading in enumerate(readings):
            line = {
                "robot": f"r{number}",
                "role": "forest",
                "state": dict.fromkeys("abcd", reading),
            }
            agent.trip(json.dumps(line).encode() + b"\n")
        while hub.teacher.status()["robots"]["waiting"] < robots:
            time.sleep(0.05)

        def drag() -> None:
            bound = rng.random()
            rule = tutela.Rule([{"feature": "a", "below": bound}], "left", role="forest")
            freed = hub.teacher.rules.preview(rule).frees
            assert freed == sum(reading < bound for reading in readings)

        pairs = [(milliseconds(hub.teacher.task), milliseconds(drag)) for _ in range(drags)]
    plain, preview = (statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"\n| Request, ms | The task | A preview for {robots:,} robots | Ratio |")
    print(f"|---|---|---|---|\n| Median | {plain:.1f} | {preview:.1f} | {preview / plain:.1f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", type=int, default=1000)
    parser.add_argument("--lines", type=int, default=100_000, help="through each agent")
    parser.add_argument("--robots", type=int, default=10_000, help="that wait, each in its state")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        decisions(Path(scratch), options.rules, options.lines)
        previews(Path(scratch), options.robots, drags=50)
