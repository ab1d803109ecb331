"""A Python, JavaScript, TypeScript, Ruby or PHP file that a command runs as its program."""

from unity_shell.marks import UNKNOWN
from unity_shell.process import Process
from unity_shell.program import JAVASCRIPT, PHP, PYTHON, RUBY, Program
from unity_shell.programs.scripts import is_installed, is_stored, stored_text, written_text

# A larger one is a bundle, and counts as an unknown program.
MAX_BYTES = 256 * 1024
# Without one of these, a file on the disk neither deletes a file nor runs a command in a way that can be read.
_TELLING = {
    PYTHON: ("rmtree", "unlink", "os.remove", "from os import", "system(", "popen", "subprocess", "send2trash"),
    JAVASCRIPT: ("rmSync", "rm(", "rmdir", "unlink", "rimraf", "remove", "emptyDir", "child_process", "execa"),
    RUBY: ("rm_", "rm(", "remove_", "unlink", "system", "exec", "`"),
    PHP: ("unlink", "rmdir", "system", "exec", "passthru", "`"),
}
_ENDINGS = ("", ".ts", ".js", ".mts", ".mjs", ".cjs", "/index.ts", "/index.js")


def run(call: Process, name: str, language: str, args: list[str]) -> None:
    """Note the file on the call, and follow it as the same code would be followed inline."""
    disk = call.trace.disk
    names = (name + ending for ending in (_ENDINGS if language == JAVASCRIPT else _ENDINGS[:1]))
    name = next((each for each in names if disk.is_file(call.resolve(each))), "")
    if not name or is_installed(call.resolve(name)):
        return
    path, stored = call.resolve(name), is_stored(call, name)
    text = stored_text(call, name, MAX_BYTES) if stored else written_text(call, name)
    if text.strip() == UNKNOWN:
        return
    call.program = program = Program(path, text, language, args, is_stored=stored)
    if program.only_rehearses or (stored and not any(word in text for word in _TELLING[language])):
        return

    def follow() -> None:
        if language == PYTHON:
            call.run_script(program.live, "python", [path, *args])
        else:
            call.run_script(program.live, "javascript", [call.name, path, *args])

    if stored:
        call.follow_stored(path, follow)
    else:
        follow()
    call.output.add(UNKNOWN)
