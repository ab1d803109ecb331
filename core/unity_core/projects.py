"""The projects that this user has installed into. Both lists lie outside them, so no clone can enrol itself."""

import os

from unity_core import files, git
from unity_core.claude.folders import client_config_dir
from unity_core.project import MACHINE, STATE_FOLDER, Project, find_project
from unity_core.system import folders, platforms

# In a project's folder of backups: the project's path.
NOTE = "project"
# Inside `.claude/`: a random id, which the user's list repeats. Unlike a path, it survives a move.
USER_HOOKS_ID = f"{STATE_FOLDER}/user-hooks-id"


def known_roots() -> list[str]:
    """Also those that have since been moved, deleted or wiped."""
    backups = folders.state("backups")
    roots = set()
    for name in os.listdir(backups) if os.path.isdir(backups) else ():
        try:
            with open(os.path.join(backups, name, NOTE), "rb") as note:
                roots.add(os.fsdecode(note.read()))
        except OSError:
            continue
    return sorted(roots - {""})


def installed() -> list[Project]:
    return [project for project in map(Project, known_roots()) if project.installed]


def is_set_up_here(project: Project) -> bool:
    """Whether this user installed Unity there. A mere clone must not get its LAWs' programs and its check run."""
    if not (project.installed and os.path.exists(project.path(MACHINE))):
        return False
    # It may have been moved since, or be mounted in a container.
    return project.root in known_roots() or git.run(project.claude_dir, "ls-files", "--", MACHINE) == ""


def user_hooks_file() -> str:
    """Which projects the hooks in the user's settings serve. It lies beside them: each account has its own pair."""
    return os.path.join(client_config_dir(), "unity-projects.json")


def user_hooks_id(project: Project) -> str:
    return files.read_text(project.path(USER_HOOKS_ID), 100).strip()


def has_user_hooks(project: Project) -> bool:
    if not (own_id := user_hooks_id(project)):
        return False
    listed = files.read_state(user_hooks_file()).get("projects")
    return isinstance(listed, dict) and any(entry.get("id") == own_id for entry in listed.values())


def runs_user_hook(name: str, start: str) -> bool:
    """Whether `unity-hook NAME --user` has anything to do in a session that started in this folder."""
    project = find_project(start)
    return has_user_hooks(project) and not _wired_locally(name, project, os.path.realpath(start))


def _wired_locally(name: str, project: Project, start: str) -> bool:
    """The client reads the local settings of the start folder and, except on Windows, of the repository's root."""
    from unity_core.claude.handlers import hook_name

    read_in = {start}
    if not platforms.WINDOWS and git.checkout_root(project.root) == project.root:
        read_in.add(project.root)
    for folder in read_in:
        hooks = files.read_state(Project(folder).path("settings.local.json")).get("hooks")
        try:
            handlers = [handler for groups in (hooks or {}).values() for group in groups for handler in group["hooks"]]
            if any(hook_name(handler) == name for handler in handlers):
                return True
        except (AttributeError, LookupError, TypeError):
            continue  # The client drops such a file's hooks.
    return False
