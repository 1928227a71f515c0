"""Hubs that come back with less than their agents hold."""

import json
import urllib.request

import pytest

import tutela
from bus import Relay, Simulation, logged, plain_server
from harness import NOBODY, VISITOR, until
from test_catching_up import (
    COUNTER,
    KEPT,
    REGRETTED,
    absent_agent,
    import_tickets,
    stalled_catch_up,
)

RED = {"visitor": True, "light": "red"}


def back_up(rig, hub):
    backup = rig.path("backup")
    rig.run("backup", backup, "--data", hub.data)
    return backup


def restore(hub, backup):
    hub.kill()
    hub.data = backup
    hub.start()


def missing(hub):
    [gap] = until(lambda: hub.teacher.missing())
    return gap


def is_refused(hub, token):
    try:
        tutela.Teacher(hub.url, token).status()
    except tutela.Refused as refusal:
        return refusal.status == 401
    return False


def test_undos_replacements_and_revocations_are_taken_back_after_a_restore(rig):
    hub = rig.hub()
    agent = rig.agent(hub, token=hub.add_token("r1"))
    fired, also_fired = hub.add_token("bob", "teacher"), hub.add_token("eve", "teacher")
    undone = hub.teacher.teach(VISITOR, "open")
    replaced = hub.teacher.teach(NOBODY, "ring")
    backup = back_up(rig, hub)
    hub.teacher.undo(undone.id)
    revision = hub.teacher.teach(NOBODY, "close", replaces=[replaced.id]).revision
    rig.run("token", "revoke", "bob", "--data", hub.data)
    agent.follow(revision + 1, NOBODY)
    assert hub.process.stop() == 0
    rig.run("token", "revoke", "eve", "--data", hub.data)
    hub.start()
    agent.follow(revision + 2, NOBODY)

    restore(hub, backup)
    hub.teacher.teach(RED, "ring")
    hub.await_robots("r1")
    assert agent.decide(VISITOR)["do"] == "wait"
    assert agent.decide(NOBODY).items() >= {"do": "close", "connected": False}.items()
    gap = missing(hub)
    assert (gap.agent, gap.lessons, gap.replacements, gap.undos) == ("r1", 1, 1, 1)
    assert gap.revocations == 2
    logged(hub.process, r"lacks 4 entries \(1 lesson, 1 replacement, 1 undo, 2 revocations\)")
    request = urllib.request.Request(f"{hub.url}/metrics")
    request.add_header("Authorization", f"Bearer {hub.token}")
    with urllib.request.urlopen(request) as metrics:
        assert "tutela_missing_entries 4" in metrics.read().decode()
    with pytest.raises(tutela.Refused, match="teacher token cannot"):
        tutela.Teacher(hub.url, fired).take_back(gap.id)

    assert f"{gap.id}  4 entries" in rig.run("recover", "--data", hub.data)
    assert "Took back 4" in rig.run("recover", "--take-back", gap.id, "--data", hub.data)
    assert is_refused(hub, fired) and is_refused(hub, also_fired)
    agent.expect({"do": "ring", "connected": True}, RED)
    assert [agent.decide(state)["do"] for state in (VISITOR, NOBODY)] == ["wait", "close"]
    hub.restart()
    assert [lesson.action for lesson in hub.teacher.lessons()] == ["ring", "close"]
    assert hub.teacher.missing() == []
    assert "list them again" in rig.run(
        "recover", "--discard", gap.id, "--data", hub.data, status=2
    )


def test_rules_are_taken_back_in_their_order_after_a_restore(rig):
    hub = rig.hub()
    agent, rules = rig.agent(hub), hub.teacher.rules
    hub.teacher.teach(VISITOR, "open")
    undone = rules.add(tutela.Rule([], "close"))
    backup = back_up(rig, hub)
    rules.undo(undone.id)
    ring = rules.add(tutela.Rule([], "ring"))
    never = rules.add(tutela.Rule([{"feature": "visitor", "is": True}], never=["ring"]))
    agent.follow(rules.move(never.id, before=ring.id), VISITOR)

    restore(hub, backup)
    gap = missing(hub)
    assert (gap.rules, gap.undos) == (3, 1)
    hub.teacher.take_back(gap.id)
    assert [listed.id for listed in rules.live()] == [never.id, ring.id]
    agent.expect({"do": "open", "connected": True}, VISITOR)


