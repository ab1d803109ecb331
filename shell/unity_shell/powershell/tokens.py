"""PowerShell source as statements, each a list of tokens, with brackets nested."""

from __future__ import annotations

import re

from unity_shell.limits import BadSyntax, Budget

_CLOSERS = {"(": ")", "$(": ")", "@(": ")", "{": "}", "@{": "}"}
# PowerShell reads typographic quotes and dashes as plain ones, and a lone CR as the end of a line.
_PLAIN = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014\r", "''\"\"--\n")
_BLANKS = r"(?>(?:[ \t\r]++|`\r?\n|<#.*?(?:#>|\Z)|(?<![^\s;({|])#[^\n]*+)*)"
_VARIABLE = r"\$(?:\{([^}]*+)\}|(\w++(?::\w++)?|[$?^]))"
_WORD = r"(?:[^\s;|&(){},\"'$<>`]++|`[^\r\n]|\$)(?>(?:[^\s;|&(){},\"'$<>`]++|`[^\r\n])*)"
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


class Token:
    """`kind` is word, text, string, variable, splat, group, type, member or operator."""

    def __init__(self, kind: str, text: str, inside: list[list[Token]] | None = None) -> None:
        self.kind = kind
        self.text = text
        self.inside = inside or []  # A group's statements, or the pieces of a string as one statement.
        self.glued = False  # No space comes before it.

    def means(self, kind: str, *texts: str) -> bool:
        return self.kind == kind and self.text.lower() in texts


Statement = list[Token]


def parse(source: str, budget: Budget) -> list[Statement]:
    return Reader(source.translate(_PLAIN), budget).statements("")


class Reader:
    def __init__(self, source: str, budget: Budget) -> None:
        self.source = source
        self.at = 0
        self.budget = budget

    def match(self, pattern: str) -> re.Match[str] | None:
        found = re.compile(pattern, re.DOTALL).match(self.source, self.at)
        self.at = found.end() if found else self.at
        return found

    def fail(self, what: str) -> BadSyntax:
        return BadSyntax(f"line {self.source.count(chr(10), 0, self.at) + 1} {what}")

    def statements(self, opener: str) -> list[Statement]:
        statements: list[Statement] = [[]]
        with self.budget.nesting:
            while True:
                self.budget.spend()
                start, current = self.at, statements[-1]
                self.match(_BLANKS)
                char = self.source[self.at : self.at + 1]
                if char in ("", ")", "}"):
                    break
                if char in ";\n":
                    self.at += 1
                    if char == ";" or not self._continues(current):
                        statements.append([])
                    continue
                glued = self.at == start and bool(current) and self.source[start - 1] != "\n"
                if opener == "@{" and not current and (key := self.match(r"""["']?([\w.-]++)["']?[ \t]*=""")):
                    current.append(Token("operator", key[1]))
                    continue
                current.append(self._token(current[-1] if current else None, glued))
                current[-1].glued = glued and current[-2].kind != "operator"
        if char != _CLOSERS.get(opener, ""):
            raise self.fail(f"has a stray `{char}`" if char else f"ends before the `{_CLOSERS[opener]}`")
        self.at += 1
        return [statement for statement in statements if statement]

    def _continues(self, statement: Statement) -> bool:
        """Whether the next line is part of the statement."""
        if statement and statement[-1].kind == "operator":
            return statement[-1].text != "&"
        ahead = re.compile(r"[ \t\r]*+(?:\||\{|(?i:else|catch|finally))").match(self.source, self.at)
        return bool(statement and ahead and (ahead[0].endswith("|") or statement[-1].kind == "group"))

    def _token(self, previous: Token | None, glued: bool) -> Token:
        after_value = previous is not None and previous.kind not in ("word", "operator")
        if after_value and glued and (member := self.match(r"(?:\.|::)([A-Za-z_]\w*+)")):
            return Token("member", member[1].lower())
        if previous and previous.kind in ("variable", "member") and (assignment := self.match(r"\+?=")):
            return Token("operator", assignment[0])
        if operator := self.match(r"&&|\|\||[|&,<]|[\d*]?>&\d|[\d*]?>>?"):
            return Token("operator", operator[0])
        if opener := self.match(r"[$@]?\(|@?\{"):
            return Token("group", opener[0], self.statements(opener[0]))
        if here := self.match(r"@(['\"])[ \t\r]*\n"):
            end = self.source.find(f"\n{here[1]}@", self.at - 1)
            if end < 0:
                raise self.fail("starts a here-string that never ends")
            body, self.at = self.source[self.at : end], end + 3
            return Token("text", body) if here[1] == "'" else Reader(body, self.budget).string("")
        if self.match("'"):
            if text := self.match(r"((?>(?:[^']++|'')*))'"):
                return Token("text", text[1].replace("''", "'"))
            raise self.fail("has a `'` that is never closed")
        if self.match('"'):
            return self.string('"')
        if variable := self.match(_VARIABLE):
            return Token("variable", variable[1] or variable[2] or "")
        if not glued and (splat := self.match(r"@(\w++)(?![/\\])")):
            return Token("splat", splat[1])
        if (not glued or after_value) and (name := self.match(r"\[([A-Za-z][\w.]*+(?:\[\])?)\](?=[\s:$(\[@'\"])")):
            return Token("type", name[1].lower())
        if word := self.match(_WORD):
            return Token("word", re.sub("`(.)", r"\1", word[0]))
        raise self.fail(f"has `{self.source[self.at]}` out of place")

    def string(self, closer: str) -> Token:
        pieces: Statement = []
        while self.at < len(self.source):
            self.budget.spend()
            if text := self.match(r'[^"`$]++' if closer else r"[^`$]++"):
                pieces.append(Token("text", text[0]))
            elif escape := self.match(r'`(.)|"(")'):
                pieces.append(Token("text", _ESCAPES.get(escape[1], escape[1] or '"')))
            elif self.match(r"\$\("):
                pieces.append(Token("group", "$(", self.statements("$(")))
            elif variable := self.match(_VARIABLE):
                pieces.append(Token("variable", variable[1] or variable[2] or ""))
            elif self.match('"'):
                return Token("string", "", [pieces])
            else:
                pieces.append(Token("text", self.source[self.at]))
                self.at += 1
        if closer:
            raise self.fail('has a `"` that is never closed')
        return Token("string", "", [pieces])


def split(tokens: Statement, kind: str, *texts: str) -> list[Statement]:
    parts: list[Statement] = [[]]
    for token in tokens:
        if token.means(kind, *texts):
            parts.append([])
        else:
            parts[-1].append(token)
    return parts
