"""A project's LAWs, and the mode that it chose for each.

`shell` and `edit` describe an action as a `ToolCall`, and `judge` puts that before each LAW. A false refusal is worse
than a miss: what a check cannot know, it lets through.
"""

from __future__ import annotations

from unity_core.errors import UnityError
from unity_core.project import LAWS_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from unity_core.config import Config
    from unity_safety.laws.terms import Terms

# In a rendered framework file, the installer replaces this line with `one_liners`.
PLACEHOLDER = "<!-- unity:laws -->"
ENFORCE, ASK, REMIND, OFF = "enforce", "ask", "remind", "off"
MODES = (ENFORCE, ASK, REMIND, OFF)  # From strict to lax.
STOPPING = (ENFORCE, ASK)
# The mode of a LAW that is on, but that nothing checks.
ADVISORY = "advisory"
LABELS = {ENFORCE: " (enforced)", ASK: " (asks the user)", REMIND: "", ADVISORY: " (advisory)"}


class Occasion:
    """What a call does that a LAW may care about."""

    WRITE = "write"  # A file of the project is to be created, changed, moved or deleted.
    KEPT_FILE = "kept file"  # One of those is not a delete.
    NEW_PATH = "new path"  # One of those paths does not exist yet.
    ANY_WRITE = "any write"  # Also one by the project's own scripts, or of whatever a search finds.
    EDITED = "edited"  # A file tool has run, so it is too late to refuse.
    STAGE = "stage"
    COMMIT = "commit"  # Also a merge, a tag or a pull request.
    PUSH = "push"
    NEW_TASK = "new task"


class Check:
    """A module with `check(call, law)`, loaded only on one of its occasions.

    `only_if` names a function of the call. `for_commits` names the module's function for a commit that exists
    already; without one, `unity law check` cannot check the LAW.
    """

    def __init__(self, module: str, occasions: set[str], only_if: str = "", for_commits: str = "") -> None:
        self.module = module
        self.occasions = occasions
        self.only_if = only_if
        self.for_commits = for_commits


class Law:
    """A team's own LAW has `terms`. One of the template may have a `check`."""

    def __init__(
        self, name: str, rule: str, default: str, terms: Terms | None = None, check: Check | None = None
    ) -> None:
        self.name = name
        self.rule = rule
        self.default = default
        self.terms = terms
        self.check = check

    @property
    def checked(self) -> bool:
        return self.terms.checks_anything if self.terms else self.check is not None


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


def parse_laws(content: dict[str, Any], checks: dict[str, Check]) -> list[Law]:
    """The LAWs that a template's `laws.json` lists. Raises UnityError if one is incomplete."""
    try:
        laws = [
            Law(entry["name"], entry["rule"], entry["default"], check=checks.get(entry["name"]))
            for entry in content["laws"]
        ]
        if all(law.name and law.rule and law.default in MODES for law in laws):
            return laws
    except (LookupError, TypeError):
        pass
    raise UnityError(f"Each LAW in .claude/{LAWS_FILE} needs a name, a rule and a default that is a mode.")


def mode(law: Law, config: Config) -> str:
    """One of `MODES`, or advisory."""
    chosen = str(config.chosen(f"laws.{law.name}") or law.default)
    return chosen if chosen == OFF or law.checked else ADVISORY


def reminder(name: str, advice: str) -> str:
    return f"Reminder, LAW {name}: {advice}"


def one_liners(laws: list[Law], config: Config, *, labelled: bool = True) -> str:
    """The LAWs in force, as the model is told them. A file that a team commits cannot know what checks them."""
    lines = []
    for law in laws:
        if (chosen := mode(law, config)) != OFF:
            where = (
                f" Only on the branches {', '.join(law.terms.branches)}." if law.terms and law.terms.branches else ""
            )
            lines.append(f"- {law.name}{LABELS[chosen] if labelled else ''}: {law.rule}{where}")
    return "\n".join(lines)


def stated_in(index: str, laws: list[Law]) -> str:
    """The lines of an index that state these LAWs, in whichever mode."""
    starts = tuple(f"- {law.name}{label}:" for law in laws for label in LABELS.values())
    return "\n".join(line for line in index.splitlines() if line.startswith(starts))
