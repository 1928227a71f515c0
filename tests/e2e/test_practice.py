"""The `q` learner through the agent protocol and the API, against values worked out by hand."""

import itertools
import json
import signal
import subprocess
import uuid

import pytest

import tutela
from disks import sql
from harness import PATIENCE, until

TASK = """
name = "corridor"
silent_after_ms = 60000

[roles.runner]
actions = ["stand", "left", "right"]
while_waiting = "stand"
learner = "q"

[roles.runner.observes]
room = { type = "choice", values = ["a", "b", "c"] }

[roles.runner.rewards]
goal = { event = "goal", value = 100, ends_trial = true }
approach = { closer_to = "ball", per_metre = 2 }

[roles.runner.q]
rate = 0.5
discount = 0.8
trace_decay = 0.5
explore = 0
max_steps = 50
"""
A, B, C = ({"room": room} for room in "abc")
# Equations 2 and 3 for (a, left, 2) and (b, right, 10, end). The first gives Q(a, left) = 1. The
# second has a surprise of 10, and traces of 0.4 and 1.
TAUGHT = {("a", "left"): 1 + 0.5 * 10 * 0.4, ("b", "right"): 5}


class Field:
    """A hub and an agent, with the teacher's and the tracker's requests."""

    def __init__(self, rig, task=TASK):
        self.hub = rig.hub(task)
        self.agent = rig.agent(self.hub)

    def call(self, method, path, body=None):
        return self.hub.teacher.request(method, f"/api/{path}", body)

    def refusal(self, method, path, body=None):
        with pytest.raises(tutela.Refused) as raised:
            self.call(method, path, body)
        return raised.value

    def guide(self, action, robot="r1", for_ms=600_000, **more):
        self.hub.await_robots(robot)
        body = {"action": action, "for_ms": for_ms, **more}
        return self.call("PUT", f"robots/{robot}/guide", body)["guide"]

    def hear(self, reply):
        """Waits until the agent has an entry, without a step of any robot under test."""
        self.agent.follow(reply["revision"], C, "idler", did="stand")

    def stage(self, stage):
        self.hear(self.call("PUT", "stage", {"role": "runner", "stage": stage}))

    def trials(self, count, robot="r1", query=""):
        def listed():
            trials = self.call("GET", f"trials?robot={robot}{query}")["trials"]
            return len(trials) >= count and trials

        trials = until(listed, f"{count} trials")
        assert len(trials) == count
        return trials

    def table(self, robot="r1"):
        def relearned():
            table = self.call("GET", f"robots/{robot}/q")
            return not table["relearning"] and table

        return values(until(relearned))

    def frame(self, x, *events, frame=None):
        """Posts the robot at `x`, and waits until the agent has it."""
        self.hub.await_robots("r1")
        poses = {"r1": {"x": x, "y": 0, "heading": 0}, "ball": {"x": 10, "y": 0}}
        body = {"team": "t", "frame": frame or str(uuid.uuid4()), "poses": poses, "events": events}
        if not self.call("POST", "tracking", body)["repeat"]:
            until(lambda: (self.call("GET", "robots/r1")["tracking"] or {}).get("poses") == poses)
        return body["frame"]

    def show(self, robot="r1", end="terminated"):
        """The guided trial behind `TAUGHT`."""
        assert self.agent.decide(A, robot, reward=99)["reason"] == "unguided"
        self.guide("left", robot)
        assert self.agent.decide(A, robot, reward=99)["do"] == "left"
        assert self.agent.decide(A, robot, reward=0.5)["do"] == "left"
        self.guide("right", robot)
        assert self.agent.decide(B, robot, reward=1.5)["do"] == "right"
        reply = self.agent.decide(A, robot, reward=10, end=end)
        assert (reply["do"], reply["status"]) == ("stand", "waiting")
        assert "trial_ended" not in reply

    def practise(self, action, reward, robot="r1"):
        """A trial of one step in room a."""
        assert self.agent.decide(A, robot, allowed=[action])["do"] == action
        self.agent.decide(C, robot, reward=reward, end="terminated")


def values(trial):
    rows = ((row["state"]["room"], row["values"]) for row in trial["q"])
    return {(room, action): q for room, row in rows for action, q in row.items() if q != 0}


