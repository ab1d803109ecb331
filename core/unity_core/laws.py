"""The LAWs of the installed template, and the mode that the project chose for each."""

from __future__ import annotations

from unity_core import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_core.config import Config
    from unity_core.project import Project

LAWS_FILE = "unity/laws.json"
# In a rendered framework file, the installer replaces this line with `one_liners`.
PLACEHOLDER = "<!-- unity:laws -->"

Law = dict[str, str]


def load_laws(project: Project) -> list[Law]:
    laws: list[Law] = files.read_state(project.path(LAWS_FILE)).get("laws", [])
    return laws


def mode(law: Law, config: Config) -> str:
    return str(config.chosen.get(f"laws.{law['name']}", law["default"]))


def is_protected(branch: str | None, config: Config) -> bool:
    """Whether git-flow keeps work off the branch."""
    names = config.get("git_flow.protected_branches")
    if not branch or set("*?[").isdisjoint("".join(names)):  # Spares every prompt and edit the import.
        return branch in names
    from fnmatch import fnmatchcase

    return any(fnmatchcase(branch, name) for name in names)


def one_liners(laws: list[Law], config: Config) -> str:
    """The LAWs in force, as the index and the STABLE PREFIX both show them."""
    return "\n".join(
        f"- {law['name']}{' (enforced)' if mode(law, config) == 'enforce' else ''}: {law['rule']}"
        for law in laws
        if mode(law, config) != "off"
    )
