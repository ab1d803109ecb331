"""The settings of the guard, undo, the LAWs and the project's check."""

from __future__ import annotations

from functools import cached_property

from unity_core.config import Config
from unity_core.config.keys import fold
from unity_core.config.option import (
    Option,
    changed,
    drops_members,
    gains_members,
    loses_members,
    lowered,
    raised,
    switched_off,
)
from unity_safety import laws
from unity_safety.guard import RULES
from unity_safety.laws import ADVISORY, MODES, OFF, Check, Law, LawBook, Occasion

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar

OPTIONS = {
    "guard.enabled": Option(True, "Check shell commands before they run", weakens=switched_off),
    "guard.protected_paths": Option(
        [], "More paths that no command or tool may delete or overwrite", weakens=loses_members
    ),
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
    "verify.command": Option("", "The project's check, which finished work must pass", weakens=changed),
    "verify.when": Option(
        ["task"],
        "When it runs: any of task, commit and stop",
        choices=("task", "commit", "stop"),
        weakens=drops_members,
    ),
    "verify.timeout_seconds": Option(600, "How long that check may run before it counts as failed", weakens=raised),
    "git_flow.protected_branches": Option(
        ["main", "master", "develop"], "Branches that Git Flow and the guard protect", weakens=loses_members
    ),
    "ip_boundary.trusted_hosts": Option(
        [], "Hosts, or host/owner prefixes, that may receive Unity's files", weakens=gains_members
    ),
}
CHECKS = {
    "ip-boundary": Check("unity_safety.laws.ip_boundary", {Occasion.STAGE, Occasion.PUSH}, for_commits="check_commit")
}


class SafetyConfig(Config):
    """Beside its `OPTIONS`, each LAW has a setting. A built-in LAW that is not in `CHECKS` is advisory."""

    OPTIONS = OPTIONS
    CHECKS: ClassVar[dict[str, Check]] = CHECKS

    @classmethod
    def option_for(cls, folded_key: str) -> Option | None:
        if folded_key.startswith("laws."):
            return Option(OFF, "A LAW", choices=MODES, weakens=_is_laxer)
        return super().option_for(folded_key)

    def get(self, key: str) -> Any:
        is_switched_on = key.startswith("laws.") and self.chosen(key) not in (None, OFF)
        if is_switched_on and self.law_book.is_unchecked(key.removeprefix("laws.")):
            return ADVISORY
        return super().get(key)

    @cached_property
    def law_book(self) -> LawBook:
        from unity_safety.laws.loading import load_law_book

        return load_law_book(self.project, self.CHECKS) if self.project else LawBook([])

    def mode_of(self, name: str) -> str:
        """Of a built-in LAW. One that the project's template does not have is off."""
        return next((laws.mode(law, self) for law in self.law_book.built_in if law.name == name), OFF)

    def checks_at(self, moment: str) -> bool:
        return bool(self.get("verify.command")) and moment in self.get("verify.when")

    def is_bookkeeping(self, name: str) -> bool:
        """Whether a change of this file, by its path from the project's root, is no reason to run the check."""
        return False

    @cached_property
    def options(self) -> dict[str, Option]:
        """LAWs of the same name share a setting, and the strictest gives its default."""
        strictest: dict[str, Law] = {}
        for law in self.law_book.laws:
            if _laxness(law) < _laxness(strictest.setdefault(fold(law.name), law)):
                strictest[fold(law.name)] = law
        return self.OPTIONS | {f"laws.{law.name}": _option_of(law) for law in strictest.values()}

    @cached_property
    def problems(self) -> list[str]:
        return super().problems + self.law_book.problems


def _laxness(law: Law) -> int:
    return MODES.index(law.default) if law.checked else len(MODES)


def _option_of(law: Law) -> Option:
    if law.checked:
        return Option(law.default, law.rule, choices=MODES, weakens=_is_laxer)
    default = OFF if law.default == OFF else ADVISORY
    return Option(default, law.rule, choices=MODES, weakens=lambda before, after: before != OFF and after == OFF)


def _is_laxer(before: str, after: str) -> bool:
    return MODES.index(after) > MODES.index(before)