@pytest.fixture
def field(rig):
    return Field(rig)


@pytest.fixture
def taught(field):
    field.show()
    field.trials(1)
    return field


def test_a_guided_trial_gives_the_values_worked_out_by_hand(taught):
    [trial] = taught.trials(1)
    assert (trial["stage"], trial["steps"], trial["reward"]) == ("imitate", 3, 12)
    assert values(trial) == pytest.approx(TAUGHT)
    assert taught.agent.decide(A)["reason"] == "unguided"


def test_only_a_truncated_trial_bootstraps_from_its_last_state(field):
    field.show(end="truncated")
    surprise = 10 + 0.8 * 1
    expected = {("a", "left"): 1 + 0.5 * surprise * 0.4, ("b", "right"): 0.5 * surprise}
    assert values(field.trials(1)[0]) == pytest.approx(expected)


def test_practice_updates_at_each_transition_and_performing_changes_nothing(taught):
    taught.stage("practise")
    assert taught.agent.decide(A)["do"] == "left"
    assert taught.agent.decide(B, reward=1)["do"] == "right"
    taught.agent.decide(C, reward=-5, end="terminated")
    # Surprises of 1 + 0.8 * 5 - 3 = 2, and then of -5 - 5.
    expected = {("a", "left"): 3 + 0.5 * 2 - 0.5 * 10 * 0.4}
    assert values(taught.trials(2)[1]) == pytest.approx(expected)

    taught.stage("perform")
    assert taught.agent.decide(B)["do"] == "right"
    taught.agent.decide(C, reward=-50, end="terminated")
    performed = taught.trials(3)[2]
    assert (performed["stage"], performed["reward"]) == ("perform", -50)
    assert values(performed) == pytest.approx(expected)


def test_one_guided_trial_teaches_a_hundred_robots_and_those_that_come_later(rig, taught):
    taught.stage("perform")
    assert {taught.agent.decide(B, f"r{number}")["do"] for number in range(100)} == {"right"}
    assert rig.agent(taught.hub).decide(A, "newcomer")["do"] == "left"


def test_with_a_policy_each_a_guided_trial_teaches_only_its_robot(rig):
    field = Field(rig, TASK.replace('learner = "q"', 'learner = "q"\npolicy = "own"'))
    field.show()
    field.trials(1)
    field.stage("perform")
    assert field.agent.expect({"status": "acting"}, A)["do"] == "left"
    assert field.agent.decide(A, "r2")["status"] == "waiting"


def test_where_nothing_was_tried_a_performing_robot_asks_and_a_lesson_settles_it(taught):
    taught.stage("perform")
    assert taught.agent.decide(C)["reason"] == "new"
    taught.hub.teacher.answer(taught.hub.question(state=C, reason="new"), "right")
    taught.agent.expect({"do": "right"}, C)


def test_a_lesson_file_and_a_rule_start_practice_and_the_table_shows_them(field):
    def advice():
        rows = field.call("GET", "robots/r1/q")["q"]
        return {
            row["state"]["room"]: (row["taught"], row["best"], it["from"], it["correction"])
            for row in rows
            if (it := row["advice"])
        }

    teacher = field.hub.teacher
    teacher.import_lessons(b"room,action\na,left\n")
    rule = teacher.rules.add(tutela.Rule([{"feature": "room", "is": "b"}], "right"))
    assert advice() == {
        "a": ("left", "left", "lesson", False),
        "b": ("right", "right", "rule", False),
    }
    field.stage("practise")
    for _ in range(5):
        assert field.agent.expect({"status": "acting"}, A)["do"] == "left"
        assert field.agent.decide(B, reward=-9)["do"] == "right"
        field.agent.decide(C, reward=1, end="terminated")
    field.practise("right", 8)
    field.trials(6)
    assert advice()["a"] == ("left", "right", "lesson", False)
    reply = field.agent.decide(A)
    assert (reply["do"], reply["guess"]) == ("right", "right")

    field.hear({"revision": teacher.teach(A, "left").revision})
    assert field.agent.decide(A)["do"] == "left"
    teacher.rules.undo(rule.id)
    assert advice() == {"a": ("left", "left", "lesson", True)}


