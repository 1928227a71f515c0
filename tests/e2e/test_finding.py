"""Finding robots and lessons, and what the fleet has achieved."""

import json
import random

import pytest

import tutela
from harness import DOOR, NOBODY, VISITOR, until

YARD = """
name = "yard"
[roles.cart]
actions = ["wait", "turn left", "go"]
while_waiting = "wait"
[roles.cart.observes]
red = "bool"
teammate_red = "bool"
"rear door" = { type = "choice", values = ["half open", "shut"] }
left = { type = "number", unit = "m" }

[roles.crane]
actions = ["wait"]
while_waiting = "wait"
observes = { busy = "bool" }
"""


def test_robots_are_found_by_part_of_a_name_by_role_and_by_status_in_natural_order(rig):
    hub = rig.hub(YARD.replace("\n", "\nsilent_after_ms = 600000\n", 1))
    hub.teacher.teach({"busy": True}, "wait", role="crane")
    agent = rig.agent(hub)
    agent.expect({"status": "acting"}, {"busy": True}, "Crane-10", role="crane")
    for name in ["crane-100", "crane-9"]:
        agent.decide({"busy": False}, name, role="crane", team="north")
    hub.await_robots("Crane-10", "crane-100", "crane-9")

    def names(**query):
        return [robot["name"] for robot in hub.teacher.robots(**query)]

    assert names() == ["Crane-10", "crane-100", "crane-9"]
    assert names(natural=True) == ["crane-9", "Crane-10", "crane-100"]
    assert names(search="E-10") == ["Crane-10", "crane-100"]
    assert names(search="north 10") == ["crane-100"]
    until(lambda: names(status="acting") == ["Crane-10"])
    assert names(role="cart") == []
    with pytest.raises(tutela.Refused, match="did you mean `crane`"):
        names(role="crain")
    listed = rig.run("robots", "--status", "waiting", "--limit", "1", "--data", hub.data)
    assert listed == "crane-9\tcrane\tnorth\twaiting\twait\n"
    found = json.loads(rig.run("robots", "--search", "north", "--json", "--data", hub.data))
    assert (len(found["robots"]), found["total"]) == (2, 2)


def test_a_lesson_is_found_by_the_words_of_its_row(rig):
    hub = rig.hub(YARD)
    for red, theirs, door, left, action in [
        (True, False, "shut", 2.50004, "go"),
        (False, True, "half open", 47.376887, "turn left"),
        (False, False, None, 47.379912, "wait"),
    ]:
        state = {"red": red, "teammate_red": theirs, "rear door": door, "left": left}
        hub.teacher.teach(state, action, role="cart")
    searches = {
        "red": ["go"],
        "RED=yes": ["go"],
        "red no": ["turn left", "wait"],
        "teammate": ["turn left"],
        "rear door=half open": ["turn left"],
        "rear door = sh": ["go"],
        "rear door unknown": ["wait"],
        '"half open"': ["turn left"],
        "left": ["turn left"],
        "turn left": ["turn left"],
        "left=47.3769": ["turn left"],
        "left=47.38": ["turn left", "wait"],
        "left=47": [],
        "red rear door shut left 2.5 m → go": ["go"],
        "blue": [],
    }
    found = {
        search: [lesson.action for lesson in hub.teacher.lessons(search=search)]
        for search in searches
    }
    assert found == searches


def test_the_features_that_decided_a_lesson_are_named_first(rig):
    names = [f"f{at}" for at in range(24)]
    observes = ", ".join(f'{name} = "number"' for name in names)
    hub = rig.hub(YARD.replace('busy = "bool"', observes).replace('["wait"]', '["wait", "go"]'))
    rng = random.Random(1)
    rows = [[rng.random() for _ in names] for _ in range(1000)]
    lines = [[*row, "wait" if row[17] < 0.3 or row[20] > 0.8 else "go"] for row in rows]
    text = "\n".join(",".join(map(str, line)) for line in [[*names, "action"], *lines])
    hub.teacher.import_lessons(text.encode(), role="crane")
    page = hub.teacher.request("GET", "/api/lessons", deciding="true")
    first = {"f17": [], "f20": []}
    for lesson in page["lessons"]:
        low, high = lesson["state"]["f17"], lesson["state"]["f20"]
        if low < 0.25 and high < 0.7:
            first["f17"].append(page["deciding"][lesson["id"]][0])
        if low > 0.4 and high > 0.85:
            first["f20"].append(page["deciding"][lesson["id"]][0])
    assert {name: set(found) for name, found in first.items()} == {"f17": {"f17"}, "f20": {"f20"}}


def test_an_import_says_when_the_files_own_roles_overrule_the_one_given(rig):
    hub = rig.hub(YARD)
    line = json.dumps({"role": "crane", "state": {"busy": True}, "action": "wait"}).encode()
    assert hub.teacher.import_lessons(line, role="crane", dry_run=True)["notes"] == []
    [note] = hub.teacher.import_lessons(line, role="cart")["notes"]
    assert "lines that name another keep it (1 in this file)" in note


def test_robots_report_outcomes_and_a_bad_line_counts_none(rig):
    hub = rig.hub(DOOR)
    with tutela.Agent(hub.url, hub.token, rig.folder / "agent") as agent:
        robot = agent.robot("r1")
        robot.decide(VISITOR, outcomes={"delivered": 2, 'say "hi"': 1})
        robot.alive(outcomes={"delivered": 1})
        for state, outcomes, cause in [
            ({}, {"delivered": 1}, "missing"),
            (NOBODY, {"delivered": -1}, "outcomes.delivered"),
            (NOBODY, {"delivered": 1, "": 1}, "cannot be empty"),
            (NOBODY, {"delivered": 1} | {f"o{at}": 1 for at in range(31)}, "at most 32"),
        ]:
            with pytest.raises(tutela.Refused, match=cause):
                robot.decide(state, outcomes=outcomes)
        robot.decide(NOBODY, outcomes={"last": 1})
        outcomes = until(lambda: "last" in (all := hub.teacher.status()["outcomes"]) and all)
    totals = {name: count["total"] for name, count in outcomes.items()}
    assert totals == {"delivered": 3, "last": 1, 'say "hi"': 1}
    assert "outcome delivered: 3" in rig.run("status", "--data", hub.data)
