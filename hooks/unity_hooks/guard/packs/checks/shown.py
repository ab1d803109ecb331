"""What the call prints reaches the model."""

from __future__ import annotations

from unity_hooks.guard.packs.use import Loss, Use
from unity_hooks.shell.process import Process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.guard.packs.loading import Entry


def check(use: Use, entry: Entry) -> Loss | None:
    return Loss() if isinstance(use.call, Process) and use.call.output.reaches_model(complete=False) else None
