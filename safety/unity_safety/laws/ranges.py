"""Which commits `unity law check` looks at, and from which commit it takes the LAWs."""

import os
from dataclasses import dataclass

from unity_core import git, team_files
from unity_core.errors import UnityError

# GitHub, Forgejo and Gitea set those that start with GITHUB, and GitLab those with CI.
BASE_VARIABLES = ("GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "CI_DEFAULT_BRANCH")
BRANCH_VARIABLES = ("GITHUB_HEAD_REF", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_BRANCH", "GITHUB_REF_NAME")
PUSHED_FROM, PUSHED_TO, PUSHED_BRANCH = "PRE_COMMIT_FROM_REF", "PRE_COMMIT_TO_REF", "PRE_COMMIT_LOCAL_BRANCH"
DEEPEN = "git fetch --unshallow    In GitHub Actions, give actions/checkout `fetch-depth: 0`; in GitLab, GIT_DEPTH: 0."
SCISSORS = "------------------------ >8 ------------------------"
NOBODY = {f"GIT_{role}_{field}": "unity" for role in ("AUTHOR", "COMMITTER") for field in ("NAME", "EMAIL")}


@dataclass(frozen=True)
class Range:
    title: str
    tip: str
    excluded: list[str]  # The first is the base. There is none before a repository's first commit.
    base_name: str
    branch: str | None
    is_staged: bool = False
    has_messages: bool = True


def typed_range(root: str, typed: str | None) -> Range:
    """`BASE..TIP`, where TIP defaults to HEAD and BASE to the branch that the work will be merged into."""
    _require_history(root)
    if not typed and os.environ.get(PUSHED_TO):
        typed = f"{os.environ.get(PUSHED_FROM, '')}..{os.environ[PUSHED_TO]}"
    base, _, tip = (typed or "").replace("...", "..").partition("..")
    base, tip = base.strip(), tip.strip() or "HEAD"
    if not base.strip("0"):  # A forge gives zeros as the former commit of a new branch.
        base = _default_base(root)
    excluded = [_commit(root, base)]
    if os.environ.get(PUSHED_TO):  # What a merge of the main branch brings along is not this push's work.
        excluded += [_commit(root, name) for name in team_files.main_branches(root)[:1] if "/" in name]
    return Range(f"{base}..{tip}", _commit(root, tip), excluded, base, _branch_of(root, tip))


def staged_range(root: str, message: str | None) -> Range:
    """The commit that the index would give. No branch points to it."""
    # In a git hook, `git commit -a` has an index of its own, named from the top of the checkout.
    top = git.checkout_root(root) or root
    index = {"GIT_INDEX_FILE": os.path.join(top, name)} if (name := os.environ.get("GIT_INDEX_FILE")) else {}
    if git.output(root, "ls-files", "--unmerged", ":/", env=index):
        raise UnityError("A merge conflict is not resolved yet.", fix="Resolve it, `git add` the files, and try again.")
    tree = git.output(root, "write-tree", env=index).strip()
    found = (git.run(root, "rev-parse", "--verify", "--quiet", name) for name in ("HEAD", "MERGE_HEAD"))
    parents = [commit.strip() for commit in found if commit]
    options = [word for parent in parents for word in ("-p", parent)]
    text = git.output(root, "stripspace", "--strip-comments", stdin=message.partition(SCISSORS)[0]) if message else ""
    tip = git.output(root, "commit-tree", "--no-gpg-sign", *options, tree, stdin=text, env=NOBODY).strip()
    return Range("the staged changes", tip, parents, "HEAD", git.branch(root), True, message is not None)


def _require_history(root: str) -> None:
    if git.output(root, "rev-parse", "--is-shallow-repository").strip() == "true":
        raise UnityError("This clone is shallow, so git cannot tell which commits are new.", fix=DEEPEN)


def _default_base(root: str) -> str:
    if named := next(filter(None, map(os.environ.get, BASE_VARIABLES)), None):
        return f"origin/{named}"
    if found := team_files.main_branches(root):
        return found[0]
    raise UnityError(
        "There is no main branch here to compare with.",
        fix="Fetch it, or name the commits, as in:  unity law check origin/main..HEAD",
    )


def _commit(root: str, name: str) -> str:
    if found := git.run(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"):
        return found.strip()
    remote, _, branch = name.partition("/")
    if branch and remote in git.output(root, "remote").split():
        fix = f"Fetch it:  git fetch {remote} {branch}:refs/remotes/{name}"
    else:
        fix = "Name a branch, tag or commit that this clone has. `git branch --all` lists the branches."
    raise UnityError(f"git does not know {name!r} here.", fix=fix)


def _branch_of(root: str, tip: str) -> str | None:
    full_name = os.environ.get(PUSHED_BRANCH) or git.output(root, "rev-parse", "--symbolic-full-name", tip).strip()
    if full_name.startswith("refs/heads/"):
        return full_name.removeprefix("refs/heads/")
    if full_name.startswith("refs/remotes/"):
        return full_name.split("/", 3)[3]
    return next(filter(None, map(os.environ.get, BRANCH_VARIABLES)), None)
