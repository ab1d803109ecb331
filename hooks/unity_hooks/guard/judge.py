"""Weighing a command's effects against the real project."""

from __future__ import annotations

import os

from unity_core import git
from unity_core.config.options.guard import ASK, DENY, RULES
from unity_hooks.guard.places import Places, is_disk
from unity_hooks.shell import paths
from unity_hooks.shell.effects import BranchLoss, Discard, Effect, FileChange, Hazard
from unity_hooks.shell.limits import Unreadable
from unity_hooks.shell.marks import SOME, UNKNOWN, readable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from unity_core.config import Config
    from unity_core.project import Project
    from unity_hooks.shell.trace import Trace

# Not a rule that can be switched off: the guard could not tell what the command does.
UNREADABLE = "unreadable"
_COPIERS = ("cp", "mv", "install")


class Finding:
    def __init__(self, rule: str, target: str, unset: list[str] | None = None) -> None:
        self.rule = rule
        self.verdict = RULES[rule][0] if rule in RULES else ASK
        self.target = readable(target)[:500]
        self.unset = list(dict.fromkeys(unset or []))

    @property
    def reason(self) -> str:
        if self.rule == UNREADABLE:
            return f"Cannot check this command: {self.target}."
        unset = "".join(f" ${name} is not set." for name in self.unset[:3])
        return f"This would {RULES[self.rule][1]}: {self.target}" + (f"\n{unset.strip()}" if unset else "")


def judge(trace: Trace, command: str, project: Project, config: Config) -> list[Finding]:
    """The rules that the command breaks, each once, the gravest first."""
    allowed = config.get("guard.allowed_commands")
    if not config.get("guard.enabled") or command.strip() in map(str.strip, allowed):
        return []
    effects = trace.effects
    if allowed:
        from unity_hooks.guard.allowance import is_allowed

        effects = [effect for effect in effects if not is_allowed(effect.call, allowed)]
    findings = {UNREADABLE: Finding(UNREADABLE, trace.problem)} if trace.problem else {}
    try:
        for finding in Judge(trace, project, config).weigh(effects):
            if config.get(f"guard.rules.{finding.rule}"):
                findings.setdefault(finding.rule, finding)
    except Unreadable as error:
        findings.setdefault(UNREADABLE, Finding(UNREADABLE, str(error)))
    return sorted(findings.values(), key=lambda finding: finding.verdict != DENY)


class Judge:
    def __init__(self, trace: Trace, project: Project, config: Config) -> None:
        self.trace = trace
        self.config = config
        self.places = Places(project, config, trace)

    def weigh(self, effects: list[Effect]) -> Iterator[Finding]:
        changes = [effect for effect in effects if isinstance(effect, FileChange)]
        yield from self._emptied_folders(changes)
        yield from self._home_dotfiles(changes)
        losses = None
        for effect in effects:
            if isinstance(effect, Hazard):
                yield Finding(effect.rule, effect.target)
            elif isinstance(effect, FileChange):
                if rule := self._rule_for(effect):
                    yield Finding(rule, effect.path, effect.call.unset)
            elif isinstance(effect, Discard | BranchLoss):
                from unity_hooks.guard.losses import Losses

                losses = losses or Losses(self.trace, self.places, self.config)
                yield from (Finding(rule, target) for rule, target in losses.of(effect))

    def _rule_for(self, change: FileChange) -> str | None:
        places, path = self.places, change.path
        if path.startswith(UNKNOWN):
            return "unknown-target" if change.kind == "delete" and change.recursive else None
        if change.kind == "permissions":
            whole = paths.parent(path) if change.swept else path
            return "recursive-permissions" if places.has_shared_permissions(whole) else None
        if change.kind not in ("delete", "move"):
            return "disk" if is_disk(path) else self._rule_for_writing(change)
        rule = places.rule_for_deleting(path)
        if change.kind == "move":
            thrown_away = change.destination.startswith("/dev/null") or places.is_disposable(change.destination)
            return None if rule == "outside-project" and not thrown_away else rule
        # A name that is wholly unknown may be empty, which would leave the folder before it.
        folder, unknown, _ = f"{path}/".partition(f"/{UNKNOWN}/")
        if unknown and change.recursive and not rule and places.rule_for_deleting(folder or "/"):
            return "unknown-target"
        return rule

    def _rule_for_writing(self, change: FileChange) -> str | None:
        places, path = self.places, change.path
        rule = places.rule_inside(path)
        if rule == "guard-off" and os.path.isdir(path):
            return None
        if rule == "protected-path" and (change.kind == "append" or not (os.path.lexists(path) or SOME in path)):
            return None
        if rule == "git-dir" and (change.kind in ("append", "edit") or paths.name_of(path) == "config"):
            return None
        if rule or change.kind in ("append", "edit") or path.startswith(("/dev/", "/proc/", "/sys/")):
            return rule
        rule = places.rule_for_deleting(path)
        if not rule or change.kind == "empty":
            return rule
        if not (os.path.isfile(path) and os.path.getsize(path)):
            return None
        # Emptying a file loses as much as deleting it, and so does `>` for `>>` on a file of settings.
        if change.content is None:
            return None
        if not change.content.text().strip():
            return rule
        return "outside-project" if places.is_setup(path) and change.call.name not in _COPIERS else None

    def _emptied_folders(self, changes: list[FileChange]) -> Iterator[Finding]:
        """Protected folders that stay, but lose all that is in them."""
        removed: dict[str, list[FileChange]] = {}
        for change in changes:
            folder = paths.parent(change.path)
            tidying = change.kind == "move" and paths.within(change.destination, folder)
            if change.kind in ("delete", "move", "empty") and not tidying and not change.path.startswith(UNKNOWN):
                removed.setdefault(folder, []).append(change)
        for folder, inside in removed.items():
            swept = any(change.swept for change in inside)
            names = {paths.name_of(change.path).casefold() for change in inside if not change.call.selective}
            if not swept and len(names) < 2:
                continue
            rule = self.places.rule_for_deleting(folder)
            if not rule or RULES[rule][0] != DENY or folder in self.places.temps:
                continue
            if swept or self._is_everything(folder, names):
                yield Finding(rule, f"everything in {folder}", inside[0].call.unset)

    def _home_dotfiles(self, changes: list[FileChange]) -> Iterator[Finding]:
        """`chown -R me ~/.*` names no protected folder, but reaches every key and setting of the user's."""
        home = self.trace.home
        changed = {change.path for change in changes if change.kind == "permissions"}
        if len(changed) > 1:
            dotfiles = {paths.join(home, name) for name in self.trace.disk.names(home) if name.startswith(".")}
            if dotfiles and dotfiles <= changed:
                yield Finding("recursive-permissions", f"every dotfile in {home}")

    def _is_everything(self, folder: str, names: set[str]) -> bool:
        visible = {name.casefold() for name in self.trace.disk.names(folder) if not name.startswith(".")}
        if len(names & visible) < 2:
            return False
        if not visible <= names and folder in self.places.roots:
            # Build output that is left behind is no comfort.
            tracked = (git.run(folder, "ls-tree", "-z", "--name-only", "HEAD") or "").casefold().split("\0")
            visible = visible.intersection(tracked) or visible
        may_remain = 1 if len(visible) > 3 else 0
        return len(visible) > 1 and len(visible - names) <= may_remain
