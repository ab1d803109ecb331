"""Merging a dispatch's work, or opening a pull request for it."""

import threading

from unity_board.actions.fields import Fields, named_dispatch
from unity_board.board import Board
from unity_board.jobs import Job, JobResult
from unity_core import git
from unity_core.errors import UnityError
from unity_dispatch import api

# A repository takes one merge at a time, so a second click waits its turn.
_MERGING = threading.Lock()


def _offered(board: Board, fields: Fields, *, to_merge_in: str | None = None) -> Fields:
    offer = api.offered(*named_dispatch(board, fields["session"]), to_merge_in=to_merge_in)
    return {"head": offer["head"], "preview": f"{offer['branch'] or offer['name']}, up to commit {offer['head'][:8]}"}


def preview_merge(board: Board, fields: Fields) -> Fields:
    if not (branch := git.branch(board.project.work_root)):
        raise UnityError(f"{board.project.work_root} is not on a branch.", fix="Switch to the branch to merge into.")
    checkout = git.checkout_root(board.project.work_root)
    return _offered(board, fields, to_merge_in=checkout) | {"into": branch, "confirm": "Merge"}


def preview_pull_request(board: Board, fields: Fields) -> Fields:
    return _offered(board, fields) | {"confirm": "Push and update it" if fields["url"] else "Push and open it"}


def merge(board: Board, fields: Fields, job: Job) -> JobResult:
    name, host = named_dispatch(board, fields["session"])
    with _MERGING:
        (landing,) = api.merge(
            [name],
            board.project.work_root,
            host,
            squash=bool(fields["squash"]),
            into=fields["into"],
            head=fields["head"],
            progress=job.report,
        )
    if landing["outcome"] == "merged":
        checks = [f"Passed: {command}" for command in landing["checked"]] or ["No check was run."]
        return JobResult("\n".join([f"Merged {name} into {landing['into']}.", *checks, *landing["notes"]]))
    if landing["outcome"] in api.LANDED:
        return JobResult(f"Nothing to merge: {landing['into']} has all that {name} has committed.")
    refusal = f"{landing['detail']}\nNothing was changed."
    if host and landing["follow_up"]:  # That host must first be sent the branch, which this command does.
        return JobResult(
            f"{refusal}\nAsk its session to fix that, then merge again:\n  {landing['follow_up']}", ok=False
        )
    return JobResult(refusal, ok=False, feedback=landing["task"])


def pull_request(board: Board, fields: Fields, job: Job) -> JobResult:
    name, host = named_dispatch(board, fields["session"])
    base, draft = fields["base"].strip() or None, bool(fields["draft"])
    proposed = api.pull_request(name, board.project.work_root, host, base=base, draft=draft, head=fields["head"])
    words = f"The pull request of {name} into {proposed['base']} is {proposed['outcome']}: {proposed['url']}"
    return JobResult("\n".join([words, *proposed["notes"]]))
