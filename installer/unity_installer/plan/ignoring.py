"""What git must ignore in each kind of project, and in which files to say so."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from unity_core import git
from unity_core.errors import UnityError
from unity_core.project import CONFIG, PRIVATE, RECORD
from unity_installer.apply.changes import Change, Kind
from unity_installer.blobs import Blob
from unity_installer.plan import gitignore
from unity_installer.record import Record
from unity_installer.target import Target

ROOT_FILE = ".gitignore"
# Never committed, so that it is still there on a branch that lacks the block.
INNER_FILE = ".claude/.gitignore"
EVERYTHING = "*"


@dataclass(frozen=True)
class IgnoreFile:
    path: str  # From the project's root.
    prefix: str  # The way from where its patterns start to `.claude`; empty for the file inside.

    def rules(self, patterns: Iterable[str], *, linked: bool = False) -> list[str]:
        return [self._rule(pattern, linked) for pattern in patterns]

    def _rule(self, pattern: str, linked: bool) -> str:
        if pattern == EVERYTHING and self.prefix:
            return self.prefix if linked else f"{self.prefix}/"  # To git a symlink is no folder.
        if pattern.startswith("*"):
            return f"{self.prefix}/**/{pattern}" if self.prefix else pattern
        return f"{self.prefix}/{pattern}"


ROOT = IgnoreFile(ROOT_FILE, "/.claude")
UNHIDE = "!/.claude/"


def private_patterns(shared: bool) -> list[str]:
    """With no final slash, which would miss a folder that is a symlink."""
    return [pattern.rstrip("/") for pattern in PRIVATE if not (shared and pattern == CONFIG)] + [".gitignore"]


def _private_examples(shared: bool) -> list[str]:
    return [pattern.replace("*", "x").replace("/", "/x") for pattern in PRIVATE if not (shared and pattern == CONFIG)]


def ignores_everything(target: Target) -> bool:
    """Once Unity has hidden the whole folder, force-adding one file must not expose the rest."""
    block = gitignore.block_of(_content(target, ROOT_FILE)) or ()
    hidden = target.claude_checkout == target.checkout and any(rule.rstrip("/") == ROOT.prefix for rule in block)
    return hidden or not target.tracked


def backstop(target: Target) -> IgnoreFile:
    """The ignore file that no checkout can take away."""
    checkout = target.claude_checkout
    if checkout and (".gitignore" in target.tracked or (target.root / INNER_FILE).is_symlink()):
        prefix = "".join(f"/{gitignore.escape(part)}" for part in target.real_claude.relative_to(checkout).parts)
        return IgnoreFile(Path(os.path.relpath(_exclude_file(checkout), target.root)).as_posix(), prefix)
    return IgnoreFile(INNER_FILE, "")


def plan_ignores(target: Target, shared: bool, framework: Collection[str], former: Collection[str]) -> list[Change]:
    """The backstop's change, then the one to the project's own file."""
    _refuse_exposure(target, shared)
    probes = [name for name in (*sorted(framework), RECORD) if name.casefold() not in target.tracked]
    if shared:
        patterns = private_patterns(shared)
    elif ignores_everything(target):
        patterns = [EVERYTHING]
    else:
        patterns = [*private_patterns(shared), *map(gitignore.escape, probes)]
    known, inner = [*framework, *former], backstop(target)
    changes = [block_change(target, inner, inner.rules(patterns), known)]

    if (target.root / ROOT_FILE).is_symlink():
        return changes  # Git does not follow it.
    if not shared and target.claude_checkout != target.checkout:
        patterns = [EVERYTHING]  # What is tracked there is another repository's.
    probes += _private_examples(shared) + ["any-other-file"] * (patterns == [EVERYTHING])
    rules = [UNHIDE] * shared + ROOT.rules(patterns, linked=target.claude.is_symlink())
    root = block_change(target, ROOT, rules, known)
    if shared and root.after and _ignored(target, root.after.data, [RECORD]):
        raise UnityError(
            "A rule in this project's .gitignore hides the files in .claude/, so the team could not commit them.",
            fix="Find it with `git check-ignore -v .claude/settings.json`, remove it, and run the command again.",
        )
    present = _content(target, ROOT_FILE)
    covered = not shared and gitignore.block_of(present) is None and _ignored(target, present, probes)
    return changes if covered else [*changes, root]


def plan_release(target: Target, record: Record | None, remaining: Collection[str]) -> list[Change]:
    """Take the blocks out, but for a backstop that goes on hiding those of the `remaining` files that were hidden."""
    shared, framework = (record.template.shared, record.files) if record else (False, {})
    names = {path.removeprefix(".claude/") for path in remaining if path != INNER_FILE}
    names = {name for name in names if name.casefold() not in target.tracked}
    private = {name for name in names if _is_private(name, shared)}
    if shared:
        others: set[str] = set()
    elif ignores_everything(target):
        others = {name.partition("/")[0] for name in names - private}
    else:
        others = names & framework.keys()
    patterns = [*private_patterns(shared), *map(gitignore.escape, sorted(others))] if private or others else []
    changes = [block_change(target, backstop(target), backstop(target).rules(patterns), framework)]
    return changes if (target.root / ROOT_FILE).is_symlink() else [*changes, block_change(target, ROOT, [], framework)]


def _is_private(name: str, shared: bool) -> bool:
    return any(fnmatch(name, rule) or name.startswith(f"{rule}/") for rule in private_patterns(shared))


def _refuse_exposure(target: Target, shared: bool) -> None:
    """A `!` rule in a tracked `.claude/.gitignore` beats every file that Unity may write."""
    if ".gitignore" not in target.tracked or b"!" not in _content(target, INNER_FILE):
        return
    check = ["check-ignore", "--no-index", "--verbose", "--stdin", "-z"]
    fields = (git.run(str(target.real_claude), *check, stdin="\0".join(_private_examples(shared))) or "").split("\0")
    for file, rule, name in zip(fields[0::4], fields[2::4], fields[3::4], strict=False):
        if rule.startswith("!") and Path(target.claude_checkout or "", file) == target.real_claude / ".gitignore":
            raise UnityError(
                f"The rule {rule} in {INNER_FILE} would let git pick up the private file .claude/{name}.",
                fix="Narrow that rule, then run the command again.",
            )


def block_change(target: Target, file: IgnoreFile, rules: list[str], framework: Collection[str]) -> Change:
    before = target.read(file.path)
    if before and before.binary:
        raise UnityError(f"{file.path} is not UTF-8 text, so git cannot read it.", fix="Save it as UTF-8.")
    patterns = [EVERYTHING, *private_patterns(False), *map(gitignore.escape, [*framework, RECORD])]
    ours = {UNHIDE, file.prefix, *file.rules(patterns)} - {""}
    data = gitignore.with_block(before.data if before else b"", rules, ours)
    after = Blob(data, before.mode) if before else Blob(data) if data else None
    return Change(file.path, before, after, Kind.IGNORE)


def _content(target: Target, path: str) -> bytes:
    blob = target.read(path)
    return blob.data if blob else b""


def _exclude_file(checkout: Path) -> Path:
    return checkout / (git.run(str(checkout), "rev-parse", "--git-path", "info/exclude") or "").rstrip("\n")


def _ignored(target: Target, root_rules: bytes, names: list[str]) -> bool:
    """Whether the project's own rules ignore all of these, were `root_rules` its .gitignore.

    Git is asked about a copy of the rules: in place, Unity's backstop and the user's global rules would answer too.
    """
    top = target.checkout or target.root
    inside = target.root.relative_to(top)
    with tempfile.TemporaryDirectory() as copy:
        git.run(copy, "init", "--quiet", "--template=")
        Path(copy, inside).mkdir(parents=True, exist_ok=True)
        Path(copy, inside, ROOT_FILE).write_bytes(root_rules)
        for parent in inside.parents:
            if (top / parent / ROOT_FILE).is_file():
                Path(copy, parent, ROOT_FILE).write_bytes((top / parent / ROOT_FILE).read_bytes())
        excludes = _exclude_file(target.checkout) if target.checkout else os.devnull
        paths = [".claude"] if target.claude.is_symlink() else [f".claude/{name}" for name in names]
        check = ["-c", f"core.excludesFile={excludes}", "check-ignore", "--no-index", "--stdin", "-z"]
        return (git.run(str(Path(copy, inside)), *check, stdin="\0".join(paths)) or "").count("\0") == len(paths)
