"""A project's LAWs, and the mode that it chose for each."""

from __future__ import annotations

from unity_core import files
from unity_core.config import last_good
from unity_core.config.options.option import MODES
from unity_core.errors import UnityError
from unity_core.project import LAWS_FILE, RECORD

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from unity_core.config import Config
    from unity_core.project import Project

# In a rendered framework file, the installer replaces this line with `one_liners`.
PLACEHOLDER = "<!-- unity:laws -->"
REVIEW = "Each merge into a protected branch needs a review. If this one has had none, run the reviewer agent on it."


class Law:
    def __init__(self, name: str, rule: str, default: str) -> None:
        self.name = name
        self.rule = rule
        self.default = default


class LawBook:
    def __init__(self, laws: list[Law], problems: list[str] | None = None) -> None:
        self.laws = laws
        self.problems = problems or []


def parse_laws(content: dict[str, Any]) -> list[Law]:
    """The LAWs that a template's `laws.json` lists. Raises UnityError if one is incomplete."""
    try:
        laws = [Law(entry["name"], entry["rule"], entry["default"]) for entry in content["laws"]]
        if all(law.name and law.rule and law.default in MODES for law in laws):
            return laws
    except (LookupError, TypeError):
        pass
    raise UnityError(f"Each LAW in .claude/{LAWS_FILE} needs a name, a rule and a default of {', '.join(MODES)}.")


def load_law_book(project: Project) -> LawBook:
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


def mode(law: Law, config: Config) -> str:
    return str(config.chosen(f"laws.{law.name}") or law.default)


def mode_of(name: str, config: Config) -> str:
    """A LAW that the project does not have is off."""
    return next((mode(law, config) for law in config.law_book.laws if law.name == name), "off")


def reminder(name: str, advice: str) -> str:
    return f"Reminder, LAW {name}: {advice}"


def is_protected(branch: str | None, config: Config) -> bool:
    """Whether git-flow keeps work off the branch."""
    from fnmatch import fnmatchcase

    return any(fnmatchcase(branch, name) for name in config.get("git_flow.protected_branches")) if branch else False


def one_liners(laws: list[Law], config: Config) -> str:
    """The LAWs in force, as the index and the STABLE PREFIX both show them."""
    return "\n".join(
        f"- {law.name}{' (enforced)' if mode(law, config) == 'enforce' else ''}: {law.rule}"
        for law in laws
        if mode(law, config) != "off"
    )
