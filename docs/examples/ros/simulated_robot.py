"""A robot in a room, with a TurtleBot's topics: it publishes `scan`, and obeys `cmd_vel`."""

import contextlib
import math

import rclpy
from geometry_msgs.msg import Twist
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan

HALF_LENGTH, HALF_WIDTH, RADIUS = 2.0, 1.5, 0.15
BEAMS, RANGE_MIN, RANGE_MAX = 360, 0.12, 3.5
STEP_SECONDS = 0.1


class SimulatedRobot:
    def __init__(self, node: Node) -> None:
        self.x, self.y, self.heading = 1.0, 0.0, 0.0
        self.command = Twist()
        self.clock = node.get_clock()
        self.lidar = node.create_publisher(LaserScan, "scan", qos_profile_sensor_data)
        node.create_subscription(Twist, "cmd_vel", self.obey, 1)
        node.create_timer(STEP_SECONDS, self.step)

    def obey(self, command: Twist) -> None:
        self.command = command

    def step(self) -> None:
        self.heading += self.command.angular.z * STEP_SECONDS
        ahead = self.command.linear.x * STEP_SECONDS
        x, y = self.x + ahead * math.cos(self.heading), self.y + ahead * math.sin(self.heading)
        if abs(x) < HALF_LENGTH - RADIUS and abs(y) < HALF_WIDTH - RADIUS:
            self.x, self.y = x, y
        self.lidar.publish(self.scan())

    def scan(self) -> LaserScan:
        step = math.tau / BEAMS
        scan = LaserScan(angle_max=math.tau - step, angle_increment=step)
        scan.header.stamp, scan.header.frame_id = self.clock.now().to_msg(), "base_scan"
        scan.range_min, scan.range_max = RANGE_MIN, RANGE_MAX
        scan.ranges = [self.distance(self.heading + beam * step) for beam in range(BEAMS)]
        return scan

    def distance(self, angle: float) -> float:
        axes = [(HALF_LENGTH, self.x, math.cos(angle)), (HALF_WIDTH, self.y, math.sin(angle))]
        nearest = min((math.copysign(wall, way) - at) / way for wall, at, way in axes if way)
        return nearest if nearest <= RANGE_MAX else math.inf


if __name__ == "__main__":
    rclpy.init()
    node = Node("simulated_robot")
    SimulatedRobot(node)
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)
