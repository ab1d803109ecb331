"""Finding all of a project's transcripts, those from before the install too, and recording what they have gained."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from glob import escape, glob
from typing import TYPE_CHECKING, NamedTuple

from unity_core import files, git
from unity_core.claude import transcripts
from unity_core.claude.folders import MAX_KEY_LENGTH, chosen_key, project_key
from unity_core.project import Project, find_project
from unity_core.session import Session
from unity_workflow.usage import is_on
from unity_workflow.usage.history import UsageHistory
from unity_workflow.usage.recorder import Recorder, files_of, preview, read_state

if TYPE_CHECKING:
    from unity_workflow.usage.recorder import State


class Behind(NamedTuple):
    """A session with something left to record."""

    session: Session
    state: State
    from_start: bool
    unread_bytes: int


Watcher = Callable[[list[Behind]], Iterable[Behind]]


def catch_up(history: UsageHistory, watch: Watcher = iter) -> list[str]:
    """Record all that is not recorded yet, and give what could not be done. `watch` can show the progress."""
    return _record(history, watch(_behind(history)))


def look(history: UsageHistory, *, record: bool) -> list[str]:
    """Like `catch_up`, for a reader that keeps coming back. A turn in progress is counted, but never recorded."""
    to_record, to_count = [], []
    for behind in _behind(history):
        if record and (behind.from_start or not behind.session.is_live()):
            to_record.append(behind)
        else:
            to_count.append(behind)
    problems = _record(history, to_record)
    for behind in to_count:
        if behind.from_start:
            behind.state["places"] = {}
        try:
            preview(behind.session, behind.state, history)
        except OSError as error:
            problems.append(f"Session {behind.session.id} is not fully counted: {error}")
    return problems


def _record(history: UsageHistory, sessions: Iterable[Behind]) -> list[str]:
    problems, done = [], []
    for behind in sessions:
        try:
            with Recorder(behind.session, history) as recorder:
                history.read_on()  # A hook may have recorded more before it let go of the session.
                if behind.from_start:
                    recorder.state["places"] = {}
                recorder.state["others"] = behind.state.get("others", [])
                recorder.catch_up(behind.state["transcript"])
            done.append(recorder)
        except OSError as error:
            problems.append(f"Session {behind.session.id} is not fully recorded: {error}")
    _correct_counts(done, history)
    return problems


def _behind(history: UsageHistory) -> list[Behind]:
    if not is_on(history.project):
        return []
    states = _with_unfollowed(history.project, _followed(history.project))
    history.read_on()  # So that it holds all that those states count.
    recorded = history.requests_by_session()
    found = []
    for session_id, state in states.items():
        from_start = not state.get("named") or recorded[session_id] < state.get("requests", 0)
        places = {} if from_start else state.get("places", {})
        own = files_of(session_id, state)
        sizes = {name: os.path.getsize(path) for name, (path, _, _) in own.items() if os.path.isfile(path)}
        unread = sum(abs(size - places.get(name, {}).get("offset", 0)) for name, size in sizes.items())
        if unread:
            found.append(Behind(Session(history.project, session_id), state, from_start, unread))
    return found


def _correct_counts(done: list[Recorder], history: UsageHistory) -> None:
    """A recorder counts the lines that it adds, and some of those only amend a request or restore it."""
    recorded = history.requests_by_session() if done else {}
    for recorder in done:
        if (count := recorded.get(recorder.session.id, 0)) != recorder.state.get("requests", 0):
            try:
                with recorder:
                    recorder.state["requests"] = count
            except OSError:
                continue  # The session is only read again.


def _followed(project: Project) -> dict[str, State]:
    followed = {}
    for name in files.names_in(project.state_path("sessions")):
        state = read_state(Session(project, name))
        transcript = state.get("transcript", "")
        if not transcripts.is_loose_agent(transcript) and (os.path.isfile(transcript) or state.get("others")):
            followed[name] = state
    return followed


def _with_unfollowed(project: Project, followed: dict[str, State]) -> dict[str, State]:
    """The others come oldest first, so that a parent is read before its forks."""
    keys = {project_key(root) for root in _roots(project)}
    known = {path for state in followed.values() for path in (state["transcript"], *state.get("others", ()))}
    openings = {path: transcripts.opening(path) for path in _candidates(keys) - known}
    ours = {cwd for cwd in {opening.cwd for opening in openings.values()} if cwd and _is_in(project, cwd)}
    states = dict(followed)
    for path in sorted(openings, key=lambda path: (openings[path].time, path)):
        opening = openings[path]
        folder, name = os.path.split(path)
        # Different paths can share a key. But a folder that was renamed to follow its project names the old path.
        moved_here = os.path.basename(folder) in keys and project_key(opening.cwd) != os.path.basename(folder)
        if not moved_here and opening.cwd not in ours:
            continue
        owner = opening.session if transcripts.is_loose_agent(path) else name.removesuffix(".jsonl")
        session_id = Session(project, owner).id
        state = states.setdefault(session_id, {"transcript": os.path.join(folder, f"{owner}.jsonl")})
        if path != state["transcript"]:
            state.setdefault("others", []).append(path)
    return states


def _candidates(keys: set[str]) -> set[str]:
    # A session that started in a subfolder has a folder of its own, whose name starts in the same way.
    patterns = {f"{key[:MAX_KEY_LENGTH]}*" for key in keys} | ({chosen_key()} - {""})
    projects = escape(transcripts.projects_folder())
    return {path for pattern in patterns for path in glob(os.path.join(projects, pattern, "*.jsonl"))}


def _is_in(project: Project, cwd: str) -> bool:
    return os.path.normcase(find_project(cwd).root) == os.path.normcase(project.root)


def _roots(project: Project) -> list[str]:
    """The project's folder, and each of its linked worktrees."""
    checkout = git.checkout_root(project.root)
    pointers = glob(os.path.join(escape(git.git_dir(checkout)), "worktrees", "*", "gitdir")) if checkout else []
    worktrees = [os.path.join(os.path.dirname(path), files.read_text(path).strip(), os.pardir) for path in pointers]
    return [project.root, *map(os.path.realpath, worktrees)]
