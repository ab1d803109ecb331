"""ip-boundary: framework and private files are neither staged nor pushed, except for a trusted host."""

from __future__ import annotations

import os
import posixpath
from fnmatch import fnmatchcase

from unity_core import files, git
from unity_core.project import CONFIG, PRIVATE, RECORD
from unity_hooks.laws.git_steps import GitStep
from unity_hooks.laws.rulings import Rulings
from unity_hooks.shell.marks import is_known

LAW = "ip-boundary"
MAX_LISTED = 5
TRUST = "Only the user may trust a host, in the setting ip_boundary.trusted_hosts."


def check(rulings: Rulings, step: GitStep, earlier: list[GitStep]) -> None:
    root = rulings.project.root
    home = git.checkout_root(root)
    if not home or not step.checkout or git.main_checkout(step.checkout) != git.main_checkout(home):
        return
    folder = os.path.relpath(rulings.project.claude_dir, home).replace(os.sep, "/")
    if step.name == "add":
        _check_add(rulings, step, folder)
    else:
        _check_push(rulings, step, folder, earlier)


def _check_add(rulings: Rulings, step: GitStep, folder: str) -> None:
    if not (found := _restricted(rulings, folder, step.would_stage(new_only=True))):
        return
    # With one trusted remote the files may be committed. The push is checked all the same.
    if not any(_trusted(rulings, step, remote) for remote in (git.run(step.folder, "remote") or "").split()):
        rulings.broken(
            LAW,
            f"This would stage {found}, which must stay out of git. "
            f"Name the project's own files instead, and do not force ignored ones. {TRUST}",
        )


def _check_push(rulings: Rulings, step: GitStep, folder: str, earlier: list[GitStep]) -> None:
    remote = step.remote()
    if not is_known(remote) or not (commits := step.outgoing(remote)):
        return
    # A file that a later commit removed is still sent, inside the commit that added it.
    history = ("log", "-z", "--format=", "--name-only", "--no-renames", "--diff-filter=d", "--full-history", "-c")
    pathspec = f":(top,icase,literal){folder}"
    names = step.names(*history, *commits, "--", pathspec)
    if names and (me := (git.run(step.folder, "config", "user.email") or "").strip()):
        # What other people committed and another remote already has, as in a fork's upstream, is not the user's leak.
        names = step.names(*history, *commits, "--remotes", "--", pathspec)
        names += step.names(*history, "--fixed-strings", f"--author=<{me}>", *commits, "--", pathspec)
    if any(each.name == "commit" for each in earlier):
        names += step.staged()
        names += [name for each in earlier if each.name == "add" for name in each.would_stage(new_only=True)]
    found = _restricted(rulings, folder, names)
    if found and not _trusted(rulings, step, remote):
        rulings.broken(
            LAW,
            f"This push would send {found} to an untrusted remote. Take them out of every unpushed commit: "
            "`git rm --cached FILE`, then `git commit --amend` if only the last one has them, "
            f"or else `git reset --soft` to the last pushed commit first. {TRUST}",
        )


def _restricted(rulings: Rulings, folder: str, paths: list[str]) -> str:
    """The framework and private files among `paths`, as a short list for a message."""
    prefix = f"{folder.lower()}/"
    inside = {path: path[len(prefix) :].lower() for path in paths if path.lower().startswith(prefix)}
    if not inside:
        return ""
    record = files.read_state(rulings.project.path(RECORD))
    shared = record.get("answers", {}).get("shared")
    private = [name + "*" * name.endswith("/") for name in PRIVATE if not (shared and name == CONFIG)]
    framework = [*record.get("files", ()), RECORD, *["settings.json"] * bool(record.get("settings"))]
    ours = set() if shared else {name.lower() for name in framework}
    found = [path for path, name in inside.items() if name in ours or any(fnmatchcase(name, each) for each in private)]
    return ", ".join(found[:MAX_LISTED]) + (f" and {len(found) - MAX_LISTED} more" if len(found) > MAX_LISTED else "")


def _trusted(rulings: Rulings, step: GitStep, remote: str) -> bool:
    hosts = [place_of(host) for host in rulings.event.config.get("ip_boundary.trusted_hosts") if host.strip()]
    urls = git.run(step.folder, "remote", "get-url", "--push", "--all", "--", remote) or remote
    return all(any(place_of(url).startswith(host) for host in hosts) for url in urls.splitlines())


def place_of(url: str) -> str:
    """A remote as host/path/, however it is written: no scheme, user or port. A local path stays a path."""
    url = url.strip().lower()
    scheme, rest = url.split("://", 1) if "://" in url else ("", url)
    authority, _, path = rest.partition("/")
    host, _, after_colon = authority.rpartition("@")[2].partition(":")
    if not scheme and not after_colon.isdecimal():  # As in git@host:owner/name.
        path = f"{after_colon}/{path}"
    return (host + posixpath.normpath("/" + path.lstrip("/"))).removesuffix(".git").rstrip("/") + "/"
