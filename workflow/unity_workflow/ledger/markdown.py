"""Finding the tasks in Markdown as people type it, without disturbing a byte."""

from __future__ import annotations

import io
import re

from unity_workflow.ledger import FINALIZED

BOM = "\ufeff"
PENDING, IN_PROGRESS, DONE = "pending", "in_progress", "done"
MARKS = {PENDING: " ", IN_PROGRESS: "~", DONE: "x"}
TICKS = "\N{CHECK MARK}\N{HEAVY CHECK MARK}\N{WHITE HEAVY CHECK MARK}"
# A cross means failed to some and dropped to others. Neither is done, and neither is to be taken up unasked.
CROSSES = frozenset("\N{BALLOT X}\N{HEAVY BALLOT X}\N{CROSS MARK}")
_STATUSES = {
    **dict.fromkeys(["", "!", *CROSSES], PENDING),
    **dict.fromkeys("~/", IN_PROGRESS),
    **dict.fromkeys(f"xX{TICKS}", DONE),
}
_AROUND_A_MARK = " \t\N{NO-BREAK SPACE}\N{VARIATION SELECTOR-16}"

_USUAL_OPENINGS = {f"{bullet} [{mark}] ": mark.strip() for bullet in "-*" for mark in MARKS.values()}
# Most files need few of the following, so they are compiled on first use.
# A box followed by "(" or "[" is a link, as in "[x](url)".
_BOX = r"(?:[-*+]\s*|#{1,6}\s*(?:\d[\d.]*\)?\s*)?|\d[\d.]*\)?\s*)\[([^\]]{0,4})\](?![(\[])"
_FENCE = r"(?:[-*+]\s+|\d+[.)]\s+)?(`{3,}+(?!.*`)|~{3,})"
_FIELD = r"(?i)(?:[-*+]\s+)?[*_]*(parent|blocked|id(?=: t[0-9a-f]{6}$))[*_]*\s*(?::[*_]*|$)(.*)"
# The original template's: **Parent minor task (from `docs/TODO.md`, verbatim):**, with the text quoted below.
_PARENT_NOTE = r"(?i)(?:[-*+]\s+)?[*_]*parent [a-z ]{0,30}(?:task|milestone)(?: \([^)]{0,200}\))?[*_]*:[*_]*(.*)"
_STRAY_BOX = r"(?:\|(?:[^|]*\|)*?\s*|(?:[-*+]|#{1,6})\s+[*_`]+|)\[[ ~/!xX\u2713\u2717]\](?![(\[:])"
_STATUS_EMOJI = (
    "[\u2610-\u2612\u2705\u2713\u2714\u2717\u2718\u274c\u274e\u23f3\u231b\u25a1\u25a2\u25fb-\u25fe\u2b1b\u2b1c\u2b55"
    "\u26aa\u26ab\U0001f504\U0001f51c\U0001f532-\U0001f535\U0001f6a7\U0001f7e0-\U0001f7eb]"
    "|:(?:white_check_mark|heavy_check_mark|ballot_box_with_check|x|white_large_square|black_square_button|construction):"
)
_EMOJI_TASK = rf"(?:(?:[-*+] |\d+[.)] |\|).*?)?(?:{_STATUS_EMOJI})"
# A line that starts like this is no more of the sentence above: a block of its own, a box, or a "Label:".
_OWN_BLOCK = (
    r"(?:[-*+]|\d+[.)]|#{1,6})(?:\s|$)|[>|]|```|~~~|<!--|[-=*_<]{3}|\[.?\]"
    r"|[*_]*[A-Z]\w*(?: \w+)?[*_]*:[*_]*(?:\s|$)|\*\*[^*]+(?::\*\*|\*\*:)"
)
# What `unity tasks archive` writes above each entry of FINALIZED.md.
ENTRY = r"## (\d{4}-\d\d-\d\d) \((major|minor|decomposed)\)"
ENTRY_IDS = r"<!-- ids: ([t0-9a-f ]+); from (\w+) -->"


