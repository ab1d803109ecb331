"""Work that cannot land as it is, and the follow-up that has its session mend it."""

import shlex
from dataclasses import dataclass

from unity_core.project import find_project
from unity_dispatch import ssh
from unity_dispatch.review import work
from unity_dispatch.review.offer import Offer
from unity_workflow.laws import obey


@dataclass
class NotLanded(Exception):
    outcome: str
    detail: str  # For the user.
    problem: str  # For the session.
    remedy: str = ""  # What it is to do once it has merged the target branch, if it must do that.


@dataclass(frozen=True)
class HandBack:
    offer: Offer
    refusal: NotLanded
    host: str | None
    target: str
    tip: str

    @property
    def _sent_ref(self) -> str:
        """A host does not have this machine's branch, so the follow-up pushes it there under a name of its own."""
        return f"{work.TARGETS}/{self.offer['name']}/{self.tip[:12]}"

    def task(self) -> str:
        if not self.refusal.remedy:
            return self.refusal.problem
        revision = self._sent_ref if self.host else self.target
        return f"{self.refusal.problem} Run `git merge {shlex.quote(revision)}`, {self.refusal.remedy}, and commit."

    def command(self, folder: str) -> str:
        """Raises UnityError if it would need a push from `folder` that a LAW refuses."""
        start = ["unity", "dispatch", "start", "-n", self.offer["name"]]
        if self.host:
            start += ["--host", self.host]
        command = shlex.join([*start, "--keep-options", "-p", " ".join(self.task().splitlines())])
        if not self.host or not self.refusal.remedy:
            return command
        address = ssh.git_address(self.host, self.offer["main"])
        # The push names the commit that was checked, since the branch may move before it is run.
        obey.before_push(find_project(folder), folder, address, [self.tip, f"^{self.offer['head']}"])
        push = ["git", "push", "--no-follow-tags", "--no-recurse-submodules", address, f"{self.tip}:{self._sent_ref}"]
        return f"{shlex.join(push)} && {command}"
