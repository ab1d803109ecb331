"""What a dispatch has changed since its base commit."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial

from unity_core import git
from unity_core.errors import UnityError
from unity_dispatch import byproducts, records
from unity_dispatch.excerpts import Excerpts
from unity_dispatch.parts import Commit, Diffstat, Work, Worktree
from unity_dispatch.records import DispatchRecord
from unity_dispatch.review import index
from unity_dispatch.views import Diff

MAX_COMMITS = 50
MAX_SUBJECT_CHARACTERS = 200
MAX_PATCH_BYTES = 8 * 1024 * 1024
# On a host, the commits that the caller pushed there for the session to merge.
TARGETS = "refs/unity/targets"
# The same text whatever the user has configured, and no program of theirs is run for it.
_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "--find-renames")
_PREFIXES = ("--src-prefix=a/", "--dst-prefix=b/")


def commit_at(folder: str, revision: str) -> str | None:
    return (git.run(folder, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}") or "").strip() or None


def is_ancestor(folder: str, earlier: str, later: str) -> bool:
    return git.call(folder, "merge-base", "--is-ancestor", earlier, later).returncode == 0


def starting_point(folder: str) -> str | None:
    """HEAD; the empty tree in a repository with no commit; None outside git."""
    if not git.checkout_root(folder):
        return None
    return commit_at(folder, "HEAD") or (git.run(folder, "hash-object", "-t", "tree", "--stdin") or "").strip() or None


@dataclass(frozen=True)
class Changes:
    """A dispatch's work, as git is asked about it."""

    checkout: str
    base: str
    head: str | None
    branch: str | None
    env: dict[str, str] | None  # None if no checkout has its files, so that only its commits count.

    def arguments(self, *options: str) -> list[str]:
        ends = [self.base] if self.env else [self.base, str(self.head)]
        return [*_DIFF, *options, *ends, "--"]

    def diff(self, *options: str) -> str:
        return git.output(self.checkout, *self.arguments(*options), env=self.env)

    def uncommitted(self) -> list[str]:
        if not self.env:
            return []
        since = self.head or self.base
        return git.output(self.checkout, *_DIFF, "--name-only", "-z", since, "--", env=self.env).split("\0")[:-1]


def _stored_base(record: DispatchRecord, checkout: str) -> str:
    if record.base:
        return record.base
    if made := record.worktree:  # Its record may be from before bases were kept. The branch's log knows.
        positions = (git.run(checkout, "log", "-g", "--format=%H", f"refs/heads/{made['branch']}", "--") or "").split()
        if positions:
            return positions[-1]
    raise UnityError(
        f"No base commit was recorded for {record.name}, so its work cannot be told from what was there.",
        fix=f"Look with git in {record.cwd}",
    )


def _base(record: DispatchRecord, checkout: str, head: str | None) -> str:
    """A session that has caught up with the user's branch has not made the commits that it got from there."""
    base = _stored_base(record, checkout)
    if not record.worktree or not head or head == base:
        return base
    theirs = [commit_at(record.worktree["origin"], "HEAD"), commit_at(record.worktree["main"], "HEAD")]
    theirs += git.output(checkout, "for-each-ref", "--format=%(objectname)", f"{TARGETS}/{record.name}").split()
    shared = (git.run(checkout, "merge-base", head, *filter(None, theirs)) or "").strip()
    has_landed = shared == head and not record.active
    if shared in ("", base) or has_landed or is_ancestor(checkout, shared, base):
        return base
    return shared


