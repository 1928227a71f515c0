"""Folders that format version 1 wrote. They never change: later formats must open them."""

import fcntl
import json
import shutil
import socket
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

import tutela
from disks import contents, read_only, sql
from harness import until
from test_machine_faults import SmallDisk

FORMAT_1 = Path(__file__).parent / "format-1"
# A hub and an agent that were killed with every kind of entry and row in their -wal files, and
# what that hub answered. The agent has one trial that the hub never recorded.
KILLED = FORMAT_1 / "killed"
TASK = (KILLED / "task.toml").read_text()
ANSWERS = json.loads((KILLED / "answers.json").read_text())


@pytest.fixture
def no_hub():
    """An address that refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def test_an_agents_folder_of_format_1_opens(rig, no_hub):
    data = shutil.copytree(FORMAT_1 / "agent", rig.path("agent"))
    agent = rig.agent(None, url=no_hub, token="unused", data=data)
    assert agent.decide({"visitor": True}, "p1", role="porter")["do"] == "open"
    undone = agent.decide({"visitor": False}, "p1")
    assert (undone["status"], undone["reason"]) == ("waiting", "new")
    assert agent.decide({"visitor": True}, "p2", role="porter")["status"] == "paused"
    # Taught `left` in room a, and then found `right` better in practice.
    assert agent.decide({"room": "a"}, "r1", role="runner")["do"] == "right"
    assert agent.decide({"room": "a"}, "r2", role="runner")["do"] == "left"


def test_a_hubs_trials_of_format_1_open(rig):
    data = shutil.copytree(FORMAT_1 / "hub", rig.path("hub"))
    hub = rig.hub((FORMAT_1 / "task.toml").read_text(), data=data)
    trials = hub.teacher.request("GET", "/api/trials", robot="r1")["trials"]
    assert [(it["stage"], it["reward"]) for it in trials] == [("imitate", 2), ("practise", 10)]
    assert rig.agent(hub).expect({"do": "right"}, {"room": "a"}, "r1", role="runner")


def test_an_unreadable_trial_of_format_1_costs_no_other(rig):
    data = shutil.copytree(FORMAT_1 / "hub", rig.path("hub"))
    sql(data / "trials.sqlite", "UPDATE trials SET trial = x'00' WHERE stage = 'practise'")
    hub = rig.hub((FORMAT_1 / "task.toml").read_text(), data=data)
    [guided] = hub.teacher.request("GET", "/api/trials", robot="r1")["trials"]
    assert "is damaged, and is left out" in hub.process.log
    hub.teacher.request("DELETE", f"/api/trials/{guided['id']}")
    until(lambda: not hub.teacher.request("GET", "/api/robots/r1/q")["relearning"])


@pytest.mark.parametrize("file", sorted(path.name for path in FORMAT_1.glob("agent/*.sqlite")))
def test_an_agents_folder_of_a_newer_format_is_refused(rig, no_hub, file):
    data = shutil.copytree(FORMAT_1 / "agent", rig.path("agent"))
    with closing(sqlite3.connect(data / file)) as database:
        database.execute("PRAGMA user_version = 3")
    options = ["--hub", no_hub, "--data", data]
    error = rig.run("agent", *options, env={"TUTELA_TOKEN": "unused"}, status=1)
    assert "has format 3" in error


@pytest.fixture
def killed(rig):
    with tarfile.open(KILLED / "folders.tar.xz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            path = rig.folder / "killed" / member.name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(archive.extractfile(member).read())
    return rig.folder / "killed"


def holds(found, wanted):
    """Whether `found` is `wanted`, but for fields that have been added to the API."""
    if isinstance(wanted, dict):
        return all(key in found and holds(found[key], value) for key, value in wanted.items())
    if isinstance(wanted, list):
        return len(found) == len(wanted) and all(map(holds, found, wanted))
    return found == wanted


def assert_whole(hub):
    teacher = tutela.Teacher(hub.url, ANSWERS["teacher_token"])
    for path, wanted in ANSWERS["replies"].items():
        found = teacher.request("GET", path)
        assert holds(found, wanted), (path, found)
    assert hub.teacher.request("POST", "/api/tracking", ANSWERS["frame"])["repeat"]
    assert teacher.status()["paused_robots"] == ["p2"]


def format_of(file):
    return sql(file, "PRAGMA user_version")[0][0]


def test_a_killed_hubs_folder_opens_whole_and_is_set_aside_first(rig, killed):
    hub = rig.hub(TASK, data=killed / "hub")
    assert_whole(hub)
    hub.restart()
    assert_whole(hub)

    older = rig.path("older")
    older.mkdir()
    for name in ["log", "tokens", "trials"]:
        [aside] = hub.data.glob(f"set-aside-{name}-format-1-*/{name}.sqlite")
        assert (format_of(aside), format_of(hub.data / aside.name)) == (1, 2)
        shutil.copy(aside, older)
    assert_whole(rig.hub(TASK, data=older))


@pytest.mark.parametrize("is_read_only", [False, True])
def test_a_killed_agents_folder_opens_whole(rig, killed, no_hub, is_read_only):
    data = killed / "agent"
    prefix = read_only(data) if is_read_only else ()
    agent = rig.agent(None, url=no_hub, token="unused", data=data, prefix=prefix)
    state = {"visitor": True, "metres": 0.1, "light": "green"}
    assert agent.decide(state, "p1", role="porter")["do"] == "open"
    assert agent.decide(state, "p2", role="porter")["status"] == "paused"
    # Only the unrecorded trial makes `left` the better action.
    assert agent.decide({"room": "a"}, "r1", role="runner")["do"] == "left"
    assert "damaged" not in agent.process.log


def test_an_upgraded_agent_hands_in_the_trial_that_it_held(rig, killed):
    hub = rig.hub(TASK, data=killed / "hub")
    rig.agent(hub, data=killed / "agent")
    until(lambda: hub.teacher.request("GET", "/api/trials")["trials"][-1]["reward"] == 64)


def test_commands_leave_the_folder_of_a_running_older_hub_as_it_is(rig, killed):
    data, backup = killed / "hub", rig.path("backup")
    before = {name: held for name, held in contents(data).items() if "-shm" not in name}
    with (data / "hub.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert len(rig.run("lessons", "list", "--data", data).splitlines()) == 3
        assert "ann" in rig.run("token", "list", "--data", data)
        rig.run("backup", backup, "--data", data)
        for change in [["add", "bo", "--role", "viewer"], ["revoke", "ann"]]:
            assert "older version" in rig.run("token", *change, "--data", data, status=2)
    assert before.items() <= contents(data).items()
    assert format_of(backup / "log.sqlite") == 1
    assert_whole(rig.hub(TASK, data=backup))


def lengthen(log, count):
    """Adds resumes, which change nothing."""
    copies = """
        WITH RECURSIVE more(n) AS (SELECT 16 UNION ALL SELECT n + 1 FROM more WHERE n < 15 + ?)
        INSERT INTO log SELECT n, json_set(entry, '$.mark.revision', n, '$.mark.stamp', n)
        FROM more, log WHERE revision = 14"""
    sql(log, copies, count)


def serve(rig, data, prefix=()):
    options = ["--data", data, "--listen", "127.0.0.1:0"]
    return rig.spawn(*prefix, rig.binary, "serve", KILLED / "task.toml", *options)


def test_an_upgrade_that_is_killed_loses_nothing(rig, killed):
    data = killed / "hub"
    lengthen(data / "log.sqlite", 50_000)
    process, wal = serve(rig, data), data / "log.sqlite-wal"
    until(lambda: (wal.exists() and wal.stat().st_size) or (data / "hub.json").exists())
    process.kill()
    hub = rig.hub(TASK, data=data)
    assert hub.teacher.status()["revision"] >= 50_015
    assert len(list(hub.teacher.lessons())) == 3


def test_an_upgrade_on_a_full_disk_loses_nothing(rig, killed):
    disk = SmallDisk(rig)
    # Room for the log and for its copy, but not for the change as well.
    lengthen(killed / "hub/log.sqlite", 4000)
    data = shutil.copytree(killed / "hub", disk.root / "hub")
    process = serve(rig, data, disk.prefix)
    assert process.popen.wait(60) == 1
    assert "log.sqlite" in process.log
    assert "full" in process.log
    hub = rig.hub(TASK, data=shutil.copytree(data, rig.path("roomy")))
    assert hub.teacher.status()["revision"] >= 4015
