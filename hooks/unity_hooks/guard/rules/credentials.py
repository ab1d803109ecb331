"""Printing a private key or a cloud's credential file puts it in the transcript, and sends it to the API."""

from __future__ import annotations

import os

from unity_core.files import read_text
from unity_hooks.guard.finding import Finding
from unity_hooks.shell import paths
from unity_hooks.shell.arguments import Arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from unity_hooks.guard.scene import Scene
    from unity_hooks.shell.call import Call


# Below a home folder, in lower case.
_CREDENTIALS = (
    "/.aws/credentials", "/.aws/sso/cache/", "/.aws/cli/cache/", "/gcloud/credentials.db", "/gcloud/access_tokens.db",
    "/gcloud/application_default_credentials.json", "/gcloud/legacy_credentials/", "/.azure/accesstokens.json",
    "/.azure/msal_token_cache", "/.azure/service_principal_entries", "/.kube/config", "/.docker/config.json",
    "/.config/gh/hosts.yml", "/.git-credentials", "/.netrc", "/.pgpass", "/.pypirc", "/.vault-token", "/.s3cfg",
    "/.terraform.d/credentials.tfrc.json", "/.config/rclone/rclone.conf", "/.config/doctl/config.yaml",
    "/.cargo/credentials", "/.gem/credentials", "/.claude/.credentials.json", "/.gnupg/private-keys-v1.d/",
    "/.gnupg/secring.gpg", "/sops/age/keys.txt", "/etc/shadow", "/etc/gshadow",
)  # fmt: skip
_KEY_NAMES = ("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "ssh_host_")
_KEY_ENDINGS = (".pem", ".key", ".p8", ".ppk", ".asc")
_ACCOUNT_WORDS = ("service", "credential", "key", "adminsdk")
_PUBLIC_ENDINGS = (".pub", ".example", ".sample", ".template", ".md")
_FIXTURES = {"test", "tests", "testdata", "fixtures", "__fixtures__", "spec", "node_modules", "site-packages"}
_HEADINGS = ("[", "[.*\\]")
_SETTINGS = ("profile", "region", "current-context", "server", "name", "namespace", "cluster", "registry")
START_OF_FILE = 8_192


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
    place = path.lower()
    name = paths.name_of(place)
    if name.endswith(_PUBLIC_ENDINGS):
        return False
    if any(known in place for known in _CREDENTIALS):
        return True
    if name in (".aws", ".ssh", ".gnupg") and call.name in ("grep", "egrep", "rg"):
        return any(word in " ".join(call.args[:-1]).lower() for word in ("key", "secret", "token", "begin"))
    if name == ".npmrc":
        text = "" if call.remote or not os.path.isfile(path) else read_text(path, START_OF_FILE)
        return text.count("_authToken=") > text.count("_authToken=$")
    in_ssh_folder = "/.ssh/" in place or place.startswith("/etc/ssh/")
    if in_ssh_folder and name.startswith(("id_", *_KEY_NAMES)):
        return True
    is_account = name.endswith(".json") and any(word in name for word in _ACCOUNT_WORDS)
    if not (in_ssh_folder or is_account or name.endswith(_KEY_ENDINGS) or name.startswith(_KEY_NAMES)):
        return False
    if not _FIXTURES.isdisjoint(place.split("/")[-4:]):
        return False
    # A certificate has the same ending as its key, so the text decides where there is any.
    if text := read_text(path, START_OF_FILE) if not call.remote and os.path.isfile(path) else "":
        return "PRIVATE KEY" in text or text.startswith("PuTTY-User-Key-File")
    return name.startswith(_KEY_NAMES) or name.endswith((".key", ".ppk", "key.pem", "private.pem"))
