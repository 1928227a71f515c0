"""Real hubs and agents for tests, on ports that the system picks. The `rig` fixture ends them."""

import importlib.util
import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

import tutela

ROOT = Path(__file__).parents[2]
# Only a failing test waits this long.
PATIENCE = 60

DOOR = """
name = "door"
silent_after_ms = 60000

[roles.porter]
actions = ["wait", "open", "close", "ring"]
while_waiting = "wait"

[roles.porter.observes]
visitor = "bool"
light = { type = "choice", values = ["red", "green"] }
"""
"""A small task, with two of its four states below."""
VISITOR = {"visitor": True, "light": "green"}
NOBODY = {"visitor": False, "light": "green"}

PAIR = """
name = "pair"
silent_after_ms = 60000

[roles.leader]
actions = ["stop", "go"]
while_waiting = "stop"
shares = ["moving"]
observes = { moving = "bool" }

[roles.follower]
actions = ["stop", "go", "go_home"]
while_waiting = "stop"
hears = { leader_moving = { role = "leader", feature = "moving" } }
"""
"""A team, in which one hears the other."""


def until(condition, what="", seconds=PATIENCE):
    """Calls `condition` until it gives something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            code = condition.__code__
            pytest.fail(f"never came true: {what or f'{code.co_filename}:{code.co_firstlineno}'}")
        time.sleep(0.01)
    return result


def python_with(module, variable):
    """The Python that `variable` names, or else this one if it has `module`. Or it skips."""
    if named := os.environ.get(variable):
        return Path(named).absolute()
    if importlib.util.find_spec(module) is None:
        pytest.skip(f"this needs {module}: set {variable} to a Python that has it")
    return sys.executable


def accepts(path):
    """Whether a Unix socket takes connections. Its file is there a moment before it does."""
    with socket.socket(socket.AF_UNIX) as client:
        return client.connect_ex(str(path)) == 0


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Process:
    """A command whose stderr goes to a file."""

    def __init__(self, command, log, env=None, **options):
        self._log = log
        with log.open("ab") as stderr:
            self.popen = subprocess.Popen(
                [str(word) for word in command],
                stderr=stderr,
                env={**os.environ, **(env or {})},
                **options,
            )

    @property
    def log(self):
        return self._log.read_text(errors="replace")

    def check_running(self):
        assert self.popen.poll() is None, f"it has ended:\n{self.log}"

    def kill(self):
        self.popen.kill()
        self.popen.wait()

    def stop(self):
        """Sends SIGTERM, and returns the exit status."""
        self.popen.terminate()
        return self.popen.wait(PATIENCE)

    @contextmanager
    def frozen(self):
        self.popen.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.popen.pid, os.WSTOPPED)
        try:
            yield
        finally:
            self.popen.send_signal(signal.SIGCONT)


class Hub:
    """`tutela serve`. `teacher` is a client with the owner's token."""

    def __init__(self, rig, task, data, listen, options, prefix):
        self._rig, self._listen, self._options, self._prefix = rig, listen, options, prefix
        self.data, self.task_file = data, rig.path("task", ".toml")
        self.start(task)

    def start(self, task=None):
        """Starts it, after the first time on the same port. `task` is a task file's text."""
        if task is not None:
            self.task_file.write_text(task)
        contact = self.data / "hub.json"
        contact.unlink(missing_ok=True)
        arguments = [self.task_file, "--data", self.data, "--listen", self._listen, *self._options]
        self.process = self._rig.spawn(*self._prefix, self._rig.binary, "serve", *arguments)
        until(lambda: self.process.check_running() or contact.exists(), "the hub listens")
        written = json.loads(contact.read_text())
        self.url, self.token = written["url"], written["token"]
        self.port = int(self.url.rpartition(":")[2])
        self._listen = f"{self._listen.rpartition(':')[0]}:{self.port}"
        self.teacher = tutela.Teacher(self.url, self.token)

    def kill(self):
        self.process.kill()

    def restart(self, task=None):
        assert self.process.stop() == 0
        self.start(task)

    def add_token(self, name, role="robot"):
        return self._rig.run("token", "add", name, "--role", role, "--data", self.data).strip()

    def waiting_questions(self):
        """The questions on which robots wait, without checks, second looks and kept ones."""
        return [question for question in self.teacher.questions() if question.waiting > 0]

    def question(self, **fields):
        """Waits for a question with these fields. It is optional work only if they say so."""
        is_optional = fields.get("reason") in ("check", "confirm") or fields.get("waiting") == 0
        questions = self.teacher.questions if is_optional else self.waiting_questions

        def find():
            fits = (
                question
                for question in questions()
                if all(getattr(question, name) == value for name, value in fields.items())
            )
            return next(fits, None)

        return until(find, f"a question with {fields}")

    def robots(self):
        """The status of each robot, by name."""
        return {robot["name"]: robot["status"] for robot in self.teacher.robots()}

    def await_robots(self, *names):
        """Waits until it lists these robots, which is a report later than their first decisions."""
        until(lambda: self.robots().keys() >= set(names), f"the hub knows {names}")


