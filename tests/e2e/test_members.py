"""Who is in the fleet and its teams, across restarts, and retiring those that are gone."""

import pytest

import tutela
from bus import Relay, plain_server
from harness import VISITOR, until

CONVOY = """
name = "convoy"
silent_after_ms = 1000

[roles.scout]
actions = ["look"]
while_waiting = "look"
shares = ["blocked"]
observes = { blocked = "bool" }

[roles.carrier]
actions = ["stop", "drive", "turn"]
while_waiting = "stop"
hears = { blocked = { role = "scout", feature = "blocked" } }
"""


def look(agent, scout, blocked):
    return agent.decide({"blocked": blocked}, scout, role="scout", team="t")


def carry(home):
    """The carrier's reply, just after the scout on its own agent has seen a clear way."""
    look(home, "near", False)
    return home.decide({}, "carrier", role="carrier", team="t")


def convoy(rig):
    """A hub, and an agent whose carrier has heard that the scout on another one is blocked."""
    hub = rig.hub(CONVOY)
    hub.teacher.teach({"blocked": False}, "drive", role="carrier")
    hub.teacher.teach({"blocked": True}, "turn", role="carrier")
    away = rig.agent(hub)
    until(lambda: look(away, "far/scout", True) and "far/scout" in hub.robots())
    home = rig.agent(hub)

    def turns():
        look(away, "far/scout", True)
        action = carry(home)["do"]
        assert action != "drive"
        return action == "turn"

    until(turns)
    return hub, home, away


def question_of_carrier(hub, home):
    def asked():
        assert carry(home)["do"] != "drive"
        return [question for question in hub.waiting_questions() if question.role == "carrier"]

    return until(asked)[0]


@pytest.mark.parametrize("who_remembers", ["hub", "agent"])
def test_a_scout_that_is_out_of_range_is_not_forgotten_in_a_restart(rig, who_remembers):
    hub, home, away = convoy(rig)
    away.kill()
    assert home.process.stop() == 0
    assert hub.process.stop() == 0
    if who_remembers == "agent":
        home.start()
        assert carry(home).items() >= {"do": "stop", "reason": "missing"}.items()
        for file in hub.data.glob("fleet.*"):
            file.unlink()
    hub.start()
    if who_remembers == "hub":
        home = rig.agent(hub)
        until(lambda: "error" not in look(home, "near", False))
    assert question_of_carrier(hub, home).state == {"blocked": None}


def test_a_question_names_a_scrapped_teammate_and_retiring_it_frees_the_team(rig):
    hub, home, away = convoy(rig)
    away.kill()
    until(lambda: "far/scout" in question_of_carrier(hub, home).silent)
    with pytest.raises(tutela.Refused, match="no agent has had a robot `scout`"):
        hub.teacher.retire("scout")
    hub.teacher.retire("far/scout")
    until(lambda: carry(home)["do"] == "drive")
    assert "far/scout" not in hub.robots()

    away.start()
    until(lambda: look(away, "far/scout", True) and carry(home)["do"] == "turn")


def test_a_retirement_outlasts_a_crash_and_reaches_an_agent_that_was_down(rig):
    hub, home, away = convoy(rig)
    away.kill()
    assert home.process.stop() == 0
    until(lambda: hub.robots()["far/scout"] == "offline")
    assert rig.run("retire", "far/scout", "--data", hub.data) == "Retired far/scout.\n"
    hub.kill()
    hub.start()
    home.start()
    until(lambda: carry(home)["do"] == "drive")


def test_a_retired_robot_leaves_an_agent_that_has_outlived_its_program(rig):
    hub, home, _ = convoy(rig)
    until(lambda: carry(home) and hub.robots()["far/scout"] == "offline")
    hub.teacher.retire("far/scout")
    until(lambda: carry(home)["do"] == "drive" and hub.teacher.status()["robots"]["offline"] == 0)
    assert "far/scout" not in hub.robots()


