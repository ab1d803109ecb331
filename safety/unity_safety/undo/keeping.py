"""The checkpoint of what one command is known to put at risk."""

import os
from collections.abc import Iterator

from unity_core.paths import is_within_any
from unity_core.worktree import look
from unity_safety.action import Action, Verdict
from unity_safety.undo import looking_back
from unity_safety.undo.checkpoints import entries, settling
from unity_safety.undo.checkpoints.entries import ABSENT, Entry
from unity_safety.undo.checkpoints.naming import Casualties, shown_path
from unity_safety.undo.checkpoints.running import Running
from unity_safety.undo.checkpoints.saving import Saver
from unity_safety.undo.checkpoints.store import CannotSave, Sink, Store
from unity_safety.undo.stakes import Stakes

PART_FOR_WANTED = 10
MAX_NAMED = 3


class Keeper:
    def __init__(self, stakes: Stakes, verdict: Verdict, store: Store) -> None:
        self.stakes = stakes
        self.action: Action = stakes.action
        self.verdict = verdict
        self.store = store
        self.folder = self.action.project.work_root
        self._failures: dict[str, str] = {}

    @property
    def problem(self) -> str:
        """What could not be saved, and why; "" if all is well."""
        named = list(self._failures.items())[:MAX_NAMED]
        return "; ".join(f"{shown_path(path, self.folder)} cannot be saved, as {why}" for path, why in named)

    def save(self, running: Running) -> bool:
        """Tells whether there was anything to save."""
        casualties, met_work = Casualties(self.folder), False

        def counted() -> Iterator[Entry]:
            nonlocal met_work
            for entry, is_sure in self._entries():
                met_work |= entry.is_loss
                # After a question the user may say no, so then the next hook tells.
                if is_sure and entry.kind != ABSENT and not self.verdict.decision and not self._failures:
                    casualties.add(entry)
                    entry.told = True
                yield entry

        try:
            with self.store as store:
                saved = settling.new_checkpoint(store, running)
                saved.write(counted())
                settling.keep_within_limit(store, saved)
                if saved.id:
                    store.note_landmarks()
        except (CannotSave, OSError) as error:
            why = error.problem if isinstance(error, CannotSave) else f"the store cannot be written ({error.strerror})"
            if met_work or self._has_work_at_stake():
                self._fail(why)
            return False
        if casualties.is_news and not self._failures:
            line = f"Unity saved what this command destroys and git does not have: {casualties.lost}. "
            line += casualties.way_back(looking_back.undo_command(self.action.actor, saved.id))
            self.verdict.notices.append(line)
            self.verdict.context.append(line)
        return bool(saved.id)

    def _has_work_at_stake(self) -> bool:
        """For a store that cannot be written. Clearing build output away may be what makes room."""
        trial = Keeper(self.stakes, self.verdict, Sink(self.store.root, self.action.config, self.store.seconds_left()))
        return bool(trial.rehearse().work or trial.problem)

    def rehearse(self) -> Casualties:
        """What `save` would keep. Give it a store that keeps nothing."""
        casualties = Casualties(self.folder)
        for entry, _ in self._entries():
            casualties.add(entry)
        return casualties

    def _entries(self) -> Iterator[tuple[Entry, bool]]:
        """Each entry once, and whether it is sure to go."""
        saver, seen = Saver(self.store, self.stakes.deleted), set()
        try:
            for entry, is_sure in self._saved_by(saver):
                if hash(entry.key) not in seen:
                    seen.add(hash(entry.key))
                    yield entry, is_sure
        except CannotSave as error:
            self._fail(error.problem)
            for path in sorted(self.stakes.needed):
                spelled = os.path.join(path, "") if os.path.isdir(path) else path
                if hash((spelled,)) not in seen:
                    yield entries.lost(spelled, entries.NOT_COPIED, look(path)), False

    def _fail(self, why: str) -> None:
        self._failures |= dict.fromkeys(sorted(self.stakes.needed)[:MAX_NAMED] or [self.folder], why)

    def _saved_by(self, saver: Saver) -> Iterator[tuple[Entry, bool]]:
        stakes = self.stakes
        saver.failures = self._failures
        for entry in saver.paths(sorted(stakes.needed)):
            yield entry, self._is_sure(entry)
        for checkout, risks in stakes.git_risks.items():
            from unity_safety.undo import git_stakes

            yield from git_stakes.save(saver, checkout, risks)
        saver.failures = {}  # The rest is not worth a question.
        if saver.output:
            from unity_safety.undo.checkpoints import build_output

            yield from ((entry, self._is_sure(entry)) for entry in build_output.save(saver, self.folder))
        saver.limit = min(saver.limit, saver.used + self.store.max_bytes // PART_FOR_WANTED)
        for entry in saver.paths(sorted(stakes.wanted - stakes.needed)):
            entry.in_passing = True  # It was moved, or is scratch.
            if entry.kind != entries.LOST:
                yield entry, True

    def _is_sure(self, entry: Entry) -> bool:
        if entry.kind == entries.FILE and entry.path in self.stakes.replaced:
            return settling.loses_most(self.store, entry, self.stakes.replaced[entry.path])
        return is_within_any(entry.path, self.stakes.destroyed)
