"""How restoring an entry would change a file, as the lines of a diff."""

import difflib
import os
from collections.abc import Iterator

from unity_core.wording import printable
from unity_safety.undo.checkpoints.entries import ABSENT, FOLDER, LINK, REF, Entry

# difflib's time can grow with the square of the number of lines.
MAX_BYTES = 256 * 1024


def differences(entry: Entry, name: str, source: str | None) -> Iterator[str]:
    if entry.kind in (REF, FOLDER) or (entry.kind == ABSENT and os.path.isdir(entry.path)):
        return
    now = _lines(entry.path)
    then = [f"link to {entry.content}"] if entry.kind == LINK else _lines(source or "")
    if now is None or then is None:
        yield f"{name} is binary or large: {entry.size:,} bytes come back."
        return
    for line in difflib.unified_diff(now, then, f"{name} (now)", f"{name} (restored)", lineterm=""):
        yield printable(line.removesuffix("\r").expandtabs(4))


def _lines(path: str) -> list[str] | None:
    """None if it is not fit to show."""
    if os.path.islink(path):
        return [f"link to {os.readlink(path)}"]
    if not os.path.isfile(path):
        return []
    with open(path, "rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES or b"\0" in data:
        return None
    return data.decode(errors="replace").removesuffix("\n").split("\n") if data else []
