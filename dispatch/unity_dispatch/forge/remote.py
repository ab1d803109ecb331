"""The remote that a branch is pushed to."""

import os
import re
from dataclasses import dataclass

from unity_core import git, secrets
from unity_core.errors import UnityError

SECONDS = 300
MAX_SAID = 2000


def push_remote(folder: str, branch: str | None) -> str:
    """Where git would push the branch."""
    remotes = (git.run(folder, "remote") or "").split()
    keys = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote")
    chosen = [(git.run(folder, "config", key) or "").strip() for key in keys]
    for name in (*chosen, "origin"):
        if name in remotes:
            return name
    if len(remotes) == 1:
        return remotes[0]
    raise UnityError(f"A push needs a git remote, and {folder} has none to push to.", fix="Add one as origin.")


@dataclass(frozen=True)
class Pushed:
    is_accepted: bool
    ref: str  # The one that the remote set, which need not be the one that was named.
    is_new: bool
    is_unchanged: bool
    said: str


class Remote:
    """Making one asks the remote for its refs, which also shows that it can be reached."""

    def __init__(self, folder: str, name: str) -> None:
        self.folder = folder
        self.name = name
        self.url = git.output(folder, "remote", "get-url", "--push", "--", name).strip()
        self.url_as_typed = (git.run(folder, "config", f"remote.{name}.url") or "").strip()
        listed = git.call(folder, "ls-remote", "--symref", "--", name, "HEAD", "refs/heads/*", timeout=SECONDS)
        if listed.returncode:
            raise UnityError(
                f"The remote {name} cannot be read: {_said(listed.stderr)}",
                fix=f"Sign in so that `git ls-remote {name}` works without asking.",
            )
        refs = os.fsdecode(listed.stdout)
        self.branches: list[str] = re.findall(r"(?m)^\w+\trefs/heads/(.*)$", refs)
        self.commits: list[str] = re.findall(r"(?m)^(\w+)\trefs/heads/", refs)
        self.default_branch: str = "".join(re.findall(r"(?m)^ref: refs/heads/(.*)\tHEAD$", refs))

    def push(self, commit: str, ref: str, *options: str) -> Pushed:
        """That commit to that ref, and nothing else."""
        only_this = ("--porcelain", "--no-follow-tags", "--recurse-submodules=check")
        where = ("--", self.name, f"{commit}:{ref}")
        try:
            done = git.call(self.folder, "push", *only_this, *options, *where, timeout=SECONDS)
        except UnityError as error:
            raise UnityError(error.problem, state="The push may have arrived.", fix="Run the command again.") from None
        found = re.search(r"(?m)^([ *=!+-])\t\S*:(\S+)\t(.*)$", os.fsdecode(done.stdout))
        flag, set_ref, summary = found.groups() if found else ("!", ref, "")
        said = f"{summary}\n{_said(done.stderr)}".strip()
        return Pushed(not done.returncode and flag != "!", set_ref, flag == "*", flag == "=", said)

    def was_rewritten(self, earlier: str, commit: str) -> bool:
        """Whether a commit that was pushed has since been amended or rebased."""
        return git.run(self.folder, "merge-base", "--is-ancestor", earlier, commit) is None

    def take_back(self, commit: str, ref: str) -> bool:
        """Delete a ref that was just made, if it is still at that commit."""
        return self.push("", ref, "--no-verify", f"--force-with-lease={ref}:{commit}").is_accepted


def _said(output: bytes) -> str:
    return secrets.mask(output.decode(errors="replace")).strip()[-MAX_SAID:]
