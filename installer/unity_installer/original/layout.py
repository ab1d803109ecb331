"""The original template's files and wiring, and how to tell that a project has them. Paths are inside `.claude/`."""

import os
import re
from collections.abc import Collection

from unity_installer.target import Target

COMMON_HOOKS = ("pre-compact-snapshot", "post-compact-restore", "usage-track", "pre-tool-bash-safety")
TELLING_HOOKS = (
    "session-start-env-dump",
    "user-prompt-state-refresh",
    "post-tool-memory-sync",
    "stop-session-writeup",
    "pre-tool-public-repo-guard",
    "skill-context-inject",
)
HOOKS = (*COMMON_HOOKS, *TELLING_HOOKS)
# Each mood, and the persona that it was a mood of.
MOODS = {
    "wild": "girlfriend",
    "sweet": "girlfriend",
    "strict": "housewife",
    "cozy": "housewife",
    "feral": "kittycat",
    "purr": "kittycat",
}
INSTALLERS = ("unity-install", "unity-update")  # A project for the game engine might have these.
TELLING_COMMANDS = ("claude-publish", "unity-admin-init")
PERSONAS = ("unity", "girlfriend", "housewife", "kittycat")
COMMANDS = (
    "workflow",
    "setup",
    "yolo",
    "sober",
    "super-review",
    "template",
    *INSTALLERS,
    *TELLING_COMMANDS,
    *PERSONAS,
    *MOODS,
)
# Older versions have no hooks, and these agents in place of one for each command.
OLDER_AGENTS = ("architect", "coder", "documenter", "hooks", "orchestrator", "planner", "timestamp", "unity-coder")
SCAFFOLDS = ("handicapped-template", "persona-template")
PERSONA_AGENTS = (
    *(f"unity-{name}" for name in ("persona", "girlfriend", "housewife", "kittycat")),
    *(f"unity-{persona}-{mood}" for mood, persona in MOODS.items()),
)
DOCUMENTS = ("ARCHITECTURE", "DECOMPOSED", "FINALIZED", "NOW", "ROADMAP", "SKILL_TREE", "TODO")
MEMORY_NOTES = "memory-templates/feedback_*.md"
# The ones that it shipped. People added their own under the same pattern, and the model should not forget those.
OWN_NOTES = (
    *("atree_scan_engine", "case_insensitivity", "cjs_only_in_claude", "claude_ip_boundary", "do_the_work", "git_flow"),
    *("harness_layer", "mode_switching", "no_appdata_term", "no_claude_attribution", "no_github_reflex"),
    *("settings_hardening", "template_push_scope", "unity_is_default", "usage_tracking", "use_askuserquestion"),
    *("workflow_validated", "yolo_mode", "800_line_read", "admin_portal_awareness", "docs_before_push"),
    *("finalized_before_delete", "joints_not_cigs", "law_0_verbatim", "never_delete_todo_info", "no_corporate_voice"),
    *("no_imaginary", "no_tests_ever", "profanity_natural", "task_numbers_placement", "three_streams"),
    "us_we_possessive",
)


def _forms(names: Collection[str], *patterns: str) -> tuple[str, ...]:
    return tuple(pattern.format(name) for name in names for pattern in patterns)


_HOOK, _COMMAND = ("hooks/{}.cjs", "hooks/{}.sh"), ("skills/{}/SKILL.md", "commands/{}.md")
# Each sign, in any of its forms. Others' kits may share one by chance, so it takes two.
SIGNS = (
    _forms(COMMON_HOOKS, *_HOOK),
    *(_forms([name], *_HOOK) for name in TELLING_HOOKS),
    _forms(INSTALLERS, *_COMMAND, "scripts/{}.sh", "scripts/{}.ps1"),
    *(_forms([name], *_COMMAND) for name in TELLING_COMMANDS),
    ("ImHanddicapped.txt",),
    (".claudereadme.md",),
    _forms(PERSONA_AGENTS, "agents/{}.md"),
    ("agents/handicapped-template.md",),
    ("bin/atree", "bin/atree.exe"),
)
FILES = (
    *(name for forms in SIGNS for name in forms),
    *("CLAUDE.md", "CONSTRAINTS.md", "WORKFLOW.md", "README.md", "start.sh", "start.bat", "statusline.sh"),
    *_forms(COMMANDS, *_COMMAND, "agents/{}.md"),
    *_forms(DOCUMENTS, "templates/{}.md"),
    *_forms(("scanner", *SCAFFOLDS), "agents/{}.md"),
    "memory-templates/MEMORY.md",
)
OLDER_FILES = _forms(OLDER_AGENTS, "agents/{}.md")
_SCRIPT = re.compile(rf"\.claude[\"']?/(statusline\.sh|hooks/(?:{'|'.join(HOOKS)})\.(?:cjs|sh))\b")


def count_signs(target: Target, unitys: Collection[str]) -> int:
    return sum(any(name not in unitys and os.path.isfile(target.claude / name) for name in forms) for forms in SIGNS)


def files_in(target: Target, unitys: Collection[str]) -> list[str]:
    """Not those that Unity wrote under the same names, nor any that a link leads to."""
    notes = [path.relative_to(target.claude).as_posix() for path in target.claude.glob(MEMORY_NOTES)]
    # In a newer version, an agent called "planner" is the user's own.
    older = OLDER_FILES if os.path.isfile(target.claude / "agents/timestamp.md") else ()
    names = (*FILES, *notes, *older)
    present = {name for name in names if name not in unitys and os.path.isfile(target.claude / name)}
    return sorted(name for name in present if not target.obstacle(name))


def script_of(entry: object) -> str | None:
    """Which of the template's scripts a handler or a status line runs."""
    if not isinstance(entry, dict):
        return None
    arguments = entry.get("args")
    words = [entry.get("command"), *(arguments if isinstance(arguments, list) else ())]
    found = _SCRIPT.search(" ".join(map(str, words)).replace("\\", "/"))
    return found[1] if found else None
