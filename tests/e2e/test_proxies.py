"""The hub as other HTTP software meets it: curl, and the manual's recipes for proxies."""

import json
import re
import socket
import ssl
import subprocess

import pytest
from websockets.sync.client import connect

import tutela
from harness import ROOT, VISITOR, until

NGINX = """
daemon off;
master_process off;
pid nginx.pid;
error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    %s
}
"""
CADDY = """{
    admin off
    auto_https off
    skip_install_trust
    default_bind 127.0.0.1
}
"""


def curl(*arguments):
    command = ["curl", "--silent", "--show-error", "--noproxy", "*", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def recipe(language, hub, port):
    """The manual's text, with the test's own addresses and files."""
    manual = (ROOT / "docs/deployment.md").read_text()
    [text] = re.findall(rf"^```{language}\n(.*?)^```", manual, re.DOTALL | re.MULTILINE)
    text = text.replace("listen 443", f"listen 127.0.0.1:{port}")
    text = text.replace("server_name hub.example", "server_name localhost")
    text = text.replace("hub.example", f"localhost:{port}")
    return text.replace(":7878", f":{hub.port}").replace("/etc/tutela/", "./")


def start_nginx(rig, hub, port):
    (rig.folder / "nginx.conf").write_text(NGINX % recipe("nginx", hub, port))
    return rig.spawn("nginx", "-e", "stderr", "-p", rig.folder, "-c", rig.folder / "nginx.conf")


def start_caddy(rig, hub, port):
    (rig.folder / "Caddyfile").write_text(CADDY + recipe("caddyfile", hub, port))
    homes = dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"], str(rig.folder))
    return rig.spawn("caddy", "run", "--config", "Caddyfile", env=homes)


def listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.parametrize("start", [start_nginx, start_caddy], ids=["nginx", "caddy"])
def test_the_manuals_proxy_carries_teachers_pages_and_robots(rig, start, monkeypatch):
    certificate = rig.folder / "fullchain.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out fullchain.pem"
    make += " -subj /CN=proxy -addext subjectAltName=DNS:localhost"
    make += " -addext basicConstraints=critical,CA:FALSE"
    subprocess.run(make.split(), cwd=rig.folder, check=True, capture_output=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    hub, port = rig.hub(), rig.port()
    proxy, url = start(rig, hub, port), f"https://localhost:{port}"
    until(lambda: proxy.check_running() or listens(port))

    def add_token(name, role):
        add = ["token", "add", name, "--role", role, "--no-pin", "--data", hub.data]
        return rig.run(*add).strip()

    agent = rig.agent(hub, url=url, token=add_token("r1", "robot"))
    token = add_token("ann", "teacher")
    teacher = tutela.Teacher(url, token, timeout=600)
    # Longer than the megabyte at which nginx stops by default.
    line = json.dumps({"state": VISITOR, "action": "open"}) + " " * 1000 + "\n"
    teacher.import_lessons(line.encode() * 1100)
    agent.expect({"do": "open"}, VISITOR)
    assert "open" in teacher.export_lessons().decode()

    pause = ["--cacert", certificate, "-X", "PUT", f"{url}/api/pause", "-d", '{"paused": true}']
    pause += ["-H", f"Authorization: Bearer {token}"]
    assert "other sites" in curl(*pause, "-H", "Origin: https://site.example")
    assert json.loads(curl(*pause, "-H", f"Origin: {url}"))["paused"]
    agent.expect({"status": "paused"}, VISITOR)

    page = {"origin": url, "subprotocols": ["tutela", f"bearer.{token}"], "proxy": None}
    trust = ssl.create_default_context(cafile=certificate)
    with connect(f"wss://localhost:{port}/api/live", ssl=trust, **page) as feed:
        assert json.loads(feed.recv())["status"]["paused"]


def test_curl_accepts_the_hubs_own_certificate_under_its_host_name(rig):
    data = rig.path("hub")
    rig.run("token", "add", "ann", "--role", "viewer", "--data", data)
    own, public = data / "certificate.pem", rig.folder / "hub.crt"
    hub = rig.hub(data=data, options=["--tls-cert", own, "--tls-key", own])
    subprocess.run(["openssl", "x509", "-in", own, "-out", public], check=True)
    host = socket.gethostname()
    for name in [host, f"{host.partition('.')[0]}.local", "localhost"]:
        way = ["--cacert", public, "--connect-to", f"::127.0.0.1:{hub.port}"]
        assert curl(*way, f"https://{name}/healthz") == "ok\n"


def test_head_works_wherever_get_does(rig):
    hub = rig.hub()
    paths = hub.teacher.request("GET", "/api/openapi.json")["paths"]
    plain = [path for path, methods in paths.items() if "get" in methods and "{" not in path]
    assert "/healthz" in plain

    def ask(method, path):
        with socket.create_connection(("127.0.0.1", hub.port)) as client:
            head = f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
            client.sendall(f"{head}Authorization: Bearer {hub.token}\r\n\r\n".encode())
            head, _, body = client.makefile("rb").read().partition(b"\r\n\r\n")
        return re.findall(rb"HTTP/1.1 \d+|content-type: .*", head.replace(b"\r", b"")), body

    for path in ["/", *plain]:
        assert ask("HEAD", path) == (ask("GET", path)[0], b""), path
