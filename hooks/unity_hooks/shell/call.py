"""One run of one program, and the means by which its model says what it would do."""

from __future__ import annotations

from unity_hooks.shell import paths, programs
from unity_hooks.shell.effects import Effect, FileChange, Hazard
from unity_hooks.shell.marks import UNKNOWN, Swept
from unity_hooks.shell.stream import Stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.shell.trace import Trace

# Each has `run_script(call, script, args)`.
INTERPRETERS = {
    "bash": "bash.interpreter",
    "powershell": "powershell.interpreter",
    "cmd": "programs.cmd",
    "python": "programs.python",
    "javascript": "programs.scripting",
}


def program_name(word: str) -> str:
    name = paths.name_of(word).lower()
    return name[:-4] if name.endswith((".exe", ".com", ".cmd")) else name


class Call:
    """`argv[0]` is the bare name of the program. Arguments and `cwd` may hold marks; see `marks`."""

    def __init__(
        self, trace: Trace, argv: list[str], cwd: str | None, env: dict[str, str], stdin: Stream | None, out: Stream
    ) -> None:
        self.trace = trace
        self.executable = argv[0]
        self.name = program_name(argv[0])
        self.args = argv[1:]
        self.argv = [self.name, *self.args]
        self.cwd = cwd
        self.env = env
        self.input = stdin
        self.output = out
        self.parent: Call | None = None
        self.unset: list[str] = []  # Variables that its words name, but that have no value.
        self.selective = False  # A loop runs it for only some of its items.
        self.delegated = False  # Its output is that of what it runs.

    @property
    def stdin(self) -> str | None:
        """The text of a here-document or pipe, if any of it is known."""
        text = self.read_input()
        return None if text.strip() == UNKNOWN else text

    def read_input(self) -> str:
        return self.input.text() if self.input else UNKNOWN

    def resolve(self, path: str, *, follow: bool = True) -> str:
        return self.trace.disk.resolve(path, self.cwd, follow=follow)

    def folder(self, path: str) -> str | None:
        """Where a change of folder to `path` leads."""
        resolved = self.resolve(path)
        return None if resolved.startswith(UNKNOWN) else resolved

    def read(self, path: str) -> str:
        return self.read_input() if path in ("-", "/dev/stdin") else self.trace.disk.read(self.resolve(path))

    def child(self, argv: list[str], folder: str | None) -> Call:
        """A call that this one makes. Adjust it, then `start` it."""
        child = Call(self.trace, argv, folder, self.env, self.input, self.output)
        child.parent, child.unset, child.selective = self, self.unset, self.selective
        self.delegated = True
        return child

    def run(self, argv: list[str]) -> None:
        self.run_in(self.cwd, argv)

    def run_in(self, folder: str | None, argv: list[str]) -> None:
        if argv:
            self.child(argv, folder).start()

    def start(self) -> None:
        trace = self.trace
        trace.budget.spend()
        trace.calls.append(self)
        with trace.budget.nesting:
            if trace.disk.files and self.resolve(self.executable) in trace.disk.files:
                programs.load("shells.written_script")(self)
            elif model := programs.model_of(self.name):
                programs.load(model)(self)
        if not self.delegated:
            self.output.add(lambda: programs.output_of(self))

    def run_script(self, script: str, language: str = "bash", args: list[str] | None = None) -> None:
        """Follow a script in a new process. `args` starts with the script's own name."""
        self.trace.budget.spend_text(len(script))
        self.delegated = True
        module = __import__(f"unity_hooks.shell.{INTERPRETERS[language]}", fromlist=["run_script"])
        with self.trace.budget.nesting:
            module.run_script(self, script, args or [self.name])

    def record(self, effect: Effect) -> None:
        self.trace.budget.spend()
        effect.call = self
        self.trace.effects.append(effect)

    def hazard(self, rule: str, target: str = "") -> None:
        self.record(Hazard(rule, target or " ".join(self.argv)))

    def change(self, kind: str, path: str, *, recursive: bool = False, follow: bool = True) -> FileChange:
        change = FileChange(kind, self.resolve(path, follow=follow), recursive=recursive, swept=isinstance(path, Swept))
        self.record(change)
        return change

    def delete(self, path: str, *, recursive: bool = True, follow: bool = False) -> None:
        if path:
            self.trace.disk.remove(self.change("delete", path, recursive=recursive, follow=follow).path)

    def write(self, path: str, content: Stream | None = None, kind: str = "overwrite") -> None:
        if path in ("", "/dev/null"):
            return
        change = self.change(kind, path)
        change.content = content
        files, budget = self.trace.disk.files, self.trace.budget
        if kind == "append" and change.path in files:
            files[change.path].add(content.text if content else UNKNOWN)
        elif kind != "edit":
            files[change.path] = Stream(budget, content.text if content else UNKNOWN)
