"""`tutela sim ball-sorting`: the paper's counts, whatever the fleet's size."""

import json
import signal
import subprocess

import pytest

import tutela
from harness import PATIENCE, until


def scripted(rig, *options):
    return json.loads(rig.run("sim", "ball-sorting", "--teacher", "script", "--json", *options))


def assert_sorted(summary):
    balls = summary["balls"]
    assert (summary["wrong"], balls["missorted"]) == (0, 0)
    assert balls["sorted"] == balls["fed"] > 0


def watched(rig, *options):
    """A sim that a person would teach, and a client for its hub."""
    data = rig.path("data")
    hub = ["--data", data, "--listen", "127.0.0.1:0", "--no-open"]
    sim = rig.spawn(
        rig.binary, "sim", "ball-sorting", "--json", *hub, *options, stdout=subprocess.PIPE
    )
    until(lambda: sim.check_running() or (data / "hub.json").exists())
    contact = json.loads((data / "hub.json").read_text())
    return sim, tutela.Teacher(contact["url"], contact["token"])


def by_the_paper(question):
    state = question.state
    if state["empty"]:
        return "wait"
    if state["red" if question.role == "a" else "blue"]:
        return "sort_left"
    return "sort_right" if state["yellow"] and not state["teammate_empty"] else "pass"


@pytest.mark.parametrize("seed", range(1, 6))
@pytest.mark.parametrize(("communication", "each"), [("shared", 8), ("active", 16)])
def test_a_pair_needs_one_lesson_for_each_state(rig, communication, each, seed):
    summary = scripted(rig, "--communication", communication, "--seed", seed)
    assert summary["lessons_by_role"] == {"a": each, "b": each}
    assert_sorted(summary)


@pytest.mark.parametrize(("communication", "lessons"), [("shared", 16), ("active", 32)])
def test_a_thousand_robots_need_no_more_lessons_than_two(rig, communication, lessons):
    summary = scripted(rig, "--communication", communication, "--robots", 1000, "--threads", 2)
    assert (summary["robots"], summary["lessons"]) == (1000, lessons)
    assert_sorted(summary)


def test_robots_with_policies_of_their_own_are_each_taught(rig):
    assert scripted(rig, "--robots", 10, "--policy", "own")["lessons"] == 80


def test_combined_communication_uses_both_ways(rig):
    data = rig.path("data")
    assert_sorted(scripted(rig, "--communication", "combined", "--data", data))
    exported = rig.run("lessons", "export", "--format", "jsonl", "--data", data)
    lessons = [json.loads(line) for line in exported.splitlines()]
    assert any(lesson["action"] == "report_bin" for lesson in lessons)

    def decides(heard):
        """Whether two lessons differ in this feature alone, and in their actions."""
        actions = {}
        for lesson in lessons:
            rest = json.dumps([lesson["role"], {**lesson["state"], heard: None}])
            actions.setdefault(rest, set()).add(lesson["action"])
        return any(len(taught) > 1 for taught in actions.values())

    assert decides("teammate_empty")
    assert decides("teammate_full")


def test_a_second_run_on_the_same_folder_asks_nothing(rig):
    data = rig.path("data")
    scripted(rig, "--data", data)
    again = scripted(rig, "--data", data, "--seed", 2)
    assert (again["lessons"], again["lessons_live"]) == (0, 16)
    assert_sorted(again)


def test_the_same_seed_gives_the_same_run(rig):
    def run(seed):
        options = ["--robots", 40, "--threads", 2, "--steps", 60, "--communication", "active"]
        return {**scripted(rig, *options, "--seed", seed), "seconds": None}

    assert run(7) == run(7) != run(8)
    assert run(7)["decisions"] == 40 * 60


def test_one_answer_frees_every_robot_in_that_situation(rig):
    _, teacher = watched(rig, "--robots", 200)
    until(lambda: [question.waiting for question in teacher.questions()] == [100, 100])
    question = teacher.questions()[0]
    teacher.answer(question, by_the_paper(question))
    until(lambda: teacher.status()["decisions"] >= 100)


def test_a_pause_stops_the_fleet_and_a_signal_ends_it_with_its_summary(rig):
    sim, teacher = watched(rig, "--speed", 20)
    until(lambda: teacher.answer_with(by_the_paper) == 0 and teacher.status()["lessons"] == 16)
    teacher.pause()
    until(lambda: teacher.status()["robots"]["paused"] == 2)
    decisions = teacher.status()["decisions"]
    sim.popen.send_signal(signal.SIGINT)
    summary = json.loads(sim.popen.communicate(timeout=PATIENCE)[0])
    assert sim.popen.returncode == 0
    assert (summary["decisions"], summary["lessons"], summary["wrong"]) == (decisions, 16, 0)


def test_simulations_join_a_hub_elsewhere_and_share_its_lessons(rig):
    hub = rig.hub(rig.run("init", "-", "--world", "ball-sorting"))
    for token in (hub.token, hub.add_token("lab")):
        options = ["--hub", hub.url, "--robots", 20, "--speed", 20]
        rig.spawn(rig.binary, "sim", "ball-sorting", *options, env={"TUTELA_TOKEN": token})
    until(lambda: hub.teacher.answer_with(by_the_paper) == 0 and len(hub.robots()) == 40)
    until(
        lambda: hub.teacher.answer_with(by_the_paper) == 0 and hub.teacher.status()["lessons"] == 16
    )
    until(lambda: hub.teacher.status()["robots"]["acting"] == 40)
    assert sum(name.startswith("lab/") for name in hub.robots()) == 20


def test_a_simulation_refuses_a_hub_with_another_task(rig):
    hub = rig.hub()
    env = {"TUTELA_TOKEN": hub.token}
    assert "`door`" in rig.run("sim", "ball-sorting", "--hub", hub.url, env=env, status=1)


def test_half_a_team_is_refused(rig):
    assert "multiple of 2" in rig.run("sim", "ball-sorting", "--robots", 3, status=2)
