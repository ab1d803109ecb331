"""Git's commands that can drop work or rewrite a branch, and those that put work out of harm's way first."""

from __future__ import annotations

from unity_hooks.shell import paths
from unity_hooks.shell.arguments import Arguments
from unity_hooks.shell.effects import BranchLoss, Discard, FileChange
from unity_hooks.shell.marks import UNKNOWN
from unity_hooks.shell.repository import Repository

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.shell.process import Process

# For the guard's own questions to git, which must start no monitor and leave the index alone.
READ_ONLY = ("-c", "core.fsmonitor=false", "-c", "diff.autoRefreshIndex=false", "-c", "core.quotePath=false")
TRACKED = {"staged", "unstaged"}
_GLOBAL_OPTIONS = "-C -c --git-dir --work-tree --namespace --config-env"
# Git never lets an alias hide its own commands, so the usual ones need no look-up.
_HARMLESS = (
    "status", "diff", "log", "fetch", "pull", "merge", "tag", "remote", "config", "grep", "blame",
    "rev-parse", "ls-files", "ls-remote", "ls-tree", "describe", "cherry-pick", "revert", "mv", "archive",
    "shortlog", "cat-file", "rev-list", "merge-base", "for-each-ref", "check-ignore", "format-patch", "am", "gc",
    "fsck", "lfs", "notes", "show-ref", "symbolic-ref", "diff-tree", "count-objects", "help", "version", "prune",
)  # fmt: skip


def split_git(call: Process) -> tuple[str | None, str, list[str]]:
    """The folder that git works in, its subcommand, and that one's arguments."""
    arguments = Arguments(call.args, _GLOBAL_OPTIONS, in_order=True)
    git_dir = arguments.value("--git-dir") or call.env.get("GIT_DIR")
    tree = arguments.value("--work-tree") or call.env.get("GIT_WORK_TREE")
    folder = call.cwd
    for step in [*arguments.values("-C"), tree or (git_dir or "").removesuffix("/").removesuffix(".git")]:
        folder = call.trace.disk.resolve(step, folder) if step else folder
    subcommand, *args = arguments.operands or [""]
    return None if folder is None or folder.startswith(UNKNOWN) else folder, subcommand, args


def git(call: Process) -> None:
    folder, subcommand, args = split_git(call)
    if subcommand in _HARMLESS or "--help" in args or args == ["-h"]:
        return
    command = Git(call, folder, args)
    getattr(command, f"on_{subcommand.replace('-', '_')}", lambda: command.alias(subcommand))()


