"""Which of a JavaScript, TypeScript or PHP file runs when the file does. It goes by brackets, not by a grammar."""

import re

from unity_shell.program import PHP, Program, blanked

_COMMENT = r"//[^\n]*+|/\*.*?(?:\*/|\Z)"
_JAVASCRIPT = (
    rf"({_COMMENT}|\A#![^\n]*+)|"
    r""""(?>(?:[^"\\\n]++|\\.)*)"|'(?>(?:[^'\\\n]++|\\.)*)'|`(?>(?:[^`\\]++|\\.)*)`"""
    r"|(?<=[(,=:] )/(?>(?:[^/\\\n]++|\\.)+)/|(?<=\()/(?>(?:[^/\\\n]++|\\.)+)/|[\w$]++|=>|[=!]==?|&&|\|\||\S"
)
_PHP = rf"({_COMMENT}|#[^\n]*+)|" r""""(?>(?:[^"\\]++|\\.)*)"|'(?>(?:[^'\\]++|\\.)*)'|[\w$]++|=>|[=!]==?|&&|\|\||\S"""
_NOT_FUNCTIONS = {"if", "elseif", "for", "foreach", "while", "switch", "catch", "with", "match", "await", "return"}
# What these are given runs for a request, an event or a test, and not when the file does.
_LATER = {
    "get", "post", "put", "patch", "delete", "del", "all", "any", "use", "route", "on", "once", "addEventListener",
    "createServer", "serve", "handle", "mutation", "schedule", "describe", "it", "test", "before", "after", "beforeAll",
    "afterAll", "beforeEach", "afterEach", "asyncHandler",
}  # fmt: skip
_EVENTS_OF_THE_START = {"connect", "connected", "open", "ready", "listening"}
_STARTERS = {"then", "finally", "transaction", "$transaction", "run", "runMain", "forEach", "map", "setTimeout"}
_CHOOSER = re.compile(r"(?i)arg|cmd|command|action|mode")
_MAX_HEADING = 40


def live(program: Program) -> str:
    return Source(program).live()


class Part:
    """Tokens that may not run. They do if `name` is called, or, with no name, never."""

    def __init__(self, first: int, last: int, name: str = "") -> None:
        self.first = first
        self.last = last
        self.name = name