def test_exploration_keeps_to_what_is_allowed(rig):
    field = Field(rig, TASK.replace("explore = 0", "explore = 1").replace("= 50", "= 500"))
    assert field.agent.decide(A)["status"] == "waiting"
    field.stage("practise")
    rooms = [A, B] * 100
    assert {field.agent.decide(room, allowed=["right"])["do"] for room in rooms} == {"right"}
    assert {field.agent.decide(room)["do"] for room in rooms} == {"stand", "left", "right"}


def test_max_steps_ends_a_trial_and_its_guide(field):
    field.agent.decide(A)
    field.guide("left")
    assert {field.agent.decide(A)["do"] for _ in range(50)} == {"left"}
    reply = field.agent.decide(A)
    assert (reply["do"], reply["trial_ended"]) == ("stand", True)
    assert field.guide("left", renew=True) is None
    assert field.agent.decide(A)["reason"] == "unguided"
    assert [(trial["steps"], trial["ending"]) for trial in field.trials(1)] == [(50, "truncated")]


def test_a_guide_that_does_not_teach_drives_in_any_stage_and_makes_no_trial(field):
    field.agent.decide(A)
    for stage in ["imitate", "perform"]:
        field.stage(stage)
        assert field.guide("left", teach=False) == "left"
        assert field.agent.decide(A)["do"] == "left"
        field.agent.decide(B, reward=5, end="terminated")
        assert field.guide("left", for_ms=0, teach=False) is None
        assert field.agent.decide(A)["status"] == "waiting"
    field.stage("imitate")
    field.guide("right")
    field.agent.decide(A)
    field.agent.decide(B, reward=5, end="terminated")
    [trial] = field.trials(1)
    assert set(values(trial)) == {("a", "right")}


def test_a_guide_lapses(field):
    field.agent.decide(A)
    field.guide("left", for_ms=200)
    until(lambda: field.call("GET", "robots/r1")["trial"]["guide"] is None)
    assert field.agent.decide(A)["reason"] == "unguided"


def test_each_frame_pays_once_and_adds_to_the_robots_own_reward(field):
    field.agent.decide(A, team="t")
    field.frame(0)
    field.frame(1)
    field.guide("left")
    assert field.agent.decide(A)["tracking"]["poses"]["ball"] == {"x": 10, "y": 0}
    first = field.frame(2)
    field.frame(4)
    field.frame(2, frame=first)
    goal = field.frame(5, "goal", "whistle")
    field.frame(9, "goal")
    assert field.agent.decide(B, reward=0.5)["trial_ended"]
    [trial] = field.trials(1)
    assert trial["reward"] == pytest.approx(2 * 4 + 100 + 0.5)
    assert values(trial) == pytest.approx({("a", "left"): trial["reward"] / 2})
    points = field.call("GET", f"trials/{trial['id']}/trajectory")["points"]
    assert [(point["action"], point["poses"]["r1"]["x"]) for point in points[:1]] == [("left", 1)]

    field.hub.restart()
    body = {"team": "t", "frame": goal, "poses": {}, "events": ["goal"]}
    assert field.call("POST", "tracking", body) == {"repeat": True}


def test_a_trial_whose_teacher_is_revoked_before_it_ends_teaches_nothing(rig):
    field = Field(rig)
    field.agent.decide(A)
    field.hub.await_robots("r1")
    ann = tutela.Teacher(field.hub.url, field.hub.add_token("ann", "teacher"))
    ann.request("PUT", "/api/robots/r1/guide", {"action": "left", "for_ms": 600_000})
    assert field.agent.decide(A)["do"] == "left"
    rig.run("token", "revoke", "ann", "--data", field.hub.data)
    field.agent.decide(B, reward=50, end="terminated")
    field.show("r2")
    [shown] = field.trials(1, "r2")
    assert values(shown) == TAUGHT
    assert field.call("GET", "trials?robot=r1")["trials"] == []


