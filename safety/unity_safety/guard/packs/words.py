"""Matching a pattern such as `compose down -v|--volumes` against a call, without knowing the program's options."""

from unity_shell.marks import readable

DELETING = {
    "delete", "destroy", "purge", "drop", "wipe", "erase", "terminate", "teardown", "nuke", "truncate", "deprovision",
    "obliterate", "expunge", "decommission", "unpublish",
}  # fmt: skip
# Local tools use these for much that loses nothing, so they count only for a program that is known to be a service's.
REMOVING = {"remove", "rm", "del", "unset", "revoke", "flush", "clear", "empty", "prune", "deregister", "uninstall"}
# What follows one of these is a name, and no longer part of the command.
_OTHER_VERBS = {
    "list", "ls", "get", "describe", "show", "view", "read", "create", "add", "set", "put", "update", "cp", "upload",
    "download", "exec", "ssh", "help", "status", "find", "grep", "echo", "init", "new", "test", "build", "info", "tail",
    "watch",
}  # fmt: skip
# As a first word, one of these may name a group of commands.
_LATER_VERBS = {
    "deploy", "call", "execute", "invoke", "serve", "inspect", "trigger", "search", "start", "log", "edit", "run",
    "publish", "pull", "push", "pause", "resume", "restart", "enable", "send", "submit", "wait", "cat", "open",
}  # fmt: skip
_SWITCHES = {"y", "yes", "q", "quiet", "force", "debug", "verbose", "json", "auto-approve", "wait", "ignore-not-found"}
TEST_WORDS = {"test", "tests", "testing", "testdb", "e2e", "ci", "integration"}
MAX_CLUSTER = 5
MAX_COMMAND_WORDS = 32


class Words:
    """A word right after an option may be that option's value, so a pattern is free to pass over it."""

    def __init__(self, args: list[str]) -> None:
        self.operands: list[str] = []  # In lower case.
        self.maybe_values: set[int] = set()
        self.likely_values: set[int] = set()
        self.options: dict[str, list[str]] = {}  # By name without dashes; each value is the attached or the next word.
        self.ends_in_h = args[-1:] == ["-h"]
        args = [readable(arg) for arg in args]
        ended, option = False, ""
        for arg, following in zip(args, [*args[1:], ""], strict=False):
            if arg == "--" and not ended:
                ended, option = True, ""
            elif arg.startswith("-") and arg != "-" and not ended:
                option = self._take(arg, "" if following.startswith("-") else following)
            else:
                if option:
                    self.maybe_values.add(len(self.operands))
                if option and option not in _SWITCHES and not option.startswith("no-"):
                    self.likely_values.add(len(self.operands))
                self.operands.append(arg.lower())
                option = ""

    def _take(self, arg: str, following: str) -> str:
        """The option's name, if the next word may be its value."""
        name, equals, value = arg.lstrip("-").partition("=")
        if equals and value.lower() in ("false", "none"):
            return ""
        self.options.setdefault(_option_name(name), []).append(value if equals else following)
        if not arg.startswith("--") and len(name) > 1:
            is_cluster = name.isalpha() and len(name) <= MAX_CLUSTER and not (len(name) > 3 and name.istitle())
            for index, letter in enumerate(name if is_cluster else name[0], 2):
                self.options.setdefault(letter, []).append(arg[index:] or following)
        return "" if equals else _option_name(name)

    @property
    def asks_help(self) -> bool:
        """Before another word `-h` names a host, even if that word is an empty variable."""
        return self.ends_in_h or self.operands[:1] in (["help"], ["/?"]) or not {"help", "?"}.isdisjoint(self.options)

    def fit_any(self, patterns: list[str], *, surely: bool = False) -> bool:
        return any(self.fit(pattern, surely=surely) for pattern in patterns)

    def fit(self, pattern: str, *, surely: bool = False) -> bool:
        """To fit `surely`, none of the pattern's words may be what is likely an option's value."""
        positions, skipping = {0}, False
        for term in pattern.split():
            if term == "...":
                skipping = True
            elif term[0] in "-~!":
                if self._has(term.lstrip("!~")) == (term[0] == "!"):
                    return False
            else:
                reach = {at for start in positions for at in self._reach(start, skipping)}
                if surely or skipping:
                    reach -= self.likely_values
                positions = {at + 1 for at in reach if self._is(at, term)}
                skipping = False
                if not positions:
                    return False
        return True

    def _reach(self, start: int, skipping: bool) -> list[int]:
        """Where the pattern's next word may stand."""
        reach = []
        for at in range(start, min(len(self.operands), MAX_COMMAND_WORDS)):
            reach.append(at)
            if at not in self.maybe_values and (not skipping or self._ends_command(at)):
                break
        return reach

    def _ends_command(self, at: int) -> bool:
        verb = self.operands[at].rpartition(":")[2]
        is_first = verb == self.operands[at] and all(
            before in self.maybe_values or self.operands[before] in ("alpha", "beta") for before in range(at)
        )
        return verb in _OTHER_VERBS or (verb in _LATER_VERBS and not is_first)

    def _is(self, at: int, term: str) -> bool:
        return any(word_fits(self.operands[at], choice) for choice in term.split("|"))

    def _has(self, term: str) -> bool:
        for choice in term.split("|"):
            if choice.startswith("-"):
                name, equals, wanted = choice.lstrip("-").partition("=")
                values = self.options.get(_option_name(name), ())
                if any(not equals or word_fits(value.lower(), wanted) for value in values):
                    return True
            elif any(word_fits(word, choice) for word in self.operands):
                return True
        return False


def _option_name(name: str) -> str:
    return name if len(name) == 1 else name.lower()


def word_fits(word: str, choice: str) -> bool:
    if choice == "<delete>":
        return verb_of(word) in DELETING or verb_of(word) in REMOVING
    if "*" not in choice:
        return word == choice
    first, *middle, last = choice.split("*")
    inner = word[len(first) : len(word) - len(last)]
    for piece in middle:
        _, found, inner = inner.partition(piece) if piece else ("", "*", inner)
        if not found:
            return False
    return len(word) >= len(first) + len(last) and word.startswith(first) and word.endswith(last)


def verb_of(word: str) -> str:
    """`delete` for delete-bucket, apps:delete, batch-delete-image and delete_queue."""
    if not word.replace("-", "").replace("_", "").replace(":", "").isalnum():
        return ""
    parts = word.rpartition(":")[2].replace("_", "-").split("-")
    return parts[1] if len(parts) > 1 and parts[0] in ("batch", "bulk", "force", "admin") else parts[0]


def parts_of(text: str) -> set[str]:
    """`shop`, `test` and `db` for Shop_test-db."""
    return set("".join(char if char.isalnum() else " " for char in text.lower()).split())
