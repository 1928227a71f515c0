"""Second looks, from a robot's decisions to the teacher and back."""

import json
import uuid

import pytest

import tutela
from harness import NOBODY, VISITOR, until

LINE = """
name = "line"
[roles.rover]
actions = ["stop", "left", "right"]
while_waiting = "stop"
observes = { x = { type = "number", min = 0, max = 100 } }
"""


def look_at(hub, agent, state):
    """Has a robot stay in `state` until its lesson comes up again."""

    def find():
        agent.decide(state)
        return next((one for one in hub.teacher.questions() if one.reason == "confirm"), None)

    return until(find, "a second look")


def test_a_robot_that_is_stuck_on_a_slip_brings_it_up_and_is_put_right(rig):
    hub = rig.hub()
    slip = hub.teacher.teach(VISITOR, "wait")
    agent = rig.agent(hub)
    look = look_at(hub, agent, VISITOR)
    assert (look.state, look.waiting, look.robots) == (VISITOR, 0, [])
    [doubt] = hub.teacher.doubts()
    assert (doubt.lesson.id, doubt.why, doubt.urgent) == (slip.id, "repeated", True)

    with pytest.raises(tutela.Conflict) as conflict:
        hub.teacher.answer(look, "open")
    hub.teacher.answer(look, "open", replaces=conflict.value.conflicts)
    agent.expect({"do": "open"}, VISITOR)
    assert hub.teacher.questions() == hub.teacher.doubts() == []


def test_a_confirmation_is_an_entry_of_its_own_that_lasts_and_can_be_undone(rig):
    hub = rig.hub()
    lesson = hub.teacher.teach(VISITOR, "open")
    agent = rig.agent(hub)
    look = look_at(hub, agent, VISITOR)
    id = str(uuid.uuid4())
    receipt = hub.teacher.teach(VISITOR, "open", question=look.id, id=id)
    assert receipt == tutela.Receipt(id, lesson.revision + 1, confirms=lesson.id)
    assert hub.teacher.usage()[lesson.id].uses > 0
    assert agent.follow(receipt.revision, VISITOR)["do"] == "open"

    hub.restart()
    assert hub.teacher.teach(VISITOR, "open", question=look.id, id=id) == receipt
    assert [one.id for one in hub.teacher.lessons()] == [lesson.id]
    assert hub.teacher.usage()[lesson.id].confirmed

    hub.teacher.undo(id)
    stored = hub.teacher.request("GET", f"/api/lessons/{id}")
    assert (stored["standing"], stored["confirms"]) == ("undone", lesson.id)
    assert look_at(hub, agent, VISITOR).id == look.id


def test_an_imported_slip_is_found_by_its_neighbours_and_a_script_ends_its_looks(rig):
    hub = rig.hub(LINE)
    right = lambda x: "left" if x < 50 else "right"  # noqa: E731
    rows = [f"{x},{right(x)}" for x in range(100)]
    hub.teacher.import_lessons("\n".join(["x,action", *rows, "20.5,right"]).encode())
    hub.question(reason="confirm", state={"x": 20.5})

    assert hub.teacher.answer_with(lambda question: right(question.state["x"])) == 0
    assert {"x": 20.5} in [doubt.lesson.state for doubt in hub.teacher.doubts()]
    assert hub.teacher.status()["lessons"] == 101


def test_the_command_lists_doubts_and_use_and_confirms(rig):
    hub = rig.hub()
    unused = hub.teacher.teach(NOBODY, "close")
    lesson = hub.teacher.teach(VISITOR, "open")
    look_at(hub, rig.agent(hub), VISITOR)

    def run(*words, **options):
        return rig.run("lessons", *words, "--data", hub.data, **options)

    [line] = run("doubts").splitlines()
    assert lesson.id in line and "over and over" in line
    assert json.loads(run("confirm", lesson.id, "--json"))["confirms"] == lesson.id
    assert run("doubts") == ""
    first, second = run("list", "--usage").splitlines()
    assert unused.id in first and first.endswith("(uses: 0)") and "(confirmed; uses: " in second
    assert "no lesson" in run("confirm", uuid.uuid4(), status=2)

    assert "Undid 0 lessons" in run("undo", "--since", lesson.revision)
    assert not hub.teacher.usage()[lesson.id].confirmed
