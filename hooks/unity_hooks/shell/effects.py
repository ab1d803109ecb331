"""What a command would do. Models of programs record these, and the judge weighs them."""

from __future__ import annotations

from unity_hooks.shell.marks import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.shell.call import Call
    from unity_hooks.shell.stream import Stream


class Effect:
    call: Call


class FileChange(Effect):
    """`kind` is overwrite, append, edit, empty, delete, move or permissions. `path` is resolved, and may hold marks."""

    def __init__(self, kind: str, path: str, *, recursive: bool = False, swept: bool = False) -> None:
        self.kind = kind
        self.path = path
        self.recursive = recursive
        self.swept = swept  # Everything beside it gets the same.
        self.destination = ""
        self.content: Stream | None = None

    @property
    def text(self) -> str | None:
        text = self.content.text() if self.content else UNKNOWN
        return None if text.strip() == UNKNOWN else text


class Hazard(Effect):
    """Something that breaks a rule whatever the state of the project."""

    def __init__(self, rule: str, target: str) -> None:
        self.rule = rule
        self.target = target


class Discard(Effect):
    """Git would drop any work of these kinds: staged, unstaged, untracked, ignored or stashes."""

    def __init__(self, folder: str | None, kinds: set[str], pathspecs: list[str]) -> None:
        self.folder = folder
        self.kinds = kinds
        self.pathspecs = pathspecs
        self.into_folders = True  # Whether untracked folders go too.
        self.unless_revision = ""  # With a revision of this name, git switches to it and drops nothing.
        self.spared: list[str] = []  # Patterns of untracked files that stay.
        self.saved: list[tuple[set[str], list[str]]] = []  # Kinds and pathspecs committed or stashed just before.


class BranchLoss(Effect):
    """A branch would be deleted or force-pushed. The name may be a pattern."""

    def __init__(self, folder: str | None, branch: str, action: str, *, local: bool = False) -> None:
        self.folder = folder
        self.branch = branch
        self.action = action
        self.local = local
