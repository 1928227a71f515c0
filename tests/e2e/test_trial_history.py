"""How trials are stored, listed, undone, brought back and rolled back."""

import random
import sqlite3
from contextlib import closing

import pytest

from disks import sql
from harness import until
from test_practice import TASK, TAUGHT, A, B, C, Field, values

CELLS = [f"c{number}" for number in range(32)]
GRID = f"""
name = "grid"
silent_after_ms = 600000

[roles.runner]
actions = ["stand", "left", "right"]
while_waiting = "stand"
learner = "q"
observes.x = {{ type = "choice", values = {CELLS} }}
observes.y = {{ type = "choice", values = {CELLS} }}
q = {{ rate = 0.5, discount = 0, explore = 0 }}
"""


@pytest.fixture
def field(rig):
    """A robot that was guided through one trial, and now practises."""
    field = Field(rig)
    field.show()
    field.trials(1)
    field.stage("practise")
    return field


def practise(field, *rewards):
    """Trials that each move Q(a, right) half way to their reward. It gives their ids."""
    before = len(field.call("GET", "trials?stage=practise&all=true")["trials"])
    for reward in rewards:
        field.practise("right", reward)
    trials = field.trials(before + len(rewards), query="&stage=practise&all=true")
    return [trial["id"] for trial in trials[before:]]


def with_right(value):
    return pytest.approx({**TAUGHT, ("a", "right"): value})


def marked(field, mark):
    return [trial["id"] for trial in field.call("GET", "trials?all=true")["trials"] if trial[mark]]


def await_relearning(field):
    """Waits until the agent has the table in which `right` is best, as it shows by performing."""
    field.stage("perform")
    field.agent.expect({"do": "right"}, A)
    field.stage("practise")
    field.agent.decide(C, end="terminated")


def test_an_undone_trial_stays_out_of_a_later_table_that_is_rolled_back_to(field):
    _, bad, later, last = practise(field, 40, -1000, 60, 0)
    field.call("DELETE", f"trials/{bad}")
    field.hear(field.call("PUT", "robots/r1/q", {"trial": later}))
    assert field.table() == with_right(40)
    assert (marked(field, "undone"), marked(field, "rolled_back")) == ([bad], [last])
    assert field.call("GET", "robots/r1/q")["practised"] == 2
    await_relearning(field)
    practise(field, 0)
    assert field.table() == with_right(20)


def test_a_rollback_to_before_an_undone_trial_needs_no_relearning_and_can_be_rolled_forward(field):
    good, bad, last = practise(field, 40, -1000, 60)
    field.call("DELETE", f"trials/{bad}")
    field.hear(field.call("PUT", "robots/r1/q", {"trial": good}))
    assert marked(field, "rolled_back") == [bad, last]
    field.hub.kill()
    assert field.agent.decide(A)["do"] == "right"
    field.hub.start()
    field.call("PUT", "robots/r1/q", {"trial": last})
    assert (field.table(), marked(field, "rolled_back")) == (with_right(40), [])


def test_a_rollback_marks_the_guided_trials_that_it_leaves_out(field):
    [practised] = practise(field, 40)
    field.stage("imitate")
    field.agent.decide(C, end="terminated")
    field.show()
    guided = field.trials(2, query="&stage=imitate")[1]["id"]
    field.call("PUT", "robots/r1/q", {"trial": practised})
    assert (field.table(), marked(field, "rolled_back")) == (with_right(20), [guided])


@pytest.mark.parametrize("stage", ["imitate", "practise"])
def test_a_trial_that_is_brought_back_counts_in_its_old_place(field, stage):
    practise(field, 40, 100)
    undone = field.call("GET", f"trials?stage={stage}")["trials"][0]["id"]
    field.hear(field.call("DELETE", f"trials/{undone}"))
    practise(field, 8)
    assert field.table() == ({("a", "right"): 34} if stage == "imitate" else with_right(29))
    back = field.call("POST", f"trials/{undone}/redo")
    assert field.call("POST", f"trials/{undone}/redo") == back
    assert (field.table(), marked(field, "undone")) == (with_right(34), [])
    field.hub.restart()
    assert field.table() == with_right(34)


def test_the_history_brings_a_trial_back_and_undoes_a_guided_one(field):
    teacher = field.hub.teacher
    [practised] = practise(field, 40)
    undo = field.call("DELETE", f"trials/{practised}")["revision"]
    event = next(teacher.history())
    assert (event.kind, event.summary) == ("undo", "Undid a practice trial of r1")
    assert teacher.undo_event(undo, dry_run=True).trials == 1
    assert marked(field, "undone") == [practised]
    back = teacher.undo_event(undo)
    assert (back.brought_back, back.trials, field.table()) == (True, 1, with_right(20))
    assert teacher.undo_event(undo).trials == 0

    [guided] = (event for event in teacher.history() if event.summary.startswith("Guided"))
    teacher.undo_event(guided.revision)
    assert field.table() == {("a", "right"): 20}
    undoable = [(event.kind, event.undoable) for event in teacher.history() if event.count]
    assert undoable == [("undo", 1), ("redo", 1), ("undo", 0), ("practice", 0)]


