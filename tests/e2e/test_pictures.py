"""The context and picture that a lesson keeps of its question."""

import base64
import json
import sqlite3
from contextlib import closing

import pytest

import tutela
from harness import DOOR, NOBODY, VISITOR, until

PNG = b"\x89PNG\r\n\x1a\n" + b"a visitor at the door"
JPEG = b"\xff\xd8\xff" + b"an empty porch"
RED = {**VISITOR, "light": "red"}


def encoded(picture):
    return base64.b64encode(picture).decode()


def ask(hub, agent, state=VISITOR, picture=PNG, robot="r1"):
    agent.decide(state, robot, context="east door", picture=encoded(picture))
    return hub.question(state=state, picture=True)


def kept(teacher):
    """Each live lesson's action, context and picture."""
    return [
        (lesson.action, lesson.context, teacher.picture(lesson) if lesson.picture else None)
        for lesson in teacher.lessons()
    ]


def test_a_lesson_keeps_what_its_question_showed_and_no_agent_gets_it(rig):
    hub = rig.hub()
    agent, other = rig.agent(hub), rig.agent(hub)
    hub.teacher.answer(ask(hub, agent), "open")
    ask(hub, agent, NOBODY, JPEG)
    hub.teacher.teach(NOBODY, "close")
    plain = hub.teacher.teach(RED, "ring")
    other.follow(plain.revision, VISITOR, "r2")
    hub.kill()
    hub.start()

    expected = [("open", "east door", PNG), ("close", "east door", JPEG), ("ring", None, None)]
    assert kept(hub.teacher) == expected
    with pytest.raises(tutela.Refused, match="no lesson with this id has a picture"):
        hub.teacher.request("GET", f"/api/lessons/{plain.id}/picture")
    assert other.process.stop() == 0
    stored = b"".join(file.read_bytes() for file in other.data.iterdir() if file.is_file())
    assert b'"open"' in stored and b"east door" not in stored


def test_an_answer_keeps_the_picture_of_a_question_that_has_closed(rig):
    hub = rig.hub()
    agent = rig.agent(hub)
    question = ask(hub, agent)
    agent.say(robot="r1", leave=True)
    until(lambda: not hub.teacher.questions())
    hub.teacher.answer(question, "open")
    assert kept(hub.teacher) == [("open", "east door", PNG)]


def test_the_questions_of_many_robots_come_with_their_pictures(rig):
    hub = rig.hub()
    agent = rig.agent(hub)
    states = [VISITOR, NOBODY, RED, {**NOBODY, "light": "red"}]
    for number, state in enumerate(states):
        agent.decide(state, f"r{number}", picture=encoded(PNG + bytes([number])))

    def all_are_open():
        questions = hub.waiting_questions()
        assert all(question.picture for question in questions)
        return len(questions) == len(states)

    until(all_are_open)


def test_a_second_look_a_replacement_and_teaching_again_keep_them(rig):
    hub = rig.hub()
    agent = rig.agent(hub)
    slip = hub.teacher.answer(ask(hub, agent), "wait")

    def second_look():
        agent.decide(VISITOR)
        return next((one for one in hub.teacher.questions() if one.reason == "confirm"), None)

    look = until(second_look)
    assert (look.context, hub.teacher.picture(look)) == ("east door", PNG)
    corrected = hub.teacher.answer(look, "open", replaces=[slip.id])
    assert kept(hub.teacher) == [("open", "east door", PNG)]
    moved = hub.teacher.teach(RED, "open", replaces=[corrected.id])
    assert kept(hub.teacher) == [("open", "east door", PNG)]

    hub.teacher.request("POST", "/api/undo", {"ids": [slip.id, corrected.id, moved.id]})
    hub.restart(DOOR.replace('"ring"]', '"ring", "wave"]'))
    hub.teacher.teach(RED, "wave")
    assert kept(hub.teacher) == [("wave", "east door", PNG)]


def test_a_backup_and_an_export_carry_them_and_csv_says_that_it_does_not(rig):
    hub = rig.hub()
    hub.teacher.answer(ask(hub, rig.agent(hub)), "open")
    expected = [("open", "east door", PNG)]
    backup = rig.path("backup")
    rig.run("backup", backup, "--data", hub.data)
    file = rig.run("lessons", "export", "--format", "jsonl", "--data", backup)
    assert file.encode() == hub.teacher.export_lessons("jsonl")
    assert json.loads(file)["picture"] == encoded(PNG)
    assert kept(rig.hub(data=backup).teacher) == expected

    other = rig.hub()
    other.teacher.import_lessons(file.encode(), dry_run=True)
    assert not (other.data / "pictures.sqlite").exists()
    other.teacher.import_lessons(file.encode())
    assert kept(other.teacher) == expected

    export = rig.spawn(rig.binary, "lessons", "export", "--data", hub.data)
    assert export.popen.wait() == 0
    assert "CSV leaves out the pictures and context of 1 lesson" in export.log


def test_a_damaged_picture_is_noticed_and_an_import_brings_it_back(rig):
    hub = rig.hub()
    hub.teacher.answer(ask(hub, rig.agent(hub)), "open")
    file = hub.teacher.export_lessons("jsonl")
    assert hub.process.stop() == 0
    with closing(sqlite3.connect(hub.data / "pictures.sqlite")) as database, database:
        database.execute("UPDATE pictures SET file = x'00'")
    refusal = rig.run("backup", rig.path("backup"), "--data", hub.data, status=1)
    assert "pictures.sqlite is damaged" in refusal

    rig.run("repair", "--data", hub.data)
    hub.start()
    assert kept(hub.teacher) == [("open", "east door", None)]
    assert hub.teacher.import_lessons(file)["skipped"] == 1
    assert kept(hub.teacher) == [("open", "east door", PNG)]


def test_a_bad_picture_or_context_in_a_file_is_named_and_nothing_is_imported(rig):
    hub = rig.hub()
    good = {"state": NOBODY, "action": "close", "picture": encoded(JPEG)}
    for field, cause in [
        ({"picture": "door.png"}, "`picture`: not base64"),
        ({"picture": encoded(b"<svg>")}, "`picture`: not a PNG or JPEG"),
        ({"picture": encoded(PNG + bytes(1 << 20))}, "`picture`: over the limit of 1 MiB"),
        ({"context": "x" * 1025}, "`context` has at most 1024 bytes"),
    ]:
        lines = [good, {"state": VISITOR, "action": "open", **field}]
        with pytest.raises(tutela.Refused, match=f"line 2: {cause}"):
            hub.teacher.import_lessons("\n".join(map(json.dumps, lines)).encode())
    assert kept(hub.teacher) == []
