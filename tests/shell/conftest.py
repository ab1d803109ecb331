import pytest

from unity_shell.effects import FileChange
from unity_shell.follow import follow
from unity_shell.marks import readable


class Place:
    """A folder in which commands are followed, never run."""

    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.folder = sandbox.folder("work/app")
        self.write = self.folder.write

    def follow(self, command, tool="bash", cwd=".", **env):
        trace = follow(command, tool, str(self.folder / cwd), self.sandbox.env | env)
        assert trace.problem == ""
        return trace

    def short(self, text):
        return readable(text.replace(f"{self.folder}/", "").replace(str(self.sandbox.home), "~"))

    def deleted(self, command, **options):
        changes = self.follow(command, **options).of(FileChange)
        return list(dict.fromkeys(self.short(change.path) for change in changes if change.kind == "delete"))

    def lines(self, command, **options):
        return [self.short(" ".join(call.argv)) for call in self.follow(command, **options).calls]


@pytest.fixture
def place(sandbox):
    return Place(sandbox)
