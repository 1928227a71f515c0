"""Rules, which teach a whole region of states at once."""

import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol
from urllib.parse import quote

from .replies import Lesson, Question, read
from .values import Value, given, names, plain

Condition = Mapping[str, Any]
"""What must hold of one feature, such as `{"feature": "front", "below": 0.5}`."""


@dataclass(frozen=True)
class Rule:
    """Whenever all of `when` hold, do `action`, or else never do any of `never`."""

    when: list[Condition]
    action: str | None = None
    also: list[str] | None = None
    """Actions that are as good as `action`."""
    never: list[str] | None = None
    role: str | None = None
    robot: str | None = None
    before: str | None = None
    """The id of the rule that it goes before. By default it goes last."""
    replaces: list[str] | None = None
    question: str | None = None
    """The id of the question that it is written for."""
    met: dict[str, list[Value]] | None = None
    """The bool and choice values that it covers without naming them. The hub fills it in."""
    sentence: str | None = None
    """The rule in words, if it comes from the hub."""


@dataclass(frozen=True)
class RuleReceipt:
    """A rule is on the hub's disk."""

    id: str
    revision: int
    sentence: str
    covered_by: list[str]
    """The rules that keep it from ever applying, if any do."""
    notes: list[str]


@dataclass(frozen=True)
class RulePreview:
    """What a rule would change."""

    frees: int
    """How many waiting robots it would free."""
    changes: float
    """The share of recent decisions that would differ."""
    overrules: list[str]
    """The ids of the first 1,000 lessons that it would overrule."""
    overrules_total: int
    agrees: int
    sampled: int
    sentence: str
    covered_by: list[str]
    notes: list[str]


@dataclass(frozen=True)
class ListedRule:
    """A live rule, and how it has fared."""

    id: str
    revision: int
    teacher: str
    rule: Rule
    uses: int
    agreeing: int
    """The answers for it since it was made."""
    against: int
    overruled: int
    contested: bool
    objections: list[Lesson]
    narrower: Rule | None
    """If it is contested, a rule that would fit. Adding that replaces this one."""
    covered_by: list[str]


class _Request(Protocol):
    def __call__(
        self, method: str, path: str, body: Mapping[str, Any] | None = None, **query: object
    ) -> Any: ...


class Rules:
    """A hub's rules. Get it as `teacher.rules`."""

    def __init__(self, request: _Request) -> None:
        self._request = request

    def add(self, rule: Rule, *, id: str | None = None) -> RuleReceipt:
        """Teaches a rule. With the same `id`, a UUID, a retry is harmless."""
        return read(RuleReceipt, self._request("PUT", _path(id or str(uuid.uuid4())), _body(rule)))

    def preview(self, rule: Rule) -> RulePreview:
        """What a rule would change. Nothing is written."""
        reply = self._request("PUT", _path(str(uuid.uuid4())), _body(rule), dry_run="true")
        return read(RulePreview, reply)

    def move(self, id: str, *, before: str | None = None) -> int:
        """Puts a rule before another, or else last, and returns the revision that did so."""
        return int(self._request("PUT", f"{_path(id)}/place", {"before": before})["revision"])

    def undo(self, id: str) -> int:
        """Undoes a rule for the whole fleet, and returns the revision that did so."""
        return int(self._request("DELETE", _path(id))["revision"])

    def suggest(self, question: Question) -> list[Rule]:
        """A few simple rules that cover a question, and agree with the lessons so far."""
        reply = self._request("GET", "/api/rules/suggested", question=question.id)
        return [read(Rule, rule) for rule in reply["rules"]]

    def live(self, *, role: str | None = None) -> list[ListedRule]:
        """The live rules, by role and then in order."""
        return [_listed(rule) for rule in self._request("GET", "/api/rules", role=role)["rules"]]


def _path(id: str) -> str:
    return f"/api/rules/{quote(id, safe='')}"


def _body(rule: Rule) -> dict[str, Any]:
    return given(
        role=rule.role,
        robot=rule.robot,
        when=[_condition(condition) for condition in rule.when],
        action=plain(rule.action, "`action`"),
        also=names(rule.also, "also"),
        never=names(rule.never, "never"),
        before=rule.before,
        replaces=names(rule.replaces, "replaces"),
        question=rule.question,
        met=rule.met,
    )


def _condition(condition: Condition) -> dict[str, Any]:
    if not hasattr(condition, "items"):
        raise TypeError('`when` is a list of dicts, such as [{"feature": "front", "below": 0.5}]')

    def value(key: str, item: object) -> Value | list[Value] | None:
        is_single = isinstance(item, str) or getattr(item, "shape", None) == ()
        if isinstance(item, Iterable) and not is_single:
            return names(item, key)
        return plain(item, f"`{key}`")

    return {key: value(key, item) for key, item in condition.items()}


def _listed(reply: Mapping[str, Any]) -> ListedRule:
    parts = {
        # What it once replaced would only be in the way of teaching it again.
        "rule": read(Rule, {**reply, "replaces": None}),
        "agreeing": reply["for"],
        "objections": [read(Lesson, lesson) for lesson in reply["objections"]],
        "narrower": reply["narrower"] and read(Rule, reply["narrower"]),
    }
    return read(ListedRule, {**reply, **parts})
