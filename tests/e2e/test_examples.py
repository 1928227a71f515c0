"""The manual's examples, run as it says."""

import subprocess
import sys

import psutil
import pytest

from harness import PATIENCE, ROOT, accepts, until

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


@pytest.fixture(scope="session")
def cpp_rover(tmp_path_factory):
    probe = "echo '#include <nlohmann/json_fwd.hpp>' | g++ -E -x c++ -"
    if subprocess.run(probe, shell=True, capture_output=True).returncode != 0:
        pytest.skip("needs: apt-get install g++ nlohmann-json3-dev")
    program = tmp_path_factory.mktemp("cpp") / "rover"
    flags = ["-std=c++17", "-Wall", "-Wextra", "-Werror"]
    subprocess.run(["g++", *flags, EXAMPLES / "rover.cpp", "-o", program], check=True)
    return program


@pytest.fixture(params=["python", "cpp"])
def start_rover(request, rig, access):
    """Starts a rover, and gives it with a function that kills its agent."""

    def python():
        rover = rig.spawn(sys.executable, EXAMPLES / "rover.py", env=access, stdout=subprocess.PIPE)
        return rover, lambda: psutil.Process(rover.popen.pid).children()[0].kill()

    def cpp():
        program = request.getfixturevalue("cpp_rover")
        agent = rig.spawn(rig.binary, "agent", "--socket", "agent.sock", env=access)
        until(lambda: agent.check_running() or accepts(rig.folder / "agent.sock"))
        return rig.spawn(program, "agent.sock", stdout=subprocess.PIPE), agent.kill

    return python if request.param == "python" else cpp


def test_the_rover_is_taught(hub, start_rover):
    rover, _ = start_rover()
    teach_rover(hub, rover)


@pytest.mark.parametrize("ending", ["the agent dies", "SIGTERM"])
def test_the_rover_stops_its_motors_however_it_ends(hub, start_rover, ending):
    for front in [2, 1.5, 1, 0.5, 0]:
        hub.teacher.teach({"front": front}, "forward")
    rover, kill_agent = start_rover()
    until(lambda: rover.check_running() or hub.teacher.status()["decisions"] > 1)
    assert "the motors are off" not in rover.log
    if ending == "SIGTERM":
        rover.popen.terminate()
    else:
        kill_agent()
    rover.popen.wait(PATIENCE)
    assert "the motors are off" in rover.log


def test_the_team_delivers_its_parcels(rig):
    printed = output(rig, "team.py")
    assert "the cart's speed is 0\ndelivered parcel 3" in printed
    assert "arm: {'parcel_ready': True, 'cart_free': True} -> load" in printed


@pytest.mark.slow
def test_cartpole_holds_475_with_no_teacher_after_at_most_300_lessons(rig):
    figures = dict(line.split(": ") for line in output(rig, "cartpole.py").splitlines())
    assert int(figures["lessons"]) <= 300
    assert float(figures["mean return"]) >= 475
