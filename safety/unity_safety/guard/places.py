"""What a path is to this project and this user, and so which rule deleting it would break."""

import os
from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from unity_core import git
from unity_core.config import Config, binding
from unity_core.paths import is_within
from unity_core.project import PRESERVED, Project
from unity_core.system import platforms
from unity_shell import paths
from unity_shell.marks import SOME, UNKNOWN
from unity_shell.paths import key
from unity_shell.trace import Trace

# Everything in these is the system's.
_SYSTEM = (
    "bin", "boot", "dev", "etc", "lib", "lib32", "lib64", "libx32", "nix", "opt", "proc", "root", "run", "sbin",
    "snap", "srv", "sys", "usr", "var", "applications", "library", "private", "system",
)  # fmt: skip
_WINDOWS_SYSTEM = ("windows", "program files", "program files (x86)", "programdata", "boot", "recovery")
_HOMES = ("home", "users")
_MOUNTS = ("mnt", "media", "volumes", "tmp")
_TEMP = ("/tmp", "/var/tmp", "/var/folders", "/dev/shm", "/private/tmp", "/private/var/tmp", "/private/var/folders")
_DRIVE_TEMPS = (["temp"], ["tmp"], ["windows", "temp"])
_GIT_VITALS = ("head", "index", "config", "packed-refs", "objects", "refs", "logs", "modules", "worktrees", "lfs")
_GIT_RENEWABLE = ("refs/remotes", "refs/original", "objects/info", "logs/refs/remotes", "lfs/tmp", "lfs/cache")


