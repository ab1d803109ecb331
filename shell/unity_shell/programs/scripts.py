"""Scripts in files. One that the command writes is part of it; one on the disk is followed as far as it can be."""

from unity_shell import paths
from unity_shell.limits import MAX_CHARACTERS
from unity_shell.marks import UNKNOWN
from unity_shell.process import Process

_BY_EXTENSION = {"ps1": ["pwsh", "-File"], "bat": ["cmd", "/c"], "cmd": ["cmd", "/c"]}
_INTERPRETERS = {
    "sh", "bash", "zsh", "dash", "ksh", "ash", "pwsh", "cmd", "make", "just",
    "python", "uv", "node", "tsx", "ts-node", "deno", "bun", "ruby", "php",
}  # fmt: skip
# What lies here is an installed program, and is known by its name.
_SYSTEM_FOLDERS = ("/usr/", "/bin/", "/sbin/", "/opt/homebrew/", "/nix/", "/snap/", "C:/Program Files", "C:/Windows/")
_TOOL_FOLDERS = ("/node_modules/", "venv/bin/", "/shims/", "/.local/bin/", "/vendor/bin/")


def written_text(call: Process, path: str) -> str:
    """A script that this same command wrote or pipes in."""
    known = path in ("-", "/dev/stdin") or call.resolve(path) in call.trace.disk.files
    return call.read(path) if known else UNKNOWN


def stored_text(call: Process, path: str, limit: int = MAX_CHARACTERS) -> str:
    text = call.read(path, limit)
    return UNKNOWN if "\0" in text else text.removeprefix("\ufeff").replace("\r\n", "\n")


def is_stored(call: Process, path: str) -> bool:
    """Whether it was there before the command, which may since have changed a little of it."""
    resolved = call.resolve(path)
    return call.trace.disk.is_real_file(resolved) and resolved not in call.trace.disk.replaced


def is_installed(path: str) -> bool:
    return any(folder in path for folder in _TOOL_FOLDERS)


def follow_file(call: Process, path: str, language: str, args: list[str], prelude: str = "") -> None:
    if is_stored(call, path):
        text = stored_text(call, path)
        call.follow_stored(call.resolve(path), lambda: follow_text(call, text, language, args, prelude))
    else:
        follow_text(call, written_text(call, path), language, args, prelude)


def follow_text(call: Process, script: str, language: str, args: list[str], prelude: str = "") -> None:
    if script.strip() != UNKNOWN:
        call.run_script(prelude + script, language, args)


def run_by_path(call: Process) -> bool:
    """Run a script that is named as the program. False if it is none."""
    stored = is_stored(call, call.executable)
    if stored:
        path = call.resolve(call.executable, follow=False)
        if path.startswith(_SYSTEM_FOLDERS) or is_installed(path):
            return False
        start = call.trace.disk.beginning(path)
    elif call.resolve(call.executable) in call.trace.disk.files:
        start = call.read(call.executable)
    else:
        return False
    first_line = start.removeprefix("\ufeff").partition("\n")[0]
    interpreter = first_line[2:].split() if first_line.startswith("#!") else []
    interpreter = interpreter or _BY_EXTENSION.get(call.executable.rpartition(".")[2].lower(), ["sh"])
    names = [paths.name_of(word).rstrip("0123456789.") for word in interpreter]
    if stored and ("\0" in start or _INTERPRETERS.isdisjoint(names)):
        return False
    call.run([*interpreter, call.executable, *call.args])
    return True
