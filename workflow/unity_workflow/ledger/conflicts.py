"""Merging the ledger's files: for git as it merges, or afterwards, where git had no driver and left a conflict."""

import os
import re
from collections import defaultdict
from functools import cached_property

from unity_core import files, git
from unity_core.errors import UnityError
from unity_core.project import Project
from unity_workflow.ledger import FILE_NAMES, FINALIZED, TIERS, is_branch_archive
from unity_workflow.ledger.actions import locked
from unity_workflow.ledger.markdown import Document, Task, readable, split_lines
from unity_workflow.ledger.merge import Disagreement, merge
from unity_workflow.ledger.store import Store, decode, encode, read_source

_MARKER = re.compile(r"\ufeff?(<{7}(?= )|\|{7}(?= |\r?$)|={7}(?=\r?$)|>{7}(?= ))")
# The parts of a conflict, each by the marker that opens it.
OURS, BASE, THEIRS, OUTSIDE = "<", "|", "=", ">"
_MAY_FOLLOW = {OUTSIDE: {OURS}, OURS: {BASE, THEIRS}, BASE: {THEIRS}, THEIRS: {OUTSIDE}}
_VERSIONS_OF = {OURS: ["ours"], BASE: ["base"], THEIRS: ["theirs"], OUTSIDE: ["base", "ours", "theirs"]}


class Archives:
    """Git hands a driver one file at a time, so whether a branch archived a task must be looked up."""

    def __init__(self, ledger_file: str) -> None:
        self._folder = os.path.dirname(os.path.abspath(ledger_file))

    def hold(self, task: Task) -> bool:
        return task.first_line in self._texts

    @cached_property
    def _texts(self) -> set[str]:
        return {line.partition("]")[2].strip() for line in readable(self._read()).split("\n")}

    def _read(self) -> str:
        """What the newest commits of any branch wrote to the archive, and what it holds here."""
        merging = [key.removeprefix("GITHEAD_") for key in os.environ if re.fullmatch("GITHEAD_[0-9a-f]+", key)]
        log = ("log", "--all", *merging, "-500", "-p", "-U0", "--no-ext-diff", "--no-color", "--format=")
        history = git.run(self._folder, *log, "--", f":(icase,glob){FINALIZED}*.md", timeout=30) or ""
        names = [
            name
            for name in files.names_in(self._folder)
            if name.lower() == FILE_NAMES[FINALIZED].lower() or is_branch_archive(name)
        ]
        return "\n".join([history, *(read_source(os.path.join(self._folder, name)) for name in names)])


def merge_files(base: str, ours: str, theirs: str, path: str) -> bool:
    """Write the result over `ours`. If that cannot be had, leave it as it is and give False."""
    by_lines = git.call(os.getcwd(), "merge-file", "--stdout", "--", ours, base, theirs)
    merged = by_lines.stdout if by_lines.returncode == 0 else _merged_by_task(base, ours, theirs, path)
    if merged is None:
        return False
    with open(ours, "wb") as file:
        file.write(merged)
    return True


def _merged_by_task(base: str, ours: str, theirs: str, path: str) -> bytes | None:
    kinds = {name.lower(): kind for kind, name in FILE_NAMES.items()}
    try:
        texts = [read_source(each) for each in (base, ours, theirs)]
        kind = kinds.get(os.path.basename(path).lower(), "minor")
        return encode(merge(kind, texts[0], texts[1], texts[2], Archives(path).hold))
    except (Disagreement, UnityError, RecursionError):
        return None


def resolve(project: Project) -> list[str]:
    """Mend each file that holds conflict markers, and tell git so. Gives their paths."""
    store = Store(project)
    with locked(store):
        texts = {kind: store.read(kind) for kind in (FINALIZED, *TIERS)}
        mended = {
            kind: _mended(store, kind, text) for kind, text in texts.items() if re.search("(?m)^\ufeff?<{7} ", text)
        }
        mended = {kind: text for kind, text in mended.items() if text != texts[kind]}
        for kind, text in mended.items():
            store.write(kind, text, before=texts[kind])
    paths = [store.paths[kind] for kind in mended]
    for path in paths:
        if git.run(store.location.folder, "ls-files", "--unmerged", "--", path):
            git.output(store.location.folder, "add", "--", path)
    return paths


def _mended(store: Store, kind: str, text: str) -> str:
    if not Document(text, kind).conflict_line:
        return text  # The markers are an example in a code fence.
    path = store.paths[kind]
    versions = _versions(text, path)
    staged = git.call(store.location.folder, "cat-file", "--filters", f":1:./{os.path.basename(path)}")
    archives = Archives(path)
    if staged.returncode == 0:
        versions["base"] = decode(staged.stdout)
    elif kind != FINALIZED and "\n|||||||" not in text:
        versions["base"] = _likely_base(kind, versions, archives)
    try:
        return merge(kind, versions["base"], versions["ours"], versions["theirs"], archives.hold)
    except (Disagreement, RecursionError):
        raise UnityError(
            f"In {path}, both branches changed the same text or its order, and joining them could lose a line.",
            state="No file was changed.",
            fix="Resolve that conflict by hand. For any others, run the command again.",
        ) from None


def _versions(text: str, path: str) -> dict[str, str]:
    lines: dict[str, list[str]] = {"base": [], "ours": [], "theirs": []}
    part = OUTSIDE
    for line in split_lines(text):
        marker = _MARKER.match(line)
        if marker and marker[1][0] in _MAY_FOLLOW[part]:
            part = marker[1][0]
        else:
            for version in _VERSIONS_OF[part]:
                lines[version].append(line)
    if part != OUTSIDE:
        raise UnityError(f"A conflict in {path} has no closing >>>>>>> line.", state="No file was changed.")
    return {version: "".join(each) for version, each in lines.items()}


def _likely_base(kind: str, versions: dict[str, str], archives: Archives) -> str:
    """Git no longer knows the base of a committed conflict. A task that one side lacks is new, unless archived."""
    documents = {name: Document(version, kind) for name, version in versions.items()}
    words = {name: {task.text for task in document.tasks} for name, document in documents.items()}
    base = documents["base"]
    lines = [*base.lines, "" if base.text.endswith("\n") or not base.text else "\n"]
    sections = ["", *(heading.text for heading in base.headings)]
    section_ends = {section: following.line for section, following in zip(sections, base.headings, strict=False)}
    archived: dict[int, str] = defaultdict(str)
    for side, other in (("ours", "theirs"), ("theirs", "ours")):
        for task in documents[side].tasks:
            if task.text not in words[other] and not task.container and not task.pinned_id and archives.hold(task):
                block = "".join(documents[side].lines[task.start : task.end])
                archived[section_ends.get(task.section, len(lines))] += block
    return "".join(archived[number] + line for number, line in enumerate([*lines, ""]))
