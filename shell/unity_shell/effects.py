"""What a command would do. Models of programs record these; the guard, the LAWs and checkpoints read them.

Paths are absolute, with forward slashes and with links resolved. Any text may hold marks; see `marks`.
"""

from __future__ import annotations

from collections.abc import Callable

from unity_shell.marks import UNKNOWN, is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_core.config.edits import Edit
    from unity_shell.call import Call
    from unity_shell.stream import Stream


class Effect:
    call: Call

    def is_vague(self) -> bool:
        """Whether it is not known what it acts on."""
        return False


class FileChange(Effect):
    """`kind` is overwrite, append, edit, empty, delete, move or permissions. The path need not exist yet."""

    def __init__(self, kind: str, path: str, *, recursive: bool = False, swept: bool = False) -> None:
        self.kind = kind
        self.path = path
        self.recursive = recursive
        self.swept = swept  # Everything beside it gets the same.
        self.made_here = False  # An earlier part of the command made the path, and moved nothing into it.
        # If the path stands for a search's results: patterns of which one matches, case aside, the name of each
        # file or folder that was found. With none, any name may.
        self.names: list[str] = []
        self.source = ""  # The file that is copied or moved over it.
        self.destination = ""  # Where a move takes it.
        self.content: Stream | None = None
        self.editor: Callable[[str], str | None] | None = None

    def is_vague(self) -> bool:
        return UNKNOWN in self.path

    @property
    def text(self) -> str | None:
        """What is written or appended, if any of it is known."""
        text = self.content.text() if self.content else UNKNOWN
        return None if text.strip() == UNKNOWN else text

    def text_after(self, before: str) -> str | None:
        """What the file would hold, given what it holds now. None unless all of it is known."""
        if self.kind == "edit":
            after = self.editor(before) if self.editor else None
        elif self.kind == "overwrite":
            after = self.text
        elif self.kind == "append":
            after = None if self.text is None else before + self.text
        else:
            after = before if self.kind == "permissions" else ""
        return after if after is not None and is_known(after) else None


class FolderCopy(Effect):
    """Each file below `source` replaces the one of the same name below `destination`. UNKNOWN is any source."""

    def __init__(self, source: str, destination: str) -> None:
        self.source = source
        self.destination = destination


class Creation(Effect):
    """A folder or an empty file is made, unless it is there already."""

    def __init__(self, path: str, *, is_folder: bool) -> None:
        self.path = path
        self.is_folder = is_folder


class DatabaseWrite(Effect):
    """A SQLite file is given something other than plain queries."""

    def __init__(self, path: str) -> None:
        self.path = path


class FileRead(Effect):
    """A program passes on a file's text, or some of it."""

    def __init__(self, path: str, output: Stream, *, complete: bool) -> None:
        self.path = path
        self.output = output
        self.complete = complete

    @property
    def shown(self) -> bool:
        """Whether some of the text, in some form, reaches the model."""
        return self.output.reaches_model(complete=False)

    @property
    def shown_whole(self) -> bool:
        """Whether the command prints all of it. The client may still cut long output."""
        return self.complete and self.output.reaches_model(complete=True)


class Privilege(Effect):
    """Something runs as another user."""


class DiskErasure(Effect):
    """A disk or volume that has no path here is formatted or destroyed."""


class UnityCommand(Effect):
    """Any use of `unity` but for help. `words` are its operands in lower case, the subcommand first."""

    def __init__(self, words: list[str], options: list[str]) -> None:
        self.words = words
        self.options = options


class UnityRemoval(Effect):
    """Unity is uninstalled or rolled back, by its own command or by a package manager."""


class SettingChange(Effect):
    """By `unity config` or `unity setup`."""

    def __init__(self, edit: Edit) -> None:
        self.edit = edit
        self.known = all(map(is_known, [edit.key, *edit.words]))


class NewTask(Effect):
    """`texts` are the tasks and their notes."""

    def __init__(self, texts: list[str], parent: str | None) -> None:
        self.texts = texts
        self.parent = parent


class PullRequest(Effect):
    """`gh pr ACTION` or `glab mr ACTION`, unless it only reads. `text` is the title and the body."""

    def __init__(self, action: str, text: str) -> None:
        self.action = action
        self.text = text


class GitEffect(Effect):
    """A dry run or a request for help records none."""

    folder: str | None = None  # Where git runs, if that is known.
    checkout: str | None = None  # The top of its checkout, if the folder exists now and lies in one.
    on_branch: str | None = None  # What is checked out at that point of the command; None if detached or unknown.

    def is_vague(self) -> bool:
        return self.folder is None or not is_known(self.folder)


