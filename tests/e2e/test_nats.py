"""Hubs, relays and simulations on a bus: finding each other, tokens, refusals and secrets."""

import json
from urllib.parse import quote

import pytest

from bus import Cluster, Relay, Simulation, logged, plain_server
from harness import DOOR, PAIR, ROOT, VISITOR, until
from network import namespaces

BALL_SORTING = (ROOT / "crates/worlds/src/ball_sorting/shared.toml").read_text()
FOLLOWER = {"robot": "follower", "role": "follower", "team": "a.b.*"}
LEADER = {"robot": "leader", "role": "leader", "team": "a.b.*"}


@pytest.fixture
def bus(rig):
    """The options for a server that has no settings."""
    server, url = plain_server(rig)
    server.start()
    return ["--bus", url]


def test_everything_may_start_before_the_hub_and_the_bus(rig):
    server, url = plain_server(rig)
    bus = ["--bus", url]
    relay, simulation = Relay(rig, bus), Simulation(rig, bus)
    logged(relay.process, f"cannot reach the bus at {url}")
    server.start()
    logged(simulation.process, "waiting for the hub")

    hub = rig.hub(BALL_SORTING, options=bus)
    relay.await_hub()
    state = {"red": False, "yellow": False, "blue": False, "empty": True}
    rig.agent(hub, url=relay.url).expect({"connected": True}, state, role="a")
    until(lambda: len(hub.robots()) == 3)
    assert simulation.process.stop() == 0
    assert json.load(simulation.process.popen.stdout)["robots"] == 2
    until(lambda: list(hub.robots()) == ["r1"])


def test_two_hubs_of_one_task_never_mix_their_logs(rig, bus):
    first = rig.hub(options=bus)
    unnamed = Relay(rig, bus)
    name = logged(unnamed.process, "following the hub `(.+?)`")[1]
    second = rig.hub(options=[*bus, "--hub-name", "a.b.*"])
    named = Relay(rig, [*bus, "--hub-name", "a.b.*"]).await_hub()
    first.teacher.teach(VISITOR, "open")
    second.teacher.teach(VISITOR, "ring")

    for command in (["relay", "--listen", "127.0.0.1:0"], ["sim", "ball-sorting"]):
        message = rig.run(*command, *bus, status=2)
        assert all(word in message for word in ["--hub-name", name, "a.b.*"]), message
    one, two = rig.agent(first, url=unnamed.url), rig.agent(second, url=named.url)
    one.expect({"do": "open"}, VISITOR)
    two.expect({"do": "ring"}, VISITOR)

    first.kill()
    one.expect({"do": "open", "connected": False}, VISITOR)
    logged(unnamed.process, "waiting for the hub")
    first.start()
    one.expect({"do": "open", "connected": True}, VISITOR)
    assert "following the hub `a.b.*`" not in unnamed.process.log


def test_a_relay_heeds_the_hubs_tokens(rig, bus):
    hub, relay = rig.hub(options=bus), Relay(rig, bus).await_hub()
    agent = rig.agent(hub, url=relay.url, token=hub.add_token("r1"))
    agent.expect({"connected": True}, VISITOR, "r1/arm")
    assert agent.say(robot="r2", state=VISITOR)["error"]["code"] == "forbidden"

    for token in ["wrong", hub.add_token("ada", "teacher")]:
        command = ["agent", "--hub", relay.url, "--data", rig.path("agent")]
        assert "refused" in rig.run(*command, env={"TUTELA_TOKEN": token}, status=1)

    rig.run("token", "revoke", "r1", "--data", hub.data)
    agent.expect({"connected": False}, VISITOR, "r1/arm")
    logged(agent.process, "refused the connection")


def hears(leader, follower, moving):
    """Waits until the follower acts on what the leader now says."""

    def follows():
        leader.decide({"moving": moving}, **LEADER)
        reply = follower.decide({}, **FOLLOWER)
        return (reply["do"], reply["status"]) == ("go" if moving else "stop", "acting")

    until(follows, f"the follower hears {moving}")


def pair(rig, bus):
    hub = rig.hub(PAIR, options=bus)
    hub.teacher.teach({"leader_moving": True}, "go", role="follower")
    hub.teacher.teach({"leader_moving": False}, "stop", role="follower")
    return hub


