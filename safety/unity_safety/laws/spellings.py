"""A program's arguments in one spelling, so that `-rf`, `-f -r` and `--force --recursive` are the same words.

The tables are by program, or for git by program and subcommand.
"""

import re
from collections.abc import Iterator

# What follows one of these is a message or a pattern, whatever it says.
TEXT_OPTIONS = {"--message", "--body", "--title", "--description", "--notes", "--note", "--comment", "--subject"}
TEXT_OPTIONS |= {"--reason", "--grep", "--regexp", "--search", "--query", "--jq"}
SHORT_TEXT_OPTIONS = {
    **dict.fromkeys(("git commit", "git merge", "git tag", "git stash", "git notes", "hg", "svn", "jj", "npm"), "m"),
    "git log": "SG",
    "gh": "btdSq",
    "glab": "mtd",
    "pytest": "k",
}
# Their first operand is a pattern, unless -e gives one.
SEARCHERS = ("grep", "egrep", "fgrep", "rg", "ag", "ack", "sed", "awk", "jq", "git grep")
# The rest of the word is the value of these, as in `-uno`.
SHORT_VALUED = {"git commit": "uSFCct", "git push": "o", "git switch": "cC", "git checkout": "bB", "kubectl": "nfol"}
# Here `-name` is one option, not four.
SINGLE_DASH = ("find", "terraform", "tofu", "go", "java", "gcc", "clang", "ffmpeg", "openssl", "xcodebuild")
_CMDLET = r"(get|set|new|add|remove|move|copy|rename|invoke|start|stop|clear|install)-[a-z]+"
SYNONYMS = {
    "git commit": {"-n": "--no-verify", "-a": "--all", "-m": "--message", "-s": "--signoff", "-S": "--gpg-sign"},
    "git rebase": {"-i": "--interactive"},
    "git clean": {"-f": "--force"},
    "git checkout": {"-f": "--force"},
    "git stash": {"-u": "--include-untracked", "-a": "--all"},
    "docker": {"--volumes": "-v", "--all": "-a"},
    "pip": {"-U": "--upgrade", "-e": "--editable"},
    "jest": {"-u": "--updateSnapshot"},
    "vitest": {"-u": "--update"},
    "git push": {"-f": "--force", "-d": "--delete", "-u": "--set-upstream"},
    "git add": {"-f": "--force", "-A": "--all", "-u": "--update"},
    "rm": {"-r": "--recursive", "-R": "--recursive", "-f": "--force"},
    "npm": {"i": "install", "add": "install", "-g": "--global"},
    "pnpm": {"i": "install", "-g": "--global"},
    "kubectl": {"-n": "--namespace", "-A": "--all-namespaces"},
}


class Word:
    """An operand, or an option with the value that is joined to it."""

    def __init__(self, text: str, value: str = "", *, is_option: bool = False) -> None:
        self.text = text
        self.value = value
        self.is_option = is_option


def wanted(words: list[str], program: str) -> set[str]:
    """For the words of a LAW. There `--name=value` asks for the two together."""
    return {f"{word.text}={word.value}" if word.value else word.text for word in _split(words, program, set())}


def given(args: list[str], program: str) -> set[str]:
    """For the arguments of a call, without its messages and patterns."""
    letters = "e" if program in SEARCHERS else SHORT_TEXT_OPTIONS.get(program, "")
    words = list(_split(args, program, TEXT_OPTIONS | {f"-{letter}" for letter in letters}))
    operands = [word for word in words if not word.is_option]
    if program in SEARCHERS and operands and not any(word.text in ("-e", "--regexp") for word in words):
        words.remove(operands[0])

    found = set()
    for word, following in zip(words, [*words[1:], Word("")], strict=False):
        found |= {word.text, word.value}
        if word.is_option:
            found.add(f"{word.text}={word.value or following.text}")
        elif program == "git push":
            found.add(word.text.removeprefix("+").rpartition(":")[2].removeprefix("refs/heads/"))
            found.add("--force" if word.text.startswith("+") else "")
    return found - {""}


def _split(args: list[str], program: str, text_options: set[str]) -> Iterator[Word]:
    ignores_case = re.fullmatch(_CMDLET, program)
    synonyms = SYNONYMS.get(program, {})
    valued = text_options | {f"-{letter}" for letter in SHORT_VALUED.get(program, "")}
    rest = iter(arg.lower() if ignores_case else arg for arg in args)
    for arg in rest:
        if arg == "--" and program.partition(" ")[0] in ("git", "rm"):
            yield from (Word(f"./{path}" if path.startswith("-") else path) for path in rest)
        elif not re.match(r"--?[A-Za-z]", arg):
            yield Word(synonyms.get(arg) or arg.rstrip("/").removeprefix("./") or arg)
        else:
            is_long = arg.startswith("--") or program in SINGLE_DASH or ignores_case
            for option in [_long(arg, program)] if is_long else _cluster(arg, valued):
                if option.text in text_options:
                    if not option.value:
                        next(rest, "")
                    option.value = ""
                option.text = synonyms.get(option.text, option.text)
                yield option


def _long(arg: str, program: str) -> Word:
    name, _, value = arg.partition("=")
    return Word("-" + name.lstrip("-") if program in SINGLE_DASH else name, value, is_option=True)


def _cluster(arg: str, valued: set[str]) -> Iterator[Word]:
    for position, letter in enumerate(arg[1:], 2):
        remainder = arg[position:]
        if f"-{letter}" in valued or not remainder[:1].isalpha():
            yield Word(f"-{letter}", remainder.removeprefix("="), is_option=True)
            return
        yield Word(f"-{letter}", is_option=True)
