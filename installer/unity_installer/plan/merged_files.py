"""The files that Unity shares with the user, and merges as data."""

import os
from typing import NamedTuple

from unity_core import files
from unity_core.config import Config
from unity_core.errors import UnityError
from unity_core.project import CONFIG
from unity_core.projects import USER_HOOKS_ID, user_hooks_id
from unity_installer import project_id
from unity_installer.apply.changes import Change, Kind
from unity_installer.blobs import OWNER_ONLY, PLAIN, Blob
from unity_installer.plan import settings, wiring
from unity_installer.record import LOCAL_SETTINGS, SETTINGS, MachineState, Record, Template
from unity_installer.target import Target
from unity_workflow.config import WorkflowConfig


class Wired(NamedTuple):
    project_file: Change
    local_file: Change
    project_entries: settings.Settings  # Unity's, in the file that a team may share.


def strict_config(blob: Blob | None) -> Config:
    """A hook carries on with the last good values when the settings are broken. An install must not write those in."""
    config = WorkflowConfig.of(files.parse_object(blob.data, f".claude/{CONFIG}") if blob else {})
    if config.errors:
        raise UnityError("\n".join(config.errors), fix="Fix that, then run the command again.")
    return config


def settings_change(path: str, before: Blob | None, result: settings.Settings) -> Change:
    if result == settings.parse(before, path):
        return Change(path, before, before, Kind.SETTINGS)
    new_mode = OWNER_ONLY if path.endswith(LOCAL_SETTINGS) else PLAIN
    return Change(path, before, Blob(files.dump_json(result), before.mode if before else new_mode), Kind.SETTINGS)


def plan_config(target: Target, template: Template, base: Blob | None) -> tuple[Change, Blob | None]:
    """A template's or an overlay's values merge with the project's own. Also gives those that are then Unity's."""
    path = f".claude/{CONFIG}"
    before, fresh = target.read(path), template.files.get(CONFIG)
    if not (base or fresh) or target.is_off_limits(CONFIG, shared=template.shared):
        return Change(path, before, before, Kind.SETTINGS), None
    old, new = (settings.entries(settings.parse(blob, f"the template's {CONFIG}")) for blob in (base, fresh))
    merged, owned = settings.merge(settings.parse(before, path), old if before else {}, new)
    change = settings_change(path, before, merged) if merged or fresh else Change(path, before, None, Kind.SETTINGS)
    return change, Blob(files.dump_json(settings.from_entries(owned))) if owned else None


def plan_settings(
    target: Target, template: Template, record: Record | None, machine: MachineState, config: Config
) -> Wired:
    """Unity's entries in the local file go to `machine`."""
    project_path, local_path = f".claude/{SETTINGS}", f".claude/{LOCAL_SETTINGS}"
    project_blob, local_blob = target.read(project_path), target.read(local_path)
    out_of_reach = target.is_off_limits(SETTINGS, shared=template.shared)
    recorded = record.settings if record and not out_of_reach else {}
    present = wiring.MergedSettings.of(settings.parse(project_blob, project_path), recorded)
    local = wiring.MergedSettings.of(settings.parse(local_blob, local_path), machine.settings)
    privacy = wiring.wants_privacy(template, config)

    if LOCAL_SETTINGS in target.tracked:
        project = wiring.wire_without_local(template, present, privacy=privacy)
        if not local.has_wiring:  # Else it is the file that Unity wrote, committed since.
            machine.settings = {}
    else:
        local_only = not template.shared and bool(target.tracked)
        project, local = wiring.wire(template, present, local, privacy=privacy, local_only=local_only)
        machine.settings = settings.from_entries(local.owned)
    if out_of_reach:
        project = wiring.MergedSettings(present.settings, {})
    return Wired(
        settings_change(project_path, project_blob, project.settings),
        settings_change(local_path, local_blob, local.settings),
        settings.from_entries(project.owned),
    )


def plan_user_hooks_id(target: Target) -> Change:
    path = f".claude/{USER_HOOKS_ID}"
    before = target.read(path)
    if not wiring.needs_user_hooks(target):
        return Change(path, before, None, Kind.RECORD)
    own_id = user_hooks_id(target.project)
    if own_id and not project_id.is_anothers(target.project, own_id):  # A copy gets an id of its own.
        return Change(path, before, before, Kind.RECORD)
    return Change(path, before, Blob(f"{os.urandom(16).hex()}\n".encode(), OWNER_ONLY), Kind.RECORD)
