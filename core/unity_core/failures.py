"""The log of what went wrong inside a hook. `unity doctor` shows it."""

import sys
import traceback

from unity_core import journal
from unity_core.project import HOOK_FAILURES, find_project


def _summary(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"[:500]


def record(folder: str, step: str, error: Exception) -> None:
    """For the project that `folder` is in. Never raises."""
    try:
        if (project := find_project(folder)).installed:
            details = "".join(traceback.format_exception(error))[-2000:]
            journal.log(project.path(HOOK_FAILURES), {"step": step, "error": _summary(error), "traceback": details})
    except Exception:
        print(f"unity-hook: {step} failed: {_summary(error)}", file=sys.stderr)


def guard_question(error: Exception) -> str:
    """A broken guard must not wave a command through, so the user is asked this."""
    return f"Unity's guard could not check this command ({_summary(error)})."
