"""Changing a project's settings, along with the index and the client settings that follow from them."""

from collections.abc import Sequence
from dataclasses import replace

from unity_core import files
from unity_core.config import keys
from unity_core.config.edits import UNSET, Edit
from unity_core.config.layers import FILES, PROJECT, read_file
from unity_core.errors import UnityError
from unity_core.project import Project
from unity_installer.apply import wipe
from unity_installer.apply.backups import History, Run
from unity_installer.apply.changes import Change, Kind
from unity_installer.blobs import OWNER_ONLY, PLAIN, Blob
from unity_installer.plan.framework import plan_install
from unity_installer.plan.outcomes import Plan
from unity_installer.record import load_record
from unity_installer.target import open_target
from unity_workflow.config import WorkflowConfig, load_config


def save(project: Project, edits: Sequence[Edit], layer: str = PROJECT) -> Plan:
    """Make all of the changes to one layer's file, or none."""
    if layer == PROJECT and edits:
        project.require_team_files()
    target = open_target(project.root)
    history = History(target)
    with history.turn():
        # Read under the lock, or two commands that add to one list would each lose the other's member.
        data, config = read_file(project, layer), load_config(project)
        for edit in edits:
            if edit.action == UNSET and keys.fold(edit.key) in WorkflowConfig.of(data, layer).layers[0].spellings:
                keys.forget(data, edit.key)  # Also a misspelt key, or that of a LAW which is gone.
                continue
            key, value = config.require(edit.key), edit.value(config)
            keys.forget(data, key)
            if value is not None:
                keys.put(data, key, value)
        if errors := WorkflowConfig.of(data, layer).errors:
            raise UnityError("\n".join(errors), fix="Fix that, then run the command again.")

        path = f".claude/{FILES[layer]}"
        before = target.read(path)
        after = replace(before or Blob(b"", PLAIN if layer == PROJECT else OWNER_ONLY), data=files.dump_json(data))
        plan = Plan()
        if record := load_record(target.claude):
            # A personal value stays out of the index, which a team shares; the hooks tell the model of it.
            team = WorkflowConfig.of(data) if layer == PROJECT else WorkflowConfig(config.layers[:1])
            plan = plan_install(target, record.template, config=team, machine_only=layer != PROJECT)
        # After the first change, which is to the ignore rules if they need one.
        plan.changes.insert(1, Change(path, before, after, Kind.SETTINGS))
        # No backup, so that `unity rollback` still undoes the last update and leaves this choice alone.
        wipe.perform_keeping_backup(history, Run("change of settings", plan.changes, undoable=False))
        load_config(project)  # So that these are the last good settings.
    return plan
