"""docs-before-push: source changes that come with no change to a doc."""

from __future__ import annotations

import re

from unity_core import git
from unity_hooks.laws import kinds
from unity_hooks.laws.git_steps import GitStep
from unity_hooks.laws.rulings import Rulings
from unity_hooks.shell.marks import is_known

LAW = "docs-before-push"
MAX_COMMITS = 200


def check(rulings: Rulings, step: GitStep, earlier: list[GitStep], written: list[str]) -> None:
    """`written` holds the files that the same command changes, which git cannot know of yet."""
    if step.name == "commit":
        message = step.message
        # Without a message of its own, a commit amends, fixes up or concludes a merge.
        if not message or not is_known(message) or step.arguments.has("--amend"):
            return
        adding = [name for each in (*earlier, step) if each.name in ("add", "commit") for name in each.would_stage()]
        names = [*step.staged(), *adding, *filter(kinds.is_doc, written)]
        way_out = "add the line `Docs: none` to the commit message"
    else:
        remote = step.remote()
        if any(each.name == "commit" for each in earlier) or not is_known(remote):
            return
        if not (commits := step.outgoing(remote)):
            return
        log = ("log", f"--max-count={MAX_COMMITS}", *commits, "--remotes")
        names = step.names(*log, "-z", "--format=", "--name-only", "--")
        message = git.run(step.folder, *log, "--format=%B", "--") or ""
        way_out = "say so with `git commit --amend --no-edit --trailer 'Docs: none'`"

    code = [name for name in dict.fromkeys(names) if kinds.is_code(name) and not kinds.is_test(name)]
    if code and not any(map(kinds.is_doc, names)) and not re.search(r"(?im)^docs ?[:=]", message):
        rulings.broken(
            LAW,
            f"This {step.name} changes {', '.join(code[:3])} and no doc. "
            f"Update the docs that it affects, with the code. If none is affected, {way_out}.",
        )
