"""What a team's own LAW can say."""

import re

MAX_BYTES = 64 * 1024
ENDINGS = (".yml", ".yaml", ".yml.txt")  # Notepad adds the last.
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
    """What breaks an own LAW."""

    def __init__(
        self, file: str, edits: list[Pattern], adds: list[Pattern], runs: list[Command], check: str, instead: str
    ) -> None:
        self.file = file  # From the project's root.
        self.edits = edits
        self.adds = adds
        self.runs = runs
        self.check = check
        self.instead = instead

    @property
    def checks_anything(self) -> bool:
        return bool(self.edits or self.adds or self.runs or self.check)

    @property
    def checks_every_call(self) -> bool:
        return bool(self.check) and not (self.edits or self.adds or self.runs)

    def may_run(self, lowered: str) -> bool:
        """For the words of all the programs that a command runs."""
        return self.checks_every_call or any(all(map(lowered.__contains__, command.hints)) for command in self.runs)


def names_a_check(source: str) -> bool:
    """A new LAW loosens nothing, unless its `check` has the hooks run a program that nobody approved."""
    return re.search(r"""(?i)\bcheck['"]?\s*:""", source) is not None
