"""The files in deploy/. No service manager or container runs here, so their commands run bare."""

import json
import re
import shlex
import shutil
import subprocess

import pytest

import tutela
from harness import DOOR, ROOT, VISITOR, accepts, until

UNITS = ROOT / "deploy/systemd"


def command(rig, unit):
    """A unit's command, with its folders in the test's own, and on loopback."""
    [line] = re.findall(r"^ExecStart=(.*)", (UNITS / unit).read_text(), re.MULTILINE)
    line = re.sub(r"/(etc|var/lib|run)/", r"\1/", line).replace("$$", "$").replace("%%", "%")
    line = line.replace("/usr/local/bin/tutela", str(rig.binary))
    line = line.replace("${CREDENTIALS_DIRECTORY}", ".")
    return shlex.split(line.replace("0.0.0.0:7878", "127.0.0.1:0"))


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_accepts_the_units(rig):
    units = [*UNITS.glob("*.service"), *UNITS.glob("*.timer")]
    for unit in units:
        text = unit.read_text().replace("/usr/local/bin/tutela", str(rig.binary))
        (rig.folder / unit.name).write_text(text)
    verify = ["systemd-analyze", "verify", *(rig.folder / unit.name for unit in units)]
    done = subprocess.run(verify, capture_output=True, text=True)
    assert (done.returncode, "tutela" in done.stderr) == (0, False), done.stderr


def test_the_units_commands_work_together_and_log_no_token(rig, monkeypatch):
    monkeypatch.chdir(rig.folder)
    for folder in ["etc/tutela", "run/tutela-agent"]:
        (rig.folder / folder).mkdir(parents=True)
    (rig.folder / "etc/tutela/task.toml").write_text(DOOR)
    data, socket = rig.folder / "var/lib/tutela-hub", "run/tutela-agent/agent.sock"

    hub = rig.spawn(*command(rig, "tutela-hub.service"))
    until(lambda: hub.check_running() or (data / "hub.json").exists())
    contact = json.loads((data / "hub.json").read_text())
    tutela.Teacher(contact["url"], contact["token"]).teach(VISITOR, "open")

    token = rig.run("token", "add", "r1", "--role", "robot", "--data", data)
    (rig.folder / "token").write_text(token)
    agent = rig.spawn(*command(rig, "tutela-agent.service"), env={"TUTELA_HUB": contact["url"]})
    until(lambda: agent.check_running() or accepts(socket))
    with tutela.Agent(socket=socket) as client:
        assert client.robot("r1").decide(VISITOR).action == "open"

    subprocess.run(command(rig, "tutela-backup.service"), check=True)
    [backup] = (rig.folder / "var/lib/tutela-backups").iterdir()
    assert "open" in rig.run("lessons", "export", "--data", backup)

    assert (hub.stop(), agent.stop()) == (0, 0)
    assert contact["url"] in hub.log
    assert not any(secret[:16] in hub.log + agent.log for secret in [token, contact["token"]])
