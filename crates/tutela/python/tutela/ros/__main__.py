"""`python3 -m tutela.ros task.toml --ros-args …`."""

import argparse
import importlib.util
import sys
from pathlib import Path

from ..command_line import run
from ..errors import BadInput


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python3 -m tutela.ros",
        description="Drives a ROS 2 robot by the topics that the task file names.",
        epilog="ROS's own arguments come last, such as: --ros-args -r __ns:=/r1 -p hub:=URL",
    )
    parser.add_argument("task", type=Path, help="the task file")
    words = sys.argv[1:]
    split = words.index("--ros-args") if "--ros-args" in words else len(words)
    task = parser.parse_args(words[:split]).task
    if importlib.util.find_spec("rclpy") is None:
        raise BadInput("this Python has no `rclpy`; source ROS 2's setup.bash, and use its Python")
    from . import node

    node.run(task, words[split:])


if __name__ == "__main__":
    run(main)
