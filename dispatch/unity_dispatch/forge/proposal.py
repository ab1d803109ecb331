"""A dispatch's side of a pull request, which may be on another machine: its commits, and the words about them."""

import re
from typing import TypedDict

from unity_core import files, git
from unity_core.errors import UnityError
from unity_core.project import find_project
from unity_core.secrets import Masker
from unity_core.wording import clip, on_one_line
from unity_dispatch import records, views
from unity_dispatch.parts import PullRequest
from unity_dispatch.records import DispatchRecord
from unity_dispatch.review.offer import Offer, offer
from unity_workflow.laws import obey

MAX_TITLE = 200
# In bytes. Together, and in base64, they must fit into one push option, which holds 64 KB.
MAX_TASK, MAX_SUMMARY, MAX_CHECK = 12_000, 20_000, 6_000
_OPENING, _CLOSING = "<!-- dispatch -->", "<!-- /dispatch -->"


class Proposal(TypedDict):
    offer: Offer
    title: str
    body: str
    base_branch: str  # That the work began from; empty if that is not known.
    earlier: PullRequest | None


def proposal(name: str) -> Proposal:
    offered, record = offer(name), records.load(name)
    if offered["uncommitted"] and record.worktree:
        raise UnityError(
            f"{name} has uncommitted changes, which would be left out: {views.listed(offered['uncommitted'])}",
            fix=f"Commit or remove them in {offered['checkout']}, or ask its session to.",
        )
    if offered["head"] == offered["base"]:
        raise UnityError(f"{name} has made no commit.")
    project = find_project(record.project or offered["main"], record.cwd)
    mask = Masker(project).mask
    commits = ("--no-merges", "--no-show-signature", "--format=%s", offered["head"], f"^{offered['base']}", "--")
    subjects = git.output(offered["checkout"], "log", *commits).strip().split("\n")
    sections = [
        _OPENING,
        "## Task",
        _as_text(mask(files.read_text(record.task_file)), MAX_TASK),
        "## Summary",
        _as_text(obey.commit_message(project, mask(record.summary)) or "None was given.", MAX_SUMMARY),
        "## Check",
        _as_text(mask(_check(record, offered["head"])), MAX_CHECK),
        _CLOSING,
    ]
    return Proposal(
        offer=offered,
        title=clip(on_one_line(mask(subjects[-1])), MAX_TITLE) or name,
        body="\n\n".join(sections),
        base_branch=record.worktree.get("base_branch", "") if record.worktree else "",
        earlier=record.pull_request,
    )


def mark_proposed(run_folder: str, pull_request: PullRequest) -> None:
    with records.editing(run_folder) as record:
        record.pull_request = pull_request


def renewed(description: str, body: str) -> str:
    """A pull request's description with this body in place of the last one. What people wrote around that stays."""
    start, end = description.find(_OPENING), description.rfind(_CLOSING)
    if not 0 <= start < end:
        return f"{description}\n\n{body}".strip()
    return description[:start] + body + description[end + len(_CLOSING) :]


def _check(record: DispatchRecord, head: str) -> str:
    lines = ["No check was run."]
    if check := record.check:
        lines = [f"{check['command']} {check['outcome']}."]
        if record.work and record.work["head"] != head:
            lines.append("That was before the latest commits, which have not been checked.")
        if not check["passed"]:
            lines.append(check["tail"])
    if record.status != "succeeded":
        lines.insert(0, f"The run ended as {record.status}.")
    return "\n".join(lines)


def _as_text(text: str, limit: int) -> str:
    """Outside a fence, "/merge" is an order to GitLab, and "@name" calls a person."""
    data = text.replace("\r\n", "\n").replace("\0", "").strip().encode("utf-8", "replace")
    text = data[:limit].decode(errors="ignore") + ("\n[...]" if len(data) > limit else "")
    text = re.sub("`{20,}", "`" * 20, text)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
