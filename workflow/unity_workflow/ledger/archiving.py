"""Moving finished tasks to the archive: write, read back, and only then remove."""

import os
import time
from collections.abc import Callable

from unity_core import secrets
from unity_core.errors import UnityError
from unity_workflow.ledger import FINALIZED, TIERS, archive_text
from unity_workflow.ledger.branch import Branch
from unity_workflow.ledger.identity import checksum
from unity_workflow.ledger.lines import Lines, note_indent, notes_end, require_closed
from unity_workflow.ledger.links import link_to
from unity_workflow.ledger.markdown import BOM, Document, Task, newline_of
from unity_workflow.ledger.model import UNCHANGED, Ledger, named_tasks


def _staying(ledger: Ledger) -> Callable[[Task], bool]:
    """Unfinished tasks stay, and so does a ticked box under one in the same file, where it shows the progress."""
    parts = [task for task in ledger.tasks if task.parent]
    held: set[Task | None] = set()
    for task in reversed(parts):  # Parts come after their parents.
        if task.open or task.unread_line or task in held:
            held.update((task.parent, task.container))

    def stays(task: Task | None) -> bool:
        tier = task.tier if task else ""
        while task and task.tier == tier:
            if task.open or task.unread_line or task in held:
                return True
            task = task.container or task.parent
        return False

    return stays


def require_ready(ledger: Ledger, tasks: list[Task]) -> list[Task]:
    if early := list(filter(_staying(ledger), tasks)):
        raise UnityError(f"Not done, with open parts, or under an open task:\n{named_tasks(early)}", state=UNCHANGED)
    return tasks


def ready(ledger: Ledger, chosen: list[Task], *, with_parts: bool) -> list[Task]:
    """Those of them that may move, with what is nested in them. Lower tiers come first."""
    stays = _staying(ledger)
    moving = {task for task in chosen if not stays(task)}
    for task in [task for task in ledger.tasks if task.parent]:
        if task.container in moving or (with_parts and task.parent in moving and not stays(task)):
            moving.add(task)
    return sorted(moving, key=lambda task: (-TIERS.index(task.tier), task.start))


def fold(ledger: Ledger) -> int:
    """Move what merged branches have archived into FINALIZED.md. Gives how many files that took away."""
    store = ledger.store
    waiting = {name: text for name, text in ledger.archives.items() if name != FINALIZED}
    _require_writable_end(ledger)
    before = ledger.archives[FINALIZED]
    after = archive_text.joined(before or store.starter(FINALIZED), list(waiting.values()))
    store.write(FINALIZED, after, before=before)
    if store.read(FINALIZED) != after:
        raise _not_written(store.path(FINALIZED))
    for name, text in waiting.items():
        store.remove(name, before=text)
    ledger.archives, ledger.archive_text = {FINALIZED: after}, after
    return len(waiting)


def move(ledger: Ledger, tasks: list[Task], branch: Branch) -> str:
    """Gives the name of the file that took them."""
    _require_writable_end(ledger)
    archive = branch.archive()
    ledger.ids.remember([], moving=[task.id for task in tasks])
    for tier in reversed(TIERS):
        if in_tier := [task for task in tasks if task.tier == tier]:
            _move_from(ledger, ledger.documents[tier], in_tier, archive)
            _remove_if_empty(ledger, tier, branch)
    ledger.ids.retired.update(task.id for task in tasks)
    ledger.ids.remember([], moving=[])

    gone = set(tasks)
    for document in ledger.documents.values():
        document.tasks = [task for task in document.tasks if task not in gone]
    ledger.gather()
    return os.path.basename(ledger.store.path(archive))


def _remove_if_empty(ledger: Ledger, tier: str, branch: Branch) -> None:
    """A file that was made for these tasks has no place in the commit."""
    store = ledger.store
    text = store.read(tier)
    is_empty = text.split() == store.starter(tier).split() and not os.path.islink(store.path(tier))
    if is_empty and branch.is_in_git and branch.has_alone(tier):
        store.remove(tier, before=text)


def _not_written(path: str) -> UnityError:
    return UnityError(f"{path} does not hold what was written to it.", state="No task was removed.")


def _require_writable_end(ledger: Ledger) -> None:
    """Only an archive that may hide or garble a new entry is worth parsing."""
    if ledger.archive_errors:
        raise ledger.archive_errors[0]
    text = ledger.archive_text
    if "<<<<<<< " in text or "```" in text or "~~~" in text or text.rfind("<!--") > text.rfind("-->"):
        require_closed(ledger.archive, ledger.store)
        ledger.require_sound()


def _move_from(ledger: Ledger, source: Document, tasks: list[Task], archive: str) -> None:
    store, before = ledger.store, ledger.archives.get(archive, "")
    require_closed(source, store)
    blocks: list[list[Task]] = []  # Each is a task, and those that are nested in it.
    for task in tasks:
        if blocks and task.start < blocks[-1][0].end:
            blocks[-1].append(task)
        else:
            blocks.append([task])

    is_new = not store.exists(archive)
    starter = store.starter(FINALIZED) if archive == FINALIZED else archive_text.BRANCH_OPENING
    opening = archive_text.ended(starter if is_new else before)
    newline = newline_of(opening)
    origin = checksum(source.text)
    # The archive is for good, so a secret that was typed into the ledger by hand stays out of it.
    mask = secrets.Masker(store.project, only_for=source.text, sure=True).mask
    entries, entered = [], []
    for block in blocks:
        copy = "".join(mask(line) + newline for line in _copy(source, block[0], mask))
        if block[0].id not in ledger.ids.half_archived or copy not in ledger.archive_text:
            heading = f"## {time.strftime('%Y-%m-%d')} ({source.tier})"
            ids = f"<!-- ids: {' '.join(task.id for task in block)}; from {origin} -->"
            entries.append(newline.join(["", heading, ids, "", copy]))
            entered += [mask(task.first_line) for task in block]
    after = opening + "".join(entries)
    store.write(archive, after, before=before)
    written = [task.first_line for task in Document("".join(entries), FINALIZED).tasks]
    if store.read(archive) != after or written != entered:
        raise _not_written(store.path(archive))

    lines = Lines(store, source)
    for block in blocks:
        lines.remove(range(block[0].start, block[0].end))
    try:
        lines.save()
    except (UnityError, OSError):
        if is_new:
            store.remove(archive, before=after)
        else:
            store.write(archive, before, before=after)
        raise
    ledger.archives[archive] = after
    ledger.archive_text += "".join(entries)


def _copy(source: Document, task: Task, mask: Callable[[str], str]) -> list[str]:
    """A task's lines as they stand, less the indentation of its place."""
    lines = [line.rstrip("\r\n") for line in source.lines[task.start : task.end]]
    lines[0] = lines[0].removeprefix(BOM)
    margin = lines[0][: len(lines[0]) - len(lines[0].lstrip())]
    lines = [line.removeprefix(margin) for line in lines]
    if task.container and not task.parent_link:
        link = link_to(task.container, mask)
        lines.insert(notes_end(task) - task.start, f"{note_indent(task, lines[0])}- parent: {link}")
    return lines
