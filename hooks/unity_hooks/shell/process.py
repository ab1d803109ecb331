"""A call while it is followed, and the means by which its model says what it would do."""

from __future__ import annotations

from unity_hooks.shell import programs
from unity_hooks.shell.call import Call
from unity_hooks.shell.effects import DiskErasure, Effect, FileChange, Hazard, Privilege
from unity_hooks.shell.marks import UNKNOWN, Swept
from unity_hooks.shell.stream import Stream
from unity_hooks.shell.trace import Trace

# Each has `run_script(call, script, args)`.
INTERPRETERS = {
    "bash": "bash.interpreter",
    "powershell": "powershell.interpreter",
    "cmd": "programs.cmd",
    "python": "programs.python",
    "javascript": "programs.scripting",
}


class Process(Call):
    def __init__(
        self, trace: Trace, argv: list[str], cwd: str | None, env: dict[str, str], stdin: Stream | None, out: Stream
    ) -> None:
        super().__init__(trace.machine, argv, cwd, env, stdin)
        self.trace = trace
        self.output = out
        self.delegated = False  # Its output is that of what it runs.

    def child(self, argv: list[str], folder: str | None) -> Process:
        """A call that this one makes. Adjust it, then `start` it."""
        child = Process(self.trace, argv, folder, self.env, self.input, self.output)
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
        if kind := {"privilege": Privilege, "disk": DiskErasure}.get(rule):
            self.record(kind())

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