def test_teammates_on_different_relays_hear_each_other_with_the_hub_down(rig):
    cluster = Cluster(rig)
    hub = pair(rig, cluster.options("hub", 0))
    relays = [Relay(rig, cluster.options("relay", node)).await_hub() for node in (1, 2)]
    leader, follower = (rig.agent(hub, url=relay.url) for relay in relays)
    hears(leader, follower, True)

    hub.kill()
    follower.expect({"connected": False}, {}, **FOLLOWER)
    hears(leader, follower, False)
    leader.kill()
    leader.start()
    hears(leader, follower, True)
    leader.say(robot="leader", leave=True)
    follower.expect({"reason": "missing", "connected": False}, {}, **FOLLOWER)

    hub.start()
    follower.expect({"connected": True}, {}, **FOLLOWER)
    until(lambda: "follower" in hub.robots())
    assert follower.process.log.count("connected to") == 1


def test_an_agent_at_the_hub_and_one_at_a_relay_are_teammates(rig, bus):
    hub, relay = pair(rig, bus), Relay(rig, bus).await_hub()
    near, far = rig.agent(hub), rig.agent(hub, url=relay.url)
    hears(near, far, True)
    near.say(robot="leader", leave=True)
    far.say(robot="follower", leave=True)
    hears(far, near, False)


def test_an_agent_leaves_a_relay_that_has_lost_the_bus(rig):
    cluster = Cluster(rig)
    hub = rig.hub(options=cluster.options("hub", 0))
    relays = [Relay(rig, cluster.options("relay", node)).await_hub() for node in (1, 2)]
    agent = rig.agent(hub, url=",".join(relay.url for relay in relays))
    agent.expect({"connected": True}, VISITOR)
    cluster.nodes[1].kill()
    hub.teacher.teach(VISITOR, "open")
    agent.expect({"do": "open", "connected": True}, VISITOR)


def test_a_log_arrives_over_a_bus_with_tiny_messages(rig):
    server, url = plain_server(rig, "max_payload: 512")
    server.start()
    hub = rig.hub(f"{DOOR}# {'long ' * 10_000}", options=["--bus", url])
    hub.teacher.teach(VISITOR, "open")
    agent = rig.agent(hub, url=Relay(rig, ["--bus", url]).await_hub().url)
    assert agent.decide(VISITOR)["do"] == "open"


@pytest.mark.parametrize("user", ["relay", "sim"])
def test_only_the_hub_may_publish_the_log(rig, user):
    cluster = Cluster(rig)
    impostor = rig.hub(options=[*cluster.options(user), "--hub-name", "impostor"])
    logged(impostor.process, "refused by the bus .*Permissions Violation")
    relay = Relay(rig, cluster.options("relay"))
    logged(relay.process, "waiting for the hub")
    rig.hub(options=[*cluster.options("hub"), "--hub-name", "true"])
    logged(relay.process, "following the hub `true`")
    assert "impostor" not in relay.process.log


def test_a_refusing_bus_is_named_and_retried_and_no_password_is_logged(rig):
    password = "s3cret/with:signs"
    server, url = plain_server(rig, 'authorization { user: u, password: "other" }')
    server.start()
    secret_url = url.replace("://", f"://u:{quote(password, safe='')}@")
    env = {"TUTELA_BUS": secret_url, "TUTELA_LOG": "trace"}
    relay = Relay(rig, [], env=env)
    logged(relay.process, f"refused by the bus at {url}: the credentials are wrong")

    server.kill()
    [config] = rig.folder.glob("nats-*.conf")
    config.write_text(config.read_text().replace("other", password))
    server.start()
    logged(relay.process, "connected to the bus")
    mistyped = rig.run("relay", "--bus", secret_url.replace("nats", "http"), status=2)
    for text in [relay.process.log, mistyped, rig.run("relay", "--help", env=env)]:
        assert "s3cret" not in text


def test_a_relay_off_loopback_has_a_certificate_that_only_its_hubs_tokens_trust(rig):
    with namespaces(2) as (centre, robot):
        rig.spawn(*centre.prefix, "nats-server", "--addr", "127.0.0.1")
        bus = ["--bus", "nats://127.0.0.1"]
        relay = Relay(rig, bus, listen=f"{centre.address}:0", prefix=centre.prefix)
        assert relay.url.startswith("https://")
        hub = rig.hub(options=bus, prefix=centre.prefix)
        relay.await_hub()
        token = hub.add_token("r1")
        agent = rig.agent(hub, url=relay.url, token=token, prefix=robot.prefix)
        agent.expect({"connected": True}, VISITOR)

        mispinned = f"{token.partition('.')[0]}.{'0' * 64}"
        stranger = rig.agent(hub, url=relay.url, token=mispinned, prefix=robot.prefix)
        assert stranger.process.popen.wait() == 1
        assert "certificate is not the one" in stranger.process.log
