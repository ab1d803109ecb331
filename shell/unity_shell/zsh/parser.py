"""What zsh adds to Bash's grammar: short forms, bare groups in patterns, and more kinds of parameter."""

from unity_shell.bash.parser import Parser
from unity_shell.bash.scanner import DIGITS, NAME_CHARACTERS
from unity_shell.bash.syntax import (
    Arithmetic,
    Block,
    Branch,
    For,
    Function,
    If,
    Node,
    Parameter,
    Part,
    Pipeline,
    Simple,
    Test,
    Text,
    While,
    Word,
    is_assignment,
    plain,
)

MODIFIERS = "htreulaAPqQ"
_ANONYMOUS = "(anon)"


class ZshParameter(Parameter):
    """`${(<flags>)<signs><name>...}`, where another expansion may stand for the name."""

    flags = ""
    signs = ""
    inner: Word | None = None


class ZshParser(Parser):
    REDIRECTIONS = (">>!", ">>|", ">!", "&>>!", "&>!", "&>|", ">>&", *Parser.REDIRECTIONS)
    CLOSERS = Parser.CLOSERS | {"end"}
    BACKGROUND = ("&!", "&|", "&")
    needs_commands = False

    def skip_lines(self) -> None:
        """Also empty statements."""
        super().skip_lines()
        while self.peek() == ";" and not self.source.startswith((";;", ";&", ";|"), self.at):
            self.at += 1
            super().skip_lines()

    def word(self) -> Word:
        word = super().word()
        while word and self._at_group():
            if plain(word) == "=":
                self.take("(")
                return [self._substitution("<", False)]
            word += self._group() + super().word()
        return word

    def argument(self) -> Word:
        if self.keyword() == "}":
            return []  # It needs no `;` before it, nor even a space.
        word = self._group() + self.word() if self._at_group() else self.word()
        bare = "".join(plain([part]) for part in word)
        if plain(word[-1:]).endswith("}") and bare.count("}") > bare.count("{") and not is_assignment(word):
            self.at -= 1
            word[-1] = Text(plain(word[-1:])[:-1])
        return word

    def _at_group(self) -> bool:
        return self.peek() == "(" and not self.source.startswith(("()", "( )"), self.at)

    def _group(self) -> Word:
        self.take("(")
        return [Text("("), *self.enclosed("(", ")"), Text(")")]

    def opens_pattern(self, word: Word) -> bool:
        return False

    def _expansion(self, char: str, quoted: bool) -> str | Part:
        start = self.at
        signs = self.take_while("=~^+#") if char == "$" else ""
        if signs and self.peek() in NAME_CHARACTERS and self.peek() not in DIGITS:
            part: str | Part = Parameter(self.take_while(NAME_CHARACTERS), quoted)
        else:
            self.at, signs = start, ""
            part = super()._expansion(char, quoted)
        if not isinstance(part, Parameter) or part.braced:
            return part
        parameter = ZshParameter(part.name, quoted)
        parameter.signs = signs
        if self.peek() == "[" and "]" in self.source[self.at : self.at + 80].partition("\n")[0].partition('"')[0]:
            self.take("[")
            parameter.index = self.enclosed("[", "]")
        start = self.at
        while self.peek() == ":" and self.source[self.at + 1 : self.at + 2] in set(MODIFIERS):
            self.at += 2
        if self.at > start:
            parameter.operator, parameter.operand = ":", [Text(self.source[start + 1 : self.at])]
        return parameter

    def _braced(self, quoted: bool) -> Parameter:
        flags, inner = "", None
        if self.take("("):
            flags = self.take_while(")", among=False)
            self.expect(")")
        signs = "" if self.source.startswith("#}", self.at) else self.take_while("=~^+#")
        with self.budget.nesting:
            if self.take('"'):
                inner = self.quoted_text('"')
            elif self.source.startswith(("${", "$("), self.at) and self.take("$"):
                part = self._expansion("$", quoted)
                inner = [part] if isinstance(part, Part) else []
        parameter = ZshParameter("" if inner is not None else self.parameter_name(), quoted)
        parameter.flags, parameter.signs, parameter.inner = flags, signs, inner
        return self.rest_of_braced(parameter)

    def _command(self) -> Node:
        while self.take_keyword("nocorrect"):
            pass
        if self.take_keyword("repeat"):
            return While(Test([[Arithmetic(self.required_word())]]), self._loop_body())
        if self.take_keyword("foreach"):
            return self._for(closer="end")
        start = self.at
        self.take_keyword("function")
        if self._take_empty_brackets() or (self.at > start and self.keyword() == "{"):
            function = self._function(_ANONYMOUS)
            self.skip_blanks()
            return Block([function, Simple([], [[Text(_ANONYMOUS, True)], *self._words()], [])])
        self.at = start
        return super()._command()

    def _words(self) -> list[Word]:
        words = []
        while word := self.argument():
            words.append(word)
            self.skip_blanks()
        return words

    def _function(self, name: str) -> Function:
        self.skip_lines()
        with self.budget.nesting:
            return Function(name, self._command())

    def _construct(self) -> Node:
        body = super()._construct()
        if isinstance(body, Block) and self.take_keyword("always"):
            return Block([body, super()._construct()])
        return body

    def _if(self) -> Node:
        condition = self.block()
        if self.keyword() == "then":
            return self.rest_of_if(condition)
        if self.keyword() != "{":
            with self.budget.nesting:
                return If([Branch(condition, self._chain())], Block([]))
        branches = [Branch(condition, super()._construct())]
        while self.take_keyword("elif"):
            branches.append(Branch(self.block(), super()._construct()))
        return If(branches, super()._construct() if self.take_keyword("else") else Block([]))

    def _while(self, *, until: bool) -> Node:
        return While(Pipeline([self.block()], until), self._loop_body())

    def _for(self, closer: str = "") -> Node:
        self.skip_blanks()
        if self.source.startswith("((", self.at):
            return super()._for()
        names: list[str] = []
        while not names or (self.keyword() not in ("in", "do", "{") and self.peek() in NAME_CHARACTERS):
            names.append(self.take_while(NAME_CHARACTERS) or plain(self.required_word()))
            self.skip_blanks()
        self.skip_lines()
        words: list[Word] = [[Parameter("@", True)]]
        if self.take("("):
            words = self._array().words
        elif self.take_keyword("in"):
            self.skip_blanks()
            words = self._words()
        self.skip_blanks()
        self.take(";")
        loop = For(names[0], words, self._body(closer) if closer else self._loop_body())
        loop.more_names = names[1:]
        return loop

    def _loop_body(self) -> Node:
        self.skip_blanks()
        self.take(";")
        self.skip_lines()
        if self.take_keyword("do"):
            return self._body("done")
        with self.budget.nesting:
            return self._body("}") if self.take_keyword("{") else self._chain()
