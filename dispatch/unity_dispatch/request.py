"""What a caller asks for, and which requests make no sense."""

from __future__ import annotations

import math
import os
import re
import uuid
from dataclasses import dataclass, field, replace

from unity_core import files
from unity_core.errors import UnityError
from unity_dispatch import launchers
from unity_dispatch.records import SPEC, DispatchRecord, check_name, write_private

MAX_SPEC_BYTES = 2 * 1024 * 1024
DEFAULT_VERIFY_RETRIES = 3
_SAVED = "request.json"

# Flags of `claude` that may not be passed through, and what to do instead.
_NEEDED = "Unity could not follow the session with it"
_OWNED_FLAGS = {
    "-r --resume -c --continue --session-id --fork-session --from-pr": "use --resume or --session-id before the --",
    "-n --name": "use --name before the --",
    "-w --worktree --tmux": "use --worktree before the --",
    "--model": "use --model before the --",
    "--permission-mode --dangerously-skip-permissions --allowedTools --allowed-tools": "use --allow or --bypass",
    "--max-budget-usd": "use --budget-usd before the --",
    "--bare --safe-mode --restricted --settings --setting-sources": "it can switch off hooks, including the guard",
    "-p --print --output-format --input-format --no-session-persistence --bg --background": _NEEDED,
    "--cloud --desktop --teleport --environment -h --help -v --version --": _NEEDED,
}


@dataclass
class Request:
    spec: str
    name: str
    # Where the caller is. On another host, its home stands for the home there.
    caller_cwd: str
    caller_home: str = field(default_factory=lambda: os.path.expanduser("~"))
    # The repository or Unity project that the caller is in, if any.
    caller_project: str | None = None
    cwd: str | None = None
    parent: str | None = None
    new: bool = False
    resume: str | None = None
    session_id: str | None = None
    worktree: bool = False
    branch: str | None = None
    base: str | None = None
    model: str | None = None
    group: str | None = None
    task: str | None = None
    agent: str | None = None
    keep_options: bool = False
    # None means the name's check, or else the project's; "" means none.
    verify: str | None = None
    verify_retries: int | None = None
    allow: list[str] = field(default_factory=list)
    bypass: bool = False
    plan: bool = False
    progress: bool = False
    teams: bool = False
    ralph: int | None = None
    push: bool = False
    budget_usd: float | None = None
    interactive: bool = False
    launcher: str = launchers.DEFAULT
    launcher_options: list[str] = field(default_factory=list)
    claude_args: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        check_name(self.name)
        decode_spec(self.spec.encode("utf-8", "surrogatepass"), "The task")
        if self.group:
            check_name(self.group, "group")
        for flag, value in (("--branch", self.branch), ("--base", self.base)):
            if value is not None and (not value.strip() or value.startswith("-") or not value.isprintable()):
                raise UnityError(f"{flag} cannot be {value[:100]!r}.")
        self.worktree = self.worktree or bool(self.branch or self.base)
        self.resume = _session_id("--resume", self.resume)
        self.session_id = _session_id("--session-id", self.session_id)
        if self.budget_usd is not None and not 0 < self.budget_usd < math.inf:
            raise UnityError("--budget-usd must be an amount above 0.")
        for flags, clash in {
            "--ralph and --teams": self.ralph and self.teams,
            "--resume and --new": self.resume and self.new,
            "--resume and --session-id": self.resume and self.session_id,
            "--interactive and --ralph": self.interactive and self.ralph,
            "--interactive and --push": self.interactive and self.push,
            "--interactive and --budget-usd": self.interactive and self.budget_usd,
            f"--interactive and --{self.launcher}": self.interactive and self.launcher != launchers.DEFAULT,
        }.items():
            if clash:
                raise UnityError(f"{flags} cannot be used together.")
        _check_claude_args(self.claude_args)

    def with_options_of(self, last: Request) -> Request:
        """For feedback: the permissions, limits and place of the last run, with what this request adds."""
        place = last if self.launcher == launchers.DEFAULT else self
        return replace(
            self,
            allow=list(dict.fromkeys([*last.allow, *self.allow])),
            bypass=self.bypass or last.bypass,
            interactive=self.interactive or last.interactive,
            budget_usd=self.budget_usd or last.budget_usd,
            verify_retries=last.verify_retries if self.verify_retries is None else self.verify_retries,
            launcher=place.launcher,
            launcher_options=self.launcher_options or place.launcher_options,
            claude_args=self.claude_args or last.claude_args,
        )

    def save(self, record: DispatchRecord) -> None:
        write_private(record.path(SPEC), self.spec)
        options = {key: value for key, value in vars(self).items() if key != "spec"}
        write_private(record.path(_SAVED), files.dump_json(options))

    @classmethod
    def load(cls, record: DispatchRecord) -> Request:
        if not (options := files.read_object(record.path(_SAVED))):
            raise UnityError(f"The options of the last run of {record.name} are gone.", fix="Give them again.")
        sbatch = options.pop("sbatch", [])  # As stored before a request named its launcher.
        if options.pop("slurm", False):
            options |= {"launcher": "slurm", "launcher_options": sbatch}
        return cls(read_spec(record), **options)


def read_spec(record: DispatchRecord) -> str:
    with open(record.path(SPEC), "rb") as file:
        return file.read().decode()


def decode_spec(data: bytes, source: str) -> str:
    """The task, exactly as it was given."""
    if len(data) > MAX_SPEC_BYTES:
        raise UnityError(
            f"{source} is larger than the limit of {MAX_SPEC_BYTES >> 20} MB.",
            fix="Leave the bulk in a file, and name that file in the task.",
        )
    try:
        spec = data.decode()
    except UnicodeDecodeError as error:
        raise UnityError(f"{source} is not UTF-8 text (byte {error.start}).", fix="Save it as UTF-8.") from None
    if not spec.removeprefix("\ufeff").strip():
        raise UnityError(f"{source} is empty.")
    return spec


def _session_id(flag: str, text: str | None) -> str | None:
    try:
        return None if text is None else str(uuid.UUID(text.strip()))
    except ValueError:
        raise UnityError(f"{flag} takes a session's UUID, not {text!r}.") from None


def _check_claude_args(args: list[str]) -> None:
    if args and not args[0].startswith("-"):
        raise UnityError(f"{args[0][:60]!r} is not a flag of `claude`.", fix="Give the task with -p or --spec-file.")
    for arg in args:
        # A short flag may have its value, or more flags, joined to it.
        flag = arg[:2] if re.fullmatch(r"-\w\S*", arg) else arg.partition("=")[0]
        for flags, instead in _OWNED_FLAGS.items():
            if flag in flags.split():
                raise UnityError(f"{flag} cannot be passed to `claude`: {instead}.")
