"""Making one command safe to run: a checkpoint of what it is known to risk, and the standing copy for the rest."""

from __future__ import annotations

import os

from unity_core import secrets
from unity_core.checkpoints import entries, settling, watch
from unity_core.checkpoints.checkpoint import Checkpoint
from unity_core.checkpoints.running import Running
from unity_core.checkpoints.store import CannotSave, Store
from unity_hooks.shell import effects
from unity_hooks.undo import looking_back
from unity_hooks.undo.saving import may_do_anything
from unity_hooks.undo.stakes import Stakes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from unity_core.checkpoints.entries import Entry
    from unity_core.checkpoints.saving import Saver
    from unity_hooks.event import Event, Reply

MAX_COMMAND = 1000
# Kept back from the hook's time, to write down what was saved until then.
RESERVE_SECONDS = 1.5
PART_FOR_WANTED = 10


class Protection:
    def __init__(self, event: Event, reply: Reply) -> None:
        self.event = event
        self.reply = reply
        self.folder = event.project.work_root
        self.stakes = Stakes(event)
        self.store = Store(event.project.root, event.config, event.trace.budget.seconds_left() - RESERVE_SECONDS)
        self.git_risks: dict[str, list[effects.GitEffect]] = {}
        self.failures: dict[str, str] = {}
        self.watched = self.stakes.unforeseeable or may_do_anything(event.trace)
        for risk in filter(_is_git_risk, event.trace.of(effects.GitEffect)):
            if risk.checkout and not self.stakes.is_scratch(os.path.normpath(risk.checkout)):
                self.git_risks.setdefault(risk.checkout, []).append(risk)
            # What a pull brings is not known yet, and a folder may not be.
            self.watched = self.watched or isinstance(risk, effects.TreeUpdate) or not risk.folder

    def arrange(self, refreshed: watch.Watch | None) -> str:
        """Gives what could not be saved, and why; "" if all is well."""
        stakes, store = self.stakes, self.store
        has_stakes = bool(stakes.needed or stakes.wanted or self.git_risks)
        if has_stakes or self.watched:
            running = self._running()
            if self.watched and os.path.exists(watch.file_of(store, self.folder, "due")):
                from unity_core.checkpoints import background

                background.catch_up(store, self.folder)
                refreshed = None
            with store:
                standing = self._refresh(refreshed) if self.watched else None
                running.last_id = store.last_id
                saved = settling.checkpoint_of(store, running)
                if has_stakes:
                    self._fill(saved)
                else:
                    settling.keep_within_limit(store)
                if saved.id or self.watched:
                    _leave_note(running)
            if standing and standing.is_large:
                from unity_core.checkpoints import background

                background.list_after(running, self.event.transcript, str(self.event.data.get("tool_use_id") or ""))
        known = stakes.moved if self.watched else [*stakes.moved, *stakes.written]
        watch.note_touched(store, self.folder, [path for path in known if entries.is_within(path, {self.folder})])
        return "; ".join(f"{self._shown(path)} cannot be saved, as {why}" for path, why in [*self.failures.items()][:3])

    def _running(self) -> Running:
        event = self.event
        command = secrets.mask(event.command[: 16 * MAX_COMMAND], event.project)[:MAX_COMMAND].strip()
        session = str(event.data.get("session_id") or "")
        running = Running(looking_back.actor_of(event), self.store.root, self.folder, session, command)
        running.watched = self.watched
        running.stashes = any(call.name == "git" and call.args[:1] == ["stash"] for call in event.trace.calls)
        detaches = event.command.rstrip().endswith("&") or event.tool_name == "Monitor"
        running.in_background = detaches or bool(event.tool_input.get("run_in_background"))
        return running

    def _refresh(self, refreshed: watch.Watch | None) -> watch.Watch:
        is_fresh = refreshed and refreshed.folder == self.folder and refreshed.store.root == self.store.root
        standing = refreshed if refreshed and is_fresh else settling.refresh(self.store, self.folder)
        if names := ", ".join(map(self._shown, standing.announce())):
            self.reply.notices.append(f"Unity: too large to keep safe from scripts, and not in git: {names}.")
        return standing

    def _fill(self, saved: Checkpoint) -> None:
        casualties = settling.Casualties(saved)
        try:
            saved.write(self._entries(casualties))
            settling.keep_within_limit(self.store, saved)
        except CannotSave as error:
            self._fail(error.problem)
        except OSError as error:
            self._fail(f"the store cannot be written ({error.strerror})")
            self.store.has_strays = True
        if saved.id:
            self.store.note_landmarks()
        if casualties.total and not self.failures:
            line = f"Unity saved what this command destroys and git does not have: {casualties}."
            line += looking_back.way_back(self.event, saved.id)
            self.reply.notices.append(line)
            self.reply.context.append(line)

    def _entries(self, casualties: settling.Casualties) -> Iterator[Entry]:
        from unity_core.checkpoints.saving import Saver

        saver, seen = Saver(self.store, self.stakes.deleted, watch.Watch(self.store, self.folder)), set()
        may_overlap = bool(self.git_risks or self.stakes.wanted)
        try:
            for entry, is_sure in self._saved_by(saver):
                key = hash((entry.path, entry.name, entry.object_id) if entry.kind == entries.REF else entry.path)
                if key not in seen:
                    if may_overlap:
                        seen.add(key)
                    # After a question the user may say no, so then the next hook tells.
                    if is_sure and entry.unsaved and not self.reply.decision:
                        casualties.add(entry)
                    yield entry
        except CannotSave as error:
            self._fail(error.problem)
        self.failures |= saver.failures

    def _fail(self, why: str) -> None:
        self.failures |= dict.fromkeys(sorted(self.stakes.needed)[:3] or [self.folder], why)

    def _saved_by(self, saver: Saver) -> Iterator[tuple[Entry, bool]]:
        stakes = self.stakes
        for entry in saver.paths(sorted(stakes.needed)):
            yield entry, entry.unsaved and self._is_sure(entry)
        for checkout, risks in self.git_risks.items():
            from unity_hooks.undo import git_stakes

            yield from git_stakes.save(saver, checkout, risks)
        failures, saver.failures = saver.failures, {}
        saver.room = min(saver.room, self.store.max_bytes // PART_FOR_WANTED)
        for entry in saver.paths(sorted(stakes.wanted - stakes.needed)):
            entry.told = True  # It was moved, or is scratch.
            yield entry, False
        saver.failures = failures

    def _is_sure(self, entry: Entry) -> bool:
        if entry.kind == entries.FILE and entry.path in self.stakes.replaced:
            return settling.loses_most(self.store, entry, self.stakes.replaced[entry.path])
        return entries.is_within(entry.path, self.stakes.destroyed)

    def _shown(self, path: str) -> str:
        return settling.printable(path.removeprefix(os.path.join(self.folder, "")))


def _leave_note(running: Running) -> None:
    try:
        running.write()
    except OSError:
        return  # All is saved by now, and on a full disk the command may be the one that makes room.


def _is_git_risk(effect: effects.GitEffect) -> bool:
    if isinstance(effect, effects.BranchLoss):
        return effect.local and effect.forced
    if isinstance(effect, effects.GitFileChange):
        return effect.change.kind == "delete"
    return isinstance(effect, effects.Discard | effects.TreeUpdate | effects.RefChange | effects.WorktreeRemoval)
