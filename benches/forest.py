"""Times Tutela's forest beside scikit-learn's, on one thread. Needs Linux and scikit-learn."""

import json
import subprocess
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

ROOT = Path(__file__).parent.parent
EXAMPLE = ["cargo", "run", "-q", "--release", "-p=tutela-learn", "--example=time_forest", "--"]
TREES = 24
FEATURES = 24
LESSONS = 1_000
BATCH = 20_000
REPEATS = 5

Table = NDArray[np.float64]
Rule = Callable[[Table], Table]
Figures = dict[str, float]


def thresholds(states: Table) -> Table:
    """Like a wall follower: the nearest of a few sensors in front, and on one side."""
    front, side = states[:, :3].min(axis=1), states[:, 3:6].min(axis=1)
    return np.select([front < 0.15, side < 0.1, side > 0.45], [0.0, 1.0, 2.0], 3.0)


def oblique(states: Table) -> Table:
    """The highest of four weighted sums of all the features."""
    weights = np.random.default_rng(1).normal(size=(FEATURES, 4))
    return np.asarray(((states - 0.5) @ weights).argmax(axis=1), dtype=np.float64)


def noise(states: Table) -> Table:
    """No rule at all, which makes the largest trees."""
    return np.random.default_rng(2).integers(4, size=len(states)).astype(np.float64)


def rows_by(rule: Rule, lessons: int) -> Table:
    """The lessons and then the batch, each row with its action last."""
    states = np.random.default_rng(0).random((lessons + BATCH, FEATURES))
    return np.column_stack([states, rule(states)])


def tutela(rule: Rule, lessons: int) -> Figures:
    """Tutela's figures, deciding one state at a time."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows"
        rows_by(rule, lessons).astype("<f8").tofile(path)
        output = subprocess.check_output([*EXAMPLE, path, str(FEATURES), str(lessons)], cwd=ROOT)
    figures: Figures = json.loads(output)
    return figures


def least_seconds(work: Callable[[], object]) -> float:
    """The processor time of the quickest of a few runs."""
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=REPEATS))


def peer(kind: type, rule: Rule) -> Figures:
    """A scikit-learn forest's figures, deciding the whole batch at once."""
    rows = rows_by(rule, LESSONS)
    states, actions = rows[:, :-1].astype(np.float32), rows[:, -1].astype(int)
    forest = kind(n_estimators=TREES, n_jobs=1, random_state=0)
    return {
        "fit_s": least_seconds(lambda: forest.fit(states[:LESSONS], actions[:LESSONS])),
        "decide_s": least_seconds(lambda: forest.predict_proba(states[LESSONS:])) / BATCH,
        "right": forest.score(states[LESSONS:], actions[LESSONS:]),
    }


def main() -> None:
    """Prints two Markdown tables."""
    rules = [thresholds, oblique, noise]
    print("| Rule | Peer | Fit | Decision | Right: Tutela | Right: peer |")
    print("|---|---|---|---|---|---|")
    for rule in rules:
        ours = tutela(rule, LESSONS)
        for kind in (RandomForestClassifier, ExtraTreesClassifier):
            theirs = peer(kind, rule)
            fit, decide = (theirs[key] / ours[key] for key in ("fit_s", "decide_s"))
            print(
                f"| {rule.__name__} | {kind.__name__} | {fit:.1f}x | {decide:.1f}x"
                f" | {ours['right']:.1%} | {theirs['right']:.1%} |"
            )
    print("\n| Rule | Time, 100,000 lessons against 10,000 | Memory |\n|---|---|---|")
    for rule in rules:
        small, large = tutela(rule, 10_000), tutela(rule, 100_000)
        seconds, memory = (large[key] / small[key] for key in ("fit_s", "fit_kb"))
        print(f"| {rule.__name__} | {seconds:.1f}x | {memory:.1f}x |")


if __name__ == "__main__":
    main()
