"""The LAWs that the project's template brought."""

from __future__ import annotations

from unity_core import files
from unity_core.config import last_good
from unity_core.errors import UnityError
from unity_core.laws import Law, LawBook, parse_laws
from unity_core.project import LAWS_FILE, RECORD

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_core.project import Project


def load(project: Project) -> LawBook:
    try:
        if not (content := files.read_object(project.path(LAWS_FILE))):
            raise UnityError(f".claude/{LAWS_FILE} is missing or empty.")
        laws = parse_laws(content)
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
        return parse_laws(
            last_good.recall(project, LAWS_FILE) or files.parse_object(installed.get("text", "").encode(), RECORD)
        )
    except UnityError:
        return []
