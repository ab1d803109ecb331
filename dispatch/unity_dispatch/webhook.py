"""Telling OpenClaw that a run has settled."""

import ipaddress
import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from unity_core import files, secrets
from unity_core.errors import UnityError
from unity_core.project import find_project
from unity_core.system import folders
from unity_dispatch import records, views
from unity_dispatch.parts import Notification
from unity_dispatch.records import THIS_MACHINE, DispatchRecord

VARIABLES = {key: f"UNITY_NOTIFY_{key.upper()}" for key in ("url", "token", "channel", "to")}
# The waits double from 2 s and add up to about a minute, well inside the five in which OpenClaw replays a key.
RETRIES = 6
QUICK_RETRIES = 1
# OpenClaw may take 15 s to admit a request.
ANSWER_SECONDS = 20
_HANDOVER = "webhook.json"
_COMMITS_SENT = 20


@dataclass
class Webhook:
    url: str
    token: str
    channel: str
    to: str
    # Where these settings were read, and so the only machine on which a loopback address means the gateway.
    machine: str

    def problem_here(self) -> str | None:
        host = urlsplit(self.url).hostname or ""
        try:
            loopback = (address := ipaddress.ip_address(host)).is_loopback or address.is_unspecified
        except ValueError:
            loopback = host == "localhost"
        if loopback and self.machine != THIS_MACHINE:
            return f"{self.url} is on the loopback of {self.machine}, which {THIS_MACHINE} cannot reach."
        return None


def settings_file() -> str:
    return folders.config("notify.json")


def configured() -> Webhook | None:
    """Each setting comes from its variable, or else from the user's file."""
    saved = {key.strip().lower(): value for key, value in files.read_object(settings_file()).items()}
    if unknown := saved.keys() - VARIABLES:
        raise UnityError(f"{settings_file()} has the key {min(unknown)!r}, but takes only {', '.join(VARIABLES)}.")
    url, token, channel, to = (
        str(os.environ.get(variable) or saved.get(key) or "").strip() for key, variable in VARIABLES.items()
    )
    # An exported token is kept from a dispatched session, which may still start dispatches of its own.
    if not url or (not token and records.RUN_VARIABLE in os.environ):
        return None
    for key, problem, found in (
        ("url", "must be an http or https address with no password or query", not _is_plain_address(url)),
        ("token", "is missing", not token),
        ("token", "holds a character that a header cannot carry", not re.fullmatch("[ -~]*", token)),
        ("to", "is missing, and OpenClaw refuses a channel without a recipient", channel and not to),
    ):
        if found:
            raise UnityError(
                f'The webhook\'s "{key}" {problem}.',
                fix=f'Set {VARIABLES[key]}, or "{key}" in {settings_file()}',
            )
    if not (url := url.rstrip("/")).endswith("/agent"):
        url += "/agent" if url.endswith("/hooks") else "/hooks/agent"
    return Webhook(url, token, channel, to, THIS_MACHINE)


def chosen(callers: dict[str, str] | None) -> Webhook | None:
    """This machine's own webhook, or else the one that a caller on another machine sent along."""
    return configured() or (Webhook(**callers) if callers else None)


def _is_plain_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and not {*"@?#"} & {*url}
    except ValueError:
        return False


def hand_over(record: DispatchRecord, webhook: Webhook) -> None:
    """A file, since a session can read its parents' environment, and anyone their command lines."""
    records.write_private(record.path(_HANDOVER), files.dump_json(vars(webhook)))


def take_over(record: DispatchRecord) -> Webhook | None:
    settings = files.read_state(record.path(_HANDOVER))
    files.remove(record.path(_HANDOVER))
    return Webhook(**settings) if settings else None


def _message(record: DispatchRecord) -> str:
    """Only what stays the same once the run has settled: a key is replayed for an unchanged body alone."""
    lines = [
        f'Unity dispatch "{record.name}" {record.status}.',
        f"Machine: {record.machine}",
        f"Folder: {record.cwd}",
        f"Run: {record.run}",
        *views.work_lines(views.view(record), _COMMITS_SENT),
        "",
        record.summary,
    ]
    return secrets.mask("\n".join(lines), find_project(record.cwd))


def _body(record: DispatchRecord, webhook: Webhook) -> bytes:
    body = {
        "message": _message(record).replace(webhook.token, secrets.MASK),
        "name": "Unity",
        "agentId": record.agent,
        "sessionKey": f"hook:unity:{record.name}",
        "sessionMode": "persistent",
    }
    recipient = {key: value for key, value in (("channel", webhook.channel), ("to", webhook.to)) if value}
    return json.dumps(body | recipient, ensure_ascii=False).encode("utf-8", "replace")


def _post(record: DispatchRecord, webhook: Webhook, retries: int) -> tuple[bool, str]:
    import urllib3  # Only whoever settles a run needs it.

    retry = urllib3.Retry(
        total=retries,
        backoff_factor=1,
        retry_after_max=10 * retries,
        status_forcelist=(408, 409, 429, 500, 502, 503, 504),
        allowed_methods=None,
        raise_on_status=False,
    )
    headers = {
        "Authorization": f"Bearer {webhook.token}",
        "Content-Type": "application/json",
        "Idempotency-Key": f"unity:{record.name}:{record.run}",
    }
    try:
        answer = urllib3.request(
            "POST",
            webhook.url,
            body=_body(record, webhook),
            headers=headers,
            retries=retry,
            redirect=False,
            timeout=urllib3.Timeout(connect=3, read=ANSWER_SECONDS),
        )
    except urllib3.exceptions.HTTPError as error:
        return False, f"No answer from {webhook.url}: {getattr(error, 'reason', error)}"
    text = answer.data.decode("utf-8", "replace").replace(webhook.token, "[token]")
    return 200 <= answer.status < 300, f"HTTP {answer.status} {text[:500].strip()}"


def deliver(record: DispatchRecord, webhook: Webhook | None, retries: int = RETRIES) -> Notification:
    """Post the outcome, and record the answer."""
    if not webhook:
        sent, answer = False, "No webhook was configured where the end of this run was noticed."
    elif problem := webhook.problem_here():
        sent, answer = False, problem
    else:
        sent, answer = _post(record, webhook, retries)
    return record_answer(record, sent, answer)


def is_pending(record: DispatchRecord) -> bool:
    return record.notification is not None and record.notification["state"] == "pending"


def record_answer(record: DispatchRecord, sent: bool, answer: str) -> Notification:
    notification = Notification(state="sent" if sent else "failed", answer=answer)
    with suppress(records.Cleaned), records.editing(record.run_folder) as current:
        current.notification = notification
    return notification