class Agent:
    """`tutela agent`, spoken to in raw lines."""

    def __init__(self, rig, url, token, data, prefix, env):
        self._rig, self.data = rig, data
        self._command = [*prefix, rig.binary, "agent", "--hub", url, "--data", data]
        self._env = {"TUTELA_TOKEN": token, **(env or {})}
        self.start()

    def start(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = self._rig.spawn(*self._command, env=self._env, **pipes)

    def kill(self):
        self.process.kill()

    def raw(self, line):
        """The reply to these bytes and a line break."""
        self.process.popen.stdin.write(line + b"\n")
        self.process.popen.stdin.flush()
        reply = self.process.popen.stdout.readline()
        assert reply, f"the agent has ended:\n{self.process.log}"
        return json.loads(reply)

    def say(self, **line):
        return self.raw(json.dumps(line).encode())

    def decide(self, state, robot="r1", **line):
        reply = self.say(robot=robot, state=state, **line)
        assert "error" not in reply, reply
        return reply

    def expect(self, wanted, state, robot="r1", **line):
        """Observes `state` until the reply has the `wanted` fields, and returns that reply."""
        reply = {}

        def fits():
            reply.clear()
            reply.update(self.decide(state, robot, **line))
            return wanted.items() <= reply.items()

        try:
            until(fits)
        except pytest.fail.Exception:
            pytest.fail(f"wanted {wanted}, and the last reply was {reply}")
        return reply

    def follow(self, revision, state, robot="r1", **line):
        """The first reply from a policy that is fitted up to `revision`."""
        until(lambda: self.decide(state, robot, **line)["revision"] >= revision)
        return self.decide(state, robot, **line)


class Rig:
    """Starts processes in a temporary folder."""

    def __init__(self, folder):
        self.folder, self.binary = folder, tutela.find_binary()
        self._processes, self._count = [], 0
        self._ports = []

    def path(self, stem, suffix=""):
        """A new name in the folder."""
        self._count += 1
        return self.folder / f"{stem}-{self._count}{suffix}"

    def port(self):
        """A port of loopback that the system gives to no other test, even while it is unused."""
        holder = socket.socket()
        # Servers set this too, and may then listen beside a socket that only holds the port.
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        self._ports.append(holder)
        return holder.getsockname()[1]

    def spawn(self, *command, env=None, **options):
        process = Process(command, self.path("stderr", ".log"), env, cwd=self.folder, **options)
        self._processes.append(process)
        return process

    def run(self, *arguments, status=0, env=None):
        """Runs `tutela` to its end. Returns stdout or, if it is meant to fail, stderr."""
        process = self.spawn(
            self.binary, *arguments, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
        )
        # A long job may be slow on a busy machine, so only pytest's limit applies.
        stdout, _ = process.popen.communicate()
        assert process.popen.returncode == status, process.log
        return process.log if status else stdout.decode()

    def hub(self, task=DOOR, *, data=None, listen=None, options=(), prefix=()):
        """`prefix` is a command to run it under, such as `ip netns exec`."""
        listen = listen or f"127.0.0.1:{self.port()}"
        return Hub(self, task, data or self.path("hub"), listen, options, prefix)

    def agent(self, hub, *, token=None, url=None, data=None, prefix=(), env=None):
        """By default it has the owner's token, which speaks for every robot."""
        data = data or self.path("agent")
        return Agent(self, url or hub.url, token or hub.token, data, prefix, env)

    def close(self):
        for process in self._processes:
            process.kill()
            for pipe in filter(None, [process.popen.stdin, process.popen.stdout]):
                with suppress(BrokenPipeError):
                    pipe.close()
            print(f"--- {' '.join(process.popen.args)}\n{process.log}")
        for holder in self._ports:
            holder.close()
        assert not any("panicked" in process.log for process in self._processes)
