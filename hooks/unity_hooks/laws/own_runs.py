"""`runs` of an own LAW: whether a program is given some words, in any order and any common spelling."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

from unity_hooks.shell.call import program_name
from unity_hooks.shell.marks import readable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_core.laws.own import Terms
    from unity_hooks.shell.call import Call

# What follows one of these is a message or a pattern, whatever it says.
TEXT_OPTIONS = {"--message", "--body", "--title", "--description", "--notes", "--note", "--grep", "--regexp"}
SHORT_TEXT_OPTIONS = {
    "git": "mSG",
    "hg": "m",
    "svn": "m",
    "jj": "m",
    "gh": "btd",
    "glab": "mtd",
    "npm": "m",
    "pytest": "k",
}
# Their first operand is a pattern, unless -e gives one.
SEARCHERS = ("grep", "egrep", "fgrep", "rg", "ag", "ack", "sed", "awk", "jq")
# Here `-name` is one option, not four.
SINGLE_DASH = ("find", "terraform", "tofu", "go", "java", "gcc", "clang", "ffmpeg", "openssl", "xcodebuild")
INTERPRETERS = ("bash", "sh", "zsh", "python", "node", "ruby", "perl", "php", "pwsh")
# By program, or by git's subcommand: the other spellings of a word.
SYNONYMS = {
    "git commit": {"-n": "--no-verify", "-a": "--all", "-m": "--message", "-s": "--signoff"},
    "git push": {"-f": "--force", "-d": "--delete", "-u": "--set-upstream"},
    "git add": {"-f": "--force", "-A": "--all"},
    "rm": {"-r": "--recursive", "-R": "--recursive", "-f": "--force"},
    "npm": {"i": "install", "add": "install", "-g": "--global"},
    "pnpm": {"i": "install", "-g": "--global"},
    "kubectl": {"-n": "--namespace"},
}
GIT_VALUED = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")


def breaches(programs: list[Call], terms: Terms) -> list[str]:
    found = []
    for call in programs:
        if any(_matches(call, words) for words in terms.runs) and not _is_sanctioned(call, terms.instead):
            where = f", in {call.script}" if call.script else ""
            found.append(f"It would run `{readable(' '.join(call.argv))[:200]}`{where}.")
    return found


def _matches(call: Call, words: list[str]) -> bool:
    program, args = program_name(words[0].replace("\\", "/")), call.args
    if not _is_named(call.name, program):
        # As in `python -m pip` and `bash scripts/deploy.sh`.
        args = args[1:] if args[:1] == ["-m"] else args
        if _unversioned(call.name) not in INTERPRETERS or not args or not _is_named(program_name(args[0]), program):
            return False
        args = args[1:]

    context = program
    if program == "git":
        subcommand = _git_subcommand(args)
        # `git stash push` is no `git push`.
        if subcommand not in words and any(not word.startswith("-") for word in words[1:]):
            return False
        context = f"git {subcommand}"
    wanted = _spelled_out(words[1:], program, context, keep_texts=True)
    given = _spelled_out(args, program, context, keep_texts=False)
    if context == "git push":
        given |= {part for word in given for part in _refspec_parts(word)}
    return all(word in given or ("*" in word and any(fnmatchcase(arg, word) for arg in given)) for word in wanted)


def _is_named(name: str, program: str) -> bool:
    return program in (name, _unversioned(name)) or ("*" in program and fnmatchcase(name, program))


def _unversioned(name: str) -> str:
    return name.rstrip("0123456789.")


def _git_subcommand(args: list[str]) -> str:
    for previous, word in zip(["", *args], args, strict=False):
        if not word.startswith("-") and previous not in GIT_VALUED:
            return word
    return ""


def _refspec_parts(word: str) -> list[str]:
    target = word.removeprefix("+").rpartition(":")[2].removeprefix("refs/heads/")
    return [target, "--force"] if word.startswith("+") else [target]


def _spelled_out(args: list[str], program: str, context: str, keep_texts: bool) -> set[str]:
    """Each option and operand as a word of its own, so that `-rf`, `-f -r` and `--force --recursive` are the same."""
    is_cmdlet = re.fullmatch(r"(get|set|new|remove|move|copy|invoke|start|stop|clear)-[a-z]+", program)
    searches = program in SEARCHERS or context == "git grep"
    letters = "e" if searches else SHORT_TEXT_OPTIONS.get(program, "")
    text_options = set() if keep_texts else TEXT_OPTIONS | {f"-{letter}" for letter in letters}
    awaits_pattern = searches and not keep_texts and not {"-e", "--regexp"} & set(args)

    words: list[str] = []
    rest = iter(args)
    for arg in rest:
        option, equals, value = arg.partition("=")
        if not arg.startswith("-"):
            if awaits_pattern and arg != "grep":
                awaits_pattern = False
            else:
                words.append(arg.removeprefix("./").rstrip("/") or arg)
        elif arg.startswith("--") or program in SINGLE_DASH or is_cmdlet or not re.match(r"-[A-Za-z]", arg):
            words.append(option)
            if option not in text_options:
                words += [value] if value else []
            elif not equals:
                next(rest, "")
        else:
            for position, letter in enumerate(arg[1:], 2):
                if not letter.isalpha():
                    words.append(arg[position - 1 :].removeprefix("="))
                    break
                words.append(f"-{letter}")
                if f"-{letter}" in text_options:
                    if position == len(arg):
                        next(rest, "")
                    break
    synonyms = SYNONYMS.get(context, {})
    return {word.lower() if is_cmdlet else synonyms.get(word, word) for word in words}


def _is_sanctioned(call: Call, instead: str) -> bool:
    """Whether it runs by way of what the LAW tells the model to use, as pytest does in `make test`."""
    parent = call.parent
    while parent:
        operands = [word for word in parent.args if not word.startswith("-")][:2]
        # `npm run` alone would let every script through.
        named = operands if operands[:1] == ["run"] and call.script else operands[:1]
        scripts = [
            program_name(word) for word in (parent.executable, *operands[:1]) if re.search(r"^\.?/|\w\.\w", word)
        ]
        ways = [" ".join([parent.name, *named])] if named else []
        if any(re.search(rf"(?<![\w-]){re.escape(way)}(?![\w-])", instead) for way in (*ways, *scripts)):
            return True
        parent = parent.parent
    return False
