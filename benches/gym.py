"""Gymnasium environments, taught through the adapter by a scripted teacher and then run alone.

TUTELA_BIN=target/release/tutela PYTHONPATH=crates/tutela/python python benches/gym.py
"""

import argparse
import functools
import statistics
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import gymnasium
from gymnasium.envs.box2d.lunar_lander import heuristic

from tutela.gymnasium import Adapter

Env = gymnasium.Env[Any, Any]
FRESH = 1_000_000
"""The first seed of the episodes that nobody teaches in."""


@dataclass(frozen=True)
class Case:
    script: Callable[[Env, Any], int]
    lessons: int
    guess: bool
    """Whether an unsure robot takes its best guess, in place of its waiting action."""
    gap: int = 0
    """The teacher gives at most one lesson in this many steps."""


def balance(_: Env, observation: Sequence[float]) -> int:
    position, speed, angle, spin = observation
    return int(0.05 * position + 0.15 * speed + angle + 0.3 * spin > 0)


CASES = {
    "CartPole-v1": Case(balance, lessons=300, guess=False),
    "LunarLander-v3": Case(heuristic, lessons=500, guess=True, gap=10),
}


def scripted_return(env: Env, case: Case, seed: int) -> float:
    observation, total, is_over = env.reset(seed=seed)[0], 0.0, False
    while not is_over:
        observation, reward, terminated, truncated, _ = env.step(case.script(env, observation))
        total, is_over = total + float(reward), terminated or truncated
    return total


def taught(
    env: Env, case: Case, corrections: bool, seed: int, fresh: range
) -> tuple[float, float, float]:
    """The lessons, the mean return, and the share of steps at which the robot was unsure."""
    with tempfile.TemporaryDirectory() as data, Adapter(env, data=data) as adapter:
        adapter.teach(
            functools.partial(case.script, env),
            lessons=case.lessons,
            corrections=corrections,
            gap=case.gap,
            seed=1000 * seed,
        )
        episodes = adapter.run(fresh, guess=case.guess)
        return (
            adapter.hub.teacher.status()["lessons"],
            statistics.mean(episode.reward for episode in episodes),
            sum(it.unsure for it in episodes) / sum(it.decisions for it in episodes),
        )


def measure(name: str, seeds: int, fresh: range) -> None:
    env, case = gymnasium.make(name), CASES[name]
    own = statistics.mean(scripted_return(env, case, seed) for seed in fresh)
    for corrections in (False, True):
        runs = [taught(env, case, corrections, seed, fresh) for seed in range(seeds)]
        lessons, mean, unsure = map(statistics.median, zip(*runs, strict=True))
        each = ", ".join(f"{run[1]:.0f}" for run in runs)
        how = f"questions and {'corrections' if corrections else 'checks'}"
        cells = f"{lessons:.0f} | {mean:.0f} ({each}) | {unsure:.1%} | {own:.0f}"
        print(f"| {name} | {how} | {cells} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=CASES)
    parser.add_argument("--seeds", type=int, default=5, help="runs, of which the median counts")
    parser.add_argument("--episodes", type=int, default=100, help="fresh ones in each run")
    options = parser.parse_args()
    print("| Environment | Taught by | Lessons | Mean return (each seed) | Unsure | Teacher's |")
    print("|---|---|---|---|---|---|")
    for name in [options.only] if options.only else CASES:
        measure(name, options.seeds, range(FRESH, FRESH + options.episodes))
