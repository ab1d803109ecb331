"""The values of an own LAW's fields, as patterns. A ValueError's words follow the field's name."""

import re
import shlex
import warnings
from unicodedata import normalize

from pathspec import PathSpec

from unity_safety.laws.own_hints import hints_of
from unity_safety.laws.terms import CHANGE, CREATE, DELETE, INTERPRETERS, Command, Pattern

MAX_CHOICES = 200
# These would be taken as they stand, and never match. As in /todo/i and /console\.log/:
_BETWEEN_SLASHES = r"/[^/]+/(i|g|gi|ig|gm)|/[^/]*\\[^/]*/"
# As in ^src/, .*\.py, (a|b) and lock$:
_LIKE_A_REGEX = r"^!?\^|\.[*+]\\\.|\||\w\$$"
# As in `a, b`, `src/** lib/**`, `*.js,*.ts` and `src/ lib/`:
_SEVERAL_PATHS = r"\n|, |\*[,; ]+\S*[*/]|\*\.\w+[,; ]+\*|/ \S"


def for_text(regex: str) -> Pattern:
    if named := re.search(r"\[:(alpha|digit|alnum|upper|lower|space|blank|punct|xdigit):\]", regex):
        raise ValueError(f"has {named[0]}, which is grep's. Write \\s, \\d, \\w or a range such as a-z.")
    if re.fullmatch(_BETWEEN_SLASHES, regex):
        raise ValueError("is between slashes. Leave them out, or write [/] for a real one. (?i) first ignores case.")
    if "\n" in regex and not regex.startswith("(?x"):
        raise ValueError("takes one pattern, on one line. For several, write a list; for a line break, write \\n.")
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(regex)
            return Pattern(regex, hints_of(regex))
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"is not a regular expression ({error}). A plain ( or [ takes a backslash.") from None


def for_paths(glob: str) -> list[Pattern]:
    """As in .gitignore, but in any letter case, with either slash, and with `{a,b}`."""
    if re.search(_LIKE_A_REGEX, glob):
        raise ValueError("takes a path as in .gitignore, such as 'src/**/*.py', and no regular expression.")
    glob = re.sub(r"\\(?![\[\]!#])", "/", glob.strip().lower())
    if re.search(_SEVERAL_PATHS, re.sub(r"\{[^{}]*\}", "", glob)):
        raise ValueError("takes one path. For several, write a list: ['src/**', 'lib/**'].")
    if re.match(r"!?(~/|[a-z]:/|\.\./)", glob):
        raise ValueError("takes paths inside the project, from its root.")
    patterns = []
    for choice in _choices(re.sub(r"^(!?)\./", r"\1/", glob)):
        # Folders such as app/[id]/ are common, so brackets also stand for themselves.
        forms = (choice, re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", choice))
        # macOS may store an accent as a character of its own.
        spellings = dict.fromkeys(each for form in forms for each in (normalize("NFC", form), normalize("NFD", form)))
        try:
            found = [each for each in PathSpec.from_lines("gitignore", spellings).patterns if each.include is not None]
        except (ValueError, re.error):
            found = []
        if not found:
            raise ValueError(f"is not a path as .gitignore takes it: {choice[:100]!r}.")
        for each in found:
            regex = each.regex.pattern if each.regex else ""
            patterns.append(Pattern(regex, hints_of(regex), excludes=not each.include))
    return patterns


def for_changes(text: str) -> list[str]:
    words = _names_in(text.lower())
    if unknown := set(words) - {CREATE, CHANGE, DELETE}:
        raise ValueError(f"takes some of {CREATE}, {CHANGE} and {DELETE}, not {min(unknown)[:100]!r}.")
    return words


def for_tools(text: str) -> list[str]:
    if not all(re.fullmatch(r"!?[\w*.:-]+", name) for name in _names_in(text)):
        raise ValueError("takes names such as WebFetch or mcp__github__merge*. For a command, use `runs`.")
    if "read" in _names_in(text.lower()):
        raise ValueError("cannot stop Read, which no hook waits for. Use `permissions.deny` in .claude/settings.json.")
    return _names_in(text)


def for_branches(text: str) -> list[str]:
    if re.search(r"[\^~:\\|]|\.\*$|\$$", text) and not re.fullmatch(r"[\w/-]*\d\.\*", text):
        raise ValueError("takes names such as main or 'release/*', and no regular expression.")
    return [name.removeprefix("refs/heads/") for name in _names_in(text)]


def _names_in(text: str) -> list[str]:
    """No such name holds a comma or a space, so several may stand on one line."""
    if not (names := text.replace(",", " ").split()):
        raise ValueError("names nothing.")
    return names


def for_command(command: str) -> list[Command]:
    words = _words_of(command.removeprefix("!"))
    variables = {}
    while words and (assignment := re.fullmatch(r"([A-Za-z_]\w*)=(.*)", words[0])):
        variables[assignment[1]] = assignment[2]
        del words[0]
    if not words or not re.fullmatch(r"(?!-)[\w~./\\:+@* -]+", words[0]):
        raise ValueError("must name a program before its words, and is no regular expression.")
    forms = [words]
    if re.fullmatch(rf"({'|'.join(INTERPRETERS)})[\d.]*", words[0]) and re.match(r"[^-].*\.\w+$", "".join(words[1:2])):
        forms.append(words[1:])  # `./manage.py migrate` is `python manage.py migrate` too.
    return [Command(form, _command_hints(form), variables, command.startswith("!")) for form in forms]


def _words_of(command: str) -> list[str]:
    if re.search(r"\s[\u2013\u2014]", command):
        raise ValueError("has a long dash, as editors put for --. Retype it.")
    try:
        # A backslash is part of a Windows path.
        words = shlex.split(command.replace("\xa0", " ").replace("\\", "\\\\"))
    except ValueError:
        raise ValueError("has a quote that is not closed.") from None
    if "\n" in command or any(word in ("&&", "||", "|", ";") or word.endswith((",", ";")) for word in words):
        raise ValueError("takes one program with its words. For several, write a list: [npm install, npm ci].")
    return words


def _command_hints(words: list[str]) -> list[str]:
    program = words[0].replace("\\", "/").rpartition("/")[2].partition(".")[0].partition("*")[0].lower()
    if program == "git" and "push" in words:
        return ["git", "push"]  # The remote and the branch may go without saying.
    # Options have other spellings, and so has `install`.
    return [program, *(word.lower() for word in words[1:] if word.isalpha() and word not in ("install", "i", "add"))]


def _choices(glob: str) -> list[str]:
    done, waiting = [], [glob]
    while waiting:
        text = waiting.pop(0)
        if braces := re.search(r"\{([^{},]*,[^{}]*)\}", text):
            waiting += [text[: braces.start()] + part.strip() + text[braces.end() :] for part in braces[1].split(",")]
        else:
            done.append(text)
        if len(done) + len(waiting) > MAX_CHOICES:
            raise ValueError(f"stands for more than {MAX_CHOICES} paths.")
    return done
