"""Networks for tests: a proxy on loopback, and hosts in namespaces of their own."""

import ctypes
import queue
import shutil
import socket
import subprocess
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest


class Proxy:
    """Stands before a hub on loopback. It can delay, rewrite and drop what passes."""

    def __init__(self, hub, *, delay=0.0, rewrite=lambda data: data):
        self._target, self._delay, self._rewrite = ("127.0.0.1", hub.port), delay, rewrite
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.connections, self._dropped = [], set()
        self.flowing = threading.Event()
        self.flowing.set()
        _background(self._accept)

    def drop_clients(self):
        """Hangs up on each client, and tells the hub nothing."""
        for client, _ in list(self.connections):
            self._dropped.add(client)
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.flowing.set()
        for each in [self._listener, *(end for pair in self.connections for end in pair)]:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def _accept(self):
        while True:
            client, _ = self._listener.accept()
            hub = socket.create_connection(self._target)
            self.connections.append((client, hub))
            for source, sink in [(client, hub), (hub, client)]:
                on_the_way = queue.SimpleQueue()
                _background(self._take, source, on_the_way)
                _background(self._give, on_the_way, sink, client)

    def _take(self, source, on_the_way):
        while True:
            data = source.recv(1 << 16)
            on_the_way.put((time.monotonic() + self._delay, self._rewrite(data)))
            if not data:
                return

    def _give(self, on_the_way, sink, client):
        while True:
            due, data = on_the_way.get()
            time.sleep(max(0.0, due - time.monotonic()))
            self.flowing.wait()
            if client in self._dropped:
                return
            if not data:
                sink.shutdown(socket.SHUT_WR)
                return
            sink.sendall(data)


def _background(work, *arguments):
    def run():
        with suppress(OSError):
            work(*arguments)

    threading.Thread(target=run, daemon=True).start()


class Namespace:
    """A host. `prefix` runs a command on it."""

    def __init__(self, name, address):
        self.name, self.address, self.prefix = name, address, ["ip", "netns", "exec", name]

    def call(self, work):
        """Runs a function on a thread whose sockets are this host's."""

        def enter_and_work():
            with self.entered():
                return work()

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(enter_and_work).result()

    @contextmanager
    def entered(self):
        """Meanwhile, this thread's new sockets and processes are this host's."""
        setns = ctypes.CDLL(None).setns
        with Path("/proc/thread-self/ns/net").open() as outside:
            with Path("/run/netns", self.name).open() as inside:
                assert setns(inside.fileno(), 0) == 0
            try:
                yield
            finally:
                assert setns(outside.fileno(), 0) == 0


@contextmanager
def namespaces(count):
    """Hosts on one bridge, which is in the first. Nothing joins them to any other network."""
    if shutil.which("ip") is None:
        pytest.skip("network namespaces need `ip`: apt-get install iproute2")
    stem = f"tutela-{uuid.uuid4().hex[:8]}"
    hosts = [Namespace(f"{stem}-{index}", f"192.0.2.{index + 1}") for index in range(count)]
    first = hosts[0].name
    with ExitStack() as stack:
        try:
            for host in hosts:
                _ip(f"netns add {host.name}")
                stack.callback(_ip, f"netns delete {host.name}")
                _ip(f"-n {host.name} link set lo up")
            _ip(f"-n {first} link add lan type bridge")
            for index, host in enumerate(hosts[1:]):
                _ip(f"-n {first} link add to{index} type veth peer name lan netns {host.name}")
                _ip(f"-n {first} link set to{index} master lan up")
            for host in hosts:
                _ip(f"-n {host.name} address add {host.address}/24 dev lan")
                _ip(f"-n {host.name} link set lan up")
        except subprocess.CalledProcessError as error:
            pytest.skip(f"this user cannot make network namespaces: {error.stderr.strip()}")
        yield hosts


def _ip(words):
    subprocess.run(["ip", *words.split()], check=True, capture_output=True, text=True)
