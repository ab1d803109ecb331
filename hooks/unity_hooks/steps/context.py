"""Fitting text under the client's cap: the least important part gives way, and a file keeps the whole."""

from unity_core import files
from unity_hooks.event import CONTEXT_CAP, Event, Reply, length

GAP = " [...] "


class Section:
    """A higher `rank` is cut sooner. None goes below its `floor` until all the others are down to theirs."""

    def __init__(self, title: str, body: str, *, rank: int = 0, floor: int = 1500) -> None:
        self.title = title
        self.body = body
        self.rank = rank
        self.floor = floor


def fit_reply(event: Event, reply: Reply) -> None:
    """For a hook whose steps said too much between them. The later ones give way."""
    reply.context = [fit(event, [Section("", text, rank=rank) for rank, text in enumerate(reply.context)])]


def render(sections: list[Section]) -> str:
    return "\n\n".join(f"## {part.title}\n{part.body}" if part.title else part.body for part in sections if part.body)


def fit(event: Event, sections: list[Section], room: int = CONTEXT_CAP) -> str:
    whole = render(sections)
    if length(whole) <= room:
        return whole
    path = event.session.path(f"{event.name or 'hook'}-context.md")
    try:
        files.write_atomic(path, whole, mode=0o600)
        footer = f"\n\nText was cut to fit at each{GAP}mark. The whole of it is in {path}"
    except OSError:
        footer = f"\n\nText was cut to fit at each{GAP}mark, and could not be saved."
    room -= length(footer)
    excess = length(whole) - room
    least_important_first = sorted(sections, key=lambda section: -section.rank)
    for spare_floors in (True, False):
        for section in least_important_first:
            size = length(section.body)
            section.body = shorten(section.body, max(size - excess, section.floor if spare_floors else len(GAP)))
            excess -= size - length(section.body)
    return shorten(render(sections), room) + footer


def shorten(text: str, limit: int) -> str:
    """Cut from the middle: a request often ends in its point, and a list in its newest item."""
    if length(text) <= limit:
        return text
    units = text.encode("utf-16-le", "replace")
    tail = (limit - len(GAP)) // 3
    head = limit - len(GAP) - tail
    return GAP.join(part.decode("utf-16-le", "ignore") for part in (units[: 2 * head], units[len(units) - 2 * tail :]))
