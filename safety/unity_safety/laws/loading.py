"""Reading a project's LAWs: those that its template brought, and its own."""

from unity_core import files
from unity_core.config import last_good
from unity_core.config.keys import fold
from unity_core.errors import UnityError
from unity_core.project import LAWS_FILE, RECORD, Project
from unity_safety.laws import Check, Law, LawBook, own, parse_laws


def load_law_book(project: Project, checks: dict[str, Check]) -> LawBook:
    """Never raises: what is wrong with a file lands in `problems`, and its last good form holds."""
    given, added = _built_in(project, checks), own.load(project)
    every_law = given.laws + added.laws
    return LawBook(every_law, given.problems + added.problems + _namesakes(every_law))


def _namesakes(laws: list[Law]) -> list[str]:
    """A new file must not displace a LAW, so both hold."""
    problems, seen = [], set()
    for law in laws:
        if (key := fold(law.name)) in seen and law.terms:
            problems.append(f"{law.terms.file} has the name of another LAW. Both hold, under one setting. Rename it.")
        seen.add(key)
    return problems


def _built_in(project: Project, checks: dict[str, Check]) -> LawBook:
    try:
        if not (content := files.read_object(project.team_path(LAWS_FILE))):
            raise UnityError(f".claude/{LAWS_FILE} is missing or empty.")
        laws = parse_laws(content, checks)
    except (UnityError, OSError) as error:
        if not (laws := _last_good_laws(project, checks)):
            return LawBook([])  # Unity is not installed here, or its template has no LAWs.
        problem = str(error).splitlines()[0]
        return LawBook(laws, [f"{problem} The last good LAWs hold. Delete it if it is there, and run `unity update`."])
    last_good.remember(project, LAWS_FILE, content)
    return LawBook(laws)


def _last_good_laws(project: Project, checks: dict[str, Check]) -> list[Law]:
    installed = files.read_state(project.team_path(RECORD)).get("files", {}).get(LAWS_FILE)
    if not installed:
        return []
    try:
        return parse_laws(
            last_good.recall(project, LAWS_FILE) or files.parse_object(installed.get("text", "").encode(), RECORD),
            checks,
        )
    except UnityError:
        return []
