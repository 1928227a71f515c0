"""ros2 launch tutela.launch.py task:=turtlebot.toml namespace:=r1"""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

# The node's own default holds for one that is left empty.
PARAMETERS = {
    "robot": "The robot's name",
    "role": "Its role, if several have topics",
    "team": "Its team",
    "hub": "The hub's address",
    "token_file": "The file that holds its token",
    "data": "The folder for its copy of the lessons",
}


def generate_launch_description() -> LaunchDescription:
    values = {
        name: ParameterValue(LaunchConfiguration(name), value_type=str) for name in PARAMETERS
    }
    values["use_sim_time"] = ParameterValue(LaunchConfiguration("use_sim_time"), value_type=bool)
    return LaunchDescription(
        [
            DeclareLaunchArgument("task", description="The task file"),
            DeclareLaunchArgument("namespace", default_value="/"),
            DeclareLaunchArgument("use_sim_time", default_value="false"),
            *(
                DeclareLaunchArgument(name, default_value="", description=meaning)
                for name, meaning in PARAMETERS.items()
            ),
            Node(
                executable="python3",
                arguments=["-m", "tutela.ros", LaunchConfiguration("task")],
                name="tutela",
                namespace=LaunchConfiguration("namespace"),
                parameters=[values],
                output="screen",
                respawn=True,
                respawn_delay=2.0,
            ),
        ]
    )
