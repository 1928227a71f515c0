"""What an agent makes of a line: masks, failures, shadow mode, odd numbers and bad input."""

import base64
import json

import pytest

from harness import DOOR, NOBODY, VISITOR, until

MIB = 1 << 20
LIDAR = """
name = "lidar"
silent_after_ms = 60000
[roles.rover]
actions = ["stop", "forward", "turn"]
while_waiting = "stop"
observes = { front = { type = "number", min = 0, max = 5 } }
"""


@pytest.fixture
def porter(rig):
    hub = rig.hub()
    hub.teacher.teach(VISITOR, "open")
    return hub, rig.agent(hub)


def line(**changes):
    return json.dumps({"robot": "r1", "state": VISITOR, **changes}).encode()


def test_a_bad_line_gets_one_error_that_names_the_cause_and_the_agent_goes_on(porter):
    hub, agent = porter
    bad = [
        (b"", "unreadable", "EOF"),
        (b"open the door", "unreadable", "expected"),
        (b"\xff\xfe", "unreadable", "expected"),
        (b'{"robot": "r1", "state": {"visitor": tru', "unreadable", "state.visitor"),
        (b"[" * 100_000, "unreadable", ""),
        (b'{"robot": "r1", "state": {"visitor": NaN}}', "unreadable", '"nan"'),
        (b'{"robot": "r1", "state": {"visitor": -Infinity}}', "unreadable", '"-inf"'),
        (line(robot=7), "unreadable", "`robot`"),
        (line(stat={}), "unreadable", "unknown field `stat`"),
        (line(state={**VISITOR, "visitor": [True]}), "unreadable", "state.visitor"),
        (line(state={**VISITOR, "visitor": "yes"}), "misfit", "expected true or false"),
        (line(state={**VISITOR, "visiter": True}), "misfit", "did you mean `visitor`"),
        (line(state={**VISITOR, "light": "blue"}), "misfit", "unknown value `blue`"),
        (line(state={"visitor": True}), "misfit", "`light`"),
        (line(state=None), "misfit", "`state`"),
        (line(role="portor"), "misfit", "did you mean `porter`"),
        (line(allowed=["fly"]), "misfit", "unknown action `fly`"),
        (line(did="fly"), "misfit", "`did`"),
        (line(robot="x" * 257), "misfit", "256 bytes"),
        (line(picture="bm8="), "misfit", "PNG or JPEG"),
        (line(context="x" * 1025), "misfit", "1024 bytes"),
        (line().ljust(MIB + 1), "too_large", str(MIB)),
        (b"x" * 5 * MIB, "too_large", str(MIB)),
    ]
    for text, code, cause in bad:
        error = agent.raw(text)["error"]
        assert (error["code"], cause in error["message"]) == (code, True), (text[:80], error)
    assert hub.robots() == {}

    for good in [line(), line().ljust(MIB), line() + b"\r", b"\xef\xbb\xbf" + line()]:
        assert agent.raw(good)["do"] == "open"


def test_lines_sent_at_once_are_answered_in_order(porter):
    _, agent = porter
    names = [f"r{number}" for number in range(200)]
    lines = b"\n".join(line(robot=name) for name in names)
    replies, _ = agent.process.popen.communicate(lines)
    assert [json.loads(reply)["robot"] for reply in replies.splitlines()] == names
    assert agent.process.popen.returncode == 0


def test_a_late_answer_teaches_the_state_that_was_shown(rig):
    hub = rig.hub()
    agent = rig.agent(hub)
    agent.decide(VISITOR)
    gone = hub.question(state=VISITOR)
    agent.decide(NOBODY)
    hub.question(state=NOBODY)

    receipt = hub.teacher.answer(gone, "open")
    assert agent.follow(receipt.revision, NOBODY)["status"] == "waiting"
    assert agent.decide(VISITOR)["do"] == "open"


def test_a_masked_action_is_never_done_and_a_second_choice_serves_only_then(porter):
    hub, agent = porter
    reply = agent.decide(VISITOR, allowed=["close", "ring"])
    assert (reply["do"], reply["reason"], reply["guess"]) == ("wait", "not_allowed", None)

    question = hub.question(reason="not_allowed")
    assert question.allowed == ["wait", "close", "ring"]
    hub.teacher.answer(question, "ring")
    agent.expect({"do": "ring"}, VISITOR, allowed=["close", "ring"])
    assert agent.decide(VISITOR)["do"] == "open"


