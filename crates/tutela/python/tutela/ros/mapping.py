"""A role's `ros` table. The `tutela` command reads and checks the task file."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..binary import find_binary
from ..errors import BadInput


@dataclass(frozen=True)
class Subscription:
    topic: str
    type: str
    stale_after_ms: int
    latched: bool = False


@dataclass(frozen=True)
class Source:
    """Where one feature comes from."""

    feature: dict[str, Any]
    """As the API describes it."""
    subscription: Subscription
    field: str
    """Empty if a `model` embeds the whole message."""
    model: str | None
    values: dict[str, Any]
    no_return: float | None
    yaw_deg: float

    @property
    def name(self) -> str:
        return str(self.feature["name"])

    @property
    def place(self) -> str:
        """How an error names it."""
        return f"feature `{self.name}`, from the topic `{self.subscription.topic}`"


@dataclass(frozen=True)
class Publication:
    topic: str
    type: str
    repeat: bool
    joystick: Subscription | None
    actions: dict[str, dict[str, Any]]
    """The fields of each action's message."""


@dataclass(frozen=True)
class Mapping:
    role: str
    while_waiting: str
    rate_hz: float
    sources: list[Source]
    picture: Subscription | None
    publications: list[Publication]
    hub_folder: Path
    """Where `tutela serve` keeps this task's data by default."""

    @property
    def sensors(self) -> list[Subscription]:
        """The subscriptions of the features and the picture. Several may be of one topic."""
        features = [source.subscription for source in self.sources]
        return [*features, self.picture] if self.picture else features


def load(task: str | os.PathLike[str], role: str | None = None) -> Mapping:
    """The mapping of `role`, which may be left out if only one role has a `ros` table."""
    command = [str(find_binary()), "check", "--json", "--", os.fspath(task)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if done.returncode != 0:
        raise BadInput(done.stderr.strip().removeprefix("error: "))
    checked = json.loads(done.stdout)
    mapped = list(checked["ros"])
    if role is None and len(mapped) > 1:
        raise BadInput(f"{task}: give `role`, as one of {', '.join(mapped)}")
    role = role or next(iter(mapped or checked["task"]["roles"]))
    if role not in mapped:
        raise BadInput(f"{task} has no table [roles.{role}.ros], which names the topics")
    table, described = checked["ros"][role], checked["task"]["roles"][role]
    observed = [feature for feature in described["features"] if feature["source"] == "observed"]
    return Mapping(
        role=role,
        while_waiting=described["while_waiting"],
        rate_hz=table["rate_hz"],
        sources=[_source(feature, **table["observes"][feature["name"]]) for feature in observed],
        picture=table["picture"] and Subscription(**table["picture"]),
        publications=[
            _publication(topic, table["stale_after_ms"], **keys)
            for topic, keys in table["publishes"].items()
        ],
        hub_folder=Path(checked["data"]),
    )


def _source(
    feature: dict[str, Any], subscription: dict[str, Any], field: str | None, **keys: Any
) -> Source:
    return Source(feature, Subscription(**subscription), field or "", **keys)


def _publication(topic: str, stale_after_ms: int, joystick: str | None, **keys: Any) -> Publication:
    heard = Subscription(joystick, keys["type"], stale_after_ms) if joystick else None
    return Publication(topic, joystick=heard, **keys)
