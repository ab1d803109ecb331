"""A request as the page shows it. Nothing is masked or cut: the user must see all that they allow."""

import json
from dataclasses import dataclass

from unity_board.requests import Request
from unity_board.sessions import SessionRow, address
from unity_core.project import find_project
from unity_core.secrets import MASK
from unity_core.wording import printable
from unity_safety import guard_log

RECENT_STOPS = 5


@dataclass
class Option:
    label: str
    description: str


@dataclass
class Question:
    text: str
    options: list[Option]
    takes_many: bool


@dataclass
class ShownRequest:
    id: str
    key: str  # Of its session, as are the next two.
    address: str
    name: str
    tool: str
    cwd: str
    subagent: str
    is_held: bool
    why: str  # What the guard or a LAW has against it.
    fields: dict[str, str]
    questions: list[Question]


def shown(request: Request, entry: SessionRow) -> ShownRequest:
    asked = questions(request)
    return ShownRequest(
        id=request.id,
        key=entry.key,
        address=address(entry.key, "terminal" if entry.terminal else ""),
        name=entry.name,
        tool=request.tool,
        cwd=request.cwd,
        subagent=request.subagent and (request.subagent_kind or "unnamed"),
        is_held=request.is_held,
        why=_guards_reason(request),
        fields={} if asked else {name: _visible(value) for name, value in request.input.items()},
        questions=asked,
    )


def questions(request: Request) -> list[Question]:
    if not request.is_question:
        return []
    try:
        return [
            Question(
                str(each["question"]),
                [Option(str(one["label"]), str(one.get("description") or "")) for one in each.get("options") or []],
                bool(each.get("multiSelect")),
            )
            for each in request.input["questions"]
        ]
    except (KeyError, TypeError, AttributeError):
        return []


def _visible(value: object) -> str:
    """Characters that hide or reorder text are spelled out."""
    text = value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)
    return "\n".join("\t".join(map(printable, line.split("\t"))) for line in text.split("\n"))


def _guards_reason(request: Request) -> str:
    """The client shows this in its own dialog, but does not pass it to the hook."""
    subject = str(request.input.get("command") or request.input.get("file_path") or "")
    for stop in reversed(guard_log.read(find_project(request.session.cwd), RECENT_STOPS)):
        is_this_call = (stop.session, stop.tool, stop.verdict) == (request.session.id, request.tool, "ask")
        if is_this_call and subject.startswith(stop.command.partition(MASK)[0]):
            return stop.reason
    return ""
