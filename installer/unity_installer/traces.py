"""What sessions left behind. It is deleted outright: a backup of it would keep the very prompts that must go."""

import contextlib
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from unity_core.project import MACHINE, OWN_INDEX, STATE_FOLDER
from unity_core.projects import USER_HOOKS_ID
from unity_installer.apply.backups import History
from unity_installer.plan.outcomes import Plan, Treatment
from unity_installer.target import Target
from unity_safety import guard_log
from unity_workflow import memory

SESSION_FILES = (".session-state.md", ".last-session.md", ".session-env.json", ".yolo-mode")
# What in the state folder is history too, and holds no prompt: the guard's log, YOLO's reports and the LAWs' counts.
STATE_HISTORY = (guard_log.FILE, "reports", "law-counts")
HISTORY_FILES = (
    ".session-usage.jsonl",
    ".session-tidbits.md",
    ".persona-state",
    ".setup-complete",
    ".usage-tracking-disabled",
)


def find(target: Target, *, purge: bool) -> list[str]:
    """By path from the project's root."""
    names = [*SESSION_FILES, *HISTORY_FILES] if purge else SESSION_FILES
    return _present(target, names) + find_state(target, purge=purge)


def find_state(target: Target, *, purge: bool = False) -> list[str]:
    """Those that no other kit could have written."""
    paths = (target.claude / STATE_FOLDER).glob("*")
    state = [f"{STATE_FOLDER}/{path.name}" for path in paths if purge or not path.name.startswith(STATE_HISTORY)]
    return _present(target, [OWN_INDEX, *(name for name in state if name not in (MACHINE, USER_HOOKS_ID))])


def _present(target: Target, names: Iterable[str]) -> list[str]:
    return [f".claude/{name}" for name in names if os.path.lexists(target.claude / name) and not target.tracks(name)]


def tell(plan: Plan, paths: list[str]) -> None:
    history = [path for path in paths if path.removeprefix(".claude/") in HISTORY_FILES]
    for path in history:
        plan.tell(path, Treatment.REMOVED, "for good")
    if len(paths) > len(history):
        plan.tell(
            f".claude/{STATE_FOLDER}/", Treatment.REMOVED, "the sessions' state, for good, since prompts are in it"
        )


def remove(history: History, paths: list[str]) -> None:
    for path in paths:
        _delete(history.target.root / path)
    for name in SESSION_FILES:
        for copy in history.folder.glob(f"*/files/.claude/{name}"):
            copy.unlink()
    for folder in (history.target.claude / STATE_FOLDER, history.target.claude):
        with contextlib.suppress(OSError):
            folder.rmdir()


def purge_outside(history: History, *, dry_run: bool) -> Plan:
    """The seeded memory, the backups and the checkpoints."""
    from unity_safety.undo.checkpoints import store

    plan, project = Plan(), history.target.project
    for name in memory.unseed(project, dry_run=dry_run):
        plan.tell(os.path.join(memory.memory_folder(project), name), Treatment.REMOVED)
    if history.folder.exists():
        plan.tell(str(history.folder), Treatment.REMOVED, "the backups")
        if not dry_run:
            _delete(history.folder)
    if (checkpoints := store.Store(project.root)).exists:
        plan.tell(checkpoints.folder, Treatment.REMOVED, "what `unity undo` could bring back")
        if not dry_run:
            store.forget(project.root)
    return plan


def _delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
