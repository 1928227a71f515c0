"""The ROS node on real rclpy. Each test has a network namespace, which nothing can leave."""

import io
import json
import math
import signal
import subprocess

import psutil
import pytest
from PIL import Image

import tutela
from harness import PATIENCE, ROOT, accepts, python_with, until
from network import namespaces

pytestmark = pytest.mark.slow

EXAMPLE = ROOT / "docs/examples/ros"
TWIST, RANGE = "geometry_msgs/msg/Twist", "sensor_msgs/msg/Range"
# The long times keep a busy machine from making a topic stale, or a robot silent.
SONAR = """
name = "sonar"
silent_after_ms = 60000

[roles.rover]
actions = ["stop", "forward", "left"]
while_waiting = "stop"
observes.front = { type = "number", min = 0, max = 4 }

[roles.rover.ros]
stale_after_ms = 3000
observes.front = { topic = "front", type = "sensor_msgs/msg/Range" }

[roles.rover.ros.publishes.cmd_vel]
type = "geometry_msgs/msg/Twist"
joystick = "joy_vel"
actions.stop = {}
actions.forward = { linear.x = 0.2 }
actions.left = { angular.z = 1 }
"""


class Ros:
    """Starts nodes. Its peer publishes what a test says, and hears what they publish."""

    def __init__(self, rig, python):
        self._rig, self.python = rig, python
        self._heard = rig.path("heard", ".jsonl")
        with self._heard.open("w") as file:
            script = ROOT / "tests/e2e/ros_peer.py"
            self._peer = rig.spawn(python, script, stdin=subprocess.PIPE, stdout=file)
        self.node = None

    def start(self, hub, *arguments, **parameters):
        """Without a `socket`, it finds `hub` by the default data folder."""
        for name, value in {"timeout_ms": PATIENCE * 1000, **parameters}.items():
            arguments += ("-p", f"{name}:={value}")
        command = [self.python, "-m", "tutela.ros", hub.task_file, "--ros-args", *arguments]
        self.node = self._rig.spawn(*command)
        return self.node

    def order(self, **order):
        self._peer.popen.stdin.write(json.dumps(order).encode() + b"\n")
        self._peer.popen.stdin.flush()

    def listen(self, namespace="", command=TWIST):
        self.order(listen=f"{namespace}/cmd_vel", type=command)
        self.order(listen=f"{namespace}/tutela/status", type="std_msgs/msg/String")

    def sonar(self, distance, topic="/front"):
        self.order(publish=topic, type=RANGE, fields={"range": distance, "max_range": 4})

    def heard(self, topic):
        self._peer.check_running()
        messages = map(json.loads, self._heard.read_text().split("\n")[:-1])
        return [message for message in messages if message["topic"].endswith(topic)]

    def speeds(self):
        return [(it["linear.x"], it["angular.z"]) for it in self.heard("cmd_vel")]

    def status(self):
        self.node.check_running()
        return next((message["data"] for message in reversed(self.heard("status"))), "")

    def expect(self, status, speed=(0, 0)):
        def has_come():
            return self.status().startswith(status) and self.speeds()[-1:] == [speed]

        until(has_come, f"the status `{status}`, at the speed {speed}")

    def expect_log(self, text):
        until(lambda: self.node.check_running() or text in self.node.log, f"it logs `{text}`")


@pytest.fixture
def ros(rig, monkeypatch):
    python = python_with("rclpy", "TUTELA_ROS_PYTHON")
    monkeypatch.setenv("ROS_HOME", str(rig.folder / "ros"))
    # Shared memory would reach past the namespace, to the nodes of other tests.
    monkeypatch.setenv("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4")
    with namespaces(1) as (host,), host.entered():
        yield Ros(rig, python)


def serve(rig, task=SONAR, name="sonar"):
    return rig.hub(task, data=rig.folder / ".tutela" / name)


def driving(rig, ros, **parameters):
    hub = serve(rig)
    hub.teacher.teach({"front": 2}, "forward")
    ros.listen()
    ros.sonar(2)
    ros.start(hub, **parameters)
    ros.expect("acting: forward", (0.2, 0))
    return hub


def test_a_rover_is_taught_through_its_scan_and_stops_when_it_must(rig, ros):
    hub = serve(rig, (EXAMPLE / "turtlebot.toml").read_text(), "turtlebot")
    namespace = ["-r", "__ns:=/r1"]
    robot = rig.spawn(ros.python, EXAMPLE / "simulated_robot.py", "--ros-args", *namespace)
    socket = rig.folder / "agent.sock"
    agent = rig.spawn(
        *[rig.binary, "agent", "--hub", hub.url, "--socket", socket.name],
        env={"TUTELA_TOKEN": hub.add_token("r1")},
    )
    until(lambda: agent.check_running() or accepts(socket))
    ros.listen("/r1")
    ros.start(hub, *namespace, socket=socket.name)

    first = hub.question(reason="new")
    assert first.robots == ["r1"]
    right, ahead, left = (first.state["scan"][beam] for beam in (0, 45, 90))
    assert (right, ahead, left) == pytest.approx((1.5, 1.0, 1.5), abs=0.01)
    assert set(until(ros.speeds)) == {(0, 0)}

    def script(question):
        scan = question.state["scan"]
        return None if scan is None else "forward" if scan[45] > 0.8 else "left"

    def has_learned_to_turn():
        hub.teacher.answer_with(script)
        return (0, 0.8) in ros.speeds()

    until(has_learned_to_turn)
    assert (0.2, 0) in ros.speeds()

    # From here on only a fault makes it stop.
    hub.teacher.rules.add(tutela.Rule(when=[], action="left"))
    ros.expect("acting: left", (0, 0.8))
    with robot.frozen():
        ros.expect("waiting: missing")
    ros.expect("acting: left", (0, 0.8))
    hub.teacher.pause()
    ros.expect("paused")
    hub.teacher.resume()
    ros.expect("acting: left", (0, 0.8))
    agent.kill()
    ros.expect("error: cannot reach an agent")


