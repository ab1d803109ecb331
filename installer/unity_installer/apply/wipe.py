"""Bringing files back from a backup after `.claude/` was wiped, as `git clean -fdx` does."""

from __future__ import annotations

import os
from pathlib import Path

from unity_core import files
from unity_core.project import RECORD
from unity_installer.apply.backups import History, Run, copy_file, load_run
from unity_installer.apply.changes import set_aside, write
from unity_installer.blobs import read_blob, same_text
from unity_installer.plan.ignoring import INNER_FILE
from unity_installer.plan.outcomes import Action, Plan
from unity_installer.record import MACHINE, load_record
from unity_installer.target import Target

MACHINE_FILE = f".claude/{MACHINE}"
# Other dot-files are state that a session rewrites, so an older copy is of no use beside a newer one.
LASTING_DOT_FILES = (".env", ".session-usage.jsonl")


def lost_files(history: History) -> list[str]:
    """If `.claude/` was wiped after the last run, the files of its backup that are missing now."""
    target, finished = history.target, history.finished()
    if not finished or (target.root / MACHINE_FILE).exists():
        return []
    run = load_run(finished[-1])
    staged = _staged(run)
    missing = [path for path in staged if not os.path.lexists(target.root / path)]
    if run.command == "uninstall":
        # It removes the mark of a wipe itself, so the sign is that all it left is gone too.
        removed = {change.path for change in run.changes if not change.after} | {INNER_FILE}
        left = {
            path for path in set(staged) - removed if path.removeprefix(".claude/").casefold() not in target.tracked
        }
        return missing if left and left.issubset(missing) else []
    return missing


def was_wiped(history: History) -> bool:
    """The last run left Unity installed, and it is not."""
    if not (finished := history.finished()) or (history.target.root / MACHINE_FILE).exists():
        return False
    return load_run(finished[-1]).command != "uninstall"


def perform_keeping_backup(history: History, run: Run) -> list[str]:
    """Perform a run so that it does not bury the backup of a wipe before it. Gives the files that are still lost."""
    if lost := lost_files(history):
        run.after_wipe = run.undoable = True
    history.perform(run)
    return [path for path in lost if not os.path.lexists(history.target.root / path)]


def restore(target: Target, run: Run) -> Plan:
    """Never over a file that exists: on a tie, the user's earlier version goes beside it."""
    earlier = load_record(run.staged / ".claude")
    reinstalled = (target.root / MACHINE_FILE).exists()
    plan = Plan()
    for path in _staged(run):
        name, place, staged = path.removeprefix(".claude/"), target.root / path, run.staged / path
        unedited = earlier and name in earlier.files and same_text(read_blob(staged), earlier.files[name])
        if unedited and reinstalled:
            continue
        if not os.path.lexists(place):
            copy_file(staged, temporary := Path(f"{place}{files.TEMP_SUFFIX}"))
            temporary.replace(place)
            plan.tell(path, Action.RESTORED)
        elif _lasts(name) and not unedited and name.casefold() not in target.tracked and place.is_file():
            mine = read_blob(staged)
            if mine and not same_text(mine, target.read(path)):
                write(target, beside := set_aside(target, path, mine))
                plan.tell(beside.path, Action.RESTORED, f"your {name} from before the wipe")
    return plan


def _lasts(name: str) -> bool:
    return name != RECORD and (not name.startswith(".") or name in LASTING_DOT_FILES)


def _staged(run: Run) -> list[str]:
    """The ignore rules first, and last the file whose absence marks a wipe, so that a second try carries on."""
    paths = [
        path.relative_to(run.staged).as_posix() for path in run.staged.rglob("*") if path.is_symlink() or path.is_file()
    ]
    return sorted(paths, key=lambda path: (path != INNER_FILE, path == MACHINE_FILE, path))
