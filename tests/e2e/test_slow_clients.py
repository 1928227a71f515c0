"""Clients that send or read too little, against a hub and a relay of the test's own."""

import http.client
import json
import socket
import ssl
from contextlib import ExitStack, suppress

import psutil
import pytest

import tutela
from bus import Relay, plain_server
from harness import PATIENCE, VISITOR, until

# The server may open 256 files, so that a few hundred clients are more than it can hold.
FEW_FILES = ["prlimit", "--nofile=256:256"]
CROWD = 300
CHUNKED = "PUT /api/pause HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n"
WIDE = f"""
name = "wide"
[roles.robot]
actions = ["stop", "{"go" * 100}"]
while_waiting = "stop"
learner = "table"
observes = {{ x = "number" }}
"""


@pytest.fixture
def connect():
    """Opens a connection, and sends some text."""
    with ExitStack() as stack:

        def connect(url, text):
            client = stack.enter_context(socket.socket())
            client.settimeout(PATIENCE)
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            client.connect(("127.0.0.1", int(url.rpartition(":")[2])))
            with suppress(ConnectionError):
                client.sendall(text.encode())
            return client

        yield connect


def unfinished(token):
    """The starts of requests that never end."""
    bearer = f"Authorization: Bearer {token}\r\n"
    return [
        "",
        "GET /healthz HTTP/1.1\r\nHo",
        "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\nGET /hea",
        f"{CHUNKED}\r\n9\r\n{{",
        f"{CHUNKED}{bearer}\r\n9\r\n{{",
        f"PUT /api/pause HTTP/1.1\r\nHost: localhost\r\n{bearer}Content-Length: 9\r\n\r\n{{",
    ]


def read_to_end(client):
    received = b""
    with suppress(ConnectionResetError):
        while more := client.recv(1 << 16):
            received += more
    return received


def hub_and_relay(rig):
    server, address = plain_server(rig)
    server.start()
    hub = rig.hub(options=["--bus", address], prefix=FEW_FILES)
    return hub, Relay(rig, ["--bus", address], prefix=FEW_FILES).await_hub()


def test_unfinished_requests_are_dropped_at_hub_and_relay(rig, connect):
    hub, relay = hub_and_relay(rig)
    clients = [connect(url, text) for url in (relay.url, hub.url) for text in unfinished(hub.token)]
    replies = [read_to_end(client) for client in clients]
    assert all(b" 408 " in reply and b"too_slow" in reply for reply in replies[-2:])


@pytest.mark.parametrize("kind", [3, 4], ids=["no token", "a token"])
def test_a_crowd_of_unfinished_requests_gives_way_to_a_pause(rig, connect, kind):
    hub, relay = hub_and_relay(rig)
    agent = rig.agent(hub, token=hub.add_token("r1"))
    agent.decide(VISITOR)
    text = unfinished(hub.add_token("ann", "teacher"))[kind]
    for url in (hub.url, relay.url):
        for _ in range(CROWD):
            connect(url, text)
    hub.teacher.pause()
    agent.expect({"status": "paused"}, VISITOR)
    rig.agent(hub, url=relay.url).expect({"status": "paused"}, VISITOR, "r2")
    assert "Too many open files" not in hub.process.log + relay.process.log


def test_unfinished_tls_handshakes_give_way_to_a_pause(rig, connect):
    data = rig.path("hub")
    token = rig.run("token", "add", "ann", "--role", "teacher", "--data", data).strip()
    own = data / "certificate.pem"
    hub = rig.hub(data=data, options=["--tls-cert", own, "--tls-key", own], prefix=FEW_FILES)
    clients = [connect(hub.url, "\x16\x03\x01") for _ in range(CROWD)]
    tutela.Teacher(hub.url, token).pause()
    assert "Too many open files" not in hub.process.log
    assert read_to_end(clients[-1]) == b""
    # Python's own checks of a certificate accept it too.
    context = ssl.create_default_context(cafile=own)
    context.wrap_socket(connect(hub.url, ""), server_hostname="localhost").close()


def test_an_upload_that_outlasts_its_token_writes_nothing(rig):
    hub = rig.hub()
    headers = {"Authorization": f"Bearer {hub.add_token('ann', 'teacher')}"}

    def file():
        yield b"visitor,light,action\n"
        rig.run("token", "revoke", "ann", "--data", hub.data)
        yield b"true,green,open\n"

    client = http.client.HTTPConnection("127.0.0.1", hub.port, timeout=PATIENCE)
    client.request("POST", "/api/imports", file(), headers)
    assert json.load(client.getresponse())["error"]["code"] == "unauthorized"
    client.close()
    assert hub.teacher.status()["lessons"] == 0


def test_unread_exports_take_little_memory_and_end_with_their_token(rig, connect):
    hub = rig.hub(WIDE)
    rows = "".join(f"{x},{'go' * 100}\n" for x in range(30_000))
    tutela.Teacher(hub.url, hub.token, timeout=600).import_lessons(f"x,action\n{rows}".encode())
    whole = len(hub.teacher.export_lessons())
    process = psutil.Process(hub.process.popen.pid)
    before = process.memory_info().rss
    bearer = f"Authorization: Bearer {hub.add_token('eve', 'viewer')}"
    request = f"GET /api/export HTTP/1.1\r\nHost: localhost\r\n{bearer}\r\n\r\n"
    clients = [connect(hub.url, request) for _ in range(12)]
    assert all(client.recv(12) == b"HTTP/1.1 200" for client in clients)
    # By the end of an export that is read, the others have gone as far as they can.
    assert len(hub.teacher.export_lessons()) == whole
    assert process.memory_info().rss - before < 3 * whole

    rig.run("token", "revoke", "eve", "--data", hub.data)
    ports = {client.getsockname()[1] for client in clients}
    until(lambda: not any(c.raddr and c.raddr.port in ports for c in process.net_connections()))
    cut_short = read_to_end(clients[0])
    assert len(cut_short) < whole and not cut_short.endswith(b"0\r\n\r\n")
