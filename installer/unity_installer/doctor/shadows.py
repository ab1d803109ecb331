"""Skills and commands that take the place of one of Unity's."""

import os
from collections.abc import Iterator
from pathlib import Path

from unity_core.claude.folders import client_config_dir
from unity_core.claude.settings import managed_folder
from unity_installer.doctor.client_settings import command_names
from unity_installer.doctor.problem import Problem
from unity_installer.record import load_record
from unity_installer.target import Target
from unity_installer.tool.environment import load_tool


def problems(target: Target) -> Iterator[Problem]:
    """Any skill beats any command. Within each kind, an administrator's beats the user's, which beats the project's."""
    managed, user = Path(managed_folder(), ".claude"), Path(client_config_dir())
    for name in command_names(target):
        yield from _shadowing(name, target.claude / "commands" / f"{name}.md", [managed, user], [target.claude])
        if _is_the_projects_own(target, f"commands/{name}.md"):
            own = target.claude / "commands" / f"{name}.md"
            yield Problem(f"/{name} runs {own}, not Unity's command.", "Rename it with `git mv`, then:  unity update")
    for path in map(Path, load_tool().get("commands", {})):
        if path.parent == user / "commands":
            yield from _shadowing(path.stem, path, [managed], [user, target.claude])


def _is_the_projects_own(target: Target, name: str) -> bool:
    """An install leaves a tracked file as it is."""
    return target.tracks(name) and (record := load_record(target.claude)) is not None and name not in record.files


def _shadowing(name: str, ours: Path, above: list[Path], others: list[Path]) -> Iterator[Problem]:
    skills = [folder / "skills" / name / "SKILL.md" for folder in (*above, *others)]
    commands = [folder / "commands" / f"{name}.md" for folder in above]
    for rival in dict.fromkeys((*skills, *commands)):
        if os.path.isfile(rival) and os.path.realpath(rival) != os.path.realpath(ours):
            moved = rival.parent if rival in skills else rival
            yield Problem(f"/{name} runs {rival}, not Unity's command.", f"Rename {moved}, or remove it.")
