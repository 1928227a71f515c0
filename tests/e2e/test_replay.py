"""`tutela replay`, on a made-up log and on a real robot's."""

import json
import os
import random
import subprocess
from collections import Counter
from pathlib import Path
from statistics import median

import pytest

import tutela
from harness import PATIENCE, ROOT, until

CORRIDOR = ROOT / "docs/examples/corridor.csv"
HEADER, *ROWS = [line.split(",") for line in CORRIDOR.read_text().splitlines()[2:]]


def replay(rig, log, *options):
    """The summary and the trace."""
    trace = rig.path("trace")
    summary = rig.run("replay", log, "--teacher", "script", "--json", "--trace", trace, *options)
    return json.loads(summary), [json.loads(line) for line in trace.read_text().splitlines()]


def save(rig, rows, separator=",", encoding="utf-8", newline="\n"):
    path = rig.path("log", ".csv")
    path.write_text("".join(separator.join(row) + "\n" for row in rows), encoding, newline=newline)
    return path


def real_log(features):
    if "TUTELA_TEST_DATA" not in os.environ:
        pytest.skip("TUTELA_TEST_DATA does not name the folder with the wall-following log")
    return Path(os.environ["TUTELA_TEST_DATA"], f"wall-following/sensor_readings_{features}.data")


@pytest.mark.parametrize("robots", [1, 3])
def test_the_trace_adds_up_to_the_summary(rig, robots):
    summary, trace = replay(rig, CORRIDOR, "--robots", robots)
    assert [line["row"] for line in trace] == list(range(1, len(ROWS) + 1))
    alone = [line for line in trace if line["by"] == "robot"]
    asked, checked = len(ROWS) - len(alone), sum(line["checked"] for line in trace)
    wrong = sum(line["action"] != ROWS[line["row"] - 1][-1] for line in trace)
    del summary["actions"], summary["commonest"]
    assert summary == {
        "rows": len(ROWS),
        "asked": asked,
        "checked": checked,
        "alone": len(alone),
        "wrong": wrong,
        "lessons": asked + checked,
    }
    assert 0 < asked < len(ROWS) / 4


def test_the_summary_gives_each_actions_error_and_that_of_the_commonest(rig):
    # The log goes against its own rule now and then, so that there are errors to count.
    rows = [[*row[:-1], "turn_left"] if at % 40 == 39 else row for at, row in enumerate(ROWS)]
    log = save(rig, [HEADER, *rows])
    summary, trace = replay(rig, log)
    played = Counter(row[-1] for row in rows)
    chosen = [
        (rows[line["row"] - 1][-1], line["action"]) for line in trace if line["by"] == "robot"
    ]
    alone = Counter(right for right, _ in chosen)
    wrong = Counter(right for right, action in chosen if action != right)
    assert wrong.total() == summary["wrong"] > 0
    assert summary["actions"] == {
        action: {
            "rows": played[action],
            "alone": alone[action],
            "wrong": wrong[action],
            "error": wrong[action] / alone[action] if alone[action] else None,
        }
        for action in played
    }
    [(commonest, count)] = played.most_common(1)
    assert summary["commonest"] == {
        "action": commonest,
        "error": pytest.approx(1 - count / len(rows)),
        "error_alone": pytest.approx(1 - alone[commonest] / len(chosen)),
    }
    words = rig.run("replay", log, "--teacher", "script")
    assert f"Always doing `{commonest}` is wrong in {1 - count / len(rows):.1%}" in words


def test_no_action_is_read_before_its_row_is_decided(rig):
    _, trace = replay(rig, CORRIDOR)
    unseen = {line["row"] for line in trace if line["by"] == "robot" and not line["checked"]}
    spoiled = [[*row[:-1], "turn_left"] if at in unseen else row for at, row in enumerate(ROWS, 1)]
    assert replay(rig, save(rig, [HEADER, *spoiled]))[1] == trace


def test_a_log_as_people_save_it_gives_the_same_run(rig):
    clean = replay(rig, CORRIDOR)
    commas = [[cell.replace(".", ",") for cell in row] for row in ROWS]
    numbered = [[str(at), *row[1:]] for at, row in enumerate(ROWS, 1)]
    reordered = [[row[4], row[3], row[1], row[2]] for row in [HEADER, *ROWS]]
    assert replay(rig, save(rig, [HEADER, [], *commas], ";", "utf-8-sig", "\r\n")) == clean
    assert replay(rig, save(rig, [HEADER, *ROWS], "\t", "utf-16")) == clean
    assert replay(rig, save(rig, numbered, " ")) == clean
    assert replay(rig, save(rig, reordered)) == clean


def test_a_bad_cell_is_named_and_nothing_is_written(rig):
    rows = [list(row) for row in ROWS]
    rows[40][2] = "1.2.3"
    data = rig.path("data")
    log = save(rig, [HEADER, *rows])
    error = rig.run("replay", log, "--teacher", "script", "--data", data, status=2)
    assert all(part in error for part in (log.name, "line 42", "left", "1.2.3"))
    assert not data.exists()


def test_a_person_can_teach_a_log(rig):
    data = rig.path("data")
    options = ["--data", data, "--listen", "127.0.0.1:0", "--no-open", "--json", "--steps", 60]
    run = rig.spawn(rig.binary, "replay", CORRIDOR, *options, stdout=subprocess.PIPE)
    until(lambda: run.check_running() or (data / "hub.json").exists())
    contact = json.loads((data / "hub.json").read_text())
    teacher = tutela.Teacher(contact["url"], contact["token"])
    answered = []

    def answer(asked):
        answered.append(asked)
        return ROWS[int(asked.context.split()[1]) - 1][-1]

    def has_ended():
        try:
            teacher.answer_with(answer)
        except tutela.TutelaError:
            return run.popen.wait(PATIENCE) is not None

    until(has_ended)
    summary = json.loads(run.popen.stdout.read())
    assert summary["rows"] == 60
    # A row that asks during a fit may be freed by it, so there can be fewer lessons than questions.
    assert summary["asked"] >= 5
    assert len(answered) >= summary["lessons"] >= 5


@pytest.mark.parametrize(("features", "most_answered"), [(2, 0.05), (4, 0.06), (24, 0.16)])
@pytest.mark.slow
def test_a_real_robots_log_is_learned_from_few_answers(rig, features, most_answered):
    runs = [replay(rig, real_log(features), "--seed", seed)[0] for seed in range(1, 6)]
    assert median(run["lessons"] / run["rows"] for run in runs) <= most_answered
    assert median(run["wrong"] / run["alone"] for run in runs) <= 0.01


@pytest.mark.slow
def test_a_log_with_nothing_to_learn_keeps_the_robot_asking(rig):
    # A fifth of the log, since every row costs a refit. The benchmarks play it all.
    rows = [line.split(",") for line in real_log(4).read_text().splitlines()][::5]
    actions = random.Random(1).sample([row[-1] for row in rows], len(rows))
    shuffled = [[*row[:-1], action] for row, action in zip(rows, actions, strict=True)]
    summary, _ = replay(rig, save(rig, shuffled))
    assert summary["asked"] > summary["rows"] / 2
