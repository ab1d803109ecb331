"""Following one command from start to end, and what that leaves: its calls and its effects."""

from __future__ import annotations

import sys

from unity_hooks.shell import paths
from unity_hooks.shell.call import Call
from unity_hooks.shell.disk import Disk
from unity_hooks.shell.effects import Effect, FileChange
from unity_hooks.shell.limits import MAX_NESTING, Budget, Unreadable
from unity_hooks.shell.marks import UNKNOWN, is_known
from unity_hooks.shell.stream import Stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.shell.bash.syntax import Node
    from unity_hooks.shell.programs.git import Repository

FRAMES_PER_LEVEL = 50


class Trace:
    def __init__(self, env: dict[str, str]) -> None:
        self.home = paths.normalize(paths.absolute(env.get("HOME") or env.get("USERPROFILE") or "/", "/") or "/")
        self.temp = (env.get("TMPDIR") or env.get("TEMP") or "/tmp").replace("\\", "/").rstrip("/")
        self.env = {"HOME": self.home} | env
        self.budget = Budget()
        self.disk = Disk()
        self.repositories: dict[str | None, Repository] = {}
        self.exported_functions: dict[str, Node] = {}
        self.calls: list[Call] = []
        self.effects: list[Effect] = []
        self.problem = ""  # Why the command could not be followed to its end.

    def known_calls(self) -> list[Call]:
        """Every program that would run, wrappers included, in order."""
        return [] if self.problem else self.calls

    def known_writes(self) -> list[FileChange]:
        """The known files that would be overwritten, appended to, edited, emptied, moved or deleted."""
        changes = [] if self.problem else [effect for effect in self.effects if isinstance(effect, FileChange)]
        return [change for change in changes if change.kind != "permissions" and is_known(change.path)]


def language_of(tool_name: str) -> str:
    return "powershell" if tool_name == "PowerShell" else "bash"


def follow(command: str, language: str, cwd: str, env: dict[str, str]) -> Trace:
    """Work out what a command in `bash` or `powershell` would do. Nothing is run."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), FRAMES_PER_LEVEL * MAX_NESTING))
    # Neither a NUL nor half of a surrogate pair can be part of a path.
    command = command.encode("utf-8", "surrogatepass").decode("utf-8-sig", "replace").replace("\0", UNKNOWN)
    trace = _followed(command.replace("\r\n", "\n"), language, cwd, env)
    if "\r\n" in command and language == "bash":
        # Bash on Linux keeps the CR as part of the last word, and that can make a `cd` fail.
        effects = _followed(command, language, cwd, env).effects
        trace.effects += [effect for effect in effects if isinstance(effect, FileChange) and effect.kind == "delete"]
    return trace


def _followed(command: str, language: str, cwd: str, env: dict[str, str]) -> Trace:
    trace = Trace(env)
    tool = Call(trace, [language], paths.absolute(cwd, None), trace.env, None, Stream(trace.budget))
    try:
        tool.run_script(command, language)
    except Unreadable as error:
        trace.problem = str(error)
    except RecursionError:
        trace.problem = "it nests too deeply"
    return trace
