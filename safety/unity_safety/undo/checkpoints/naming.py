"""How saved files are named to the user."""

import os
from collections import Counter

from unity_core.wording import counted, listed, printable
from unity_safety.undo.checkpoints.entries import FILE, FOLDER, LOST, REF, Entry
from unity_safety.undo.checkpoints.renewable import is_gits

MAX_NAMES = 8


class Casualties:
    """All that an undo of one command would touch, and what it could not bring back."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.work: list[str] = []  # What was destroyed, and git does not have.
        self.others: list[str] = []  # What was only changed, or git has, or a build made.
        self.missing: list[str] = []  # Any of these, if there is no copy.
        self.missing_work = False
        self.is_news = False
        self.any_vanished = False
        self._has_repository: dict[str, bool] = {"": True}
        self._was_told = False
        self._has_more = False

    def add(self, entry: Entry) -> None:
        if entry.kind == FOLDER or (is_gits(entry.path) and not entry.unsaved):
            return
        if entry.kind == FILE and os.path.basename(entry.path) == ".git":  # It only points at a repository.
            return
        name, is_loss = shown_name(entry, self.folder), entry.is_loss
        if not self._can_come_back(entry):
            self.missing.append(name)
            is_loss = is_loss or entry.kind != LOST
            self.missing_work |= is_loss
        else:
            (self.work if is_loss else self.others).append(name)
        self._was_told |= entry.told and is_loss
        self._has_more |= not entry.told and not entry.output
        self.is_news |= (is_loss and not entry.told) or (self._was_told and self._has_more)
        self.any_vanished |= is_loss and not entry.after
        entry.told = entry.told or is_loss

    def _can_come_back(self, entry: Entry) -> bool:
        if entry.repository not in self._has_repository:
            self._has_repository[entry.repository] = os.path.exists(entry.repository)
        return entry.kind != LOST and bool(entry.content) and self._has_repository[entry.repository]

    @property
    def lost(self) -> str:
        return summary(self.work + self.missing if self.missing_work else self.work)

    def way_back(self, command: str) -> str:
        """What the command that undoes it would do, and what it would not."""
        if not self.work and not self.others:
            return "Unity has no copy, so it cannot be brought back."
        if self.missing:
            back = summary(self.work + self.others)
            return f"{command} brings back {back}. It cannot bring back {summary(self.missing)}."
        if self.others:
            return f"{command} brings it back, and also puts back {summary(self.others)}."
        return f"{command} brings it back."


def grouped(names: list[str]) -> Counter[str]:
    """The names, with as few of them as need be joined into their folders, and how many each stands for."""
    groups = Counter(names)
    for depth in range(max((name.count(os.sep) for name in names), default=0), 0, -1):
        if len(groups) <= MAX_NAMES:
            break
        folders = {name: _folder_at(name, depth) for name in groups}
        members, joined = Counter(folders.values()), Counter[str]()
        for name, count in groups.items():
            joined[folders[name] if members[folders[name]] > 1 else name] += count
        groups = joined
    return groups


def _folder_at(name: str, depth: int) -> str:
    parts = name.split(os.sep)
    return os.sep.join([*parts[:depth], ""]) if len(parts) > depth else name


def summary(names: list[str]) -> str:
    """As in "notes.txt, drafts/ (12 files)"."""
    shown = [name if count == 1 else f"{name} ({counted(count, 'file')})" for name, count in grouped(names).items()]
    return listed(shown, MAX_NAMES)


def shown_name(entry: Entry, folder: str) -> str:
    if entry.kind == REF:
        from unity_safety.undo.checkpoints import refs

        return printable(refs.title(entry))
    return shown_path(entry.path, folder) + (os.sep if entry.kind == FOLDER or entry.whole_folder else "")


def shown_path(path: str, folder: str) -> str:
    return "." if path == folder else printable(path.removeprefix(os.path.join(folder, "")))