def test_a_silent_tracker_is_shown_and_never_learned_from(rig):
    field = Field(
        rig, TASK.replace("max_steps = 50", "max_steps = 1000000").replace("60000", "5000")
    )
    field.show()
    field.trials(1)
    field.stage("practise")
    assert field.agent.decide(A, team="t")["reason"] == "untracked"
    field.frame(0)
    rooms = itertools.cycle([A, B])
    until(lambda: field.agent.decide(next(rooms)).get("reason") == "untracked")
    assert field.call("GET", "tracking")["teams"][0]["silent"]
    field.agent.decide(A, end="terminated")
    trial = field.trials(2)[1]
    assert trial["steps"] > 1
    assert values(trial) == pytest.approx(TAUGHT)


def test_a_tracker_that_has_lost_the_ball_is_silent_and_names_it(rig):
    field = Field(rig, TASK.replace("60000", "3000"))
    field.stage("practise")

    def reply_after(*seen):
        poses = {name: {"x": 1, "y": 0} for name in seen}
        field.call("POST", "tracking", {"team": "t", "frame": str(uuid.uuid4()), "poses": poses})
        return field.agent.decide(A, team="t")

    def has_lost(*seen):
        reply = reply_after(*seen)
        return reply.get("tracking", {}).get("lost") and reply

    until(lambda: reply_after("r1", "ball")["status"] == "acting")
    until(lambda: has_lost("r1"))
    # From the next frame on, the ball stays lost even if the frames are held up.
    reply = until(lambda: has_lost("r1"))
    field.hub.await_robots("r1")
    assert reply["reason"] == "untracked"
    [team] = field.call("GET", "tracking")["teams"]
    for tracking in [reply["tracking"], field.call("GET", "robots/r1")["tracking"], team]:
        assert (tracking["silent"], tracking["lost"]) == (True, ["ball"])
    until(lambda: reply_after("r1", "ball")["status"] == "acting")
    assert field.call("GET", "tracking")["teams"][0]["lost"] == []


def test_a_guided_trial_teaches_while_the_tracker_has_lost_the_ball(rig):
    field = Field(rig, TASK.replace("60000", "3000"))

    def decide(state, **more):
        frame = {"team": "t", "frame": str(uuid.uuid4()), "poses": {"r1": {"x": 1, "y": 0}}}
        field.call("POST", "tracking", frame)
        return field.agent.decide(state, team="t", **more)

    until(lambda: decide(A).get("tracking", {}).get("lost"))
    field.guide("left")
    assert decide(A)["do"] == "left"
    field.guide("right")
    assert decide(B, reward=2)["do"] == "right"
    decide(A, reward=10, end="terminated")
    assert values(field.trials(1)[0]) == pytest.approx(TAUGHT)


def test_a_robot_whose_team_has_no_frames_takes_no_guide(field):
    field.agent.decide(A, team="pitch-3")
    field.hub.await_robots("r1")
    field.call("POST", "tracking", {"team": "pitch-1", "frame": str(uuid.uuid4()), "poses": {}})
    refusal = field.refusal("PUT", "robots/r1/guide", {"action": "left"})
    assert (refusal.status, refusal.code) == (409, "not_now")
    assert "No frames for pitch-3" in str(refusal)
    assert field.agent.decide(A)["status"] == "waiting"
    assert field.guide("left", for_ms=0) is None
    assert field.guide("left", teach=False) == "left"

    field.call("POST", "tracking", {"team": "pitch-3", "frame": str(uuid.uuid4()), "poses": {}})
    assert field.guide("right") == "right"


def test_a_simulated_play_starts_again_with_a_new_stage_and_a_persons_trials_are_counted(rig):
    options = ["--json", "--data=hub", "--listen=127.0.0.1:0", "--no-open", "--speed=1000"]
    sim = rig.spawn(rig.binary, "sim", "soccer", *options, stdout=subprocess.PIPE)
    contact = rig.folder / "hub/hub.json"
    until(lambda: sim.check_running() or contact.exists())
    written = json.loads(contact.read_text())
    teacher = tutela.Teacher(written["url"], written["token"])
    until(teacher.robots)

    def turn(for_ms):
        body = {"action": "find_ball", "for_ms": for_ms}
        return teacher.request("PUT", "/api/robots/striker-1/guide", body)

    until(lambda: turn(20) and teacher.request("GET", "/api/robots/striker-1")["trial"]["steps"])
    turn(0)
    teacher.stage("striker", "perform")
    teacher.stage("striker", "imitate")
    revision = teacher.status()["revision"]
    until(lambda: teacher.request("GET", "/api/robots/striker-1")["robot"]["revision"] == revision)
    turn(600_000)
    trials = until(lambda: teacher.request("GET", "/api/trials?q=false")["trials"])
    assert [(trial["stage"], trial["steps"]) for trial in trials] == [("imitate", 2000)]
    sim.popen.send_signal(signal.SIGINT)
    counts = json.loads(sim.popen.communicate(timeout=PATIENCE)[0])["trials"]
    assert (counts["played"], counts["guided"]) == (1, 1)


