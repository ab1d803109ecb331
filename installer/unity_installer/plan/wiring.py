"""Which of the template's settings go into which file, given what the user has set elsewhere."""

from __future__ import annotations

import shlex
from dataclasses import dataclass
from pathlib import Path

from unity_core.client.folders import client_config_dir
from unity_core.errors import UnityError
from unity_installer.blobs import read_blob
from unity_installer.plan import settings
from unity_installer.plan.settings import Entries, Key, Settings
from unity_installer.record import LOCAL_SETTINGS, SETTINGS, Template

PRIVACY = "unity/privacy.json"
OLD_ATTRIBUTION = Key(("includeCoAuthoredBy",))


@dataclass(frozen=True)
class Merged:
    settings: Settings
    owned: Entries

    @classmethod
    def of(cls, present: Settings, recorded: Settings) -> Merged:
        """If nothing is left of the last run, or nothing is known of it, Unity's wiring is still recognisable."""
        owned, entries = settings.entries(recorded), settings.entries(present)
        if not owned.keys() & entries.keys():
            owned = {key: value for key, value in entries.items() if settings.hook_name(value) is not None}
        return cls(present, owned)


def hooks_needed(template: Template) -> set[str]:
    values = (_of(template, SETTINGS) | _of(template, LOCAL_SETTINGS)).values()
    return {name for value in values if (name := settings.hook_name(value)) is not None}


def wire(
    template: Template, project: Merged, local: Merged, *, privacy: bool, local_only: bool, hook_program: Path
) -> tuple[Merged, Merged]:
    """The two settings files, brought from what they hold to what the template wants."""
    common = _of(template, SETTINGS) | (_of(template, PRIVACY) if privacy else {})
    users_own = _user_settings()

    wanted = {} if local_only else {key: value for key, value in common.items() if settings.hook_name(value) is None}
    if not template.shared:
        wanted = _yielding_to(users_own, wanted)
    wanted = _yielding_to({OLD_ATTRIBUTION: project.settings.get("includeCoAuthoredBy")}, wanted)
    project = Merged(*settings.merge(project.settings, project.owned, wanted))
    in_project = settings.entries(project.settings)

    # The local file is the only one that a session in a subfolder or worktree reads, so it repeats the other.
    struck_out = project.owned.keys() - in_project.keys()
    wanted = {key: value for key, value in common.items() if key not in struck_out} | _of(template, LOCAL_SETTINGS)
    wanted = _yielding_to(users_own | _foreign(project), wanted)
    # A team's file is the same for everyone, so here the user's own value is put back on top of it.
    wanted |= {
        key: users_own[key]
        for key in project.owned
        if key.item is None and key in users_own and in_project.get(key) == project.owned[key] != users_own[key]
    }
    wanted = {key: _locate(value, hook_program) for key, value in wanted.items()}
    return project, Merged(*settings.merge(local.settings, local.owned, wanted))


def _of(template: Template, name: str) -> Entries:
    return settings.entries(settings.parse(template.files.get(name), f"the template's {name}"))


def _user_settings() -> Entries:
    path = Path(client_config_dir(), SETTINGS)
    try:
        return settings.entries(settings.parse(read_blob(path), str(path)))
    except UnityError:
        return {}  # The client ignores it too; `unity doctor` reports it.


def _foreign(file: Merged) -> Entries:
    present = settings.entries(file.settings)
    return {key: value for key, value in present.items() if key not in file.owned or file.owned[key] != value}


def _yielding_to(theirs: Entries, wanted: Entries) -> Entries:
    """Lists add up across scopes, but a value of Unity's would override the user's."""
    taken = {key.path for key in theirs if key.item is None}
    if theirs.get(OLD_ATTRIBUTION):
        taken.add(("attribution",))
    return {key: value for key, value in wanted.items() if not {key.path, key.path[:1]} & taken}


def _locate(value: object, hook_program: Path) -> object:
    name = settings.hook_name(value)
    if name is None or not isinstance(value, dict):
        return value
    in_shell = f"{shlex.quote(hook_program.as_posix())} {name}"
    return value | {"command": str(hook_program) if "args" in value else in_shell}