def test_robots_keep_their_lessons_at_a_new_folder_until_the_owner_discards_them(rig):
    hub = rig.hub()
    agent = rig.agent(hub)
    hub.teacher.teach(VISITOR, "open")
    agent.expect({"do": "open"}, VISITOR)
    agent.kill()

    new = rig.hub()
    new.teacher.teach(NOBODY, "close")
    agent = rig.agent(new, data=agent.data)
    assert agent.decide(VISITOR)["do"] == "open"
    new.await_robots("r1")
    assert agent.decide(VISITOR)["do"] == "open"

    new.teacher.discard(missing(new).id)
    agent.expect({"do": "close", "connected": True}, NOBODY)
    assert agent.decide(VISITOR)["status"] == "waiting"
    [log] = agent.data.glob("set-aside-*.log")
    assert len(log.read_text().splitlines()) == 2
    [lessons] = agent.data.glob("set-aside-*.jsonl")
    assert json.loads(lessons.read_text())["action"] == "open"
    rig.run("lessons", "import", lessons, "--data", new.data)
    agent.expect({"do": "open"}, VISITOR)


def test_a_restored_hub_stops_robots_and_lifts_no_pause_that_it_has_lost(rig):
    hub = rig.hub()
    agent = rig.agent(hub)
    hub.teacher.teach(VISITOR, "open")
    backup = back_up(rig, hub)
    hub.teacher.pause("r2")
    agent.follow(2, VISITOR)

    restore(hub, backup)
    hub.teacher.pause()
    agent.expect({"status": "paused"}, VISITOR)
    hub.kill()
    agent.kill()
    agent.start()
    assert agent.decide(VISITOR)["status"] == "paused"
    hub.start()
    hub.teacher.resume("r2")
    hub.teacher.resume()
    agent.expect({"do": "open"}, VISITOR)
    assert agent.decide(VISITOR, "r2")["status"] == "paused"

    hub.teacher.take_back(missing(hub).id)
    assert agent.expect({"connected": True}, VISITOR, "r2")["status"] == "paused"
    assert hub.teacher.status()["paused_robots"] == ["r2"]
    hub.teacher.resume("r2")
    agent.expect({"do": "open"}, VISITOR, "r2")


@pytest.mark.parametrize("is_older", [True, False])
def test_an_agent_with_two_hubs_moves_to_no_older_log_and_returns_to_the_first(rig, is_older):
    first = rig.hub()
    lesson = first.teacher.teach(VISITOR, "open")
    older = back_up(rig, first)
    first.teacher.undo(lesson.id)
    second = rig.hub(data=older if is_older else back_up(rig, first))
    agent = rig.agent(first, url=f"{first.url},{second.url}")
    agent.follow(2, VISITOR)

    first.kill()
    second.await_robots("r1")
    assert agent.decide(VISITOR)["do"] == "wait"
    first.start()
    first.teacher.pause()
    agent.expect({"status": "paused", "connected": True}, VISITOR)
    first.teacher.teach(VISITOR, "ring")
    first.teacher.resume()
    agent.expect({"do": "ring"}, VISITOR)


@pytest.fixture
def bus(rig):
    server, url = plain_server(rig)
    server.start()
    return ["--bus", url]


@pytest.mark.parametrize("name", [[], ["--hub-name", "plant"]])
def test_behind_a_relay_an_agent_moves_to_no_older_log_and_returns_to_its_hub(rig, bus, name):
    first = rig.hub(options=[*bus, *name])
    lesson = first.teacher.teach(VISITOR, "open")
    older = back_up(rig, first)
    first.teacher.undo(lesson.id)
    first.restart()
    agent = rig.agent(first, url=Relay(rig, bus).await_hub().url)
    agent.follow(2, VISITOR)

    first.kill()
    second = rig.hub(data=older, options=[*bus, *name])
    second.await_robots("r1")
    assert agent.decide(VISITOR)["do"] == "wait"
    assert missing(second).undos == 1
    first.start()
    first.teacher.pause()
    agent.expect({"status": "paused", "connected": True}, VISITOR)


