"""The project's log of what the guard and the LAWs stopped."""

from typing import NamedTuple

from unity_core import journal
from unity_core.project import Project
from unity_core.secrets import Masker
from unity_core.wording import with_cut_note

FILE = "guard-log.jsonl"
LAW_PREFIX = "law:"
MAX_KEPT = 2_000
# Masking comes before the cut, and reads past it, so that no secret is cut into something that looks harmless.
MAX_MASKED = 32_000


class Stop(NamedTuple):
    """Entries of format 1 have no `target`, `session`, `id`, `tool`, `client` or `cut`."""

    verdict: str  # deny or ask.
    rule: str  # A rule of the guard, or LAW_PREFIX and a LAW's name.
    command: str  # For a file tool, the path.
    reason: str
    target: str = ""  # What the rule found at stake.
    cwd: str = ""
    session: str = ""
    tool: str = ""
    client: str = ""  # As `clients` names it.
    id: str = ""  # What `unity guard allow` takes. Only commands have one.
    cut: int = 0  # How many characters of the command were left off.
    time: str = ""  # UTC, in ISO 8601. `record` sets it.

    @property
    def shown_command(self) -> str:
        return with_cut_note(self.command, self.cut)


def path(project: Project) -> str:
    return project.state_path(FILE)


def record(project: Project, entry: Stop) -> None:
    """Add an entry, with its secrets masked. Raises OSError if the log cannot be written."""
    masker = Masker(project)
    command = masker.mask(entry.command[:MAX_MASKED])
    cut = len(command[MAX_KEPT:]) + len(entry.command[MAX_MASKED:])
    reason = masker.mask(entry.reason[:MAX_MASKED])[:MAX_KEPT]
    fields = entry._replace(
        command=command[:MAX_KEPT], reason=reason, target=masker.mask(entry.target), cut=cut
    )._asdict()
    del fields["time"]
    journal.log(path(project), fields)


def read(project: Project, limit: int | None = None) -> list[Stop]:
    """The latest entries, oldest first. Format 1 stored secrets as they were typed, so they are masked here too."""
    stored = journal.read_log(path(project))
    masker = Masker(project)
    entries = []
    for fields in stored[-limit:] if limit else stored:
        texts = {name: str(fields.get(name) or "") for name in Stop._fields if name != "cut"}
        texts["command"], texts["reason"] = masker.mask(texts["command"]), masker.mask(texts["reason"])
        cut = fields.get("cut")
        entries.append(Stop(**texts, cut=cut if isinstance(cut, int) else 0))
    return entries
