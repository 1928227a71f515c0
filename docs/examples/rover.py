"""A rover in a make-believe corridor. It ends when it has turned round three times.

tutela serve rover.toml
export TUTELA_HUB=http://127.0.0.1:7878 TUTELA_TOKEN=$(tutela token add r1 --role robot)
python rover.py
"""

import signal
import sys
import time

import tutela

LENGTH = 2.0


class Rover:
    """Stands in for your sensors and motors."""

    def __init__(self) -> None:
        self.front, self.turns = LENGTH, 0
        self.is_moving = False

    def read_sensors(self) -> dict[str, float]:
        return {"front": self.front}

    def drive(self, action: str) -> None:
        if self.is_moving and action == "stop":
            print("the motors are off", file=sys.stderr)
        self.is_moving = action != "stop"
        if action == "forward":
            self.front = max(0.0, self.front - 0.5)
        elif action == "turn_round":
            print(f"turned round at {self.front:g} m", flush=True)
            self.front, self.turns = LENGTH - self.front, self.turns + 1
        time.sleep(0.1)


# Like Ctrl-C, SIGTERM then ends the program by way of the `finally` below.
signal.signal(signal.SIGTERM, signal.default_int_handler)
rover = Rover()
with tutela.Agent(data="state/r1", timeout=2) as agent:
    robot = agent.robot("r1")
    try:
        while rover.turns < 3:
            rover.drive(robot.decide(rover.read_sensors()).action)
    finally:
        rover.drive("stop")
