"""What kind of file a path names, for a path from the project's root with forward slashes."""

from __future__ import annotations

import re

from unity_core import ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.laws.call import ToolCall

_SOURCE = (
    "py js jsx mjs cjs ts tsx vue svelte go rs c h cc cpp hpp cs java kt scala swift m rb php pl lua r jl dart ex exs "
    "erl hs ml clj zig sh bash ps1 sql"
)
_TEST = r"(^|/)((tests?|__tests__|e2e)/|test_[^/]*$|[^/]*([._](test|spec)|(?-i:[a-z]Tests?))\.\w+$)"


def is_code(name: str) -> bool:
    return "." in name and name.rpartition(".")[2].lower() in _SOURCE.split()


def is_test(name: str) -> bool:
    lower = name.lower()
    hinted = "test" in lower or "spec" in lower or "e2e" in lower
    return hinted and is_code(name) and re.search(_TEST, name, re.IGNORECASE) is not None


def is_prose(name: str) -> bool:
    lower = name.lower()
    file = lower.rpartition("/")[2]
    return file.endswith((".md", ".mdx", ".rst", ".adoc")) or file.startswith(("readme", "changelog"))


def is_ledger(call: ToolCall, name: str) -> bool:
    return ledger.is_ledger_name(name)


def reaches_ledger(call: ToolCall) -> bool:
    return any(write.name.lower() == "docs" or is_ledger(call, write.name) for write in call.all_writes)


def is_workflow_doc(call: ToolCall, name: str) -> bool:
    lower = name.lower()
    return (
        is_ledger(call, name) or lower.startswith(".claude/") or lower in ("docs/architecture.md", "docs/skill_tree.md")
    )


def is_doc(call: ToolCall, name: str) -> bool:
    in_docs_folder = not {"doc", "docs"}.isdisjoint(name.lower().split("/")[:-1])
    return (is_prose(name) or in_docs_folder) and not is_ledger(call, name)
