"""What the model should know about the project, a line for each fact, and which of them it has not been told."""

import os

from unity_core import files, git
from unity_core.parts import WORKFLOW
from unity_core.project import CONSTRAINTS, find_project
from unity_hooks.event import Event
from unity_safety import laws
from unity_safety.branches import is_protected
from unity_workflow import persona, yolo
from unity_workflow.ledger.location import DEFAULT_FOLDER
from unity_workflow.session.progress import Progress

INDEX = os.path.join("rules", "unity.md")
MAX_TASK_LENGTH = 400
RESTORED = "restored"  # Among the facts that were told, from a compaction until the next prompt.
# What to say when a fact that the model was told has ceased to hold.
GONE = {
    "active": "In progress: nothing",
    "persona": "Persona: off. Speak in your ordinary voice.",
    "laws": "The LAWs in .claude/rules/unity.md are in force again.",
}

Facts = dict[str, str]


def gather(event: Event) -> Facts:
    return (_of_workflow(event) if WORKFLOW in event.project.parts else {}) | {
        "user": persona.about_user(event.project),
        "persona": persona.anchor(event.project),
        "settings": _settings_problems(event),
        "laws": laws_not_in_index(event),
    }


def _of_workflow(event: Event) -> Facts:
    progress = Progress(event.session)
    # With a request comes a task of its own, and the backlog's next one would only mislead.
    opening = event.user_prompt.split(maxsplit=1)
    is_request = len(opening) == 2 and opening[0] in ("/workflow", "/yolo")
    has_next = progress.next not in ("", *progress.active) and not is_request
    branch = git.branch(event.project.work_root)
    return {
        "branch": f"Branch: {branch}" if branch else "",
        "git_flow": _git_flow(event, branch),
        "ledger": _ledger(progress),
        "active": in_progress(progress),
        "next": f"Next task: {_clip(progress.next)}" if has_next else "",
        "finalized": progress.last_finalized and f"Last finalized: {_clip(progress.last_finalized)}",
        "yolo": yolo_state(event),
    }


def recap(event: Event, facts: Facts) -> Facts:
    """Nothing right after a compaction, which has said it all."""
    keys = () if was_just_restored(event) else ("branch", "ledger", "active", "next")
    return {key: facts[key] for key in keys if key in facts}


def was_just_restored(event: Event) -> bool:
    return bool(event.session.read("told").get(RESTORED))


def news(event: Event, facts: Facts) -> Facts:
    """The facts that differ from what the session was last told, as they should be said."""
    told = event.session.read("told")
    changed = {key: line or GONE.get(key, "") for key, line in facts.items() if line != told.get(key, "")}
    return {key: line for key, line in changed.items() if line}


def mark_told(event: Event, facts: Facts) -> None:
    told = event.session.read("told")
    if told | facts != told:
        event.session.write("told", told | facts)


def lines(facts: Facts, *keys: str) -> str:
    return "\n".join(facts[key] for key in keys or facts if facts.get(key))


def yolo_state(event: Event) -> str:
    return yolo.instructions(event.session) or "YOLO: off"


def in_progress(progress: Progress) -> str:
    more = [f"and {progress.more_active} more (`unity tasks list`)"] if progress.more_active else []
    return "\n".join(f"In progress: {_clip(text)}" for text in progress.active + more)


def problem_notices(event: Event) -> list[str]:
    """For the user."""
    return [f"Unity: {problem[:400]}" for problem in event.config.problems[:10]]


def _ledger(progress: Progress) -> str:
    moved = "" if progress.folder == DEFAULT_FOLDER else f" (in {progress.folder}/, not docs/)"
    return f"Ledger{moved}: {progress.summary or 'empty'}"


def _clip(text: str) -> str:
    return text if len(text) <= MAX_TASK_LENGTH else f"{text[:MAX_TASK_LENGTH]}... (`unity tasks show` has the rest)"


def _git_flow(event: Event, branch: str | None) -> str:
    mode = event.config.mode_of("git-flow")
    if mode == "off":
        return "Git Flow: off"
    protected = is_protected(branch, event.config)
    return f"Git Flow: on ({mode})" + (f". {branch} is protected: work on a feature/* branch." if protected else "")


def _settings_problems(event: Event) -> str:
    problems = " ".join(problem[:300] for problem in event.config.problems[:10])
    return problems and f"Settings: {problems} Tell the user."


def laws_not_in_index(event: Event) -> str:
    """The template's LAWs, unless the client has loaded an index that states them as they are."""
    built_in = event.config.law_book.built_in
    in_force = laws.one_liners(built_in, event.config) or "None is in force."
    # What the client loads depends on where the session started, not on where it has gone since.
    start = event.project if event.cwd == event.start_folder else find_project(event.start_folder)
    index = files.read_text(os.path.join(start.work_root, ".claude", INDEX), 1 << 20)
    if not index:
        whereabouts = event.project.team_path(CONSTRAINTS)
        return f"Unity's index is not loaded here. These LAWs bind you, and {whereabouts} explains them:\n{in_force}"
    stated = laws.stated_in(index, built_in) or "None is in force."
    if stated == in_force:
        return f"The LAWs in force:\n{in_force}" if event.config.problems else ""
    if stated == laws.one_liners(built_in, event.config, labelled=False) and not event.config.problems:
        enforced = [law.name for law in built_in if laws.mode(law, event.config) in laws.STOPPING]
        return f"Enforced LAWs: {', '.join(enforced) or 'none'}" if len(built_in) > 1 else ""
    return f"The LAWs in .claude/rules/unity.md are stale. Only these hold, and any other there is off:\n{in_force}"
