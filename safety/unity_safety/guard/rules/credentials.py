"""Printing a private key or a cloud's credential file puts it in the transcript, and sends it to the API."""

from collections.abc import Iterator

from unity_core import file_kinds
from unity_safety.guard.finding import Finding
from unity_safety.guard.scene import Scene
from unity_shell import paths
from unity_shell.arguments import Arguments
from unity_shell.call import Call

_MAY_BE_KEY = (file_kinds.KEY, file_kinds.KEY_OR_CERTIFICATE, file_kinds.SOMETIMES_SECRET)
_FIXTURES = {"test", "tests", "testdata", "fixtures", "__fixtures__", "spec", "node_modules", "site-packages"}
_HEADINGS = ("[", "[.*\\]")
_SETTINGS = ("profile", "region", "current-context", "server", "name", "namespace", "cluster", "registry")


def check(scene: Scene) -> Iterator[Finding]:
    for read in scene.trace.reads:
        call = read.call
        if is_secret(read.path, call) and read.shown and not (_seeks_a_setting(call) or scene.allows(call)):
            yield Finding("credentials", read.path, call, instead="Give its path to the program that needs it.")


def _seeks_a_setting(call: Call) -> bool:
    """As in `grep current-context ~/.kube/config`, or a search for the names of profiles."""
    if call.name not in ("grep", "egrep", "rg"):
        return False
    arguments = Arguments(call.args, "-A -B -C -m")
    sought = arguments.operand(0).strip("^\\:").lower()
    return not arguments.has("-A", "-B", "-C", "-v") and sought in _HEADINGS + _SETTINGS


def is_secret(path: str, call: Call) -> bool:
    place, kind = path.lower(), file_kinds.of_file(path)
    name = paths.name_of(place)
    if kind == file_kinds.PUBLIC or name.endswith(".md"):
        return False
    if kind == file_kinds.LOGIN:
        return True
    if name in (".aws", ".ssh", ".gnupg") and call.name in ("grep", "egrep", "rg"):
        return any(word in " ".join(call.args[:-1]).lower() for word in ("key", "secret", "token", "begin"))
    in_ssh_folder = "/.ssh/" in place or place.startswith("/etc/ssh/")
    if in_ssh_folder and name.startswith(("id_", "ssh_host_")):
        return True
    is_fixture = name != ".npmrc" and not _FIXTURES.isdisjoint(place.split("/")[-4:])
    if is_fixture or not (in_ssh_folder or kind in _MAY_BE_KEY):
        return False
    text = "" if call.remote else file_kinds.start_of(path)
    return file_kinds.shows_secret(text) if text else _is_named_as_key(name, kind)


def _is_named_as_key(name: str, kind: str) -> bool:
    """For a file that cannot be read from here. A certificate has the same ending as its key."""
    if name.endswith(".pem") and not name.startswith("id_"):
        return name.endswith(("key.pem", "private.pem"))
    return kind in (file_kinds.KEY, file_kinds.KEY_OR_CERTIFICATE)
