"""Running the project's check, and remembering what it passed on."""

import json
import os
from binascii import crc32
from contextlib import suppress

from unity_core import files, git, secrets, team_files
from unity_core.check import CheckResult, run_check
from unity_core.project import LAST_GOOD, Project
from unity_safety.config import SafetyConfig
from unity_safety.verify.changes import Snapshot

CHANGED_FILES = "UNITY_CHANGED_FILES"
# A longer variable would keep the check from starting. Windows allows 32,767 characters, and Linux 128 KB.
MAX_LIST_BYTES = 30_000 if os.name == "nt" else 120_000
# The hooks that run it have a little longer than this.
MAX_SECONDS_IN_HOOK = 3600


class ProjectCheck:
    """In the worktree that is being worked on."""

    def __init__(self, project: Project, config: SafetyConfig) -> None:
        self.project = project
        self.config = config
        self.root = project.work_root
        self.command: str = config.get("verify.command")
        self._note = project.path(LAST_GOOD, f"check-{crc32(os.fsencode(self.root)):08x}.json")

    def snapshot(self) -> Snapshot:
        return Snapshot.of(self.root, self.config)

    def has_passed(self, now: Snapshot, changed: list[str]) -> bool:
        """Whether it passed on the files as they are, and was told of these."""
        last = files.read_state(self._note)
        if last.get("command") != self.command or not set(changed) <= set(last.get("changed", ())):
            return False
        return not now.changed_since(Snapshot(last["commit"], last["digests"]), self.root, self.config)

    def why_it_cannot_run(self) -> str:
        """The main branch's check holds on an older branch too, which may lack its script."""
        names = [word for word in self.command.split()[:3] if "." in word or "/" in word]
        for name in (name for name in names if not os.path.exists(os.path.join(self.root, name))):
            for branch in team_files.main_branches(self.root):
                has_it = [
                    git.run(self.root, "cat-file", "-e", f"{each}:./{name}") is not None for each in (branch, "HEAD")
                ]
                if has_it == [True, False]:
                    return f"The project's check needs {name}, which this branch lacks. `git merge {branch}` brings it."
        return ""

    def run(self, now: Snapshot, changed: list[str], *, in_hook: bool) -> CheckResult:
        env = {name: value for name, value in os.environ.items() if name != CHANGED_FILES}
        if changed and len(os.fsencode("\n".join(changed))) <= MAX_LIST_BYTES:
            env[CHANGED_FILES] = "\n".join(changed)
        seconds = self.config.get("verify.timeout_seconds")
        result = run_check(self.command, self.root, min(seconds, MAX_SECONDS_IN_HOOK) if in_hook else seconds, env=env)
        with suppress(OSError):  # Without the note, the check only runs once more.
            if result.passed:
                after = self.snapshot()  # With whatever the check itself has written.
                covered = [*changed, *after.changed_since(now, self.root, self.config)]
                note = {"command": self.command, "changed": covered, **vars(after)}
                files.write_atomic(self._note, json.dumps(note), mode=0o600)
            else:
                files.remove(self._note)
        return result

    def outcome(self, result: CheckResult) -> str:
        limit = " (verify.timeout_seconds)" if result.exit_code is None else ""
        return f"The check `{secrets.mask(self.command, self.project)}` {result.outcome}{limit}."

    def failure(self, result: CheckResult) -> str:
        return self.outcome(result) + (f" Its output ends:\n{result.tail}" if result.tail else "")
