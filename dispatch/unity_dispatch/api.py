"""The one door for commands and the board. Each function works here, or with `host` on an ssh host.

Modules load late, to keep `list` quick.
"""

from __future__ import annotations

import importlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from unity_core import git
from unity_core.errors import UnityError
from unity_core.files import parse_object
from unity_core.project import find_project
from unity_dispatch.parts import Merged, Notification, PullRequest
from unity_dispatch.parts import RecordedCheck as RecordedCheck
from unity_dispatch.records import ACTIVE as ACTIVE
from unity_dispatch.records import check_name
from unity_dispatch.request import Request as Request
from unity_dispatch.views import Cleaning as Cleaning
from unity_dispatch.views import Conversation as Conversation
from unity_dispatch.views import Diff as Diff
from unity_dispatch.views import Landing as Landing
from unity_dispatch.views import Message as Message
from unity_dispatch.views import Peeked as Peeked
from unity_dispatch.views import Proposed as Proposed
from unity_dispatch.views import Started as Started
from unity_dispatch.views import View as View
from unity_dispatch.views import Waited as Waited

if TYPE_CHECKING:
    from unity_dispatch.follow import WaitAnswer
    from unity_dispatch.forge.proposal import Proposal
    from unity_dispatch.review.offer import Offer

LANDED = ("merged", "already-merged")
# Each operation, and the module that has a function of its name. Arguments and results are JSON-ready.
_OPERATIONS = {
    "start": "start",
    "list_all": "follow",
    "conversation": "follow",
    "peek": "follow",
    "wait": "follow",
    "mark_heard": "follow",
    "stop": "control",
    "clean": "control",
    "notify": "control",
    "reopen": "attaching",
    "attach_command": "attaching",
    "diff": "review.work",
    "offer": "review.offer",
    "mark_merged": "review.offer",
    "proposal": "forge.proposal",
    "mark_proposed": "forge.proposal",
}

AnyView = TypeVar("AnyView", bound=View)


def _call(host: str | None, operation: str, **arguments: object) -> Any:
    if host is None:
        return getattr(importlib.import_module(f"unity_dispatch.{_OPERATIONS[operation]}"), operation)(**arguments)
    from unity_dispatch import ssh

    return ssh.call(host, operation, arguments)


def _from_here(host: str | None, view: AnyView) -> AnyView:
    if host is not None:
        from unity_dispatch import ssh

        ssh.localise(host, view)
    return view


def _webhook_for(host: str | None) -> dict[str, str] | None:
    from unity_dispatch import webhook

    found = webhook.configured() if host else None
    return vars(found) if found else None


def _project_at(folder: str) -> str | None:
    project = find_project(folder)
    return project.root if project.installed or git.checkout_root(project.root) else None


def _ignore(_news: object) -> None:
    pass


def new_name() -> str:
    return f"task-{os.urandom(3).hex()}"


def start(request: Request, host: str | None = None) -> Started:
    request = replace(request, caller_project=_project_at(request.caller_cwd))
    started: Started = _call(host, "start", request=vars(request), callers_webhook=_webhook_for(host))
    return _from_here(host, started)


def feedback(name: str, text: str, folder: str, host: str | None = None) -> Started:
    """A follow-up from a caller in `folder`, with the permissions of the last run."""
    return start(Request(text, name, folder, keep_options=True), host)


def list_dispatches(host: str | None = None, *, look_only: bool = False) -> list[View]:
    """By group, and newest first. With `look_only`, a run whose runner is gone is shown as ended but not settled."""
    return [_from_here(host, view) for view in _call(host, "list_all", look_only=look_only)]


def conversation(name: str, limit: int, host: str | None = None) -> Conversation:
    """This settles nothing."""
    found: Conversation = _call(host, "conversation", name=name, limit=limit)
    return found


def peek(name: str, limit: int = 10, host: str | None = None) -> Peeked:
    """The dispatch, with its latest messages, oldest first."""
    peeked: Peeked = _call(host, "peek", name=name, limit=limit)
    return _from_here(host, peeked)


def wait(names: list[str], seconds: float, caller: str, for_all: bool, host: str | None = None) -> Waited:
    answer: WaitAnswer = _call(host, "wait", names=names, seconds=seconds, caller=caller, for_all=for_all)
    if answer["unheard"]:
        with suppress(UnityError):  # To hear an outcome twice is better than to lose it.
            _call(host, "mark_heard", run_folders=answer["unheard"])
    for view in answer["waited"]["settled"] + answer["waited"]["running"]:
        _from_here(host, view)
    return answer["waited"]


def stop(name: str, host: str | None = None) -> View:
    view: View = _call(host, "stop", name=name)
    return _from_here(host, view)


def clean(names: list[str] | None, host: str | None = None) -> Cleaning:
    result: Cleaning = _call(host, "clean", names=names)
    return result


