"""The commands that read logs: several files, actions in several columns, and imports."""

import json
import os
from pathlib import Path

import pytest

WHEELS = ["0,200", "200,200", "200,0"]
BOTH_WHEELS = ["--action", "3", "--action", "4"]


@pytest.fixture
def parts(rig):
    """One run in two files with no header: a sensor, a battery, and two wheels' commands."""
    rows = [f"{at * 7 % 30 / 10},{at * 11 % 13}.5,{WHEELS[at * 7 % 30 // 10]}" for at in range(30)]
    paths = [rig.path("part", ".csv"), rig.path("part", ".csv")]
    paths[0].write_text("\n".join(rows[:20]))
    paths[1].write_text("\n".join(rows[20:]))
    return paths


def test_what_replays_also_imports_with_the_same_options(rig, parts):
    options = [*BOTH_WHEELS, "--ignore", "2"]
    rig.run("init", "--from", *parts, "wheels.toml", *options)
    summary = json.loads(rig.run("replay", *parts, *options, "--teacher", "script", "--json"))
    assert (summary["rows"], set(summary["actions"])) == (30, {"0_200", "200_200", "200_0"})

    folder = rig.path("data")
    rig.run("lessons", "import", *parts, *options, "--task", "wheels.toml", "--data", folder)
    hub = rig.hub((rig.folder / "wheels.toml").read_text())
    rig.run("lessons", "import", *parts, *options, "--data", hub.data)
    taught = [(lesson.state, lesson.action) for lesson in hub.teacher.lessons()]
    assert (len(taught), taught[-1]) == (30, ({"column_1": 2.3}, "200_0"))
    listed = json.loads(rig.run("lessons", "list", "--json", "--data", folder))["lessons"]
    assert [(lesson["state"], lesson["action"]) for lesson in listed] == taught

    again = hub.teacher.import_lessons(parts[1].read_bytes(), action=[3, 4], ignore=[2])
    assert (again["added"], again["skipped"]) == (0, 10)


def test_an_error_names_the_file_that_it_is_in(rig, parts):
    parts[1].write_text(parts[1].read_text() + "\nfar,1.5,0,200")
    error = rig.run("init", "--from", *parts, *BOTH_WHEELS, status=2)
    assert f"{parts[1]}: line 11, column 1" in error and parts[0].name not in error
    assert "this is a folder" in rig.run("replay", rig.folder, status=2)
    assert not (rig.folder / "task.toml").exists()


def recorded(*names):
    if "TUTELA_TEST_DATA" not in os.environ:
        pytest.skip("TUTELA_TEST_DATA does not name the folder with the recorded logs")
    return [Path(os.environ["TUTELA_TEST_DATA"], "logs", name) for name in names]


@pytest.mark.parametrize(
    ("names", "features"),
    [
        (["array-cell.csv"], "range_max (number), ranges (scan"),
        (["coded.csv"], "column_1 (number), column_2 (number), column_3 (number)"),
        (["lines.jsonl"], "front (number), left (number), right (number)"),
        (["part1.csv", "part2.csv"], "column_1 (number), column_2 (number), column_3 (number)"),
        (["ros2-echo.csv"], "column_4 (number), column_5 (number), column_6 (number)"),
        (["savetxt.txt"], "front (number), left (number), right (number)"),
        (["serial-labels.txt"], "front (number), left (number), right (number)"),
        (["serial-stamp.txt"], "column_1 (number), column_2 (number), column_3 (number)"),
        (["sparse.csv"], "/front/range (number), /left/range (number)"),
    ],
)
def test_a_recorded_log_of_200_decisions_gives_200_lessons(rig, names, features):
    files = recorded(*names)
    rig.run("init", "--from", *files)
    assert features in rig.run("check", "task.toml")
    imported = rig.run("lessons", "import", *files, "--task", "task.toml", "--json")
    assert json.loads(imported)["added"] == 200
