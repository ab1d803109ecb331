"""A file in a programming language that a command runs."""

from functools import cached_property

from unity_core.system.startup import function_named

PYTHON, JAVASCRIPT, RUBY, PHP = "python", "javascript", "ruby", "php"
# Each gives the text with all that would not run blanked, so that every line keeps its number.
_LIVE_CODE = {PYTHON: "python.live", JAVASCRIPT: "braces.live", PHP: "braces.live", RUBY: "ruby.live"}


class Program:
    """`args` are the file's own."""

    def __init__(self, path: str, text: str, language: str, args: list[str], *, is_stored: bool) -> None:
        self.path = path
        self.text = text
        self.language = language
        self.args = args
        self.is_stored = is_stored  # It was there before the command.

    @cached_property
    def live(self) -> str:
        """What runs when the file does: no comment, and no function that only something else would call."""
        live: str = function_named(f"unity_shell.live_code.{_LIVE_CODE[self.language]}")(self)
        return live

    def is_given(self, word: str) -> bool:
        """Whether an argument is this option or subcommand, however it is spelled."""
        return _plain(word) in {_plain(arg.partition("=")[part]) for arg in self.args for part in (0, 2)} - {""}

    @property
    def only_rehearses(self) -> bool:
        """A file that does not know `--dry-run` or `--help` would ignore it, and run."""
        text = _plain(self.text) if self.args else ""
        if self.is_given("dry-run") and "dryrun" in text:
            return True
        parsers = ("help", "argparse", "click", "typer", "commander", "yargs", "optparse")
        return self.is_given("help") and any(word in text for word in parsers)


def _plain(word: str) -> str:
    return word.lower().replace("-", "").replace("_", "")


def blanked(text: str, spans: list[tuple[int, int]]) -> str:
    """With spaces for all but the line breaks in the spans, which may overlap."""
    pieces, at = [], 0
    for start, end in sorted(spans):
        if end > at:
            gone = text[max(start, at) : end]
            pieces += [text[at:start], "\n".join(" " * len(line) for line in gone.split("\n"))]
            at = end
    return "".join(pieces) + text[at:]
