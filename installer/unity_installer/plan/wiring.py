"""Which of the template's settings go into which file, given what the user has set elsewhere."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from unity_core.claude.handlers import HOOK_PROGRAM, hook_name
from unity_core.claude.settings import user_path
from unity_core.config import Config
from unity_core.errors import UnityError
from unity_core.system import platforms
from unity_installer.blobs import read_blob
from unity_installer.plan import locating, settings
from unity_installer.plan.settings import Entries, Key, Settings
from unity_installer.record import LOCAL_SETTINGS, SETTINGS, Record, Template
from unity_installer.target import Target
from unity_workflow.config import load_config, privacy_by_default

USER_FLAG = "--user"
PRIVACY = "unity/privacy.json"
OLD_ATTRIBUTION = Key(("includeCoAuthoredBy",))
UNTRACK_LOCAL = f"git rm --cached .claude/{LOCAL_SETTINGS} && unity update"
PRIVACY_SETTINGS, STATUS_LINE, APPROVALS = "the privacy settings", "the status line", "the pre-approved commands"
CONVENIENCES = (STATUS_LINE, APPROVALS)  # Without these, nothing is less protected.
KINDS: dict[tuple[str, ...], str] = {
    ("statusLine",): STATUS_LINE,
    ("permissions", "allow"): APPROVALS,
    ("permissions",): "the template's permission rules",
    ("hooks",): "the template's own hooks",
}


class MergedSettings(NamedTuple):
    settings: Settings
    owned: Entries

    @classmethod
    def of(cls, present: Settings, recorded: Settings) -> MergedSettings:
        """If nothing is left of the last run, or nothing is known of it, Unity's wiring is still recognisable."""
        owned, entries = settings.entries(recorded), settings.entries(present)
        if not owned.keys() & entries.keys():
            owned = {key: value for key, value in entries.items() if hook_name(value) is not None}
        return cls(present, owned)

    @property
    def has_wiring(self) -> bool:
        return any(hook_name(value) is not None for value in settings.entries(self.settings).values())


def hooks_needed(template: Template) -> set[str]:
    values = (_of(template, SETTINGS) | _of(template, LOCAL_SETTINGS)).values()
    return {name for value in values if (name := hook_name(value)) is not None}


def wants_privacy(template: Template, config: Config) -> bool:
    chosen = config.chosen("privacy")
    return privacy_by_default(template.parts) if chosen is None else bool(chosen)


def needs_user_hooks(target: Target) -> bool:
    """On Windows, the client does not read the local file from a subfolder or a worktree."""
    return platforms.WINDOWS or LOCAL_SETTINGS in target.tracked


def user_handlers(template: Template) -> Entries:
    """They run in all of the user's projects, so a missing tool must not block anything."""
    handlers = {}
    for key, handler in _everything(template, privacy=False).items():
        if key.is_hook and (name := hook_name(handler)):
            lenient = {field: value for field, value in handler.items() if field != "onFailure"}
            handlers[key] = lenient | {"command": HOOK_PROGRAM, "args": [name, USER_FLAG]}
    return handlers


def is_user_handler(value: object) -> bool:
    return (hook_name(value) or "").endswith(f" {USER_FLAG}")


def wire_without_local(template: Template, project: MergedSettings, *, privacy: bool) -> MergedSettings:
    """With the local file out of reach, the other takes all but Unity's hooks, which the user's settings get."""
    if template.shared:
        return _wire_project(template, project, _portable(_common(template, privacy)))
    wanted = {
        key: value for key, value in _everything(template, privacy).items() if not (key.is_hook and hook_name(value))
    }
    return _wire_project(template, project, locating.by_search(wanted, project.owned))


def not_applied(target: Target, record: Record) -> list[str]:
    """In words, the template's settings that Unity had no file for. One that the user took out does not count."""
    in_files = _user_settings() | settings.entries(record.settings)
    for name in (SETTINGS, LOCAL_SETTINGS):
        in_files |= _read(target.claude / name)
    wanted = _everything(record.template, wants_privacy(record.template, load_config(target.project)))
    private = _of(record.template, PRIVACY)
    kinds = [
        PRIVACY_SETTINGS if key in private else KINDS.get(key.path[:2]) or KINDS.get(key.path[:1], key.path[0])
        for key, value in _yielding_to(in_files, wanted).items()
        if key not in in_files and not (key.is_hook and hook_name(value))
    ]
    return list(dict.fromkeys(kinds))


def wire(
    template: Template, project: MergedSettings, local: MergedSettings, *, privacy: bool, local_only: bool
) -> tuple[MergedSettings, MergedSettings]:
    """The two settings files, brought from what they hold to what the template wants."""
    common, users_own = _common(template, privacy), _user_settings()
    project = _wire_project(template, project, {} if local_only else _portable(common))
    in_project = settings.entries(project.settings)

    # The local file is the only one that a session in a subfolder or worktree reads, so it repeats the other.
    struck_out = project.owned.keys() - in_project.keys()
    wanted = {key: value for key, value in common.items() if key not in struck_out} | _of(template, LOCAL_SETTINGS)
    wanted = _yielding_to(users_own | _foreign(project), wanted)
    # A team's file is the same for everyone, so here the user's own value is put back on top of it.
    for key, written in project.owned.items():
        user_has_another = key in users_own and users_own[key] != written
        if key.item is None and in_project.get(key) == written and user_has_another:
            wanted[key] = users_own[key]
    located = locating.by_search(wanted, local.owned)
    return project, MergedSettings(*settings.merge(local.settings, local.owned, located))


def _wire_project(template: Template, project: MergedSettings, wanted: Entries) -> MergedSettings:
    if not template.shared:
        wanted = _yielding_to(_user_settings(), wanted)
    wanted = _yielding_to({OLD_ATTRIBUTION: project.settings.get("includeCoAuthoredBy")}, wanted)
    return MergedSettings(*settings.merge(project.settings, project.owned, wanted))


def _common(template: Template, privacy: bool) -> Entries:
    return _of(template, SETTINGS) | (_of(template, PRIVACY) if privacy else {})


def _everything(template: Template, privacy: bool) -> Entries:
    return _common(template, privacy) | _of(template, LOCAL_SETTINGS)


def _portable(entries: Entries) -> Entries:
    """Without those that would name this machine's `unity-hook`."""
    return {key: value for key, value in entries.items() if hook_name(value) is None}


def _of(template: Template, name: str) -> Entries:
    return settings.entries(settings.parse(template.files.get(name), f"the template's {name}"))


def _user_settings() -> Entries:
    return _read(Path(user_path()))


def _read(path: Path) -> Entries:
    try:
        return settings.entries(settings.parse(read_blob(path), str(path)))
    except UnityError:
        return {}  # The client ignores it too; `unity doctor` reports it.


def _foreign(file: MergedSettings) -> Entries:
    present = settings.entries(file.settings)
    return {key: value for key, value in present.items() if key not in file.owned or file.owned[key] != value}


def _yielding_to(theirs: Entries, wanted: Entries) -> Entries:
    """Lists add up across scopes, but a value of Unity's would override the user's."""
    taken = {key.path for key in theirs if key.item is None}
    if theirs.get(OLD_ATTRIBUTION):
        taken.add(("attribution",))
    return {key: value for key, value in wanted.items() if not {key.path, key.path[:1]} & taken}
