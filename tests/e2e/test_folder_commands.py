"""`tutela lessons`, `token` and `backup`, with the hub running and without."""

import json

import pytest

from harness import DOOR

LESSONS = "visitor,light,action\ntrue,green,open\nfalse,green,close\ntrue,red,ring\n"


@pytest.fixture
def file(rig):
    (rig.folder / "door.toml").write_text(DOOR)
    (rig.folder / "lessons.csv").write_text(LESSONS)
    return "lessons.csv"


@pytest.mark.parametrize("way", ["stopped", "running", "elsewhere"])
def test_lessons_are_imported_listed_exported_and_undone(rig, file, way):
    hub = rig.hub()
    env = {"TUTELA_TOKEN": hub.add_token("ann", "teacher")}
    place = ["--hub", hub.url] if way == "elsewhere" else ["--data", hub.data]
    if way == "stopped":
        hub.kill()

    def lessons(*words):
        return json.loads(rig.run("lessons", *words, *place, "--json", env=env))

    assert lessons("import", file, "--dry-run")["added"] == 3
    imported = lessons("import", file)
    assert (imported["added"], lessons("import", file)["skipped"]) == (3, 3)
    [found] = lessons("list", "--search", "light=red")["lessons"]
    assert found["teacher"] == ("ann" if way == "elsewhere" else "owner")
    assert lessons("undo", found["id"])["undone"] == 1
    exported = rig.run("lessons", "export", *place, env=env).splitlines()
    assert [row.split(",")[3] for row in exported] == ["action", "open", "close"]
    assert lessons("undo", "--since", "1", "--dry-run")["undone"] == 1
    assert lessons("undo", "--import", imported["import"])["undone"] == 2
    assert lessons("list")["total"] == 0


def test_only_a_good_import_with_a_task_makes_a_folder(rig, file):
    (rig.folder / "bad.csv").write_text(LESSONS + "true,blue,open\n")
    assert "--task" in rig.run("lessons", "import", file, "--data", ".tutela/door", status=2)
    assert "line 5" in rig.run("lessons", "import", "bad.csv", "--task", "door.toml", status=2)
    rig.run("lessons", "import", file, "--task", "door.toml", "--dry-run")
    assert not (rig.folder / ".tutela").exists()

    rig.run("lessons", "import", file, "--task", "door.toml")
    assert len(rig.run("lessons", "list").splitlines()) == 3
    (rig.folder / ".tutela/other").mkdir()
    assert "--data" in rig.run("lessons", "list", status=2)


def test_a_token_is_printed_alone_and_never_listed(rig):
    add = ["token", "add", "ann", "--role", "teacher", "--data", "hub", "--qr"]
    assert "--url" in rig.run(*add, status=2)
    [token] = rig.run(*add, "--url", "https://hub.example:7878").split()
    listed = rig.run("token", "list", "--data", "hub")
    assert "ann" in listed
    assert token.partition(".")[0] not in listed
    assert "`ann`" in rig.run("token", "revoke", "anne", "--data", "hub", status=2)
    rig.run("token", "revoke", "ann", "--data", "hub")
    assert rig.run("token", "list", "--data", "hub") == ""


def test_a_backup_holds_the_lessons_and_overwrites_nothing(rig, file):
    hub = rig.hub()
    rig.run("lessons", "import", file, "--data", hub.data)
    rig.run("backup", "copy", "--data", hub.data)
    original = rig.run("lessons", "export", "--data", hub.data)
    assert rig.run("lessons", "export", "--data", "copy") == original
    assert "not empty" in rig.run("backup", hub.data, "--data", "copy", status=2)
