"""The manual's examples, run as it says."""

import subprocess
import sys

import pytest

from harness import ROOT, accepts, until

EXAMPLES = ROOT / "docs/examples"


def script(question):
    return "turn_round" if question.state["front"] <= 0.5 else "forward"


def teach_rover(hub, rover):
    def is_done():
        hub.teacher.answer_with(script)
        return rover.popen.poll() is not None

    until(is_done)
    assert rover.popen.returncode == 0, rover.log
    assert rover.popen.stdout.read().decode() == "turned round at 0.5 m\n" * 3


def output(rig, example):
    process = rig.spawn(sys.executable, EXAMPLES / example, stdout=subprocess.PIPE)
    stdout, _ = process.popen.communicate()
    assert process.popen.returncode == 0, process.log
    return stdout.decode()


@pytest.fixture
def hub(rig):
    return rig.hub((EXAMPLES / "rover.toml").read_text())


@pytest.fixture
def access(hub):
    return {"TUTELA_HUB": hub.url, "TUTELA_TOKEN": hub.add_token("r1")}


def test_the_python_rover_is_taught(rig, hub, access):
    rover = rig.spawn(sys.executable, EXAMPLES / "rover.py", env=access, stdout=subprocess.PIPE)
    teach_rover(hub, rover)


def test_the_cpp_rover_is_taught_on_the_socket(rig, hub, access):
    probe = "echo '#include <nlohmann/json_fwd.hpp>' | g++ -E -x c++ -"
    if subprocess.run(probe, shell=True, capture_output=True).returncode != 0:
        pytest.skip("needs: apt-get install g++ nlohmann-json3-dev")
    flags = ["-std=c++17", "-Wall", "-Wextra", "-Werror"]
    subprocess.run(["g++", *flags, EXAMPLES / "rover.cpp", "-o", rig.folder / "rover"], check=True)

    agent = rig.spawn(rig.binary, "agent", "--socket", "agent.sock", env=access)
    until(lambda: agent.check_running() or accepts(rig.folder / "agent.sock"))
    teach_rover(hub, rig.spawn("./rover", "agent.sock", stdout=subprocess.PIPE))


def test_the_team_delivers_its_parcels(rig):
    printed = output(rig, "team.py")
    assert "delivered parcel 3" in printed
    assert "arm: {'parcel_ready': True, 'cart_free': True} -> load" in printed


def test_cartpole_holds_475_with_no_teacher_after_at_most_300_lessons(rig):
    figures = dict(line.split(": ") for line in output(rig, "cartpole.py").splitlines())
    assert int(figures["lessons"]) <= 300
    assert float(figures["mean return"]) >= 475
