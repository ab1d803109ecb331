"""Landing dispatches on the branch of the user's checkout, one after another. Each lands whole, or not at all."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from unity_core import git
from unity_core.errors import UnityError
from unity_core.project import find_project
from unity_core.system import locks
from unity_core.wording import counted
from unity_dispatch import checks, sandbox, ssh, submodules, views
from unity_dispatch.review import work
from unity_dispatch.review.advance import advance
from unity_dispatch.review.hand_back import HandBack, NotLanded
from unity_dispatch.review.offer import Gate, Offer, project_gate, require_own_repository
from unity_dispatch.review.trial import Conflict, Trial
from unity_dispatch.views import Landing
from unity_workflow.laws import obey

# How often a merge is tried afresh because somebody committed to the branch during its check.
ATTEMPTS = 3
_FRESH = "It ran in a fresh worktree. If that lacked something, name a command that installs it in dispatch.setup."


@dataclass(frozen=True)
class Options:
    host: str | None
    squash: bool
    verify: str | None  # In place of the project's and each dispatch's own check.
    progress: Callable[[str], object]


@contextmanager
def onto(folder: str, options: Options) -> Iterator[Merger]:
    sandbox.refuse()
    folder = os.path.realpath(folder)
    if not (checkout := git.checkout_root(folder)):
        raise UnityError(
            f"{folder} is not in a git repository.", fix="Merge from the checkout that is to get the work."
        )
    if not (target := git.branch(checkout)) or not work.commit_at(checkout, "HEAD"):
        raise UnityError(f"{checkout} is not on a branch with a commit.", fix="Switch to the branch to merge into.")
    shared = os.path.join(checkout, git.output(checkout, "rev-parse", "--git-common-dir").rstrip("\n"))
    with ExitStack() as stack:
        try:
            stack.enter_context(locks.exclusive(os.path.join(shared, "unity-merge.lock"), timeout=1))
        except locks.LockBusy:
            raise UnityError("Another merge is going on in this repository.", fix="Let it finish first.") from None
        yield Merger(folder, checkout, target, stack.enter_context(Trial(folder, checkout)), options)


class Merger:
    def __init__(self, folder: str, checkout: str, target: str, trial: Trial, options: Options) -> None:
        self.folder = folder
        self.checkout = checkout
        self.target = target
        self.trial = trial
        self.options = options
        self.project = find_project(folder)
        self.setup = checks.settings(self.project).setup
        self.project_check = project_gate(folder, checkout)

    def check_belongs(self, offer: Offer) -> None:
        # These come from the host, and git would take other text for an option or a branch to write.
        commits = [offer["base"], offer["head"]]
        if earlier := offer["last_merged"]:
            commits += [earlier["commit"], earlier["head"]]
        if not all(re.fullmatch("[0-9a-f]{40,64}", commit) for commit in commits):
            raise UnityError(f"The record of {offer['name']} names no commit.")
        if not self.options.host:
            require_own_repository(offer, self.checkout)

    def land(self, offer: Offer) -> Landing:
        landing = Landing(
            name=offer["name"],
            outcome="merged",
            into=self.target,
            commit=None,
            checked=[],
            detail="",
            notes=[],
            task="",
            follow_up="",
        )
        try:
            self._land(offer, landing)
        except UnityError as error:
            landing["outcome"], landing["detail"] = "refused", str(error)
        except NotLanded as refusal:
            landing["outcome"], landing["detail"] = refusal.outcome, refusal.detail
            if self._works_apart(offer):
                self._hand_back(offer, refusal, landing)
        return landing

    def _works_apart(self, offer: Offer) -> bool:
        return bool(self.options.host) or offer["checkout"] != self.checkout

    def _hand_back(self, offer: Offer, refusal: NotLanded, landing: Landing) -> None:
        try:
            hand_back = HandBack(offer, refusal, self.options.host, self.target, self._tip())
            landing["follow_up"], landing["task"] = hand_back.command(self.folder), hand_back.task()
        except UnityError as error:
            landing["detail"] += f"\nIts session cannot be sent {self.target} to fix that. {error}"

    def _land(self, offer: Offer, landing: Landing) -> None:
        if offer["uncommitted"] and self._works_apart(offer):
            files = views.listed(offer["uncommitted"])
            problem = f"Only commits are merged. Commit what belongs to your work, and remove the rest: {files}"
            raise NotLanded("refused", f"It has uncommitted changes: {files}", problem)
        if offer["head"] == offer["base"]:
            landing["outcome"], landing["detail"] = "already-merged", "It has made no commit."
            return
        if host := self.options.host:
            self.options.progress(f"{offer['name']}: fetching from {host}")
            ssh.fetch(host, offer["checkout"], offer["head"], self.checkout)
        for _ in range(ATTEMPTS):
            tip = self._tip()
            if work.is_ancestor(self.checkout, offer["head"], tip):
                landing["outcome"], landing["commit"] = "already-merged", tip
                return
            notes = obey.before_merge(
                self.project, self.checkout, self.target, offer["head"], squash=self.options.squash
            )
            result = self._merged(offer, tip)
            if result == tip:
                landing["outcome"], landing["commit"] = "already-merged", tip
                return
            notes += obey.before_landing(self.project, self.checkout, tip, result)
            if self._tip() == tip:
                notes += advance(self.checkout, result, self.trial)
                landing["commit"], landing["notes"] = result, notes + self._notes(offer, tip, result)
                landing["checked"] = [gate["command"] for gate in self._gates(offer)]
                return
        raise UnityError(f"{self.target} kept moving while the merge was being checked.", fix="Merge again.")

    def _tip(self) -> str:
        if git.branch(self.checkout) != self.target:
            raise UnityError(f"{self.checkout} has left the branch {self.target}.")
        return git.output(self.checkout, "rev-parse", "HEAD").strip()

    def _gates(self, offer: Offer) -> list[Gate]:
        if self.options.verify is not None:
            folder = os.path.relpath(self.project.work_root, self.checkout) if self.project.installed else "."
            return [Gate(command=self.options.verify, folder=folder)] if self.options.verify.strip() else []
        of_project, own = self.project_check or offer["project_check"], offer["own_check"]
        return [gate for gate in (own, None if of_project == own else of_project) if gate]

    def _merged(self, offer: Offer, tip: str) -> str:
        """The commit that the branch may move to."""
        gates = self._gates(offer)
        is_ahead = not self.options.squash and work.is_ancestor(self.checkout, tip, offer["head"])
        if is_ahead and not gates:
            return offer["head"]
        self.options.progress(f"{offer['name']}: merging")
        if is_ahead:
            self.trial.go_to(offer["head"])
        else:
            self._combine(offer, tip)
            if self.options.squash and not self.trial.squash():
                return tip
        if self.setup:  # Before the commit, whose hooks may need it.
            self.options.progress(f"{offer['name']}: setting up")
            if not (ready := self.trial.set_up(self.setup)).passed:
                raise UnityError(f"The set-up command `{self.setup}` {ready.outcome}.\n{ready.tail}")
        result = offer["head"] if is_ahead else self.trial.commit(self._message(offer, tip))
        for gate in gates:
            self._check(offer, gate)
        return result

    def _taken_before(self, offer: Offer, tip: str) -> str | None:
        """The last of its commits that an earlier merge brought here. After a squash, git does not know of that."""
        earlier = offer["last_merged"]
        if not earlier or earlier["head"] == offer["head"]:
            return None
        is_here = work.is_ancestor(self.checkout, earlier["commit"], tip)
        return earlier["head"] if is_here and work.is_ancestor(self.checkout, earlier["head"], offer["head"]) else None

    def _combine(self, offer: Offer, tip: str) -> None:
        try:
            self.trial.merge(tip, offer["head"], self._taken_before(offer, tip))
        except Conflict as conflict:
            where = f"conflicts with {self.target} in {views.listed(conflict.paths)}."
            remedy = "resolve the conflicts so that both sides keep what they meant"
            raise NotLanded("conflict", f"It {where}", f"Your work {where}", remedy) from None

    def _check(self, offer: Offer, gate: Gate) -> None:
        self.options.progress(f"{offer['name']}: running {gate['command']}")
        if not (check := self.trial.run(gate)).passed:
            problem = f"Merged with {self.target}, the check `{gate['command']}` {check.outcome}."
            detail = "\n".join(filter(None, (problem, check.tail, "" if self.setup else _FRESH)))
            raise NotLanded("check-failed", detail, problem, "run the check, fix the cause")

    def _message(self, offer: Offer, tip: str) -> str:
        if not self.options.squash:
            return f"Merge branch '{offer['branch'] or offer['name']}' into {self.target}"
        options = ("--no-merges", "--reverse", "--no-show-signature", "-z", "--format=%B")
        commits = (offer["head"], "--not", tip, self._taken_before(offer, tip) or tip)
        log = git.output(self.checkout, "log", *options, *commits, "--")
        messages = [message.strip() for message in log.split("\0") if message.strip()]
        return obey.commit_message(self.project, "\n\n".join(messages) or offer["name"])

    def _notes(self, offer: Offer, tip: str, result: str) -> list[str]:
        notes = []
        if offer["status"] != "succeeded":
            notes.append(f"Its last run ended as {offer['status']}.")
        if earlier := int(git.run(self.checkout, "rev-list", "--count", offer["base"], f"^{tip}", "--") or 0):
            commits = counted(earlier, "commit")
            notes.append(f"It also brought {commits} that it began from, and that {self.target} did not have.")
        for name in submodules.moved(self.checkout, tip, result):
            where = os.path.join(offer["checkout"], name)
            notes.append(f"It moves the submodule {name}. Push any new commits from {where}, then update yours.")
        return notes
