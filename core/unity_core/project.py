"""Finding the project, and the names of the files that Unity keeps in it."""

import os
from functools import cached_property

from unity_core import files, git, parts
from unity_core.errors import UnityError

# Paths below are relative to `.claude/`.
RECORD = "unity/record.json"
STATE_FOLDER = ".unity-state"
MACHINE = f"{STATE_FOLDER}/install.json"
CONFIG = "project-config.json"
LOCAL_CONFIG = "project-config.local.json"
USER_FILE = "user.json"
LAWS_FILE = "unity/laws.json"
REMINDERS = "unity/reminders.json"
CONSTRAINTS = "CONSTRAINTS.md"
OWN_LAWS = "laws"
OWN_INDEX = "rules/unity-own-laws.md"  # The hooks write it from OWN_LAWS.
LAST_GOOD = f"{STATE_FOLDER}/last-good"
TEAM_COPY = f"{LAST_GOOD}/team"  # For a branch that lacks the team's files.
TEAM_FILES = (RECORD, LAWS_FILE, CONFIG, REMINDERS, CONSTRAINTS, f"{OWN_LAWS}/", "templates/")
YOLO_FLAG = ".yolo-mode"
HOOK_FAILURES = f"{STATE_FOLDER}/hook-failures.jsonl"
PASSES = f"{STATE_FOLDER}/passes"
PRESERVED = (
    "settings.local.json",
    ".env",
    USER_FILE,
    "user-context/",
    CONFIG,
    LOCAL_CONFIG,
    ".session-state.md",
    ".session-tidbits.md",
    ".session-usage.jsonl",
    ".last-session.md",
    ".session-env.json",
    YOLO_FLAG,
    ".persona-state",
    ".setup-complete",
    ".usage-tracking-disabled",
)
# Patterns for what must never reach git. Under `--shared`, CONFIG is the team's and is left out.
PRIVATE = (
    *PRESERVED,
    f"{STATE_FOLDER}/",
    OWN_INDEX,
    "worktrees/",
    "agent-memory-local/",
    "scheduled_tasks.*",
    "*.mine",
    "*.unity-tmp",
)


class Project:
    """`root` holds `.claude/`. `work_root` is the same folder in the worktree being worked on."""

    def __init__(self, root: str, work_root: str | None = None) -> None:
        self.root = root
        self.work_root = work_root or root
        self.claude_dir = os.path.join(root, ".claude")

    @property
    def installed(self) -> bool:
        return os.path.exists(self.team_path(RECORD))

    @cached_property
    def laws_branch(self) -> str:
        """On a branch from before the team committed Unity, the branch whose LAWs and settings hold. Else empty."""
        if os.path.exists(self.path(RECORD)) or not files.read_state(self.path(MACHINE)).get("shared"):
            return ""
        from unity_core import team_files

        return team_files.keep_copy(self.root, self.path(TEAM_COPY), TEAM_FILES)

    def require_team_files(self) -> None:
        """Before a change to them. Copies on an older branch would make the next `git switch` fail."""
        if os.path.exists(self.path(RECORD)) or not git.checkout_root(self.root):
            return
        from unity_core import team_files

        is_wired = os.path.exists(self.path(MACHINE))
        if branch := team_files.newer_branch(self.root, RECORD, only_main=not is_wired):
            raise UnityError(
                f"This branch is older than the commit that added Unity to {branch}, so the team's files are not here.",
                state="Its LAWs and settings hold here all the same." if is_wired else "",
                fix=f"Run the command there:  git switch {branch.removeprefix('origin/')}"
                f"    Or bring them here:  git merge {branch}",
            )

    @cached_property
    def parts(self) -> tuple[str, ...]:
        """The template lists them beside its LAWs. Where none does, nothing is held back."""
        listed = files.read_state(self.team_path(LAWS_FILE)).get("parts")
        return parts.in_order(map(str, listed)) if isinstance(listed, list) else parts.ALL

    def require_part(self, part: str) -> None:
        if part not in self.parts:
            raise UnityError(
                f"This needs Unity's {part} part, which is not installed in {self.root}.",
                fix=f"Add it with:  unity install --parts {','.join(parts.in_order([*self.parts, part]))}",
            )

    def team_path(self, name: str) -> str:
        """Where to read a file of `.claude/` that a team may commit."""
        return self.path(TEAM_COPY, name) if self.laws_branch else self.path(name)

    def own_law_folders(self) -> list[str]:
        """Those that exist. Where two have a file, the first one's counts."""
        folders = [self.team_path(OWN_LAWS), self.path(OWN_LAWS), os.path.join(self.work_root, ".claude", OWN_LAWS)]
        return list(filter(os.path.isdir, dict.fromkeys(folders)))

    @property
    def has_yolo_flag(self) -> bool:
        """Without it, no session here is in YOLO mode."""
        return os.path.exists(self.path(YOLO_FLAG))

    def path(self, *names: str) -> str:
        return os.path.join(self.claude_dir, *names)

    def state_path(self, *names: str) -> str:
        """A place for this machine's state, which never reaches git."""
        return self.path(STATE_FOLDER, *names)


def find_project(start: str, cwd: str | None = None) -> Project:
    """The project of a session that started in `start` and is now in `cwd`.

    Where nothing is installed, that is the repository's main checkout, or else `start` itself.
    """
    start = os.path.realpath(start)
    checkout = git.checkout_root(start)
    main = git.main_checkout(checkout) if checkout else start
    twin = os.path.normpath(os.path.join(main, os.path.relpath(start, checkout or start)))
    root = _installed_above(twin) or _installed_above(start) or main

    home = git.checkout_root(root)
    for folder in (os.path.realpath(cwd) if cwd else start, start):
        worktree = git.checkout_root(folder)
        if home and worktree and worktree != home and git.main_checkout(worktree) == home:
            return Project(root, os.path.normpath(os.path.join(worktree, os.path.relpath(root, home))))
    return Project(root)


def _installed_above(folder: str) -> str | None:
    while not Project(folder).installed:
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent
    return folder
