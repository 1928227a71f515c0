"""A ROS 2 node that the task file drives: `python3 -m tutela.ros task.toml`.

Only `node`, `graph`, `messages` and `publishers` need ROS. `tutela.bags` shares the others.
"""

from ..extras import needs

with needs("ros"):
    import numpy  # noqa: F401
    import PIL  # noqa: F401
