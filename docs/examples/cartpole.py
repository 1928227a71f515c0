"""A scripted teacher teaches CartPole, and the robot then balances alone: `python cartpole.py`.

To teach it yourself, make the environment with `render_mode="rgb_array"` and call `teach()`.
"""

import tempfile
from collections.abc import Sequence

import gymnasium

from tutela.gymnasium import Adapter


def script(observation: Sequence[float]) -> str:
    position, speed, angle, spin = observation
    return "right" if 0.05 * position + 0.15 * speed + angle + 0.3 * spin > 0 else "left"


with (
    tempfile.TemporaryDirectory() as data,
    Adapter(
        gymnasium.make("CartPole-v1"),
        features=["position", "speed", "angle", "spin"],
        actions=["left", "right"],
        data=data,
    ) as adapter,
):
    adapter.teach(script, lessons=300, episodes=30)
    episodes = adapter.run(range(1000, 1010))
    mean = sum(episode.reward for episode in episodes) / len(episodes)
    print(f"lessons: {adapter.hub.teacher.status()['lessons']}\nmean return: {mean:g}")
