"""One person teaches a whole fleet of robots.

`Agent` goes in a robot's program, `Hub` starts a hub, and `Teacher` speaks to one.
"""

from .agent import Agent, Robot
from .binary import find_binary
from .errors import BadInput, Conflict, Refused, TutelaError, Unreachable
from .hub import Hub
from .replies import (
    Decision,
    DisagreementGroup,
    DisagreementState,
    Done,
    Doubt,
    Event,
    EventUndone,
    Explanation,
    Lesson,
    Missing,
    Presence,
    Question,
    Receipt,
    Showing,
    Usage,
)
from .rules import ListedRule, Rule, RulePreview, RuleReceipt
from .teacher import Teacher

__all__ = [
    "Agent",
    "BadInput",
    "Conflict",
    "Decision",
    "DisagreementGroup",
    "DisagreementState",
    "Done",
    "Doubt",
    "Event",
    "EventUndone",
    "Explanation",
    "Hub",
    "Lesson",
    "ListedRule",
    "Missing",
    "Presence",
    "Question",
    "Receipt",
    "Refused",
    "Robot",
    "Rule",
    "RulePreview",
    "RuleReceipt",
    "Showing",
    "Teacher",
    "TutelaError",
    "Unreachable",
    "Usage",
    "find_binary",
]
