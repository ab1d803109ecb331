"""Finding all of a project's transcripts, those from before the install too."""

from __future__ import annotations

import os
from glob import escape, glob
from itertools import islice

from unity_core import files, git, journal
from unity_core.client.folders import MAX_KEY_LENGTH, chosen_key, client_config_dir, project_key
from unity_core.project import Project, find_project
from unity_core.session import Session
from unity_core.usage import STATE
from unity_core.usage.history import UsageHistory
from unity_core.usage.recorder import Recorder

HEAD_LINES = 200


def catch_up(project: Project, known: UsageHistory) -> list[str]:
    """Record all that is not recorded yet, in the usage file and in `known`. Gives what could not be done."""
    sessions = project.state_path("sessions")
    followed = {
        name: transcript
        for name in (os.listdir(sessions) if os.path.isdir(sessions) else ())
        if os.path.isfile(transcript := Session(project, name).read(STATE).get("transcript", ""))
    }
    problems = []
    for session_id, transcript in [*followed.items(), *_unfollowed(project, set(followed.values()))]:
        try:
            with Recorder(Session(project, session_id), known) as recorder:
                recorder.catch_up(transcript)
        except OSError as error:
            problems.append(f"Session {session_id} is not fully recorded: {error}")
    return problems


def _unfollowed(project: Project, followed: set[str]) -> list[tuple[str, str]]:
    """Oldest first, so that a parent is read before its forks."""
    keys = {project_key(root) for root in _roots(project)}
    # A session that started in a subfolder has a folder of its own, whose name starts in the same way.
    patterns = {f"{key[:MAX_KEY_LENGTH]}*" for key in keys} | ({chosen_key()} - {""})
    projects = escape(os.path.join(client_config_dir(), "projects"))
    found = []
    for path in {path for pattern in patterns for path in glob(os.path.join(projects, pattern, "*.jsonl"))} - followed:
        cwd, began = _opening(path)
        folder = os.path.basename(os.path.dirname(path))
        # Different paths can share a key. But a folder that was renamed to follow its project names the old path.
        moved_here = folder in keys and project_key(cwd) != folder
        if moved_here or (cwd and os.path.normcase(find_project(cwd).root) == os.path.normcase(project.root)):
            found.append((began, os.path.basename(path).removesuffix(".jsonl"), path))
    return [(session_id, path) for _, session_id, path in sorted(found)]


def _roots(project: Project) -> list[str]:
    """The project's folder, and each of its linked worktrees."""
    checkout = git.checkout_root(project.root)
    pointers = glob(os.path.join(escape(git.git_dir(checkout)), "worktrees", "*", "gitdir")) if checkout else []
    worktrees = [os.path.join(os.path.dirname(path), files.read_text(path).strip(), os.pardir) for path in pointers]
    return [project.root, *map(os.path.realpath, worktrees)]


def _opening(transcript: str) -> tuple[str, str]:
    """Where and when a session began."""
    began = ""
    try:
        with open(transcript, "rb") as file:
            for row in map(journal.parse_line, islice(journal.lines_of(file), HEAD_LINES)):
                began = began or str(row.get("timestamp") or "")
                if isinstance(row.get("cwd"), str):
                    return row["cwd"], began
    except OSError:
        pass  # Reading it for its usage reports the error.
    return "", began
