"""NATS servers, relays and simulation hosts for tests, each a process on loopback."""

import re
import subprocess

from harness import ROOT, until


class Server:
    """One `nats-server`, run in `folder`."""

    def __init__(self, rig, folder, *arguments):
        self._rig = rig
        self._command = ["env", "--chdir", folder, "nats-server", *arguments]

    def start(self):
        self.process = self._rig.spawn(*self._command)
        until(lambda: self.process.check_running() or "Server is ready" in self.process.log)
        return self

    def kill(self):
        self.process.kill()


def plain_server(rig, settings=""):
    """A server with the defaults of NATS, not yet started, and its address."""
    port = rig.port()
    config = rig.path("nats", ".conf")
    config.write_text(f"listen: 127.0.0.1:{port}\n{settings}")
    return Server(rig, rig.folder, "--config", config), f"nats://127.0.0.1:{port}"


class Cluster:
    """The three nodes of `deploy/nats`."""

    def __init__(self, rig):
        self.folder = rig.path("bus")
        ports = [rig.port() for _ in range(6)]
        self.ports = ports[:3]
        nodes = [f"127.0.0.1:{ports[index]}:{ports[index + 3]}" for index in range(3)]
        setup = [ROOT / "deploy/nats/setup.sh", self.folder, *nodes]
        self.urls = subprocess.run(setup, check=True, capture_output=True, text=True).stdout.strip()
        self.nodes = [
            Server(rig, self.folder / f"node-{number}", "--config", "node.conf").start()
            for number in (1, 2, 3)
        ]

    def options(self, user, node=None):
        """What lets a process in: to one node, or by default to all."""
        urls = self.urls if node is None else self.urls.split(",")[node]
        credentials = self.folder / f"{user}.credentials"
        return ["--bus", urls, "--bus-ca", self.folder / "ca.pem", "--bus-credentials", credentials]


class Relay:
    """`tutela relay`."""

    def __init__(self, rig, options, *, listen=None, prefix=(), env=None):
        self._rig, self._env = rig, env
        self._listen = listen or f"127.0.0.1:{rig.port()}"
        self._command = [*prefix, rig.binary, "relay", *options]
        self.start()

    def start(self):
        """Starts it, after the first time on the same port."""
        self.process = self._rig.spawn(*self._command, "--listen", self._listen, env=self._env)
        self.url, self._listen = logged(self.process, r"Relaying at (\w+://(\S+))\n").groups()

    def await_hub(self):
        """Waits until it has found its hub, without which a new agent cannot start."""
        logged(self.process, "following the hub")
        return self

    def kill(self):
        self.process.kill()


class Simulation:
    """`tutela sim ball-sorting` on a bus."""

    def __init__(self, rig, options):
        self._rig, self._options = rig, options
        self.start()

    def start(self):
        command = [self._rig.binary, "sim", "ball-sorting", "--json", *self._options]
        self.process = self._rig.spawn(*command, stdout=subprocess.PIPE)

    def kill(self):
        self.process.kill()


def logged(process, pattern):
    """Waits until a running process has logged something."""
    return until(lambda: re.search(pattern, process.log) or process.check_running(), pattern)
