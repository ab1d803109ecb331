"""A call while it is followed, and the means by which its model says what it would do."""

from __future__ import annotations

from collections.abc import Callable

from unity_shell import models
from unity_shell.call import KNOWN, OPAQUE, READS, Call
from unity_shell.effects import Creation, Effect, FileChange, FileRead
from unity_shell.limits import BadSyntax, OutOfTime, Unreadable
from unity_shell.marks import UNKNOWN, Swept
from unity_shell.stream import Stream
from unity_shell.trace import Trace

# Each has `run_script(call, script, args)`.
INTERPRETERS = {
    "bash": "bash.interpreter",
    "zsh": "zsh.interpreter",
    "powershell": "powershell.interpreter",
    "cmd": "programs.cmd",
    "python": "programs.python",
    "javascript": "programs.scripting",
}
_GIVEN_RESULTS = {"find", "gfind", "fd", "fdfind", "xargs", "remove-item"}


class Process(Call):
    def __init__(
        self, trace: Trace, argv: list[str], cwd: str | None, env: dict[str, str], stdin: Stream | None, out: Stream
    ) -> None:
        super().__init__(trace.machine, argv, cwd, env, stdin)
        self.trace = trace
        self.output = out
        self.delegated = False  # Its output is that of what it runs.
        self.fails = False  # It is a shell whose script would end in failure.
        self.passed_on: dict[str, Callable[[], str]] = {}  # Its files as it finds them; its output is worked out later.

    def child(self, argv: list[str], folder: str | None, trace: Trace | None = None) -> Process:
        """A call that this one makes. Adjust it, then `start` it. `trace` is for one on another machine."""
        child = Process(trace or self.trace, argv, folder, self.env, self.input, self.output)
        child.parent, child.unset, child.selective = self, self.unset, self.selective
        child.script, child.line, child.conditional = self.script, self.line, self.conditional
        self.delegated = True
        return child

    def at_line(self, line: int, *, conditional: bool = False) -> Process:
        """This call as it is at one line of its program's file, for what that line does to name."""
        if not self.program:
            return self
        there = Process.__new__(Process)
        vars(there).update(vars(self), line=line, conditional=self.conditional or (conditional and bool(self.script)))
        return there

    def run(self, argv: list[str]) -> None:
        self.run_in(self.cwd, argv)

    def run_in(self, folder: str | None, argv: list[str]) -> None:
        if argv:
            self.child(argv, folder).start()

    def run_aside(self, line: str, env: dict[str, str] | None = None) -> None:
        """A line that it may hand to a shell on the way. Its output is not this call's, and it may be no command."""
        delegated, shell = self.delegated, self.child(["sh", "-c", line], self.cwd)
        self.delegated, shell.input, shell.output = delegated, None, Stream(self.trace.budget)
        shell.env = self.env if env is None else env
        try:
            shell.start()
        except BadSyntax:
            self.may_change_anything()

    def run_unmodelled(self, argv: list[str]) -> None:
        """An interpreter runs a module or a file, whose name says nothing of what it does to files."""
        delegated, child = self.delegated, self.child(argv, self.cwd)
        self.delegated, child.footprint = delegated, OPAQUE
        self.trace.calls.append(child)

    def start(self) -> None:
        trace = self.trace
        trace.budget.spend()
        trace.calls.append(self)
        effects_before = len(trace.effects)  # Those of its redirections say nothing of the program.
        with trace.budget.nesting:
            self._model()
        if not self.delegated:
            if len(trace.effects) == effects_before and not models.is_harmless(self.name):
                self.may_change_anything()
            self.output.add(lambda: models.output_of(self))

    def _model(self) -> None:
        by_path = (
            "/" in self.executable or "\\" in self.executable or self.executable.endswith((".bat", ".cmd", ".ps1"))
        )
        if by_path and models.load("scripts.run_by_path")(self):
            return
        if model := models.model_of(self.name):
            models.load(model)(self)
        elif self.args and not models.is_harmless(self.name):
            models.load("unknown.wrapped_command")(self)

    def follow_stored(self, script: str, follow: Callable[[], object], part: str = "") -> bool:
        """Follow a script on the disk. If that is too hard, it is just an unknown program, and False is given.

        `part` says which of the file's recipes is meant.
        """
        budget, outer, key = self.trace.budget, (self.script, self.line), f"{script}:{part}"
        self.may_change_anything()
        if budget.stored_scripts.count(key) > 1:
            return False  # It runs itself.
        self.script, self.line = script, 0
        try:
            with budget.for_stored(key):
                follow()
        except OutOfTime:
            raise
        except (Unreadable, RecursionError):
            self.output.add(UNKNOWN)
            return False
        finally:
            self.script, self.line = outer
        return True

    def run_recipe(self, script: str, line: str, folder: str, env: dict[str, str], *, shown: bool = True) -> Process:
        """Run a line of a makefile or the like in a shell of its own, and give that shell."""
        self.trace.budget.spend(len(env) // 8)
        shell = self.child(["sh", "-c", line], folder)
        shell.env, shell.script, shell.line, shell.unset = self.env | env, script, 0, []
        shell.output = self.output if shown else Stream(self.trace.budget)
        shell.follow_stored(script, shell.start, f"{folder} {line}")
        return shell

    def run_script(self, script: str, language: str = "bash", args: list[str] | None = None) -> None:
        """Follow a script in a new process. `args` starts with the script's own name."""
        self.trace.budget.spend_text(len(script))
        self.delegated = True
        module = __import__(f"unity_shell.{INTERPRETERS[language]}", fromlist=["run_script"])
        with self.trace.budget.nesting:
            module.run_script(self, script, args or [self.name])

    def record(self, effect: Effect) -> None:
        self.trace.budget.spend()
        effect.call = self
        if self.script and effect.is_vague():
            return self.may_change_anything()  # Builds are full of these, and say nothing by them.
        self.trace.effects.append(effect)
        if self.footprint == READS:
            self.footprint = KNOWN

    def may_change_anything(self) -> None:
        self.footprint = OPAQUE

    def pass_on_file(self, path: str, output: Stream, *, complete: bool) -> None:
        read = FileRead(self.resolve(path), output, complete=complete)
        read.call = self
        self.trace.reads.append(read)
        self.passed_on[path] = self.trace.disk.reader(read.path)

    def change(self, kind: str, path: str, *, recursive: bool = False, follow: bool = True) -> FileChange:
        change = FileChange(kind, self.resolve(path, follow=follow), recursive=recursive, swept=isinstance(path, Swept))
        if {self.name, self.parent and self.parent.name} & _GIVEN_RESULTS:
            change.names = self.trace.searches.get(change.path, [])
        change.made_here = self.trace.disk.was_made(change.path)
        self.record(change)
        return change

    def delete(self, path: str, *, recursive: bool = True, follow: bool = False) -> None:
        if path:
            self.trace.disk.remove(self.change("delete", path, recursive=recursive, follow=follow).path)

    def write(self, path: str, content: Stream | None = None, kind: str = "overwrite") -> FileChange | None:
        if path in ("", "/dev/null"):
            return None
        change = self.change(kind, path)
        change.content = content
        disk, text = self.trace.disk, content.text if content else UNKNOWN
        if kind == "append" and change.path in disk.files:
            disk.files[change.path].add(text)
        elif kind == "append":
            disk.files[change.path] = Stream(self.trace.budget, disk.reader(change.path, missing=""), text)
        elif kind != "edit":
            disk.files[change.path] = Stream(self.trace.budget, text)
            disk.replaced.add(change.path)
        return change

    def edit(self, path: str, editor: Callable[[str], str | None]) -> None:
        """`editor` gives the file's new text from its old one, if it can."""
        if change := self.write(path, kind="edit"):
            change.editor = editor
            before = self.trace.disk.reader(change.path)
            self.trace.disk.files[change.path] = Stream(self.trace.budget, lambda: editor(before()) or UNKNOWN)

    def create(self, path: str, *, is_folder: bool) -> None:
        disk, resolved = self.trace.disk, self.resolve(path)
        self.record(Creation(resolved, is_folder=is_folder))
        if is_folder:
            disk.make_folder(resolved)
        elif not disk.exists(resolved):
            disk.files[resolved] = Stream(self.trace.budget, UNKNOWN)
