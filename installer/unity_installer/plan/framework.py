"""Compares what the template wants, what is on disk and what Unity last wrote. It writes nothing."""

import json
from dataclasses import replace
from pathlib import PurePosixPath

from unity_core.config import Config
from unity_core.errors import UnityError
from unity_core.project import CONFIG, LAWS_FILE, MACHINE, RECORD
from unity_core.projects import USER_HOOKS_ID
from unity_installer.apply.changes import Change, Kind, is_mine, set_aside
from unity_installer.blobs import Blob, same_text
from unity_installer.plan import ignore_rules, ignoring, merged_files
from unity_installer.plan.merge import merge
from unity_installer.plan.outcomes import Plan, Treatment
from unity_installer.record import LOCAL_SETTINGS, SETTINGS, MachineState, Record, Template, load_machine, load_record
from unity_installer.source.location import is_local
from unity_installer.target import Target
from unity_safety import laws
from unity_workflow.config import WorkflowConfig

SOURCE_PLACEHOLDER = b"<!-- unity:source -->"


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
    _refuse_tracked(target, template.shared)
    written = record.files if record else {}
    config_file, own_config = merged_files.plan_config(target, template, written.get(CONFIG))
    config = config or merged_files.strict_config(config_file.after)
    wanted = _tailor(template, config)
    machine = _machine_now(machine, target, template, chosen_source)

    wired = merged_files.plan_settings(target, template, record, machine, config)
    project_file, local_file = wired.project_file, wired.local_file
    hidden = [*wanted, SETTINGS] if wired.project_entries else list(wanted)

    plan = Plan()
    backstop, *root_ignore = ignoring.plan_ignores(target, template.shared, hidden, [*written, SETTINGS])
    plan.add(backstop)  # First, so that nothing private is ever visible to git.
    framework = Plan()
    former = {name: blob for name, blob in written.items() if name != CONFIG}
    now_written = _plan_framework(target, framework, machine, wanted, former, template.shared)
    if own_config:
        now_written[CONFIG] = own_config
    elif CONFIG in template.files and target.is_off_limits(CONFIG, shared=template.shared):
        framework.tell(config_file.path, Treatment.SKIPPED, "git tracks it")
    framework.add(config_file)
    for change in (backstop, project_file, local_file, *root_ignore):
        if change.needed and (not record or change is local_file):
            machine.originals.setdefault(change.path, change.before.to_json() if change.before else None)

    # Files before the settings that may name them, and retired files after.
    last = _removals_that_can_wait(framework.changes)
    if machine_only:
        _add_those_hidden_from_git(target, plan, framework)
    else:
        plan.changes += [change for change in framework.changes if change.path not in last]
        plan.outcomes += framework.outcomes
        plan.add(project_file)
    plan.add(local_file)
    plan.add(merged_files.plan_user_hooks_id(target))
    plan.add(_bookkeeping(target, MACHINE, machine.to_blob()))
    if not machine_only:
        plan.changes += [change for change in framework.changes if change.path in last]
        for change in root_ignore:
            plan.add(change)
        if template.shared and template.source and is_local(template.source):
            template = replace(template, source=None)  # No machine's path reaches a shared file.
        plan.add(_bookkeeping(target, RECORD, Record(template, now_written, wired.project_entries).to_blob()))
    return plan


def _machine_now(machine: MachineState, target: Target, template: Template, chosen_source: str | None) -> MachineState:
    paths = {each.source: each.local_path or machine.overlays.get(each.source) for each in template.overlays}
    return replace(
        machine,
        root=str(target.root),
        shared=template.shared,
        source=chosen_source or machine.source,
        overlays={name: path for name, path in paths.items() if path},
    )


def _refuse_tracked(target: Target, shared: bool) -> None:
    machines_own = [MACHINE, USER_HOOKS_ID]
    if not shared:
        machines_own.append(RECORD)
    for name in machines_own:
        if name in target.tracked:
            raise UnityError(
                f"git tracks .claude/{name}, which Unity would fill with what is true of this machine only.",
                fix=f"Untrack it (the file stays):  git -C .claude rm --cached {name}",
            )


