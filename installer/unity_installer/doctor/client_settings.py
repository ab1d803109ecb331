"""Whether the client's settings leave Unity's hooks, commands, index and privacy in force."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase

from unity_core import files, projects
from unity_core.claude import policy
from unity_core.claude import settings as client
from unity_core.claude.settings import LOCAL, MANAGED, PROJECT, USER, SettingsFile
from unity_core.errors import UnityError
from unity_core.project import Project
from unity_installer.doctor import complaints, known_good
from unity_installer.doctor.problem import Problem
from unity_installer.plan.wiring import PRIVACY
from unity_installer.record import load_record
from unity_installer.target import Target
from unity_workflow.config import load_config

INDEX = "rules/unity.md"
ASK_ADMINISTRATOR = "Only your administrator can change that."
# Each variable, what it does, and the files whose `env` the client takes it from.
SWITCHES = (
    ("CLAUDE_CODE_SIMPLE", "switches every hook, command and rule off", (USER, MANAGED)),
    ("CLAUDE_CODE_SAFE_MODE", "switches every hook, command and rule off", (USER, MANAGED)),
    ("CLAUDE_CODE_DISABLE_CLAUDE_MDS", "keeps the LAWs from the model", (USER, PROJECT, LOCAL, MANAGED)),
)


def problems(target: Target, *, afresh: bool) -> Iterator[Problem]:
    own, managed = client.own_files(target.project), policy.managed_settings()
    doubtful = [file for file in own if afresh or not (file.content and known_good.fits(file.content))]
    found = complaints.ask(target.root, doubtful, afresh=afresh)
    for complaint in found:
        yield _explained(complaint, wiring_file(target.project, own))
    dropped = [complaint.file for complaint in found if complaint.drops_file]
    stack = [file for file in own if file not in dropped] + managed
    yield from _unreadable(managed)
    yield from _managed_limits(managed)
    yield from _switched_off(stack)
    yield from _index_excluded(target, stack)
    yield from _commands_off(target, stack)
    yield from _privacy_overridden(target, stack)


def wiring_file(project: Project, own: list[SettingsFile]) -> SettingsFile:
    """The file that holds Unity's hooks for this project."""
    user, _, local = own
    return user if projects.has_user_hooks(project) and not _has_hooks(local) else local


def _has_hooks(file: SettingsFile) -> bool:
    return "unity-hook" in files.read_text(file.path)  # As text, since it may not parse.


def _explained(complaint: complaints.Complaint, wired: SettingsFile) -> Problem:
    path, text = complaint.file.path, complaint.text[:300]
    if not complaint.drops_file:
        return Problem(
            f"Claude Code skips one entry of {path}, and uses the rest. {text}", "Correct it.", failing=False
        )
    if complaint.file is wired:
        return Problem(f"Claude Code drops all of {path}, so none of Unity's hooks run. {text}", "Correct that value.")
    return Problem(
        f"Claude Code drops all of {path}. Unity's hooks are not in it. {text}", "Correct it.", failing=False
    )


def _unreadable(managed: list[SettingsFile]) -> Iterator[Problem]:
    for file in managed:
        try:
            if not file.content:
                files.read_object(file.path)
        except UnityError as error:
            yield Problem(f"{error.problem} Claude Code does not start until it is.", ASK_ADMINISTRATOR)
        except OSError as error:
            yield Problem(f"{file.path} cannot be read ({error.strerror}).", ASK_ADMINISTRATOR, failing=False)


def _managed_limits(managed: list[SettingsFile]) -> Iterator[Problem]:
    # The client takes a value that it does not understand as the strictest.
    key = "allowManagedHooksOnly"
    if (file := client.deciding(managed, key)) and file.get(key) is not False:
        yield Problem(f"{key} in {file.path} switches Unity's hooks off.", ASK_ADMINISTRATOR)
    key = "allowManagedPermissionRulesOnly"
    if (file := client.deciding(managed, key)) and file.get(key) is not False:
        yield Problem(f"{key} in {file.path} makes Claude Code ask about `unity tasks`.", ASK_ADMINISTRATOR)
    key = "strictPluginOnlyCustomization"
    last = client.deciding(managed, key)
    for part, ours in (("hooks", "hooks"), ("skills", "commands"), ("agents", "agents")):
        if last and isinstance(last.get(key), list):  # Lists add up across the files.
            file = next((file for file in managed if isinstance(file.get(key), list) and part in file.get(key)), None)
        else:
            file = last if last and last.get(key) is not False else None
        if file:
            yield Problem(f"{key} in {file.path} switches Unity's {ours} off.", ASK_ADMINISTRATOR)


def _switched_off(stack: list[SettingsFile]) -> Iterator[Problem]:
    if (file := client.deciding(stack, "disableAllHooks")) and file.get("disableAllHooks") is not False:
        yield Problem(f"disableAllHooks in {file.path} switches every hook off.", _remove_from(file))
    for variable, effect, scopes in SWITCHES:
        file = client.deciding([file for file in stack if file.scope in scopes], "env", variable)
        if file and client.is_switched_on(file.get("env", variable)):
            yield Problem(f"{variable} in {file.path} {effect}.", _remove_from(file))
        elif not file and client.is_switched_on(os.environ.get(variable)):
            yield Problem(f"{variable} in your environment {effect}.", "Unset it in your shell's profile.")


def _index_excluded(target: Target, stack: list[SettingsFile]) -> Iterator[Problem]:
    index = (target.claude / INDEX).as_posix()
    for file in stack:
        patterns = file.get("claudeMdExcludes")
        if isinstance(patterns, list) and any(fnmatchcase(index, str(pattern)) for pattern in patterns):
            yield Problem(f"claudeMdExcludes in {file.path} keeps the LAWs from the model.", _remove_from(file))


def _commands_off(target: Target, stack: list[SettingsFile]) -> Iterator[Problem]:
    for name in command_names(target):
        if (file := client.deciding(stack, "skillOverrides", name)) and file.get("skillOverrides", name) == "off":
            yield Problem(f"skillOverrides in {file.path} switches /{name} off.", _remove_from(file))


def _privacy_overridden(target: Target, stack: list[SettingsFile]) -> Iterator[Problem]:
    """The user's own value is their choice, which Unity yields to. An administrator's is news to them."""
    if not load_config(target.project).get("privacy"):
        return
    for variable in files.read_state(target.project.path(PRIVACY)).get("env", {}):
        file = client.deciding(stack, "env", variable)
        if file and file.scope == MANAGED and file.get("env", variable) == "":
            yield Problem(f"{file.path} clears {variable}, so the privacy setting does not hold.", ASK_ADMINISTRATOR)


def command_names(target: Target) -> list[str]:
    """The slash commands that Unity installed here."""
    record = load_record(target.claude)
    paths = record.template.files if record else {}
    return [path.removeprefix("commands/").removesuffix(".md") for path in paths if fnmatchcase(path, "commands/*.md")]


def _remove_from(file: SettingsFile) -> str:
    return ASK_ADMINISTRATOR if file.scope == MANAGED else "Remove it from that file."
