"""Rules, through a real hub and agent, the Python client and the command line."""

import json
import random
import uuid
from dataclasses import replace

import pytest

import tutela
from harness import DOOR, NOBODY, VISITOR, until
from tutela import Rule

ROVER = """
name = "rover"
silent_after_ms = 600000

[roles.rover]
actions = ["stop", "forward", "spin"]
while_waiting = "stop"

[roles.rover.observes]
front = { type = "number", unit = "m" }
left = "number"
right = "number"
"""
EXPLORER = """
name = "explorer"

[roles.rover]
actions = ["stop", "forward", "spin"]
while_waiting = "stop"
learner = "q"
observes = { pit = "bool" }
"""
NEAR = Rule([{"feature": "front", "below": 0.5}], "spin")
OTHERWISE = Rule([], "forward")


def at(front, left=1, right=1):
    return {"front": front, "left": left, "right": right}


def sentences(hub):
    return [listed.rule.sentence for listed in hub.teacher.rules.live()]


def test_rules_decide_in_order_and_outlast_restarts(rig):
    hub = rig.hub(ROVER)
    agent, rules = rig.agent(hub), hub.teacher.rules
    otherwise = rules.add(OTHERWISE)
    near = rules.add(NEAR)
    assert near.covered_by == [otherwise.id] and "can never apply" in near.notes[0]
    assert agent.follow(near.revision, at(0.2))["do"] == "forward"

    moved = rules.move(near.id, before=otherwise.id)
    reply = agent.follow(moved, at(0.2))
    assert (reply["do"], reply["guess"], reply["confidence"]) == ("spin", "spin", 1)
    assert hub.teacher.explain(at(0.2)).rule == near.id
    until(lambda: all(listed.uses > 0 for listed in rules.live()))

    hub.kill()
    agent.kill()
    agent.start()
    assert [agent.decide(at(front))["do"] for front in (0.2, 3, None)] == [
        "spin",
        "forward",
        "stop",
    ]
    hub.start()
    assert sentences(hub) == [
        "Whenever front is below 0.5 m, do spin.",
        "In any state, do forward.",
    ]
    assert agent.follow(rules.undo(near.id), at(0.2))["do"] == "forward"


def test_a_never_leaves_its_action_out_of_questions_and_answers(rig):
    hub = rig.hub(ROVER)
    agent = rig.agent(hub)
    taught = hub.teacher.teach(at(0.2), "forward")
    never = Rule(NEAR.when, never=["forward"])
    assert hub.teacher.rules.preview(never).overrules == [taught.id]
    receipt = hub.teacher.rules.add(never)
    reply = agent.follow(receipt.revision, at(0.2))
    assert reply["do"] == "stop" and reply["guess"] != "forward"
    assert hub.question(state=at(0.2)).allowed == ["stop", "spin"]
    assert hub.teacher.explain(at(0.2)).never == [receipt.id]
    with pytest.raises(tutela.Refused, match=receipt.id) as refusal:
        hub.teacher.teach(at(0.3), "forward")
    assert refusal.value.status == 422


def test_rules_bind_a_robot_that_explores(rig):
    hub = rig.hub(EXPLORER)
    agent, rules = rig.agent(hub), hub.teacher.rules
    hub.teacher.stage("rover", "practise")
    rules.add(Rule([{"feature": "pit", "is": True}], never=["forward"]))
    revision = rules.add(Rule([{"feature": "pit", "is": False}], "forward")).revision
    agent.expect({"status": "acting", "revision": revision}, {"pit": False})
    done = {True: set(), False: set()}
    for step in range(300):
        pit = step % 2 == 0
        done[pit].add(agent.decide({"pit": pit}, reward=-1)["do"])
    assert done == {True: {"stop", "spin"}, False: {"forward"}}


def test_a_preview_counts_every_waiting_robot_and_writes_nothing(rig):
    hub = rig.hub(ROVER)
    crowd, loner = rig.agent(hub), rig.agent(hub)
    for number in range(400):
        crowd.decide(at(number / 100), f"r{number}")
    loner.decide(at(0.1, left=2), "alone")
    until(lambda: hub.teacher.status()["robots"]["waiting"] == 401)
    assert hub.teacher.rules.preview(NEAR).frees == 51
    assert hub.teacher.status()["revision"] == 0

    revision = hub.teacher.rules.add(OTHERWISE).revision
    crowd.follow(revision, at(4), "r0")
    for number in range(400):
        crowd.decide(at(number / 200), f"r{number}")
    first = replace(NEAR, before=hub.teacher.rules.live()[0].id)
    until(lambda: 0.1 < hub.teacher.rules.preview(first).changes < 0.4)
    assert hub.teacher.rules.preview(NEAR).changes == 0


def test_an_export_keeps_order_age_and_what_rules_have_met(rig):
    hub = rig.hub()
    teacher = hub.teacher
    teacher.teach(NOBODY, "close")
    always = teacher.rules.add(Rule([], "ring"))
    teacher.teach({**NOBODY, "light": "red"}, "wait")
    visitor = teacher.rules.add(
        Rule([{"feature": "visitor", "is": True}], "open", before=always.id)
    )
    teacher.teach(VISITOR, "ring")
    teacher.rules.add(
        Rule([{"feature": "light", "in": ["red"]}], never=["open"], before=visitor.id)
    )

    copy = rig.hub()
    file = teacher.export_lessons("jsonl")
    imported = copy.teacher.import_lessons(file)
    assert (imported["added"], imported["rules"]) == (3, 3)
    assert sentences(copy) == sentences(hub)
    for state in [{"visitor": v, "light": c} for v in (True, False) for c in ("red", "green")]:
        original, copied = teacher.explain(state), copy.teacher.explain(state)
        assert (copied.action, copied.rule) == (original.action, original.rule)
    assert copy.teacher.export_lessons("jsonl") == file
    assert copy.teacher.import_lessons(file)["skipped"] == 6
    assert copy.teacher.request("POST", "/api/undo", {"import": imported["import"]})["undone"] == 6

    for place in (["--data", hub.data], ["--hub", hub.url]):
        command = [rig.binary, "lessons", "export", *place]
        export = rig.spawn(*command, env={"TUTELA_TOKEN": hub.token})
        assert export.popen.wait() == 0 and "CSV leaves rules out" in export.log
    assert rig.run("lessons", "export", "--format", "jsonl", "--data", hub.data).encode() == file


