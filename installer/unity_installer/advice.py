"""What a run tells the user besides what happened to each file."""

from __future__ import annotations

from unity_core.client.settings import user_path
from unity_installer.plan import settings, wiring
from unity_installer.record import LOCAL_SETTINGS, SETTINGS, Template
from unity_installer.target import Target

UNTRACK_LOCAL = f"git rm --cached .claude/{LOCAL_SETTINGS} && unity update"


def can_write_settings(target: Target, template: Template) -> bool:
    return template.shared or not {SETTINGS, LOCAL_SETTINGS} <= target.tracked


def on_tracked_local_settings(target: Target, template: Template, privacy: bool) -> list[str]:
    project, local = (settings.parse(target.read(f".claude/{name}"), name) for name in (SETTINGS, LOCAL_SETTINGS))
    lines = [f"git tracks .claude/{LOCAL_SETTINGS}, so it is left as it is, and the hooks are wired in {user_path()}."]
    if wiring.Merged(local, {}).has_wiring:
        lines.append("It names one machine's unity-hook, and blocks every shell command on any other.")
    if missing := wiring.not_applied(template, [project, local], privacy=privacy):
        lines.append(f"Not applied, since they would reach your other projects from there: {', '.join(missing)}.")
    lines.append(f"The client means that file to be personal. To untrack it (it stays):  {UNTRACK_LOCAL}")
    return ["\n  ".join(lines)]