def _add_those_hidden_from_git(target: Target, plan: Plan, framework: Plan) -> None:
    """An ignore rule kept these out of the team's commit, so a teammate gets them from the record."""
    missing = {change.path.removeprefix(".claude/"): change for change in framework.changes if not change.before}
    for name in ignore_rules.hiding_rules(target, [name for name in missing if not is_mine(name)]):
        plan.add(missing[name])


def _tailor(template: Template, config: Config) -> dict[str, Blob]:
    """The framework files, showing the LAWs that this project has chosen, and where the tool comes from."""
    data = template.files.get(LAWS_FILE)
    listed = laws.parse_laws(json.loads(data.data), WorkflowConfig.CHECKS) if data else []
    in_force = laws.one_liners(listed, config, labelled=not template.shared).encode()
    is_reachable = template.source and not is_local(template.source)
    source = str(template.source) if is_reachable else "Unity's repository (whoever committed .claude/ has its address)"

    def filled_in(data: bytes) -> bytes:
        return data.replace(laws.PLACEHOLDER.encode(), in_force).replace(SOURCE_PLACEHOLDER, source.encode())

    return {
        name: replace(blob, data=filled_in(blob.data))
        for name, blob in template.files.items()
        if name not in (SETTINGS, LOCAL_SETTINGS, CONFIG)
    }


def _plan_framework(
    target: Target, plan: Plan, machine: MachineState, wanted: dict[str, Blob], written: dict[str, Blob], shared: bool
) -> dict[str, Blob]:
    """Gives the files that are Unity's afterwards."""
    folded = {name.casefold(): name for name in wanted}
    for name in sorted(written.keys() - wanted.keys()):
        path = f".claude/{name}"
        if target.is_off_limits(name, shared=shared) or target.obstacle(name) or not (mine := target.read(path)):
            continue
        successor = target.claude / folded.get(name.casefold(), name)
        if name.casefold() in folded and successor.exists() and successor.samefile(target.root / path):
            continue  # Renamed in case only, on a system that ignores case.
        if same_text(mine, written[name]):
            plan.add(Change(path, mine, None))
        else:
            plan.tell(path, Treatment.KEPT, "retired from the template, but you edited it")

    now_written, leaving = {}, {target.root / change.path for change in plan.changes}
    for name, fresh in sorted(wanted.items()):
        path, base = f".claude/{name}", written.get(name)
        obstacle = "git tracks it" if target.is_off_limits(name, shared=shared) else target.obstacle(name, leaving)
        if obstacle:
            plan.tell(path, Treatment.SKIPPED, obstacle)
            continue
        mine, now_written[name] = target.read_unless_folder(path), fresh
        if mine is None:
            plan.add(Change(path, None, fresh), Treatment.RESTORED if base else Treatment.ADDED)
        elif not (merged := merge(base, mine, fresh)):
            beside = set_aside(target, path, mine)
            plan.changes.append(beside)
            plan.add(Change(path, mine, fresh), Treatment.CONFLICT, f"yours is now {beside.path}")
            if name not in machine.displaced or not (target.root / machine.displaced[name]).exists():
                machine.displaced[name] = beside.path
        elif same_text(merged, fresh):
            plan.add(Change(path, mine, merged))
        elif merged == mine:
            plan.tell(path, Treatment.KEPT, "you edited it")
        else:
            plan.add(Change(path, mine, merged), Treatment.MERGED, "your edits are kept")
    return now_written


def _removals_that_can_wait(changes: list[Change]) -> set[str]:
    """All but those that make way: for a folder where a file was, or the reverse."""
    written = {PurePosixPath(change.path) for change in changes if change.after}
    folders = {folder for path in written for folder in path.parents}
    removed = (PurePosixPath(change.path) for change in changes if not change.after)
    return {str(path) for path in removed if path not in folders and written.isdisjoint(path.parents)}


def _bookkeeping(target: Target, name: str, after: Blob) -> Change:
    path = f".claude/{name}"
    before = target.read(path)
    unchanged = before and json.loads(before.data) == json.loads(after.data)
    return Change(path, before, before if unchanged else after, Kind.RECORD)
