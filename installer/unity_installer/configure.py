"""Changing a project's settings, along with the index and the client settings that follow from them."""

from __future__ import annotations

import difflib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from unity_core import files, laws
from unity_core.config import flatten
from unity_core.errors import UnityError
from unity_core.options import OPTIONS
from unity_core.options.option import Option
from unity_core.options.workflow import MODES
from unity_core.project import CONFIG, Project
from unity_installer import wipe
from unity_installer.backups import History, Run
from unity_installer.blobs import Blob
from unity_installer.changes import Change, Kind
from unity_installer.plan import Plan, plan_install, strict_config
from unity_installer.record import load_record
from unity_installer.target import open_target


def options_of(project: Project) -> dict[str, Option]:
    """The tool's settings, and one for each LAW of the installed template."""
    return OPTIONS | {
        f"laws.{law['name']}": Option(law["default"], law["rule"], MODES) for law in laws.load_laws(project)
    }


def find_option(project: Project, typed: str) -> tuple[str, Option]:
    options = options_of(project)
    for key, option in options.items():
        if key.replace("_", "-") == typed.strip().lower().replace("_", "-"):
            return key, option
    near = difflib.get_close_matches(typed.lower(), options, 1)
    raise UnityError(
        f"There is no setting named {typed!r}." + (f" Did you mean {near[0]}?" if near else ""),
        fix="See them all with:  unity config list",
    )


def set_values(project: Project, values: Mapping[str, object]) -> Plan:
    """Save settings by dotted key. None returns one to its default."""
    cleaned: dict[str, object] = {}
    for typed, value in values.items():
        key, option = find_option(project, typed)
        try:
            cleaned[key] = None if value is None else option.clean(value)
        except ValueError as expected:
            raise UnityError(f"{key} must be {expected}, not {value!r}.", state="Nothing was changed.") from None

    target = open_target(project.root)
    history = History(target)
    with history.turn():
        before = target.read(path := f".claude/{CONFIG}")
        data = files.parse_object(before.data, path) if before else {}
        for key, value in cleaned.items():
            _forget(data, key)
            if value is not None:
                _put(data, key, value)
        after = replace(before or Blob(b""), data=files.dump_json(data))
        config, record = strict_config(after), load_record(target.claude)
        plan = plan_install(target, record.template, config=config) if record else Plan()
        plan.changes.insert(0, Change(path, before, after, Kind.SETTINGS))
        # No backup, so that `unity rollback` still undoes the last update and leaves this choice alone.
        wipe.perform_keeping_backup(history, Run("change of settings", plan.changes, undoable=False))
    return plan


def _forget(data: dict[str, Any], key: str, prefix: str = "") -> None:
    """Remove a key however it was spelled: nested or dotted, in any case."""
    for name, value in list(data.items()):
        here = prefix + name.strip().lower()
        if isinstance(value, dict) and key in flatten(value, f"{here}."):
            _forget(value, key, f"{here}.")
            if not value:
                del data[name]
        elif here == key:
            del data[name]


def _put(data: dict[str, Any], key: str, value: object) -> None:
    group, dot, rest = key.partition(".")
    if dot and isinstance(data.setdefault(group, {}), dict):
        _put(data[group], rest, value)
    else:
        data[key] = value
