"""Which branches are protected."""

from fnmatch import fnmatchcase

from unity_core.config import Config


def is_protected(branch: str | None, config: Config, *, may_be_pattern: bool = False) -> bool:
    """In any letter case, since on macOS and Windows `Main` is `main`. A push may name branches by a pattern."""
    if not branch:
        return False
    name = branch.casefold()
    return any(
        fnmatchcase(name, protected) or (may_be_pattern and fnmatchcase(protected, name))
        for protected in map(str.casefold, config.get("git_flow.protected_branches"))
    )
