"""The history, from Python and the command line to a robot."""

import json

from harness import NOBODY, VISITOR


def test_a_robot_obeys_a_correction_again_when_its_undo_is_taken_back(rig):
    hub = rig.hub()
    agent = rig.agent(hub)
    slip = hub.teacher.teach(VISITOR, "ring")
    correction = hub.teacher.teach(VISITOR, "open", replaces=[slip.id])
    undo = hub.teacher.undo(correction.id)
    assert agent.follow(undo, VISITOR)["do"] == "ring"

    event = next(hub.teacher.history())
    assert (event.revision, event.kind, event.lesson.id) == (undo, "undo", correction.id)
    back = hub.teacher.undo_event(undo)
    assert (back.brought_back, back.lessons) == (True, 1)
    assert agent.follow(back.revision, VISITOR)["do"] == "open"
    hub.kill()
    agent.kill()
    agent.start()
    assert agent.decide(VISITOR)["do"] == "open"


def test_a_confirmation_shares_the_fate_of_its_lesson(rig):
    teacher = rig.hub().teacher
    lesson = teacher.teach(VISITOR, "open")
    confirmation = teacher.confirm(lesson.id)
    undo = teacher.undo(lesson.id)
    fates = teacher.request("GET", "/api/standings", ids=confirmation.id)["standings"]
    assert fates[confirmation.id]["undone_at"] == undo
    teacher.request("POST", f"/api/history/{undo}/undo", only=confirmation.id)
    assert [live.id for live in teacher.lessons()] == [lesson.id]


def test_settling_a_dispute_brings_back_no_older_rival(rig):
    teacher = rig.hub().teacher
    slip = teacher.teach(VISITOR, "open")
    teacher.teach(VISITOR, "close", replaces=[slip.id])
    teacher.import_lessons(json.dumps({"state": VISITOR, "action": "ring"}).encode())
    [dispute] = teacher.request("GET", "/api/disputes")["disputes"]
    [against] = [side["against"] for side in dispute["sides"] if side["action"] == "ring"]
    teacher.request("POST", "/api/undo", {"ids": against})
    assert [lesson.action for lesson in teacher.lessons()] == ["ring"]


def test_the_command_lists_the_history_and_takes_an_undo_back(rig):
    hub = rig.hub()
    hub.teacher.teach(VISITOR, "open")
    hub.teacher.teach(NOBODY, "close")

    def run(*arguments):
        return rig.run(*arguments, "--data", hub.data)

    assert "tutela history undo 3" in run("lessons", "undo", "--since", "0")
    undo, lesson = run("history", "--limit", "2").splitlines()
    assert undo.split()[0] == "3"
    assert undo.endswith("owner  Undid 2 lessons")
    assert lesson.endswith("-> close (undone since)")
    assert "Would bring back 2 lessons" in run("history", "undo", "3", "--dry-run")
    assert list(hub.teacher.lessons()) == []
    assert "Brought back 2 lessons" in run("history", "undo", "3")
    assert len(list(hub.teacher.lessons())) == 2
    events = json.loads(run("history", "--json", "--before", "4"))["events"]
    assert [event["kind"] for event in events] == ["undo", "lesson", "lesson", "task"]