class Task:
    """One box. `start` and `end` span its lines: its own, its notes, and the tasks nested in it."""

    # Most tasks keep these, and a large ledger is read faster for not setting them.
    id = ""
    pinned_id = ""  # From an `id:` note, or from its entry in the archive.
    blocked = ""  # The reason.
    blocked_lines: tuple[int, ...] = ()
    parent: Task | None = None
    parent_link = ""  # From a `parent:` note.
    parent_quote = ""  # From the original template's note.
    container: Task | None = None
    finalized_on = ""
    wrapped: tuple[str, ...] = ()  # The further lines of its text.
    unread_line = 0  # The first box in it whose mark means nothing to Unity.

    def __init__(
        self, tier: str, text: str, mark: str, start: int, section: str = "", indent: int = 0, level: int = 0
    ) -> None:
        self.tier = tier
        self.text = text
        self.first_line = text  # Of the text. Its id comes from this.
        self.status = _STATUSES[mark]
        self.open = self.status != DONE
        self.notes: list[str] = []
        self.children: list[Task] = []
        self.section = section  # The heading above it.
        self.start = start
        self.end = start + 1
        self.indent = indent
        self.level = level  # Of its heading; 0 for a list item.
        if mark in CROSSES:
            self.blocked = f"marked [{mark}]"

    def set_status(self, status: str) -> None:
        self.status, self.open = status, status != DONE

    @property
    def is_milestone(self) -> bool:
        return self.tier == "major" and not self.container

    @property
    def lines_below(self) -> list[str]:
        """All that it says after its first line."""
        return [*self.wrapped, *self.notes]

    @property
    def has_unitys_note(self) -> bool:
        return bool(self.pinned_id) or " (id t" in self.parent_link

    def as_dict(self) -> dict[str, object]:
        return {
            "id": self.id,
            "tier": self.tier,
            "text": self.text,
            "status": self.status,
            "blocked": self.blocked or None,
            "parent": self.parent.id if self.parent else None,
            "notes": self.notes,
        }


class Heading:
    """One that is neither a task nor inside one."""

    def __init__(self, line: int, level: int, text: str) -> None:
        self.line = line
        self.level = level
        self.text = text