def test_tables_survive_restarts_and_a_new_folder_gets_them_from_the_hub(rig, taught):
    taught.stage("practise")
    taught.practise("right", 40)
    taught.trials(2)
    taught.stage("perform")
    taught.hub.kill()
    assert taught.agent.process.stop() == 0
    taught.agent.start()
    assert [taught.agent.decide(A, robot)["do"] for robot in ["r1", "r2"]] == ["right", "left"]

    taught.agent.kill()
    taught.hub.start()
    assert rig.agent(taught.hub).expect({"status": "acting"}, A)["do"] == "right"


def test_a_trial_that_ends_while_the_hub_is_away_is_recorded_once(field):
    field.agent.decide(A)
    field.guide("left")
    field.agent.decide(A)
    field.hub.kill()
    field.agent.decide(B, reward=4, end="terminated")
    file = field.agent.data / "practice.sqlite"
    until(lambda: file.exists() and sql(file, "SELECT id FROM unsent"))
    field.agent.kill()
    field.agent.start()
    field.hub.start()
    assert values(field.trials(1)[0]) == {("a", "left"): 2}
    field.hub.restart()
    field.stage("perform")
    assert field.table() == {("a", "left"): 2}
    field.trials(1)


def test_a_pause_is_no_step_and_a_crash_is_no_result(taught):
    taught.stage("practise")
    taught.agent.decide(B)
    taught.hear(taught.call("PUT", "pause", {"paused": True}))
    assert {taught.agent.decide(B)["status"] for _ in range(60)} == {"paused"}
    taught.hear(taught.call("PUT", "pause", {"paused": False}))
    taught.agent.decide(C, reward=5, end="terminated")
    trial = taught.trials(2)[1]
    assert (trial["steps"], values(trial)) == (1, pytest.approx(TAUGHT))

    taught.agent.decide(B)
    taught.agent.kill()
    taught.agent.start()
    taught.agent.decide(B)
    taught.agent.say(robot="r1", leave=True)
    cut = taught.trials(3, query="&all=true")[2]
    assert (cut["ending"], values(cut)) == ("interrupted", pytest.approx(TAUGHT))
    taught.trials(2)


def test_an_undone_trial_leaves_every_table_and_later_practice_stays(taught):
    taught.stage("practise")
    taught.practise("right", 40)
    taught.practise("right", -100)
    taught.practise("right", 8, "r2")
    guided, _, bad = taught.trials(3)
    taught.trials(1, "r2")

    taught.hear(taught.call("DELETE", f"trials/{bad['id']}"))
    assert taught.table() == pytest.approx({**TAUGHT, ("a", "right"): 20})
    undone = taught.call("DELETE", f"trials/{guided['id']}")
    assert taught.call("DELETE", f"trials/{guided['id']}")["revision"] <= undone["revision"]
    tables = [taught.table(robot) for robot in ["r1", "r2", "r3"]]
    assert tables == [{("a", "right"): 20}, {("a", "right"): 4}, {}]

    taught.stage("perform")
    taught.agent.expect({"do": "right"}, A)
    assert {taught.agent.decide(B, robot)["status"] for robot in ["r1", "r3"]} == {"waiting"}
    assert taught.refusal("DELETE", f"trials/{uuid.uuid4()}").status == 404


