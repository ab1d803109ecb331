"""A project's LAWs, and the mode that it chose for each."""

from __future__ import annotations

from unity_core.errors import UnityError
from unity_core.laws.table import CHECKS
from unity_core.project import LAWS_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from unity_core.config import Config
    from unity_core.laws.own import Terms
    from unity_core.project import Project

# In a rendered framework file, the installer replaces this line with `one_liners`.
PLACEHOLDER = "<!-- unity:laws -->"
ENFORCE, REMIND, OFF = "enforce", "remind", "off"
# The mode of a LAW that is on, but that nothing checks.
ADVISORY = "advisory"
LABELS = {ENFORCE: " (enforced)", REMIND: "", ADVISORY: " (advisory)"}
REVIEW = "Each merge into a protected branch needs a review. If this one has had none, run the reviewer agent on it."


class Law:
    """`terms` is None for a LAW of the template."""

    def __init__(self, name: str, rule: str, default: str, terms: Terms | None = None) -> None:
        self.name = name
        self.rule = rule
        self.default = default
        self.terms = terms

    @property
    def checked(self) -> bool:
        return self.terms.checks_anything if self.terms else self.name in CHECKS


class LawBook:
    def __init__(self, laws: list[Law], problems: list[str] | None = None) -> None:
        self.laws = laws
        self.problems = problems or []

    @property
    def built_in(self) -> list[Law]:
        return [law for law in self.laws if not law.terms]

    @property
    def own(self) -> list[Law]:
        return [law for law in self.laws if law.terms]

    def is_unchecked(self, name: str) -> bool:
        return not any(law.checked for law in self.laws if law.name == name)


def parse_laws(content: dict[str, Any]) -> list[Law]:
    """The LAWs that a template's `laws.json` lists. Raises UnityError if one is incomplete."""
    try:
        laws = [Law(entry["name"], entry["rule"], entry["default"]) for entry in content["laws"]]
        if all(law.name and law.rule and law.default in (ENFORCE, REMIND, OFF) for law in laws):
            return laws
    except (LookupError, TypeError):
        pass
    raise UnityError(f"Each LAW in .claude/{LAWS_FILE} needs a name, a rule and a default of enforce, remind or off.")


def load_law_book(project: Project) -> LawBook:
    """Never raises: what is wrong with a file lands in `problems`, and its last good form holds."""
    from unity_core.laws import built_in, own

    given, added = built_in.load(project), own.load(project)
    every_law = given.laws + added.laws
    return LawBook(every_law, given.problems + added.problems + _namesakes(every_law))


def _namesakes(laws: list[Law]) -> list[str]:
    """A new file must not displace a LAW, so both hold."""
    from unity_core.config.keys import fold

    problems, seen = [], set()
    for law in laws:
        if (key := fold(law.name)) in seen and law.terms:
            problems.append(f"{law.terms.file} has the name of another LAW. Both hold, under one setting. Rename it.")
        seen.add(key)
    return problems


def mode(law: Law, config: Config) -> str:
    """enforce, remind, off or advisory."""
    chosen = str(config.chosen(f"laws.{law.name}") or law.default)
    return chosen if chosen == OFF or law.checked else ADVISORY


def mode_of(name: str, config: Config) -> str:
    """Of a built-in LAW. One that the project's template does not have is off."""
    return next((mode(law, config) for law in config.law_book.built_in if law.name == name), OFF)


def reminder(name: str, advice: str) -> str:
    return f"Reminder, LAW {name}: {advice}"


def one_liners(laws: list[Law], config: Config) -> str:
    """The LAWs in force, as the index and the STABLE PREFIX both show them."""
    modes = [(law, mode(law, config)) for law in laws]
    return "\n".join(f"- {law.name}{LABELS[chosen]}: {law.rule}" for law, chosen in modes if chosen != OFF)


def stated_in(index: str, laws: list[Law]) -> str:
    """The lines of an index that state these LAWs, in whichever mode."""
    starts = tuple(f"- {law.name}{label}:" for law in laws for label in LABELS.values())
    return "\n".join(line for line in index.splitlines() if line.startswith(starts))
