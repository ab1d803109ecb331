"""Every setting."""

from __future__ import annotations

from unity_core.config.keys import fold
from unity_core.config.options.option import (
    MODES,
    Option,
    changed,
    gains_members,
    loses_members,
    lowered,
    mode_option,
    raised,
    switched_off,
)
from unity_core.guard_rules import RULES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_core.laws import Law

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
    "undo.enabled": Option(True, "Save what a command would destroy, for `unity undo`", weakens=switched_off),
    "undo.max_megabytes": Option(1024, "How large this project's checkpoints may grow", weakens=lowered),
    "undo.max_days": Option(14, "How long a checkpoint is kept", weakens=lowered),
    "git_flow.protected_branches": Option(
        ["main", "master", "develop"], "Branches that Git Flow and the guard protect", weakens=loses_members
    ),
    "ip_boundary.trusted_hosts": Option(
        [], "Hosts, or host/owner prefixes, that may receive Unity's files", weakens=gains_members
    ),
    "read_before_edit.max_kilobytes": Option(64, "Past this size, read-before-edit only reminds", weakens=lowered),
    "ledger.folder": Option("docs", "The folder that holds the ledger, from the project's root", weakens=changed),
    "verify.command": Option("", "The project's check, which finished work must pass", weakens=changed),
    "verify.timeout_seconds": Option(600, "How long that check may run before it counts as failed", weakens=raised),
    "yolo.commit": Option(True, "Whether YOLO commits each task that it closes", weakens=switched_off),
    "yolo.pause_seconds": Option(60, "How long YOLO waits for you before it takes the next task (3600 at most)"),
    "yolo.max_continuations": Option(
        50, "How many times YOLO may wake the model before it turns itself off", weakens=raised
    ),
    "yolo.max_hours": Option(8, "How long YOLO may run before it turns itself off", weakens=raised),
    "dispatch.setup": Option("", "A command that makes a new worktree ready to run, such as `npm ci`", weakens=changed),
    "privacy": Option(
        True,
        "Turn off telemetry, error reports, surveys, /feedback, auto-update and attribution",
        weakens=switched_off,
        personal=False,
    ),
}


def settings_of(laws: list[Law]) -> dict[str, Option]:
    """One for each LAW. LAWs of the same name share it, and the strictest gives the default."""
    strictest: dict[str, Law] = {}
    for law in laws:
        if _laxness(law) < _laxness(strictest.setdefault(fold(law.name), law)):
            strictest[fold(law.name)] = law
    return {f"laws.{law.name}": _setting_of(law) for law in strictest.values()}


def _laxness(law: Law) -> int:
    return MODES.index(law.default) if law.checked else len(MODES)


def _setting_of(law: Law) -> Option:
    if law.checked:
        return mode_option(law.default, law.rule)
    default = "off" if law.default == "off" else "advisory"
    return Option(default, law.rule, choices=MODES, weakens=lambda before, after: before != after and after == "off")
