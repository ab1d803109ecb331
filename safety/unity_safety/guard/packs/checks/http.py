"""A request that deletes something, unless it goes to the developer's own API on this machine."""

import re

from unity_safety.guard.packs.loading import PackEntry
from unity_safety.guard.packs.use import Danger, Use
from unity_shell.arguments import Arguments
from unity_shell.machine import HOST

_LOOPBACK = ("localhost", "0.0.0.0", "[::1]", "host.docker.internal")
_ECHO_SERVICES = ("httpbin.org", "postman-echo.com", "jsonplaceholder.typicode.com")
_BODIES = ("-d", "--data", "--data-raw", "--data-binary", "--data-urlencode", "--json", "--post-data", "--body-data")
_METHODS = ("-X", "--request", "--method")
_OTHER_VALUED = (
    "-H -u -o -w -A -b -c -e -m -F -T -x -a --header --user --output --write-out --user-agent --cookie --max-time"
    " --form --proxy --cacert --cert --key --retry --connect-timeout --auth --unix-socket --url --resolve"
)
_CMDLET_OPTIONS = {"-method": "-X", "-uri": "--url", "-body": "-d", "-headers": "-H", "-contenttype": "-H"}
_DELETING_PATH = (
    r"(?i)[/.:]_?(?:batch|bulk|force|do)?[_-]?"
    r"(?:(?:delete|destroy|purge)(?:(?:[_-]|(?-i:[A-Z]))[\w-]{0,40})?"
    r"|(?:drop|wipe(?:out)?|clear|flush|erase|truncate|terminate|revoke)(?:[_-]?(?:by|all|cache|work)\w{0,40})?)"
    r"/?(?:\?|$)"
)
_DELETING_BODY = (
    r"(?i)\bmutation\b[^{]{0,300}\{\s*+(?:\w{1,60}\s*+:\s*+)?\w{0,60}(?:delete|destroy|purge)"
    r"|^(?:q=|query=)?\s*+(?:(?:drop|truncate)\s+(?:table|database|measurement)\s+\S|delete\s+from\s+\S+\s*$)"
    r"|<delete>|\b(?:action|_method)=delete|^\{\s*+.delete.:"
)
_HINTS = ("delete", "destroy", "purge", "drop", "wipe", "clear", "flush", "erase", "truncate", "termin", "revoke", " @")


class HttpCall:
    """As curl, wget, HTTPie and its like, or PowerShell's cmdlets would send it."""

    def __init__(self, use: Use) -> None:
        is_cmdlet = use.program in ("invoke-restmethod", "invoke-webrequest", "irm", "iwr")
        args = [_CMDLET_OPTIONS.get(arg.lower(), arg) for arg in use.args] if is_cmdlet else use.args
        arguments = Arguments(args, " ".join([*_BODIES, *_METHODS, _OTHER_VALUED]))
        self.method = (arguments.value(*_METHODS) or "").upper()
        self.bodies = [use.call.read(body[1:]) if body[:1] == "@" else body for body in arguments.values(*_BODIES)]
        self.by_socket = arguments.has("--unix-socket")
        words = [*arguments.values("--url"), *arguments.operands]
        if use.program not in ("curl", "awscurl", "wget") and words[1:] and words[0].isalpha():
            self.method, words, self.bodies = words[0].upper(), words[1:2], self.bodies + words[2:]
        if any(re.search(r"(?i)method-override: *delete", header) for header in arguments.values("-H", "--header")):
            self.method = "DELETE"
        # The other words are the values of options that are not listed here.
        self.urls = [word for word in words if "://" in word or word.startswith(("localhost", "127."))] or words or [""]


def deletes(use: Use, entry: PackEntry) -> Danger | None:
    """`names` are the ports of data stores and `says` their paths, which are nobody's own API even on this machine."""
    if not any(hint in " ".join(use.args).lower() for hint in _HINTS):
        return None
    from urllib.parse import unquote_plus

    request = HttpCall(use)
    sends = request.method == "POST" or bool(request.bodies)
    says_so = request.method in ("DELETE", "PURGE") or any(re.search(_DELETING_BODY, body) for body in request.bodies)
    for url in request.urls:
        query = unquote_plus(url.partition("?")[2])
        deletes = says_so or (sends and re.search(_DELETING_PATH, url)) or re.search(_DELETING_BODY, query)
        if deletes and (request.by_socket or not _is_own(use, url, entry)):
            return Danger(f"{request.method or 'a request to'} {url}")
    return None


def _is_own(use: Use, url: str, entry: PackEntry) -> bool:
    address = re.split(r"[/?#]", url.partition("://")[2] or url, maxsplit=1)[0].rpartition("@")[2].lower()
    host, colon, port = address.rpartition(":")
    if not colon or address.endswith("]"):
        host, port = address, ""
    if host in _ECHO_SERVICES:
        return True
    is_number = host.startswith("127.") and host.replace(".", "").isdecimal()
    is_loopback = host in _LOOPBACK or is_number or host.endswith((".localhost", ".test")) or url.startswith(":")
    is_store = port in entry.names or any(re.search(path, url) for path in entry.says)
    return is_loopback and not is_store and use.call.machine.kind != HOST
