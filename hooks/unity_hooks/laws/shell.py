"""Before a shell command runs: put what it would do before the LAWs. An everyday command loads none of them."""

from __future__ import annotations

import os

from unity_core.project import OWN_LAWS
from unity_hooks.shell import effects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.event import Event, Reply

CONCERNS = (
    effects.FileChange,
    effects.GitFileChange,
    effects.FolderCopy,
    effects.Creation,
    effects.Stage,
    effects.Commit,
    effects.Merge,
    effects.Tag,
    effects.Push,
    effects.PullRequest,
    effects.UnityCommand,
    effects.NewTask,
)


def run(event: Event, reply: Reply) -> None:
    if reply.decision == "deny" or event.trace.problem or not event.project.installed:
        return
    if not event.allowed_once and (event.trace.has(*CONCERNS) or _may_break_own_law(event)):
        from unity_hooks.laws import from_shell

        from_shell.judge_command(event, reply)
    if reply.decision != "deny" and not event.rehearsal and any(read.shown_whole for read in event.trace.reads):
        from unity_hooks.laws import reads

        reads.note_printed(event)


def _may_break_own_law(event: Event) -> bool:
    roots = {event.project.root, event.project.work_root}
    if not any(os.path.isdir(os.path.join(root, ".claude", OWN_LAWS)) for root in roots):
        return False
    from unity_core.laws import own

    programs = " ".join(word for call in event.trace.calls for word in call.argv).lower()
    return any(law.terms and law.terms.may_run(programs) for law in own.load(event.project).laws)
