"""The secrets in a project's `.env` files."""

import os
import re
from collections.abc import Iterator

from unity_core import file_kinds, files
from unity_core.project import Project
from unity_core.secrets.forms import MASK, SECRET_NAME, URL_PASSWORD

MAX_ENV_CHARACTERS = 1 << 20
# How far `.env` files are looked for. This runs in hooks.
MAX_ENV_FOLDERS = 64
MAX_ENV_DEPTH = 2
MAX_DEEPEST_ENTRIES = 1500

_ENV_LINE = r"""(?m)^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:"([^"]{0,8192})"|'([^']{0,8192})'|(.*))"""
_ENV_SECRET_NAME = r"(?i)key(?!board|word)|token|secret|pass|pwd|credential|auth(?!or$|or_)|dsn|salt|private|cookie"
# Whatever else the name says, these hold a setting, and tasks mention it.
_ENV_SETTING_NAME = r"(?i)(?:^|_)(?:model|region|tz|timezone|bucket|provider|prefix|name|email|file|path|dir|host)$"
_ENV_SURE_NAME = rf"(?i)(?:{SECRET_NAME}|_key)$"
_NOT_SEARCHED = {*file_kinds.FOLDERS, *file_kinds.PACKAGES_IF_MARKED, *file_kinds.THIRD_PARTY, "build", "dist"}
# Masking these would only garble ordinary sentences.
PLACEHOLDERS = {"true", "false", "none", "null", "password", "secret", "postgres", "root", "admin", "test", "example"}


def values(project: Project, only_for: str | None, *, sure: bool) -> list[str]:
    """Longest first, since one may hold another."""
    texts = [files.read_text(path, MAX_ENV_CHARACTERS) for path in _env_files(project)]
    texts = [text for text in texts if only_for is None or _may_share(text, only_for)]
    return sorted({value for text in texts for value in _secrets_in(text, sure)}, key=len, reverse=True)


def _env_files(project: Project) -> Iterator[str]:
    waiting = [(folder, 0) for folder in dict.fromkeys((project.root, project.work_root))]
    waiting.append((project.claude_dir, MAX_ENV_DEPTH))
    deepest_left = MAX_DEEPEST_ENTRIES
    for folder, depth in waiting:
        if depth == MAX_ENV_DEPTH and deepest_left < 0:
            return
        try:
            with os.scandir(folder) as listing:
                entries = list(listing)
        except OSError:
            continue
        if depth == MAX_ENV_DEPTH:
            deepest_left -= len(entries)
        for entry in entries:
            if file_kinds.is_env(entry.name) and os.path.isfile(entry.path):
                yield entry.path
            elif depth < MAX_ENV_DEPTH and len(waiting) < MAX_ENV_FOLDERS and _is_searched(entry):
                waiting.append((entry.path, depth + 1))


def _is_searched(entry: os.DirEntry[str]) -> bool:
    return entry.is_dir(follow_symlinks=False) and entry.name[0] != "." and entry.name not in _NOT_SEARCHED


def _may_share(env_text: str, text: str) -> bool:
    """Whether the text has the start of any value. If not, a hook is spared compiling the pattern."""
    values = [line.partition("=")[2].strip() for line in env_text.split("\n")]
    values += [value.partition("://")[2].partition(":")[2] for value in values if "@" in value]  # A URL's password.
    return any(value.strip("\"'` \t")[:4] in text for value in values if value not in ("", '""', "''"))


def _secrets_in(env_text: str, sure: bool) -> Iterator[str]:
    for name, double_quoted, single_quoted, bare in re.findall(_ENV_LINE, env_text):
        value = (double_quoted or single_quoted or bare.partition(" #")[0].strip("` \t")).strip()
        passwords = [("password", password) for password in re.findall(URL_PASSWORD, value)]
        for label, candidate in [(name, value), *passwords]:
            is_sure = len(candidate) >= 8 and re.search(_ENV_SURE_NAME, label)
            if _is_secret(label, candidate) and (is_sure or not sure):
                yield candidate


def _is_secret(name: str, value: str) -> bool:
    """`PORT=3000` and `NODE_ENV=development` are settings, and tasks mention such values all the time."""
    if len(value) < 4 or value.lower() in PLACEHOLDERS or value in MASK or value.startswith(("${", "$(")):
        return False
    if value.startswith(("./", "../", "~/", "http://localhost", "http://127.0.0.1")):
        return False
    if re.search(_ENV_SETTING_NAME, name):
        return False
    if re.search(_ENV_SECRET_NAME, name):
        return len(value) >= 6 or not value.isdecimal()
    has_both = any(map(str.isalpha, value)) and any(map(str.isdigit, value))
    return len(value) >= 16 or (len(value) >= 10 and has_both)
