"""The commands that Unity runs for the user around a session's work: the set-up command and the check."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from unity_core.check import CheckResult, run_check
from unity_core.project import Project, find_project
from unity_dispatch.parts import RecordedCheck
from unity_dispatch.records import DispatchRecord
from unity_workflow.config import load_config

# Tells the set-up command where to copy or link things from.
ORIGIN_VARIABLE = "UNITY_ORIGIN"


@dataclass(frozen=True)
class Settings:
    verify: str
    setup: str
    seconds: int
    allow: list[str]


def settings(project: Project, notes: list[str] | None = None) -> Settings:
    """They come from the project's main checkout, so that no worktree chooses its own check."""
    config = load_config(project)
    if notes is not None:
        notes += [f"{error} The last valid settings are used." for error in config.errors]
    return Settings(
        verify=config.get("verify.command"),
        setup=config.get("dispatch.setup"),
        seconds=config.get("verify.timeout_seconds"),
        allow=config.get("dispatch.allow"),
    )


def settings_of(record: DispatchRecord, notes: list[str] | None = None) -> Settings:
    return settings(find_project(record.cwd), notes)


def folder_of(record: DispatchRecord) -> str:
    """A dispatch's own check runs where its session does, and the project's at the top of the project."""
    return record.cwd if record.own_verify else find_project(record.cwd).work_root


def run(
    command: str,
    folder: str,
    environment: Mapping[str, str],
    should_stop: Callable[[], object] | None = None,
) -> CheckResult:
    if not os.path.isdir(folder):
        return CheckResult(command, 1, 0, f"Its folder {folder} does not exist.")
    project = find_project(folder)
    environment = {**environment, "PWD": folder, ORIGIN_VARIABLE: project.root}
    return run_check(command, folder, settings(project).seconds, env=environment, should_stop=should_stop)


def as_stored(result: CheckResult, attempt: int) -> RecordedCheck:
    return RecordedCheck(
        command=result.command,
        passed=result.passed,
        outcome=result.outcome,
        exit_code=result.exit_code,
        seconds=round(result.seconds, 1),
        tail=result.tail,
        attempt=attempt,
    )
