"""How well robots learn from a camera: Fashion-MNIST's pictures, sorted into bins.

It needs `tutela[vision]` and Debian's `dataset-fashion-mnist`. Models are named as arguments.
"""

import csv
import gzip
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

import tutela

DATA = Path("/usr/share/datasets/fashion-mnist")
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "tutela/fashion-mnist")
PICTURES, BATCH, ITEMS, SEEDS = 1920, 32, 1500, 3
TSHIRT, TROUSER, PULLOVER, DRESS, COAT, SANDAL, SHIRT, SNEAKER, BAG, BOOT = range(10)
TOPS, SHOES = [TSHIRT, PULLOVER, COAT, SHIRT], [SANDAL, SNEAKER, BOOT]


@dataclass(frozen=True)
class Split:
    """The classes that go in each bin, and a kind of thing that is never taught."""

    bins: dict[str, list[int]]
    unseen: str
    unseen_classes: list[int]


SPLITS = [
    Split({"tops": TOPS, "trousers": [TROUSER], "shoes": SHOES}, "bags", [BAG]),
    Split({"tops": TOPS, "trousers": [TROUSER], "bags": [BAG]}, "shoes", SHOES),
    Split({"tops": TOPS, "shoes": SHOES, "bags": [BAG]}, "trousers", [TROUSER]),
    Split({"trousers": [TROUSER], "shoes": SHOES, "bags": [BAG]}, "tops", TOPS),
    Split({"tops": TOPS, "trousers": [TROUSER], "shoes": SHOES}, "dresses", [DRESS]),
]


def read(name: str, header: int) -> NDArray[np.uint8]:
    return np.frombuffer(gzip.decompress((DATA / name).read_bytes()), np.uint8, offset=header)


def vectors(model: str) -> NDArray[np.float64]:
    """Those of the test set's first pictures. Each is embedded once, and kept in `CACHE`."""
    file = CACHE / f"{quote(model, safe='')}.npy"
    rows = list(np.load(file)) if file.exists() else []
    if len(rows) < PICTURES:
        from tutela.vision import Embedder

        embedder = Embedder(model)
        pictures = read("t10k-images-idx3-ubyte.gz", 16).reshape(-1, 28, 28)
        CACHE.mkdir(parents=True, exist_ok=True)
        for start in range(len(rows), PICTURES, BATCH):
            rows.extend(embedder.many(list(pictures[start : start + BATCH])))
            np.save(file.with_suffix(".new.npy"), rows)
            file.with_suffix(".new.npy").replace(file)
    return np.array(rows, np.float64).round(6)


def sort(split: Split, looks: NDArray[np.float64], seed: int, folder: Path) -> dict[str, Any]:
    """Replays the items in a random order, and then shows the policy the unseen ones."""
    classes = read("t10k-labels-idx1-ubyte.gz", 8)[:PICTURES]
    bin_of = {kind: name for name, kinds in split.bins.items() for kind in kinds}
    known = np.flatnonzero(np.isin(classes, list(bin_of)))
    order = np.random.default_rng(seed).permutation(known)[:ITEMS]
    task, log, data = folder / "task.toml", folder / "log.csv", folder / "hub"
    task.write_text(
        f'name = "bins"\n[roles.sorter]\nactions = {json.dumps(["wait", *split.bins])}\n'
        f'while_waiting = "wait"\nobserves.look = {{ type = "vector", length = {looks.shape[1]} }}'
    )
    with log.open("w", newline="") as file:
        rows = ([json.dumps(looks[item].tolist()), bin_of[int(classes[item])]] for item in order)
        csv.writer(file).writerows([["look", "action"], *rows])
    options = [f"--task={task}", f"--data={data}", f"--seed={seed}", "--teacher=script", "--json"]
    run = json.loads(subprocess.check_output([tutela.find_binary(), "replay", log, *options]))
    with tutela.Hub(task, data) as hub:
        unseen = looks[np.isin(classes, split.unseen_classes)]
        asks = [hub.teacher.explain({"look": look}).action is None for look in unseen]
    return {
        "items": run["rows"],
        "answered": (run["asked"] + run["checked"]) / run["rows"],
        "wrong": run["wrong"] / max(run["alone"], 1),
        "unseen": np.mean(asks),
    }


def report(model: str, split: Split) -> None:
    looks, runs = vectors(model), []
    for seed in range(1, SEEDS + 1):
        with tempfile.TemporaryDirectory() as folder:
            runs.append(sort(split, looks, seed, Path(folder)))
    items, answered, wrong, unseen = (median(run[key] for run in runs) for key in runs[0])
    print(
        f"| `{model}` | {', '.join(split.bins)} | {items:,} | {answered:.1%} | {wrong:.1%} "
        f"| {unseen:.0%} of {split.unseen} |",
        flush=True,
    )


if __name__ == "__main__":
    models = sys.argv[1:] or ["facebook/dinov2-small", "timm/resnet18.a1_in1k"]
    if DATA.exists() and importlib.util.find_spec("transformers"):
        print("| Model | Bins | Items | Answered | Wrong when alone | Then asks about |")
        print("|---|---|---|---|---|---|")
        for model in models:
            for split in SPLITS:
                report(model, split)
    else:
        print("Skipped: it needs tutela[vision], and Debian's dataset-fashion-mnist.")
