"""The files that bind the model. Only the user may change them, whichever tool the model reaches for."""

import os

from unity_core import clients
from unity_core.claude.settings import user_path
from unity_core.project import CONFIG, LAST_GOOD, LAWS_FILE, LOCAL_CONFIG, OWN_LAWS, PASSES, RECORD, Project
from unity_core.projects import USER_HOOKS_ID, user_hooks_file

# These also hold what is not Unity's, such as saved approvals.
CLIENT_SETTINGS = ("settings.json", "settings.local.json")
# Inside `.claude/`. A folder binds with all that is in it.
BINDING = (*CLIENT_SETTINGS, CONFIG, LOCAL_CONFIG, RECORD, LAWS_FILE, OWN_LAWS, LAST_GOOD, PASSES, USER_HOOKS_ID)


def paths(project: Project) -> list[str]:
    """Where they are for one session: in the project, in the worktree that it is in, and in the user's home."""
    roots = dict.fromkeys((project.root, project.work_root))
    inside = [os.path.join(root, ".claude", *name.split("/")) for root in roots for name in BINDING]
    return [*inside, user_path(), user_hooks_file()]


def paths_of_other_clients(project: Project) -> list[str]:
    """Most people have few of these."""
    roots = dict.fromkeys((project.root, project.work_root))
    return [path for client in clients.OTHERS.values() for path in client.settings_paths(*roots)]
