"""`python -m tutela.bags`, on bags that the tests write."""

import csv
import json
import math
import random
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from rosbags import rosbag1, rosbag2

from ros_messages import ROS1, ROS2, Messages

TASK = """
name = "rover"

[roles.rover]
actions = ["stop", "forward", "left"]
while_waiting = "stop"
observes.scan = { type = "scan", beams = 12, from_deg = 0, to_deg = 330, max = 4 }
observes.rear = { type = "number", min = 0, max = 3 }

[roles.rover.ros.observes]
scan = { topic = "scan" }
rear = { topic = "/rear", type = "sensor_msgs/msg/Range" }

[roles.rover.ros.publishes.cmd_vel]
type = "geometry_msgs/msg/Twist"
joystick = "joy_vel"
actions.stop = {}
actions.forward = { linear.x = 0.2 }
actions.left = { angular.z = 1 }
"""
SPEEDS = {"stop": (0, 0), "forward": (0.2, 0), "left": (0, 1)}
FORMATS = ["run.bag", "sqlite", "mcap"]
START_MS = 1_700_000_000_000


def a_run(steps):
    """The scan, the rear sonar and a scripted driver's action, at each step."""
    rng, run = random.Random(1), []
    for _ in range(steps):
        scan = [rng.choice([0.5, 1.3, 2.7, "inf"]), *(rng.randrange(8, 16) / 4 for _ in range(11))]
        rear = rng.choice([0.4, 2.1])
        run.append((scan, rear, "forward" if scan[0] != 0.5 else "left" if rear > 1 else "stop"))
    return run


def recording(run, commands="/cmd_vel", scans="/scan"):
    def records(messages):
        for step, (scan, rear, action) in enumerate(run):
            # The command is recorded first, at the same moment as what it answers.
            yield step * 100, commands, messages.twist(*SPEEDS[action])
            yield step * 100, scans, messages.scan([float(beam) for beam in scan])
            yield step * 100, "/rear", messages.range(rear)

    return records


def write(path, records):
    """The path's name chooses the format."""
    if path.suffix == ".bag":
        store, writer, serialize = ROS1, rosbag1.Writer(path), ROS1.serialize_ros1
    else:
        plugin = rosbag2.StoragePlugin["MCAP" if path.name == "mcap" else "SQLITE3"]
        store, serialize = ROS2, ROS2.serialize_cdr
        writer = rosbag2.Writer(path, version=9, storage_plugin=plugin)
    with writer:
        connections = {}
        for at_ms, topic, message in records(Messages(store)):
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            writer.write(connections[topic], (START_MS + at_ms) * 10**6, serialize(message, kind))
    return path


