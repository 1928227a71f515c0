"""`python3 -m tutela.bags task.toml run.mcap --out run.csv`."""

import argparse
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from ..command_line import new_file, run
from ..errors import BadInput
from ..ros.mapping import load
from .formats import write_lessons, write_log
from .rows import Row, RowReader

_WRITERS = {".csv": write_log, ".jsonl": write_lessons}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python3 -m tutela.bags",
        description="Reads ROS bags into a log, with a row for each recorded command.",
    )
    add = parser.add_argument
    add("task", type=Path, help="a task file that names the topics")
    add("bags", type=Path, nargs="+", help=".bag, .mcap or .db3 files, or rosbag2 folders")
    add("--out", type=Path, required=True, help="a .csv log, or .jsonl lessons with pictures")
    add("--role", help="needed if several roles have topics")
    add(
        "--commands", metavar="TOPIC", help="has the actions [default: the first that is published]"
    )
    add("--namespace", default="/", help="where the task's relative topics are")
    add("--remap", action="append", default=[], metavar="FROM:=TO", help="a topic's other name")
    add("--device", default="cpu", help="where a model runs, such as cuda")
    return parser


def _resolver(namespace: str, rules: list[str]) -> Callable[[str], str]:
    def full(topic: str) -> str:
        parts = [topic] if topic.startswith("/") else [namespace, topic]
        return "/" + "/".join(filter(None, (part.strip("/") for part in parts)))

    remaps = {}
    for rule in rules:
        old, _, new = rule.partition(":=")
        if not (old and new):
            raise BadInput(f"--remap takes FROM:=TO, not `{rule}`")
        remaps[full(old)] = full(new)
    return lambda topic: remaps.get(full(topic), full(topic))


def main() -> None:
    args = _parser().parse_args()
    if (write := _WRITERS.get(args.out.suffix)) is None:
        raise BadInput(f"--out is {args.out}, but must end in {' or '.join(_WRITERS)}")
    mapping = load(args.task, args.role)
    reader = RowReader(mapping, _resolver(args.namespace, args.remap), args.commands, args.device)
    actions: Counter[str] = Counter()
    unknown: Counter[str] = Counter()

    def rows() -> Iterator[Row]:
        for bag in args.bags:
            for row in reader.rows(bag):
                actions[row.action] += 1
                unknown.update(name for name, value in row.seen.state.items() if value is None)
                yield row

    with new_file(args.out) as file:
        write(mapping, rows(), file)
        for count, why in [
            (reader.early, "came before the sensors' first messages"),
            (reader.blind, "moved the robot while a feature was unknown"),
            (reader.unmatched, "are near no action's message"),
        ]:
            if count:
                print(f"note: left out commands that {why}: {count}", file=sys.stderr)
        if not actions:
            raise BadInput(f"no command on the topic `{reader.commands}` makes a row")
    for name, count in unknown.items():
        print(f"note: rows in which `{name}` is unknown: {count}", file=sys.stderr)
    each = ", ".join(f"{count} {action}" for action, count in actions.most_common())
    print(f"Wrote {actions.total()} rows to {args.out}: {each}.", file=sys.stderr)


if __name__ == "__main__":
    run(main)