def test_a_robot_goes_on_from_the_table_that_it_is_rolled_back_to(taught):
    taught.stage("practise")
    taught.practise("right", 40)
    taught.practise("right", -100)
    good = taught.trials(3)[1]
    taught.hear(taught.call("PUT", "robots/r1/q", {"trial": good["id"]}))
    taught.practise("right", 0)
    assert values(taught.trials(4)[3]) == pytest.approx({**TAUGHT, ("a", "right"): 10})
    [room_a, _] = taught.call("GET", "robots/r1/q")["q"]
    assert (room_a["taught"], room_a["best"]) == ("left", "right")


def test_tables_follow_a_change_of_task_and_are_in_a_backup(rig, taught):
    taught.stage("practise")
    taught.practise("right", 40)
    taught.trials(2)
    changed = TASK.replace('"left", "right"]', '"jump", "right", "left"]')
    taught.hub.restart(changed)
    taught.stage("perform")
    assert [taught.agent.decide(A, robot)["do"] for robot in ["r1", "r2"]] == ["right", "left"]

    backup = rig.path("backup")
    rig.run("backup", backup, "--data", taught.hub.data)
    restored = rig.agent(rig.hub(changed, data=backup))
    assert restored.expect({"status": "acting"}, A)["do"] == "right"


@pytest.mark.slow
def test_old_trajectories_go_but_guided_ones_and_the_tables_for_a_rollback_stay(rig):
    field = Field(rig, TASK.replace("60000", "6000000"))
    field.agent.decide(A, team="t")
    field.frame(0)
    field.show()
    field.trials(1)
    field.stage("practise")
    for _ in range(2001):
        field.practise("right", 8)
    until(lambda: field.call("GET", "robots/r1/q")["practised"] == 2001)
    trials = field.call("GET", "trials?limit=3")["trials"]
    assert [trial["trajectory"] for trial in trials] == [True, False, True]
    assert field.refusal("GET", f"trials/{trials[1]['id']}/trajectory").status == 404
    field.call("PUT", "robots/r1/q", {"trial": trials[1]["id"]})
    assert field.table() == pytest.approx({**TAUGHT, ("a", "right"): 4})


def test_tables_and_guided_trials_survive_being_taken_back(rig, taught):
    taught.stage("practise")
    taught.practise("right", 40)
    taught.trials(2)
    practised = taught.table()
    taught.hub.kill()
    assert taught.agent.process.stop() == 0
    taught.hub = rig.hub(TASK)
    taught.call("PUT", "stage", {"role": "runner", "stage": "perform"})
    taught.agent = rig.agent(taught.hub, data=taught.agent.data)
    [missing] = until(lambda: taught.hub.teacher.missing())
    assert taught.hub.teacher.take_back(missing.id)["trials"] == 1
    taught.agent.expect({"connected": True}, C, "idler", did="stand")
    assert taught.agent.process.stop() == 0
    taught.agent.start()

    assert taught.agent.decide(B, "untaught")["do"] == "right"
    taught.stage("practise")
    taught.practise("right", 0)
    taught.trials(1)
    assert taught.table() == pytest.approx({**practised, ("a", "right"): 10})


def test_an_agent_sets_its_tables_aside_when_its_log_is_discarded(rig, taught):
    taught.stage("practise")
    taught.practise("right", 40)
    taught.trials(2)
    taught.hub.kill()
    taught.hub = rig.hub(TASK, listen=f"127.0.0.1:{taught.hub.port}")
    assert taught.agent.process.stop() == 0
    taught.agent = rig.agent(taught.hub, data=taught.agent.data)
    taught.hub.teacher.discard(until(lambda: taught.hub.teacher.missing())[0].id)
    until(lambda: list(taught.agent.data.glob("set-aside-practice-*")))
    taught.stage("perform")
    taught.agent.expect({"reason": "new"}, A)


