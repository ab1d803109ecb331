"""What a team's own LAW can say."""

import re

MAX_BYTES = 64 * 1024
ENDINGS = (".yml", ".yaml", ".yml.txt")  # Notepad adds the last.
CREATE, CHANGE, DELETE = "create", "change", "delete"
INTERPRETERS = ("bash", "sh", "zsh", "python", "node", "ruby", "perl", "php", "pwsh")


class Pattern:
    """A regular expression. Every match holds one of `hints`, in lower case, so most texts need no compiling."""

    def __init__(self, regex: str, hints: list[str], excludes: bool = False) -> None:
        self.regex = regex
        self.hints = hints
        self.excludes = excludes  # A path pattern that starts with `!`.

    def may_match(self, lowered: str) -> bool:
        return any(map(lowered.__contains__, self.hints))


class Command:
    """A program and its words. Every call that matches holds all of `hints`, in lower case."""

    def __init__(self, words: list[str], hints: list[str], variables: dict[str, str], excludes: bool) -> None:
        self.words = words
        self.hints = hints
        self.variables = variables  # Those that must be set for it, as in `HUSKY=0 git commit`.
        self.excludes = excludes  # It starts with `!`.


class Terms:
    """What breaks an own LAW. Each attribute is the field of that name."""

    def __init__(self, file: str) -> None:
        self.file = file  # From the project's root.
        self.edits: list[Pattern] = []
        self.only: list[str] = []
        self.adds: list[Pattern] = []
        self.removes: list[Pattern] = []
        self.runs: list[Command] = []
        self.commits: list[Pattern] = []
        self.message: list[Pattern] = []
        self.tools: list[str] = []
        self.branches: list[str] = []
        self.check = ""
        self.instead = ""

    @property
    def is_about_text(self) -> bool:
        return bool(self.adds or self.removes)

    @property
    def is_about_files(self) -> bool:
        return bool(self.edits or self.adds or self.removes)

    @property
    def is_about_commits(self) -> bool:
        return bool(self.commits or self.message)

    @property
    def has_patterns(self) -> bool:
        return self.is_about_files or self.is_about_commits or bool(self.runs or self.tools)

    @property
    def checks_anything(self) -> bool:
        return self.has_patterns or bool(self.check)

    @property
    def checks_every_call(self) -> bool:
        return bool(self.check) and not self.has_patterns

    def may_run(self, lowered: str) -> bool:
        """For the words of all the programs that a command runs."""
        return self.checks_every_call or any(all(map(lowered.__contains__, command.hints)) for command in self.runs)

    def forbids_tool(self, tool: str) -> bool:
        """As in the client's permission rules, `mcp__SERVER` stands for all of that server's tools."""
        return bool(self.tools) and _is_listed({tool, "__".join(tool.split("__")[:2])}, self.tools)

    def holds_on(self, branch: str | None) -> bool:
        return not self.branches or (branch is not None and _is_listed({branch}, self.branches))


def _is_listed(names: set[str], patterns: list[str]) -> bool:
    """The last pattern that matches decides. One that starts with `!` leaves out, and if it is first, from all."""
    from fnmatch import fnmatchcase

    for pattern in reversed(patterns):
        if any(fnmatchcase(name.lower(), pattern.lower().removeprefix("!")) for name in names):
            return not pattern.startswith("!")
    return patterns[0].startswith("!")


def names_a_check(source: str) -> bool:
    """A new LAW loosens nothing, unless its `check` has the hooks run a program that nobody approved."""
    return re.search(r"""(?i)\bcheck['"]?\s*:""", source) is not None


def is_law_file(name: str) -> bool:
    return name.lower().endswith(ENDINGS) and not name.startswith(".")
