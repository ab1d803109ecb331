"""Masking secrets in text that Unity stores, shows or sends."""

from __future__ import annotations

import os
import re

from unity_core import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from unity_core.project import Project

MASK = "[secret]"
MAX_ENV_CHARACTERS = 1 << 20
# How far `.env` files are looked for. This runs in hooks.
MAX_ENV_FOLDERS = 64
MAX_ENV_DEPTH = 2
MAX_DEEPEST_ENTRIES = 1500

_KEY_NAME = r"(?:api|access|private|secret|account|encryption|signing|master)[_-]?key"
_SECRET_NAME = rf"(?:passw(?:or)?d|passphrase|[_-]pass|[_;]pwd|secret|token|{_KEY_NAME})"
_URL_PASSWORD = r"://[^\s/:@]{0,200}:(?!\$|\d{1,5}[/?#])(?P<secret>[^\s/]{1,500}|[^\s@]{1,500})@"
_SECRET_HINTS = ("pass", "pwd", "secret", "token", "key")
# A quoted or bare value. One that starts with `$` names a secret, and is none itself.
_VALUE = r"""(?:"(?!\$)(?P<secret>[^"\n]{1,4096})"|'(?P<quoted>[^'\n]{1,4096})'|(?![$-])(?P<bare>[^\s"'&;|<>()`]+))"""
_START = r"(?<![\w-])"
_REST_OF_COMMAND = r"\b[^\n;|&]{0,300}?\s"

# Each form: lower-case hints, one of which must be in the text before it is worth compiling, and its pattern.
# Where a pattern has named groups, the one that matched is the secret; otherwise all of the match is.
FORMS = (
    (("private key",), r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?P<secret>(?:(?!-----)[\w\s+/=\\:,-])+)"),
    (("sk-",), _START + r"sk-(?=[\w-]{0,200}[\dA-Z])[\w-]{20,}"),
    (("k_live_", "k_test_", "whsec_"), _START + r"(?:[sr]k_(?:live|test)|whsec)_\w{16,}"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), _START + r"(?:gh[pousr]|github_pat)_\w{20,}"),
    (("glpat-", "glrt-", "gldt-", "glptt-"), _START + r"gl(?:pat|rt|dt|ptt)-[\w.-]{16,}"),
    (("akia", "asia"), _START + r"A[KS]IA[A-Z0-9]{16}\b"),
    (("aiza", "ya29.", "gocspx-"), _START + r"(?:AIza|ya29\.|GOCSPX-)[\w-]{24,}"),
    (("xox", "xapp-"), _START + r"(?:xox[abeprs]|xapp)-[\w-]{10,}"),
    (("hooks.slack.com", "/api/webhooks/"), r"(?:hooks\.slack\.com/services|/api/webhooks)/(?P<secret>[\w/-]{20,})"),
    (("npm_", "hf_", "gsk_", "r8_", "shpat_", "sbp_"), _START + r"(?:npm|hf|gsk|r8|shpat|sbp)_[A-Za-z0-9]{30,}"),
    (("pypi-", "hvs.", "dop_v1_", "dckr_pat_"), _START + r"(?:pypi-Ag|hvs\.|dop_v1_|dckr_pat_)[\w-]{20,}"),
    (("xai-", "tskey-", "age-secret-key-"), _START + r"(?:xai-|tskey-|AGE-SECRET-KEY-)[\w-]{30,}"),
    (("sg.",), _START + r"SG\.[\w-]{16,64}\.[\w-]{16,}"),
    (("eyj",), _START + r"eyJ[\w-]{8,8192}\.eyJ[\w-]{8,16384}\.[\w-]*"),
    (("://",), _URL_PASSWORD),
    (("://",), r"https?://(?P<secret>[\w-]{20,200})@"),
    (("authorization",), r"(?i)authorization[\"']?: ?[\"']?(?:bearer|basic|token) +(?!\$)(?P<secret>[\w.~+/=-]+)"),
    (("bearer",), r"(?i)\bbearer +(?P<secret>(?=[\w.~+/=-]{0,200}\d)[\w.~+/=-]{16,})"),
    (_SECRET_HINTS, rf"(?i){_SECRET_NAME}=(?!=){_VALUE}"),
    (("--",), rf"(?i){_START}--[a-z-]{{0,30}}?{_SECRET_NAME} +{_VALUE}"),
    (_SECRET_HINTS, rf"""(?i){_SECRET_NAME}["']? ?[:=] ?["'](?!\$)(?P<secret>[^"'\s]{{4,4096}})["']"""),
    # Prose says "token: expired" too, so after a colon or "is" only a word with a digit counts.
    (_SECRET_HINTS, rf"(?i){_SECRET_NAME}(?::| =| is) +(?P<secret>(?=[^\s\"']{{0,200}}\d)(?!\$)[^\s\"',;]{{6,}})"),
    # A header, or a word of its own as in `aws configure set`, is long and has capitals or digits among its letters.
    (_SECRET_HINTS, rf"(?i:{_SECRET_NAME})(?:: ?| )(?P<secret>(?=[\w+/=-]{{1,200}}?[a-z][A-Z\d])[\w+/=-]{{32,}})"),
    (("-key:", "-token:"), r"(?i)-(?:key|token): ?(?P<secret>[\w.+/=-]{16,})"),
    (("cookie:",), r"(?i)\bcookie: ?(?P<secret>[\w.-]{1,100}=[^\n\"']{8,})"),
    (("password", "identified"), r"(?i)\b(?:password|identified by) '(?P<secret>[^'\s]{4,4096})'"),
    (("sig=", "signature="), r"(?i)[?&](?:sig|x-amz-signature)=(?P<secret>[\w%+/=-]{16,})"),
    (("mysql", "mariadb"), rf"\b(?:mysql|mariadb)[\w-]{{0,12}}{_REST_OF_COMMAND}-p{_VALUE}"),
    (
        ("sshpass", "login", "mongo"),
        rf"\b(?:sshpass|(?:docker|podman|az) login|mongo\w{{0,8}}){_REST_OF_COMMAND}-p ?{_VALUE}",
    ),
    (("redis-cli", "valkey-cli"), rf"\b(?:redis|valkey)-cli{_REST_OF_COMMAND}(?:-a|--pass) {_VALUE}"),
    (("sqlcmd",), rf"\bsqlcmd{_REST_OF_COMMAND}-P ?{_VALUE}"),
    (("curl",), rf"\bcurl{_REST_OF_COMMAND}(?:-u ?|--user[ =])[\"']?[^\s:]{{0,200}}:(?!\$)(?P<secret>[^\s\"']+)"),
)

