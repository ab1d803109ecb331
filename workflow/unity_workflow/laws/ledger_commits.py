"""The ledger as it was before a commit, for `unity law check`."""

import os
import re
import shutil
from functools import lru_cache

from unity_core import files, git, team_files
from unity_safety.laws.call import ToolCall
from unity_safety.laws.history import GAP
from unity_workflow.laws import kinds
from unity_workflow.ledger import inherited
from unity_workflow.ledger.store import Store

_BOX = re.compile(r"^\s*[-*+] \[.\] ")


@lru_cache(1)
def lay_out(call: ToolCall) -> bool:
    """Put it into the folder that stands in for the project. False if the commit can have lost nothing of it."""
    commit = call.commit
    writes = [write for write in kinds.ledger_writes(call) if kinds.is_ledger(call, write.name)]
    gone = {_words(line) for write in writes for line in write.reversed_difference.new}
    kept = {_words(line) for write in writes for line in write.difference.new}
    if not commit or commit.is_merge or not gone - kept - {"", GAP}:
        return False
    root, folder = call.project.root, os.path.dirname(writes[0].name) or "."
    listed = git.output(commit.root, "ls-tree", "-z", "--name-only", f"{commit.id}^", "--", f"{folder}/").split("\0")
    names = list(
        dict.fromkeys(name for name in (*listed, *(write.name for write in writes)) if kinds.is_ledger(call, name))
    )
    for path in Store(call.project).location.all_paths().values():
        files.remove(path)
    shutil.rmtree(call.project.state_path(), ignore_errors=True)
    for name, content in zip(
        names, team_files.blobs(commit.root, [f"{commit.id}^:./{name}" for name in names]), strict=True
    ):
        files.write_atomic(os.path.join(root, name), content or b"")
    inherited.record(call.project)  # No machine's state says here which lines are the team's own.
    return True


def _words(line: str) -> str:
    return _BOX.sub("", line).strip()
