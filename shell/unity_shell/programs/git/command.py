"""One call to git, with what the models of its subcommands share."""

from unity_core import git
from unity_shell.effects import Discard, GitEffect, Switch, TreeUpdate
from unity_shell.marks import UNKNOWN, is_known
from unity_shell.process import Process
from unity_shell.programs.git import options, settings
from unity_shell.programs.git.line import GitLine
from unity_shell.repository import Repository

TRACKED = {"staged", "unstaged"}


class Git:
    def __init__(self, call: Process, line: GitLine) -> None:
        self.call = call
        self.line = line
        self.disk = call.trace.disk
        self.arguments = options.parse(line.subcommand, line.args)
        self.folder = line.folder and call.resolve(line.folder)
        self.checkout = self._checkout_of(self.folder)
        self.repository = call.trace.repositories.setdefault(self.checkout, Repository())

    def _checkout_of(self, folder: str | None) -> str | None:
        # A folder that the command has yet to make may turn out to be a repository of its own.
        return git.checkout_root(folder) if folder and self.disk.is_real_folder(folder) else None

    def branch(self) -> str | None:
        """What is checked out by now; None if that is no branch, or cannot be known."""
        if self.repository.branch is None:
            return git.branch(self.checkout) if self.checkout else None
        return self.repository.branch if self.repository.branch and UNKNOWN not in self.repository.branch else None

    def ask(self, *args: str) -> str:
        """What git prints; "" if it fails or cannot be asked."""
        if not (self.folder and self.disk.is_real_folder(self.folder) and all(map(is_known, args))):
            return ""
        return (git.run(self.folder, *args, timeout=self.call.trace.budget.seconds_left()) or "").strip()

    def path(self, name: str) -> str:
        return self.disk.resolve(name, self.folder, follow=False)

    def names(self) -> list[str]:
        """The operands, and the pathspecs that are given in a file."""
        listing = self.arguments.value("--pathspec-from-file")
        if listing is None:
            return self.arguments.operands
        text = self.call.read(listing if listing == "-" else self.path(listing))
        return self.arguments.operands + [name.strip('"') for name in text.replace("\0", "\n").splitlines() if name]

    def pathspecs(self, names: list[str]) -> list[str]:
        """Absolute, so that those of commands run in different folders compare."""
        return [name if name.startswith(":") else self.path(name) for name in names]

    def settings(self) -> dict[str, str]:
        return settings.given(self.call, self.line.options)

    def record(self, effect: GitEffect, folder: str | None = None) -> None:
        """`folder` is for an effect on another checkout than this call's."""
        if folder:
            effect.folder, effect.checkout = folder, self._checkout_of(folder)
        else:
            effect.folder, effect.checkout, effect.on_branch = self.folder, self.checkout, self.branch()
        self.call.record(effect)

    def discard(self, kinds: set[str], names: list[str], revision: str = "") -> Discard:
        effect = Discard(kinds, self.pathspecs(names))
        effect.revision = revision
        effect.saved = self.repository.saved + self.repository.stashed
        self.call.trace.budget.spend(len(effect.saved) + len(self.repository.added))
        self.record(effect)
        return effect

    def update_tree(self, revision: str) -> None:
        self.record(TreeUpdate(self.line.subcommand, "@{-1}" if revision == "-" else revision))

    def switch_to(self, branch: str) -> None:
        """An empty name stands for a detached HEAD."""
        branch = UNKNOWN if branch == "-" or branch.startswith("@{-") else branch
        self.record(Switch(branch if branch and UNKNOWN not in branch else None))
        self.repository.branch = branch

    def message(self) -> str:
        names = self.arguments.values("--file")
        from_files = [self.call.read(name if name == "-" else self.path(name)) for name in names]
        paragraphs = [*self.arguments.values("--message"), *from_files]
        trailers = self.arguments.values("--trailer")
        # With trailers alone, the subject is in an editor or in the commit that is amended.
        return "\n\n".join([*(paragraphs or [UNKNOWN] * bool(trailers)), *trailers])
