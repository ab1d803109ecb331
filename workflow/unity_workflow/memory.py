"""Carrying `.claude/memory-templates/` into the client's memory folder and its index."""

import os
import re

from unity_core import files
from unity_core.claude.folders import memory_folder, memory_is_on
from unity_core.errors import UnityError
from unity_core.project import Project
from unity_core.system import locks

__all__ = ["TEMPLATES", "drift", "memory_folder", "seed", "states", "sync", "unseed"]

TEMPLATES = "memory-templates"
INDEX = "MEMORY.md"
# Each note as Unity last wrote it. It lies among the notes, so that it is moved or deleted with them.
SYNCED = ".unity-synced.json"
MAX_NOTE_BYTES = 1024 * 1024

CURRENT = "current"
MISSING = "missing"
OUTDATED = "outdated"  # The template changed.
UNLISTED = "unlisted"  # The index does not name it, so the model never hears of it.
EDITED = "edited"  # The note changed.
CONFLICT = "conflict"  # Both changed.


def states(project: Project) -> dict[str, str]:
    """How each template stands to its note."""
    memory = _Memory(project)
    return {name: memory.state(name) for name in memory.templates}


def drift(project: Project) -> list[str]:
    """The templates whose text has not reached the model's memory. Editing a note there is not drift."""
    if not memory_is_on(project):
        return []
    return [name for name, state in states(project).items() if state not in (CURRENT, EDITED)]


def seed(project: Project) -> list[str]:
    """Fill a missing or empty memory folder, and give the names of the notes."""
    memory = _Memory(project)
    # The index is written last, so an interrupted run leaves nothing but exact copies.
    for name in _listing(memory.folder):
        is_litter = name.startswith(".") or name.endswith(files.TEMP_SUFFIX)
        if not is_litter and (name not in memory.templates or memory.note(name) != memory.templates[name]):
            return []
    return list(memory.sync(list(memory.templates)))


def sync(project: Project, only: str | None = None) -> dict[str, str]:
    """Bring notes and index up to date, and give the state that each was in. A changed note is left as it is."""
    with locks.exclusive(project.state_path("memory.lock")):
        memory = _Memory(project)
        return memory.sync([name for name in memory.templates if only is None or name.lower() == only.lower()])


def unseed(project: Project, *, dry_run: bool = False) -> list[str]:
    """Take out the notes that are as Unity wrote them, with their lines in the index, and give their names."""
    memory = _Memory(project)
    listed = _note_names(memory.folder)
    seeded = {name: text for name, text in memory.synced.items() if name in listed and memory.note(name) == text}
    if dry_run or not memory.synced:
        return list(seeded)
    index = memory.path(INDEX)
    if os.path.exists(index):
        own_lines = {_index_line(name, text).encode() for name, text in seeded.items()}
        with open(index, "rb") as file:
            rest = b"".join(line for line in file if line.rstrip(b"\r\n") not in own_lines)
        if rest.strip():
            files.write_atomic(index, rest)
        else:
            files.remove(index)
    for name in (*seeded, SYNCED):
        files.remove(memory.path(name))
    return list(seeded)


class _Memory:
    def __init__(self, project: Project) -> None:
        self.folder = memory_folder(project)
        self.templates = {
            name: _read_note(project.path(TEMPLATES, name)) for name in _note_names(project.path(TEMPLATES))
        }
        self.synced = files.read_state(self.path(SYNCED))
        self.index = files.read_text(self.path(INDEX), MAX_NOTE_BYTES)

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def note(self, name: str) -> str:
        return files.read_text(self.path(name), MAX_NOTE_BYTES + 1)

    def state(self, name: str) -> str:
        if not os.path.lexists(self.path(name)):
            return MISSING
        note, template = self.note(name), self.templates[name]
        if note == template:
            return CURRENT if _is_listed(name, self.index) else UNLISTED
        if note == self.synced.get(name):
            return OUTDATED
        return EDITED if template == self.synced.get(name) else CONFLICT

    def sync(self, names: list[str]) -> dict[str, str]:
        found = {name: self.state(name) for name in names}
        ours = {name: self.templates[name] for name, state in found.items() if state not in (EDITED, CONFLICT)}
        for name, text in ours.items():
            if found[name] in (MISSING, OUTDATED):
                files.write_atomic(self.path(name), text)
        if ours:
            self.update_index(ours)
        if (synced := self.synced | ours) != self.synced:
            files.write_atomic(self.path(SYNCED), files.dump_json(synced))
        return found

    def update_index(self, notes: dict[str, str]) -> None:
        """Change only Unity's own lines, and add the missing ones."""
        try:
            with open(self.path(INDEX), encoding="utf-8", errors="surrogateescape", newline="") as file:
                before = file.read()
        except FileNotFoundError:
            # Without an index the client lists every note itself, so a new index must not hide any.
            before, notes = "", {name: self.note(name) for name in _note_names(self.folder)}
        index, newline = before, "\r\n" if "\r\n" in before else "\n"
        for name, text in notes.items():
            line = _index_line(name, text)
            if not _is_listed(name, index):
                index += (newline if index and not index.endswith("\n") else "") + line + newline
            elif isinstance(earlier := self.synced.get(name), str):
                stale = _index_line(name, earlier)
                index = newline.join(line if row == stale else row for row in index.split(newline))
        if index != before:
            files.write_atomic(self.path(INDEX), index.encode("utf-8", "surrogateescape"))


def _listing(folder: str) -> list[str]:
    return sorted(os.listdir(folder)) if os.path.isdir(folder) else []


def _note_names(folder: str) -> list[str]:
    return [
        name
        for name in _listing(folder)
        if name.lower().endswith(".md")
        and name.lower() not in ("memory.md", "readme.md")
        and not name.startswith(".")
        and os.path.isfile(os.path.join(folder, name))
    ]


def _read_note(path: str) -> str:
    if os.path.getsize(path) > MAX_NOTE_BYTES:
        raise UnityError(f"{path} is larger than the limit of {MAX_NOTE_BYTES >> 20} MB.", fix="Shorten or move it.")
    return files.read_text(path)


def _is_listed(name: str, index: str) -> bool:
    return re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-])", index) is not None


def _index_line(name: str, text: str) -> str:
    """In the form that the client asks the model to use."""
    parts = re.match(r"\s*---[ \t]*\n(.*?\n)---[ \t]*(?:\n|$)(.*)", text, re.DOTALL)
    front, body = parts.groups() if parts else ("", text)
    about = _field(front, "description") or body.strip().partition("\n")[0].lstrip("# ")[:200]
    return f"- [{_field(front, 'name') or name[:-3]}]({name}) \N{EM DASH} {about}"


def _field(front: str, key: str) -> str:
    """One text value of YAML front matter, on one line. Hooks may not import a YAML library."""
    found = re.search(rf"^{key}:[ \t]*(?:[>|][-+]?[ \t]*$)?(.*(?:\n[ \t].*)*)", front, re.MULTILINE | re.IGNORECASE)
    value = " ".join(found[1].split()) if found else ""
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
        return value[1:-1].replace("''" if value[0] == "'" else '\\"', value[0])
    return value