def test_a_viewer_cannot_retire_a_robot(rig):
    hub = rig.hub()
    viewer = tutela.Teacher(hub.url, hub.add_token("vi", "viewer"))
    with pytest.raises(tutela.Refused, match="viewer"):
        viewer.retire("r1")


def test_a_robot_that_is_cut_off_is_unreached_after_the_hub_restarts(rig):
    hub = rig.hub()
    agent = rig.agent(hub)
    until(lambda: agent.decide(VISITOR) and "r1" in hub.robots())
    with agent.process.frozen():
        hub.restart()
        hub.teacher.pause()
        assert hub.teacher.status()["unreached"] == {"count": 1, "robots": ["r1"]}
        assert hub.robots() == {"r1": "offline"}
    until(lambda: hub.teacher.status()["unreached"]["count"] == 0)


@pytest.mark.parametrize("token", ["owner", "r1"])
def test_an_agent_that_is_cut_off_before_it_has_named_a_robot_is_unreached(rig, token):
    hub = rig.hub()
    agent = rig.agent(hub, token=hub.add_token(token) if token == "r1" else None)
    assert agent.say(robot="r1", leave=True)["connected"]
    with agent.process.frozen():
        hub.restart()
        hub.teacher.pause()
        [name] = hub.teacher.status()["unreached"]["robots"]
        assert name.endswith("r1" if token == "r1" else agent.data.name)
        assert hub.teacher.status()["unidentified_agents"] == [name]
    until(lambda: hub.teacher.status()["unreached"]["count"] == 0)
    assert agent.process.stop() == 0
    until(lambda: hub.teacher.status()["unidentified_agents"] == [])


def test_revoking_a_token_frees_its_names(rig):
    hub = rig.hub()
    agent = rig.agent(hub, token=hub.add_token("r1"))
    names = {"r1", "r1/arm", "r1/cart"}
    until(lambda: all(agent.decide(VISITOR, name) for name in names) and set(hub.robots()) == names)
    rig.run("token", "revoke", "r1", "--data", hub.data)
    until(lambda: hub.robots() == {"r1": "offline"})


def test_a_newcomer_waits_for_the_teammate_of_a_revoked_token_until_that_is_retired(rig):
    hub = rig.hub(CONVOY)
    hub.teacher.teach({"blocked": False}, "drive", role="carrier")
    away = rig.agent(hub, token=hub.add_token("far"))
    until(lambda: look(away, "far/scout", True) and "far/scout" in hub.robots())
    rig.run("token", "revoke", "far", "--data", hub.data)
    until(lambda: "far/scout" not in hub.robots())
    home = rig.agent(hub)
    until(lambda: question_of_carrier(hub, home).silent == ["far/scout"])
    hub.teacher.pause()
    assert "far" in hub.teacher.status()["unreached"]["robots"]
    hub.teacher.resume()
    hub.teacher.retire("far")
    until(lambda: carry(home)["do"] == "drive")


def test_a_retirement_reaches_a_relay_and_lasts_while_the_hub_is_down(rig):
    server, url = plain_server(rig)
    server.start()
    hub = rig.hub(CONVOY, options=["--bus", url])
    hub.teacher.teach({"blocked": False}, "drive", role="carrier")
    relay = Relay(rig, ["--bus", url]).await_hub()
    away = rig.agent(hub, url=relay.url)
    until(lambda: look(away, "far/scout", True) and "far/scout" in hub.robots())
    away.kill()
    home = rig.agent(hub, url=relay.url)
    until(lambda: "far/scout" in question_of_carrier(hub, home).silent)
    hub.teacher.retire("far/scout")
    until(lambda: carry(home)["do"] == "drive")

    # The relay tells a new line all that it holds of the team.
    hub.kill()
    assert home.process.stop() == 0
    home.start()
    other = rig.agent(hub, url=relay.url, data=away.data)
    until(lambda: look(other, "other", True) and carry(home).get("reason") == "new")
    until(lambda: look(other, "other", False) and carry(home)["do"] == "drive")
