"""Bash's grammar, from words up to whole scripts."""

from unity_shell.bash.scanner import DIGITS, METACHARACTERS, NAME_CHARACTERS, HereDocument, Scanner
from unity_shell.bash.syntax import (
    Arm,
    Block,
    Branch,
    Case,
    Chain,
    For,
    Function,
    If,
    Link,
    Node,
    Parameter,
    Pipeline,
    Redirect,
    Redirected,
    Simple,
    Subshell,
    Test,
    Text,
    While,
    Word,
    is_assignment,
    plain,
)
from unity_shell.limits import Budget

_OPENERS = {"if", "for", "select", "while", "until", "case", "{", "[["}
_LONGEST_KEYWORD = len("nocorrect")


def parse(source: str, budget: Budget) -> Node:
    return Parser(source, budget).script()


class Parser(Scanner):
    CLOSERS = frozenset({"then", "elif", "else", "fi", "do", "done", "esac", "}"})
    REDIRECTIONS: tuple[str, ...] = ("<<<", "<<-", "<<", "<>", "<&", "<", ">>", ">|", ">&", ">", "&>>", "&>")
    BACKGROUND: tuple[str, ...] = ("&",)
    needs_commands = True  # Whether a body may not be empty.

    def argument(self) -> Word:
        """The next word of a simple command."""
        return self.word()

    def keyword(self) -> str:
        """The next word, if it is short enough to be a reserved one."""
        self.skip_blanks()
        ahead = self.source[self.at : self.at + _LONGEST_KEYWORD + 1]
        for length, char in enumerate(ahead):
            if char in METACHARACTERS:
                return ahead[:length]
        return ahead

    def take_keyword(self, keyword: str) -> bool:
        return self.keyword() == keyword and self.take(keyword)

    def block(self) -> Block:
        """Statements, up to whatever closes them."""
        statements: list[Node] = []
        with self.budget.nesting:
            self.skip_lines()
            while self.peek() not in ("", ")", ";") and self.keyword() not in self.CLOSERS:
                statement = self._chain()
                background = any(map(self.take, self.BACKGROUND))
                statements.append(Subshell(statement) if background else statement)
                ends_arm = self.source.startswith((";;", ";&", ";|"), self.at)
                if not background and self.peek() != "\n" and (ends_arm or not self.take(";")):
                    break
                self.skip_lines()
        return Block(statements)

    def _body(self, closer: str = "") -> Block:
        body = self.block()
        if closer and not (self.take(closer) if closer == ")" else self.take_keyword(closer)):
            raise self.unexpected(closer)
        if self.needs_commands and not body.statements:
            raise self.unexpected("a command")
        return body

    def _chain(self) -> Node:
        first, rest = self._pipeline(), []
        while self.take("&&") or self.take("||"):
            operator = self.source[self.at - 2 : self.at]
            self.skip_lines()
            rest.append(Link(operator, self._pipeline()))
        return Chain(first, rest) if rest else first

    def _pipeline(self) -> Node:
        negated = prefixed = False
        while (keyword := self.keyword()) in ("!", "time"):
            self.take(keyword)
            prefixed = True
            negated ^= keyword == "!"
            if keyword == "time":
                self.take_keyword("-p")
        if prefixed and self.peek() in ("", "\n", ";"):
            return Block([])
        stages = [self._command()]
        while not self.source.startswith("||", self.at) and (self.take("|&") or self.take("|")):
            self.skip_lines()
            stages.append(self._command())
        return Pipeline(stages, negated) if negated or len(stages) > 1 else stages[0]

    def _command(self) -> Node:
        keyword = self.keyword()
        if keyword in _OPENERS or self.peek() == "(":
            return self._compound()
        if keyword in self.CLOSERS or keyword in ("in", "]]", "!"):
            raise self.unexpected()
        if self.take_keyword("function"):
            name = plain(self.required_word())
            self._take_empty_brackets()
            return self._function(name)
        if self.take_keyword("coproc"):
            start = self.at
            self.skip_blanks()
            self.take_while(NAME_CHARACTERS)
            if self.keyword() != "{" and self.peek() != "(":  # Only a compound command may have a name before it.
                self.at = start
            return Subshell(self._command())
        return self._simple()

    def _take_empty_brackets(self) -> bool:
        start = self.at
        found = self.take_while(" \t(").strip() == "(" and self.take(")")
        self.at = self.at if found else start
        return found

    def _function(self, name: str) -> Function:
        self.skip_lines()
        return Function(name, self._compound())

    def _simple(self) -> Node:
        command = Simple([], [], [])
        while True:
            if redirect := self._redirect():
                command.redirects.append(redirect)
            elif word := self.argument():
                (command.assignments if not command.words and is_assignment(word) else command.words).append(word)
            else:
                break
        if len(command.words) == 1 and not (command.assignments or command.redirects) and self._take_empty_brackets():
            return self._function(plain(command.words[0]))
        if not (command.words or command.assignments or command.redirects):
            raise self.unexpected("a command")
        return command

    def _redirect(self) -> Redirect | None:
        self.skip_blanks()
        start = self.at
        if self.take("{"):
            self.at = self.at if self.take_while(NAME_CHARACTERS) and self.take("}") else start
        else:
            self.take_while(DIGITS)
        descriptor = self.source[start : self.at]
        operators = ("<", ">") if descriptor else self.REDIRECTIONS
        if not self.source.startswith(operators, self.at) or self.source.startswith(("<(", ">("), self.at):
            self.at = start
            return None
        operator = next(operator for operator in self.REDIRECTIONS if self.take(operator))
        self.skip_blanks()
        start = self.at
        redirect = Redirect(descriptor, operator, self.required_word())
        if operator in ("<<", "<<-"):
            written = self.source[start : self.at]
            texts = [part.text for part in redirect.target if isinstance(part, Text)]
            delimiter = "".join(texts) if len(texts) == len(redirect.target) else written.replace('"', "")
            self.open_documents.append(HereDocument(redirect, delimiter, expands=delimiter == written))
            redirect.target = []
        return redirect

    def _compound(self) -> Node:
        body = self._construct()
        redirects = list(iter(self._redirect, None))
        return Redirected(body, redirects) if redirects else body

    def _construct(self) -> Node:
        keyword = self.keyword()
        if arithmetic := self.arithmetic():
            return Test([[arithmetic]])
        if self.take("("):
            return Subshell(self._body(")"))
        if keyword not in _OPENERS:
            raise self.unexpected("{")
        self.take(keyword)
        if keyword == "{":
            return self._body("}")
        if keyword in ("while", "until"):
            return self._while(until=keyword == "until")
        return {"if": self._if, "case": self._case, "[[": self._test}.get(keyword, self._for)()

    def _while(self, *, until: bool) -> Node:
        return While(Pipeline([self._body("do")], until), self._body("done"))

    def _if(self) -> Node:
        return self.rest_of_if(self._body())

    def rest_of_if(self, condition: Node) -> Node:
        if not self.take_keyword("then"):
            raise self.unexpected("then")
        branches = [Branch(condition, self._body())]
        while self.take_keyword("elif"):
            branches.append(Branch(self._body("then"), self._body()))
        if self.take_keyword("else"):
            return If(branches, self._body("fi"))
        if not self.take_keyword("fi"):
            raise self.unexpected("fi")
        return If(branches, Block([]))

    def _for(self) -> Node:
        self.skip_blanks()
        if arithmetic := self.arithmetic():
            return While(Test([[arithmetic]]), self._loop_body())
        name = plain(self.required_word())
        self.skip_lines()
        words: list[Word] = [[Parameter("@", True)]]
        if self.take_keyword("in"):
            words = []
            self.skip_blanks()
            while self.peek() not in (";", "\n"):
                words.append(self.required_word())
                self.skip_blanks()
        return For(name, words, self._loop_body())

    def _loop_body(self) -> Node:
        self.skip_blanks()
        self.take(";")
        self.skip_lines()
        if self.take_keyword("{"):
            return self._body("}")
        if not self.take_keyword("do"):
            raise self.unexpected("do")
        return self._body("done")

    def _case(self) -> Node:
        case = Case(self.required_word(), [])
        self.skip_lines()
        if not self.take_keyword("in"):
            raise self.unexpected("in")
        self.skip_lines()
        while not self.take_keyword("esac"):
            self.take("(")
            patterns: list[Word] = []
            while not patterns or self.take("|"):
                patterns.append(self.required_word())
                self.skip_blanks()
            self.expect(")")
            body = self.block()
            falls_through = self.take(";;&") or self.take(";&") or self.take(";|")
            if not falls_through and self.keyword() != "esac":
                self.expect(";;")
            case.arms.append(Arm(patterns, body, falls_through))
            self.skip_lines()
        return case

    def _test(self) -> Node:
        words: list[Word] = []
        self.skip_lines()
        while not self.take_keyword("]]"):
            if words and plain(words[-1]) == "=~":
                words.append(self._regular_expression())
            elif words and plain(words[-1]) in ("=", "==", "!=") and (word := self.argument()):
                words.append(word)
            elif self.take("!("):
                words += [[Text("!")], [Text("(")]]
            elif word := self.word():
                words.append(word)
            elif operator := next(filter(self.take, ("&&", "||", "(", ")", "<", ">")), ""):
                words.append([Text(operator)])
            else:
                raise self.unexpected("]]")
            self.skip_lines()
        if not words:
            raise self.unexpected("a test")
        return Test(words)

    def _regular_expression(self) -> Word:
        word = self.until(" \t\n&;()")
        while self.take("("):
            word += self.enclosed("(", ")") + self.until(" \t\n&;()")
        return word or [Text("")]
