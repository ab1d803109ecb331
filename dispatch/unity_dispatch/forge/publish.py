"""Sending a proposal to the forge, from this machine and under the LAWs."""

import os
import re
import shlex

from unity_core import git, secrets
from unity_core.errors import UnityError
from unity_core.project import Project, find_project
from unity_core.wording import counted
from unity_dispatch import sandbox, ssh, views
from unity_dispatch.forge import agit, hosted
from unity_dispatch.forge.proposal import Proposal
from unity_dispatch.forge.remote import SECONDS, Remote, push_remote
from unity_dispatch.forge.wish import Wish
from unity_dispatch.review import landed
from unity_dispatch.review.offer import Offer
from unity_dispatch.views import Proposed
from unity_safety.action import RUN, Action
from unity_safety.branches import is_protected
from unity_safety.judge import judge
from unity_safety.laws.history import History
from unity_workflow.actor import WorkflowActor
from unity_workflow.config import load_config
from unity_workflow.laws import obey


def publish(proposal: Proposal, folder: str, host: str | None, base: str | None, draft: bool) -> Proposed:
    """`folder` is the caller's. Work from a host is fetched into it, since the sign-in and the LAWs are here."""
    sandbox.refuse()
    offer = proposal["offer"]
    checkout = _fetched(offer, folder, host) if host else offer["checkout"]
    project = find_project(folder if host else offer["folder"])
    branch = offer["branch"] or ""
    remote = Remote(checkout, push_remote(checkout, branch))
    wish = Wish(
        name=offer["name"],
        branch=branch,
        head=offer["head"],
        base=_base(remote, proposal, base),
        names_base=base is not None,
        title=secrets.mask(proposal["title"], project),
        body=secrets.mask(proposal["body"], project),
        draft=draft,
        earlier=proposal["earlier"],
    )
    _check_branch(project, remote, wish)
    notes = _obey(project, remote, wish, offer["base"])
    _refuse_unpushed_start(remote, proposal)
    _refuse_secrets(project, remote, wish, offer["base"])
    _refuse_merged(remote, wish, offer["base"])
    if offer["uncommitted"]:
        notes.append(
            f"These have changes that are not committed, and were left out: {views.listed(offer['uncommitted'])}"
        )
    if offer["status"] != "succeeded":
        notes.append(f"Its last run ended as {offer['status']}.")
    forge = hosted.forge_of(remote)
    proposed = hosted.propose(forge, remote, wish) if forge else agit.propose(remote, wish)
    proposed["notes"] += notes
    return proposed


def _fetched(offer: Offer, folder: str, host: str) -> str:
    if not (checkout := git.checkout_root(os.path.realpath(folder))):
        raise UnityError(f"{folder} is not in a git repository.", fix="Run this in your checkout of that project.")
    # These come from the host, and git would take other text for an option.
    if not all(re.fullmatch("[0-9a-f]{40,64}", commit) for commit in (offer["base"], offer["head"])):
        raise UnityError(f"The record of {offer['name']} names no commit.")
    ssh.fetch(host, offer["checkout"], offer["head"], checkout)
    if not git.run(checkout, "merge-base", offer["head"], "HEAD"):
        raise UnityError(f"{offer['name']} worked on another project.", fix="Run this in your checkout of that one.")
    return checkout


def _base(remote: Remote, proposal: Proposal, given: str | None) -> str:
    if given is not None:
        if (base := given if given in remote.branches else given.removeprefix(f"{remote.name}/")) in remote.branches:
            return base
        raise UnityError(f"{remote.name} has no branch {given}.", fix="Push it first, or name another with --base.")
    earlier = proposal["earlier"]["base"] if proposal["earlier"] else ""
    for base in (earlier, proposal["base_branch"], remote.default_branch):
        if base in remote.branches:
            return base
    raise UnityError(f"{remote.name} has no default branch.", fix="Name the branch to merge into with --base.")


def _check_branch(project: Project, remote: Remote, wish: Wish) -> None:
    fix = "Start a dispatch with --worktree or --branch, which gives it a branch of its own."
    if git.run(remote.folder, "check-ref-format", f"refs/heads/{wish.branch}") is None:
        raise UnityError(f"The work of {wish.name} is on no branch.", fix=fix)
    if wish.branch in (wish.base, remote.default_branch) or is_protected(wish.branch, load_config(project)):
        raise UnityError(
            f"{wish.name} worked on {wish.branch} itself, and a push there would skip the review.", fix=fix
        )


def _refuse_unpushed_start(remote: Remote, proposal: Proposal) -> None:
    """The push would publish commits of the user's that the dispatch's diff does not show."""
    offer = proposal["offer"]
    start = proposal["base_branch"] or offer["base"][:12]
    known = "".join(f"^{commit}\n" for commit in remote.commits)
    walk = ("rev-list", "--count", "--ignore-missing", "--stdin", offer["base"], "--not", f"--remotes={remote.name}")
    if unpushed := int(git.output(remote.folder, *walk, stdin=known)):
        raise UnityError(
            f"{offer['name']} began from {counted(unpushed, 'commit')} that {remote.name} does not have.",
            fix=f"Push {start} first. To leave such commits out, start a dispatch with --base {remote.name}/BRANCH.",
        )


def _refuse_secrets(project: Project, remote: Remote, wish: Wish, since: str) -> None:
    """In any commit, since one that a later commit removes is pushed all the same."""
    mask = secrets.Masker(project, sure=True).mask
    for commit in History(remote.folder, [wish.head, f"^{since}"], wish.branch).commits(remote.folder):
        texts = {write.name: write.difference.added for write in commit.writes if not write.moved_from}
        for place, text in ({"its message": commit.message} | texts).items():
            if mask(text) != text:
                raise UnityError(
                    f"Commit {commit.id[:7]} of {wish.name} has what looks like a secret in {place}.",
                    fix="Have the session take it out of that commit. If it is no secret, push the branch yourself.",
                )


def _refuse_merged(remote: Remote, wish: Wish, since: str) -> None:
    """After a squash, the forge would open a second pull request for the same work."""
    if not wish.earlier:
        return
    tip = remote.commits[remote.branches.index(wish.base)]
    fetch = ("fetch", "--no-tags", "--no-write-fetch-head", "--refmap=", "--", remote.name, f"refs/heads/{wish.base}")
    git.output(remote.folder, *fetch, timeout=SECONDS)
    if not landed.commits_left(remote.folder, since, wish.head, tip):
        raise UnityError(f"The work of {wish.name} is already merged into {wish.base}: {wish.earlier['url']}")


def _obey(project: Project, remote: Remote, wish: Wish, since: str) -> list[str]:
    """The push is judged as if the model had typed it. Gives the reminders."""
    reminders = obey.before_push(project, remote.folder, remote.name, [wish.head])
    reminders += obey.before_merge(project, remote.folder, since, wish.head)
    command = shlex.join(["git", "push", remote.name, f"{wish.head}:refs/heads/{wish.branch}"])
    actor = WorkflowActor(remote.folder, start_folder=project.root)
    verdict = judge(Action(actor, RUN, "Bash", command=command, rehearsal=True))
    if verdict.decision == "deny":  # The user has answered any question by running this.
        raise UnityError(verdict.reason)
    return list(dict.fromkeys([*reminders, *verdict.context]))
