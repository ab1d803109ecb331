"""GitHub and GitLab, through their own programs, which hold the user's sign-in."""

import json
import os
import shutil
import subprocess
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from unity_core import secrets
from unity_core.errors import UnityError
from unity_core.wording import clip
from unity_dispatch.forge.proposal import renewed
from unity_dispatch.forge.remote import Remote
from unity_dispatch.forge.wish import Wish
from unity_dispatch.views import Proposed

SECONDS = 60


@dataclass(frozen=True)
class OpenRequest:
    number: int
    url: str
    base: str
    description: str


class Forge(ABC):
    PROGRAM: str
    HOST_VARIABLE: str
    WORDS_IN_HOST: tuple[str, ...]

    def __init__(self, host: str, repository: str) -> None:
        self.host = host
        self.repository = repository

    @abstractmethod
    def find(self, branch: str) -> list[OpenRequest]: ...

    @abstractmethod
    def open(self, wish: Wish) -> str:
        """Gives its address."""

    @abstractmethod
    def update(self, number: int, base: str, description: str) -> None: ...

    def is_named_in_host(self) -> bool:
        return any(word in self.host for word in self.WORDS_IN_HOST) or self._is_default_host()

    def is_signed_in(self) -> bool:
        """The host's variable is not set for this, or the program would offer a token of another host there."""
        return bool(shutil.which(self.PROGRAM)) and not self._run("auth", "status", "--hostname", self.host).returncode

    def _is_default_host(self) -> bool:
        return os.environ.get(self.HOST_VARIABLE, "").rpartition("://")[2].strip("/").lower() == self.host

    def _run(self, *args: str, stdin: str = "", at_host: bool = False) -> subprocess.CompletedProcess[str]:
        if not (program := shutil.which(self.PROGRAM)):
            raise UnityError(
                f"A pull request on {self.host} needs `{self.PROGRAM}`, which is not on PATH.",
                fix=f"Install it, then run:  {self.PROGRAM} auth login --hostname {self.host}",
            )
        host = {self.HOST_VARIABLE: self.host} if at_host and not self._is_default_host() else {}
        try:
            return subprocess.run(
                [program, *args],
                input=stdin,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                cwd=os.path.abspath(os.sep),  # In a repository, it would choose among the remotes by itself.
                env={**os.environ, **host, "NO_COLOR": "1", "CLICOLOR_FORCE": "0", "GH_FORCE_TTY": ""},
                timeout=SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise UnityError(f"`{self.PROGRAM}` had no answer from {self.host} within {SECONDS} seconds.") from None

    def _api(self, method: str, path: str, fields: dict[str, object] | None = None) -> Any:
        sending = ("--input", "-", "--header", "Content-Type: application/json") if fields else ()
        done = self._run("api", "--method", method, path, *sending, stdin=json.dumps(fields), at_host=True)
        try:
            if not done.returncode:
                return json.loads(done.stdout)
        except ValueError:
            pass
        said = clip(secrets.mask(" ".join(f"{done.stderr} {done.stdout}".split())), 600)
        raise UnityError(
            f"`{self.PROGRAM}` failed on {self.host}: {said}",
            fix=f"If you are not signed in, run:  {self.PROGRAM} auth login --hostname {self.host}",
        )


class GitHub(Forge):
    PROGRAM, HOST_VARIABLE, WORDS_IN_HOST = "gh", "GH_HOST", ("github", ".ghe.com")

    @property
    def _pulls(self) -> str:
        return f"repos/{quote(self.repository)}/pulls"

    def find(self, branch: str) -> list[OpenRequest]:
        query = urlencode({"state": "open", "head": f"{self.repository.partition('/')[0]}:{branch}"})
        return [
            OpenRequest(pull["number"], pull["html_url"], pull["base"]["ref"], pull["body"] or "")
            for pull in self._api("GET", f"{self._pulls}?{query}")
            if pull["head"]["ref"] == branch
        ]

    def open(self, wish: Wish) -> str:
        fields = {"title": wish.title, "body": wish.body, "head": wish.branch, "base": wish.base, "draft": wish.draft}
        return str(self._api("POST", self._pulls, fields)["html_url"])

    def update(self, number: int, base: str, description: str) -> None:
        self._api("PATCH", f"{self._pulls}/{number}", {"base": base, "body": description})


class GitLab(Forge):
    PROGRAM, HOST_VARIABLE, WORDS_IN_HOST = "glab", "GITLAB_HOST", ("gitlab",)

    @property
    def _requests(self) -> str:
        return f"projects/{quote(self.repository, safe='')}/merge_requests"

    def find(self, branch: str) -> list[OpenRequest]:
        return [
            OpenRequest(request["iid"], request["web_url"], request["target_branch"], request["description"] or "")
            for request in self._api(
                "GET", f"{self._requests}?{urlencode({'state': 'opened', 'source_branch': branch})}"
            )
            if request["source_project_id"] == request["target_project_id"]  # A fork may have a branch of that name.
        ]

    def open(self, wish: Wish) -> str:
        fields: dict[str, object] = {
            "title": f"Draft: {wish.title}" if wish.draft else wish.title,
            "description": wish.body,
            "source_branch": wish.branch,
            "target_branch": wish.base,
        }
        return str(self._api("POST", self._requests, fields)["web_url"])

    def update(self, number: int, base: str, description: str) -> None:
        self._api("PUT", f"{self._requests}/{number}", {"target_branch": base, "description": description})


def forge_of(remote: Remote) -> Forge | None:
    """By the host's name, or else by which program is signed in there."""
    places = dict.fromkeys(filter(None, map(_place, (remote.url, remote.url_as_typed))))
    forges = [kind(*place) for place in places for kind in (GitHub, GitLab)]
    return next(filter(Forge.is_named_in_host, forges), None) or next(filter(Forge.is_signed_in, forges), None)


def _place(url: str) -> tuple[str, str] | None:
    """The host and the repository; None for a folder."""
    if "://" not in url and ":" in url.partition("/")[0]:
        url = "ssh://" + url.replace(":", "/", 1)
    parts = urlsplit(url)
    if not parts.hostname:
        return None
    host = parts.netloc.rpartition("@")[2].lower() if parts.scheme.startswith("http") else _behind_alias(parts.hostname)
    return host, parts.path.strip("/").removesuffix(".git")


def _behind_alias(host: str) -> str:
    """People with two accounts reach the public forges under a name from their ssh configuration."""
    if ssh := shutil.which("ssh"):
        settings = subprocess.run([ssh, "-G", "--", host], capture_output=True, text=True, input="").stdout
        real = settings.partition("\nhostname ")[2].partition("\n")[0]
        return next((public for public in ("github.com", "gitlab.com") if f".{real}".endswith(f".{public}")), host)
    return host


def propose(forge: Forge, remote: Remote, wish: Wish) -> Proposed:
    """The forge is asked first, so that nothing is pushed by someone who is not signed in."""
    found = forge.find(wish.branch)
    request = next((each for each in found if each.base == wish.base), found[0] if found else None)
    ref = f"refs/heads/{wish.branch}"
    # Only what Unity itself pushed may be replaced, and never a commit that someone has added since.
    earlier = wish.earlier["head"] if wish.earlier and request else ""
    lease = [f"--force-with-lease={ref}:{earlier}"] if earlier and remote.was_rewritten(earlier, wish.head) else []
    if not (pushed := remote.push(wish.head, ref, *lease)).is_accepted:
        raise UnityError(f"The push of {wish.branch} to {remote.name} failed: {pushed.said}")
    try:
        if not request:
            return wish.granted("opened", forge.open(wish), wish.base)
        base = wish.base if wish.names_base else request.base
        description = renewed(request.description, wish.body)
        if (base, description) != (request.base, request.description):
            forge.update(request.number, base, description)
        elif pushed.is_unchanged:
            return wish.granted("unchanged", request.url, base)
        return wish.granted("updated", request.url, base)
    except UnityError as error:
        if pushed.is_unchanged or (pushed.is_new and remote.take_back(wish.head, ref)):
            raise
        raise UnityError(error.problem, state=f"{wish.branch} was still pushed.", fix=error.fix) from None
