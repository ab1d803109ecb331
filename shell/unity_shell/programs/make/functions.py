"""Those of make's functions that only work on text. One that is not here gives UNKNOWN."""

from collections.abc import Callable

from unity_shell import paths
from unity_shell.globbing import expand
from unity_shell.marks import UNKNOWN, is_known
from unity_shell.process import Process

_OF_EACH_WORD: dict[str, Callable[[str], str]] = {
    "dir": lambda word: word[: word.rfind("/") + 1] or "./",
    "notdir": lambda word: word.rpartition("/")[2],
    "basename": lambda word: word.rpartition(".")[0] if "." in word.rpartition("/")[2] else word,
    "strip": lambda word: word,
}


def _stem(pattern: str, word: str) -> str | None:
    before, percent, after = pattern.partition("%")
    if not percent:
        return "" if word == pattern else None
    fits = word.startswith(before) and word.endswith(after) and len(word) >= len(before + after)
    return word[len(before) : len(word) - len(after)] if fits else None


def substituted(old: str, new: str, text: str) -> str:
    stems = [(word, _stem(old, word)) for word in text.split()]
    return " ".join(word if stem is None else new.replace("%", stem, 1) for word, stem in stems)


def apply(name: str, args: list[str], call: Process, folder: str) -> str:
    first, words = args[0], args[-1].split()
    call.trace.budget.spend_text(len(words) * sum(map(len, args[:-1])))
    if name in ("info", "warning"):
        return ""
    if name in ("addprefix", "addsuffix"):
        return " ".join(first + word if name == "addprefix" else word + first for word in words)
    if name in ("abspath", "realpath"):
        return " ".join(call.trace.disk.resolve(word, folder) for word in words)
    if UNKNOWN in "".join(args):
        return UNKNOWN
    if name in _OF_EACH_WORD:
        return " ".join(map(_OF_EACH_WORD[name], words))
    if name in ("firstword", "lastword"):
        return "".join(words[:1] if name == "firstword" else words[-1:])
    if name == "sort":
        return " ".join(sorted(set(words)))
    if name == "or":
        return next((arg.strip() for arg in args if arg.strip()), "")
    if name == "subst" and len(args) == 3 and first:
        call.trace.budget.check_size(args[2].count(first) * len(args[1]))
        return args[2].replace(first, args[1])
    if name == "patsubst" and len(args) == 3:
        return substituted(first.strip(), args[1].strip(), args[2])
    if name == "wildcard":
        return _existing(words, call, folder)
    return _selected(name, args) if all(map(is_known, args)) and len(args) == 2 else UNKNOWN


def _selected(name: str, args: list[str]) -> str:
    if name == "findstring":
        return args[0] if args[0] in args[1] else ""
    if name not in ("filter", "filter-out"):
        return UNKNOWN
    patterns, keeps = args[0].split(), name == "filter"
    return " ".join(
        word for word in args[1].split() if any(_stem(each, word) is not None for each in patterns) == keeps
    )


def _existing(patterns: list[str], call: Process, folder: str) -> str:
    found = [path for pattern in patterns for path in expand(call.trace, pattern, folder)]
    return " ".join(path for path in found if call.trace.disk.exists(paths.absolute(path, folder) or path))
