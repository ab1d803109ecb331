"""The parts of a record. They are stored, sent over ssh and printed as JSON, so they are typed dictionaries."""

from typing import NotRequired, TypedDict


class Report(TypedDict):
    """A session's own word on its work."""

    outcome: str
    summary: str


class Notification(TypedDict):
    state: str  # pending, sent or failed
    answer: str


class Worktree(TypedDict):
    path: str
    branch: str
    origin: str  # The checkout that it was made from.
    main: str
    start: NotRequired[str]  # The commit that its branch was made at.
    base_ref: NotRequired[str]  # What `--base` said.
    base_branch: NotRequired[str]  # The branch that it was made from, without a remote's name.
    needs_files: NotRequired[bool]
    needs_setup: NotRequired[bool]
    # The uncommitted paths that the set-up command and the check left, each with the time of its last change.
    from_setup: NotRequired[dict[str, int]]
    from_check: NotRequired[dict[str, int]]


class Commit(TypedDict):
    id: str
    subject: str


class Diffstat(TypedDict):
    files: int
    insertions: int
    deletions: int


class Work(TypedDict):
    """What had changed since the base when the run settled."""

    base: str
    head: str
    branch: str | None
    commits: list[Commit]  # The newest few.
    commit_count: int
    diffstat: Diffstat
    uncommitted: bool


class RecordedCheck(TypedDict):
    command: str
    passed: bool
    outcome: str  # Completes "The check ".
    exit_code: int | None
    seconds: float
    tail: str
    attempt: int


class Merged(TypedDict):
    into: str
    commit: str  # Where that branch then was.
    head: str  # The last of the dispatch's commits that it took.


class PullRequest(TypedDict):
    url: str
    base: str  # The branch that it is to be merged into.
    head: str  # The last commit that was pushed to it.
