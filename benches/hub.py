"""The hub under load: a million robots, thousands of connections, and a large import."""

import asyncio
import json
import os
import random
import resource
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from websockets.sync.client import connect

import tutela

BINARY = str(tutela.find_binary())
SECONDS = 10
TASK = """
name = "bench"
[roles.robot]
actions = ["stop", "left", "right"]
while_waiting = "stop"
observes = { a = "number", b = "number", c = "number", d = "number" }
"""


def until(condition: Callable[[], object]) -> None:
    while not condition():
        time.sleep(0.05)


@contextmanager
def running(*command: object, **env: str) -> Iterator["subprocess.Popen[bytes]"]:
    words, pipe = [str(word) for word in command], subprocess.PIPE
    env = {**os.environ, "TUTELA_LOG": "error", **env}
    with subprocess.Popen(words, stdin=pipe, stdout=pipe, env=env) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def serving(task: str, data: Path | None = None) -> Iterator[tutela.Hub]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "task.toml").write_text(task)
        with tutela.Hub(Path(folder, "task.toml"), data or Path(folder, "hub")) as hub:
            yield hub


def p99_ms(call: Callable[[], object], goes_on: Callable[[], bool]) -> float:
    taken = []
    while goes_on():
        start = time.perf_counter()
        call()
        taken.append(1000 * (time.perf_counter() - start))
        time.sleep(0.005)
    return statistics.quantiles(taken, n=100)[98]


def for_a_while() -> Callable[[], bool]:
    end = time.monotonic() + SECONDS
    return lambda: time.monotonic() < end


def feed_rate(url: str, token: str) -> float:
    headers = {"Authorization": f"Bearer {token}"}
    with connect(f"ws{url[4:]}/api/live", additional_headers=headers, proxy=None) as feed:
        goes_on, count = for_a_while(), 0
        while goes_on():
            count += len(feed.recv())
    return count / SECONDS


async def uplink_rate(hub: tutela.Hub, robots: int) -> float:
    """What one host sends, counted by a proxy between it and the hub."""
    counts = [0, 0]

    async def pump(source: asyncio.StreamReader, sink: asyncio.StreamWriter, way: int) -> None:
        while data := await source.read(1 << 16):
            counts[way] += len(data)
            sink.write(data)

    async def join(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        down, up = await asyncio.open_connection("127.0.0.1", int(hub.url.rpartition(":")[2]))
        with suppress(asyncio.CancelledError, OSError):
            await asyncio.gather(pump(source, up, 0), pump(down, sink, 1))

    proxy = await asyncio.start_server(join, "127.0.0.1", 0)
    url = f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
    options = ["--robots", robots, "--threads", 1, "--hub", url]
    with running(BINARY, "sim", "ball-sorting", *options, TUTELA_TOKEN=hub.token):
        await asyncio.to_thread(until, lambda: hub.teacher.status()["robots"]["acting"] == robots)
        before = counts[0]
        await asyncio.sleep(SECONDS)
        return (counts[0] - before) / SECONDS


def fleets(data: Path) -> None:
    subprocess.check_output([BINARY, "sim", "ball-sorting", "--teacher=script", f"--data={data}"])
    task = subprocess.check_output([BINARY, "init", "-", "--world=ball-sorting"], text=True)
    print("| Running robots | GET /api/questions, p99 | To a browser | From a host |")
    print("|---|---|---|---|")
    with serving(task, data) as hub:
        print(f"| 0 | {p99_ms(hub.teacher.questions, for_a_while()):.1f} ms | | |")
    for robots in (1000, 1_000_000):
        with serving(task, data) as hub:
            uplink = asyncio.run(uplink_rate(hub, robots))
        latency, feed = beside_a_fleet(data, robots)
        print(
            f"| {robots:,} | {latency:.1f} ms | {feed / 1e3:.0f} KB/s | {uplink / 1e3:.0f} KB/s |"
        )


def beside_a_fleet(data: Path, robots: int) -> tuple[float, float]:
    contact = data / "hub.json"
    contact.unlink(missing_ok=True)
    options = ["--robots", robots, "--data", data, "--listen=127.0.0.1:0", "--no-open", "--no-link"]
    with running(BINARY, "sim", "ball-sorting", *options):
        until(contact.exists)
        url, token = map(json.loads(contact.read_text()).get, ["url", "token"])
        teacher = tutela.Teacher(url, token)
        until(lambda: teacher.status()["robots"]["acting"] == robots)
        return p99_ms(teacher.questions, for_a_while()), feed_rate(url, token)


def connections(count: int = 2000, lessons: int = 20) -> None:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    agents = Path(BINARY).parent / "examples/many_agents"
    with serving(TASK) as hub:
        memory = psutil.Process(hub.pid).memory_info
        before = memory().rss
        with running(agents, hub.url, count, lessons, TUTELA_TOKEN=hub.token) as process:
            assert process.stdout
            process.stdout.readline()
            until(lambda: hub.teacher.status()["robots"]["waiting"] == count)
            for lesson in range(lessons):
                hub.teacher.teach(dict.fromkeys("abcd", lesson), "left")
            taught = time.monotonic()
            reached = int(process.stdout.readline())
            late, each = time.monotonic() - taught, (memory().rss - before) / count / 1000
    print(
        f"\n{reached:,} of {count:,} agents had all {lessons} lessons {late:.2f} s after the last."
    )
    print(f"The hub took {each:.0f} KB for each.\n")


def large_import(count: int) -> None:
    dice = random.Random(1)
    states = ([dice.random() for _ in "abcd"] for _ in range(count))
    rows = [f"{a},{b},{c},{d},{'left' if a + b > c + d else 'right'}" for a, b, c, d in states]
    file = "\n".join(["a,b,c,d,action", *rows]).encode()
    with (
        serving(TASK) as hub,
        tutela.Agent(hub=hub.url, token=hub.token, data=hub.data.parent / "agent") as agent,
    ):
        robot, start, seconds = agent.robot("r1"), time.monotonic(), []
        near, far = dict.fromkeys("abcd", 0.5), dict.fromkeys("abcd", 50.0)

        def bring() -> None:
            hub.teacher.import_lessons(file)
            seconds.append(time.monotonic() - start)

        threading.Thread(target=bring).start()
        slow = p99_ms(lambda: robot.decide(near), lambda: robot.decide(near).revision < count)
        fitted, memory = time.monotonic() - start, psutil.Process(hub.pid).memory_info().rss
        answered = time.monotonic()
        hub.teacher.teach(far, "stop")
        while robot.decide(far).status != "acting":
            pass
        acts = 1000 * (time.monotonic() - answered)
    stored = f"{seconds[0]:.2f} s | {memory / 1e6:.0f} MB"
    print(f"| {count:,} | {stored} | {fitted:.2f} s | {slow:.1f} ms | {acts:.0f} ms |")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        fleets(Path(folder))
    connections()
    print("| Import | Stored in | Hub | Fitted in | Decision meanwhile, p99 | Answer to action |")
    print("|---|---|---|---|---|---|")
    large_import(10_000)
    large_import(100_000)


if __name__ == "__main__":
    main()
