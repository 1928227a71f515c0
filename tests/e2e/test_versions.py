"""Hubs, relays and agents of different versions. A proxy changes the version that one gives."""

import re
from types import SimpleNamespace

import pytest

from bus import Relay, logged, plain_server
from harness import VISITOR, until
from network import Proxy

OLDER_AGENT = "the agent speaks protocol 1 and the {} speaks protocol 2; upgrade the agent"


@pytest.fixture
def bus(rig):
    server, url = plain_server(rig)
    server.start()
    return url


def proxy_to(url, rewrite):
    return Proxy(SimpleNamespace(port=int(url.rpartition(":")[2])), rewrite=rewrite)


@pytest.mark.parametrize("door", ["hub", "relay"])
def test_an_older_agent_is_told_and_named_and_goes_on_with_what_it_knows(rig, bus, door):
    hub = rig.hub(options=["--bus", bus])
    server = hub if door == "hub" else Relay(rig, ["--bus", bus]).await_hub()
    token = hub.add_token("r1")
    agent = rig.agent(hub)
    agent.follow(hub.teacher.teach(VISITOR, "open").revision, VISITOR, "earlier")
    agent.kill()

    def rewrite(data):
        return data.replace(b"tutela-protocol: 2", b"tutela-protocol: 1")

    with proxy_to(server.url, rewrite) as proxy:
        agent = rig.agent(hub, token=token, url=proxy.url, data=agent.data)
        agent.expect({"do": "open", "connected": False}, VISITOR)
        logged(agent.process, "speak.? protocol .*same version of Tutela")
        logged(server.process, "`r1` is refused.*" + OLDER_AGENT.format(door))
        agent.expect({"do": "open"}, VISITOR)
        hub.teacher.pause()
        until(lambda: "r1" in hub.teacher.status()["unreached"]["robots"])
        until(lambda: len(proxy.connections) > 3)
    assert len(re.findall("is refused", server.process.log)) == 1


def test_a_hub_of_another_version_is_named_by_all_on_the_bus(rig, bus):
    version = [b"\x02"]

    def rewrite(data):
        return data.replace(b"\xa8protocol\x02", b"\xa8protocol" + version[0])

    with proxy_to(bus, rewrite) as proxy:
        hub = rig.hub(options=["--bus", proxy.url.replace("http", "nats")])
        relay = Relay(rig, ["--bus", bus]).await_hub()
        agent = rig.agent(hub, url=relay.url)
        agent.follow(hub.teacher.teach(VISITOR, "open").revision, VISITOR)
        hub.kill()
        logged(agent.process, "cannot reach the hub")
        version[0] = b"\x03"
        hub.start()

        mismatch = "the hub speaks protocol 3 and the relay.* protocol 2; upgrade the relay"
        logged(relay.process, mismatch)
        logged(agent.process, mismatch)
        logged(hub.process, "robots on the bus hear no lesson or pause")
        agent.expect({"do": "open", "connected": False}, VISITOR)

        # This relay has never had the hub's tokens.
        late = Relay(rig, ["--bus", bus])
        logged(late.process, mismatch)
        newcomer = rig.agent(hub, url=late.url)
        assert newcomer.process.popen.wait() == 1
        assert "same version of Tutela" in newcomer.process.log
