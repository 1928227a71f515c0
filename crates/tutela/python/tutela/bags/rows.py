"""A bag's commands, each with the state in which it was given."""

from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ..errors import BadInput, naming
from ..ros.mapping import Mapping, Publication
from ..ros.matching import Matcher
from ..ros.observer import Observation, Observer
from .bag import Record, records


class Row(NamedTuple):
    at_ns: int
    seen: Observation
    action: str


class RowReader:
    """`resolve` gives a topic's name in the bags. The actions are read from `commands`."""

    def __init__(
        self,
        mapping: Mapping,
        resolve: Callable[[str], str],
        commands: str | None = None,
        device: str = "cpu",
    ) -> None:
        self._mapping, self._resolve, self._device = mapping, resolve, device
        publication = _publication(mapping, commands)
        self.commands = resolve(commands or publication.topic)
        self._matcher = Matcher(publication)
        self._types = {resolve(sensor.topic): sensor.type for sensor in mapping.sensors}
        self._types[self.commands] = publication.type
        self.early = 0
        """How many commands came before the sensors' first messages."""
        self.blind = 0
        """How many commands moved the robot while a feature was unknown."""
        self.unmatched = 0
        """How many commands were near no action."""

    def rows(self, bag: Path) -> Iterator[Row]:
        observer = Observer(self._mapping, self._device)
        with naming(str(bag)):
            for at_ns, group in groupby(records(bag, self._types), lambda record: record.at_ns):
                with naming(f"at {seconds(at_ns)} s"):
                    yield from self._moment(list(group), observer)

    def _moment(self, moment: list[Record], observer: Observer) -> Iterator[Row]:
        """Formats order the messages of one moment differently, so its sensors go first."""
        for at_ns, topic, message in moment:
            for sensor in self._mapping.sensors:
                if self._resolve(sensor.topic) == topic:
                    observer.inbox.put(sensor.topic, message, at_ns)
        for at_ns, topic, message in moment:
            if topic != self.commands:
                continue
            self._matcher.check(message)
            if (action := self._matcher.action(message)) is None:
                self.unmatched += 1
            elif (seen := observer.observe(at_ns)) is None:
                self.early += 1
            elif action != self._mapping.while_waiting and seen.has_unknown:
                self.blind += 1
            else:
                yield Row(at_ns, seen, action)


def seconds(at_ns: int) -> str:
    return f"{at_ns // 10**9}.{at_ns % 10**9:09}"


def _publication(mapping: Mapping, commands: str | None) -> Publication:
    known = {
        topic: publication
        for publication in mapping.publications
        for topic in [publication.topic, publication.joystick and publication.joystick.topic]
        if topic
    }
    if commands is not None and commands not in known:
        raise BadInput(f"--commands is `{commands}`, but the task's topics are {', '.join(known)}")
    return known[commands] if commands else mapping.publications[0]
