"""The call is given input with which to answer its own question about overwriting a file that exists."""

from __future__ import annotations

from unity_hooks.guard.packs import inputs
from unity_hooks.guard.packs.use import Loss, Use

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.guard.packs.loading import Entry


def check(use: Use, entry: Entry) -> Loss | None:
    call = use.call
    for path in map(call.resolve, inputs.values(use.args, entry.file_options)):
        if call.input and call.machine.disk.is_real_file(path) and not use.scene.places.is_disposable(path):
            return Loss(path)
    return None
