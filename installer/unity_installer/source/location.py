"""Which git repository the template comes from. A token in its URL stays out of projects and messages."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote, urlsplit

from unity_core import files
from unity_core.errors import UnityError
from unity_installer.blobs import OWNER_ONLY
from unity_installer.tool.environment import load_tool, tool_folder

VARIABLE = "UNITY_REPO_URL"
_URL = re.compile(r"(?P<scheme>[a-z][a-z0-9+.-]*)://(?:(?P<login>.*)@)?(?P<place>[^?]*)(?P<query>\?.*)?", re.I | re.S)
_LOGIN_WITHOUT_SCHEME = re.compile(r"[^/\\@]+:[^/\\@]+@")
_SCP_STYLE = re.compile(r"[^/\\]{2,}:")


@dataclass(frozen=True, repr=False)
class Source:
    url: str
    chosen: bool = False  # Named for this project, not merely remembered by the bootstrap.

    @classmethod
    def parse(cls, text: str, *, chosen: bool = False, base: str = "") -> Source:
        text = text.strip().removeprefix("git+")
        if _LOGIN_WITHOUT_SCHEME.match(text):
            raise UnityError("The source has a login but no scheme.", fix="Begin it with https://.")
        if text.startswith("-") or not text.isprintable():
            raise UnityError(f"{cls(text).name!r} is not the URL or path of a git repository.")
        if not _URL.fullmatch(text) and not _SCP_STYLE.match(text):
            text = os.path.abspath(os.path.join(base, os.path.expanduser(text)))
        return cls(text, chosen)

    @property
    def name(self) -> str:
        """The URL without its secrets."""
        if not (url := _URL.fullmatch(self.url)) or is_local(self.url):
            return self.url
        user = (url["login"] or "").partition(":")[0] if url["scheme"].lower() == "ssh" else ""
        login = f"{user}@" if user else ""
        return f"{url['scheme']}://{login}{url['place']}"

    def redact(self, text: str) -> str:
        if self.name == self.url or not (url := _URL.fullmatch(self.url)):
            return text
        parts = [*(url["login"] or "").split(":"), (url["query"] or "").removeprefix("?")]
        for secret in sorted({form for part in parts for form in (part, unquote(part)) if form}, key=len, reverse=True):
            text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", "***", text)
        return text

    @property
    def gone(self) -> bool:
        if not is_local(self.url):
            return False
        folder = Path(self.url)
        if _URL.fullmatch(self.url):
            folder = Path(re.sub(r"^/(?=\w:)", "", unquote(urlsplit(self.url).path)))
        return not (folder.is_file() or (folder / ".git").exists() or (folder / "HEAD").exists())


def is_local(url: str) -> bool:
    return os.path.isabs(url) or url.lower().startswith("file://")


def choose_source(named: str | None, chosen_earlier: str | None) -> Source | None:
    if text := named or os.environ.get(VARIABLE, "").strip():
        return Source.parse(text, chosen=True)
    if chosen_earlier:
        return with_login(Source.parse(chosen_earlier, chosen=True))
    return _remembered()


def with_login(source: Source) -> Source:
    """A project remembers only the name of its source; the token is kept with the user's own files."""
    remembered = _remembered()
    logins = ({remembered.name: remembered.url} if remembered else {}) | files.read_state(_logins_file())
    return replace(source, url=logins.get(source.url, source.url))


def keep_login(source: Source) -> None:
    """Call it once the source has answered. One that needed no token, or the bootstrap's, drops an earlier token."""
    remembered, logins = _remembered(), files.read_state(_logins_file())
    kept = {name: url for name, url in logins.items() if name != source.name}
    is_remembered = remembered is not None and source.url == remembered.url
    if source.url != source.name and not is_remembered:
        kept[source.name] = source.url
    if kept != logins:
        files.write_atomic(_logins_file(), files.dump_json(kept), mode=OWNER_ONLY)


def _remembered() -> Source | None:
    url = load_tool().get("source")
    return Source.parse(url) if url else None


def _logins_file() -> str:
    return str(tool_folder() / "logins.json")
