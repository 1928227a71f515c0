"""How long a pause takes to reach a robot while the hub is busy, against an idle hub.

A sample runs from sending `PUT /api/pause` to the first `paused` reply of a robot that decides
without a break. Each kind of work is done by another process. The argument is how many lessons.
"""

import random
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from http.client import HTTPConnection
from itertools import count
from typing import Any

from hub import serving, until

import tutela

SAMPLES = 60
# An undo is over after a few samples, and each round leaves the log longer.
MOST_ROUNDS = 6
MOST_PAUSED = 500
TASK = """
name = "bench"
[roles.robot]
actions = ["stop", "left", "right"]
while_waiting = "stop"
[roles.robot.observes]
a = { type = "number", tolerance = 0.001 }
b = { type = "number", tolerance = 0.001 }
c = { type = "number", tolerance = 0.001 }
"""
STATE = {"a": 0.5, "b": 0.25, "c": 0.75}
READS: dict[str, tuple[str, str, dict[str, Any] | None]] = {
    "Drawing a policy map": ("POST", "/api/policy", {"x": "b", "y": "c"}),
    "Explaining": ("POST", "/api/explain", {"state": {**STATE, "c": None}}),
    "Listing": ("GET", "/api/lessons?limit=10000&search=left", None),
}


def client(url: str, token: str) -> tutela.Teacher:
    return tutela.Teacher(url, token, timeout=3600)


def read(url: str, token: str, name: str) -> None:
    """Repeats a request for a second, so that pauses have time to meet it."""
    end = time.monotonic() + 1
    while time.monotonic() < end:
        if name in READS:
            client(url, token).request(*READS[name])
        else:
            client(url, token).export_lessons()


def bring(url: str, token: str, file: bytes) -> None:
    client(url, token).import_lessons(file)


def undo(url: str, token: str) -> None:
    client(url, token).request("POST", "/api/undo", {"since": 0})


def lesson_file(lessons: int) -> bytes:
    """The first feature is constant, which is the worst case for an index that sorts by it."""
    dice = random.Random(1)
    states = ((dice.random(), dice.random()) for _ in range(lessons))
    rows = (f"0.5,{b},{c},{'left' if b > c else 'right'}" for b, c in states)
    return "\n".join(["a,b,c,action", *rows]).encode()


class Bench:
    """A hub, and an agent with one robot."""

    def __init__(self, hub: tutela.Hub, agent: tutela.Agent, pool: ProcessPoolExecutor) -> None:
        self.hub = hub
        self.agent = agent
        self.pool = pool
        self.names = (f"r{number}" for number in count())
        self.paused: list[str] = []
        self.dice = random.Random(1)

    def begin(self, work: Callable[..., None], *arguments: Any) -> Future[None]:
        return self.pool.submit(work, self.hub.url, self.hub.token, *arguments)

    def pause_ms(self, name: str) -> float:
        robot = self.agent.robot(name)
        robot.decide(STATE)
        connection = HTTPConnection(self.hub.url.removeprefix("http://"))
        headers = {"Authorization": f"Bearer {self.hub.token}"}
        start = time.perf_counter()
        connection.request("PUT", "/api/pause", f'{{"paused": true, "robot": "{name}"}}', headers)
        while robot.decide(STATE).status != "paused":
            pass
        taken = 1000 * (time.perf_counter() - start)
        connection.getresponse().read()
        connection.close()
        robot.leave()
        return taken

    def sample(self, goes_on: Callable[[], bool]) -> list[float]:
        """Each sample pauses another robot by name, since a resume would wait for a write."""
        taken = []
        time.sleep(self.dice.uniform(0, 0.02))
        while goes_on() and len(self.paused) < MOST_PAUSED:
            self.paused.append(next(self.names))
            taken.append(self.pause_ms(self.paused[-1]))
            time.sleep(self.dice.uniform(0.01, 0.03))
        return taken

    def resume(self) -> None:
        while self.paused:
            client(self.hub.url, self.hub.token).resume(self.paused.pop())

    def during(self, work: Callable[..., None], *arguments: Any) -> list[float]:
        job = self.begin(work, *arguments)
        taken = self.sample(lambda: not job.done())
        job.result()
        return taken

    def following(self) -> list[float]:
        """Samples until the agent has fetched and fitted all that the hub has."""
        revision = self.hub.teacher.status()["revision"]
        robot = self.agent.robot("watcher")
        taken = self.sample(lambda: robot.decide(STATE).revision < revision)
        until(lambda: robot.decide(STATE).revision >= revision)
        self.resume()
        return taken

    def reading(self, name: str) -> list[float]:
        taken: list[float] = []
        while len(taken) < SAMPLES:
            taken += self.during(read, name)
            self.resume()
        return taken

    def idle(self) -> list[float]:
        turns = count()
        taken = self.sample(lambda: next(turns) < SAMPLES)
        self.resume()
        return taken


def percentile_95(taken: list[float]) -> float:
    return statistics.quantiles(taken, n=20, method="inclusive")[18]


def main(lessons: int) -> None:
    file = lesson_file(lessons)
    with (
        ProcessPoolExecutor(1) as pool,
        serving(TASK) as hub,
        tutela.Agent(hub=hub.url, token=hub.token, data=hub.data.parent / "agent") as agent,
    ):
        bench = Bench(hub, agent, pool)
        times: dict[str, list[float]] = defaultdict(list)
        times["Nothing"] += bench.idle()
        for _ in range(MOST_ROUNDS):
            times["Importing"] += bench.during(bring, file)
            times["The agent follows an import"] += bench.following()
            for name in [*READS, "Exporting"]:
                times[name] = times[name] or bench.reading(name)
            times["Undoing"] += bench.during(undo)
            times["The agent follows an undo"] += bench.following()
            if min(map(len, times.values())) >= SAMPLES:
                break
        times["Nothing"] += bench.idle()
    idle = times["Nothing"]
    measures: list[Callable[[list[float]], float]] = [statistics.median, percentile_95, max]
    print(f"| Meanwhile, with {lessons:,} lessons | Pauses | Median | 95th percentile | Slowest |")
    print("|---|---|---|---|---|")
    for name, taken in times.items():
        if len(taken) < 2:
            print(f"| {name} | {len(taken)} | | | |")
            continue
        cells = (
            f"{measure(taken):.1f} ms ({measure(taken) / measure(idle):.1f}×)"  # noqa: RUF001
            for measure in measures
        )
        print(f"| {name} | {len(taken)} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