class Work:
    """Uncommitted work of some kinds (staged, unstaged, untracked, ignored) under pathspecs; with none, anywhere."""

    def __init__(self, kinds: set[str], pathspecs: list[str]) -> None:
        self.kinds = kinds
        self.pathspecs = pathspecs


class Discard(GitEffect):
    """Git would drop any work of these kinds: staged, unstaged, untracked, ignored or stashes.

    Pathspecs are absolute or start with a colon; with none, the whole checkout is meant.
    """

    def __init__(self, kinds: set[str], pathspecs: list[str]) -> None:
        self.kinds = kinds
        self.pathspecs = pathspecs
        self.revision = ""  # Whose files take their place, also that of an untracked file; "" for the index or HEAD.
        self.into_folders = True  # Whether untracked folders go too.
        self.into_repositories = False  # Whether a repository inside goes too.
        self.spared: list[str] = []  # Patterns of untracked files that stay.
        self.saved: list[Work] = []  # Committed or stashed just before.

    def is_vague(self) -> bool:
        return super().is_vague() or any(UNKNOWN in pathspec for pathspec in self.pathspecs)


class WorktreeRemoval(GitEffect):
    """The worktree at `folder` goes, with its ignored files. If work goes too, a `Discard` precedes this."""


class TreeUpdate(GitEffect):
    """Git writes a revision's files into the checkout, over any ignored file of the same name.

    `action` is checkout, switch, merge, pull, rebase, reset, cherry-pick, revert or stash. A pull has yet to fetch
    its revision, which is `REMOTE/BRANCH` or `@{upstream}`.
    """

    def __init__(self, action: str, revision: str) -> None:
        self.action = action
        self.revision = revision


class Switch(GitEffect):
    """Another branch is checked out; None for a detached HEAD, or one that cannot be known."""

    def __init__(self, branch: str | None) -> None:
        self.branch = branch


class Stage(GitEffect):
    """Files go into the index, by `git add` or by a commit that names them. Pathspecs are as in `Discard`."""

    def __init__(self, pathspecs: list[str], *, untracked: bool, ignored: bool = False) -> None:
        self.pathspecs = pathspecs
        self.untracked = untracked  # Whether new files are taken too.
        self.ignored = ignored


class Commit(GitEffect):
    """`action` is commit, cherry-pick, revert or am. The message is "" if none is given."""

    def __init__(self, action: str, message: str = "") -> None:
        self.action = action
        self.message = message
        self.amends = False
        self.only_named = False  # It takes the `Stage` just before it, and leaves the rest of the index.


class Merge(GitEffect):
    def __init__(self, revisions: list[str], message: str) -> None:
        self.revisions = revisions
        self.message = message


class Tag(GitEffect):
    def __init__(self, message: str) -> None:
        self.message = message


class Push(GitEffect):
    """`remote` is a name or a URL; "" leaves it to git's settings. For force and deletion, see `BranchLoss`.

    `sources` are the local revisions that are sent, or `--branches`, `--tags` or `--all` as `git log` takes them.
    """

    def __init__(self, remote: str, sources: list[str]) -> None:
        self.remote = remote
        self.sources = sources
        self.targets: list[PushedRef] = []  # Those that the command names.


class PushedRef:
    """`branch` is its name on the remote. A tag's starts with `tags/`, if the command says that it is one."""

    def __init__(self, source: str, branch: str) -> None:
        self.source = source
        self.branch = branch


class BranchLoss(GitEffect):
    """A branch would be deleted or force-pushed, as `action` says. The name may be a pattern."""

    def __init__(self, branch: str, action: str, *, local: bool = False) -> None:
        self.branch = branch
        self.action = action
        self.local = local
        self.remote = ""  # As in `Push`.
        self.source = ""  # The local revision that a forced push puts in its place.
        self.leased = False  # --force-with-lease.
        self.forced = True  # Without force, git deletes a local branch only if it is merged.

    def is_vague(self) -> bool:
        return super().is_vague() or UNKNOWN in self.branch


class RefChange(GitEffect):
    """A local tag is deleted, or a tag or branch is pointed elsewhere by force. `ref` is the full name."""

    def __init__(self, ref: str) -> None:
        self.ref = ref


class HistoryRewrite(GitEffect):
    """All commits get new ids, as with filter-branch, filter-repo or BFG."""


class ReflogExpiry(GitEffect):
    """The way back to lost commits goes at once: `what` is "reflog", or "objects" for those that nothing names."""

    def __init__(self, what: str) -> None:
        self.what = what


class GitFileChange(GitEffect):
    """What `git mv` or `git rm` does to a file. Without force, git refuses to lose work by it."""

    def __init__(self, change: FileChange) -> None:
        self.change = change
