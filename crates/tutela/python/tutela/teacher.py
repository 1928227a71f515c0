"""The teacher's side of the HTTP API."""

import json
import os
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal
from urllib.parse import quote, urlencode

from .errors import Conflict
from .http_client import HttpClient
from .replies import (
    DisagreementGroup,
    DisagreementState,
    Done,
    Doubt,
    Event,
    EventUndone,
    Explanation,
    Lesson,
    Missing,
    Question,
    Receipt,
    Showing,
    Usage,
    read,
)
from .rules import Rules
from .values import State, encode, given, names, plain, plain_state

Script = Callable[[Question], str | Sequence[str] | None]
"""A function that teaches. It returns an action, or several that are all fine, or `None` to leave
the question to another teacher."""

_IDLE_SECONDS = 0.02
_MOST_SKIPPED = 1000


class Teacher:
    """A client of a hub. `hub` and `token` default to `TUTELA_HUB` and `TUTELA_TOKEN`.

    It holds no connection, so threads may share it and it needs no closing.
    """

    def __init__(
        self, hub: str | None = None, token: str | None = None, *, timeout: float = 60.0
    ) -> None:
        url = _or_env(hub, "hub", "TUTELA_HUB")
        self._http = HttpClient(url, _or_env(token, "token", "TUTELA_TOKEN"), timeout)
        self.rules = Rules(self.request)
        """Teaches, previews, lists, moves and undoes rules."""

    def request(
        self, method: str, path: str, body: Mapping[str, Any] | None = None, **query: object
    ) -> Any:
        """Any route of the API, with JSON both ways."""
        data = None if body is None else encode(body).encode()
        return json.loads(self._send(method, path, data, "application/json", query))

    def task(self) -> Any:
        """The task, with its derived features and actions."""
        return self.request("GET", "/api/task")

    def status(self) -> Any:
        """How the fleet and the teaching are going."""
        return self.request("GET", "/api/status")

    def done(self, role: str | None = None) -> Done:
        """Whether the teaching of `role` is done, or else that of every role."""
        roles = self.status()["roles"]
        if role is None:
            return Done([f"{name}: {why}" for name in roles for why in roles[name]["done"]["why"]])
        if role not in roles:
            raise ValueError(f"the task has no role {role!r}; its roles are {', '.join(roles)}")
        return Done(roles[role]["done"]["why"])

    def robots(
        self,
        *,
        search: str | None = None,
        role: str | None = None,
        status: Literal["acting", "waiting", "paused", "offline"] | None = None,
        natural: bool = False,
    ) -> Iterator[dict[str, Any]]:
        """The robots, in order of name. With `natural`, `a-2` goes before `a-10`.

        Each word of `search` must be part of a robot's name or of its team's.
        """
        query = given(search=search, role=role, status=status, order="natural" if natural else None)
        after = None
        while page := self.request("GET", "/api/robots", after=after, limit=1000, **query)[
            "robots"
        ]:
            yield from page
            after = page[-1]["name"]

    def questions(self, limit: int | None = None) -> list[Question]:
        """The open questions, second looks and checks, most useful first."""
        listed = self.request("GET", "/api/questions", limit=limit)["questions"]
        return [read(Question, question) for question in listed]

    def picture(self, question: Question | Lesson) -> bytes:
        """The PNG or JPEG file that came with a question, or that a lesson keeps of its own."""
        if isinstance(question, Lesson):
            return self._send("GET", f"{_lesson_path(question.id)}/picture")
        return self._send("GET", f"/api/questions/{quote(question.id, safe='')}/picture")

    def teach(
        self,
        state: State,
        action: str,
        *,
        also: Iterable[str] | None = None,
        role: str | None = None,
        robot: str | None = None,
        allowed: Iterable[str] | None = None,
        replaces: Iterable[str] | None = None,
        question: str | None = None,
        id: str | None = None,
    ) -> Receipt:
        """Writes a lesson. With the same `id`, a UUID, a retry is harmless.

        `also` names other actions that are as good. It raises `Conflict` if it contradicts
        lessons that it is not told that it `replaces`.
        """
        lesson = given(
            role=role,
            robot=robot,
            state=plain_state(state),
            action=plain(action, "`action`"),
            also=names(also, "also"),
            allowed=names(allowed, "allowed"),
            replaces=names(replaces, "replaces"),
            question=question,
        )
        return read(Receipt, self.request("PUT", _lesson_path(id or str(uuid.uuid4())), lesson))

    def answer(
        self,
        question: Question,
        action: str,
        *,
        also: Iterable[str] | None = None,
        replaces: Iterable[str] | None = None,
    ) -> Receipt:
        """Teaches the state that `question` showed, even if it has closed since."""
        return self.teach(
            question.state,
            action,
            also=also,
            role=question.role,
            robot=question.robot,
            allowed=question.allowed,
            replaces=replaces,
            question=question.id,
        )

    def answer_with(self, script: Script, *, until: threading.Event | None = None) -> int:
        """Lets a function answer, and returns how many lessons it gave.

        It goes on until no question is left or, with `until`, until that is set. It takes no
        question that another teacher has on screen, and overwrites a lesson only to settle a
        disputed question.
        """
        seat, taught = str(uuid.uuid4()), 0
        skip: list[str] = []
        while until is None or not until.is_set():
            held = self.request("POST", "/api/questions/next", {"seat": seat, "skip": skip})
            if held["question"] is None:
                if until is None or until.wait(_IDLE_SECONDS):
                    break
                continue
            question = read(Question, held["question"])
            answer = script(question)
            actions = [answer] if isinstance(answer, str) else answer
            receipt = self._settle(question, *actions) if actions else None
            if receipt is None:
                skip = [*skip, question.id][-_MOST_SKIPPED:]
            elif receipt.confirms is None:
                taught += 1
        return taught

    def _settle(self, question: Question, action: str, *also: str) -> Receipt | None:
        try:
            return self.answer(question, action, also=also)
        except Conflict as conflict:
            if question.reason != "disputed":
                return None
            return self.answer(question, action, also=also, replaces=conflict.conflicts)

    def lessons(
        self, *, role: str | None = None, after: int = 0, search: str | None = None
    ) -> Iterator[Lesson]:
        """The live lessons that are newer than the revision `after`, oldest first."""
        query = given(role=role, search=search)
        while page := self.request("GET", "/api/lessons", after=after, **query)["lessons"]:
            yield from (read(Lesson, lesson) for lesson in page)
            after = page[-1]["revision"]

    def usage(self, *, role: str | None = None) -> dict[str, Usage]:
        """How much each live lesson is used, and whether it is confirmed, by its id."""
        found: dict[str, Usage] = {}
        after = 0
        while True:
            page = self.request("GET", "/api/lessons", role=role, after=after, usage="true")
            if not page["lessons"]:
                return found
            found.update((id, read(Usage, usage)) for id, usage in page["usage"].items())
            after = page["lessons"][-1]["revision"]

    def doubts(self, limit: int | None = None) -> list[Doubt]:
        """The lessons that deserve a second look, the most pressing first."""
        listed = self.request("GET", "/api/doubts", limit=limit)["doubts"]
        return [read(Doubt, {**one, "lesson": read(Lesson, one["lesson"])}) for one in listed]

    def confirm(self, lesson: str, *, id: str | None = None) -> Receipt:
        """Says that the lesson with this id is right, so that it gets no second look."""
        path = f"/api/confirmations/{quote(id or str(uuid.uuid4()), safe='')}"
        return read(Receipt, self.request("PUT", path, {"lesson": lesson}))

    def undo(self, id: str) -> int:
        """Undoes a lesson or a confirmation, and returns the revision that did so."""
        return int(self.request("DELETE", _lesson_path(id))["revision"])

    def history(self, *, before: int | None = None) -> Iterator[Event]:
        """Who did what before the revision `before`, newest first."""
        while page := self.request("GET", "/api/history", before=before)["events"]:
            for event in page:
                lesson = event["lesson"] and read(Lesson, event["lesson"])
                yield read(Event, {**event, "lesson": lesson})
            before = page[-1]["revision"]

    def undo_event(self, revision: int, *, dry_run: bool = False) -> EventUndone:
        """Undoes an event of the history. If that is an undo, what it undid is back as it was."""
        path = f"/api/history/{int(revision)}/undo"
        return read(EventUndone, self.request("POST", path, dry_run="true" if dry_run else None))

    def explain(
        self,
        state: State,
        *,
        role: str | None = None,
        robot: str | None = None,
        allowed: Iterable[str] | None = None,
    ) -> Explanation:
        """What a robot would do in `state`, and why."""
        asked = given(
            role=role, robot=robot, state=plain_state(state), allowed=names(allowed, "allowed")
        )
        reply = self.request("POST", "/api/explain", asked)
        return read(Explanation, {**reply, "lessons": [read(Lesson, x) for x in reply["lessons"]]})

    def disagreements(self, limit: int | None = None) -> list[DisagreementGroup]:
        """Where the policy differs from robots' own programs, with `limit` states of each group."""
        groups = self.request("GET", "/api/shadow", limit=limit)["groups"]
        for group in groups:
            group["states"] = [read(DisagreementState, state) for state in group["states"]]
        return [read(DisagreementGroup, group) for group in groups]

    def clear_shadow(self) -> None:
        """Forgets what robots' own programs have chosen, and starts the score afresh."""
        self.request("DELETE", "/api/shadow")

    def pause(self, robot: str | None = None) -> None:
        """Pauses the fleet, or one robot."""
        self.request("PUT", "/api/pause", given(paused=True, robot=robot))

    def resume(self, robot: str | None = None) -> None:
        """Ends a pause."""
        self.request("PUT", "/api/pause", given(paused=False, robot=robot))

    def close_calls(self, *, guess: bool, role: str | None = None) -> int:
        """Lets unsure robots act on their best guess, or not. Returns the revision of that."""
        return int(
            self.request("PUT", "/api/close-calls", given(role=role, guess=guess))["revision"]
        )

    def retire(self, robot: str) -> None:
        """Takes a robot that is gone for good out of the fleet and its team."""
        self.request("DELETE", _robot_path(robot))

    def guide(
        self,
        robot: str,
        action: str,
        *,
        teach: bool = True,
        for_ms: int | None = None,
        then_wait_ms: int | None = None,
        renew: bool | None = None,
    ) -> str | None:
        """Has a robot do `action`, and returns the id of the drive that this teaches in, if any.

        Unless the robot learns from rewards, a guide lapses within half a second. So call this
        again about ten times a second for as long as it is to go on. With `then_wait_ms`, the robot
        waits that long for another guide once this one lapses. `renew` only prolongs one in force.
        """
        body = given(
            action=plain(action, "`action`"),
            teach=teach,
            for_ms=for_ms,
            then_wait_ms=then_wait_ms,
            renew=renew,
        )
        drive: str | None = self.request("PUT", f"{_robot_path(robot)}/guide", body).get("import")
        return drive

    def demonstrate(self, robot: str) -> str:
        """Lets a robot learn from what its own program `did`, and returns the showing's id."""
        return str(self._demonstration(robot, on=True))

    def end_demonstration(self, robot: str) -> str | None:
        """Ends a robot's demonstration, and returns its id, unless it had none."""
        return self._demonstration(robot, on=False)

    def _demonstration(self, robot: str, *, on: bool) -> str | None:
        path = f"{_robot_path(robot)}/demonstration"
        id: str | None = self.request("PUT", path, {"on": on})["import"]
        return id

    def showings(self, *, robot: str | None = None, limit: int | None = None) -> list[Showing]:
        """The demonstrations that are on, and then the latest others and drives."""
        listed = self.request("GET", "/api/showings", robot=robot, limit=limit)["showings"]
        return [read(Showing, {**row, "id": row["import"]}) for row in listed]

    def undo_import(self, id: str) -> int:
        """Undoes an import, a drive or a demonstration, and returns how many lessons that was."""
        return int(self.request("POST", "/api/undo", {"import": id})["undone"])

    def missing(self) -> list[Missing]:
        """What connected agents hold and the hub lacks, the largest stretch first."""
        return [read(Missing, gap) for gap in self.status()["missing"]]

    def take_back(self, missing: str) -> Any:
        """Adds the missing entries with this id to the hub's log. Only the owner may."""
        return self._choose(missing, "take_back")

    def discard(self, missing: str) -> Any:
        """Has the fleet go on without the missing entries with this id. Only the owner may."""
        return self._choose(missing, "discard")

    def _choose(self, missing: str, choice: str) -> Any:
        return self.request("POST", f"/api/missing/{quote(missing, safe='')}", {"choice": choice})

    def stage(self, role: str, stage: Literal["imitate", "practise", "perform"]) -> None:
        """Sets the stage of a role that learns from rewards."""
        self.request("PUT", "/api/stage", {"role": role, "stage": stage})

    def import_lessons(
        self,
        file: bytes,
        *,
        role: str | None = None,
        dry_run: bool = False,
        action: str | list[str | int] | None = None,
        ignore: str | list[str | int] | None = None,
    ) -> Any:
        """Imports the content of a lesson file or a log, all or nothing.

        `action` gives the columns that name a log's action, and `ignore` those to leave out.
        """
        dry = "true" if dry_run else None
        query = {"role": role, "dry_run": dry, "action": action, "ignore": ignore}
        return json.loads(self._send("POST", "/api/imports", file, query=query))

    def export_lessons(
        self, format: Literal["csv", "jsonl"] = "csv", *, role: str | None = None
    ) -> bytes:
        """The live lessons, as the content of a file. Only JSON Lines has rules and pictures."""
        return self._send("GET", "/api/export", query={"format": format, "role": role})

    def _send(
        self,
        method: str,
        path: str,
        body: bytes | None = None,
        kind: str = "application/octet-stream",
        query: Mapping[str, object] | None = None,
    ) -> bytes:
        text = urlencode(given(**query or {}), doseq=True)
        return self._http.send(method, f"{path}?{text}" if text else path, body, kind)


def _lesson_path(id: str) -> str:
    return f"/api/lessons/{quote(id, safe='')}"


def _robot_path(robot: str) -> str:
    return f"/api/robots/{quote(robot, safe='')}"


def _or_env(value: str | None, name: str, variable: str) -> str:
    value = os.environ.get(variable) if value is None else value
    if value is None:
        raise ValueError(f"give `{name}`, or set {variable}")
    return value
