"""The checkpoint of what one command is known to put at risk."""

from __future__ import annotations

import os
from collections.abc import Iterator

from unity_core.paths import is_within, is_within_any
from unity_safety.action import Action, Verdict
from unity_safety.undo import looking_back
from unity_safety.undo.checkpoints import entries, renewable, settling, watch
from unity_safety.undo.checkpoints.entries import Entry
from unity_safety.undo.checkpoints.naming import Casualties, shown_path
from unity_safety.undo.checkpoints.running import Running
from unity_safety.undo.checkpoints.settling import loses_most
from unity_safety.undo.checkpoints.store import CannotSave, Store
from unity_safety.undo.checkpoints.watch import StandingCopy
from unity_safety.undo.stakes import Stakes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_safety.undo.checkpoints.saving import Saver

PART_FOR_WANTED = 10
MAX_NAMED = 3


class Keeper:
    def __init__(self, action: Action, verdict: Verdict, store: Store, current: StandingCopy | None = None) -> None:
        self.action = action
        self.verdict = verdict
        self.store = store
        self.folder = action.project.work_root
        self.stakes = stakes = Stakes(action)
        self.standing = current if current and current.is_of(store, self.folder) else None
        self._failures: dict[str, str] = {}
        if stakes.needed:
            self._leave_out_build_output()
        self.has_work = bool(stakes.needed or stakes.wanted or stakes.git_risks)

    def _standing_copy(self) -> StandingCopy:
        self.standing = self.standing or StandingCopy(self.store, self.folder)
        return self.standing

    def _leave_out_build_output(self) -> None:
        """Saving would find the same, but a command that writes only there is common and should not pay for that."""
        standing = self._standing_copy()
        output = standing.output if standing.is_as_listed else set()
        inside = {path for path in self.stakes.needed if is_within_any(os.path.dirname(path), output)}
        made = {path for path in inside if os.path.isfile(path) and not renewable.is_irreplaceable(path)}
        self.stakes.needed -= made
        self.stakes.written -= made

    @property
    def problem(self) -> str:
        """What could not be saved, and why; "" if all is well."""
        named = list(self._failures.items())[:MAX_NAMED]
        return "; ".join(f"{shown_path(path, self.folder)} cannot be saved, as {why}" for path, why in named)

    def save(self, running: Running) -> bool:
        """Tells whether there was anything to save."""
        if not self.has_work:
            return False

        casualties = Casualties(self.folder)
        with self.store as store:
            saved = settling.new_checkpoint(store, running)
            try:
                saved.write(self._counted(casualties))
                settling.keep_within_limit(store, saved)
            except CannotSave as error:
                self._fail(error.problem)
            except OSError as error:
                self._fail(f"the store cannot be written ({error.strerror})")
                store.has_strays = True
            if saved.id:
                store.note_landmarks()
        if casualties.total and not self._failures:
            line = f"Unity saved what this command destroys and git does not have: {casualties}."
            line += looking_back.way_back(self.action.actor, saved.id)
            self.verdict.notices.append(line)
            self.verdict.context.append(line)
        return bool(saved.id)

    def rehearse(self) -> Casualties:
        """The unsaved work that `save` would keep. Give it a store that keeps nothing."""
        casualties = Casualties(self.folder)
        for entry, _ in self._entries():
            if entry.unsaved:
                casualties.add(entry)
        return casualties

    def note_changes(self, *, watched: bool) -> None:
        stakes = self.stakes
        known = stakes.moved if watched else [*stakes.moved, *stakes.written]
        watch.note_touched(self.store, self.folder, [path for path in known if is_within(path, self.folder)])

    def _counted(self, casualties: Casualties) -> Iterator[Entry]:
        for entry, is_sure in self._entries():
            # After a question the user may say no, so then the next hook tells.
            if is_sure and entry.unsaved and not entry.told and not self.verdict.decision:
                casualties.add(entry)
            yield entry

    def _entries(self) -> Iterator[tuple[Entry, bool]]:
        """Each entry once, and whether it is sure to go."""
        from unity_safety.undo.checkpoints.saving import Saver

        saver, seen = Saver(self.store, self.stakes.deleted, self._standing_copy()), set()
        may_overlap = bool(self.stakes.git_risks or self.stakes.wanted)
        try:
            for entry, is_sure in self._saved_by(saver):
                key = hash((entry.path, entry.name, entry.object_id) if entry.kind == entries.REF else entry.path)
                if key not in seen:
                    if may_overlap:
                        seen.add(key)
                    yield entry, is_sure
        except CannotSave as error:
            self._fail(error.problem)
        self._failures |= saver.failures

    def _fail(self, why: str) -> None:
        self._failures |= dict.fromkeys(sorted(self.stakes.needed)[:MAX_NAMED] or [self.folder], why)

    def _saved_by(self, saver: Saver) -> Iterator[tuple[Entry, bool]]:
        stakes = self.stakes
        for entry in saver.paths(sorted(stakes.needed)):
            yield entry, entry.unsaved and self._is_sure(entry)
        for checkout, risks in stakes.git_risks.items():
            from unity_safety.undo import git_stakes

            yield from git_stakes.save(saver, checkout, risks)
        failures, saver.failures = saver.failures, {}
        saver.room = min(saver.room, self.store.max_bytes // PART_FOR_WANTED)
        for entry in saver.paths(sorted(stakes.wanted - stakes.needed)):
            entry.told = True  # It was moved, or is scratch.
            yield entry, False
        saver.failures = failures

    def _is_sure(self, entry: Entry) -> bool:
        if entry.kind == entries.FILE and entry.path in self.stakes.replaced:
            return loses_most(self.store, entry, self.stakes.replaced[entry.path])
        return is_within_any(entry.path, self.stakes.destroyed)
