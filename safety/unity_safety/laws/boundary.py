"""Which of Unity's files a push would send, and which remotes may have them."""

import os
import posixpath
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from unity_core import files, git
from unity_core.config import Config
from unity_core.project import CONFIG, PRIVATE, RECORD, Project
from unity_core.wording import listed

MAX_LISTED = 5
GIT_SECONDS = 60
# Many projects tracked these before Unity came, and go on changing them.
SETTINGS_FILES = (CONFIG, "settings.local.json")
TRUST = "Only the user may trust a host, in the setting ip_boundary.trusted_hosts."
# A file that a later commit removed is still sent, inside the commit that added it.
_HISTORY = ("log", "-z", "--format=", "--name-only", "--no-renames", "--diff-filter=d", "--full-history", "-c")


class Boundary:
    """Around one project, for git commands that run in `folder`. Paths are from the top of the checkout."""

    def __init__(self, project: Project, config: Config, folder: str) -> None:
        self.project = project
        self.config = config
        self.folder = folder
        home, checkout = git.checkout_root(project.root), git.checkout_root(folder)
        self.applies = is_checkout_of(project, checkout)
        self._claude_dir = os.path.relpath(project.claude_dir, home or project.root).replace(os.sep, "/")
        self.claude_folder = os.path.normpath(os.path.join(checkout or folder, self._claude_dir))  # In this checkout.

    def ignores_all(self) -> bool:
        """Whether Unity's own ignore file, which outranks all others, hides every restricted file. It spares git."""
        rules = files.read_text(os.path.join(self.claude_folder, ".gitignore")).splitlines()
        if any(rule.startswith("!") for rule in rules):
            return False
        if "*" in rules:
            return True
        hidden = {rule.removeprefix("/") for rule in rules}
        is_hidden = all(name.removesuffix("/") in hidden for name in PRIVATE if name != CONFIG)
        return is_hidden and bool(files.read_state(self.project.team_path(RECORD)).get("answers", {}).get("shared"))

    def against_staging(self, paths: Iterable[str]) -> str:
        """What is wrong and how to comply; empty if nothing is."""
        if not self.applies or not (found := self._restricted(paths)) or self.has_trusted_remote():
            return ""
        return (
            f"This would stage {found}, which must stay out of git. "
            f"Name the project's own files instead, and do not force ignored ones. {TRUST}"
        )

    def against_pushing(self, remote: str, sources: Sequence[str], uncommitted: Iterable[str] = ()) -> str:
        """`sources` are revisions for `git log`. Raises UnityError if git cannot say what they hold."""
        if not self.applies:
            return ""
        paths = dict.fromkeys([*self._sent(remote, sources), *uncommitted])
        found = self._restricted(path for path in paths if not self._is_teams_settings(remote, path))
        if not found or self._trusts(remote):
            return ""
        return (
            f"This push would send {found} to an untrusted remote. Take them out of every unpushed commit: "
            "`git rm --cached FILE`, then `git commit --amend` if only the last one has them, "
            f"or else `git reset --soft` to the last pushed commit first. {TRUST}"
        )

    def _sent(self, remote: str, sources: Sequence[str]) -> list[str]:
        if not sources:
            return []
        commits = [*sources, "--not", f"--remotes={remote}"]
        names = self._history(*commits)
        if names and (me := (git.run(self.folder, "config", "user.email") or "").strip()):
            # What others committed and another remote already has, as in a fork's upstream, is not the user's leak.
            unpublished = self._history(*commits, "--remotes")
            return unpublished + self._history("--fixed-strings", f"--author=<{me}>", *commits)
        return names

    def _is_teams_settings(self, remote: str, path: str) -> bool:
        if posixpath.basename(path) not in SETTINGS_FILES:
            return False
        latest = ("log", "-1", "--format=", "--name-status", "--no-renames", f"--remotes={remote}")
        return (git.run(self.folder, *latest, "--", f":(top,literal){path}") or "").startswith(("A", "M"))

    def _history(self, *selection: str) -> list[str]:
        pathspec = f":(top,icase,literal){self._claude_dir}"
        return git.output(self.folder, *_HISTORY, *selection, "--", pathspec, timeout=GIT_SECONDS).split("\0")

    def _restricted(self, paths: Iterable[str]) -> str:
        """As a short list for a message."""
        return listed(restricted(self.project, paths, self._claude_dir), MAX_LISTED)

    def has_trusted_remote(self) -> bool:
        """With one, the files may be committed. A push is checked all the same."""
        return any(map(self._trusts, (git.run(self.folder, "remote") or "").split()))

    def _trusts(self, remote: str) -> bool:
        hosts = [place_of(host) for host in self.config.get("ip_boundary.trusted_hosts") if host.strip()]
        urls = git.run(self.folder, "remote", "get-url", "--push", "--all", "--", remote) or remote
        return all(any(place_of(url).startswith(host) for host in hosts) for url in urls.splitlines())


def restricted(project: Project, paths: Iterable[str], claude_dir: str) -> list[str]:
    """The framework and private files among `paths`, which lead to `.claude` by `claude_dir`."""
    prefix = f"{claude_dir.lower()}/"
    inside = {path: path[len(prefix) :].lower() for path in paths if path.lower().startswith(prefix)}
    if not inside:
        return []
    record = files.read_state(project.team_path(RECORD))
    private = [f"{name}*" if name.endswith("/") else name for name in PRIVATE]
    if record.get("answers", {}).get("shared"):
        private.remove(CONFIG)
        framework = set()
    else:
        framework = {name.lower() for name in (*record.get("files", ()), RECORD)}
        if record.get("settings"):
            framework.add("settings.json")
    return [
        path for path, name in inside.items() if name in framework or any(fnmatchcase(name, each) for each in private)
    ]


def is_checkout_of(project: Project, checkout: str | None) -> bool:
    """Its main checkout, or any of its worktrees."""
    home = git.checkout_root(project.root)
    return bool(home and checkout and git.main_checkout(os.path.normpath(checkout)) == git.main_checkout(home))


def place_of(url: str) -> str:
    """A remote as host/path/, however it is written: no scheme, user or port. A local path stays a path."""
    url = url.strip().lower()
    scheme, rest = url.split("://", 1) if "://" in url else ("", url)
    authority, _, path = rest.partition("/")
    host, _, after_colon = authority.rpartition("@")[2].partition(":")
    if not scheme and not after_colon.isdecimal():  # As in git@host:owner/name.
        path = f"{after_colon}/{path}"
    return (host + posixpath.normpath("/" + path.lstrip("/"))).removesuffix(".git").rstrip("/") + "/"
