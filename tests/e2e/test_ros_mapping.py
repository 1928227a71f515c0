"""From messages to states and actions, as the ROS node and the reader of bags share it."""

import io
import math
from dataclasses import replace
from math import inf, nan

import numpy as np
import pytest
from PIL import Image

import tutela
from ros_messages import Messages
from tutela.pictures import jpeg
from tutela.ros import images
from tutela.ros.joystick import Joystick
from tutela.ros.mapping import load
from tutela.ros.matching import Matcher
from tutela.ros.observer import Observer

MESSAGES, MS = Messages(), 1_000_000
NUMBER, SONAR = '{ type = "number" }', 'type = "sensor_msgs/Range"'
FRONT = '{ type = "scan", beams = 3, from_deg = -90, to_deg = 90, max = 8 }'
TASK = """
name = "rover"
[roles.rover]
actions = ["stop", "forward", "left", "right"]
while_waiting = "stop"
observes.x = {feature}
ros.observes.x = {{ topic = "in", {source} }}
[roles.rover.ros.publishes.cmd_vel]
type = "geometry_msgs/Twist"
joystick = "joy_vel"
actions.stop = {{}}
actions.forward = {{ linear.x = 0.2 }}
actions.left = {{ angular.z = 1 }}
actions.right = {{ angular.z = -1 }}
"""


@pytest.fixture
def mapping(tmp_path):
    def make(feature=NUMBER, source=SONAR):
        (tmp_path / "task.toml").write_text(TASK.format(feature=feature, source=source))
        return load(tmp_path / "task.toml")

    return make


@pytest.fixture
def read(mapping):
    def value(feature, source, message):
        observer = Observer(mapping(feature, source))
        observer.inbox.put("in", message, 0)
        return observer.observe(0).state["x"]

    return value


def test_a_range_is_read_as_rep_117_says(read):
    def readings(feature, source=SONAR):
        return [read(feature, source, MESSAGES.range(it)) for it in (1.5, inf, -inf, nan, 0, 3.5)]

    assert readings(NUMBER) == [1.5, 3.0, 0.25, None, None, None]
    assert readings('{ type = "number", min = 0, max = 5 }')[:3] == [1.5, inf, -inf]
    assert readings(NUMBER, f"{SONAR}, no_return = 0")[4] == 3.0
    assert readings('"bool"') == [True, False, True, None, None, None]


def test_a_scan_keeps_infinities_and_drops_what_is_outside_its_limits(read):
    feature = '{ type = "scan", beams = 6, from_deg = 0, to_deg = 300, max = 8 }'
    beams = read(feature, "", MESSAGES.scan([1.1, inf, -inf, nan, 0, 9]))
    np.testing.assert_array_equal(beams, [1.1, inf, -inf, nan, nan, nan])


@pytest.mark.parametrize(
    ("count", "first_deg", "step_deg", "yaw_deg"),
    [
        (360, 0, 1, 0),
        (360, -180, 1, 0),
        (360, 180, -1, 0),
        (1081, -135, 0.25, 0),
        (227, 0, None, 90),
    ],
)
def test_a_thin_leg_is_seen_at_its_angle_whatever_the_lidar(
    read, count, first_deg, step_deg, yaw_deg
):
    angles = first_deg + yaw_deg + np.arange(count) * (step_deg or 360 / count)
    ranges = np.full(count, 5.0)
    ranges[np.argmax(np.cos(np.radians(angles + 40)))] = 0.5
    feature = '{ type = "scan", beams = 19, from_deg = -90, to_deg = 90, max = 8 }'
    beams = read(feature, f"yaw_deg = {yaw_deg}", MESSAGES.scan(ranges, first_deg, step_deg))
    assert beams.tolist() == [5] * 5 + [0.5] + [5] * 13


def test_a_task_may_have_more_beams_than_the_lidar(read):
    feature = '{ type = "scan", beams = 7, from_deg = -90, to_deg = 90, max = 8 }'
    assert read(feature, "", MESSAGES.scan([1, 2, 3, 4])).tolist() == [4, 4, 1, 1, 1, 2, 2]


def test_any_field_gives_a_feature_of_its_kind(read):
    axes, buttons = np.array([0.5, -1], np.float32), np.array([0, 2], np.int32)
    joy = MESSAGES.make("sensor_msgs/Joy", header=MESSAGES.header(), axes=axes, buttons=buttons)
    choice = '{ type = "choice", values = ["low", "high"] }'
    for feature, keys, expected in [
        (NUMBER, 'field = "axes[1]"', -1),
        ('"bool"', 'field = "buttons[1]"', True),
        (choice, 'field = "buttons[1]", values = { low = 0, high = 2 }', "high"),
        ('{ type = "vector", length = 2 }', 'field = "axes"', [0.5, -1]),
    ]:
        np.testing.assert_equal(read(feature, f'type = "sensor_msgs/Joy", {keys}', joy), expected)


SCAN = MESSAGES.scan([1, 2, 3, 4])
LIDAR = 'type = "sensor_msgs/LaserScan"'