def test_bad_input_is_refused_with_its_cause_and_touches_no_table(field):
    field.agent.decide(A, team="t")
    field.frame(0)
    field.guide("left")
    field.agent.decide(A)
    for reward in ["inf", "nan", "much"]:
        error = field.agent.say(robot="r1", state=B, reward=reward, end="terminated")["error"]
        assert "`reward`: expected a finite number" in error["message"]
    assert "end" in field.agent.say(robot="r1", state=B, end="over")["error"]["message"]
    for pose, cause in [
        ({"x": 1}, "`y`"),
        ({"x": "nan", "y": 0}, "x"),
        ({"x": 1e300, "y": 0}, "x"),
    ]:
        body = {"team": "t", "frame": str(uuid.uuid4()), "poses": {"r1": pose}, "events": ["goal"]}
        refusal = field.refusal("POST", "tracking", body)
        assert refusal.status == 422
        assert "the pose of `r1`" in str(refusal)
        assert cause in str(refusal)
    assert field.refusal("PUT", "robots/r1/guide", {"action": "lift"}).status == 422
    assert field.refusal("PUT", "robots/ghost/guide", {"action": "left"}).status == 404
    assert "did you mean `practise`" in str(field.refusal("PUT", "stage", {"stage": "practice"}))

    field.agent.decide(B, reward=4, end="terminated")
    assert values(field.trials(1)[0]) == {("a", "left"): 2}
    field.stage("perform")
    assert field.refusal("PUT", "robots/r1/guide", {"action": "left"}).status == 409


def test_a_robot_token_posts_tracking_and_a_viewer_changes_nothing(field):
    field.agent.decide(A, "robot", team="own")
    field.hub.await_robots("robot")
    frame = {"team": "own", "frame": str(uuid.uuid4()), "poses": {}}
    for role, allowed in [("robot", ["tracking"]), ("viewer", [])]:
        caller = tutela.Teacher(field.hub.url, field.hub.add_token(role, role))
        for method, path, body in [
            ("POST", "tracking", frame),
            ("PUT", "stage", {"stage": "practise"}),
            ("PUT", "robots/r1/guide", {"action": "left"}),
            ("PUT", "robots/r1/q", {"trial": frame["frame"]}),
            ("DELETE", f"trials/{frame['frame']}", None),
            ("POST", f"trials/{frame['frame']}/redo", None),
        ]:
            if path in allowed:
                caller.request(method, f"/api/{path}", body)
                continue
            with pytest.raises(tutela.Refused) as raised:
                caller.request(method, f"/api/{path}", body)
            assert raised.value.status == 403


def test_scripted_strikers_play_the_same_course_on_any_number_of_threads(rig):
    def summary(threads):
        options = ["--robots", 2, "--seed", 1000, "--steps", 4000, "--threads", threads, "--json"]
        found = json.loads(rig.run("sim", "soccer", "--teacher", "script", *options))
        return found["decisions"], found["trials"]

    decisions, trials = summary(1)
    assert (decisions, trials) == summary(2)
    assert decisions == 8000
    assert trials["played"] >= trials["scored"] >= trials["guided"] == 5


@pytest.mark.slow
def test_the_soccer_study_computes_its_claims_from_its_runs(rig):
    out = rig.path("study")
    rig.run("study", "soccer", "--seeds", 1, "--seed", 1000, "--robots", 10, "--out", out)
    results = json.loads((out / "results.json").read_text())
    [taught], [untaught] = results["runs"]["taught"], results["runs"]["untaught"]
    phases = [len(taught[phase]) for phase in ["guided", "before", "practice", "after"]]
    assert phases == [5, 30, 30, 30]
    steps = [sum(trial["steps"] for trial in run["practice"]) for run in [taught, untaught]]
    helps = results["claims"]["teaching_helps"]
    assert [helps["taught"]["mean"], helps["untaught"]["mean"]] == steps
    assert helps["change"] == {"mean": steps[0] - steps[1], "low": None, "high": None}
    assert {claim["verdict"] for claim in results["claims"].values()} == {"unclear"}
    assert len(results["claims"]) == 8
    pooled = {(fleet["robots"], fleet["trials"]): fleet["steps"] for fleet in results["pooled"]}
    assert pooled.keys() == {(10, 3), (10, 30), (1, 3), (1, 30)}
    teacher = sum(trial["steps"] for trial in taught["guided"]) / 5
    change = results["claims"]["pooling_beats_teacher"]["change"]["mean"]
    assert change == pytest.approx(pooled[10, 30][0] - teacher)
    assert len(list(out.glob("figure-*.svg"))) == 8
    assert all(len(mistake["features"]) == 4 for mistake in taught["mistakes"])
    assert "where ball_found is " in (out / "report.html").read_text()
