"""Files that are damaged, missing or read-only, on the hub and on a robot."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import disks
from disks import contents, read_only, sql
from harness import until
from test_machine_faults import COUNTER, parity
from test_practice import A, Field

TICKETS = range(1000, 1050)


def taught_hub(rig):
    hub = rig.hub(COUNTER)
    for ticket in TICKETS:
        hub.teacher.teach({"ticket": ticket}, parity(ticket))
    return hub


def refusal(rig, hub, data=None):
    """What a hub says as it refuses to start."""
    options = ["--data", data or hub.data, "--listen", "127.0.0.1:0"]
    process = rig.spawn(rig.binary, "serve", hub.task_file, *options)
    until(lambda: process.popen.poll() is not None or "Teach `" in process.log)
    assert process.popen.poll() == 1, process.log
    return process.log


def repair_as_told(rig, message):
    return rig.run(*re.search("`tutela (repair .*?)`", message)[1].split())


def tickets(hub):
    return [lesson.state["ticket"] for lesson in hub.teacher.lessons()]


def change_a_digit(file):
    disks.replace(file, b'"ticket":1030', b'"ticket":1031')


def drop_the_tail(file):
    table = sql(file, "SELECT name FROM sqlite_master WHERE name IN ('log', 'entries')")[0][0]
    sql(file, f"DELETE FROM {table} WHERE revision > 30")


DAMAGE = [
    disks.empty,
    Path.unlink,
    disks.truncate,
    disks.zero_last_page,
    change_a_digit,
    drop_the_tail,
    disks.spoil_wal,
]


def end_and_damage(process, file, damage):
    if damage is disks.spoil_wal:
        process.kill()
    else:
        assert process.stop() == 0
        # Moves any write-ahead log into the file.
        sql(file, "PRAGMA wal_checkpoint")
    damage(file)


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_hub_refuses_a_damaged_log_and_starts_after_the_repair_that_it_names(rig, damage):
    hub = taught_hub(rig)
    log = hub.data / "log.sqlite"
    end_and_damage(hub.process, log, damage)
    damaged = {name: data for name, data in contents(hub.data).items() if "-shm" not in name}

    message = refusal(rig, hub)
    assert f"{log} is damaged" in message
    lost = int(re.search(r"The last (\d+) of the log's 51 entries are lost", message)[1])
    assert (lost == 51) == (damage in [disks.empty, Path.unlink])
    assert "is damaged" in rig.run("backup", rig.path("backup"), "--data", hub.data, status=1)
    assert damaged.items() <= contents(hub.data).items()

    repair_as_told(rig, message)
    [aside] = hub.data.glob("set-aside-log-damaged-*")
    for name in damaged.keys() & {"log.sqlite", "log.sqlite-wal"}:
        assert (aside / name).read_bytes() == damaged[name]
    assert "No file" in rig.run("repair", "--data", hub.data)
    hub.start()
    assert tickets(hub) == list(TICKETS[:-lost])
    hub.teacher.teach({"ticket": 1}, "odd")
    hub.restart()


@pytest.mark.parametrize("damage", [disks.empty, disks.spoil_wal])
def test_after_a_repair_an_agent_gives_back_what_was_lost(rig, damage):
    hub, agent = taught_agent(rig)
    end_and_damage(hub.process, hub.data / "log.sqlite", damage)
    assert "tutela recover" in repair_as_told(rig, refusal(rig, hub))
    hub.start()
    [gap] = until(lambda: hub.teacher.missing())
    assert agent.decide({"ticket": 1049})["do"] == "odd"
    rig.run("recover", "--take-back", gap.id, "--data", hub.data)
    assert tickets(hub) == list(TICKETS)
    agent.expect({"do": "odd", "connected": True}, {"ticket": 1049})


def test_a_log_is_missed_even_if_its_witness_has_gone_too(rig):
    hub = taught_hub(rig)
    assert "another hub" in rig.run("repair", "--data", hub.data, status=2)
    hub.kill()
    for file in hub.data.glob("log.*"):
        file.unlink()
    assert "log.sqlite is damaged: it is missing" in refusal(rig, hub)


def test_a_backup_that_was_cut_short_is_refused(rig):
    hub, backup = taught_hub(rig), rig.path("backup")
    # The tokens fit under this limit on a file's size, and the log does not.
    rows = "".join(f"{ticket},even\n" for ticket in range(999))
    hub.teacher.import_lessons(f"ticket,action\n{rows}".encode())
    command = ["prlimit", "--fsize=100000", "--core=0", rig.binary, "backup", backup]
    assert rig.spawn(*command, "--data", hub.data).popen.wait() != 0
    assert (backup / "tokens.sqlite").exists()
    message = refusal(rig, hub, backup)
    assert "cut short" in message
    assert "log.sqlite" in message
    repair_as_told(rig, message)
    assert rig.hub(COUNTER, data=backup).token == hub.token


def test_a_whole_backup_can_be_copied_over_a_folder_but_not_its_log_alone(rig):
    hub, backup = taught_hub(rig), rig.path("backup")
    rig.run("backup", backup, "--data", hub.data)
    hub.teacher.teach({"ticket": 1}, "odd")
    hub.add_token("ann", "teacher")
    assert hub.process.stop() == 0
    shutil.copy(backup / "log.sqlite", hub.data)
    assert "The last 1 of the log's 52 entries" in refusal(rig, hub)
    shutil.copytree(backup, hub.data, dirs_exist_ok=True)
    hub.start()
    assert tickets(hub) == list(TICKETS)


def token_names(rig, data):
    listed = json.loads(rig.run("token", "list", "--json", "--data", data))
    return [token["name"] for token in listed["tokens"]]


def test_a_changed_token_is_noticed_and_the_others_are_kept(rig):
    hub = rig.hub()
    hub.add_token("ann", "viewer")
    hub.add_token("r1")
    assert hub.process.stop() == 0
    sql(hub.data / "tokens.sqlite", "UPDATE tokens SET role = 'teacher' WHERE name = 'ann'")
    message = refusal(rig, hub)
    assert "tokens.sqlite is damaged" in message
    assert "token list" in repair_as_told(rig, message)
    assert token_names(rig, hub.data) == ["r1"]
    hub.start()
    hub.add_token("ann", "viewer")


def test_a_lost_revocation_is_noticed(rig):
    hub = rig.hub()
    hub.add_token("ann", "teacher")
    assert hub.process.stop() == 0
    before = (hub.data / "tokens.sqlite").read_bytes()
    rig.run("token", "revoke", "ann", "--data", hub.data)
    (hub.data / "tokens.sqlite").write_bytes(before)
    assert "Tokens or revocations may be lost" in refusal(rig, hub)


@pytest.fixture
def practised(rig):
    """A robot that was shown `left`, and has found `right` better."""
    field = Field(rig)
    field.show()
    field.trials(1)
    field.stage("practise")
    field.practise("right", 40)
    field.trials(2)
    field.stage("perform")
    return field


def test_a_changed_trial_is_noticed_and_the_others_are_kept(rig, practised):
    hub = practised.hub
    assert hub.process.stop() == 0
    sql(hub.data / "trials.sqlite", "UPDATE trials SET robot = 'r2' WHERE number = 1")
    message = refusal(rig, hub)
    assert "trials.sqlite is damaged" in message
    repair_as_told(rig, message)
    hub.start()
    assert [trial["number"] for trial in practised.call("GET", "trials")["trials"]] == [2]


def test_an_agent_with_a_changed_q_table_gets_it_back_from_the_hub(practised):
    agent = practised.agent
    assert agent.process.stop() == 0
    file = agent.data / "practice.sqlite"
    [(table,)] = sql(file, "SELECT kept FROM tables WHERE robot = 'r1'")
    # The value 20.0, which becomes -20.0.
    changed = table.replace(b"\xcb\x40\x34", b"\xcb\xc0\x34")
    assert changed != table
    sql(file, "UPDATE tables SET kept = ? WHERE robot = 'r1'", changed)
    agent.start()
    agent.expect({"connected": True}, A, "idler", did="stand")
    assert "practice.sqlite is damaged" in agent.process.log
    assert list(agent.data.glob("set-aside-practice-damaged-*/practice.sqlite"))
    agent.expect({"do": "right"}, A)


def taught_agent(rig):
    hub = rig.hub(COUNTER)
    agent = rig.agent(hub)
    for ticket in TICKETS:
        agent.follow(hub.teacher.teach({"ticket": ticket}, parity(ticket)).revision, {"ticket": 0})
    return hub, agent


@pytest.mark.parametrize("damage", DAMAGE)
def test_an_agent_sets_a_damaged_copy_aside_and_fetches_the_log_again(rig, damage):
    hub, agent = taught_agent(rig)
    hub.kill()
    end_and_damage(agent.process, agent.data / "agent.sqlite", damage)

    # With no hub it has nothing to decide from, even at a second try.
    options = ["--hub", hub.url, "--data", agent.data]
    errors = [rig.run("agent", *options, env={"TUTELA_TOKEN": hub.token}, status=1) for _ in "12"]
    assert "agent.sqlite is damaged" in errors[0]
    assert all("cannot reach" in error for error in errors)
    assert len(list(agent.data.glob("set-aside-agent-damaged-*"))) == 1

    hub.start()
    agent.start()
    for ticket in TICKETS:
        assert agent.decide({"ticket": ticket})["do"] == parity(ticket)


@pytest.mark.parametrize("damaged", ["a lesson", "the record of the pause"])
def test_damage_does_not_lift_a_pause_that_the_hub_has_lost(rig, damaged):
    hub, agent = taught_agent(rig)
    backup = rig.path("backup")
    rig.run("backup", backup, "--data", hub.data)
    hub.teacher.pause()
    agent.follow(51, {"ticket": 1000})
    hub.kill()
    agent.kill()
    file = agent.data / "agent.sqlite"
    if damaged == "a lesson":
        sql(file, "UPDATE log SET entry = replace(entry, '1030', '1031')")
    else:
        sql(file, "UPDATE facts SET value = replace(value, '51', '11') WHERE name = 'pauses'")

    restored = rig.agent(rig.hub(COUNTER, data=backup), data=agent.data)
    assert restored.expect({"connected": True}, {"ticket": 1000})["status"] == "paused"
    assert "is damaged" in restored.process.log


@pytest.mark.parametrize("ending", ["kill", "stop"])
def test_on_a_read_only_disk_an_agent_decides_from_its_copy_and_still_pauses(rig, ending):
    hub, agent = taught_agent(rig)
    getattr(agent.process, ending)()
    agent = rig.agent(hub, data=agent.data, prefix=read_only(agent.data))
    assert agent.decide({"ticket": 1049})["do"] == "odd"
    hub.teacher.teach({"ticket": 7}, "odd")
    hub.teacher.pause()
    agent.expect({"status": "paused"}, {"ticket": 1049})

    disks.make_writable(agent.process, agent.data)
    hub.teacher.resume()
    agent.expect({"do": "odd", "connected": True}, {"ticket": 7})


def test_a_damaged_copy_on_a_read_only_disk_is_not_used(rig):
    hub, agent = taught_agent(rig)
    end_and_damage(agent.process, agent.data / "agent.sqlite", change_a_digit)
    agent = rig.agent(hub, data=agent.data, prefix=read_only(agent.data))
    assert agent.process.popen.wait() == 1
    assert re.search(r"agent\.sqlite is damaged.*--data", agent.process.log)


def test_the_databases_of_a_stopped_hub_are_whole_by_themselves(rig, practised):
    hub, copy = practised.hub, rig.path("copy")
    hub.add_token("ann", "teacher")
    assert hub.process.stop() == 0
    copy.mkdir()
    for file in hub.data.glob("*.sqlite"):
        shutil.copy(file, copy)
    assert token_names(rig, copy) == ["ann"]
    practised.hub = rig.hub(hub.task_file.read_text(), data=copy)
    practised.trials(2)
    assert practised.hub.teacher.status()["revision"] == 3


@pytest.mark.parametrize("is_read_only", [False, True])
@pytest.mark.parametrize("source", ["backup", "stopped"])
def test_reading_a_folder_does_not_write_to_it(rig, source, is_read_only):
    hub = taught_hub(rig)
    hub.add_token("ann", "teacher")
    folder = hub.data
    if source == "backup":
        folder = rig.path("backup")
        rig.run("backup", folder, "--data", hub.data)
    assert hub.process.stop() == 0
    before = contents(folder)

    def run(*words):
        command = [*(read_only(folder) if is_read_only else []), rig.binary, *words]
        return subprocess.check_output([*command, "--data", folder], text=True)

    assert len(run("lessons", "list").splitlines()) == 50
    assert len(run("lessons", "export").splitlines()) == 51
    assert "ann" in run("token", "list")
    run("backup", rig.path("second"))
    after = contents(folder)
    assert after.keys() == before.keys()
    # The index of a write-ahead log holds no data, and SQLite builds it anew.
    assert [name for name in before if after[name] != before[name] and "-shm" not in name] == []
