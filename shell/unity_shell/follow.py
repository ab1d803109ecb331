"""Following one command from start to end, without running any of it."""

import sys

from unity_core.claude.shell import posix_name
from unity_shell import paths
from unity_shell.effects import FileChange
from unity_shell.limits import MAX_NESTING, BadSyntax, Budget, Unreadable
from unity_shell.machine import HERE, Machine
from unity_shell.marks import UNKNOWN
from unity_shell.process import Process
from unity_shell.stream import Stream
from unity_shell.trace import LIMIT, SYNTAX, Trace

FRAMES_PER_LEVEL = 50


def follow(command: str, language: str, cwd: str, env: dict[str, str]) -> Trace:
    """What a command of the tool `bash` or `powershell` would do. This starts the budget that its readers share."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), FRAMES_PER_LEVEL * MAX_NESTING))
    # Neither a NUL nor half of a surrogate pair can be part of a path.
    command = (
        command.encode("utf-8", "surrogatepass")
        .decode("utf-8", "replace")
        .removeprefix("\ufeff")
        .replace("\0", UNKNOWN)
    )
    if language == "bash":
        language = posix_name(env)
    trace = _followed(command.replace("\r\n", "\n"), language, cwd, env, Budget())
    if "\r\n" in command and language != "powershell":
        # A shell on Linux keeps the CR as part of the last word, and that can make a `cd` fail.
        as_typed = _followed(command, language, cwd, env, Budget(trace.budget.deadline))
        trace.effects += [change for change in as_typed.of(FileChange) if change.kind == "delete"]
    return trace


def _followed(command: str, language: str, cwd: str, env: dict[str, str], budget: Budget) -> Trace:
    home = paths.normalize(paths.absolute(env.get("HOME") or env.get("USERPROFILE") or "/", "/") or "/")
    temp = (env.get("TMPDIR") or env.get("TEMP") or "/tmp").replace("\\", "/").rstrip("/")
    trace = Trace(Machine(HERE, "", home, temp), budget)
    output = Stream(budget)
    output.is_shown = True
    tool = Process(trace, [language], paths.absolute(cwd, None), {"HOME": home} | env, None, output)
    try:
        with budget.alarm():
            tool.run_script(command, language)
    except Unreadable as error:
        trace.problem, trace.problem_kind = str(error), SYNTAX if isinstance(error, BadSyntax) else LIMIT
    except RecursionError:
        trace.problem, trace.problem_kind = "it nests too deeply", LIMIT
    return trace