def test_a_rule_that_is_live_already_still_overrules_the_lessons_before_it_in_a_file(rig):
    teacher = rig.hub(ROVER).teacher
    near = teacher.rules.add(NEAR)
    otherwise = teacher.rules.add(OTHERWISE)
    teacher.teach(at(0.3), "stop")
    lines = [
        {"state": at(0.1), "action": "forward"},
        {"when": NEAR.when, "action": "spin"},
        {"state": at(0.2), "action": "forward"},
    ]
    file = "\n".join(map(json.dumps, lines)).encode()

    def actions():
        return [teacher.explain(at(front)).action for front in (0.1, 0.2, 0.3, 0.4, 2)]

    imported = teacher.import_lessons(file)
    assert (imported["added"], imported["rules"], imported["skipped"]) == (2, 0, 1)
    assert actions() == ["spin", "forward", "stop", "spin", "forward"]
    assert teacher.import_lessons(file)["revision"] == imported["revision"]
    teacher.request("POST", "/api/undo", {"import": imported["import"]})
    assert actions() == ["spin", "spin", "stop", "spin", "forward"]
    assert [listed.id for listed in teacher.rules.live()] == [near.id, otherwise.id]


def test_a_bad_rule_in_a_file_names_its_line_and_imports_nothing(rig):
    hub = rig.hub(DOOR)
    lines = [
        {"state": NOBODY, "action": "close"},
        {"when": [{"feature": "lite"}], "action": "open"},
    ]
    with pytest.raises(tutela.Refused, match=r"line 2.*unknown feature `lite`"):
        hub.teacher.import_lessons("\n".join(map(json.dumps, lines)).encode())
    assert hub.teacher.status()["revision"] == 0


def test_an_id_names_one_rule_for_good(rig):
    hub = rig.hub(ROVER)
    rules, id = hub.teacher.rules, str(uuid.uuid4())
    assert rules.add(NEAR, id=id) == rules.add(NEAR, id=id)
    lesson = hub.teacher.teach(at(3), "forward")

    def code(request):
        with pytest.raises(tutela.Refused) as refusal:
            request()
        return refusal.value.code

    assert code(lambda: rules.add(OTHERWISE, id=id)) == "reused"
    assert code(lambda: rules.add(OTHERWISE, id=lesson.id)) == "reused"
    assert code(lambda: hub.teacher.teach(at(2), "forward", id=id)) == "reused"
    assert code(lambda: rules.undo(lesson.id)) == "not_found"
    assert code(lambda: hub.teacher.undo(id)) == "not_found"
    assert rules.undo(id) == rules.undo(id)
    assert code(lambda: rules.add(NEAR, id=id)) == "undone"


def test_the_command_line_suggests_teaches_moves_and_undoes(rig):
    hub = rig.hub(ROVER)

    def run(*arguments, **options):
        return rig.run("rules", *arguments, "--data", hub.data, **options)

    for front, action in [(0.2, "spin"), (0.4, "spin"), (2, "forward")]:
        revision = hub.teacher.teach(at(front), action).revision
    rig.agent(hub).follow(revision, at(-5))
    suggested = json.loads(run("suggest", hub.question(state=at(-5)).id, "--json"))["rules"][0]
    assert "robots freed: 1" in run("add", json.dumps(suggested), "--dry-run")
    first = json.loads(run("add", json.dumps(suggested), "--json"))["id"]
    assert "In any state" in run("add", '{"when": [], "action": "forward"}')
    run("move", first)
    assert "can never apply" in run("list")
    run("undo", first)
    assert first not in run("list")
    assert "did you mean `spin`" in run("add", '{"when": [], "action": "spinn"}', status=2)


@pytest.mark.parametrize(("learner", "seed"), [("forest", 1), ("table", 2)])
def test_a_rule_that_lacks_a_condition_is_contested_and_the_narrower_one_fits(rig, learner, seed):
    hub = rig.hub(ROVER.replace('"stop"\n', f'"stop"\nlearner = "{learner}"\n'))
    agent, teacher, rng = rig.agent(hub), hub.teacher, random.Random(seed)

    def wander():
        return at(*(round(rng.random(), 4) for _ in range(3)))

    def right_action(state):
        return "spin" if state["left"] < 0.1 else "forward"

    def next_question():
        for _ in range(20):
            agent.decide(wander())
        return next(iter(teacher.questions(1)), None)

    agent.follow(teacher.rules.add(OTHERWISE).revision, wander())
    checks = 0
    while not (listed := teacher.rules.live()[0]).contested:
        question = until(next_question)
        teacher.answer(question, right_action(question.state))
        checks += question.reason == "check"
        # Which decisions are checked is random. So many miss a tenth once in millions of runs.
        assert checks < 200
    print(f"contested after {checks} checks: {listed.narrower.sentence}")
    assert agent.decide(wander())["status"] == "acting"
    assert teacher.rules.preview(listed.narrower).overrules == []
    narrower = teacher.rules.add(listed.narrower)
    assert all(teacher.explain(lesson.state).rule is None for lesson in listed.objections)
    assert [listed.id for listed in teacher.rules.live()] == [narrower.id]