class Source:
    def __init__(self, program: Program) -> None:
        self.program = program
        found = list(re.finditer(_PHP if program.language == PHP else _JAVASCRIPT, program.text, re.DOTALL))
        self.comments = [each.span() for each in found if each[1]]
        self.spans = [each.span() for each in found if not each[1]]
        self.tokens = [each[0] for each in found if not each[1]]
        self.partner: dict[int, int] = {}  # Of each bracket.
        self.opener: list[int] = []  # Of the bracket that each token lies in; -1 at the top.
        opened = [-1]
        for at, token in enumerate(self.tokens):
            if token in (")", "]", "}") and len(opened) > 1:
                start = opened.pop()
                self.partner[start], self.partner[at] = at, start
            self.opener.append(opened[-1])
            if token in ("(", "[", "{"):
                opened.append(at)
        self.unset_flags: set[str] = set()
        self.definitions: set[int] = set()  # Where a function's name stands, and is no call of it.

    def at(self, position: int) -> str:
        return self.tokens[position] if 0 <= position < len(self.tokens) else ""

    def live(self) -> str:
        parts: dict[int, Part] = {}
        for at in range(len(self.tokens)):
            if part := self._function(at) or self._branch(at):
                parts[part.first] = part
        called, waiting, due = {"constructor", "__construct"}, list[Part](), [Part(-1, len(self.tokens) - 1)]
        while due:
            for part in due:
                at = part.first
                while (at := at + 1) <= part.last:
                    called.add(self._called_at(at))
                    if at in parts:
                        waiting.append(parts[at])
                        at = parts[at].last
            due = [part for part in waiting if part.name and (part.name in called or self.program.is_given(part.name))]
            waiting = [part for part in waiting if part not in due]
        dead = [(self.spans[part.first][1], self.spans[part.last][1]) for part in waiting]
        return blanked(self.program.text, self.comments + dead)

    def _called_at(self, at: int) -> str:
        is_call = self.at(at + 1) in ("(", "<") and at not in self.definitions
        is_started = self.at(at + 1) in (")", ",") and self.at(self.opener[at] - 1) in _STARTERS
        return self.tokens[at] if is_call or is_started else ""

    def _function(self, at: int) -> Part | None:
        """The body of the function whose parameters end here, unless it runs where it stands."""
        if self.at(at) == ")" and at in self.partner:
            start, body = self.partner[at], self._past_return_type(at + 1)
        elif self.at(at + 1) == "=>" and self.at(at).isidentifier() and self.program.language != PHP:
            start, body = at, at + 1
        else:
            return None
        if self.at(body) == "=>":
            part = Part(body, self._end_of_expression(body + 1))
            start -= self.at(start - 1) == "fn"
        elif self.at(body) == "{" and self.at(start - 1) not in _NOT_FUNCTIONS and body in self.partner:
            part = Part(body, self.partner[body] - 1)
            if self.at(start - 1) == "use":
                start = self.partner.get(start - 2, start)
            if self.at(start - 1) == ">":
                start = max(each for each in range(-1, start) if each < 0 or self.at(each) == "<")
            start -= 1
            if self.at(start) != "function":
                self.definitions.add(start)
                part.name = self.at(start)
                return part
        else:
            return None
        return self._unless_it_runs_here(part, start - (self.at(start - 1) in ("async", "static")))

    def _past_return_type(self, at: int) -> int:
        if self.at(at) != ":":
            return at
        depth = 0
        for end in range(at, at + _MAX_HEADING):
            depth += (self.at(end) == "<") - (self.at(end) == ">")
            if not depth and self.at(end) in ("{", "=>", ";", ",", "(", ")", "}", ""):
                return end
        return at

    def _end_of_expression(self, at: int) -> int:
        """The last token in it."""
        if self.at(at) == "{":
            return self.partner.get(at, len(self.tokens)) - 1
        while self.at(at) not in (",", ";", ")", "]", "}", ""):
            at = max(self.partner.get(at, at), at) + 1
            if self._starts_statement(at):
                break
        return min(at, len(self.tokens)) - 1

    def _starts_statement(self, at: int) -> bool:
        """In a file without semicolons."""
        is_after_value = self.at(at - 1)[-1:] in ")]}'\"`" or self.at(at - 1).isalnum()
        if not (is_after_value and self.at(at).isidentifier()):
            return False
        return "\n" in self.program.text[self.spans[at - 1][1] : self.spans[at][0]]

    def _unless_it_runs_here(self, part: Part, start: int) -> Part | None:
        """For a function with no name of its own, which begins at `start`."""
        before = self.at(start - 1)
        if before in ("=", ":", "=>"):
            name = start - 2
            if before == "=" and self.at(name - 1) == ":":  # It has a type.
                name -= 2
            part.name = self.at(name).strip("'\"")
            return part
        if before in ("default", "return"):
            return part
        bracket = self.opener[start]
        callee = self.at(bracket - 1) if self.at(bracket) == "(" else ""
        first_argument = self.at(bracket + 1).strip("'\"`")
        if callee in ("action", "command"):
            return part if self._is_for_another_subcommand(bracket) else None
        return part if callee in _LATER and first_argument not in _EVENTS_OF_THE_START else None

    def _is_for_another_subcommand(self, bracket: int) -> bool:
        """As in `.command("reset").option(...).action(`."""
        while self.at(bracket - 1) != "command":
            if self.at(bracket - 3) != ")":
                return False
            bracket = self.partner.get(bracket - 3, -1)
        name = self.at(bracket + 1).strip("'\"`").partition(" ")[0]
        return name not in ("$0", "*") and not self.program.is_given(name)

    def _branch(self, at: int) -> Part | None:
        """What runs only for an option or a subcommand that the command does not give."""
        token = self.tokens[at]
        if token == "=" and self._asks_for_absent_word(at + 1, self._end_of_expression(at + 1)):
            self.unset_flags.add(self.at(at - 1))
        if token in ("if", "elseif") and (end := self.partner.get(at + 1)):
            return Part(end, self._end_of_expression(end + 1)) if self._asks_for_absent_word(at + 2, end - 1) else None
        if token == "case" and self.at(at - 1) != ":" and (end := self.partner.get(self.opener[at])):
            subject = self.tokens[self.partner.get(self.opener[at] - 1, 0) : self.opener[at]]
            labels = []
            while self.at(at) == "case":
                labels.append(self.at(at + 1).strip("'\"`"))
                at += 3
            if _CHOOSER.search("".join(subject)) and at <= end and not any(map(self.program.is_given, labels)):
                later = (each for each in range(at, end) if self.tokens[each] in ("case", "default"))
                return Part(at - 1, next((each for each in later if self.opener[each] == self.opener[at - 1]), end) - 1)
        return None

    def _asks_for_absent_word(self, first: int, last: int) -> bool:
        test = self.tokens[first : min(last + 1, first + _MAX_HEADING)]
        if not {"!", "!=", "!==", "||", "?", "{", "=>"}.isdisjoint(test):
            return False
        words = [token[1:-1] for token in test if token[0] in "'\""]
        compares = not {"==", "===", "includes", "in_array", "has"}.isdisjoint(test)
        if words and compares and _CHOOSER.search("".join(token for token in test if token[0] not in "'\"")):
            return "env" not in test and not any(map(self.program.is_given, words))
        return test[:1] != [] and test[0] in self.unset_flags and test[1:2] in ([], ["&&"])
