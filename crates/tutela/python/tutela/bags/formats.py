"""Rows as a CSV log, or as lessons in JSON Lines."""

import base64
import csv
import math
from collections.abc import Iterable
from typing import Any, TextIO

import numpy as np

from ..errors import BadInput
from ..ros.mapping import Mapping
from ..values import encode, given
from .rows import Row, seconds


def write_log(mapping: Mapping, rows: Iterable[Row], file: TextIO) -> None:
    features = [source.name for source in mapping.sources]
    for taken in {"timestamp", "action"} & set(features):
        raise BadInput(f"a log has its own column `{taken}`; rename that feature, or write .jsonl")
    table = csv.writer(file, lineterminator="\n")
    table.writerow(["timestamp", *features, "action"])
    for row in rows:
        cells = (_cell(_plain(row.seen.state[name])) for name in features)
        table.writerow([seconds(row.at_ns), *cells, row.action])


def write_lessons(mapping: Mapping, rows: Iterable[Row], file: TextIO) -> None:
    for _, seen, action in rows:
        state = {name: _plain(value) for name, value in seen.state.items()}
        picture = seen.picture and base64.b64encode(seen.picture).decode()
        lesson = given(role=mapping.role, state=state, action=action, picture=picture)
        file.write(encode(lesson) + "\n")


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return [_plain(item) for item in value.tolist()]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _cell(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else encode(value)