def test_a_robot_practises_on_without_the_undone_trial_while_the_hub_cannot_relearn(field):
    _, lucky = practise(field, 40, 1000)
    field.agent.say(robot="r1", leave=True)
    field.hear(field.call("DELETE", f"trials/{lucky}"))
    field.hub.kill()
    assert field.agent.expect({"status": "acting"}, A)["do"] == "left"
    field.agent.decide(C, reward=3, end="terminated")
    field.practise("right", 8)
    assert field.agent.process.stop() == 0
    field.agent.start()
    field.practise("right", 2)

    field.hub.start()
    assert values(field.trials(5)[-1]) == with_right(3)
    assert field.table() == with_right(8)
    await_relearning(field)
    practise(field, 0)
    assert values(field.trials(5, query="&stage=practise")[-1]) == with_right(4)
    assert field.call("GET", "robots/r1/q")["practised"] == 5


def test_the_practice_of_a_robot_that_was_cut_off_from_an_undo_counts_once(field):
    _, bad = practise(field, 40, -1000)
    field.hub.kill()
    field.practise("right", 60)
    assert field.agent.process.stop() == 0
    field.hub.start()
    field.call("DELETE", f"trials/{bad}")
    assert field.table() == with_right(20)
    field.agent.start()
    field.trials(3)
    assert field.table() == with_right(40)
    await_relearning(field)


def test_undoing_a_guided_trial_is_one_entry_however_many_tables_hold_it(field):
    robots = [f"r{number}" for number in range(1, 21)]
    for robot in robots:
        field.practise("right", 40, robot)
    field.trials(1, robots[-1])
    before = field.hub.teacher.status()["revision"]
    guided = field.trials(1, query="&stage=imitate")[0]["id"]
    assert field.call("DELETE", f"trials/{guided}")["revision"] == before + 1
    assert [field.table(robot) for robot in robots] == [{("a", "right"): 20}] * len(robots)
    assert field.hub.teacher.status()["revision"] == before + 1


def test_the_trial_under_way_goes_on_through_an_undo(field):
    _, bad = practise(field, 40, -1000)
    field.agent.decide(B, allowed=["left"])
    field.agent.decide(A, reward=2, allowed=["right"])
    field.hear(field.call("DELETE", f"trials/{bad}"))
    field.agent.decide(C, reward=20, end="terminated")
    trial = field.trials(3)[-1]
    assert (trial["ending"], trial["steps"]) == ("terminated", 2)
    assert field.table() == pytest.approx({**TAUGHT, ("a", "right"): 20, ("b", "left"): 9})


def test_a_robot_that_has_left_keeps_its_trials_and_its_table(rig):
    other = TASK[TASK.index("[roles.runner]") :].replace("runner", "keeper")
    field = Field(rig, TASK + other)
    revision = field.call("PUT", "stage", {"role": "runner", "stage": "practise"})["revision"]
    field.agent.follow(revision, C, "idler", role="runner", did="stand")
    field.agent.expect({"do": "right"}, A, role="runner", allowed=["right"])
    field.agent.decide(C, reward=40, end="terminated")
    field.agent.say(robot="r1", leave=True)
    field.trials(1)
    field.hub.restart()
    assert values(field.trials(1)[0]) == field.table() == {("a", "right"): 20}


def pages(field, query, key):
    """Every page of a list, each going on from the last `number` of the one before."""
    found = [field.call("GET", f"trials?{query}")]
    while found[-1]["more"]:
        number = found[-1]["trials"][-1]["number"]
        found.append(field.call("GET", f"trials?{query}&{key}={number}"))
    return [page["trials"] for page in found]


def test_every_trial_is_reached_from_either_end_and_by_stage(field):
    practise(field, *range(7))

    def numbers(query, key):
        return [[trial["number"] for trial in page] for page in pages(field, query, key)]

    assert numbers("limit=3", "after") == [[1, 2, 3], [4, 5, 6], [7, 8]]
    assert numbers("limit=4&order=newest&robot=r1", "before") == [[8, 7, 6, 5], [4, 3, 2, 1]]
    assert numbers("stage=imitate&order=newest&limit=1", "before") == [[1]]
    assert numbers("stage=practise&robot=r1&before=4", "after") == [[2, 3]]
    assert "did you mean `practise`" in str(field.refusal("GET", "trials?stage=practice"))


