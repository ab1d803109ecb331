"""Whatever keeps a hook, a LAW, a command or a setting from being in force. Install and update warn of the same."""

from collections.abc import Iterator

from unity_core import files
from unity_core.errors import UnityError
from unity_core.project import USER_FILE
from unity_installer.doctor import client_settings, shadows
from unity_installer.doctor.problem import Problem
from unity_installer.plan import wiring
from unity_installer.record import LOCAL_SETTINGS, load_record
from unity_installer.target import Target
from unity_workflow.config import load_config


def warnings(target: Target) -> list[str]:
    found = [*settings(target, afresh=False), *shadows.problems(target), *user_details(target)]
    return list(map(str, found))


def settings(target: Target, *, afresh: bool = True) -> Iterator[Problem]:
    for problem in load_config(target.project).problems:
        yield Problem(problem, "Correct that file.")
    yield from client_settings.problems(target, afresh=afresh)
    yield from _not_applied(target)


def _not_applied(target: Target) -> Iterator[Problem]:
    """From the user's own settings, which take the hooks, these would reach all of their projects."""
    if not target.tracks(LOCAL_SETTINGS) or not (record := load_record(target.claude)):
        return
    for kind in wiring.not_applied(target, record):
        fix = f"Untrack it (it stays):  {wiring.UNTRACK_LOCAL}"
        if kind == wiring.PRIVACY_SETTINGS:
            fix += "   Or do without:  unity config set privacy false"
        problem = f"git tracks .claude/{LOCAL_SETTINGS}, so Unity could not apply {kind}."
        yield Problem(problem, fix, failing=kind not in wiring.CONVENIENCES)


def user_details(target: Target) -> Iterator[Problem]:
    try:
        files.read_object(target.project.path(USER_FILE))
    except UnityError as error:
        yield Problem(f"{error.problem} The model is not told who you are.", "Correct it, or delete it and run /setup.")
    except OSError as error:
        yield Problem(f".claude/user.json cannot be read ({error.strerror}).", "Make it readable.")
