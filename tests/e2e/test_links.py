"""Links that are slow, half dead, refused or revoked."""

import shutil
import socket
import subprocess

import pytest

import tutela
from harness import NOBODY, PAIR, VISITOR, until
from network import Proxy


def refusal(rig, url, token, status=1):
    env = {"TUTELA_TOKEN": token}
    return rig.run("agent", "--hub", url, "--data", rig.path("agent"), status=status, env=env)


def test_a_revoked_robot_is_cut_off_and_goes_on_with_what_it_knows(rig):
    hub = rig.hub()
    agent, witness = rig.agent(hub, token=hub.add_token("r1")), rig.agent(hub)
    hub.teacher.teach(VISITOR, "open")
    agent.expect({"do": "open", "connected": True}, VISITOR)

    rig.run("token", "revoke", "r1", "--data", hub.data)
    agent.expect({"do": "open", "connected": False}, VISITOR)
    until(lambda: "refused the connection" in agent.process.log)

    hub.teacher.teach(NOBODY, "close")
    witness.expect({"do": "close"}, NOBODY, "witness")
    assert agent.decide(NOBODY)["status"] == "waiting"


def test_a_robots_token_neither_teaches_nor_reads_nor_speaks_for_another(rig):
    hub = rig.hub()
    token = hub.add_token("r1")
    client = tutela.Teacher(hub.url, token)
    attempts = [
        lambda: client.teach(VISITOR, "open"),
        lambda: list(client.lessons()),
        client.export_lessons,
        client.questions,
        client.resume,
    ]
    for attempt in attempts:
        with pytest.raises(tutela.Refused) as refused:
            attempt()
        assert refused.value.status == 403

    agent = rig.agent(hub, token=token)
    for other in ["r2", "r10"]:
        assert agent.say(robot=other, state=VISITOR)["error"]["code"] == "forbidden"
    agent.decide(VISITOR, "r1/arm")
    assert until(hub.robots) == {"r1/arm": "waiting"}


def test_an_agent_that_cannot_start_names_the_cause(rig):
    hub = rig.hub()
    assert "token" in refusal(rig, hub.url, "0123456789abcdef")
    assert "robot" in refusal(rig, hub.url, hub.add_token("ada", "teacher"))
    assert "one word" in refusal(rig, hub.url, "two words", status=2)
    assert "should look like" in refusal(rig, "127.0.0.1", hub.token, status=2)

    # A port of the test's own, on which nothing listens.
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        message = refusal(rig, url, hub.token)
    assert f"cannot reach {url}" in message
    assert "refused" in message


def test_another_protocol_version_is_named(rig):
    hub = rig.hub()
    header = b"tutela-protocol: "
    with Proxy(hub, rewrite=lambda data: data.replace(header, header + b"99")) as proxy:
        assert "protocol" in refusal(rig, proxy.url, hub.token)


def test_no_token_goes_to_a_hub_with_another_certificate(rig):
    hub = rig.hub()
    token = hub.add_token("r1")
    other = rig.hub()
    fingerprint = other.add_token("r1").partition(".")[2]
    pem = other.data / "certificate.pem"
    stranger = rig.hub(options=["--tls-cert", pem, "--tls-key", pem])

    assert "certificate is not the one" in refusal(rig, stranger.url, token)
    with pytest.raises(tutela.Unreachable, match="certificate is not the one"):
        tutela.Teacher(stranger.url, token).status()
    with pytest.raises(tutela.Unreachable, match="certificate verify failed"):
        tutela.Teacher(stranger.url, stranger.token).status()
    assert tutela.Teacher(stranger.url, f"{stranger.token}.{fingerprint}").status()["lessons"] == 0


def test_a_robot_that_reconnects_before_its_old_connection_closes_is_one_robot(rig):
    hub = rig.hub()
    with Proxy(hub) as proxy:
        agent = rig.agent(hub, url=proxy.url, token=hub.add_token("r1"))
        agent.decide(VISITOR)
        hub.question(state=VISITOR)

        proxy.drop_clients()
        until(lambda: len(proxy.connections) > 1)
        agent.expect({"connected": True}, NOBODY)
        question = hub.question(state=NOBODY)
        assert (question.waiting, len(hub.waiting_questions())) == (1, 1)
        assert hub.robots() == {"r1": "waiting"}
        assert sum(hub.teacher.status()["robots"].values()) == 1

        hub.teacher.answer(question, "close")
        agent.expect({"do": "close"}, NOBODY)


def test_of_two_agents_with_one_name_the_second_is_told_why_and_takes_over_later(rig):
    hub = rig.hub()
    token = hub.add_token("r1")
    first, second = rig.agent(hub, token=token), rig.agent(hub, token=token)
    first.decide(VISITOR)
    hub.question(state=VISITOR)

    error = until(lambda: second.say(robot="r1", state=NOBODY).get("error"))
    assert error["code"] == "name_taken"
    assert "another agent" in error["message"]
    hub.teacher.teach(VISITOR, "open")
    first.expect({"do": "open", "connected": True}, VISITOR)

    first.kill()
    until(lambda: second.say(robot="r1", state=VISITOR).get("do") == "open")


def test_over_a_slow_link_lessons_arrive_and_no_decision_waits_for_it(rig):
    hub = rig.hub()
    with Proxy(hub, delay=0.2) as proxy:
        agent = rig.agent(hub, url=proxy.url)
        agent.decide(VISITOR)
        hub.teacher.answer(hub.question(state=VISITOR), "open")
        agent.expect({"do": "open", "connected": True}, VISITOR)

        proxy.flowing.clear()
        assert [agent.decide(VISITOR)["do"] for _ in range(100)] == ["open"] * 100


@pytest.mark.skipif(not shutil.which("faketime"), reason="needs: apt-get install faketime")
@pytest.mark.parametrize("offset", ["+19d", "-19d"])
def test_a_clock_that_is_19_days_off_changes_nothing(rig, offset):
    prefix = ["faketime", "--exclude-monotonic", "-m", "-f", offset]
    now, faked = (int(subprocess.check_output([*it, "date", "+%s"])) for it in ([], prefix))
    assert round(abs(faked - now) / 86_400) == 19

    hub = rig.hub(PAIR)
    leader, follower = rig.agent(hub, prefix=prefix), rig.agent(hub)
    leader.decide({"moving": True}, "leader", role="leader", team="t")
    assert hub.question(role="leader").waited_ms < 600_000
    hub.teacher.teach({"moving": True}, "go", role="leader")
    hub.teacher.teach({"leader_moving": True}, "go", role="follower")
    leader.expect({"do": "go"}, {"moving": True}, "leader")
    follower.expect({"do": "go"}, {}, "follower", role="follower", team="t")
    until(lambda: hub.robots() == {"leader": "acting", "follower": "acting"})
