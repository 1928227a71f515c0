"""What the robot is to do at each tick."""

from dataclasses import dataclass

from ..agent import Robot
from ..errors import BadInput, TutelaError
from .joystick import Joystick, Steering
from .mapping import Mapping
from .observer import Observer


@dataclass(frozen=True)
class Step:
    action: str
    status: str
    steering: Steering | None = None
    """Takes the place of the action's message on its topic."""
    error: str | None = None


class Driver:
    """Put the sensors' messages in `observer.inbox`, and a person's in `joystick`."""

    def __init__(self, mapping: Mapping, observer: Observer, robot: Robot) -> None:
        self.observer, self._robot = observer, robot
        self._waiting = mapping.while_waiting
        self._actions = {name for topic in mapping.publications for name in topic.actions}
        joysticks = (
            Joystick(topic, topic.joystick, self._waiting)
            for topic in mapping.publications
            if topic.joystick
        )
        self.joystick = next(joysticks, None)

    def step(self, now_ns: int) -> Step:
        try:
            return self._decide(now_ns)
        except TutelaError as error:
            return Step(self._waiting, f"error: {error}", error=str(error))

    def _decide(self, now_ns: int) -> Step:
        if (seen := self.observer.observe(now_ns)) is None:
            return Step(self._waiting, "starting")
        if steering := self.joystick and self.joystick.steering(now_ns):
            # A person who drives through a sensor's dropout must not teach the robot to.
            if steering.action is None or seen.has_unknown:
                is_paused = self._robot.alive(seen.state).paused
            else:
                shadow = self._robot.decide(seen.state, picture=seen.picture, did=steering.action)
                is_paused = shadow.status == "paused"
            if is_paused:
                return Step(self._waiting, "paused")
            return Step(self._waiting, f"joystick: {steering.action or 'no action'}", steering)
        decision = self._robot.decide(seen.state, picture=seen.picture)
        if decision.action not in self._actions:
            raise BadInput(
                f"the hub's task has an action `{decision.action}`, which has no message"
            )
        detail = decision.action if decision.acting else decision.reason
        return Step(decision.action, f"{decision.status}: {detail}" if detail else decision.status)
