"""What kind of file a path names, for a path from the project's root with forward slashes."""

from __future__ import annotations

import re

from unity_core.ledger import is_ledger_name

_SOURCE = (
    "py js jsx mjs cjs ts tsx vue svelte go rs c h cc cpp hpp cs java kt scala swift m rb php pl lua r jl dart ex exs "
    "erl hs ml clj zig sh bash ps1 sql"
)
_TEST = r"(^|/)((tests?|__tests__|e2e)/|test_[^/]*$|[^/]*([._](test|spec)|(?-i:[a-z]Tests?))\.\w+$)"


def is_code(name: str) -> bool:
    return "." in name and name.rpartition(".")[2].lower() in _SOURCE.split()


def is_test(name: str) -> bool:
    return is_code(name) and re.search(_TEST, name, re.IGNORECASE) is not None


def is_prose(name: str) -> bool:
    lower = name.lower()
    return lower.endswith((".md", ".mdx", ".rst", ".adoc")) or lower.rpartition("/")[2].startswith(
        ("readme", "changelog")
    )


def is_workflow_doc(name: str) -> bool:
    lower = name.lower()
    return (
        is_ledger_name(name) or lower.startswith(".claude/") or lower in ("docs/architecture.md", "docs/skill_tree.md")
    )


def is_doc(name: str) -> bool:
    return not is_ledger_name(name) and (is_prose(name) or bool({"doc", "docs"} & set(name.lower().split("/")[:-1])))
