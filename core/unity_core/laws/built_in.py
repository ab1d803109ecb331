"""The LAWs that the project's template brought."""

from __future__ import annotations

from unity_core import files
from unity_core.config import last_good
from unity_core.config.options.option import MODES
from unity_core.errors import UnityError
from unity_core.laws import Law, LawBook
from unity_core.project import LAWS_FILE, RECORD

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from unity_core.project import Project


def parse(content: dict[str, Any]) -> list[Law]:
    """The LAWs that a template's `laws.json` lists. Raises UnityError if one is incomplete."""
    try:
        laws = [Law(entry["name"], entry["rule"], entry["default"]) for entry in content["laws"]]
        if all(law.name and law.rule and law.default in MODES for law in laws):
            return laws
    except (LookupError, TypeError):
        pass
    raise UnityError(f"Each LAW in .claude/{LAWS_FILE} needs a name, a rule and a default of {', '.join(MODES)}.")


def load(project: Project) -> LawBook:
    try:
        if not (content := files.read_object(project.path(LAWS_FILE))):
            raise UnityError(f".claude/{LAWS_FILE} is missing or empty.")
        laws = parse(content)
    except (UnityError, OSError) as error:
        if not (laws := _last_good_laws(project)):
            return LawBook([])  # Unity is not installed here, or its template has no LAWs.
        problem = str(error).splitlines()[0]
        return LawBook(laws, [f"{problem} The last good LAWs hold. Delete it if it is there, and run `unity update`."])
    last_good.remember(project, LAWS_FILE, content)
    return LawBook(laws)


def _last_good_laws(project: Project) -> list[Law]:
    installed = files.read_state(project.path(RECORD)).get("files", {}).get(LAWS_FILE)
    if not installed:
        return []
    try:
        return parse(
            last_good.recall(project, LAWS_FILE) or files.parse_object(installed.get("text", "").encode(), RECORD)
        )
    except UnityError:
        return []