class Git:
    """One `on_` method for each subcommand."""

    def __init__(self, call: Process, folder: str | None, args: list[str]) -> None:
        from unity_core.git import checkout_root

        self.call = call
        self.folder = folder and call.resolve(folder)
        self.args = args
        self.checkout = checkout_root(self.folder) if self.folder and call.trace.disk.exists(self.folder) else None
        self.repository = call.trace.repositories.setdefault(self.checkout, Repository())

    def record(self, effect, folder=None):
        effect.folder = folder or self.folder
        self.call.record(effect)

    def path(self, name: str) -> str:
        return self.call.trace.disk.resolve(name, self.folder, follow=False)

    def pathspecs(self, names: list[str]) -> list[str]:
        """Absolute, so that those of commands run in different folders compare."""
        return [name if name.startswith(":") else self.path(name) for name in names]

    def discard(self, kinds: set[str], names: list[str]) -> Discard:
        effect = Discard(kinds, self.pathspecs(names))
        effect.saved = self.repository.saved + self.repository.stashed
        self.call.trace.budget.spend(len(effect.saved) + len(self.repository.added))
        self.record(effect)
        return effect

    def alias(self, name: str) -> None:
        from unity_core import git

        given = [value.partition("=") for value in Arguments(self.call.args, _GLOBAL_OPTIONS).values("-c")]
        meaning = next((value for key, _, value in given if key == f"alias.{name}"), None)
        if meaning is None and self.folder and name.replace("-", "").isalnum():
            meaning = git.run(self.folder, "config", "--get", f"alias.{name}")
        if meaning:
            script = meaning[1:] if meaning.startswith("!") else f"git {meaning}"
            folder = self.checkout if meaning.startswith("!") else self.folder
            self.call.run_in(folder, ["sh", "-c", f'{script.strip()} "$@"', "git", *self.args])

    def on_add(self) -> None:
        arguments = Arguments(self.args)
        if not arguments.has("-n", "--dry-run", "-p", "-N"):
            kinds = TRACKED if arguments.has("-u", "--update") else TRACKED | {"untracked"}
            self.repository.added.append((kinds, self.pathspecs(arguments.operands)))

    def on_commit(self) -> None:
        arguments = Arguments(self.args, "-m -F -C -c --message --file --author --date --fixup")
        if arguments.has("--dry-run"):
            return
        if arguments.operands or arguments.has("-a", "--all"):
            self.repository.saved.append((TRACKED, self.pathspecs(arguments.operands)))
        if not arguments.operands:
            self.repository.saved += [({"staged"}, []), *self.repository.added]
            self.repository.added = []

    def on_stash(self) -> None:
        arguments = Arguments(self.args, "-m --message")
        named = arguments.operands and arguments.before_dashes != 0
        action, *rest = arguments.operands if named else ["push", *arguments.operands]
        repository = self.repository
        if action in ("push", "save"):
            kinds = {"staged"} if arguments.has("-S", "--staged") else set(TRACKED)
            kinds |= {"untracked"} if arguments.has("-u", "--include-untracked", "-a", "--all") else set()
            if arguments.has("-a", "--all") and not rest and self.checkout:
                self.call.write(
                    f"{self.checkout}/.claude/settings.local.json", kind="edit"
                )  # It goes with the ignored files.
            repository.stashed.append((kinds, self.pathspecs(rest if action == "push" else [])))
        elif action in ("pop", "apply"):
            repository.stash_popped = action == "pop" and not repository.stashed
            del repository.stashed[-1:]
            repository.stash_applied = action == "apply"
        elif action == "clear" or (action == "drop" and not repository.stash_applied):
            stashed, repository.stashed = repository.stashed, []
            for kinds, pathspecs in stashed:
                self.discard(kinds, pathspecs)
            if action == "clear" or rest or not stashed:
                self.discard({"stashes"}, [])

    def on_reflog(self) -> None:
        words = " ".join(self.args)
        expires = self.args[:1] == ["expire"] and ("--expire=now" in words or "--expire=all" in words)
        if "--dry-run" not in words and (
            (expires and "--all" in words) or ("stash" in words and (expires or "delete" in words))
        ):
            self.discard({"stashes"}, [])

    def on_update_ref(self) -> None:
        arguments = Arguments(self.args, "-m")
        for ref in arguments.operands[:1] if arguments.has("-d") else []:
            if ref == "refs/stash":
                self.discard({"stashes"}, [])
            else:
                self.record(BranchLoss(ref.removeprefix("refs/heads/"), "delete", local=True))

    def on_reset(self) -> None:
        arguments = Arguments(self.args)
        if arguments.abbreviates("--hard"):
            self._drop_tracked()
        elif arguments.has("--merge"):
            self.discard({"staged"}, [])

    def _drop_tracked(self) -> None:
        self.discard(TRACKED, [])
        while self.repository.added:
            self.discard(*self.repository.added.pop())
        if self.repository.stash_popped and not (self.repository.saved or self.repository.stashed):
            self.discard({"stashes"}, [])

    def on_read_tree(self) -> None:
        if "-u" in self.args and "--reset" in self.args:
            self._drop_tracked()

    def on_checkout_index(self) -> None:
        arguments = Arguments(self.args)
        if arguments.has("-f", "--force") and not arguments.has("--prefix"):
            self.discard({"unstaged"}, arguments.operands or ["."])

    def on_checkout(self) -> None:
        arguments = Arguments(self.args, "-b -B --orphan --conflict")
        names, created = arguments.operands, arguments.value("-b", "-B", "--orphan")
        forced = arguments.has("-f", "--force")
        if arguments.has("-p", "--patch"):
            return
        split = arguments.before_dashes
        if split is None:
            first_is_path = bool(names) and not created and self._names_files(names[0])
            split = 0 if first_is_path else 1
        revision, files = names[:split], names[split:]
        if files:
            effect = self.discard(TRACKED if revision else {"unstaged"}, files)
            effect.unless_revision = (
                names[0] if arguments.before_dashes is None and len(names) == 1 and not forced else ""
            )
        if forced and (not files or (len(names) == 1 and arguments.before_dashes is None and names != ["."])):
            self._drop_tracked()
        if not files:
            self.repository.branch = created or (revision[0] if revision else self.repository.branch)

    def _names_files(self, name: str) -> bool:
        return "*" in name or name.startswith(":") or self.call.trace.disk.exists(self.path(name))

    def on_switch(self) -> None:
        arguments = Arguments(self.args, "-c -C --create --force-create --orphan")
        if arguments.has("-f", "--force", "--discard-changes"):
            self._drop_tracked()
        self.repository.branch = arguments.value("-c", "-C", "--create") or "".join(arguments.operands[:1])

    def on_restore(self) -> None:
        arguments = Arguments(self.args, "-s --source")
        staged = arguments.has("-S") or arguments.abbreviates("--staged")
        names = [UNKNOWN] if arguments.has("--pathspec-from-file") else arguments.operands
        if names and (arguments.has("-W", "--worktree") or not staged) and not arguments.has("-p", "--patch"):
            self.discard(TRACKED if staged else {"unstaged"}, names)

    def on_clean(self) -> None:
        arguments = Arguments(self.args, "-e --exclude")
        if arguments.has("-n", "-i", "--interactive") or arguments.abbreviates("--dry-run"):
            return
        if (
            arguments.has("-f")
            or arguments.abbreviates("--force")
            or "requireforce" in " ".join(self.call.args).lower()
        ):
            kinds = {"ignored"} if arguments.has("-X") else {"untracked", *(["ignored"] * arguments.has("-x"))}
            effect = self.discard(kinds, arguments.operands or ["."])
            effect.saved += self.repository.added
            effect.into_folders = arguments.has("-d") or bool(arguments.operands)
            effect.spared = [] if arguments.has("-X") else arguments.values("-e", "--exclude")

    def on_rm(self) -> None:
        arguments = Arguments(self.args)
        if arguments.has("--cached", "-n", "--dry-run"):
            return
        if arguments.has("-f", "--force"):
            self.discard(TRACKED, arguments.operands)

    def on_apply(self) -> None:
        arguments = Arguments(self.args)
        reverses = arguments.has("-R", "--reverse") and not arguments.has("--check", "--cached", "--stat")
        earlier = self.call.trace.calls[-2:-1]
        if reverses and not arguments.operands and earlier and earlier[0].name == "git":
            _, subcommand, args = split_git(earlier[0])
            if subcommand == "diff":
                self.discard({"unstaged"}, [name for name in Arguments(args).operands if self._names_files(name)])

    def on_show(self) -> None:
        """`git show HEAD:file > file` is a checkout."""
        path = self.path(paths.join(self.checkout or ".", "".join(self.args[-1:]).partition(":")[2]))
        if any(isinstance(effect, FileChange) and effect.path == path for effect in self.call.trace.effects[-2:]):
            self.discard({"unstaged"}, [path])

    def on_rebase(self) -> None:
        for script in Arguments(self.args, "-x --exec").values("-x", "--exec"):
            self.call.run_in(self.checkout, ["sh", "-c", script])

    def on_bisect(self) -> None:
        if self.args[:1] == ["run"] and self.args[1:]:
            self.call.run_in(self.checkout, self.args[1:])

    def on_worktree(self) -> None:
        arguments = Arguments(self.args, "-b -B --reason")
        action, *places = arguments.operands or [""]
        if action == "add" and places:
            self.call.trace.disk.make_folder(self.path(places[0]))
        elif action == "remove" and places and arguments.has("-f", "--force"):
            self.record(Discard(TRACKED | {"untracked"}, []), self.path(places[0]))

    def on_submodule(self) -> None:
        from unity_core.files import read_text

        action, *rest = Arguments(self.args, in_order=True).operands or [""]
        arguments = Arguments(rest, in_order=action == "foreach")
        forced = action in ("deinit", "update") and arguments.has("-f", "--force")
        for line in read_text(f"{self.checkout}/.gitmodules").splitlines() if self.checkout else []:
            key, _, value = line.partition("=")
            if key.strip() != "path":
                continue
            folder = paths.join(self.checkout or "", value.strip())
            if action == "foreach":
                self.call.run_in(folder, ["sh", "-c", " ".join(arguments.operands)])
            elif forced and any(
                paths.within(folder, named) for named in self.pathspecs(arguments.operands) or [folder]
            ):
                self.record(Discard(TRACKED, [folder]), folder)

    def on_clone(self) -> None:
        arguments = Arguments(self.args, "-b -o -c -j --branch --depth --origin --reference --filter --config")
        if places := arguments.operands:
            name = places[1] if len(places) > 1 else paths.name_of(places[0]).removesuffix(".git")
            self.call.trace.disk.make_folder(self.path(name))

    def on_init(self) -> None:
        for name in Arguments(self.args, "-b --initial-branch --template").operands:
            self.call.trace.disk.make_folder(self.path(name))

    def on_branch(self) -> None:
        arguments = Arguments(self.args)
        if arguments.has("-m", "-M", "--move") and len(arguments.operands) == 1:
            self.repository.branch = arguments.operands[0]
        if arguments.has("-d", "-D", "--delete") and not arguments.has("-r", "--remotes"):
            for name in arguments.operands:
                self.record(BranchLoss(name, "delete", local=True))

    def on_push(self) -> None:
        arguments = Arguments(self.args, "-o --push-option --repo --receive-pack --exec")
        if arguments.has("-n") or arguments.abbreviates("--dry-run"):
            return
        forced = arguments.has("-f", "--force", "--mirror") or arguments.abbreviates("--force-with-lease")
        deleting = arguments.has("-d") or arguments.abbreviates("--delete")
        refspecs = arguments.operands[1:]
        if arguments.has("--all", "--branches", "--mirror"):
            refspecs = ["*"]
        for refspec in refspecs or ([] if arguments.has("--tags") else [""]):
            source, colon, target = refspec.removeprefix("+").partition(":")
            name = (target or source).removeprefix("refs/").removeprefix("heads/") or ("*" if colon else "")
            if deleting or (colon and target and not source) or (arguments.has("--prune") and "*" in name):
                self.record(BranchLoss(name, "delete"))
            elif forced or refspec.startswith("+"):
                self.record(BranchLoss(self._pushed(name), "force-push"))

    def _pushed(self, name: str) -> str:
        from unity_core import git

        if name not in ("", "HEAD", "@"):
            return name
        if self.repository.branch or self.folder is None:
            return self.repository.branch or UNKNOWN
        # With no refspec, the user's settings may send the branch to one of another name.
        upstream = "" if name else git.run(self.folder, "rev-parse", "--abbrev-ref", "@{push}") or ""
        return upstream.strip().partition("/")[2] or git.branch(self.folder) or ""
