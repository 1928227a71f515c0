"""What agents and hubs reply."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar

from .values import Value

Record = TypeVar("Record")


def read(kind: type[Record], reply: Mapping[str, Any]) -> Record:
    """A record from a reply, which may have fields that are newer than this package."""
    known = fields(kind)  # type: ignore[arg-type]
    return kind(**{it.name: reply[it.name] for it in known if it.name in reply})


@dataclass(frozen=True)
class Decision:
    """What a robot should do now."""

    action: str
    """Always one of the robot's own actions: `while_waiting`, unless it is acting."""
    status: Literal["acting", "waiting", "paused"]
    revision: int
    """The newest log entry up to which the policy is fully fitted."""
    connected: bool
    sent: list[str] = field(default_factory=list)
    """The messages that the agent sent to the team on the way to this decision."""
    reason: str | None = None
    """Why it waits."""
    guess: str | None = None
    """The policy's best allowed action, sure or not."""
    confidence: float = 0.0
    trial_ended: bool = False
    tracking: dict[str, Any] | None = None
    guessed: bool = False
    """Whether it acts although unsure, because a teacher has let close calls go ahead."""

    @property
    def acting(self) -> bool:
        """Whether the robot is sure or may guess, and is not paused."""
        return self.status == "acting"


@dataclass(frozen=True)
class Presence:
    """The reply to `alive` and `leave`."""

    paused: bool
    connected: bool


@dataclass(frozen=True)
class Question:
    """A state to answer. Robots wait in it, unless `reason` is `check` or `confirm`."""

    id: str
    role: str
    robot: str | None
    """Whose policy asks, if each robot has its own."""
    state: dict[str, Value]
    allowed: list[str]
    reason: str
    waiting: int
    """How many robots wait on it. With none, answering is optional."""
    robots: list[str]
    waited_ms: int
    context: str | None = None
    picture: bool = False
    silent: list[str] = field(default_factory=list)
    """A few of the teammates whose silence leaves a feature `None`."""
    similar: int = 0
    """About how many waiting robots its answer may free, with those that wait on it."""
    either: list[str] | None = None
    """Two actions that teachers have lately both given in such close calls. Both may be fine."""


@dataclass(frozen=True)
class Lesson:
    """A state, and the action to do in it."""

    id: str
    revision: int
    role: str
    robot: str | None
    state: dict[str, Value]
    action: str
    teacher: str
    at: str
    allowed: list[str] | None = None
    also: list[str] = field(default_factory=list)
    """Other actions that are as good."""
    context: str | None = None
    """The words that came with its question."""
    picture: bool = False
    """Whether the hub has its question's picture."""


@dataclass(frozen=True)
class Done:
    """The hub's verdict. It is true if the teaching is done."""

    why: list[str]
    """What stands against it, in sentences."""

    def __bool__(self) -> bool:
        return not self.why


@dataclass(frozen=True)
class Showing:
    """One drive or demonstration."""

    id: str
    """What its lessons name as their import."""
    robot: str
    kind: Literal["drive", "demonstration"]
    on: bool
    """Whether it is a demonstration that is under way."""
    teacher: str
    at: str
    lessons: int
    """How many of its lessons are live."""


@dataclass(frozen=True)
class Missing:
    """Entries that an agent knows of and the hub lacks, as after a restore."""

    id: str
    agent: str
    """The token of the agent that they would be fetched from."""
    agents: int
    """How many agents hold exactly these entries."""
    robots: list[str]
    source: Literal["connected", "away", "announced"]
    """Only a connected agent's entries can be taken back. Announced ones have no counts."""
    stops_robots: bool
    """Whether the robots that lack them wait until the owner has chosen."""
    entries: int
    lessons: int
    replacements: int
    confirmations: int
    rules: int
    undos: int
    trials: int
    pauses: int
    revocations: int


@dataclass(frozen=True)
class Receipt:
    """A lesson is on the hub's disk."""

    id: str
    revision: int
    chose: str | None = None
    """What the robot had chosen, if the lesson answers a check."""
    confirms: str | None = None
    """The lesson that the answer confirmed, if it taught nothing new at a second look."""


@dataclass(frozen=True)
class Event:
    """One thing that somebody did."""

    revision: int
    teacher: str
    at: str
    kind: str
    """Such as `lesson`, `import`, `undo` or `pause`."""
    summary: str
    """The same in words."""
    count: int
    """How many lessons, rules, confirmations and trials it taught, undid or brought back."""
    undoable: int
    """How many of those undoing it would still change."""
    lesson: Lesson | None = None
    """The lesson that it is about, if that is just one."""
    sentence: str | None = None
    """The same for a rule, in words."""


@dataclass(frozen=True)
class EventUndone:
    """What undoing an event did, or would do."""

    revision: int
    brought_back: bool
    """Whether the event was an undo, so that what is counted here is back."""
    lessons: int
    rules: int
    confirmations: int
    trials: int


@dataclass(frozen=True)
class Usage:
    """What is known of a lesson, besides what it teaches."""

    uses: int
    """About how many decisions it has driven since the hub started or the task changed."""
    confirmed: bool


@dataclass(frozen=True)
class Doubt:
    """A lesson that deserves a second look."""

    lesson: Lesson
    why: str
    urgent: bool
    uses: int


@dataclass(frozen=True)
class DisagreementState:
    """A state in which the policy is sure of another action than a robot's own program chose."""

    robot: str | None
    """Whose policy it is, if each robot has its own."""
    state: dict[str, Value]
    allowed: list[str]
    seen_by: str
    decisions: int
    lesson: str | None
    """The id of the matching lesson that decides, if one does."""
    rule: str | None


@dataclass(frozen=True)
class DisagreementGroup:
    """The states of a role in which its program `did` one thing, and the policy does `action`."""

    role: str
    did: str
    action: str
    settled: bool
    """Whether a teacher has sided with the policy."""
    decisions: int
    total: int
    """How many states there are. `states` has the commonest."""
    states: list[DisagreementState]


@dataclass(frozen=True)
class Explanation:
    """What a robot would do in a state, and the lessons behind that."""

    action: str | None
    """`None` if it would ask."""
    confidence: float
    reason: str | None
    lessons: list[Lesson]
    guess: str | None = None
    rule: str | None = None
    """The id of the rule that decides, if one does."""
    never: list[str] = field(default_factory=list)
    """The ids of the `never` rules that hold."""
