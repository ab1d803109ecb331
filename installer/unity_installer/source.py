"""Which git repository the template comes from. A token in its URL stays out of projects and messages."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from unity_core import files
from unity_core.errors import UnityError
from unity_installer.blobs import OWNER_ONLY
from unity_installer.environment import load_tool, tool_folder

VARIABLE = "UNITY_REPO_URL"
_URL = re.compile(r"(?P<scheme>[a-z][a-z0-9+.-]*)://(?:(?P<login>.*)@)?(?P<place>[^?]*)(?P<query>\?.*)?", re.I | re.S)
_SCP_STYLE = re.compile(r"[^/\\]{2,}:")


@dataclass(frozen=True, repr=False)
class Source:
    url: str
    chosen: bool = False  # Named for this project, not merely remembered by the bootstrap.

    @classmethod
    def parse(cls, text: str, *, chosen: bool = False, base: str = "") -> Source:
        text = text.strip().removeprefix("git+")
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
        return f"{url['scheme']}://{user and user + '@'}{url['place']}"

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
        folder = Path(
            re.sub(r"^/(?=\w:)", "", unquote(urlsplit(self.url).path)) if _URL.fullmatch(self.url) else self.url
        )
        return not (folder.is_file() or (folder / ".git").exists() or (folder / "HEAD").exists())


def is_local(url: str) -> bool:
    return os.path.isabs(url) or url.lower().startswith("file://")


def choose_source(named: str | None, chosen_earlier: str | None) -> Source | None:
    if text := named or os.environ.get(VARIABLE, "").strip():
        return Source.parse(text, chosen=True)
    remembered = load_tool().get("source")
    if chosen_earlier:
        with_token = files.read_state(_logins_file()).get(chosen_earlier)
        return Source.parse(with_token or chosen_earlier, chosen=True)
    return Source.parse(remembered) if remembered else None


def keep_login(source: Source) -> None:
    """A project remembers only the name of its source, so the token is kept with the user's own files."""
    logins = files.read_state(_logins_file())
    if source.name != source.url != logins.get(source.name):
        files.write_atomic(_logins_file(), files.dump_json(logins | {source.name: source.url}), mode=OWNER_ONLY)


def _logins_file() -> str:
    return str(tool_folder() / "logins.json")
