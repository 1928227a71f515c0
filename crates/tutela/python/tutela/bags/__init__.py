"""Recorded ROS bags as logs: `python3 -m tutela.bags`. It needs `tutela[bags]`, and no ROS."""

from ..extras import needs

with needs("bags"):
    import PIL  # noqa: F401
    import rosbags  # noqa: F401
