"""Reading Bash's words: quotes, expansions and here-documents."""

from unity_shell.bash.syntax import (
    Arithmetic,
    Array,
    Node,
    Parameter,
    Part,
    Redirect,
    Substitution,
    Text,
    Word,
    is_assignment,
    plain,
)
from unity_shell.limits import BadSyntax, Budget

METACHARACTERS = " \t\n|&;()<>"
DIGITS = "0123456789"
NAME_CHARACTERS = frozenset(DIGITS + "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
# Any other character means nothing in any context.
_MEANINGFUL = METACHARACTERS + "\\'\"$`{}[]"
_SPECIAL_PARAMETERS = "@*#?$!-"
_OPERATORS = ":- := :? :+ ## %% // /# /% ^^ ,, - = ? + # % / ^ , : @ *"


def _merged(pieces: list[str | Part], quoted: bool) -> Word:
    word: Word = []
    run: list[str] = []
    for piece in pieces:
        if isinstance(piece, str):
            run.append(piece)
            continue
        if run:
            word.append(Text("".join(run), quoted))
            run = []
        word.append(piece)
    return [*word, Text("".join(run), quoted)] if run else word


class HereDocument:
    """A here-document whose body starts on the next line."""

    def __init__(self, redirect: Redirect, delimiter: str, *, expands: bool) -> None:
        self.redirect = redirect
        self.delimiter = delimiter
        self.expands = expands


class Scanner:
    """The half of the parser that works below the level of commands."""

    def __init__(self, source: str, budget: Budget) -> None:
        self.source = source
        self.at = 0
        self.budget = budget
        self.open_documents: list[HereDocument] = []
        self.substitution_depth = 0

    def block(self) -> Node:
        raise NotImplementedError

    def script(self) -> Node:
        body = self.block()
        if self.at < len(self.source):
            raise self.unexpected()
        return body

    def unexpected(self, wanted: str = "") -> BadSyntax:
        found = self.source[self.at : self.at + 20].partition("\n")[0]
        what = f"`{found}`" if found else "the end of the line"
        line = self.source.count("\n", 0, self.at) + 1
        return BadSyntax(f"line {line} has {what}" + (f" where `{wanted}` should be" if wanted else " out of place"))

    def peek(self) -> str:
        return self.source[self.at : self.at + 1]

    def take(self, text: str) -> bool:
        found = self.source.startswith(text, self.at)
        if found:
            self.at += len(text)
        return found

    def expect(self, text: str) -> None:
        if not self.take(text):
            raise self.unexpected(text)

    def take_while(self, chars: str | frozenset[str], *, among: bool = True) -> str:
        """The run of characters that are among `chars`, or else that are not."""
        source, start, end = self.source, self.at, self.at
        while end < len(source) and (source[end] in chars) == among:
            end += 1
        self.at = end
        return source[start:end]

    def _up_to_unescaped(self, closer: str) -> list[str]:
        """Runs of text, and each backslash with the character after it."""
        pieces = [self.take_while(closer + "\\", among=False)]
        while self.take("\\"):
            escaped = self.peek()
            self.take(escaped)
            pieces += ["\\" + escaped, self.take_while(closer + "\\", among=False)]
        self.expect(closer)
        return pieces

    def line_end(self) -> int:
        end = self.source.find("\n", self.at)
        return len(self.source) if end < 0 else end

    def skip_blanks(self) -> None:
        while char := self.peek():
            if char in " \t":
                self.at += 1
            elif char == "#":
                self.at = self.line_end()
            elif char != "\\" or not self.take("\\\n"):
                return

    def skip_lines(self) -> None:
        self.skip_blanks()
        while self.take("\n"):
            documents, self.open_documents = self.open_documents, []
            for document in documents:
                body = self._document(document.delimiter, document.redirect.operator == "<<-")
                scanner = type(self)(body, self.budget)
                document.redirect.target = scanner.quoted_text("") if document.expands else [Text(body, True)]
            self.skip_blanks()

    def _document(self, delimiter: str, strip_tabs: bool) -> str:
        lines = []
        while self.at < len(self.source):
            end = self.line_end()
            line = self.source[self.at : end + 1]
            line = line.lstrip("\t") if strip_tabs else line
            if self.substitution_depth and line.startswith(f"{delimiter})"):
                self.at = self.source.index(f"{delimiter})", self.at) + len(delimiter)
                break
            self.at = min(end + 1, len(self.source))
            if line.removesuffix("\n") == delimiter:
                break
            lines.append(line)
        return "".join(lines)

    def word(self) -> Word:
        """The word that starts here; empty if none does."""
        self.budget.spend()
        word = self.until(METACHARACTERS)
        while self.peek() in ("(", "<", ">"):
            if self.take("<(") or self.take(">("):
                word.append(self._substitution(self.source[self.at - 2], False))
            elif plain(word[-1:]).endswith("=") and is_assignment(word) and self.take("("):
                word.append(self._array())
            elif self.opens_pattern(word) and self.take("("):
                word += [Text("("), *self.enclosed("(", ")"), Text(")")]
            else:
                break
            word += self.until(METACHARACTERS)
        return word

    def opens_pattern(self, word: Word) -> bool:
        """Whether a bracket after it would start a group, as in `!(a|b)`."""
        return plain(word[-1:]).endswith(tuple("?*+@!"))

    def required_word(self) -> Word:
        self.skip_blanks()
        if word := self.word():
            return word
        raise self.unexpected()

    def _array(self) -> Array:
        words = []
        with self.budget.nesting:
            self.skip_lines()
            while not self.take(")"):
                words.append(self.required_word())
                self.skip_lines()
        return Array(words)

    def until(self, stops: str, opener: str = "") -> Word:
        """Unquoted text up to one of `stops`. Each `opener` cancels one stop."""
        pieces: list[str | Part] = []
        depth = 0
        while (char := self.peek()) and (depth or char not in stops):
            if run := self.take_while(_MEANINGFUL, among=False):
                pieces.append(run)
                continue
            self.at += 1
            if char == "\\":
                if not self.take("\n"):
                    pieces.append(Text(self.peek() or "\\", True))
                    self.take(self.peek())
            elif char == "'":
                pieces.append(self._single_quoted())
            elif char == '"' or (char == "$" and self.take('"')):
                pieces += self.quoted_text('"') or [Text("", True)]
            elif char == "$" and self.take("'"):
                pieces.append(self._ansi_quoted())
            elif char in "$`":
                pieces.append(self._expansion(char, False))
            else:
                if char == opener:
                    depth += 1
                elif char in stops:
                    depth -= 1
                pieces.append(char)
        return _merged(pieces, False)

    def enclosed(self, opener: str, closer: str) -> Word:
        with self.budget.nesting:
            word = self.until(closer, opener)
        self.expect(closer)
        return word

    def _single_quoted(self) -> Text:
        start, end = self.at, self.source.find("'", self.at)
        self.at = len(self.source) if end < 0 else end
        self.expect("'")
        return Text(self.source[start:end], True)

    def _ansi_quoted(self) -> Text:
        from unity_shell.programs.printing import unescape

        return Text(unescape("".join(self._up_to_unescaped("'"))), True)

    def quoted_text(self, closer: str) -> Word:
        """Up to a closing `"`, or the `}` of an expansion inside quotes, or the end of a here-document."""
        pieces: list[str | Part] = []
        while (char := self.peek()) and char != closer:
            if run := self.take_while('\\$`"}', among=False):
                pieces.append(run)
                continue
            self.at += 1
            if char in "$`":
                pieces.append(self._expansion(char, True))
            elif char == '"' and closer == "}":
                pieces += self.quoted_text('"')
            elif char != "\\":
                pieces.append(char)
            elif not self.take("\n"):
                escaped = self.peek()
                special = escaped and escaped in ("\\$`" + (f'"{closer}' if closer else "")) and self.take(escaped)
                pieces.append(escaped if special else char)
        self.expect(closer)
        return _merged(pieces, True)

    def _expansion(self, char: str, quoted: bool) -> str | Part:
        """What follows a `$` or a backtick."""
        if char == "`":
            escapes = ("\\\\", "\\$", "\\`", '\\"' if quoted else "")
            script = "".join(piece[1:] if piece in escapes else piece for piece in self._up_to_unescaped("`"))
            with self.budget.nesting:
                return Substitution(type(self)(script, self.budget).script(), "$", quoted)
        if arithmetic := self.arithmetic():
            return arithmetic
        if self.take("("):
            return self._substitution("$", quoted)
        if self.take("["):
            return Arithmetic(self.enclosed("[", "]"))
        if self.take("{"):
            return self._braced(quoted)
        name = self._name(DIGITS + _SPECIAL_PARAMETERS)
        return Parameter(name, quoted) if name else "$"

    def _name(self, single: str) -> str:
        """A parameter's name; any of `single` is a whole one."""
        char = self.peek()
        return char if char in single and self.take(char) else self.take_while(NAME_CHARACTERS)

    def arithmetic(self) -> Arithmetic | None:
        """`((...))`, unless its parentheses show it to be two subshells."""
        if not self.source.startswith("((", self.at):
            return None
        depth, end = 1, self.at + 2
        while depth and end < len(self.source):
            if self.source[end] in "()":
                depth += 1 if self.source[end] == "(" else -1
            end += 1
        self.budget.spend_text(10 * (end - self.at))
        if not self.source.startswith(")", end):
            return None
        self.at += 2
        expression = self.enclosed("(", ")")
        self.expect(")")
        return Arithmetic(expression)

    def _substitution(self, kind: str, quoted: bool) -> Substitution:
        outer_documents, self.open_documents = self.open_documents, []
        self.substitution_depth += 1
        body = self.block()
        self.expect(")")
        self.substitution_depth -= 1
        self.open_documents = outer_documents + self.open_documents
        return Substitution(body, kind, quoted)

    def _braced(self, quoted: bool) -> Parameter:
        prefix, after = self.peek(), self.source[self.at + 1 : self.at + 2]
        prefixed = prefix in ("#", "!") and (after in NAME_CHARACTERS or after in ("@", "*")) and self.take(prefix)
        parameter = Parameter(self.parameter_name(), quoted)
        parameter.prefix = prefix if prefixed else ""
        return self.rest_of_braced(parameter)

    def parameter_name(self) -> str:
        return self._name(_SPECIAL_PARAMETERS)

    def rest_of_braced(self, parameter: Parameter) -> Parameter:
        parameter.braced = True
        if self.take("["):
            with self.budget.nesting:
                parameter.index = self.until("]}", "[")
            self.take("]")
        parameter.operator = next(filter(self.take, _OPERATORS.split()), "")
        with self.budget.nesting:
            if parameter.quoted and parameter.operator.endswith(("-", "=", "?", "+")):
                parameter.operand = self.quoted_text("}")
            else:
                parameter.operand = self.until("}")
                self.expect("}")
        return parameter
