"""The folder of own LAWs: reading it so that a damaged file keeps its last good form, and adding a file to it."""

import os
import re
from contextlib import suppress

from unity_core import files
from unity_core.config import keys, last_good
from unity_core.errors import UnityError
from unity_core.project import OWN_LAWS, Project
from unity_safety.laws import LawBook, own_yaml

LAST_GOOD_SOURCES = "own-laws.json"
START = """\
# One sentence, which the model reads in every session. With nothing below, the LAW is advisory.
rule: {rule}.

# Each field below but the last three takes one value or a list. An entry that starts with ! is an exception.

# Paths that must not be changed, written as in .gitignore.
# edits: 'src/**'

# Only for some of create, change and delete.
# only: [change, delete]

# Only if the added text, or the removed text, matches this regular expression.
# adds: 'print\\('
# removes: 'assert '

# A program and words that it must not be given, in any order.
# runs: git commit --no-verify

# Paths that must never be committed.
# commits: '*.dump'

# A regular expression that each commit's subject must match.
# message: '^(feat|fix|docs): '

# Tools of the client or of an MCP server that must not be called.
# tools: [WebFetch, mcp__github__merge_pull_request]

# The LAW holds only on these branches.
# branches: [main, 'release/*']

# Only if this command exits with 1. It gets the hook's event on standard input, and what it prints goes to the model.
# check: scripts/check-layers

# What the model is told to do instead.
# instead: Use app.log.

# enforce refuses the call. ask leaves it to you each time. remind lets it run, and tells the model.
# default: enforce
"""


def read_all(project: Project, sources: dict[str, bytes | None] | None) -> LawBook:
    """`sources` is as `own` reads it."""
    # Latin-1 gives every byte a character, so a source of any encoding survives being kept as JSON.
    recalled = last_good.recall(project, LAST_GOOD_SOURCES)
    earlier = {name: str(text).encode("latin-1", "replace") for name, text in recalled.items()}
    book, sound = LawBook([]), {}
    if sources is None:
        book.problems.append(f".claude/{OWN_LAWS} cannot be read. The last good form of its LAWs holds.")
        sources = dict(earlier)
    for name, source in sources.items():
        try:
            if source is None:
                raise UnityError(f".claude/{OWN_LAWS}/{name} cannot be read.")
            book.laws.append(own_yaml.parse(name, source))
            sound[name] = source
        except UnityError as error:
            with suppress(KeyError, UnityError):
                book.laws.append(own_yaml.parse(name, earlier[name]))
                sound[name] = earlier[name]
            state = "Its last good form holds." if name in sound else "It is not in force."
            book.problems.append(f"{error.problem} {state}")
    last_good.remember(project, LAST_GOOD_SOURCES, {name: source.decode("latin-1") for name, source in sound.items()})
    return book


def create(project: Project, name: str, source: bytes | None, present: LawBook) -> str:
    """Add a LAW, or with no source a start of one, and give its file's path. An existing one is never replaced."""
    project.require_team_files()
    name = re.sub(r"(?i)\.ya?ml$", "", name)
    if source is None:
        source = START.format(rule=" ".join(re.findall(r"[^\W_]+", name)).capitalize()).encode()
    law = own_yaml.parse(f"{name}.yml", source)
    path = project.path(OWN_LAWS, f"{law.name}.yml")
    taken = {keys.fold(other.name) for other in present.laws}
    if keys.fold(law.name) in taken or os.path.lexists(path):
        raise UnityError(f"There is a LAW named {law.name} already.", fix="Choose another name, or edit its file.")
    files.write_atomic(path, source)
    return path
