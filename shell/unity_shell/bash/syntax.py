"""The syntax tree of a Bash script."""

from __future__ import annotations


class Part:
    """A piece of a word."""

    quoted = False


Word = list[Part]


class Text(Part):
    def __init__(self, text: str, quoted: bool = False) -> None:
        self.text = text
        self.quoted = quoted


class Parameter(Part):
    """`${<prefix><name>[<index>]<operator><operand>}`"""

    braced = False
    prefix = ""
    index: Word | None = None
    operator = ""

    def __init__(self, name: str, quoted: bool) -> None:
        self.name = name
        self.quoted = quoted
        self.operand: Word = []

    @property
    def is_list(self) -> bool:
        return "@" in (self.name, plain(self.index or []))


class Substitution(Part):
    """`kind` is `$` for a command's output, and `<` or `>` for a pipe with a name."""

    def __init__(self, body: Node, kind: str, quoted: bool) -> None:
        self.body = body
        self.kind = kind
        self.quoted = quoted


class Arithmetic(Part):
    def __init__(self, expression: Word) -> None:
        self.expression = expression


class Array(Part):
    """The `(a b)` of an assignment."""

    def __init__(self, words: list[Word]) -> None:
        self.words = words


class Redirect:
    """The target of a here-document is its body."""

    def __init__(self, descriptor: str, operator: str, target: Word) -> None:
        self.descriptor = descriptor
        self.operator = operator
        self.target = target


class Node:
    pass


class Simple(Node):
    def __init__(self, assignments: list[Word], words: list[Word], redirects: list[Redirect]) -> None:
        self.assignments = assignments
        self.words = words
        self.redirects = redirects


class Redirected(Node):
    def __init__(self, body: Node, redirects: list[Redirect]) -> None:
        self.body = body
        self.redirects = redirects


class Pipeline(Node):
    def __init__(self, stages: list[Node], negated: bool) -> None:
        self.stages = stages
        self.negated = negated


class Link:
    def __init__(self, operator: str, command: Node) -> None:
        self.operator = operator
        self.command = command


class Chain(Node):
    """Commands joined by `&&` and `||`."""

    def __init__(self, first: Node, rest: list[Link]) -> None:
        self.first = first
        self.rest = rest


class Block(Node):
    def __init__(self, statements: list[Node]) -> None:
        self.statements = statements


class Subshell(Node):
    """Parentheses, or a command in the background."""

    def __init__(self, body: Node) -> None:
        self.body = body


class Branch:
    def __init__(self, condition: Node, body: Node) -> None:
        self.condition = condition
        self.body = body


class If(Node):
    def __init__(self, branches: list[Branch], otherwise: Node) -> None:
        self.branches = branches
        self.otherwise = otherwise


class For(Node):
    def __init__(self, name: str, words: list[Word], body: Node) -> None:
        self.name = name
        self.more_names: list[str] = []  # In zsh, each round may take several items.
        self.words = words
        self.body = body


class While(Node):
    def __init__(self, condition: Node, body: Node) -> None:
        self.condition = condition
        self.body = body


class Arm:
    def __init__(self, patterns: list[Word], body: Node, falls_through: bool) -> None:
        self.patterns = patterns
        self.body = body
        self.falls_through = falls_through


class Case(Node):
    def __init__(self, subject: Word, arms: list[Arm]) -> None:
        self.subject = subject
        self.arms = arms


class Function(Node):
    def __init__(self, name: str, body: Node) -> None:
        self.name = name
        self.body = body


class Test(Node):
    """`[[ ... ]]`, or `(( ... ))` as one word."""

    def __init__(self, words: list[Word]) -> None:
        self.words = words


def plain(word: Word) -> str:
    """The text of a word that has no quoting and no expansion; else ""."""
    return word[0].text if len(word) == 1 and isinstance(word[0], Text) and not word[0].quoted else ""


def is_assignment(word: Word) -> bool:
    if not (word and isinstance(word[0], Text)) or word[0].quoted:
        return False
    name, equals, _ = word[0].text.partition("=")
    name, bracket, _ = name.removesuffix("+").partition("[")
    indexed = bracket and any(isinstance(part, Text) and ("]=" in part.text or "]+=" in part.text) for part in word)
    return name.isidentifier() and bool(indexed or (equals and not bracket))