def test_an_action_that_keeps_failing_is_barred_for_that_robot_until_its_state_changes(porter):
    hub, agent = porter
    failures = [False, True, True, True]
    done = [agent.decide(VISITOR, failed=failed)["do"] for failed in failures]
    assert done == ["open", "open", "open", "wait"]
    assert agent.decide(VISITOR, "r2")["do"] == "open"

    question = hub.question(reason="failed")
    assert "open" not in question.allowed
    hub.teacher.answer(question, "ring")
    agent.expect({"do": "ring"}, VISITOR)

    agent.decide(NOBODY)
    assert agent.decide(VISITOR)["do"] == "open"


def test_shadow_mode_scores_the_policy_and_moves_nothing(porter):
    hub, agent = porter
    lines = [(VISITOR, "open"), (VISITOR, "open"), (VISITOR, "ring"), (NOBODY, "close")]
    for state, did in lines:
        assert agent.decide(state, did=did).items() >= {"do": did, "status": "acting"}.items()

    until(lambda: hub.teacher.status()["shadow"] == {"seen": 4, "sure": 3, "agreed": 2})
    assert hub.teacher.status()["robots"]["waiting"] == 0
    assert hub.teacher.status()["roles"]["porter"]["autonomy"] is None
    hub.question(state=VISITOR, reason="check")
    hub.question(state=NOBODY, reason="check")


def test_context_and_picture_come_with_a_question_and_are_not_learned(porter):
    hub, agent = porter
    picture = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
    agent.decide(NOBODY, context="gate 4", picture=base64.b64encode(picture).decode())
    question = hub.question(context="gate 4", picture=True)
    assert hub.teacher.picture(question) == picture

    hub.teacher.answer(question, "close")
    agent.expect({"do": "close"}, NOBODY, context="gate 5")


def test_infinity_is_the_bound_and_nan_is_asked_about_without_poisoning_the_policy(rig):
    hub = rig.hub(LIDAR)
    for front in [0, 0.2, 0.4, 3, 4, 5]:
        receipt = hub.teacher.teach({"front": front}, "turn" if front < 1 else "forward")
    agent = rig.agent(hub)
    assert agent.follow(receipt.revision, {"front": "inf"})["do"] == "forward"
    assert agent.decide({"front": "-inf"})["do"] == "turn"

    assert agent.decide({"front": "nan"})["reason"] == "missing"
    receipt = hub.teacher.answer(hub.question(state={"front": None}), "stop")
    assert agent.follow(receipt.revision, {"front": "nan"})["status"] == "acting"
    assert [agent.decide({"front": front})["do"] for front in [0.1, 4.5]] == ["turn", "forward"]


def test_a_running_agent_follows_a_task_that_gains_a_feature(porter):
    hub, agent = porter
    agent.expect({"do": "open"}, VISITOR)
    hub.restart(DOOR + 'alarm = { type = "bool", before = false }\n')

    # Its program does not send the feature yet, so it is unknown.
    agent.expect({"do": "wait", "reason": "missing"}, VISITOR)
    assert agent.decide({**VISITOR, "alarm": False})["do"] == "open"
    assert agent.decide({**VISITOR, "alarm": True})["reason"] == "new"
    hub.question(state={**VISITOR, "alarm": True})


def test_a_running_agent_follows_a_task_that_retires_a_feature_and_gains_an_action(porter):
    hub, agent = porter
    red = {**VISITOR, "light": "red"}
    assert agent.decide(red)["status"] == "waiting"
    kept = "".join(text for text in DOOR.splitlines(keepends=True) if "light" not in text)
    hub.restart(kept.replace('actions = ["wait"', 'retired = ["light"]\nactions = ["lock", "wait"'))

    agent.expect({"do": "open"}, red)
    assert agent.decide({"visitor": True})["do"] == "open"
    hub.teacher.teach({"visitor": False}, "lock")
    agent.expect({"do": "lock"}, NOBODY)


def test_a_task_that_would_change_what_lessons_mean_is_refused(rig, porter):
    hub, agent = porter
    agent.expect({"do": "open"}, VISITOR)
    hub.kill()
    hub.task_file.write_text(DOOR + 'alarm = "bool"\n')
    options = ["--data", hub.data, "--listen", "127.0.0.1:0"]
    assert "give it `before`" in rig.run("serve", hub.task_file, *options, status=2)

    hub.start(DOOR)
    agent.expect({"do": "open", "connected": True}, VISITOR)
