"""A cut link and a narrow one, between hosts in network namespaces."""

import subprocess

import pytest

from harness import NOBODY, VISITOR, until
from network import namespaces


@pytest.fixture
def hosts(rig):
    """The hub's host, the hub, and an agent on another host that knows one lesson."""
    with namespaces(2) as (centre, robot):
        hub = rig.hub(listen=f"{centre.address}:0", prefix=centre.prefix)
        agent = rig.agent(hub, token=hub.add_token("r1"), prefix=robot.prefix)
        agent.follow(centre.call(lambda: hub.teacher.teach(VISITOR, "open").revision), VISITOR)
        centre.call(lambda: hub.await_robots("r1"))
        yield centre, hub, agent


def on(host, command):
    subprocess.run([*host.prefix, *command.split()], check=True)


@pytest.mark.slow
def test_across_a_cut_link_a_robot_goes_on_and_then_catches_up(hosts):
    centre, hub, agent = hosts

    def cut_and_mend():
        on(centre, "ip link set to0 down")
        agent.expect({"connected": False, "do": "open"}, VISITOR)
        until(lambda: hub.robots() == {"r1": "offline"})
        hub.teacher.teach(NOBODY, "close")
        hub.teacher.pause()
        assert hub.teacher.status()["unreached"]["robots"] == ["r1"]
        assert agent.decide(NOBODY)["status"] == "waiting"

        on(centre, "ip link set to0 up")
        agent.expect({"connected": True, "status": "paused"}, NOBODY)
        until(lambda: hub.teacher.status()["unreached"]["count"] == 0)
        hub.teacher.resume()
        agent.expect({"do": "close"}, NOBODY)

    centre.call(cut_and_mend)


def test_a_log_arrives_over_a_link_that_takes_many_heartbeats_to_carry_it(hosts):
    centre, hub, agent = hosts
    on(centre, "tc qdisc add dev to0 root tbf rate 200kbit burst 4kb latency 400ms")
    file = b"visitor,light,action\n" + b"no,green,close\n" * 500
    revision = centre.call(lambda: hub.teacher.import_lessons(file)["revision"])
    assert agent.decide(VISITOR)["do"] == "open"
    assert agent.follow(revision, NOBODY)["do"] == "close"