@contextmanager
def changes(record: DispatchRecord) -> Iterator[Changes]:
    made = record.worktree
    if made and (made.get("needs_files") or not os.path.exists(os.path.join(made["path"], ".git"))):
        yield _on_its_branch(record, made)
        return
    checkout = made["path"] if made else os.path.isdir(record.cwd) and git.checkout_root(record.cwd)
    if not checkout:
        raise UnityError(f"{record.name} works in {record.cwd}, where there is no git repository.")
    head = commit_at(checkout, "HEAD")
    base = _base(record, checkout, head)
    if not made and (left := _left_behind(record, checkout)):
        yield Changes(checkout, base, left["head"], left["branch"], None)
        return
    # What a command of the user's left, or what they had not committed, is not the session's work.
    if made:
        is_others, may_have_edits = byproducts.Leftovers.of(made).has, bool(made.get("from_setup"))
    else:
        is_others, may_have_edits = partial(byproducts.predates, checkout, time=record.based_at), True
    with index.complete(checkout, is_others) as env:
        if head and may_have_edits:
            index.hide_edits(checkout, env, is_others)
        yield Changes(checkout, base, head, git.branch(checkout), env)


def _on_its_branch(record: DispatchRecord, made: Worktree) -> Changes:
    branch = (record.work and record.work["branch"]) or made["branch"]
    if not (head := commit_at(made["main"], f"refs/heads/{branch}")):
        raise UnityError(f"The worktree of {record.name} is gone, and so is its branch {branch}.")
    return Changes(made["main"], _base(record, made["main"], head), head, branch, None)


def _left_behind(record: DispatchRecord, checkout: str) -> Work | None:
    """Its commits, if the checkout that it shared has since gone to a branch without them."""
    done = record.work
    if not done or not done["commit_count"] or not commit_at(checkout, done["head"]):
        return None
    has_switched = git.branch(checkout) != done["branch"]
    return done if has_switched and not is_ancestor(checkout, done["head"], "HEAD") else None


def _diffstat(numstat: str) -> Diffstat:
    total = Diffstat(files=0, insertions=0, deletions=0)
    for line in numstat.split("\n")[:-1]:
        added, removed, _ = line.split("\t", 2)
        total["files"] += 1
        if added != "-":  # A binary file has no lines.
            total["insertions"] += int(added)
            total["deletions"] += int(removed)
    return total


def _commits(found: Changes) -> list[str]:
    """Each one's id and subject, newest first."""
    if not found.head:
        return []
    log = git.output(found.checkout, "rev-list", "--pretty=oneline", "--topo-order", found.head, f"^{found.base}", "--")
    return log.split("\n")[:-1]


def _commit(line: str, excerpts: Excerpts) -> Commit:
    commit, _, subject = line.partition(" ")
    return Commit(id=commit, subject=excerpts.start(subject, MAX_SUBJECT_CHARACTERS))


def summarise(record: DispatchRecord) -> Work | None:
    """None where git cannot tell, which must not keep a run from settling."""
    with suppress(UnityError, OSError), changes(record) as found:
        commits, excerpts = _commits(found), Excerpts(record.cwd)
        return Work(
            base=found.base,
            head=found.head or found.base,
            branch=found.branch,
            commits=[_commit(line, excerpts) for line in commits[:MAX_COMMITS]],
            commit_count=len(commits),
            diffstat=_diffstat(found.diff("--numstat")),
            uncommitted=bool(found.uncommitted()),
        )
    return None


def _patch(found: Changes) -> bytes:
    """One byte more than the limit, at most."""
    command = git.command(found.checkout, *found.arguments(*_PREFIXES))
    environment = git.environment() | (found.env or {})
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment) as process:
        assert process.stdout
        patch = process.stdout.read(MAX_PATCH_BYTES + 1)
        if len(patch) > MAX_PATCH_BYTES:
            process.kill()
        elif process.wait():
            raise UnityError(f"git diff failed in {found.checkout}.", fix="If files were changing, try again.")
    return patch


def diff(name: str, stat_only: bool) -> Diff:
    with changes(records.load(name)) as found:
        stat = found.diff("--stat=120", "--summary")
        patch = b"" if stat_only else _patch(found)
    if truncated := len(patch) > MAX_PATCH_BYTES:
        patch = patch[: patch.rfind(b"\n", 0, MAX_PATCH_BYTES) + 1]
    return Diff(base=found.base, folder=found.checkout, stat=stat, patch=os.fsdecode(patch), truncated=truncated)