@pytest.mark.parametrize(
    ("feature", "source", "message", "cause"),
    [
        (FRONT, "", MESSAGES.scan([1] * 61, -30, 1), "covers -30.0° to 30.0°, but the task's"),
        (FRONT, "", replace(SCAN, ranges=np.ones(9)), "has 9 ranges, but its angles make 4"),
        (FRONT, "", replace(SCAN, angle_increment=0.0), "has 4 ranges"),
        (FRONT, 'field = "intensities"', SCAN, "`intensities` has 0 values, and not 3"),
        (NUMBER, f'{LIDAR}, field = "ranges"', SCAN, "`ranges` is not a single number"),
        (NUMBER, f'{LIDAR}, field = "ranges[4]"', SCAN, "`ranges` has 4 values"),
        (NUMBER, f'{LIDAR}, field = "header"', SCAN, "its fields are stamp, frame_id$"),
        (NUMBER, f'{LIDAR}, field = "range"', SCAN, "LaserScan has no field `range`"),
        ('{ type = "choice", values = ["a"] }', f'{LIDAR}, field = "range_max"', SCAN, "`8.0`"),
    ],
)
def test_a_message_that_does_not_fit_is_named(read, feature, source, message, cause):
    with pytest.raises(tutela.BadInput, match=f"^feature `x`, from the topic `in`: .*{cause}"):
        read(feature, source, message)


def test_a_stale_topic_is_unknown(mapping):
    observer = Observer(mapping())

    def value(at_ms):
        return observer.observe(at_ms * MS).state["x"]

    observer.inbox.put("in", MESSAGES.range(1, second=7), 1000 * MS)
    assert [value(1500), value(1501), value(999)] == [1, None, None]
    observer.inbox.put("in", MESSAGES.range(1, second=7), 2000 * MS)
    assert value(2000) is None
    observer.inbox.put("in", MESSAGES.range(2, second=8), 2000 * MS)
    assert value(2000) == 2


def test_a_topic_gets_a_few_seconds_to_start(mapping):
    observer = Observer(mapping())
    assert [observer.observe(at_ms * MS) for at_ms in (0, 4999)] == [None, None]
    assert observer.observe(5000 * MS).state == {"x": None}


def test_a_command_stands_for_an_action_only_if_it_is_near(mapping):
    matcher = Matcher(mapping().publications[0])
    for command, action in [
        ((0, 0), "stop"),
        ((0.02, -0.1), "stop"),
        ((0.15, 0.2), "forward"),
        ((0.7, 0), "forward"),
        ((0, -3), "right"),
        ((0.1, 0), None),
        ((0.2, 1), None),
        ((-0.2, 0), None),
        ((0, 0, 0.3), None),
        ((nan, 0), None),
    ]:
        assert matcher.action(MESSAGES.twist(*command)) == action, command


def test_letting_go_of_the_joystick_demonstrates_nothing(mapping):
    (wheels,) = mapping().publications
    joystick = Joystick(wheels, wheels.joystick, "stop")
    shown = []
    for at_ms, speed in [(0, 0.2), (50, 0), (100, 0), (2000, 0)]:
        joystick.put(MESSAGES.twist(speed), at_ms * MS)
        shown.append(joystick.steering(at_ms * MS).action)
    assert shown == ["forward", None, "stop", None]
    assert joystick.steering(2501 * MS) is None


@pytest.mark.parametrize(
    ("encoding", "two_pixels", "colour"),
    [
        ("rgb8", [255, 0, 0] * 2, (255, 0, 0)),
        ("bgr8", [255, 0, 0] * 2, (0, 0, 255)),
        ("rgba8", [255, 0, 0, 9] * 2, (255, 0, 0)),
        ("bgra8", [255, 0, 0, 9] * 2, (0, 0, 255)),
        ("mono8", [90] * 2, (90, 90, 90)),
        ("yuv422", [85, 76, 255, 76], (255, 0, 0)),
        ("yuv422_yuy2", [76, 85, 76, 255], (255, 0, 0)),
    ],
)
def test_an_image_keeps_its_colour_and_loses_its_padding(encoding, two_pixels, colour):
    message = MESSAGES.image(encoding, [*two_pixels * 4, 0, 255, 0], width=8)
    picture = Image.open(io.BytesIO(images.picture(message)))
    assert picture.size == (8, 4)
    assert math.dist(picture.getpixel((7, 3)), colour) < 10


def test_a_large_image_is_made_small_and_a_bad_one_is_named():
    def compressed(file):
        fields = {"header": MESSAGES.header(), "format": "", "data": np.frombuffer(file, np.uint8)}
        return MESSAGES.make("sensor_msgs/CompressedImage", **fields)

    file = io.BytesIO()
    Image.new("RGB", (1920, 1080)).save(file, "PNG")
    assert Image.open(io.BytesIO(images.picture(compressed(file.getvalue())))).size == (480, 270)
    for message, cause in [
        (compressed(jpeg(Image.new("L", (99, 99)))[:-40]), "not a whole PNG or JPEG"),
        (MESSAGES.image("32FC1", [0] * 4, width=1), "encoding is `32FC1`"),
        (MESSAGES.image("rgb8", [0] * 4, width=2), "16 bytes do not make 2 by 4 pixels"),
    ]:
        with pytest.raises(tutela.BadInput, match=cause):
            images.picture(message)
