"""Retiring the original template, as part of the run that installs Unity."""

import tempfile
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from unity_core import files
from unity_core.errors import UnityError
from unity_core.project import STATE_FOLDER, USER_FILE, YOLO_FLAG
from unity_core.system import folders, platforms
from unity_installer import traces
from unity_installer.apply.changes import Change, Kind
from unity_installer.blobs import OWNER_ONLY, Blob, read_blob, same_text
from unity_installer.original import choices, layout, personas
from unity_installer.plan import settings
from unity_installer.plan.merged_files import settings_change
from unity_installer.plan.outcomes import Plan, Treatment
from unity_installer.record import LOCAL_SETTINGS, SETTINGS, Record, load_machine
from unity_installer.target import Target
from unity_workflow import memory

COMMAND = "unity install --migrate"
# With it, a file that the user fetches back from the backup is theirs, and stays.
DONE = f"{STATE_FOLDER}/migrated"
# Unity goes on with these, and writes one person's details, notes and usage into them.
PERSONAL_FILES = (USER_FILE, *traces.HISTORY_FILES)


@dataclass
class Migration:
    plan: Plan = field(default_factory=Plan)
    found_framework: bool = False  # Or else only the user's choices, if anything.
    tracked: list[str] = field(default_factory=list)  # The paths in the plan that git tracks.

    @property
    def retired(self) -> list[str]:
        return [outcome.path for outcome in self.plan.outcomes if outcome.action is Treatment.RETIRED]

    def leaving_index(self, target: Target, *, shared: bool) -> list[str]:
        """Unity's own files take some of the retired paths, and are committed only by a team that shares them."""
        paths = set() if shared else set(self.retired)
        if self.found_framework:
            paths |= {f".claude/{name}" for name in (*PERSONAL_FILES, *traces.SESSION_FILES)}
        return sorted(filter(target.tracks, paths))

    @property
    def held_back(self) -> str:
        """What is wrong for as long as it has not been carried out."""
        if not self.found_framework:
            return "What you chose under the original template is not in force yet."
        why = " git tracks its files, so none was changed." if self.tracked else ""
        return (
            f"The original template is still in charge.{why} Its hooks run, its skills replace Unity's commands, "
            "and its /unity-update would wipe Unity."
        )

    @property
    def remedy(self) -> str:
        return COMMAND if self.tracked else "unity install"


def plan_migration(target: Target, record: Record | None, *, again: bool = False) -> Migration:
    unitys = record.files if record else {}
    migration = Migration(choices.plan_carry_over(target))
    signs = layout.count_signs(target, unitys)
    if signs and signs + bool(migration.plan.changes) >= 2:
        names = layout.files_in(target, unitys)
        # Tracked ones come back with an older branch.
        done_before = (target.claude / DONE).exists() and not any(map(target.tracks, names))
        if again or not done_before:
            built = personas.built(target, names)
            migration = Migration(choices.plan_carry_over(target, built), found_framework=True)
            personas.plan_voices(target, migration.plan, built)
            _plan_retirement(target, migration.plan, names, record)
    migration.tracked = [change.path for change in migration.plan.changes if target.tracks(change.path)]
    return migration


def _plan_retirement(target: Target, plan: Plan, names: list[str], record: Record | None) -> None:
    for name in (SETTINGS, LOCAL_SETTINGS):
        path = f".claude/{name}"
        before = target.read(path)
        present = settings.parse(before, path)
        wired = {
            key: entry
            for key, entry in settings.entries(present).items()
            if (script := layout.script_of(entry)) and not (record and script in record.files)
        }
        unwired, _ = settings.merge(present, wired, {})
        plan.add(settings_change(path, before, unwired), detail="the original template's hooks are out")
    others = [name for name in traces.SESSION_FILES if target.tracks(name)]  # Unity's hooks write prompts into these.
    if not record and YOLO_FLAG not in others:
        others.append(YOLO_FLAG)
    # An earlier install of Unity set these aside, to take their paths.
    displaced = load_machine(target.claude).displaced
    others += [
        f"{name}.mine" for name in (*layout.FILES, *layout.OLDER_FILES) if displaced.get(name) == f".claude/{name}.mine"
    ]
    for name in (*names, *(name for name in others if not target.obstacle(name))):
        path = f".claude/{name}"
        plan.add(Change(path, target.read(path), None), Treatment.RETIRED)
    _plan_forgetting(target, plan)
    path = f".claude/{DONE}"
    plan.add(Change(path, target.read(path), Blob(b"", OWNER_ONLY), Kind.RECORD))


def _plan_forgetting(target: Target, plan: Plan) -> None:
    """It copied its notes into the model's memory, where they would go on describing hooks that are gone."""
    folder, links = Path(memory.memory_folder(target.project)), []
    for name in (f"feedback_{topic}.md" for topic in layout.OWN_NOTES):
        copy = read_blob(folder / name)
        if copy and same_text(copy, target.read(f".claude/{memory.TEMPLATES}/{name}")):
            plan.add(Change(str(folder / name), copy, None), Treatment.RETIRED)
            links.append(f"({name})".encode())
    if links and (listing := read_blob(folder / memory.INDEX)):
        lines = [line for line in listing.data.splitlines(keepends=True) if not any(link in line for link in links)]
        plan.add(Change(str(folder / memory.INDEX), listing, replace(listing, data=b"".join(lines))))


def combine(migration: Plan, install: Plan) -> Plan:
    """One change to each file, so that a rollback can take it back. `install` was planned as if after the other."""
    earlier = {change.path: change for change in migration.changes}
    combined = Plan(outcomes=list(migration.outcomes))
    for change in install.changes:
        if change.path in earlier:
            change = replace(change, before=earlier.pop(change.path).before)
        combined.changes.append(change)
    combined.changes = [change for change in (*combined.changes, *earlier.values()) if change.needed]
    told = {outcome.path for outcome in migration.outcomes if outcome.action is not Treatment.RETIRED}
    combined.outcomes += [outcome for outcome in install.outcomes if outcome.path not in told]
    return combined


def keep_backup(target: Target, migration: Migration) -> Path:
    """Apart from the backups of runs, which are thinned out: people edited these files."""
    kept = {_name_in_backup(change.path): change.before for change in migration.plan.changes if change.before}
    kept.pop(DONE, None)
    parent = folders.state("original-template")
    try:
        files.make_folders(parent, 0o700)
        folder = Path(tempfile.mkdtemp(prefix=f"{target.root.name[:40]}-{time.strftime('%Y-%m-%d')}-", dir=parent))
        platforms.give_to_owner_of(str(folder), parent)
        for name, blob in kept.items():
            files.write_atomic(str(folder / name), blob.data, mode=blob.mode)
    except OSError as error:
        raise UnityError(f"The backup in {parent} could not be written: {error}") from None
    return folder


def _name_in_backup(path: str) -> str:
    return f"memory/{Path(path).name}" if Path(path).is_absolute() else path.removeprefix(".claude/")