@pytest.mark.slow
def test_large_tables_are_stored_small_and_listed_exactly_a_few_at_a_time(rig):
    field = Field(rig, GRID)
    places = [(x, y) for x in CELLS for y in CELLS]
    revision = field.call("PUT", "stage", {"stage": "practise"})["revision"]
    field.agent.follow(revision, {"x": "c0", "y": "c0"}, "idler", did="stand")
    field.agent.expect({"status": "acting"}, {"x": "c0", "y": "c0"}, "idler")
    rng = random.Random(1)
    tables = [dict.fromkeys(places, 0.0)]
    for route in [places, *(rng.sample(places, 20) for _ in range(69))]:
        table, reward = dict(tables[-1]), 0
        for x, y in route:
            field.agent.decide({"x": x, "y": y}, reward=reward, allowed=["left"])
            reward = rng.randrange(1, 1 << 20)
            table[x, y] += (reward - table[x, y]) / 2
        field.agent.decide({"x": x, "y": y}, reward=reward, end="terminated")
        tables.append(table)
    field.trials(70, query="&q=false")

    def lefts(trial):
        return {tuple(row["state"].values()): row["values"]["left"] for row in trial["q"]}

    listed = pages(field, "robot=r1", "after")
    assert max(map(len, listed)) < 20
    listed = [trial for page in listed for trial in page]
    assert [lefts(trial) for trial in listed] == tables[1:]
    for number in [0, 63, 64, 69]:
        field.call("PUT", "robots/r1/q", {"trial": listed[number]["id"]})
        assert lefts(field.call("GET", "robots/r1/q")) == tables[1 + number]

    file = field.hub.data / "trials.sqlite"
    [(whole,)] = sql(file, "SELECT length(kept) FROM tables WHERE robot = 'r1'")
    sizes = "length(trial) + length(experience) + length(edits)"
    [(stored,)] = sql(file, f"SELECT avg({sizes}) FROM trials JOIN details USING (number)")
    assert stored < whole / 10


def test_a_table_that_is_lost_to_damage_costs_no_other_part_of_the_history(rig, field):
    first, second, third = practise(field, 40, -1000, 60)
    assert field.hub.process.stop() == 0
    sql(field.hub.data / "trials.sqlite", "UPDATE details SET edits = x'00' WHERE number = 3")
    rig.run("repair", "--data", field.hub.data)
    field.hub.start()
    fourth = practise(field, 0)[0]
    with_table = [trial["id"] for trial in field.trials(5)[1:] if "q" in trial]
    assert with_table == [first, fourth]
    assert "lost to damage" in str(field.refusal("PUT", "robots/r1/q", {"trial": third}))
    field.call("DELETE", f"trials/{fourth}")
    assert field.table() == with_right(40)
    assert field.call("GET", "robots/r1/q")["practised"] == 2
    assert f"without the lost trial {second}" in field.hub.process.log


def trim(field, count):
    """Deletes the oldest practice trials, as 10,000 later ones would."""
    assert field.hub.process.stop() == 0
    oldest = "SELECT number FROM trials WHERE stage = 'practise' ORDER BY number LIMIT ?"
    sql(field.hub.data / "trials.sqlite", f"DELETE FROM trials WHERE number IN ({oldest})", count)
    field.hub.start()


def test_relearning_starts_from_an_earlier_table_if_the_latest_is_lost(rig, field):
    *_, last = practise(field, 1000, 100, -1000, 60)
    trim(field, 1)
    assert field.hub.process.stop() == 0
    sql(field.hub.data / "trials.sqlite", "UPDATE details SET edits = x'00' WHERE number = 4")
    rig.run("repair", "--data", field.hub.data)
    field.hub.start()
    field.call("DELETE", f"trials/{last}")
    assert field.table() == with_right(300)


def test_a_rollback_does_not_bring_back_an_undone_trial_that_is_no_longer_kept(field):
    bad, _, last = practise(field, -1000, 40, 60)
    field.call("DELETE", f"trials/{bad}")
    assert field.table() == with_right(40)
    trim(field, 1)
    field.call("PUT", "robots/r1/q", {"trial": last})
    assert field.table() == with_right(40)


def test_relearning_starts_from_the_table_of_a_rollback_whose_trial_is_no_longer_kept(field):
    _, good, left_out = practise(field, 1000, 100, 0)
    field.hear(field.call("PUT", "robots/r1/q", {"trial": good}))
    bad, _ = practise(field, -1000, 60)
    trim(field, 2)
    field.call("DELETE", f"trials/{left_out}")
    field.call("DELETE", f"trials/{bad}")
    assert field.table() == with_right(180)


