"""The workflow's settings."""

from __future__ import annotations

from unity_core.config.keys import fold
from unity_core.config.option import Option, changed, gains_members, lowered, raised, switched_off
from unity_core.parts import WORKFLOW
from unity_core.project import Project
from unity_safety.config import SafetyConfig
from unity_workflow.laws import CHECKS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OPTIONS = {
    "read_before_edit.max_kilobytes": Option(64, "Past this size, read-before-edit only reminds", weakens=lowered),
    "ledger.folder": Option("docs", "The folder that holds the ledger, from the project's root", weakens=changed),
    "yolo.commit": Option(True, "Whether YOLO commits each task that it closes", weakens=switched_off),
    "yolo.pause_seconds": Option(60, "How long YOLO waits for you before it takes the next task (3600 at most)"),
    "yolo.max_continuations": Option(
        50, "How many times YOLO may wake the model before it turns itself off", weakens=raised
    ),
    "yolo.max_hours": Option(8, "How long YOLO may run before it turns itself off", weakens=raised),
    # Dispatch and the installer read these, but the hooks must know them to tell a change that loosens them.
    "dispatch.setup": Option("", "A command that makes a new worktree ready to run, such as `npm ci`", weakens=changed),
    "dispatch.allow": Option(
        [], "Permission rules for every dispatch, such as `Bash(npm test:*)`", weakens=gains_members
    ),
    "privacy": Option(
        True,
        "Turn off telemetry, error reports, surveys, /feedback, auto-update and attribution",
        weakens=switched_off,
        personal=False,
    ),
}


class WorkflowConfig(SafetyConfig):
    OPTIONS = SafetyConfig.OPTIONS | OPTIONS
    CHECKS = SafetyConfig.CHECKS | CHECKS

    def get(self, key: str) -> Any:
        if key == "privacy" and self.project and self.chosen(key) is None:
            return privacy_by_default(self.project.parts)
        return super().get(key)

    def is_dormant(self, folded_key: str) -> bool:
        is_workflows = folded_key in (fold(f"laws.{name}") for name in CHECKS)
        return is_workflows and self.project is not None and WORKFLOW not in self.project.parts

    def require(self, typed: str) -> str:
        if self.project and not self.find(typed) and self.is_dormant(fold(typed)):
            self.project.require_part(WORKFLOW)
        return super().require(typed)

    def is_bookkeeping(self, name: str) -> bool:
        from unity_workflow.ledger import FILE_NAMES, is_branch_archive

        folder, _, file = name.lower().rpartition("/")
        is_ledger_file = file in map(str.lower, FILE_NAMES.values()) or is_branch_archive(file)
        return is_ledger_file and folder == self.get("ledger.folder").lower().strip("./")


def privacy_by_default(parts: tuple[str, ...]) -> bool:
    return WORKFLOW in parts


def load_config(project: Project) -> WorkflowConfig:
    """Every setting of the project."""
    return WorkflowConfig.load(project)