def notify(name: str, host: str | None = None) -> Notification:
    result: Notification = _call(host, "notify", name=name, callers_webhook=_webhook_for(host))
    return result


def diff(name: str, host: str | None = None, *, stat_only: bool = False) -> Diff:
    """The work since its base, uncommitted changes included."""
    result: Diff = _call(host, "diff", name=name, stat_only=stat_only)
    return result


def offered(name: str, host: str | None = None, *, to_merge_in: str | None = None) -> Offer:
    """What a merge or a pull request would take now. Raises if it cannot be merged in that checkout."""
    from unity_dispatch.review.offer import require_own_repository

    offer: Offer = _call(host, "offer", name=name)
    if to_merge_in and not host:
        require_own_repository(offer, to_merge_in)
    return offer


def commits_left(checkout: str, base: str, head: str, tip: str) -> int:
    """How many of a dispatch's commits `tip` lacks. One that was rebased or squashed onto it counts as there."""
    from unity_dispatch.review import landed

    return landed.commits_left(checkout, base, head, tip)


def _require_as_confirmed(offer: Offer, head: str | None) -> None:
    if head is not None and offer["head"] != head:
        raise UnityError(f"The commits of {offer['name']} have changed since you looked.", state="Nothing was changed.")


def merge(
    names: list[str],
    folder: str,
    host: str | None = None,
    *,
    squash: bool = False,
    verify: str | None = None,
    into: str | None = None,
    head: str | None = None,
    progress: Callable[[str], object] = _ignore,
    landed: Callable[[Landing], object] = _ignore,
) -> list[Landing]:
    """Land each on the branch that `folder` is on. One that cannot land does not hold up the others.

    `into` and `head` are the branch and the commit that the user confirmed. If either has changed, nothing is merged.
    """
    from unity_dispatch.review.merge import Options, onto

    landings = []
    with onto(folder, Options(host, squash, verify, progress)) as merger:
        if into not in (None, merger.target):
            raise UnityError(f"Your checkout is now on {merger.target}, not on {into}.", state="Nothing was merged.")
        offers = [offered(name, host) for name in dict.fromkeys(names)]
        for offer in offers:
            _require_as_confirmed(offer, head)
            merger.check_belongs(offer)
        for offer in offers:
            landing = merger.land(offer)
            landings.append(landing)
            if commit := landing["commit"]:
                merged = Merged(into=landing["into"], commit=commit, head=offer["head"])
                with suppress(UnityError):  # The work has landed, whether or not its record can say so.
                    _call(host, "mark_merged", run_folder=offer["run_folder"], merged=merged, base=offer["base"])
            landed(landing)
    return landings


def pull_request(
    name: str,
    folder: str,
    host: str | None = None,
    *,
    base: str | None = None,
    draft: bool = False,
    head: str | None = None,
) -> Proposed:
    """Push a settled dispatch's work, and open a pull request or update the open one. `folder` is the caller's."""
    from unity_dispatch.forge.publish import publish

    try:
        proposal: Proposal = _call(host, "proposal", name=name)
        _require_as_confirmed(proposal["offer"], head)
        proposed = publish(proposal, folder, host, base, draft)
    except UnityError as error:
        raise UnityError(error.problem, state=error.state or "Nothing was changed.", fix=error.fix) from None
    kept = PullRequest(url=proposed["url"], base=proposed["base"], head=proposed["head"])
    with suppress(UnityError):  # It is open, whether or not its record can say so.
        _call(host, "mark_proposed", run_folder=proposal["offer"]["run_folder"], pull_request=kept)
    return proposed


def resume(name: str, host: str | None = None) -> None:
    """Open a settled dispatch's conversation in a terminal of its own."""
    _call(host, "reopen", name=check_name(name))


def terminal_command(name: str, host: str | None = None) -> list[str]:
    """A command that attaches its terminal to the open session. This starts nothing."""
    command: list[str] = _call(host, "attach_command", name=check_name(name))
    if host is None:
        return command
    from unity_dispatch import ssh

    return ssh.attach_command(host, name)


def serve(message: bytes) -> str:
    """The far end of `ssh.call`."""
    from unity_dispatch.ssh import ANSWER_MARK, PROTOCOL

    try:
        call = parse_object(message, "The request")
        if call.get("protocol") != PROTOCOL or call.get("operation") not in _OPERATIONS:
            raise UnityError("Unity is of another version there.", fix="Run `unity upgrade` on both machines.")
        answer = {"result": _call(None, call["operation"], **call["arguments"])}
    except UnityError as error:
        answer = {"error": {"problem": error.problem, "state": error.state, "fix": error.fix}}
    except OSError as error:
        answer = {"error": {"problem": str(error), "state": "", "fix": ""}}
    return ANSWER_MARK + json.dumps(answer)