def test_the_undo_of_a_trial_that_is_rolled_back_leaves_the_table_alone(field):
    good, bad, last = practise(field, 40, -1000, 60)
    field.call("PUT", "robots/r1/q", {"trial": good})
    field.stage("perform")
    assert field.agent.process.stop() == 0
    undo = field.call("DELETE", f"trials/{bad}")
    field.hub.restart()
    field.agent.start()
    field.hear(undo)
    field.hub.kill()
    assert field.agent.expect({"status": "acting"}, A)["do"] == "right"

    field.hub.start()
    field.call("PUT", "robots/r1/q", {"trial": last})
    assert field.table() == with_right(40)
    field.hub.teacher.undo_event(undo["revision"])
    assert field.table() == with_right(-215)


def test_a_rollback_leaves_out_a_later_guided_trial_that_is_undone_at_the_time(field):
    [practised] = practise(field, 40)
    field.stage("imitate")
    field.agent.decide(C, end="terminated")
    field.show()
    guided = field.trials(2, query="&stage=imitate")[1]["id"]
    field.call("DELETE", f"trials/{guided}")
    field.call("PUT", "robots/r1/q", {"trial": practised})
    field.call("POST", f"trials/{guided}/redo")
    assert (field.table(), marked(field, "rolled_back")) == (with_right(20), [guided])


def test_a_trial_that_its_agent_lost_in_a_crash_is_marked_and_can_be_rolled_to(field):
    practise(field, 40)
    file = field.agent.data / "practice.sqlite"
    until(lambda: file.exists() and sql(file, "SELECT robot FROM tables"))
    with closing(sqlite3.connect(file, timeout=60)) as blocker:
        blocker.execute("BEGIN IMMEDIATE")
        [orphan] = practise(field, 1000)
        field.agent.process.kill()
    field.hub.kill()
    field.agent.start()
    field.practise("right", 60)
    field.practise("right", 0)
    field.hub.start()
    field.trials(5)
    assert (field.table(), marked(field, "rolled_back")) == (with_right(20), [orphan])
    field.call("PUT", "robots/r1/q", {"trial": orphan})
    assert field.table() == with_right(510)


def test_an_undo_relearns_from_more_trials_than_are_read_at_once(field):
    [first, *_] = practise(field, *[8] * 300)
    field.call("DELETE", f"trials/{first}")
    assert field.table() == with_right(8)
    assert field.call("GET", "robots/r1/q")["practised"] == 299


@pytest.mark.slow
def test_an_undo_keeps_the_practice_of_a_table_that_is_too_large_to_record_or_send(rig):
    names, words = [f"f{bit}".ljust(60, "x") for bit in range(30)], ["a" * 60, "b" * 60]
    observes = (f'observes.{name} = {{ type = "choice", values = {words} }}\n' for name in names)
    task = "".join(line for line in GRID.splitlines(keepends=True) if "observes" not in line)
    field = Field(rig, task + "".join(observes))

    def state(number):
        return {name: words[number >> bit & 1] for bit, name in enumerate(names)}

    def stage(stage):
        revision = field.call("PUT", "stage", {"stage": stage})["revision"]
        field.agent.follow(revision, state(0), "idler", did="stand")

    def trial(numbers, action):
        for number in numbers:
            field.agent.decide(state(number), allowed=[action], reward=1)
        field.agent.decide(state(0), reward=1, end="terminated")

    stage("practise")
    field.agent.expect({"status": "acting"}, state(0), "idler")
    trial([0], "left")
    # Each state weighs about 4 kB.
    for first in range(1, 1200, 200):
        trial(range(first, first + 200), "left")
    trial([0], "right")
    trial([0], "right")
    listed = field.trials(9, query="&q=false")
    stage("perform")
    revision = field.call("DELETE", f"trials/{listed[0]['id']}")["revision"]
    field.agent.follow(revision, state(0), "idler", did="stand")
    field.agent.expect({"do": "right"}, state(0))
    assert "loses its least practised states" in field.hub.process.log


def test_no_decision_waits_for_a_blocked_store_and_an_orderly_exit_loses_nothing(field):
    practise(field, 40)
    file = field.agent.data / "practice.sqlite"
    until(lambda: file.exists() and sql(file, "SELECT robot FROM tables"))
    field.hub.kill()
    with closing(sqlite3.connect(file, timeout=60)) as blocker:
        blocker.execute("BEGIN IMMEDIATE")
        for reward in [60, 0, 100]:
            field.practise("right", reward)
        # A decision that waited would have come only after the write had given up.
        assert "locked" not in field.agent.process.log
        field.agent.process.popen.terminate()
    assert field.agent.process.popen.wait() == 0
    field.hub.start()
    field.agent.start()
    assert [trial["reward"] for trial in field.trials(5)[1:]] == [40, 60, 0, 100]
    assert field.table() == with_right(60)
