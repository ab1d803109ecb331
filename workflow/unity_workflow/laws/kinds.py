"""What kind of file a path names, for a path from the project's root with forward slashes."""

import os
import re
from functools import lru_cache

from unity_core.project import Project
from unity_safety.laws.call import ToolCall, name_in, seen_from
from unity_safety.laws.write import Write
from unity_workflow.ledger import FILE_NAMES, is_branch_archive

_LEDGER_FILES = {name.lower() for name in FILE_NAMES.values()}
_SOURCE = (
    "py js jsx mjs cjs ts tsx vue svelte go rs c h cc cpp hpp cs java kt scala swift m rb php pl lua r jl dart ex exs "
    "erl hs ml clj zig sh bash ps1 sql"
)
_SOURCE_ENDINGS = frozenset(_SOURCE.split())
_TEST = r"(^|/)((tests?|__tests__|e2e)/|test_[^/]*$|[^/]*([._](test|spec)|(?-i:[a-z]Tests?))\.\w+$)"


def is_code(name: str) -> bool:
    return "." in name and name.rpartition(".")[2].lower() in _SOURCE_ENDINGS


def is_test(name: str) -> bool:
    lower = name.lower()
    hinted = "test" in lower or "spec" in lower or "e2e" in lower
    return hinted and is_code(name) and re.search(_TEST, name, re.IGNORECASE) is not None


def is_prose(name: str) -> bool:
    lower = name.lower()
    file = lower.rpartition("/")[2]
    return file.endswith((".md", ".mdx", ".rst", ".adoc")) or file.startswith(("readme", "changelog"))


def is_ledger(call: ToolCall, name: str) -> bool:
    folder, slash, file = name.lower().rpartition("/")
    if is_branch_archive(file):  # It may not exist yet.
        return any(f"{folder}{slash}{other}" in _ledger_names(call) for other in _LEDGER_FILES)
    if file not in _LEDGER_FILES:
        return False
    return name.lower() in _ledger_names(call)


@lru_cache(1)
def ledger_writes(call: ToolCall) -> list[Write]:
    """If any write reaches the ledger, all of them, with the edits of ledger files that a search finds."""
    writes = list(call.all_writes)
    for search in call.searches:
        from unity_safety.laws.searches import changed_among

        found = changed_among(call, search, _ledger_paths(call, seen_from(call.project, os.path.dirname(search.path))))
        # The trace does list the files at the top of the folder.
        writes += [write for write in found if all(write.path != other.path for other in call.all_writes)]
    return writes if any(reaches_ledger(call, write) for write in writes) else []


def reaches_ledger(call: ToolCall, write: Write) -> bool:
    """Whether it changes one of the ledger's files, or deletes a folder that holds them."""
    if write.kind == "delete" and any(name.startswith(f"{write.name.lower()}/") for name in _ledger_names(call)):
        return True
    return is_ledger(call, write.name)


@lru_cache(1)
def _ledger_names(call: ToolCall) -> set[str]:
    """As they are written, and where a link leads."""
    paths = _ledger_paths(call, call.project)
    return {name_in(call.project, each).lower() for path in paths for each in (path, os.path.realpath(path))}


def _ledger_paths(call: ToolCall, project: Project) -> list[str]:
    from unity_workflow.ledger.location import Location

    return list(Location(project, call.action.config).all_paths().values())


def is_workflow_doc(call: ToolCall, name: str) -> bool:
    lower = name.lower()
    return (
        is_ledger(call, name) or lower.startswith(".claude/") or lower in ("docs/architecture.md", "docs/skill_tree.md")
    )


def is_doc(call: ToolCall, name: str) -> bool:
    in_docs_folder = not {"doc", "docs"}.isdisjoint(name.lower().split("/")[:-1])
    return (is_prose(name) or in_docs_folder) and not is_ledger(call, name)
