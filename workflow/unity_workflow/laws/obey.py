"""The LAWs for what Unity itself does with git, which no hook sees.

Each function raises UnityError for a LAW that is enforced, and returns the reminders to show.
"""

from collections.abc import Sequence

from unity_core import git
from unity_core.errors import UnityError
from unity_core.project import Project
from unity_safety import laws
from unity_safety.branches import is_protected
from unity_safety.laws.boundary import Boundary
from unity_workflow.config import WorkflowConfig, load_config
from unity_workflow.laws import REVIEW
from unity_workflow.laws.credit import credit_in, without_credit


def before_push(project: Project, folder: str, remote: str, sources: Sequence[str] = ("HEAD",)) -> list[str]:
    """`remote` is a name or a URL, and `sources` are the revisions to push."""
    config = load_config(project)
    if config.mode_of("ip-boundary") == "off":
        return []
    return _ruled("ip-boundary", Boundary(project, config, folder).against_pushing(remote, sources), config)


def before_merge(project: Project, folder: str, target: str, source: str, *, squash: bool = False) -> list[str]:
    """For landing the revision `source` on the branch `target`. Pass the message through `commit_message`."""
    config = load_config(project)
    reminders = []
    if not squash and (credit := credit_in(git.output(folder, "log", "--format=%B", source, "--not", target, "--"))):
        advice = f"A commit of {source} has the line {credit!r}. Reword that commit, or squash the branch."
        reminders += _ruled("no-attribution", advice, config)
    if config.mode_of("git-flow") != "off" and is_protected(target, config):
        reminders.append(laws.reminder("git-flow", REVIEW))
    return reminders


def before_landing(project: Project, folder: str, old: str, new: str) -> list[str]:
    """For moving a branch between two commits. Two branches that are each sound may together hold Foo and foo."""
    config = load_config(project)
    if config.mode_of("case-insensitive") == "off":
        return []
    before, after = _paths_in(folder, old), _paths_in(folder, new)
    spellings = {path.lower(): path for path in before & after}
    for path in sorted(after - before):
        if (twin := spellings.setdefault(path.lower(), path)) != path:
            advice = f"{path} would differ only in case from {twin}; on macOS and Windows they are one path."
            return _ruled("case-insensitive", f"{advice} Rename one of them on its branch.", config)
    return []


def _paths_in(folder: str, commit: str) -> set[str]:
    return set(git.output(folder, "ls-tree", "-r", "-t", "-z", "--name-only", "--full-tree", commit).split("\0"))


def commit_message(project: Project, message: str) -> str:
    """A message that Unity put together from others' words, as the LAWs allow it."""
    if credit_in(message) and load_config(project).mode_of("no-attribution") != "off":
        return without_credit(message)
    return message


def _ruled(name: str, advice: str, config: WorkflowConfig) -> list[str]:
    mode = config.mode_of(name)
    if not advice or mode == "off":
        return []
    if mode in laws.STOPPING:
        raise UnityError(f"LAW {name} refused this. {advice}")
    return [laws.reminder(name, advice)]
