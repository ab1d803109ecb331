"""Forgejo and Gitea, where a push to refs/for/BASE opens a pull request or adds to the open one."""

import re
from base64 import b64encode

from unity_core import git
from unity_core.errors import UnityError
from unity_dispatch.forge.remote import SECONDS, Remote
from unity_dispatch.forge.wish import Wish
from unity_dispatch.views import Proposed
from unity_safety.laws.boundary import place_of

_PULL = r"refs/pull/(\d+)/head"
_OTHER_FORGE = "For a GitHub or GitLab of your own, sign in there with `gh auth login` or `glab auth login`."


def propose(remote: Remote, wish: Wish) -> Proposed:
    options = {
        "topic": wish.branch,
        "title": f"WIP: {wish.title}" if wish.draft else wish.title,
        "description": "{base64}" + b64encode(wish.body.encode()).decode(),  # An option cannot hold a line break.
    }
    # Only what Unity itself pushed may be replaced, and never a commit that someone has added since.
    earlier = wish.earlier["head"] if wish.earlier else ""
    if earlier and remote.was_rewritten(earlier, wish.head) and _pulls_at(remote, earlier):
        options["force-push"] = "true"
    ref = f"refs/for/{wish.base}"
    pushed = remote.push(wish.head, ref, *(f"--push-option={name}={value}" for name, value in options.items()))
    if not pushed.is_accepted:
        if re.search("new commit is (the )?same", pushed.said, re.IGNORECASE):
            return wish.granted("unchanged", _address_of_head(remote, wish), wish.base)
        if "does not support push options" in pushed.said:
            raise UnityError(
                f"{remote.name} is not GitHub, GitLab, Gitea or Forgejo, as far as Unity can tell.", fix=_OTHER_FORGE
            )
        raise UnityError(f"The push of {wish.branch} to {remote.name} failed: {pushed.said}")
    if not (pull := re.fullmatch(_PULL, pushed.ref)):
        state = "" if pushed.is_new and remote.take_back(wish.head, ref) else f"It now has the commits in {ref}."
        raise UnityError(f"{remote.name} opened no pull request.", state=state, fix=_OTHER_FORGE)
    announced = re.search(rf"https?://\S+/pulls/{pull[1]}\b", pushed.said)
    url = announced[0] if announced else _address(remote, pull[1])
    if pushed.is_new:
        return wish.granted("opened", url, wish.base)
    proposed = wish.granted("updated", url, wish.base)
    proposed["notes"].append("It has the new commits. Its description stays as it was: a push cannot change that.")
    return proposed


def _address_of_head(remote: Remote, wish: Wish) -> str:
    if wish.earlier and (wish.earlier["head"], wish.earlier["base"]) == (wish.head, wish.base):
        return wish.earlier["url"]
    if numbers := _pulls_at(remote, wish.head):
        return _address(remote, max(numbers, key=int))
    raise UnityError(f"{remote.name} has a pull request with these commits, and does not say which.")


def _pulls_at(remote: Remote, commit: str) -> list[str]:
    refs = git.output(remote.folder, "ls-remote", "--", remote.name, "refs/pull/*/head", timeout=SECONDS)
    return re.findall(rf"{commit}\t{_PULL}", refs)


def _address(remote: Remote, number: str) -> str:
    """For a forge that does not announce it."""
    found = re.fullmatch(r"(https?://)(?:[^/]*@)?(.*?)(?:\.git)?/?", remote.url)
    repository = found[1] + found[2] if found else f"https://{place_of(remote.url).rstrip('/')}"
    return f"{repository}/pulls/{number}"
