"""ROS's standard messages, as rosbags makes them with no ROS installed."""

import math

import numpy as np
from rosbags.typesys import Stores, get_typestore

ROS1, ROS2 = get_typestore(Stores.ROS1_NOETIC), get_typestore(Stores.ROS2_JAZZY)


class Messages:
    def __init__(self, store=ROS2):
        self._store = store

    def make(self, kind, **fields):
        return self._store.types[kind.replace("/", "/msg/")](**fields)

    def header(self, second=0):
        stamp = self.make("builtin_interfaces/Time", sec=second, nanosec=0)
        counted = {"seq": 0} if self._store is ROS1 else {}
        return self.make("std_msgs/Header", **counted, stamp=stamp, frame_id="")

    def twist(self, ahead=0.0, turn=0.0, sideways=0.0):
        linear = self.make("geometry_msgs/Vector3", x=ahead, y=sideways, z=0.0)
        angular = self.make("geometry_msgs/Vector3", x=0.0, y=0.0, z=turn)
        return self.make("geometry_msgs/Twist", linear=linear, angular=angular)

    def range(self, distance, second=0):
        fields = {"radiation_type": 0, "field_of_view": 0.1, "min_range": 0.25, "max_range": 3.0}
        fields |= {} if self._store is ROS1 else {"variance": 0.0}
        return self.make("sensor_msgs/Range", header=self.header(second), range=distance, **fields)

    def scan(self, ranges, first_deg=0.0, step_deg=None):
        """By default it goes all the way round."""
        first, step = math.radians(first_deg), math.radians(step_deg or 360 / len(ranges))
        return self.make(
            "sensor_msgs/LaserScan",
            header=self.header(),
            angle_min=float(np.float32(first)),
            angle_max=float(np.float32(first + step * (len(ranges) - 1))),
            angle_increment=float(np.float32(step)),
            time_increment=0.0,
            scan_time=0.0,
            range_min=0.125,
            range_max=8.0,
            ranges=np.array(ranges, np.float32),
            intensities=np.array([], np.float32),
        )

    def image(self, encoding, row, width, height=4):
        return self.make(
            "sensor_msgs/Image",
            header=self.header(),
            height=height,
            width=width,
            encoding=encoding,
            is_bigendian=0,
            step=len(row),
            data=np.array(row * height, np.uint8),
        )
