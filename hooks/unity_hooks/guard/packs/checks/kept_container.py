"""The call names a container that is not plainly a throwaway. The entry's `names` are the words that mark one."""

from __future__ import annotations

from functools import lru_cache

from unity_hooks.guard.packs import inputs
from unity_hooks.guard.packs.use import Loss, Use
from unity_hooks.guard.packs.words import parts_of
from unity_hooks.shell.marks import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.guard.packs.loading import Entry
    from unity_hooks.shell.trace import Trace


def check(use: Use, entry: Entry) -> Loss | None:
    if use.call.script:  # A project's script tidies up after itself.
        return None
    started = _started(use.scene.trace)
    start = next((at for at, arg in enumerate(use.args, 1) if arg in ("rm", "remove")), 0)
    named = [arg for arg in use.args[start:] if is_known(arg) and not arg.startswith("-") and arg not in started]
    return Loss() if any(parts_of(name).isdisjoint(entry.names) for name in named) else None


@lru_cache(maxsize=1)
def _started(trace: Trace) -> set[str]:
    return {name for call in trace.calls for name in inputs.values(call.args, ["--name"])}
