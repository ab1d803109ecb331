"""The original template's files and wiring, and how to tell that a project has them. Paths are inside `.claude/`."""

from __future__ import annotations

import os
import re
from collections.abc import Collection

from unity_installer.target import Target

HOOKS = (
    "session-start-env-dump",
    "post-compact-restore",
    "user-prompt-state-refresh",
    "post-tool-memory-sync",
    "pre-compact-snapshot",
    "stop-session-writeup",
    "usage-track",
    "pre-tool-bash-safety",
    "pre-tool-public-repo-guard",
    "skill-context-inject",
)
# Each mood, and the persona that it was a mood of.
MOODS = {
    "wild": "girlfriend",
    "sweet": "girlfriend",
    "strict": "housewife",
    "cozy": "housewife",
    "feral": "kittycat",
    "purr": "kittycat",
}
TELLING_COMMANDS = ("claude-publish", "unity-install", "unity-update", "unity-admin-init")
PERSONAS = ("unity", "girlfriend", "housewife", "kittycat")
COMMANDS = ("workflow", "setup", "yolo", "sober", "super-review", "template", *TELLING_COMMANDS, *PERSONAS, *MOODS)
DOCUMENTS = ("ARCHITECTURE", "DECOMPOSED", "FINALIZED", "NOW", "ROADMAP", "SKILL_TREE", "TODO")
MEMORY_NOTES = "memory-templates/feedback_*.md"
# The ones that it shipped. People added their own under the same pattern, and the model should not forget those.
OWN_NOTES = (
    *("atree_scan_engine", "case_insensitivity", "cjs_only_in_claude", "claude_ip_boundary", "do_the_work", "git_flow"),
    *("harness_layer", "mode_switching", "no_appdata_term", "no_claude_attribution", "no_github_reflex"),
    *("settings_hardening", "template_push_scope", "unity_is_default", "usage_tracking", "use_askuserquestion"),
    *("workflow_validated", "yolo_mode"),
)

# Each sign, in any of its forms. Others' kits may share one by chance, so it takes two.
SIGNS = (
    *((f"hooks/{name}.cjs", f"hooks/{name}.sh") for name in HOOKS),
    *((f"skills/{name}/SKILL.md", f"commands/{name}.md") for name in TELLING_COMMANDS),
    *((f"scripts/{name}.sh", f"scripts/{name}.ps1") for name in ("unity-install", "unity-update")),
    ("ImHanddicapped.txt",),
    (".claudereadme.md",),
    ("agents/unity-persona.md",),
    ("bin/atree", "bin/atree.exe"),
)
FILES = (
    *(name for forms in SIGNS for name in forms),
    *("CLAUDE.md", "CONSTRAINTS.md", "WORKFLOW.md", "README.md", "start.sh", "start.bat", "statusline.sh"),
    *(f"skills/{name}/SKILL.md" for name in COMMANDS),
    *(f"commands/{name}.md" for name in COMMANDS),
    *(f"agents/{name}.md" for name in (*COMMANDS, "scanner")),
    *(f"templates/{name}.md" for name in DOCUMENTS),
    "memory-templates/MEMORY.md",
)
_SCRIPT = re.compile(rf"\.claude[\"']?/(statusline\.sh|hooks/(?:{'|'.join(HOOKS)})\.(?:cjs|sh))\b")


def count_signs(target: Target, unitys: Collection[str]) -> int:
    return sum(any(name not in unitys and os.path.isfile(target.claude / name) for name in forms) for forms in SIGNS)


def files_in(target: Target, unitys: Collection[str]) -> list[str]:
    """Not those that Unity wrote under the same names, nor any that a link leads to."""
    notes = [path.relative_to(target.claude).as_posix() for path in target.claude.glob(MEMORY_NOTES)]
    present = {name for name in (*FILES, *notes) if name not in unitys and os.path.isfile(target.claude / name)}
    return sorted(name for name in present if not target.obstacle(name))


def script_of(entry: object) -> str | None:
    """Which of the template's scripts a handler or a status line runs."""
    if not isinstance(entry, dict):
        return None
    arguments = entry.get("args")
    words = [entry.get("command"), *(arguments if isinstance(arguments, list) else ())]
    found = _SCRIPT.search(" ".join(map(str, words)).replace("\\", "/"))
    return found[1] if found else None
