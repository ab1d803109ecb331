"""One use of a cmdlet, with its arguments bound to parameters."""

from __future__ import annotations

from unity_shell.powershell.tokens import Statement, Token
from unity_shell.process import Process
from unity_shell.programs.values import Values, home_expanded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_shell.powershell.interpreter import Runspace

# A parameter may be cut short, and the first of these that starts that way is meant. Any other takes a value.
_SWITCHES = (
    "recurse", "force", "whatif", "confirm", "verbose", "debug", "directory", "file", "hidden", "passthru", "wait",
    "nonewwindow", "append", "nonewline", "raw", "resolve", "leaf", "parent", "rf", "fr", "eq", "ne", "like",
    "notlike", "match", "notmatch", "in", "notin", "gt", "lt", "ge", "le",
)  # fmt: skip
_VALUED = (
    "path", "literalpath", "filter", "include", "exclude", "destination", "erroraction", "newname", "name", "value",
    "itemtype", "filepath", "verb", "argumentlist", "workingdirectory", "childpath", "depth", "target", "command",
)  # fmt: skip
_ALIASES = {"lp": "literalpath", "pspath": "literalpath", "ea": "erroraction", "wi": "whatif", "args": "argumentlist"}


class Invocation:
    def __init__(self, session: Runspace, name: str, words: list[Statement], piped: Values | None) -> None:
        self.session = session
        self.trace = session.trace
        self.name = name
        self.piped = piped
        self.argv: Values = []  # As a program would get them.
        self.named: dict[str, Values] = {}
        self.positional: list[Values] = []
        self.blocks: list[Token] = []
        waiting: Values | None = None  # The parameter or list that the next value belongs to.
        last: Values = []
        for run in (argument for word in words for argument in _arguments_in(word)):
            block = session.block_in(run)
            if run[0].means("operator", ","):
                waiting = last
            elif block and run[0].kind == "splat":
                self._splat(block)
            elif block:
                self.blocks.append(block)
            else:
                values = session.operand(run) if run[0].kind != "splat" else session.variable(run[0].text)
                self.argv += values
                if run[0].kind == "word" and run[0].text.startswith("-") and run[0].text[1:2].isalpha() and values:
                    last, waiting = self._parameter(values)
                elif waiting is not None:
                    waiting += values
                    last, waiting = waiting, None
                else:
                    last = list(values)
                    self.positional.append(last)

    def _parameter(self, written: Values) -> tuple[Values, Values | None]:
        short, colon, _ = written[0][1:].lower().partition(":")
        known = _SWITCHES + _VALUED
        name = _ALIASES.get(short) or (short if short in known else "")
        name = name or next((full for full in ["path", *known] if full.startswith(short)), short)
        values = [text.partition(":")[2] for text in written if not text.endswith(":")] if colon else []
        if values != ["False"]:
            self.named[name] = values
        return values, None if values or (name in _SWITCHES and not colon) else values

    def _splat(self, table: Token) -> None:
        for entry in table.inside:
            self._parameter([f"-{entry[0].text}:{value}" for value in self.session.statement(entry[1:]) or [""]])

    def has(self, *names: str) -> bool:
        return any(name in self.named for name in names)

    def get(self, *names: str) -> Values:
        """A parameter by name, or else the next positional argument."""
        for name in names:
            if name in self.named:
                return self.named[name]
        return self.positional.pop(0) if self.positional else []

    def paths(self) -> Values:
        """What it acts on: `-Path`, the first positional argument, or what is piped in."""
        given = self.get("path", "literalpath") if self.piped is None or self.has("path", "literalpath") else self.piped
        given = [path.rpartition("FileSystem::")[2] if "::" in path else path for path in given]
        return [home_expanded(self.trace, path) for path in given if not _in_another_store(path)]

    def calls(self) -> list[Process]:
        return self.session.calls([self.name, *self.argv])


def _in_another_store(path: str) -> bool:
    """As in Env:\\NAME and HKCU:\\Software."""
    drive, colon, _ = path.partition(":")
    return bool(colon) and len(drive) > 1 and drive.isalpha()


def _arguments_in(run: Statement) -> list[Statement]:
    """An argument that starts with a quote ends with it, whatever follows. A backslash escapes nothing."""
    at = 0
    while at + 1 < len(run) and run[at].kind in ("string", "text") and run[at + 1].kind in ("word", "string", "text"):
        at += 1
    return [*([token] for token in run[:at]), run[at:]]
