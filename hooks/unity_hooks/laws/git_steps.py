"""One call to git, and what the repository says it would stage or send."""

from __future__ import annotations

import os

from unity_core import git
from unity_hooks.shell.arguments import Arguments
from unity_hooks.shell.call import Call
from unity_hooks.shell.effects import FileChange
from unity_hooks.shell.marks import is_known
from unity_hooks.shell.programs.git import split_git

_MESSAGE = "-m --message -F --file"
# The options that take a value.
VALUED = {
    "commit": f"{_MESSAGE} --trailer -C -c -t --author --date --fixup --squash --cleanup --template",
    "merge": f"{_MESSAGE} -s -X --strategy --strategy-option",
    "tag": f"{_MESSAGE} --trailer -u",
    "push": "-o --push-option --repo --receive-pack --exec",
    "switch": "-c -C --create --force-create --orphan",
    "checkout": "-b -B --orphan",
    "add": "--chmod --pathspec-from-file",
}


class GitStep:
    def __init__(self, call: Call) -> None:
        folder, name, args = split_git(call)
        self.call = call
        self.name = "add" if name == "stage" else name
        self.arguments = Arguments(args, valued=VALUED.get(self.name, ""))
        # A folder that the command has yet to make may turn out to be a repository of its own.
        self.folder = os.path.normpath(folder) if folder and os.path.isdir(folder) else ""
        self.checkout = git.checkout_root(self.folder) if self.folder else None

    @property
    def rehearsal(self) -> bool:
        return self.arguments.has("--dry-run", "--help", "-h") or (self.name != "commit" and self.arguments.has("-n"))

    @property
    def message(self) -> str:
        names = self.arguments.values("-F", "--file")
        from_files = [self.call.read(name if name == "-" else os.path.join(self.folder, name)) for name in names]
        return "\n".join([*self.arguments.values("-m", "--message", "--trailer"), *from_files])

    def changes(self) -> list[FileChange]:
        if self.name not in ("mv", "rm") or not self.folder or self.rehearsal or self.arguments.has("--cached"):
            return []
        paths = [self.call.resolve(os.path.join(self.folder, name), follow=False) for name in self.arguments.operands]
        paths = paths if all(map(is_known, paths)) else []
        if self.name == "rm":
            return [FileChange("delete", path) for path in paths]
        changes = []
        for source in paths[:-1]:
            into = os.path.isdir(paths[-1]) and source.lower() != paths[-1].lower()
            move = FileChange("move", source)
            move.destination = f"{paths[-1]}/{os.path.basename(source)}" if into else paths[-1]
            changes += [FileChange("overwrite", move.destination), move]
        return changes

    def names(self, *args: str) -> list[str]:
        """The names that git prints for `args`, which must hold -z."""
        return [name for name in (git.run(self.folder, *args) or "").split("\0") if name]

    def staged(self) -> list[str]:
        return self.names("diff", "--cached", "--name-only", "--no-relative", "--diff-filter=d", "-z")

    def would_stage(self, *, new_only: bool = False) -> list[str]:
        """What this add, or this commit with paths or -a, takes from the working tree. Paths are from the top."""
        has, paths = self.arguments.has, self.arguments.operands
        sweeping = has("-a", "--all") if self.name == "commit" else has("-A", "--all", "-u", "--update")
        paths = [path for path in paths if is_known(path)] if paths else [":/"] * sweeping
        kinds = [] if new_only else ["--modified"]
        if self.name == "add" and not has("-u", "--update", "-p", "--patch"):
            kinds += ["--others"] if has("-f", "--force") else ["--others", "--exclude-standard"]
        return self.names("ls-files", "-z", "--full-name", *kinds, "--", *paths) if paths and kinds else []

    def remote(self) -> str:
        """The name or URL that this push goes to."""
        if named := next(iter(self.arguments.operands), self.arguments.value("--repo")):
            return named
        head = f"refs/heads/{git.branch(self.folder)}"
        configured = git.run(self.folder, "for-each-ref", "--format=%(push:remotename)", head) or ""
        return configured.strip() or "origin"

    def outgoing(self, remote: str) -> list[str]:
        """Arguments for `git log` that select the commits this push would send. Empty if it sends none."""
        has, refspecs = self.arguments.has, self.arguments.operands[1:]
        if has("-d", "--delete"):
            return []
        sets = {"--all": "--branches", "--branches": "--branches", "--mirror": "--all", "--tags": "--tags"}
        sources = [revisions for option, revisions in sets.items() if has(option)]
        for source in filter(None, (refspec.removeprefix("+").partition(":")[0] for refspec in refspecs)):
            # A branch that does not exist yet is one that the same command starts from HEAD.
            commit = git.run(self.folder, "rev-parse", "--verify", "--quiet", "--end-of-options", source)
            sources.append((commit or "HEAD").strip())
        if not sources and not refspecs:
            sources = ["HEAD"]
        return [*sources, "--not", f"--remotes={remote}"] if sources else []


def git_steps(calls: list[Call]) -> list[GitStep]:
    return [GitStep(call) for call in calls if call.name == "git"]
