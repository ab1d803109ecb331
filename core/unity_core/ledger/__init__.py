"""The four task files. Hooks import this on every prompt, so the parser is loaded only when a file is read."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_core.ledger.model import Ledger

TIERS = ("major", "minor", "decomposed")
FINALIZED = "finalized"
FILE_NAMES = {"major": "ROADMAP.md", "minor": "TODO.md", "decomposed": "DECOMPOSED.md", FINALIZED: "FINALIZED.md"}


def paths(work_root: str) -> dict[str, str]:
    """Where each file is or would be. One that exists in another letter case is that file, on every system."""
    folder = _entries(work_root, {"docs": "docs"})["docs"]
    return _entries(folder, FILE_NAMES)


def _entries(folder: str, wanted: dict[str, str]) -> dict[str, str]:
    exact = {key: os.path.join(folder, name) for key, name in wanted.items()}
    missing = [key for key, path in exact.items() if not os.path.exists(path)]
    try:
        present = {name.lower(): name for name in os.listdir(folder)} if missing else {}
    except OSError:
        present = {}
    return exact | {key: os.path.join(folder, present.get(wanted[key].lower(), wanted[key])) for key in missing}


def is_ledger_name(name: str) -> bool:
    """For a path from the project's root, with forward slashes."""
    return name.lower() in [f"docs/{each.lower()}" for each in FILE_NAMES.values()]


def stamp(work_root: str) -> str:
    """Changes whenever a ledger file does, and opens none. Empty if there is no ledger."""
    stats = [os.stat(path) for path in paths(work_root).values() if os.path.exists(path)]
    return " ".join(f"{stat.st_mtime_ns}:{stat.st_size}" for stat in stats)


def load_ledger(work_root: str) -> Ledger:
    """Never raises: what is wrong with a file lands in `problems`."""
    from unity_core.ledger.model import Ledger
    from unity_core.project import find_project

    project = find_project(work_root)
    return Ledger.of(project if project.work_root == work_root else type(project)(work_root))
