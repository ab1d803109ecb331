"""Bringing files back from a backup after `.claude/` was wiped, as `git clean -fdx` does."""

import os
from pathlib import Path

from unity_core import files
from unity_core.errors import UnityError
from unity_core.project import MACHINE, OWN_INDEX, RECORD
from unity_core.system import platforms
from unity_installer.apply import saved
from unity_installer.apply.backups import History, Run, copy_file, load_run
from unity_installer.apply.changes import set_aside, write
from unity_installer.apply.saved import Saved, SavedFile, SavedLink
from unity_installer.blobs import same_text
from unity_installer.plan.ignoring import INNER_FILE
from unity_installer.plan.outcomes import Plan, Treatment
from unity_installer.record import Record, Template, parse_record
from unity_installer.target import Target

MACHINE_FILE = f".claude/{MACHINE}"
# Other dot-files are state that a session rewrites, so an older copy is of no use beside a newer one.
LASTING_DOT_FILES = (".env", ".session-usage.jsonl")


def lost_files(history: History) -> list[str]:
    """If `.claude/` was wiped after the last run, the saved files that are missing now."""
    target, finished = history.target, history.finished()
    if not finished or (target.root / MACHINE_FILE).exists():
        return []
    run = load_run(finished[-1])
    if run.command != "uninstall":
        return _missing(target, saved.latest(target, run))
    # It removes the mark of a wipe itself, so the sign is that all it left is gone too.
    backup = saved.in_backup(run)
    missing = _missing(target, backup)
    removed = {change.path for change in run.changes if not change.after} | {INNER_FILE}
    left = {path for path in backup.keys() - removed if not target.tracks(path)}
    return missing if left and left.issubset(missing) else []


def was_wiped(history: History) -> bool:
    """The last run left Unity installed, and it is not."""
    if not (finished := history.finished()) or (history.target.root / MACHINE_FILE).exists():
        return False
    return load_run(finished[-1]).command != "uninstall"


def lost_template(history: History) -> Template | None:
    """Or an install after a wipe would quietly go without the team's LAWs, and with parts that nobody wanted."""
    if not was_wiped(history):
        return None
    record = _record_in(saved.after(load_run(history.finished()[-1])))
    return record.template if record and not record.template.shared else None


def perform_keeping_backup(history: History, run: Run) -> list[str]:
    """Perform a run so that it does not bury the backup of a wipe before it. Gives the files that are still lost."""
    if lost := lost_files(history):
        run.after_wipe = run.undoable = True
    history.perform(run)
    return [path for path in lost if not os.path.lexists(history.target.root / path)]


def restore(target: Target, run: Run) -> Plan:
    """Never over a file that exists: on a tie, the user's earlier version goes beside it."""
    copies = saved.in_backup(run) if run.command == "uninstall" else saved.latest(target, run)
    record = _record_in(copies)
    framework = record.files if record else {}
    reinstalled = (target.root / MACHINE_FILE).exists()
    plan = Plan()
    for path in _in_order(copies):
        name, place, copy = path.removeprefix(".claude/"), target.root / path, copies[path]
        unedited = name in framework and isinstance(copy, SavedFile) and same_text(copy.read(), framework[name])
        if unedited and reinstalled:
            continue
        if not os.path.lexists(place):
            _put_back(copy, place)
            plan.tell(path, Treatment.RESTORED)
            continue
        is_the_users = _lasts(name) and not unedited and not target.tracks(name)
        mine = copy.read() if is_the_users and isinstance(copy, SavedFile) and place.is_file() else None
        if mine and not same_text(mine, target.read(path)):
            beside = set_aside(target, path, mine)
            write(target, beside)
            plan.tell(beside.path, Treatment.RESTORED, f"your {name} from before the wipe")
    return plan


def _record_in(copies: Saved) -> Record | None:
    record = copies.get(f".claude/{RECORD}")
    try:
        return parse_record(record.read().data) if isinstance(record, SavedFile) else None
    except UnityError:
        return None  # A damaged record must not keep the user's files from coming back.


def _put_back(copy: SavedFile | SavedLink, place: Path) -> None:
    files.make_folders(str(place.parent))
    if isinstance(copy, SavedLink):
        place.symlink_to(copy.target)
        platforms.give_to_owner_of(str(place), str(place.parent))
    elif isinstance(copy.content, bytes):
        files.write_atomic(str(place), copy.content, mode=copy.mode)
    else:
        temporary = Path(f"{place}{files.TEMP_SUFFIX}")
        copy_file(copy.content, temporary)  # It may be of any size.
        temporary.chmod(copy.mode)
        temporary.replace(place)


def _lasts(name: str) -> bool:
    return name not in (RECORD, OWN_INDEX) and (not name.startswith(".") or name in LASTING_DOT_FILES)


def _missing(target: Target, copies: Saved) -> list[str]:
    return [path for path in _in_order(copies) if not os.path.lexists(target.root / path)]


def _in_order(copies: Saved) -> list[str]:
    """The ignore rules first, and last the file whose absence marks a wipe, so that a second try carries on."""
    return sorted(copies, key=lambda path: (path != INNER_FILE, path == MACHINE_FILE, path))
