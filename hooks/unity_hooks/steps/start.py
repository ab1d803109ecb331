"""Orienting a session as it starts. After a compaction, `restore` speaks instead."""

import os

from unity_core import files, journal
from unity_core.claude import shell as client_shell
from unity_core.errors import UnityError
from unity_core.parts import WORKFLOW
from unity_core.system import platforms
from unity_core.wording import listed
from unity_hooks.event import Event, Reply
from unity_hooks.steps import facts, git_state
from unity_hooks.steps.context import Section, fit, shorten
from unity_hooks.steps.write_up import WRITE_UP, of_last_session
from unity_workflow import memory, persona, yolo
from unity_workflow.session.progress import Progress

MAX_WRITE_UP = 2500


def orient(event: Event, reply: Reply) -> None:
    if event.source == "compact":
        return
    known = facts.gather(event)
    # A resumed session still has in its history what it was told before.
    said = facts.recap(event, known) | facts.news(event, known) if event.source == "resume" else known
    if WORKFLOW in event.project.parts and not (event.source == "resume" and facts.was_just_restored(event)):
        _tell_state_of_work(event, reply, known, said)
    elif lines := facts.lines(said):
        reply.context.append(lines)
    reply.notices += facts.problem_notices(event)
    facts.mark_told(event, known)


def _tell_state_of_work(event: Event, reply: Reply, known: facts.Facts, said: facts.Facts) -> None:
    project, source = event.project, event.source
    system, shell = platforms.description(), client_shell.name()
    git, drift = git_state.read(project), _memory_drift(event)
    state = [
        f"System: {system}, shell {shell}",
        git_state.summary(git),
        f"Worktree: {project.work_root}" if project.work_root != project.root else "",
        f"Unity's files: {project.claude_dir}" if os.path.realpath(event.start_folder) != project.root else "",
        facts.lines(said, "git_flow", "ledger", "finalized", "user", "settings"),
        drift,
        facts.lines(said, "persona", "yolo"),
    ]
    sections = [
        Section("Unity: session state", "\n".join(filter(None, state)), floor=4000),
        Section("", facts.lines(said, "active", "next"), rank=1),
        Section("", facts.lines(said, "laws"), floor=4000),
    ]
    if source not in ("resume", "fork"):
        sections.append(Section("How the last session ended (background, not a request)", _write_up(event), rank=2))
    reply.context.append(fit(event, sections))
    progress = Progress(event.session)
    environment = {
        "session_id": event.session.id,
        "source": source,
        "time": journal.local_time(),
        "system": system,
        "shell": shell,
        "project": project.root,
        "work_root": project.work_root,
        "git": git,
        "git_flow": known["git_flow"].removeprefix("Git Flow: "),
        "ledger": progress.summary,
        "active_tasks": progress.active,
        "last_finalized": progress.last_finalized,
        "memory_drift": drift,
        "persona": persona.current(project),
        "yolo": yolo.is_on(event.session),
    }
    event.session.publish(".session-env.json", files.dump_json(environment))


def _memory_drift(event: Event) -> str:
    try:
        names = memory.drift(event.project)
    except (UnityError, OSError) as error:
        return f"Memory: cannot be checked. {error}"
    return f"Memory drift: {listed(names, 5)} (see `unity memory sync`)" if names else ""


def _write_up(event: Event) -> str:
    path = event.project.path(WRITE_UP)
    text = of_last_session(event)
    short = shorten(text, MAX_WRITE_UP)
    return text if short == text else f"{short}\n(The whole of it is in {path})"
