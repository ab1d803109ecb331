"""What commands and the board call. Each function takes and gives JSON-ready data, here or on an ssh host."""

from __future__ import annotations

import importlib
import json
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from unity_core.errors import UnityError

if TYPE_CHECKING:
    from unity_dispatch.request import Request

View = dict[str, Any]

# Each operation, and the module that has a function of its name. Modules load late, to keep `list` quick.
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
}


def _call(host: str | None, operation: str, **arguments: Any) -> Any:
    if host is None:
        return getattr(importlib.import_module(f"unity_dispatch.{_OPERATIONS[operation]}"), operation)(**arguments)
    from unity_dispatch import ssh

    return ssh.call(host, operation, arguments)


def _from_here(host: str | None, view: View) -> View:
    if host is None:
        return view
    from unity_dispatch import ssh

    return ssh.as_seen_from_here(host, view)


def _webhook_for(host: str | None) -> dict[str, str] | None:
    from unity_dispatch import webhook

    return vars(found) if host and (found := webhook.configured()) else None


def start(request: Request, host: str | None = None) -> View:
    return _from_here(host, _call(host, "start", request=vars(request), callers_webhook=_webhook_for(host)))


def list_dispatches(host: str | None = None, *, look_only: bool = False) -> list[View]:
    """By group, and newest first. With `look_only`, a run whose runner is gone is shown as ended but not settled."""
    return [_from_here(host, view) for view in _call(host, "list_all", look_only=look_only)]


def conversation(name: str, limit: int, host: str | None = None) -> dict[str, Any]:
    """The `spec` and the latest `messages`. This settles nothing."""
    return dict(_call(host, "conversation", name=name, limit=limit))


def peek(name: str, limit: int = 10, host: str | None = None) -> View:
    """The dispatch, with its latest `messages`, oldest first."""
    return _from_here(host, _call(host, "peek", name=name, limit=limit))


def wait(names: list[str], seconds: float, caller: str, for_all: bool, host: str | None = None) -> dict[str, Any]:
    result = _call(host, "wait", names=names, seconds=seconds, caller=caller, for_all=for_all)
    if result["unheard"]:
        with suppress(UnityError):  # To hear an outcome twice is better than to lose it.
            _call(host, "mark_heard", run_folders=result["unheard"])
    views = {key: [_from_here(host, view) for view in result[key]] for key in ("settled", "running")}
    return views | {"timeout": result["timeout"]}


def stop(name: str, host: str | None = None) -> View:
    return _from_here(host, _call(host, "stop", name=name))


def clean(names: list[str] | None, host: str | None = None) -> dict[str, list[dict[str, Any]]]:
    return dict(_call(host, "clean", names=names))


def notify(name: str, host: str | None = None) -> dict[str, str]:
    return dict(_call(host, "notify", name=name, callers_webhook=_webhook_for(host)))


def serve(message: bytes) -> str:
    """The far end of `ssh.call`."""
    from unity_core.files import parse_object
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
