"""`tutela init` and `tutela check`."""

import json

import pytest

from harness import DOOR, ROOT


def test_init_writes_a_valid_task_and_overwrites_none(rig):
    rig.run("init")
    assert "valid" in rig.run("check", "task.toml")
    (rig.folder / "task.toml").write_text(DOOR)
    assert "exists" in rig.run("init", status=2)
    assert (rig.folder / "task.toml").read_text() == DOOR


def test_check_prints_a_share_as_it_was_written(rig):
    rig.run("init")
    (role,) = json.loads(rig.run("check", "task.toml", "--json"))["task"]["roles"].values()
    assert (role["sure_above"], role["max_error"]) == (0.8, 0.05)


def test_a_task_inferred_from_a_log_fits_that_log(rig):
    log = ROOT / "docs/examples/corridor.csv"
    rig.run("init", "--from", log)
    assert "front (number), left (number), right (number)" in rig.run("check", "task.toml")
    options = ["replay", log, "--teacher", "script", "--steps", 50]
    assert rig.run(*options, "--task", "task.toml") == rig.run(*options)


@pytest.mark.parametrize("actions", [["Move-Forward", "Sharp-Right-Turn"], ["-1", "0", "1"]])
def test_a_paused_robot_of_an_inferred_task_is_never_told_to_move(rig, actions):
    rows = "".join(f"{2.5 - at},{action}\n" for at, action in enumerate(actions))
    (rig.folder / "log.csv").write_text(f"front,action\n{rows}")
    init = rig.spawn(rig.binary, "init", "--from", "log.csv")
    assert init.popen.wait() == 0
    assert "the task adds `wait`" in init.log
    hub = rig.hub((rig.folder / "task.toml").read_text())
    hub.teacher.pause()
    assert rig.agent(hub).expect({"status": "paused"}, {"front": 1})["do"] == "wait"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_task_saved_on_windows_reads_the_same(rig, encoding):
    (rig.folder / "clean.toml").write_text(DOOR)
    (rig.folder / "saved.toml").write_text(DOOR, encoding, newline="\r\n")
    assert rig.run("check", "saved.toml") == rig.run("check", "clean.toml")


def test_a_mistyped_key_is_named_with_its_line_and_the_right_one(rig):
    (rig.folder / "door.toml").write_text(DOOR.replace("while_waiting", "while_wating"))
    for command in ("check", "serve"):
        error = rig.run(command, "door.toml", status=2)
        assert all(part in error for part in ("door.toml", "line 7", "`while_waiting`"))
    assert not (rig.folder / ".tutela").exists()


def test_a_task_file_may_fill_the_limit_but_not_pass_it(rig):
    path = rig.folder / "large.toml"
    path.write_text(DOOR.ljust(1 << 20, "#"))
    rig.run("check", path)
    path.write_text(DOOR.ljust((1 << 20) + 1, "#"))
    assert "limit" in rig.run("check", path, status=2)