class Document:
    """A file's lines, each with its own ending, and the tasks among them."""

    def __init__(self, text: str, tier: str) -> None:
        self.text = text
        self.lines = split_lines(text)
        self.tier = tier
        self.tasks: list[Task] = []
        self.headings: list[Heading] = []
        self.fenced_lines: set[int] = set()  # Those of a code fence or comment, after its first.
        self.unclosed_line = 0  # Where a code fence or comment opens and never closes.
        self.conflict_line = 0  # Where git marked a merge conflict.
        self.skipped_lines: list[int] = []  # They look like tasks, and are not read as such.
        self._around: list[Task] = []
        self.section = ""  # The last heading so far.
        self._closer = ""
        self._awaits_quote: Task | None = None
        self._entry_date, self._entry_tier = "", tier
        self._entry_ids: list[str] = []
        self._read(self.lines if text.isascii() else split_lines(readable(text).replace(f"\n{BOM}", "\n").lstrip(BOM)))

    def _read(self, lines: list[str]) -> None:
        """This loop is most of a command's time on a large ledger, so the commonest lines make no further call."""
        around, may_wrap = self._around, -1
        for number, line in enumerate(lines):
            if not (content := line.strip()):
                if self._closer:
                    self.fenced_lines.add(number)
                continue
            if self._closer:
                self._read_fenced(number, content)
                continue
            if number == may_wrap and content[:2] not in ("- ", "* ", "> ") and self._read_wrapped(number, lines):
                may_wrap += 1
                continue

            first = content[0]
            indent = 0 if line[0] == first else len(line[: line.index(first)].expandtabs(4))
            while around and indent <= around[-1].indent and not around[-1].level:
                left = around.pop()
                if around:
                    around[-1].end = left.end
            level = self._enter_heading(number, content) if first == "#" else 0

            if content[:6] in _USUAL_OPENINGS:
                mark, text = _USUAL_OPENINGS[content[:6]], content[6:].lstrip()
            else:
                mark, text = _box_and_text(content)
                if not text or mark not in _STATUSES:
                    self._read_other(number, line, content, mark if text else "")
                    continue
            task = Task(self._entry_tier, text, mark, number, self.section, indent, level)
            if around:
                task.container = around[-1]
            if self._entry_date:
                task.finalized_on = self._entry_date
                task.pinned_id = self._entry_ids.pop() if self._entry_ids else ""
            self.tasks.append(task)
            around.append(task)
            may_wrap = -1 if level else number + 1
        self._leave(0)

    def _read_wrapped(self, number: int, lines: list[str]) -> bool:
        """Whether the line goes on with the text of the task above it."""
        task, line, above = self._around[-1], lines[number], lines[number - 1].rstrip()
        content = line.strip()
        is_indented = len(line[: line.index(content[0])].expandtabs(4)) > task.indent
        # Prose also stands right below a list, so with no indentation only the middle of a sentence counts.
        if not is_indented and (not content[0].islower() or above.endswith((".", "!", "?", ":"))):
            return False
        is_own_block = _box_and_text(content)[1] or re.match(_OWN_BLOCK, content) or re.match(_EMOJI_TASK, content)
        if is_own_block or re.match(_FIELD, content) or re.match(_PARENT_NOTE, content):
            return False
        task.wrapped += (content,)
        task.text += f" {content}"
        task.end = number + 1
        return True

    def _read_fenced(self, number: int, content: str) -> None:
        self.fenced_lines.add(number)
        if self._closer == "-->":
            closes = "-->" in content
        else:
            closes = content.startswith(self._closer) and not content.strip(self._closer[0])
        if closes:
            self._closer, self.unclosed_line = "", 0
        self._note(number, content)

    def _enter_heading(self, number: int, content: str) -> int:
        """Its level; 0 if the line is no heading."""
        in_list_item = self._around and not self._around[-1].level
        title = content.lstrip("#")
        level = len(content) - len(title)
        if in_list_item or level > 6 or title[:1].strip() not in ("", "["):
            return 0
        depth = sum(task.level < level for task in self._around)
        if self.tier == FINALIZED and (entry := re.fullmatch(ENTRY, content)):
            depth, self._entry_date, self._entry_tier, self._entry_ids = 0, entry[1], entry[2], []
        self._leave(depth)
        if not _box_and_text(content)[1]:
            self.section = content
            if not self._around:
                self.headings.append(Heading(number, level, content))
        return level

    def _read_other(self, number: int, line: str, content: str, mark: str) -> None:
        task = self._around[-1] if self._around else None
        if self._awaits_quote is task and task and content[0] == ">":
            task.parent_quote = content[1:].strip()
        self._awaits_quote = None

        if len(mark) == 1 and not mark.isalnum():  # "[1]" and "[P]" are labels.
            self.skipped_lines.append(number + 1)
            if task and not task.unread_line:
                task.unread_line = number + 1
        elif line.startswith("<<<<<<< "):
            self.conflict_line = self.conflict_line or number + 1
        elif ("```" in content or "~~~" in content) and (fence := re.match(_FENCE, content)):
            self._closer, self.unclosed_line = fence[1], number + 1
        elif content.startswith("<!--"):
            if "-->" not in content:
                self._closer, self.unclosed_line = "-->", number + 1
            elif self._entry_date and (ids := re.fullmatch(ENTRY_IDS, content)):
                self._entry_ids = ids[1].split()[::-1]
        elif task and self._read_field(task, number, content):
            return
        elif _looks_like_task(content):
            self.skipped_lines.append(number + 1)
        self._note(number, content)

    def _read_field(self, task: Task, number: int, content: str) -> bool:
        """Whether the line is a field, and so no note."""
        opening = content.lstrip("-*+_ \t")[:7].lower()
        if not opening.startswith(("parent", "blocked", "id:")):
            return False
        if not (field := re.match(_FIELD, content)):
            if note := re.match(_PARENT_NOTE, content):
                task.parent_quote = note[1].strip()
                self._awaits_quote = None if task.parent_quote else task
            return False
        name, value = field[1].lower(), field[2].strip()
        task.end = number + 1
        if name == "parent":
            task.parent_link = value
            self._awaits_quote = None if value else task
        elif name == "id":
            task.pinned_id = value.lower()
        else:
            task.blocked = value or "no reason given"
            task.blocked_lines += (number,)
        return True

    def _leave(self, depth: int) -> None:
        while len(self._around) > depth:
            task = self._around.pop()
            if task.container:
                task.container.end = task.end

    def _note(self, number: int, content: str) -> None:
        if self._around:
            self._around[-1].end = number + 1
            self._around[-1].notes.append(content[2:] if content[:2] in ("- ", "* ", "> ", ">") else content)


def _may_hold_box(content: str) -> bool:
    return "[" in content and not content[0].isalpha()


def _looks_like_task(content: str) -> bool:
    if _may_hold_box(content) and re.match(_STRAY_BOX, content):
        return True
    may_hold_emoji = not content.isascii() or content.count(":") > 1
    return may_hold_emoji and bool(re.match(_EMOJI_TASK, content))


def _box_and_text(content: str) -> tuple[str, str]:
    box = re.match(_BOX, content) if _may_hold_box(content) else None
    return (box[1].strip(_AROUND_A_MARK), content[box.end() :].lstrip()) if box else ("", "")


def split_lines(text: str) -> list[str]:
    """With their endings. Unlike `str.splitlines`, only at CR and LF."""
    return io.StringIO(text, newline="").readlines()


def newline_of(text: str) -> str:
    """What its first line ends in."""
    first = io.StringIO(text[:4096], newline="").readline()
    return first[len(first.rstrip("\r\n")) :] or "\n"


def with_mark(line: str, status: str) -> str:
    """A task's line with another status."""
    start = line.index("[") + 1
    return line[:start] + MARKS[status] + line[line.index("]", start) :]


def readable(text: str) -> str:
    """With "?" for each byte that was not UTF-8."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def folded(text: str) -> str:
    return " ".join(text.casefold().split())
