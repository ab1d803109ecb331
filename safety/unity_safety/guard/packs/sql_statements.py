"""Splitting SQL into statements and words, with sqlglot's tokenizer, which knows each dialect's strings and comments.

Its parser cannot take over. It leaves `DROP OWNED`, `DROP KEYSPACE`, `DO` and `EXPLAIN ANALYZE` as opaque text, and
fails on `DROP DATABASE a WITH (FORCE)`, so the words would have to be read as well.
"""

from collections.abc import Iterator
from functools import cache

from sqlglot import Dialect, Tokenizer, TokenType
from sqlglot.errors import TokenError

from unity_shell.limits import MAX_NESTING, Unreadable

_FILLERS = {"OR", "REPLACE", "TEMP", "TEMPORARY", "UNIQUE", "UNLOGGED", "MATERIALIZED", "IF", "EXISTS", "CONCURRENTLY"}


class Statement:
    """`words` are in upper case. A string or a quoted name keeps a quote in front, so that it is never a keyword."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.depths: list[int] = []
        self.strings: list[str] = []
        self.text = ""

    @property
    def shown(self) -> str:
        return " ".join(self.text.split())

    def object_after(self, start: int) -> tuple[str, str]:
        """The kind and the name of what a CREATE or DROP at `start` is about."""
        words = [word for word in self.words[start + 1 : start + 12] if word not in _FILLERS]
        kind, name, dot, rest, *_ = [*words, "", "", "", ""]
        return kind, f"{name}.{rest}" if dot == "." else name


def without_client_lines(text: str) -> str:
    """The rows of a dump and the clients' own commands are no SQL, and their quotes need not be balanced."""
    kept, in_rows = [], False
    for line in text.removeprefix("\ufeff").split("\n"):
        word = line.strip().upper()
        if in_rows:
            in_rows = word != "\\."
        elif word.startswith("COPY ") and word.endswith("FROM STDIN;"):
            in_rows = True
        elif word in ("GO", "/") or (word[:1] in ("\\", ".") and word[1:2].isalpha() and ";" not in word):
            kept.append("GEXEC;" if word == "\\GEXEC" else ";")
        else:
            kept.append(line)
    return "\n".join(kept)


@cache
def _tokenizer(name: str) -> Tokenizer:
    dialect = Dialect.get_or_raise(name)
    # It would take all that follows one of its COMMANDS, such as DO and EXPLAIN, for one string.
    tokenizer: Tokenizer = type("Tokenizer", (dialect.tokenizer_class,), {"COMMANDS": set()})(dialect=dialect)
    return tokenizer


def statements_in(text: str, dialect: str) -> Iterator[Statement]:
    tokenizer = _tokenizer(dialect)
    try:
        tokens = tokenizer.tokenize(text)
    except TokenError:
        tokens = tokenizer.tokens  # A client runs the statements before the broken one.
    statement, depth, start = Statement(), 0, 0
    for token in tokens:
        if token.token_type == TokenType.SEMICOLON:
            if statement.words:
                statement.text = text[start : token.start]
                yield statement
            statement, depth = Statement(), 0
            continue
        if not statement.words:
            start = token.start
        is_string = token.token_type.name.endswith("STRING")
        if is_string:
            statement.strings.append(token.text)
        quoted = is_string or token.token_type == TokenType.IDENTIFIER
        words = [f"'{token.text}"] if quoted else token.text.upper().split()
        depth -= words == [")"]
        statement.words += words
        statement.depths += [depth] * len(words)
        depth += words == ["("]
        if depth > MAX_NESTING:
            raise Unreadable(f"its SQL nests more than {MAX_NESTING} levels deep")
    if statement.words:
        statement.text = text[start:]
        yield statement
