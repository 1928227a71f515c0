"""A robot's state, from the newest messages of its sensors."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from ..errors import BadInput, naming
from . import images
from .inbox import Inbox
from .mapping import Mapping, Source, Subscription
from .readings import reading

_STARTING_NS = 5_000_000_000


@dataclass(frozen=True)
class Observation:
    state: dict[str, Any]
    picture: bytes | None

    @property
    def has_unknown(self) -> bool:
        return any(value is None for value in self.state.values())


class Observer:
    """It loads the models that the mapping names. Put the sensors' messages in its `inbox`."""

    def __init__(self, mapping: Mapping, device: str = "cpu") -> None:
        self.inbox = Inbox()
        self._mapping = mapping
        self._embedders = {
            source.name: _embedder(source, device) for source in mapping.sources if source.model
        }
        self._pictures: dict[str, tuple[Any, bytes]] = {}
        """Each camera's last message that was needed, with its picture."""
        self._first_ns: int | None = None
        self._has_started = False

    def observe(self, now_ns: int) -> Observation | None:
        """`None` during the first seconds, until each feature's topic has been heard."""
        if not self._has_started:
            self._first_ns = now_ns if self._first_ns is None else self._first_ns
            heard = (self.inbox.fresh(it.subscription, now_ns) for it in self._mapping.sources)
            if any(it is None for it in heard) and abs(now_ns - self._first_ns) < _STARTING_NS:
                return None
            self._has_started = True
        state = {source.name: self._value(source, now_ns) for source in self._mapping.sources}
        camera = self._mapping.picture
        return Observation(state, self._picture(camera, now_ns) if camera else None)

    def _value(self, source: Source, now_ns: int) -> Any:
        if embed := self._embedders.get(source.name):
            # A lesson keeps this very picture, so embedding it again gives the same vector.
            picture = self._picture(source.subscription, now_ns)
            return None if picture is None else embed(picture)
        message = self.inbox.fresh(source.subscription, now_ns)
        with naming(source.place):
            return None if message is None else reading(source, message)

    def _picture(self, camera: Subscription, now_ns: int) -> bytes | None:
        if (message := self.inbox.fresh(camera, now_ns)) is None:
            return None
        last = self._pictures.get(camera.topic)
        if last is None or last[0] is not message:
            with naming(f"the topic `{camera.topic}`"):
                last = self._pictures[camera.topic] = message, images.picture(message)
        return last[1]


def _embedder(source: Source, device: str) -> Callable[[bytes], Any]:
    assert source.model
    embedder = _model(source.model, device)
    if embedder.length != source.feature["length"]:
        raise BadInput(
            f"feature `{source.name}` has length = {source.feature['length']}, "
            f"but the model `{source.model}` gives {embedder.length} values"
        )
    return lru_cache(maxsize=1)(embedder)


@cache
def _model(name: str, device: str) -> Any:
    from ..vision import Embedder

    return Embedder(name, device=device)
