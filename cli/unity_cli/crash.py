"""An error that nobody expected: a few lines for the user, and the rest in a log."""

import os
import sys
import traceback
from importlib.metadata import version

from unity_core import files, journal, secrets
from unity_core.project import find_project
from unity_core.system import folders, platforms


def report(error: Exception) -> str:
    """Write the log, and give what to tell the user."""
    try:
        masker = secrets.Masker(find_project(os.getcwd()))
    except OSError:
        masker = secrets.Masker()
    details = [
        f"{journal.local_time()}  unity {version('unity-workflow')}, Python {sys.version.split()[0]}",
        platforms.description(),
        " ".join(["unity", *sys.argv[1:]]),
        "".join(traceback.format_exception(error)),
    ]
    path = folders.state("crash.log")
    try:
        files.write_atomic(path, masker.mask("\n".join(details)), mode=0o600)
        where = f"The details are in {path}"
    except OSError as failure:
        where = f"The details could not be written to {path} ({failure.strerror})."
    summary = masker.mask(f"{type(error).__name__}: {error}").splitlines()[0][:300]
    return f"error: Unity failed unexpectedly ({summary}).\n{where}\n  `unity doctor` checks this project."
