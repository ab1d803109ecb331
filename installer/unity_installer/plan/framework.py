"""Compares what the template wants, what is on disk and what Unity last wrote. It writes nothing."""

from __future__ import annotations

import enum
import json
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from unity_core import files, laws
from unity_core.config import Config
from unity_core.errors import UnityError
from unity_core.project import CONFIG, LAWS_FILE, RECORD
from unity_installer.apply.changes import Change, Kind, set_aside
from unity_installer.blobs import OWNER_ONLY, PLAIN, Blob, same_text
from unity_installer.plan import ignoring, settings, wiring
from unity_installer.plan.merge import merge
from unity_installer.record import (
    LOCAL_SETTINGS,
    MACHINE,
    SETTINGS,
    Machine,
    Record,
    Template,
    load_machine,
    load_record,
)
from unity_installer.source.location import is_local
from unity_installer.target import Target
from unity_installer.tool import environment


class Action(enum.StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    MERGED = "merged"
    CONFLICT = "conflict"
    REMOVED = "removed"
    RESTORED = "restored"
    KEPT = "kept"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Outcome:
    path: str
    action: Action
    detail: str = ""


@dataclass
class Plan:
    changes: list[Change] = field(default_factory=list)  # In the order of writing.
    outcomes: list[Outcome] = field(default_factory=list)

    def add(self, change: Change, action: Action | None = None, detail: str = "") -> None:
        """Note a change, if it is one. Unity's own bookkeeping is not worth telling."""
        if not change.needed:
            return
        self.changes.append(change)
        if change.kind is not Kind.RECORD:
            usual = Action.REMOVED if not change.after else Action.UPDATED if change.before else Action.ADDED
            self.tell(change.path, action or usual, detail)

    def tell(self, path: str, action: Action, detail: str = "") -> None:
        self.outcomes.append(Outcome(path, action, detail))


def plan_install(
    target: Target,
    template: Template,
    *,
    chosen_source: str | None = None,
    config: Config | None = None,
    machine_only: bool = False,
) -> Plan:
    """With `machine_only`, no file that a team commits is touched."""
    record, machine = load_record(target.claude), load_machine(target.claude)
    config = config or strict_config(target.read(f".claude/{CONFIG}") or template.files.get(CONFIG))
    _refuse_tracked(target, template.shared)
    wanted, written = _tailor(template, config), record.files if record else {}
    machine = replace(machine, root=str(target.root), shared=template.shared, source=chosen_source or machine.source)

    plan = Plan()
    backstop, *root_ignore = ignoring.plan_ignores(target, template.shared, wanted, written)
    plan.add(backstop)  # First, so that nothing private is ever visible to git.
    framework = Plan()
    now_written = _plan_framework(target, framework, machine, wanted, written, template.shared)
    project_file, local_file, project_entries = _plan_settings(target, template, record, machine, config)
    for change in (backstop, project_file, local_file, *root_ignore):
        if change.needed and (not record or change is local_file):
            machine.originals.setdefault(change.path, change.before.to_json() if change.before else None)

    # Files before the settings that may name them, and retired files after.
    last = _removals_that_can_wait(framework.changes)
    if not machine_only:
        plan.changes += [change for change in framework.changes if change.path not in last]
        plan.outcomes += framework.outcomes
        plan.add(project_file)
    plan.add(local_file)
    plan.add(_bookkeeping(target, MACHINE, machine.to_blob()))
    if not machine_only:
        plan.changes += [change for change in framework.changes if change.path in last]
        for change in root_ignore:
            plan.add(change)
        if template.shared and template.source and is_local(template.source):
            template = replace(template, source=None)  # No machine's path reaches a shared file.
        plan.add(_bookkeeping(target, RECORD, Record(template, now_written, project_entries).to_blob()))
    return plan


def strict_config(blob: Blob | None) -> Config:
    """A hook carries on with the last good values when the settings are broken. An install must not write those in."""
    config = Config.of(files.parse_object(blob.data, f".claude/{CONFIG}") if blob else {})
    if config.errors:
        raise UnityError("\n".join(config.errors), fix="Fix that, then run the command again.")
    return config


def settings_change(path: str, before: Blob | None, result: settings.Settings) -> Change:
    if result == settings.parse(before, path):
        return Change(path, before, before, Kind.SETTINGS)
    mode = before.mode if before else OWNER_ONLY if path.endswith(LOCAL_SETTINGS) else PLAIN
    return Change(path, before, Blob(files.dump_json(result), mode), Kind.SETTINGS)


def _refuse_tracked(target: Target, shared: bool) -> None:
    for name in (LOCAL_SETTINGS, MACHINE, *[RECORD] * (not shared)):
        if name in target.tracked:
            raise UnityError(
                f"git tracks .claude/{name}, which Unity would fill with what is true of this machine only.",
                fix=f"Untrack it (the file stays):  git -C .claude rm --cached {name}",
            )


def _tailor(template: Template, config: Config) -> dict[str, Blob]:
    """The framework files, showing the LAWs that this project has chosen."""
    data = template.files.get(LAWS_FILE)
    in_force = laws.one_liners(laws.parse_laws(json.loads(data.data)) if data else [], config).encode()
    return {
        name: replace(blob, data=blob.data.replace(laws.PLACEHOLDER.encode(), in_force))
        for name, blob in template.files.items()
        if name not in (SETTINGS, LOCAL_SETTINGS)
    }


def _plan_framework(
    target: Target, plan: Plan, machine: Machine, wanted: dict[str, Blob], written: dict[str, Blob], shared: bool
) -> dict[str, Blob]:
    """Gives the files that are Unity's afterwards."""
    untouchable = frozenset() if shared else target.tracked
    folded = {name.casefold(): name for name in wanted}
    for name in sorted(written.keys() - wanted.keys()):
        path = f".claude/{name}"
        if name.casefold() in untouchable or target.obstacle(name) or not (mine := target.read(path)):
            continue
        successor = target.claude / folded.get(name.casefold(), name)
        if name.casefold() in folded and successor.exists() and successor.samefile(target.root / path):
            continue  # Renamed in case only, on a system that ignores case.
        if same_text(mine, written[name]):
            plan.add(Change(path, mine, None))
        else:
            plan.tell(path, Action.KEPT, "retired from the template, but you edited it")

    now_written, leaving = {}, {target.root / change.path for change in plan.changes}
    for name, fresh in sorted(wanted.items()):
        path, base = f".claude/{name}", written.get(name)
        if obstacle := "git tracks it" if name.casefold() in untouchable else target.obstacle(name, leaving):
            plan.tell(path, Action.SKIPPED, obstacle)
            continue
        mine, now_written[name] = target.read_unless_folder(path), fresh
        if mine is None:
            plan.add(Change(path, None, fresh), Action.RESTORED if base else Action.ADDED)
        elif not (merged := merge(base, mine, fresh)):
            beside = set_aside(target, path, mine)
            plan.changes.append(beside)
            plan.add(Change(path, mine, fresh), Action.CONFLICT, f"yours is now {beside.path}")
            if name not in machine.displaced or not (target.root / machine.displaced[name]).exists():
                machine.displaced[name] = beside.path
        elif same_text(merged, fresh):
            plan.add(Change(path, mine, merged))
        elif merged == mine:
            plan.tell(path, Action.KEPT, "you edited it")
        else:
            plan.add(Change(path, mine, merged), Action.MERGED, "your edits are kept")
    return now_written


def _removals_that_can_wait(changes: list[Change]) -> set[str]:
    """All but those that make way: for a folder where a file was, or the reverse."""
    written = {PurePosixPath(change.path) for change in changes if change.after}
    folders = {folder for path in written for folder in path.parents}
    removed = (PurePosixPath(change.path) for change in changes if not change.after)
    return {str(path) for path in removed if path not in folders and written.isdisjoint(path.parents)}


def _plan_settings(
    target: Target, template: Template, record: Record | None, machine: Machine, config: Config
) -> tuple[Change, Change, settings.Settings]:
    """The changes to both files, and Unity's entries in the shared one. Those in the local one go to `machine`."""
    paths = (f".claude/{SETTINGS}", f".claude/{LOCAL_SETTINGS}")
    blobs = [target.read(path) for path in paths]
    tracked = not template.shared and SETTINGS in target.tracked
    bases = (record.settings if record and not tracked else {}, machine.settings)
    present = [
        wiring.Merged.of(settings.parse(blob, path), base) for path, blob, base in zip(paths, blobs, bases, strict=True)
    ]
    local_only = not template.shared and bool(target.tracked)
    project, local = wiring.wire(
        template,
        *present,
        privacy=config.get("privacy"),
        local_only=local_only,
        hook_program=environment.program("unity-hook"),
    )
    machine.settings = settings.from_entries(local.owned)
    return (
        settings_change(paths[0], blobs[0], (present[0] if tracked else project).settings),
        settings_change(paths[1], blobs[1], local.settings),
        settings.from_entries(project.owned),
    )


def _bookkeeping(target: Target, name: str, after: Blob) -> Change:
    before = target.read(path := f".claude/{name}")
    unchanged = before and json.loads(before.data) == json.loads(after.data)
    return Change(path, before, before if unchanged else after, Kind.RECORD)
