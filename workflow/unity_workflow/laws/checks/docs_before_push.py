"""Source changes that come with no change to a doc.

A reminder reaches the model only once its call has run. So that it comes before the commit, it is given at the first
edit of source, or else at `git add`, and then not again until after a commit.
"""

import os
import re
from functools import partial

from unity_core import git
from unity_safety import laws
from unity_safety.laws import Occasion, messages, outgoing
from unity_safety.laws.call import ToolCall
from unity_safety.laws.rulings import Ruling
from unity_shell.effects import Commit, Push, Stage
from unity_shell.marks import is_known
from unity_workflow.laws import DOCS_REMINDER, kinds

MAX_COMMITS = 200
LARGE_INDEX_BYTES = 500_000  # About 5,000 files.
DOCS_NONE = "add the line `Docs: none` to the commit message"


def check(call: ToolCall, law: Ruling) -> None:
    commits = [commit for commit in call.of(Commit) if commit.checkout and commit.action == "commit"]
    told = bool(call.action.actor.session.read(DOCS_REMINDER).get("told"))
    if commits and told:
        call.unless_refused.append(partial(call.action.actor.session.write, DOCS_REMINDER, {"told": False}))
    elif not commits and not told:
        _remind_ahead(call, law)
    if law.mode in laws.STOPPING or not told:
        for commit in commits:
            _check_coming(call, law, commit)
    for push in call.of(Push):
        if push.checkout and not outgoing.commits_first(call, push):
            _check_push(call, law, push)


def check_commit(call: ToolCall, law: Ruling) -> None:
    if call.commit and not call.commit.is_merge and messages.subject_of(call.commit.message):
        _judge(call, law, "commit", [write.name for write in call.writes], call.commit.message, DOCS_NONE)


def _remind_ahead(call: ToolCall, law: Ruling) -> None:
    if Occasion.EDITED in call.occasions:
        names = [write.name for write in call.writes if git.checkout_root(call.project.work_root)]
    else:
        stages = [stage for stage in call.of(Stage) if stage.checkout and not _is_slow_to_list(stage)]
        names = [name for stage in stages for name in outgoing.staged_after(stage, [stage])]
    has_doc = any(kinds.is_doc(call, name) for name in names)
    if has_doc or _code_among(names):
        call.unless_refused.append(partial(call.action.actor.session.write, DOCS_REMINDER, {"told": True}))
        if not has_doc:
            law.remind(f"Before you commit, update the docs that this change affects. If there are none, {DOCS_NONE}.")


def _check_coming(call: ToolCall, law: Ruling, commit: Commit) -> None:
    # Without a message of its own, a commit fixes up or concludes a merge.
    if not commit.message or not is_known(commit.message) or commit.amends or _vouches(commit.message):
        return
    if law.mode not in laws.STOPPING and any(map(_is_slow_to_list, outgoing.stages_before(call, commit))):
        return
    names = outgoing.committed(call, commit)
    # Git cannot know yet of what the same command writes.
    names += [write.name for write in call.all_writes if kinds.is_doc(call, write.name)]
    _judge(call, law, "commit", names, commit.message, DOCS_NONE)


def _is_slow_to_list(stage: Stage) -> bool:
    """A look at every file of a large checkout takes several hooks' time, which a reminder is not worth."""
    index = os.path.join(git.git_dir(stage.checkout or ""), "index")
    return outgoing.takes_all(stage) and os.path.isfile(index) and os.path.getsize(index) > LARGE_INDEX_BYTES


def _check_push(call: ToolCall, law: Ruling, push: Push) -> None:
    if revisions := outgoing.revisions_of(push):
        log = ("log", f"--max-count={MAX_COMMITS}", *revisions, "--not", "--remotes")
        names = outgoing.names(push, *log, "-z", "--format=", "--name-only", "--")
        messages = git.run(push.checkout or "", *log, "--format=%B", "--") or ""
        _judge(call, law, "push", names, messages, "say so with `git commit --amend --no-edit --trailer 'Docs: none'`")


def _judge(call: ToolCall, law: Ruling, action: str, names: list[str], message: str, way_out: str) -> None:
    code = _code_among(names)
    if code and not any(kinds.is_doc(call, name) for name in names) and not _vouches(message):
        law.broken(
            f"This {action} changes {', '.join(code[:3])} and no doc. "
            f"Update the docs that it affects, with the code. If none is affected, {way_out}."
        )


def _vouches(message: str) -> bool:
    return re.search(r"(?im)^docs ?[:=]", message) is not None


def _code_among(names: list[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if kinds.is_code(name) and not kinds.is_test(name)]