_ENV_LINE = r"""(?m)^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:"([^"]{0,8192})"|'([^']{0,8192})'|(.*))"""
_ENV_SECRET_NAME = r"(?i)key(?!board|word)|token|secret|pass|pwd|credential|auth(?!or$|or_)|dsn|salt|private|cookie"
# Whatever else the name says, these hold a setting, and tasks mention it.
_ENV_SETTING_NAME = r"(?i)(?:^|_)(?:model|region|tz|timezone|bucket|provider|prefix|name|email|file|path|dir|host)$"
_EXAMPLE_ENDINGS = (".example", ".sample", ".template", ".dist")
_NOT_SEARCHED = {"node_modules", "vendor", "venv", "build", "dist", "target", "__pycache__"}
# Masking these would only garble ordinary sentences.
_PLACEHOLDERS = {"true", "false", "none", "null", "password", "secret", "postgres", "root", "admin", "test", "example"}
# As in "add a --password option", "token=None" and "the token is base64".
_WORDS_ABOUT_SECRETS = {"option", "flag", "argument", "parameter", "and", "or", "is", "to", "none", "null", "base64"}


def mask(text: str, project: Project | None = None) -> str:
    """The text with each secret replaced by `MASK`. Given a project, that includes the values in its `.env` files."""
    return Masker(project, only_for=text).mask(text)


class Masker:
    """For many texts: it reads the `.env` files once."""

    def __init__(self, project: Project | None = None, *, only_for: str | None = None) -> None:
        texts = [files.read_text(path, MAX_ENV_CHARACTERS) for path in _env_files(project)] if project else []
        found = {
            value for text in texts if only_for is None or _may_share(text, only_for) for value in _secrets_in(text)
        }
        self._values = sorted(found, key=len, reverse=True)

    def mask(self, text: str) -> str:
        for value in self._values:
            if value in text:
                # A short value may also be part of an ordinary word.
                edge = r"(?<![^\W_]){}(?![^\W_])" if len(value) < 8 else "{}"
                text = re.sub(edge.format(re.escape(value)), MASK, text)
        lowered = text.lower()
        for hints, pattern in FORMS:
            if any(hint in lowered for hint in hints):
                text = re.sub(pattern, _masked, text)
        return text


def _masked(match: re.Match[str]) -> str:
    start, end = match.span(match.lastgroup or 0)
    if match.string.startswith(MASK, start, end) and end - start <= len(MASK) + 1:
        return match[0]
    if match.string[start:end].isdecimal() and end - start < 6:  # As in max_token=4096.
        return match[0]
    if match.string[start:end].lower().rstrip(".,:") in _WORDS_ABOUT_SECRETS:
        return match[0]
    return match.string[match.start() : start] + MASK + match.string[end : match.end()]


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
            entries = [entry for entry in entries if ".env" in entry.name.lower()]
        for entry in entries:
            name = entry.name.lower()
            if (name.startswith(".env") or name.endswith(".env")) and os.path.isfile(entry.path):
                if not name.endswith(_EXAMPLE_ENDINGS):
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


def _secrets_in(env_text: str) -> Iterator[str]:
    for name, double_quoted, single_quoted, bare in re.findall(_ENV_LINE, env_text):
        value = (double_quoted or single_quoted or bare.partition(" #")[0].strip("` \t")).strip()
        yield from (password for password in re.findall(_URL_PASSWORD, value) if _is_secret("password", password))
        if _is_secret(name, value):
            yield value


def _is_secret(name: str, value: str) -> bool:
    """`PORT=3000` and `NODE_ENV=development` are settings, and tasks mention such values all the time."""
    if len(value) < 4 or value.lower() in _PLACEHOLDERS or value in MASK or value.startswith(("${", "$(")):
        return False
    if value.startswith(("./", "../", "~/", "http://localhost", "http://127.0.0.1")):
        return False
    if re.search(_ENV_SETTING_NAME, name):
        return False
    if re.search(_ENV_SECRET_NAME, name):
        return len(value) >= 6 or not value.isdecimal()
    has_both = any(map(str.isalpha, value)) and any(map(str.isdigit, value))
    return len(value) >= 16 or (len(value) >= 10 and has_both)
