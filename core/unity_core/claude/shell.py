"""The shell in which the client runs the model's commands, a command's inline shell and the status line."""

import os
from collections.abc import Mapping

from unity_core.system.platforms import WINDOWS

_USUAL_GIT_FOLDERS = (r"C:\Program Files\Git", r"C:\Program Files (x86)\Git")


def is_powershell() -> bool:
    """On Windows the client takes Git Bash if it finds it, and otherwise PowerShell."""
    if not WINDOWS:
        return False
    import shutil

    git = shutil.which("git")
    installs = [*_USUAL_GIT_FOLDERS, *([os.path.dirname(os.path.dirname(git))] if git else [])]
    candidates = [os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", "")]
    candidates += [os.path.join(folder, "bin", "bash.exe") for folder in installs]
    return not any(map(os.path.isfile, candidates))


def name() -> str:
    if WINDOWS:
        return "PowerShell" if is_powershell() else "Git Bash"
    return posix_name(os.environ)


def posix_name(env: Mapping[str, str]) -> str:
    """What the Bash tool runs: bash or zsh if the user names one, or else zsh if it is installed."""
    for variable in ("CLAUDE_CODE_SHELL", "SHELL"):
        for shell in ("bash", "zsh"):
            if shell in os.path.basename(env.get(variable, "")):
                return shell
    folders = [*env.get("PATH", "").split(os.pathsep), "/bin", "/usr/bin"]
    return "zsh" if not WINDOWS and any(os.path.isfile(f"{folder}/zsh") for folder in folders) else "bash"


def program_word(path: str, *, powershell: bool | None = None) -> str:
    """How a command line in that shell starts, to run the program at `path`."""
    import shlex

    path = path.replace("\\", "/") if WINDOWS else path
    if not (is_powershell() if powershell is None else powershell):
        return shlex.quote(path)
    if all(char.isalnum() or char in "/:._-" for char in path):
        return path
    # PowerShell takes the typographic apostrophes for quotes too.
    doubled = "".join(char * 2 if char in "'\u2018\u2019\u201a\u201b" else char for char in path)
    return f"& '{doubled}'"
