"""What the hub spends on each striker of a fleet that pools its practice."""

import re
import resource
import subprocess
import tempfile
from pathlib import Path

import psutil
from hub import BINARY, running, serving, until

import tutela

SPEED = 2
SECONDS = 30
# The hosts grow with the fleet, as agents do. A thread for each robot would starve the hub.
ROBOTS_PER_HOST = 10


def traffic(hub: tutela.Hub) -> tuple[int, int]:
    """The bytes that the hub has received and sent on its open connections."""
    port = hub.url.rpartition(":")[2]
    sockets = subprocess.check_output(["ss", "-tinH", "sport", "=", f":{port}"], text=True)
    received, sent = (re.findall(rf"bytes_{way}:(\d+)", sockets) for way in ("received", "acked"))
    return sum(map(int, received)), sum(map(int, sent))


def pooled_trials(hub: tutela.Hub) -> int:
    return int(hub.teacher.request("GET", "/api/pool")["trials"])


def measure(task: str, data: Path, robots: int) -> list[float]:
    """Trials a minute, bytes a second each way, bytes of memory and cores, all for one robot."""
    with serving(task, data) as hub:
        hub.teacher.request("PUT", "/api/stage", {"stage": "practise"})
        process = psutil.Process(hub.pid)
        memory = process.memory_info
        taught, idle = pooled_trials(hub), memory().rss
        hosts = robots // ROBOTS_PER_HOST
        options = ["--robots", robots, "--threads", hosts, "--speed", SPEED, "--hub", hub.url]
        with running(BINARY, "sim", "soccer", *options, TUTELA_TOKEN=hub.token):
            until(lambda: pooled_trials(hub) >= taught + robots)
            first, before = pooled_trials(hub), traffic(hub)
            cores = process.cpu_percent(SECONDS) / 100
            trials, after = pooled_trials(hub) - first, traffic(hub)
            rates = [(end - start) / SECONDS for start, end in zip(before, after, strict=True)]
            totals = [trials * 60 / SECONDS, *rates, memory().rss - idle, cores]
            return [total / robots for total in totals]


def main() -> None:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    task = subprocess.check_output([BINARY, "init", "-", "--world=soccer"], text=True)
    print("| Robots | Trials a minute | To the hub | From the hub | The hub's memory | Of a core |")
    print("|---|---|---|---|---|---|")
    for robots in (100, 1000):
        with tempfile.TemporaryDirectory() as data:
            subprocess.check_output([BINARY, "sim", "soccer", "--teacher=script", f"--data={data}"])
            trials, received, sent, memory, cores = measure(
                f"{task}pooled = true\n", Path(data), robots
            )
        rates = f"{received / 1e3:.1f} KB/s | {sent / 1e3:.2f} KB/s"
        print(f"| {robots:,} | {trials:.1f} | {rates} | {memory / 1e3:.0f} KB | {cores:.3%} |")


if __name__ == "__main__":
    main()
