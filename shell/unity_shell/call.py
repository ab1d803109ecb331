"""What is known about one run of one program."""

from __future__ import annotations

from unity_shell import paths
from unity_shell.disk import MAX_READ
from unity_shell.machine import HERE, Machine
from unity_shell.marks import UNKNOWN
from unity_shell.stream import Stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_shell.program import Program

# A call's footprint: it changes no file itself; its effects say all that it changes; or it may change anything.
READS, KNOWN, OPAQUE = "reads", "known", "opaque"


def program_name(word: str) -> str:
    name = paths.name_of(word).lower()
    return name[:-4] if name.endswith((".exe", ".com", ".cmd")) else name


class Call:
    """`argv[0]` is the bare name of the program. Arguments and `cwd` may hold marks; see `marks`."""

    def __init__(
        self, machine: Machine, argv: list[str], cwd: str | None, env: dict[str, str], stdin: Stream | None
    ) -> None:
        self.machine = machine
        self.executable = argv[0]
        self.name = program_name(argv[0])
        self.args = argv[1:]
        self.argv = [self.name, *self.args]
        self.cwd = cwd
        self.env = env
        self.input = stdin
        self.parent: Call | None = None  # The wrapper or shell that starts it.
        self.footprint = READS
        self.script = (
            ""  # The path of the script, package.json or makefile that holds it; "" if the command itself does.
        )
        self.line = 0  # In that script, if it is a program's file.
        self.program: Program | None = None  # The file that this interpreter runs.
        self.conditional = False  # It stands behind a test whose outcome is not known.
        self.unset: list[str] = []  # Variables that its words name, but that have no value.
        self.selective = False  # A loop runs it for only some of its items.

    @property
    def remote(self) -> bool:
        return self.machine.kind != HERE

    @property
    def stdin(self) -> str | None:
        """The text of a here-document or pipe, if any of it is known."""
        text = self.read_input()
        return None if text.strip() == UNKNOWN else text

    def read_input(self) -> str:
        return self.input.text() if self.input else UNKNOWN

    def resolve(self, path: str, *, follow: bool = True) -> str:
        return self.machine.disk.resolve(path, self.cwd, follow=follow)

    def folder(self, path: str) -> str | None:
        """Where a change of folder to `path` leads."""
        resolved = self.resolve(path)
        return None if resolved.startswith(UNKNOWN) else resolved

    def read(self, path: str, limit: int = MAX_READ) -> str:
        """A file's text, or the input for `-`. UNKNOWN if it is missing, or has more than `limit` bytes."""
        return self.read_input() if path in ("-", "/dev/stdin") else self.machine.disk.read(self.resolve(path), limit)
