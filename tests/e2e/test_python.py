"""The Python client."""

import enum
import math
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tutela
from harness import DOOR, NOBODY, ROOT, VISITOR, accepts, until


@pytest.fixture
def hub(rig):
    task = rig.path("task", ".toml")
    task.write_text(DOOR + 'far = { type = "number", min = 0, max = 5, before = 5 }\n')
    with tutela.Hub(task, rig.path("hub")) as hub:
        hub.teacher.teach({**VISITOR, "far": 5}, "open")
        hub.teacher.teach({**NOBODY, "far": 5}, "close")
        yield hub


@pytest.fixture
def agent(rig, hub):
    with tutela.Agent(hub=hub.url, token=hub.add_token("r", "robot"), data=rig.path("r")) as agent:
        yield agent


SEEN, UNSEEN = {**VISITOR, "far": 5}, {**NOBODY, "far": 5}


def test_numpy_scalars_enums_and_odd_numbers_are_sent_as_the_protocol_wants(hub, agent):
    Light = enum.Enum("Light", {"GREEN": "green"})
    robot = agent.robot("r")
    for far in [np.float32("inf"), np.float64(5), np.int8(5), np.array(5.0), math.inf]:
        assert (
            robot.decide({"visitor": np.True_, "light": Light.GREEN, "far": far}).action == "open"
        )
    for far in [math.nan, np.float32("nan"), None]:
        assert robot.decide({**SEEN, "far": far}).reason == "missing"
    assert robot.decide(SEEN, allowed=np.array(["ring"])).reason == "not_allowed"

    hub.teacher.teach({**SEEN, "far": np.float32("-inf")}, "ring")
    assert list(hub.teacher.lessons())[-1].state["far"] == 0


def test_a_mistake_raises_an_error_that_names_it_and_the_robot_goes_on(agent):
    robot = agent.robot("r")
    with pytest.raises(tutela.Refused, match="did you mean `visitor`") as refused:
        robot.decide({**SEEN, "visiter": True})
    assert refused.value.code == "misfit"
    with pytest.raises(tutela.Refused, match="feature `far`: expected a number, found an array"):
        robot.decide({**SEEN, "far": np.zeros(3)})
    with pytest.raises(TypeError, match="list of names"):
        robot.decide(SEEN, allowed="open")
    with pytest.raises(tutela.Refused, match="at most"):
        robot.decide(SEEN, picture=bytes(1 << 20))
    assert robot.decide(SEEN).acting


def test_threads_that_share_an_agent_each_get_their_own_replies(agent):
    def actions(number):
        robot = agent.robot(f"r/{number}")
        return {robot.decide([SEEN, UNSEEN][number % 2]).action for _ in range(50)}

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(actions, range(8))) == [{"open"}, {"close"}] * 4


def test_a_reply_that_came_too_late_is_never_taken_for_the_next(rig, hub):
    with tutela.Agent(hub.url, hub.token, rig.path("r"), timeout=2) as agent:
        robot = agent.robot("r")
        os.kill(agent.pid, signal.SIGSTOP)
        os.waitid(os.P_PID, agent.pid, os.WSTOPPED)
        with pytest.raises(tutela.Unreachable, match="did not answer"):
            robot.decide(SEEN)
        os.kill(agent.pid, signal.SIGCONT)
        assert robot.decide(UNSEEN).action == "close"


def test_what_cannot_start_says_why(rig, hub, monkeypatch):
    with pytest.raises(tutela.Unreachable, match=r"refused the connection.*token"):
        tutela.Agent(hub.url, "wrong", rig.path("r"))
    with pytest.raises(tutela.Unreachable, match="TUTELA_TOKEN"):
        tutela.Agent(hub.url, data=rig.path("r"))
    with pytest.raises(tutela.Unreachable, match="cannot reach an agent"):
        tutela.Agent(socket=rig.path("socket"))
    with pytest.raises(tutela.Unreachable, match=r"absent\.toml"):
        tutela.Hub(rig.folder / "absent.toml", rig.path("hub"))
    with pytest.raises(tutela.Unreachable, match="hub"):
        tutela.Hub(next(rig.folder.glob("task-*.toml")), hub.data)
    with pytest.raises(ValueError, match="https://"):
        tutela.Teacher("http://hub.invalid:7878", hub.token)
    monkeypatch.setenv("TUTELA_BIN", str(rig.path("absent")))
    with pytest.raises(tutela.Unreachable, match="TUTELA_BIN"):
        tutela.Agent(hub.url, hub.token)


def test_several_programs_share_an_agent_on_its_socket(rig, hub, tmp_path_factory):
    path = tmp_path_factory.mktemp("s") / "agent.sock"
    options = ["--hub", hub.url, "--socket", path]
    process = rig.spawn(rig.binary, "agent", *options, env={"TUTELA_TOKEN": hub.token})
    until(lambda: process.check_running() or accepts(path))
    with tutela.Agent(socket=path) as first:
        with tutela.Agent(socket=path) as second:
            assert second.robot("b").decide(UNSEEN).action == "close"
        assert first.robot("a").decide(SEEN).action == "open"
        assert first.robot("a").alive() == tutela.Presence(paused=False, connected=True)
        assert process.stop() == 0
        with pytest.raises(tutela.Unreachable, match="hung up"):
            first.robot("a").decide(SEEN)
    assert not path.exists()


def test_a_teacher_corrects_explains_and_undoes(hub):
    teacher = tutela.Teacher(hub.url, hub.add_token("ada", "teacher"))
    with pytest.raises(tutela.Conflict) as conflict:
        teacher.teach(SEEN, "ring")
    receipt = teacher.teach(SEEN, "ring", replaces=conflict.value.conflicts)

    explanation = teacher.explain(SEEN)
    assert explanation.action == "ring"
    assert [(it.id, it.teacher) for it in explanation.lessons] == [(receipt.id, "ada")]
    teacher.undo(receipt.id)
    assert teacher.explain(SEEN).action == "open"

    hub.revoke_token("ada")
    with pytest.raises(tutela.Refused) as refused:
        teacher.status()
    assert refused.value.status == 401


def test_a_function_teaches_and_may_leave_a_question_open(rig):
    hub = rig.hub()
    agent = rig.agent(hub)
    agent.decide(NOBODY, "left")
    hub.question(state=NOBODY)
    done = threading.Event()
    with ThreadPoolExecutor(1) as thread:
        script = lambda question: "open" if question.state["visitor"] else None  # noqa: E731
        taught = thread.submit(hub.teacher.answer_with, script, until=done)
        try:
            agent.expect({"do": "open"}, VISITOR)
        finally:
            done.set()
    assert taught.result() == 1
    hub.question(state=NOBODY)


def test_a_function_settles_a_dispute(rig):
    hub = rig.hub()
    hub.teacher.import_lessons(b"visitor,light,action\ntrue,green,open\ntrue,green,ring\n")
    agent = rig.agent(hub)
    agent.decide(VISITOR)
    hub.question(reason="disputed")
    assert hub.teacher.answer_with(lambda _: "ring") == 1
    agent.expect({"do": "ring"}, VISITOR)


def test_the_package_runs_the_command_with_the_standard_library_alone(environment):
    def python(*arguments):
        command = [sys.executable, "-S", *arguments]
        return subprocess.run(command, capture_output=True, text=True, cwd=ROOT / "docs")

    assert python("-m", "tutela", "--version").stdout.startswith("tutela ")
    assert "pip install 'tutela[gymnasium]'" in python("-c", "import tutela.gymnasium").stderr
