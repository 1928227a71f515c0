"""Shadow mode: the score of the present policy, and where it disagrees with a robot's program."""

import json

import tutela
from harness import DOOR, NOBODY, VISITOR, until

SHELF = """
name = "shelf"
[roles.picker]
actions = ["wait", "take", "skip"]
while_waiting = "wait"
observes = { slot = "number" }
"""


def scores(hub, seen, sure, agreed):
    score = {"seen": seen, "sure": sure, "agreed": agreed}
    until(lambda: hub.teacher.status()["shadow"] == score)


def kinds(hub):
    return [
        (one.did, one.action, one.settled, one.decisions) for one in hub.teacher.disagreements()
    ]


def test_every_disagreement_of_a_burst_is_listed_and_grouped(rig):
    hub = rig.hub(SHELF)
    rule = hub.teacher.rules.add(tutela.Rule(when=[], action="take"))
    agent = rig.agent(hub)
    agent.expect({"do": "take"}, {"slot": 0})
    for slot in range(1500):
        did = "skip" if slot % 15 == 0 else "wait" if slot % 500 == 1 else "take"
        agent.decide({"slot": slot}, did=did)
    scores(hub, 1500, 1500, 1397)
    skipped, waited = hub.teacher.disagreements(limit=200)
    assert [one.state["slot"] for one in skipped.states] == list(range(0, 1500, 15))
    assert (waited.did, waited.action, waited.total) == ("wait", "take", 3)
    assert (waited.states[0].seen_by, waited.states[0].rule) == ("r1", rule.id)
    assert hub.teacher.status()["roles"]["picker"]["disagreements"] == 103


def test_the_score_follows_the_policy_and_outlives_a_crash_and_a_new_feature(rig):
    hub = rig.hub(DOOR)
    agent = rig.agent(hub)
    for state, did in [(VISITOR, "open"), (VISITOR, "open"), (NOBODY, "close")]:
        agent.decide(state, did=did)
    scores(hub, 3, 0, 0)
    agent.kill()
    hub.teacher.teach(VISITOR, "open")
    scores(hub, 3, 2, 2)
    slip = hub.teacher.teach(NOBODY, "ring")
    scores(hub, 3, 3, 2)

    hub.kill()
    hub.start()
    scores(hub, 3, 3, 2)
    hub.teacher.undo(slip.id)
    scores(hub, 3, 2, 2)

    hub.kill()
    hub.start(DOOR + 'wet = { type = "bool", before = false }\n')
    scores(hub, 3, 2, 2)

    assert "afresh" in rig.run("shadow", "--clear", "--data", hub.data)
    hub.kill()
    hub.start()
    assert (kinds(hub), hub.teacher.status()["shadow"]["seen"]) == ([], 0)


def test_a_disagreement_is_settled_for_either_side_or_for_both(rig):
    hub = rig.hub(DOOR)
    lesson = hub.teacher.teach(VISITOR, "open")
    # Whoever confirmed it then had not seen what the program does.
    hub.teacher.confirm(lesson.id)
    agent = rig.agent(hub)
    agent.expect({"do": "open"}, VISITOR)
    agent.decide(VISITOR, did="ring")
    until(lambda: kinds(hub) == [("ring", "open", False, 1)])
    listed = rig.run("shadow", "--data", hub.data)
    assert "the program did ring, and Tutela would do open" in listed
    [group] = json.loads(rig.run("shadow", "--json", "--data", hub.data))["groups"]
    assert group["states"][0]["lesson"] == lesson.id

    confirmation = hub.teacher.confirm(lesson.id)
    assert kinds(hub) == [("ring", "open", True, 1)]
    hub.teacher.undo(confirmation.id)
    for action, also in [("ring", []), ("open", ["ring"])]:
        assert kinds(hub) == [("ring", "open", False, 1)]
        answer = hub.teacher.teach(VISITOR, action, also=also, replaces=[lesson.id])
        assert kinds(hub) == []
        scores(hub, 1, 1, 1)
        hub.teacher.undo(answer.id)
