"""`tutela study`, on few seeds."""

import json
import re
from xml.etree import ElementTree

import pytest


def study(rig, *options):
    out = rig.path("out")
    rig.run("study", *options, "--out", out)
    figures = re.findall(r'href="(.+?\.svg)"', (out / "report.html").read_text())
    assert figures
    for name in figures:
        assert ElementTree.parse(out / name).findall(".//{http://www.w3.org/2000/svg}text")
    return json.loads((out / "results.json").read_text())


def test_ball_sorting_takes_the_papers_lessons(rig):
    results = study(rig, "ball-sorting", "--seeds=2", "--seed=5")
    assert results["seeds"] == [5, 6]
    assert [run["lessons"] for run in results["runs"]["shared"]] == [[8, 8]] * 2
    assert [run["lessons"] for run in results["runs"]["active"]] == [[16, 16]] * 2
    assert [claim["holds"] for claim in results["claims"].values()] == [True] * 4


@pytest.mark.slow
def test_driving_is_learned_within_the_lessons_allowed(rig):
    methods = study(rig, "driving", "--seeds=1")["methods"]
    assert len(methods) == 8
    assert (
        methods["teacher"]["collision_share"] < 0.001 < 0.1 < methods["untaught"]["collision_share"]
    )
    assert 0 < methods["default"]["lessons"] <= 350
    assert methods["default"]["collision_share"] < 0.01
    assert 300 < methods["corrections"]["lessons"] <= 547


def test_pooled_lessons_spare_a_fleet_its_waiting_and_a_study_repeats(rig):
    options = "--seeds=1", "--robots=10", "--minutes=5"
    results, again = (study(rig, "fleet", *options) for _ in range(2))
    assert results == again
    runs = {(it["world"], it["robots"], it["method"]): it["runs"][0] for it in results["fleets"]}
    pooled, own = (runs["ball-sorting", 10, method] for method in ("queue", "own_policy"))
    assert pooled["lessons"] == 16 < own["lessons"]
    assert 0 < pooled["waiting_share"] < own["waiting_share"] < 1
    # Five minutes hold a hundred answers of three seconds.
    assert all(run["lessons"] <= 100 for run in runs.values())

    ways = {cell["way"]: cell["runs"][0] for cell in results["teaching"]}
    assert [minute["answers"] for minute in ways["either"]["minutes"]] == [19, 39, 59, 79, 99]
    assert not ways["either"]["ended"]
    assert results["claims"]["either_ends_doubt"]["percent"]["median"] > 1
    last = ways["rules"]["minutes"][-1]
    assert (last["waiting_share"], last["unsure_share"], last["wrong_share"]) == (0, 0, 0)


def test_a_folder_that_cannot_be_written_is_refused_before_the_work(rig):
    (rig.folder / "file").touch()
    assert "cannot write to file/out" in rig.run("study", "fleet", "--out=file/out", status=2)


def test_a_script_teaches_a_fleet_to_drive(rig):
    options = ["--teacher=script", "--robots=3", "--steps=300", "--json"]
    summary = json.loads(rig.run("sim", "driving", *options))
    assert summary["decisions"] == 900
    assert summary["wrong"] < summary["lessons"] < 450
    assert summary["driving"]["steps"] >= 897
