"""Whatever keeps Unity from protecting the project, so that a quiet board is not taken for a safe one."""

from pathlib import Path

from unity_core import files
from unity_core.claude.settings import own_files
from unity_core.project import Project
from unity_installer.doctor import in_force
from unity_installer.target import Target
from unity_workflow.config import load_config


def plain_gaps(project: Project) -> list[str]:
    """Those that are quick to see."""
    if not project.installed:
        return [
            "Unity is not installed here, so nothing is guarded, saved or counted.\n  Install it with:  unity install"
        ]
    if not any("unity-hook" in files.read_text(file.path) for file in own_files(project)):
        return [
            "Unity's hooks are not set up on this machine, so nothing is guarded.\n  Set them up with:  unity install"
        ]
    if not load_config(project).get("guard.enabled"):
        return ["The guard is switched off.\n  Switch it on with:  unity config set guard.enabled true"]
    return []


def settings_gaps(project: Project) -> list[str]:
    """What `unity doctor` finds in the settings. It may ask the client, and the installer is slow to import."""
    if not project.installed:
        return []
    return [str(found) for found in in_force.settings(Target(Path(project.root)), afresh=False) if found.failing]