def convert(rig, *arguments, task=TASK, out=None, status=0):
    """Returns the file that it wrote, and what it said."""
    (rig.folder / "task.toml").write_text(task)
    out = out or rig.path("log", ".csv")
    command = [sys.executable, "-m", "tutela.bags", "task.toml", *arguments, "--out", out]
    done = subprocess.run(command, cwd=rig.folder, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return out, done.stderr


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_every_format_gives_the_same_decisions_as_the_runs_csv(rig):
    run = a_run(120)
    logs = [convert(rig, write(rig.folder / name, recording(run)))[0] for name in FORMATS]
    logs.append(convert(rig, "mcap/mcap.mcap")[0])
    assert len({log.read_text() for log in logs}) == 1
    with (rig.folder / "run.csv").open("w", newline="") as file:
        cells = ([json.dumps(scan), rear, action] for scan, rear, action in run)
        csv.writer(file).writerows([["scan", "rear", "action"], *cells])

    def decisions(log):
        trace = rig.path("trace")
        rig.run("replay", log, "--task", "task.toml", "--teacher", "script", "--trace", trace)
        return [json.loads(line) for line in trace.read_text().splitlines()]

    expected = decisions("run.csv")
    assert len(expected) == 120
    assert {row["by"] for row in expected} == {"teacher", "robot"}
    assert decisions(logs[0]) == expected


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
def test_what_it_writes_can_be_imported(rig, suffix):
    run = a_run(5)
    out, _ = convert(rig, write(rig.folder / "mcap", recording(run)), out=rig.path("out", suffix))
    hub = rig.hub(TASK)
    rig.run("lessons", "import", out, "--data", hub.data)
    assert [(it.state["rear"], it.action) for it in hub.teacher.lessons()] == [it[1:] for it in run]


def test_a_row_has_what_the_node_would_have_known(rig):
    def records(messages):
        yield 0, "/cmd_vel", messages.twist(0.2)
        yield 10, "/scan", messages.scan([1, math.nan, 0, -math.inf, *[2] * 8])
        yield 20, "/rear", messages.range(1)
        yield 30, "/cmd_vel", messages.twist(0.19)
        yield 40, "/cmd_vel", messages.twist(-0.2)
        yield 600, "/rear", messages.range(2)
        yield 605, "/cmd_vel", messages.twist(0.2)
        yield 610, "/cmd_vel", messages.twist()
        yield 611, "/rear", messages.range(3)

    out, said = convert(rig, write(rig.folder / "mcap", records))
    first, second = rows(out)
    assert json.loads(first["scan"])[:5] == [1, "nan", "nan", "-inf", 2]
    assert (first["timestamp"], first["action"]) == ("1700000000.030000000", "forward")
    assert (second["scan"], second["rear"], second["action"]) == ("", "2.0", "stop")
    for note in ["first messages: 1", "near no action's message: 1", "`scan` is unknown: 1"]:
        assert note in said
    assert "while a feature was unknown: 1" in said


def test_topics_are_found_by_namespace_and_remapping_in_several_bags(rig):
    bags = [
        write(rig.folder / name, recording(a_run(3), "/r1/joy_vel", "/lidar")) for name in FORMATS
    ]
    options = ["--namespace", "r1", "--remap", "scan:=/lidar", "--commands", "joy_vel"]
    assert len(rows(convert(rig, *bags, *options)[0])) == 9


def test_a_bag_from_before_iron_needs_no_definitions(rig):
    def records(messages):
        yield 0, "/scan", messages.scan([1] * 12)
        yield 1, "/cmd_vel", messages.twist()

    write(rig.folder / "sqlite", records)
    with closing(sqlite3.connect(rig.folder / "sqlite/sqlite.db3")) as database:
        database.executescript(
            "DROP TABLE message_definitions; UPDATE schema SET schema_version = 3"
        )
    task = "\n".join(line for line in TASK.splitlines() if "rear" not in line)
    assert len(rows(convert(rig, "sqlite/sqlite.db3", task=task)[0])) == 1


@pytest.mark.parametrize("name", FORMATS)
def test_a_truncated_bag_is_named_and_nothing_is_written(rig, name):
    bag = write(rig.folder / name, recording(a_run(120)))
    file = max([bag] if bag.is_file() else bag.iterdir(), key=lambda path: path.stat().st_size)
    whole = file.read_bytes()
    for size in (len(whole) * 9 // 10, len(whole) // 2, 0):
        file.write_bytes(whole[:size])
        out, said = convert(rig, name, status=2)
        assert said.startswith(f"error: {name}: ") and "cut short" in said
        assert not out.exists()


def test_bad_input_is_named(rig):
    write(rig.folder / "mcap", recording(a_run(3)))
    for right, wrong, cause in [
        ('"scan" }', '"scna" }', "mcap: it has no topic `/scna`, and the nearest are /scan"),
        ("msg/Twist", "msg/TwistStamped", "`/cmd_vel` has the type geometry_msgs/msg/Twist, but"),
        ('Range" }', 'Range", field = "far" }', "`/rear`: Range has no field `far`"),
        ("linear.x", "linear.w", "Vector3 has no field `w`"),
        ("joystick", "joystik", "task.toml: line 16"),
    ]:
        assert cause in convert(rig, "mcap", task=TASK.replace(right, wrong), status=2)[1]
    assert "lost.bag: there is no such file" in convert(rig, "lost.bag", status=2)[1]
    kept, _ = convert(rig, "mcap")
    assert "exists already" in convert(rig, "mcap", out=kept, status=2)[1]
    assert len(rows(kept)) == 3
