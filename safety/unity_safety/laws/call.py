"""What a tool call would do, in one form for the file tools and the shell."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice

from unity_core import git
from unity_core.paths import is_within
from unity_core.project import Project, find_project
from unity_safety.action import Action
from unity_safety.laws.write import LEAVING, Write
from unity_shell.limits import Budget

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    from unity_safety.laws.history import MadeCommit
    from unity_shell.call import Call
    from unity_shell.effects import Effect, FileChange

    Kind = TypeVar("Kind", bound=Effect)

MAX_SAMPLED = 20


class ToolCall:
    def __init__(self, action: Action, budget: Budget) -> None:
        self.action = action
        self.project = action.project
        self.budget = budget
        self.occasions: set[str] = set()  # See `Occasion`.
        self.writes: list[Write] = []  # By the call itself.
        self.all_writes: list[Write] = []  # Also by the project's own scripts and recipes, which it starts.
        self.searches: list[FileChange] = []  # Edits of whatever a search finds in a folder.
        self.effects: list[Effect] = []
        self.programs: list[Call] = []
        self.commit: MadeCommit | None = None  # Set if the call stands for a commit that exists already.
        # What to note down if the call goes ahead.
        self.unless_refused: list[Callable[[], None]] = []

    def of(self, kind: type[Kind]) -> list[Kind]:
        return [effect for effect in self.effects if isinstance(effect, kind)]

    def add(self, write: Write) -> None:
        self.all_writes.append(write)
        if not self.is_by_own_script(write.call):
            self.writes.append(write)

    @property
    def sampled_writes(self) -> list[Write]:
        """For a check of wording, which is not worth working out an edit of a thousand files."""
        if self.commit:
            return [write for write in self.writes if write.kind not in LEAVING]
        edits = [write for write in self.writes if write.kind == "edit"]
        return [write for write in self.writes if write.kind != "edit"] + edits[:MAX_SAMPLED]

    def is_by_own_script(self, program: Call | None) -> bool:
        return bool(program and program.script and name_in(self.project, program.script))

    def would(self, verb: str) -> str:
        """How a sentence starts about what the call does."""
        return f"It {verb}s" if self.commit else f"It would {verb}"

    def branch_at(self, program: Call | None, folder: str = "") -> str | None:
        """What is checked out when that part of a command runs; None on a detached HEAD, or if it cannot be known."""
        if self.commit:
            return self.commit.history.branch
        checkout = git.checkout_root(folder or self.project.work_root)
        if program and program in self.programs:
            from unity_shell.effects import Switch  # A file tool's call needs none of the shell.

            earlier = set(self.programs[: self.programs.index(program)])
            switches = [each for each in self.of(Switch) if each.call in earlier and each.checkout]
            for switch in reversed(switches):
                if os.path.normpath(switch.checkout or "") == checkout:
                    return switch.branch
        return git.branch(checkout) if checkout else None


@cache
def seen_from(project: Project, folder: str) -> Project:
    """A call may reach into any of the project's worktrees, wherever the session is."""
    if is_within(folder, project.work_root) and project.work_root != project.root:
        return project
    return find_project(project.root, folder)


def name_in(project: Project, path: str) -> str:
    """A resolved path as seen from the project's root, with forward slashes; empty outside the project."""
    path = os.path.normpath(path)
    prefix = os.path.join(seen_from(project, os.path.dirname(path)).work_root, "")
    if os.path.normcase(path).startswith(os.path.normcase(prefix)):
        return path[len(prefix) :].replace(os.sep, "/")
    return ""


def files_under(folder: str, limit: int) -> Iterator[str]:
    """None for a file, or for a link to a folder."""
    walk = () if os.path.islink(folder) else os.walk(folder)
    return islice((os.path.join(parent, name) for parent, _, names in walk for name in names), limit)