def test_it_stops_when_its_own_agent_dies_and_goes_on_with_the_next(rig, ros):
    driving(rig, ros)
    (agent,) = psutil.Process(ros.node.popen.pid).children()
    with ros.node.frozen():
        agent.kill()
    ros.expect_log("the agent has ended")
    until(lambda: (0, 0) in (speeds := ros.speeds())[speeds.index((0.2, 0)) :], "it stops")
    ros.expect("acting: forward", (0.2, 0))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM], ids=lambda it: it.name)
def test_its_last_command_is_the_waiting_action(rig, ros, ending):
    driving(rig, ros)
    ros.node.popen.send_signal(ending)
    assert ros.node.popen.wait(PATIENCE) == 0, ros.node.log
    until(lambda: ros.speeds()[-1] == (0, 0))


def test_a_joystick_drives_and_demonstrates_but_not_through_a_pause(rig, ros):
    hub = driving(rig, ros, robot="r1")
    hub.teacher.demonstrate("r1")
    ros.order(publish="/joy_vel", type=TWIST, fields={"linear": {"x": -0.3}})
    ros.expect("joystick: no action", (-0.3, 0))
    ros.sonar(0.5)
    ros.order(publish="/joy_vel", type=TWIST, fields={"angular": {"z": 0.9}})
    ros.expect("joystick: left", (0, 0.9))
    until(lambda: hub.teacher.explain({"front": 0.5}).action == "left")
    hub.teacher.pause()
    ros.expect("paused")
    ros.order(silence="/joy_vel")
    hub.teacher.resume()
    ros.expect("acting: left", (0, 1))


def test_a_question_shows_the_cameras_picture_and_a_latched_topic_is_heard(rig, ros):
    task = SONAR.replace(
        "observes.front = { topic", 'picture.topic = "image"\nobserves.front = { topic'
    )
    hub = serve(rig, task.replace('Range" }', 'Range", latched = true, stale_after_ms = 1 }'))
    ros.listen()
    image = {"width": 8, "height": 4, "step": 24, "encoding": "bgr8", "data": [0, 0, 255] * 32}
    ros.order(publish="/image", type="sensor_msgs/msg/Image", fields=image)
    ros.start(hub)
    ros.expect_log("nothing publishes the topic `/front`")
    ros.order(publish="/front", type=RANGE, fields={"range": 2, "max_range": 4}, latched=True)
    question = hub.question(state={"front": 2}, picture=True)
    picture = Image.open(io.BytesIO(hub.teacher.picture(question)))
    assert picture.size == (8, 4)
    assert math.dist(picture.getpixel((3, 2)), (255, 0, 0)) < 10


def test_it_follows_simulated_time_and_stops_when_that_does(rig, ros):
    task = SONAR.replace("Twist", "TwistStamped").replace("3000", "60000")
    hub = serve(rig, task.replace("{ linear", "{ twist.linear").replace("{ ang", "{ twist.ang"))
    hub.teacher.teach({"front": 2}, "forward")
    ros.listen(command=f"{TWIST}Stamped")
    ros.sonar(2, "/sonar/front")
    ros.order(publish="/clock", type="rosgraph_msgs/msg/Clock", fields={})
    ros.start(hub, "-r", "front:=sonar/front", use_sim_time="true")
    moving = until(lambda: [it for it in ros.heard("cmd_vel") if it["twist.linear.x"]])
    assert 0 < moving[0]["stamp"][0] < 100_000
    ros.order(silence="/clock")
    until(lambda: ros.status() == "no clock" and not ros.heard("cmd_vel")[-1]["twist.linear.x"])


def test_a_topic_that_is_missing_or_of_another_type_is_named(rig, ros):
    hub = serve(rig)
    ros.listen(command=f"{TWIST}Stamped")
    ros.sonar(2, "/fronts")
    ros.start(hub)
    ros.expect_log("nothing publishes the topic `/front`; did you mean `/fronts`?")
    ros.expect_log(f"the topic `/cmd_vel` has the type {TWIST}Stamped, but the task says {TWIST}")
    ros.order(publish="/front", type="std_msgs/msg/Float32", fields={"data": 2})
    ros.expect_log("the topic `/front` has the type std_msgs/msg/Float32")
    assert hub.question(reason="missing").state == {"front": None}


def test_a_bad_message_stops_the_robot_until_a_good_one_comes(rig, ros):
    driving(rig, ros)
    ros.order(publish="/front", type=RANGE, fields={"range": 2})
    ros.expect("error: feature `front`, from the topic `front`: the sensor says")
    ros.sonar(2)
    ros.expect("acting: forward", (0.2, 0))


def test_a_mistake_in_the_task_ends_the_node_before_it_moves(rig, ros):
    hub = serve(rig)
    for right, wrong, cause in [
        ('Range" }', 'Range", field = "rang" }', "Range has no field `rang`; its fields are"),
        ("msg/Range", 'msg/Range2", field = "x', "no message type `sensor_msgs/msg/Range2`"),
        ("linear.x", "linear.w", "action `forward`, on the topic `cmd_vel`: `linear`: Vector3"),
        ("0.2", '"fast"', "`x`: it cannot hold 'fast'"),
        ("joy_vel", "/cmd_vel", "that very topic"),
        ('"sonar"', '"other"', "no hub runs in .tutela/other"),
    ]:
        hub.task_file.write_text(SONAR.replace(right, wrong))
        assert ros.start(hub).popen.wait(PATIENCE) == 2, ros.node.log
        assert cause in ros.node.log
