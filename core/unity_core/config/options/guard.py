from unity_core.config.options.option import Option, gains_members, loses_members, switched_off

DENY, ASK = "deny", "ask"
# Each rule's verdict, and what a command that breaks it would do.
RULES = {
    "project-root": (DENY, "delete the project, or all that is in it"),
    "git-dir": (DENY, "destroy the repository's history"),
    "claude-dir": (DENY, "delete the project's Claude Code folder"),
    "home": (DENY, "delete the home folder, or all that is in it"),
    "system-path": (DENY, "delete a system path"),
    "protected-path": (DENY, "delete or overwrite a path that the user protected"),
    "privilege": (DENY, "run something as another user"),
    "disk": (DENY, "write to or format a disk"),
    "recursive-permissions": (DENY, "change the permissions or owner of everything in a system path or home"),
    "outside-project": (ASK, "delete or wipe something outside the project"),
    "unknown-target": (ASK, "delete recursively, and the target cannot be worked out"),
    "git-discard": (ASK, "discard work that is not committed"),
    "git-stash": (ASK, "drop stashed work"),
    "protected-branch": (ASK, "force-push or delete a protected branch"),
    "guard-off": (ASK, "switch the guard off, or change the settings that it depends on"),
}

OPTIONS = {
    "guard.enabled": Option(True, "Check shell commands before they run", weakens=switched_off),
    "guard.protected_paths": Option([], "More paths that no command may delete or overwrite", weakens=loses_members),
    "guard.disposable_paths": Option(
        [], "Paths outside the project that may be deleted without asking", weakens=gains_members
    ),
    "guard.allowed_commands": Option(
        [], "Commands that the guard lets through; * matches within a word", weakens=gains_members
    ),
    **{
        f"guard.rules.{name}": Option(True, f"{verdict.capitalize()} when a command would {harm}", weakens=switched_off)
        for name, (verdict, harm) in RULES.items()
    },
}
