"""How much of each dispatch's work is still to be merged. Git is asked, since work also lands without Unity."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache

from unity_core import git
from unity_core.errors import UnityError
from unity_core.project import Project
from unity_dispatch import api


@dataclass(frozen=True)
class Unmerged:
    count: int  # Of commits. With 0, it has made some, and the branch has them all.
    branch: str


_commits_left = lru_cache(maxsize=4096)(api.commits_left)


def of_all(project: Project, views: list[api.View]) -> dict[str, Unmerged]:
    """By each run's log, which tells it from all other runs. Those that git knows nothing of are left out."""
    heads, found = cache(_heads), {}
    for view in views:
        if view["status"] in api.ACTIVE or not view["base"] or not view["branch"]:
            continue
        is_here = view["host"] or view["project"] == project.root
        checkout = project.work_root if is_here else view["project"]
        head = view["commits"][0]["id"] if view["commits"] else view["base"]
        if view["worktree"] and not view["host"]:  # Its session may have been resumed since it reported.
            head = heads(checkout).get(view["branch"], head)
        branch = git.branch(checkout) or ""
        if (merged := view["merged"]) and merged["head"] == head:
            found[view["log"]] = Unmerged(0, merged["into"])
        elif head != view["base"] and (tip := heads(checkout).get(branch)) and (head + view["base"]).isalnum():
            with suppress(UnityError):
                base = merged["head"] if merged else view["base"]
                found[view["log"]] = Unmerged(_commits_left(checkout, base, head, tip), branch)
    return found


def _heads(checkout: str) -> dict[str, str]:
    listed = git.run(checkout, "for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads") or ""
    return {name: commit for name, _, commit in (line.rpartition(" ") for line in listed.splitlines())}
