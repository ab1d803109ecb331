"""The guard's settings."""

from unity_core.config.options.option import Option, gains_members, loses_members, switched_off
from unity_core.guard_rules import RULES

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
        f"guard.rules.{name}": Option(
            True, f"{rule.verdict.capitalize()} when a command would {rule.harm}", weakens=switched_off
        )
        for name, rule in RULES.items()
        if not rule.fixed
    },
}
