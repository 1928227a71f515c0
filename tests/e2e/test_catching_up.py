"""No robot acts on what was taken back or corrected, however slowly the news reaches it."""

import random
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

import tutela
from bus import Relay, plain_server
from harness import PAIR, until
from network import Proxy

COUNTER = """
name = "counter"
silent_after_ms = 60000

[roles.clerk]
actions = ["wait", "serve", "refuse"]
while_waiting = "wait"
learner = "table"
observes = { ticket = "number" }
"""
KEPT, REGRETTED = {"ticket": -1}, {"ticket": -2}

FIELD = """
name = "field"

[roles.rover]
actions = ["wait", "left", "right"]
while_waiting = "wait"
observes = { x = "number", y = "number" }
"""


class Meter:
    """Counts the bytes that pass a proxy, and holds back those past its `limit`."""

    def __init__(self, limit=float("inf")):
        self.bytes, self._limit = 0, limit
        self._lifted = threading.Event()

    def __call__(self, data):
        self.bytes += len(data)
        if self.is_spent():
            self._lifted.wait()
        return data

    def is_spent(self):
        return self.bytes > self._limit

    def lift(self):
        self._lifted.set()


def import_tickets(hub, count):
    rows = "".join(f"{ticket},serve\n" for ticket in range(count))
    return hub.teacher.import_lessons(f"ticket,action\n{rows}".encode())["revision"]


def absent_agent(rig, hub):
    """The folder of an agent that knows the log so far, and is switched off."""
    agent = rig.agent(hub)
    agent.follow(hub.teacher.status()["revision"], KEPT)
    agent.kill()
    return agent.data


@contextmanager
def stalled_catch_up(rig, hub, data):
    """An agent whose link stalls after a few stretches of the log, and the meter that stalls it."""
    meter = Meter(limit=300_000)
    with Proxy(hub, rewrite=meter) as proxy:
        agent = rig.agent(hub, url=proxy.url, data=data)
        until(meter.is_spent)
        yield agent, meter


def test_a_lesson_that_came_and_went_during_an_absence_is_never_obeyed(rig):
    hub = rig.hub(COUNTER)
    hub.teacher.teach(KEPT, "serve")
    data = absent_agent(rig, hub)
    regretted = hub.teacher.teach(REGRETTED, "refuse")
    import_tickets(hub, 2000)
    revision = hub.teacher.undo(regretted.id)

    with stalled_catch_up(rig, hub, data) as (agent, meter):
        assert agent.expect({"connected": False}, REGRETTED)["do"] == "wait"
        assert agent.decide(KEPT)["do"] == "serve"
        meter.lift()
        assert agent.follow(revision, REGRETTED)["do"] == "wait"


def test_an_undo_stops_a_robot_before_the_backlog_arrives_and_through_a_restart(rig):
    hub = rig.hub(COUNTER)
    hub.teacher.teach(KEPT, "serve")
    regretted = hub.teacher.teach(REGRETTED, "refuse")
    data = absent_agent(rig, hub)
    import_tickets(hub, 2000)
    revision = hub.teacher.undo(regretted.id)

    with stalled_catch_up(rig, hub, data) as (agent, meter):
        agent.expect({"connected": False, "do": "wait"}, REGRETTED)
        agent.kill()
        agent.start()
        assert agent.decide(REGRETTED)["do"] == "wait"
        meter.lift()
        assert agent.follow(revision, KEPT)["do"] == "serve"


def test_a_catch_up_ends_though_the_agent_is_killed_after_every_few_stretches(rig):
    hub = rig.hub(COUNTER)
    data = absent_agent(rig, hub)
    revision = import_tickets(hub, 3000)
    for _ in range(12):
        meter = Meter(limit=300_000)
        with Proxy(hub, rewrite=meter) as proxy:
            agent = rig.agent(hub, url=proxy.url, data=data)
            until(lambda a=agent, m=meter: m.is_spent() or a.decide(KEPT)["revision"] == revision)
            agent.kill()
            meter.lift()
        if not meter.is_spent():
            return
    pytest.fail("every start fetched the same stretches again")


def test_after_a_resume_a_robot_moves_only_by_a_fit_that_has_the_correction(rig):
    hub, dice = rig.hub(FIELD), random.Random(0)
    points = [(dice.random(), dice.random()) for _ in range(5000)]
    rows = "".join(f"{x},{y},{'left' if x < y else 'right'}\n" for x, y in points)
    revision = hub.teacher.import_lessons(f"x,y,action\n{rows}".encode())["revision"]
    agent, place = rig.agent(hub), {"x": 0.1, "y": 0.9}
    assert agent.follow(revision, place)["do"] == "left"

    hub.teacher.pause()
    agent.expect({"status": "paused"}, place)
    correction = hub.teacher.teach({"x": 0.2, "y": 0.6}, "right")
    hub.teacher.resume()
    assert agent.expect({"status": "acting"}, place)["revision"] >= correction.revision


def test_an_undone_lesson_cannot_be_replaced_from_another_role(rig):
    teacher, moving = rig.hub(PAIR).teacher, {"moving": True}
    first = teacher.teach(moving, "go", role="leader")
    second = teacher.teach(moving, "stop", role="leader", replaces=[first.id])
    teacher.undo(second.id)
    with pytest.raises(tutela.Refused, match="another policy"):
        teacher.teach({"leader_moving": True}, "go", role="follower", replaces=[second.id])


def test_a_comment_in_the_task_file_reaches_no_robot(rig):
    hub = rig.hub(COUNTER)
    revision = hub.teacher.teach(KEPT, "serve").revision
    hub.restart(f"# Tickets are drawn at the door.\n{COUNTER}")
    assert hub.teacher.status()["revision"] == revision


def test_a_relay_brings_the_log_over_the_bus_once_for_all_its_agents(rig):
    server, url = plain_server(rig)
    server.start()
    hub = rig.hub(COUNTER, options=["--bus", url])
    revision, meter = import_tickets(hub, 3000), Meter()
    with Proxy(SimpleNamespace(port=int(url.rpartition(":")[2])), rewrite=meter) as proxy:
        relay = Relay(rig, ["--bus", proxy.url.replace("http", "nats")]).await_hub()

        def bytes_for(count):
            before = meter.bytes
            agents = [rig.agent(hub, url=relay.url) for _ in range(count)]
            for number, agent in enumerate(agents):
                assert agent.follow(revision, {"ticket": 0}, f"r{count}-{number}")["do"] == "serve"
            return meter.bytes - before

        for_one = bytes_for(1)
        relay.kill()
        relay.start()
        relay.await_hub()
        assert bytes_for(8) < 3 * for_one


def test_a_first_start_goes_on_through_many_dropped_connections_that_each_bring_some_log(rig):
    hub = rig.hub(COUNTER)
    import_tickets(hub, 6000)
    hub.teacher.teach(KEPT, "serve")
    meter = Meter()

    def drop_now_and_then(data):
        if meter(data) and meter.bytes > 150_000:
            meter.bytes = 0
            proxy.drop_clients()
        return data

    with Proxy(hub, rewrite=drop_now_and_then) as proxy:
        rig.agent(hub, url=proxy.url).expect({"do": "serve"}, KEPT)
        assert len(proxy.connections) > 7