def test_a_simulation_gives_a_restored_hub_its_lessons_back(rig, bus):
    task = rig.path("ball-sorting", ".toml")
    rig.run("init", task, "--world", "ball-sorting")
    hub = rig.hub(task.read_text(), options=[*bus, "--hub-name", "plant"])
    backup = back_up(rig, hub)
    Simulation(rig, bus)
    question = hub.question()
    revision = hub.teacher.answer(question, "wait").revision
    until(lambda: any(robot["revision"] >= revision for robot in hub.teacher.robots()))

    restore(hub, backup)
    assert hub.teacher.take_back(missing(hub).id)["lessons"] == 1
    assert [lesson.state for lesson in hub.teacher.lessons()] == [question.state]


def test_a_backup_does_not_end_the_wait_for_an_undo_until_its_owner_discards_that(rig):
    hub = rig.hub(COUNTER)
    hub.teacher.teach(KEPT, "serve")
    regretted = hub.teacher.teach(REGRETTED, "refuse")
    data = absent_agent(rig, hub)
    older = rig.hub(COUNTER, data=back_up(rig, hub))
    import_tickets(hub, 2000)
    hub.teacher.undo(regretted.id)
    with stalled_catch_up(rig, hub, data) as (agent, meter):
        agent.expect({"do": "wait"}, REGRETTED)
        agent.kill()
        meter.lift()

    agent = rig.agent(older, data=data)
    assert agent.expect({"connected": True}, REGRETTED)["do"] == "wait"
    gap = missing(older)
    assert (gap.source, gap.stops_robots) == ("announced", True)
    assert "an undo or a replacement" in rig.run("recover", "--data", older.data)
    with pytest.raises(tutela.Refused, match="no connected agent holds"):
        older.teacher.take_back(gap.id)
    assert agent.decide(REGRETTED)["do"] == "wait"
    rig.run("recover", "--discard", gap.id, "--data", older.data)
    agent.expect({"do": "refuse"}, REGRETTED)
    older.restart()
    assert older.teacher.missing() == []


def test_a_new_agent_waits_at_a_hub_that_lacks_an_undo_until_the_reporter_is_revoked(rig):
    hub = rig.hub()
    holder = rig.agent(hub, token=hub.add_token("r1"))
    undone = hub.teacher.teach(VISITOR, "open")
    backup = back_up(rig, hub)
    holder.follow(hub.teacher.undo(undone.id), VISITOR)
    restore(hub, backup)
    assert missing(hub).agent == "r1"
    holder.kill()
    until(lambda: missing(hub).source == "away")

    new = rig.agent(hub)
    assert new.decide(VISITOR, "r2")["do"] == "wait"
    rig.run("token", "revoke", "r1", "--data", hub.data)
    until(lambda: new.decide(VISITOR, "r2")["do"] == "open")


@pytest.mark.parametrize("has_relay", [False, True])
def test_an_agent_whose_token_the_backup_lacks_is_shown_as_refused_and_unreached(rig, has_relay):
    options = []
    if has_relay:
        server, url = plain_server(rig)
        server.start()
        options = ["--bus", url]
    hub = rig.hub(options=options)
    backup = back_up(rig, hub)
    url = Relay(rig, options).await_hub().url if has_relay else hub.url
    agent = rig.agent(hub, url=url, token=hub.add_token("r1"))
    agent.expect({"connected": True}, VISITOR)
    assert hub.teacher.status()["refused_agents"] == []

    restore(hub, backup)
    until(lambda: hub.teacher.status()["refused_agents"] == ["127.0.0.1"])
    assert hub.teacher.status()["unreached"]["count"] == 0
    hub.teacher.pause()
    assert hub.teacher.status()["unreached"]["robots"] == ["refused agent at 127.0.0.1"]
