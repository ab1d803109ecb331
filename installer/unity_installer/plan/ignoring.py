"""What git must ignore in each kind of project, and in which files to say so."""

import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from unity_core.errors import UnityError
from unity_core.paths import is_within
from unity_core.project import CONFIG, PRIVATE, RECORD, STATE_FOLDER, USER_FILE
from unity_installer.apply.changes import Change, Kind
from unity_installer.blobs import Blob
from unity_installer.plan import gitignore, ignore_rules
from unity_installer.record import LOCAL_SETTINGS, SETTINGS, Record
from unity_installer.target import Target

ROOT_FILE = ignore_rules.FILE
# Never committed, so that it is still there on a branch that lacks the block.
INNER_FILE = ".claude/.gitignore"
EVERYTHING = "*"
# All that the committed file names in a project that tracks `.claude/`: it has to hold even without the backstop.
_FOLDERS = ["user-context", STATE_FOLDER]
SENSITIVE = [LOCAL_SETTINGS, ".env", USER_FILE, ".session-*", ".last-session.md", *_FOLDERS]


class IgnoreFile(NamedTuple):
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
    patterns = [pattern.replace("*", "x") for pattern in PRIVATE if not (shared and pattern == CONFIG)]
    return [f"{pattern}x" if pattern.endswith("/") else pattern for pattern in patterns]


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
        return IgnoreFile(Path(os.path.relpath(ignore_rules.exclude_file(checkout), target.root)).as_posix(), prefix)
    return IgnoreFile(INNER_FILE, "")


def plan_ignores(target: Target, shared: bool, framework: Collection[str], former: Collection[str]) -> list[Change]:
    """The backstop's change, then the one to the project's own file."""
    _refuse_exposure(target, shared)
    own = [name for name in (*sorted(framework), RECORD) if not target.tracks(name)]
    if shared:
        patterns = private_patterns(shared)
    elif ignores_everything(target):
        patterns = [EVERYTHING]
    else:
        patterns = [*private_patterns(shared), *map(gitignore.escape, own)]
    known, inner = [*framework, *former], backstop(target)
    hiding = block_change(target, inner, inner.rules(patterns), known)
    if (target.root / ROOT_FILE).is_symlink():
        return [hiding]  # Git does not follow it.

    def root_change(patterns: list[str]) -> Change:
        rules = ROOT.rules(patterns, linked=target.claude.is_symlink())
        return block_change(target, ROOT, [UNHIDE, *rules] if shared else rules, known)

    if shared:
        root = root_change(patterns)
        _refuse_hidden_record(target, root)
        return [hiding, root]
    # What is tracked in a submodule or behind a link is another repository's.
    if patterns == [EVERYTHING] or target.claude_checkout != target.checkout:
        root, probes = root_change([EVERYTHING]), [*own, *_private_examples(shared), "any-other-file"]
    else:
        root, probes = root_change(SENSITIVE), [f"{name}/x" if name in _FOLDERS else name for name in SENSITIVE]
        # The backstop hides the rest. But as `.git/info/exclude`, it gives way to a `!` rule of the project's.
        everything = [*own, *_private_examples(shared)]
        if inner.prefix and not ignore_rules.would_ignore_all(
            target, _after(root), everything, excludes=_after(hiding)
        ):
            return [hiding, root_change(patterns)]
    present = _content(target, ROOT_FILE)
    covered = gitignore.block_of(present) is None and ignore_rules.would_ignore_all(target, present, probes)
    return [hiding] if covered else [hiding, root]


def remaining_after(target: Target, changes: list[Change]) -> set[str]:
    """What `.claude/` will hold. A live folder stands for everything in it."""
    paths = set(target.walk()) | {change.path for change in changes if change.path.startswith(".claude/")}
    if any((target.claude / "worktrees").glob("*")):
        paths.add(".claude/worktrees/")
    paths |= {f".claude/{STATE_FOLDER}/{path.name}" for path in (target.claude / STATE_FOLDER).glob("*")}
    return paths - {change.path for change in changes if not change.after}


def plan_release(
    target: Target, record: Record | None, remaining: Collection[str], *, only_private: bool = False
) -> list[Change]:
    """Take the blocks out, but for a backstop that goes on hiding those of the `remaining` files that were hidden.

    With `only_private`, git gets to see the user's other files again. Edited framework files are not theirs.
    """
    shared, framework = (record.template.shared, record.files) if record else (False, {})
    names = {path.removeprefix(".claude/") for path in remaining if path != INNER_FILE}
    names = {name for name in names if not target.tracks(name)}
    private = {name for name in names if _is_private(name, shared)}
    if shared:
        others: set[str] = set()
    elif ignores_everything(target) and not only_private:
        others = {name.partition("/")[0] for name in names - private}
    else:
        others = names & framework.keys()
    patterns = [*private_patterns(shared), *map(gitignore.escape, sorted(others))] if private or others else []
    known = [*framework, SETTINGS]
    changes = [block_change(target, backstop(target), backstop(target).rules(patterns), known)]
    return changes if (target.root / ROOT_FILE).is_symlink() else [*changes, block_change(target, ROOT, [], known)]


def _refuse_hidden_record(target: Target, root: Change) -> None:
    if rule := next(iter(ignore_rules.would_ignore(target, _after(root), [RECORD]).values()), None):
        raise UnityError(
            f"The rule {rule} hides the files in .claude/, so the team could not commit them.",
            fix="Remove it, and run the command again.",
        )


def _is_private(name: str, shared: bool) -> bool:
    return any(fnmatch(name, rule) or is_within(name, rule) for rule in private_patterns(shared))


def _refuse_exposure(target: Target, shared: bool) -> None:
    """A `!` rule in a tracked `.claude/.gitignore` beats every file that Unity may write."""
    if ".gitignore" not in target.tracked or b"!" not in _content(target, INNER_FILE):
        return
    for name, rule in ignore_rules.matching_rules(target.real_claude, _private_examples(shared), "--no-index").items():
        if not rule.hides and Path(target.claude_checkout or "", rule.file) == target.real_claude / ".gitignore":
            raise UnityError(
                f"The rule {rule.pattern} in {INNER_FILE} would let git pick up the private file .claude/{name}.",
                fix="Narrow that rule, then run the command again.",
            )


def block_change(target: Target, file: IgnoreFile, rules: list[str], framework: Collection[str]) -> Change:
    before = target.read(file.path)
    if before and before.binary:
        raise UnityError(f"{file.path} is not UTF-8 text, so git cannot read it.", fix="Save it as UTF-8.")
    patterns = [EVERYTHING, *SENSITIVE, *private_patterns(False), *map(gitignore.escape, [*framework, RECORD])]
    ours = {UNHIDE, file.prefix, *file.rules(patterns)} - {""}
    data = gitignore.with_block(before.data if before else b"", rules, ours)
    if not (before or data):
        return Change(file.path, None, None, Kind.IGNORE)
    return Change(file.path, before, replace(before or Blob(b""), data=data), Kind.IGNORE)


def _content(target: Target, path: str) -> bytes:
    blob = target.read(path)
    return blob.data if blob else b""


def _after(change: Change) -> bytes:
    return change.after.data if change.after else b""
