"""The call is given a private key or a credential file to print or to send away."""

from __future__ import annotations

from unity_hooks.guard.packs import inputs
from unity_hooks.guard.packs.use import Loss, Use
from unity_hooks.guard.rules.credentials import is_secret

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.guard.packs.loading import Entry


def check(use: Use, entry: Entry) -> Loss | None:
    names = [value.rpartition("@")[2] for value in inputs.values(use.args, entry.file_options)]
    paths = [use.call.resolve(name) for name in names]
    if "-" in names:
        paths += [file.path for file in inputs.piped_files(use)]
    return next((Loss(path) for path in paths if is_secret(path, use.call)), None)