class Places:
    def __init__(self, project: Project, config: Config, trace: Trace) -> None:
        self.config = config
        self.trace = trace
        self.disk = trace.disk
        self.home = self.disk.resolve(trace.home, None)
        self.root = paths.real(project.work_root)
        self.roots = list(dict.fromkeys((self.root, paths.real(project.root))))
        checkouts = [checkout.replace(os.sep, "/") for root in self.roots if (checkout := git.checkout_root(root))]
        self.git_dirs = self._spellings([f"{folder}/.git" for folder in self.roots + checkouts])
        self.claude_dirs = self._spellings([f"{root}/.claude" for root in self.roots])
        bound = self._spellings([path.replace(os.sep, "/") for path in binding.paths(project)])
        self.binding = list(map(key, bound))
        self._project = project
        self.protected = self._chosen(config.get("guard.protected_paths"))
        self.disposable = self._chosen(config.get("guard.disposable_paths"))
        temps = self._spellings([trace.temp, *_TEMP, f"{self.home}/AppData/Local/Temp"])
        self.temps = [temp for temp in temps if temp not in (self.home, self.root, paths.parent(temp))]

    def _spellings(self, places: list[str]) -> list[str]:
        """Each as a link, if it is one, and as what it leads to."""
        resolved = [self.disk.resolve(place, None, follow=False) for place in places]
        return list(dict.fromkeys(spelling for place in resolved for spelling in (place, self.disk.target_of(place))))

    def _chosen(self, written: list[str]) -> list[str]:
        places = []
        for place in filter(None, map(str.strip, written)):
            place = os.path.expandvars(place).replace("\\", "/").removesuffix("/**").removesuffix("/*").rstrip("/")
            place = self.home + place[1:] if place[:2] in ("~", "~/") else place or "/"
            places += [paths.absolute(place, root) or place for root in self.roots]
        if any("*" in place for place in places):
            from unity_shell.globbing import expand

            places = [
                match
                for place in places
                for match in expand(self.trace, place.replace("[", "[[]"), None, literal=place)
            ]
        return self._spellings(places)

    def rule_for_deleting(self, path: str) -> str | None:
        """The gravest rule that holds. One that is switched off gives way to the next."""
        rules = chain(self._rules_for_holding(path), self._rules_inside(path), self._rules_by_area(path))
        return next(filter(self._is_on, rules), None)

    def rule_inside(self, path: str) -> str | None:
        """The rule that guards a file within a protected folder."""
        return next(filter(self._is_on, self._rules_inside(path)), None)

    def binds(self, path: str) -> bool:
        """Whether it is, holds or lies in something that binds the model."""
        place = key(path)
        if any(is_within(bound, place) or is_within(place, bound) for bound in self.binding):
            return True
        return any(
            is_within(place, key(bound)) or (is_within(key(bound), place) and os.path.lexists(bound))
            for bound in self._of_other_clients
        )

    @cached_property
    def _of_other_clients(self) -> list[str]:
        return self._spellings([path.replace(os.sep, "/") for path in binding.paths_of_other_clients(self._project)])

    def is_ours(self, checkout: str) -> bool:
        """Whether a checkout is of the project's repository."""
        main = paths.real(git.main_checkout(checkout))
        return any(is_within(root, main) for root in self.roots)

    def is_scratch_repository(self, folder: str | None) -> bool:
        """Whether git, run in the folder, works on a throwaway clone."""
        if not (folder and self.is_disposable(folder)):
            return False
        checkout = git.checkout_root(folder)
        return not (checkout and self.is_ours(checkout))

    def _is_on(self, rule: str) -> bool:
        return bool(self.config.get(f"guard.rules.{rule}"))

    def _rules_for_holding(self, path: str) -> Iterator[str]:
        place = key(path)
        if place == paths.parent(place):
            yield "system-path"
        for rule, folders in (
            ("home", [self.home]),
            ("project-root", self.roots),
            ("protected-path", self.protected),
            ("git-dir", self.git_dirs),
            ("claude-dir", self.claude_dirs),
        ):
            if any(is_within(key(folder), place) for folder in folders):
                yield rule
        for below in (_below(place, folder) for folder in self.claude_dirs):
            if below and "/" not in below and os.path.isdir(path):
                yield "claude-dir"

    def _rules_inside(self, path: str) -> Iterator[str]:
        place = key(path)
        if any(is_within(place, key(folder)) for folder in self.protected):
            yield "protected-path"
        if self.binds(path):
            yield "guard-off"
        if any(_is_vital(_below(place, folder)) for folder in self.git_dirs):
            yield "git-dir"

    def _rules_by_area(self, path: str) -> Iterator[str]:
        for below in (_below(key(path), folder) for folder in self.claude_dirs):
            if below in PRESERVED:
                yield "claude-dir"
            elif below.startswith("worktrees/") and below.count("/") == 1:
                yield "outside-project"
        if (_lies_in(path, self.root) and not is_within(self.home, self.root)) or self.is_disposable(path):
            return
        if rule := self._system_rule(path):
            yield rule
        yield "outside-project"

    def _holders(self, path: str) -> list[str]:
        """Those of the home and the project that hold the path."""
        return [folder for folder in (self.home, *self.roots) if is_within(key(path), key(folder))]

    def is_disposable(self, path: str) -> bool:
        """Whether it is scratch. A project or a home inside a temp folder is not."""
        if any(_lies_in(path, folder) for folder in self.disposable):
            return True
        temps = [temp for temp in self.temps if path != temp and _lies_in(path, temp)]
        kept = self._holders(path)
        if temps:
            return max(map(len, temps)) > max(map(len, kept), default=0)
        names = key(path).split("/")
        in_profile = names[1:2] == ["users"] and names[3:6] == ["appdata", "local", "temp"] and len(names) > 6
        on_drive = any(names[1 : 1 + len(temp)] == temp and len(names) > len(temp) + 1 for temp in _DRIVE_TEMPS)
        return not kept and paths.has_drive(key(path)) and (in_profile or on_drive)

    def _system_rule(self, path: str) -> str | None:
        return None if self._holders(path) else system_rule(path)

    def is_setup(self, path: str) -> bool:
        """Whether a file holds the user's or the system's configuration."""
        name = _below(key(path), self.home)
        is_dotfile = name.startswith(".") and "/" not in name.removeprefix(".ssh/")
        return is_dotfile or path.startswith(("/etc/", "/private/etc/"))

    def has_shared_permissions(self, path: str) -> bool:
        """Whether it is the system's or a home, or holds one."""
        return is_within(key(self.home), key(path)) or bool(self._system_rule(path) and not self.is_disposable(path))


def system_rule(path: str) -> str | None:
    """By the path alone, so that it holds on any machine."""
    root, names = paths.split_root(key(path))
    if len(names) == 2 and names[0] in _HOMES:
        return "home"
    system = _WINDOWS_SYSTEM if paths.has_drive(root) else _SYSTEM
    if not names or names[0] in system or (len(names) == 1 and names[0] in (*_HOMES, *_MOUNTS, "*", SOME)):
        return "system-path"
    return None


def _below(place: str, folder: str) -> str:
    """The part of a key that lies under the folder; "" if it lies elsewhere."""
    start = paths.join(key(folder), "")
    return place[len(start) :] if place.startswith(start) else ""


def _is_vital(name: str) -> bool:
    """Whether a repository loses history or state with this part of its `.git`."""
    spare = name.endswith(".lock") or "tmp_" in name or name.startswith(_GIT_RENEWABLE)
    return not spare and (name.partition("/")[0] in _GIT_VITALS or name == UNKNOWN)


def _lies_in(path: str, folder: str) -> bool:
    """Letter case never lets a path off on a system where it makes a different file."""
    if platforms.IGNORES_CASE or paths.has_drive(key(path)):
        return is_within(key(path), key(folder))
    return is_within(path, folder)
