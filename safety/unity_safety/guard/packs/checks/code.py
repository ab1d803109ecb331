"""Code that has a database's or a cloud's library destroy something: inline, or in the file that is run."""

import os
import re
from collections.abc import Iterator
from itertools import chain

from unity_safety.guard.packs import inputs
from unity_safety.guard.packs.loading import PackEntry
from unity_safety.guard.packs.use import Danger, Use

# Compiling the patterns takes longer than the rest of the check, and most code has none of these.
_HINTS = (
    "drop", "truncate", "delete", "flush", "terminate", "destroy", "purge", "force:", ".del(", ").clear(", "reset(db",
    "synchronize(", "update ", "update_all", ".sql",
)  # fmt: skip
_STRING = (
    r"(?:\"{3}.*?\"{3}|'{3}.*?'{3}|\"(?>(?:[^\"\\\n]++|\\.)*)\"|'(?>(?:[^'\\\n]++|\\.)*)'|`(?>(?:[^`\\]++|\\.)*)`"
    r"|<<[<~-]?['\"]?(?P<end>[A-Z]{2,20})['\"]?[^\n]*+\n.*?^\s*(?P=end)\b)"
)
_PIECES = rf"(?ms)\\.|(?P<comment>(?:^|(?<=\s))(?://|#)[^\n]*+)|(?P<string>{_STRING})"
_RUNNER = (
    r"(?:execute\w*|exec|query\w*|raw|sql|unsafe|run|none|statement|unprepared|prepare|->do)"
    r"\s*+(?:\(\s*+(?:\$\w+,\s*+)?(?:\w{0,12}\.?(?:text|SQL|raw)\(\s*+)?)?"
)
_STATEMENT_START = r"\s*+(?:(?i:drop|truncate|delete|update|alter|begin|set|do|create)\b|--)"
_FILLED_IN = r"[$#]?\{[^{}]*\}|%s|\$[a-z]\w*"
# A checkpoint saves a database that is a file.
_LOCAL_DATABASES = ("sqlite", "duckdb", ":memory:")
_SERVERS = ("postgres", "psycopg", "asyncpg", "mysql", "mongo", "redis", "boto3", "aws-sdk", "database_url")
MAX_QUOTED = 200


def destroys(use: Use, entry: PackEntry) -> Danger | None:
    program = use.call.program
    for text in [program.text] if program else inputs.texts(use, entry):
        lowered = text.lower()
        if not any(hint in lowered for hint in _HINTS):
            continue
        is_local = any(name in lowered for name in _LOCAL_DATABASES) and not any(name in lowered for name in _SERVERS)
        if program and is_local:
            continue
        # Finding out what runs needs a parser, so that waits until something is found.
        danger = _first_danger(use, text, entry, reads_sql=not is_local)
        if danger and program:
            danger = _first_danger(use, program.live, entry, reads_sql=not is_local)
        if danger:
            danger.line = danger.line if program else 0
            return danger
    return None


def _first_danger(use: Use, text: str, entry: PackEntry, *, reads_sql: bool) -> Danger | None:
    code = re.sub(_PIECES, _without_prose, text)
    for at, statement in chain(_statements(text, code), _files_of_sql(use, code)) if reads_sql else ():
        from unity_safety.guard.packs.sql import first_loss

        if danger := first_loss(statement, "postgres"):
            danger.line = text.count("\n", 0, at) + 1
            return danger
    for pattern in entry.says:
        if found := re.search(pattern, code, re.MULTILINE):
            start = text.rfind("\n", 0, found.start()) + 1
            line = text[start:].partition("\n")[0].strip()
            return Danger(line if len(line) <= MAX_QUOTED else found[0], line=text.count("\n", 0, start) + 1)
    return None


def _without_prose(found: re.Match[str]) -> str:
    """A short string may name a command, as in `runCommand({"drop": ...})`. All keeps its place."""
    if found["comment"] or (found["string"] and " " in found[0]):
        return "".join(char if char == "\n" else " " if found["comment"] else '"' for char in found[0])
    return found[0]


def _statements(text: str, code: str) -> Iterator[tuple[int, str]]:
    """The SQL that a library is given, with its place. A table that the code makes is made in the same text."""
    made, end = "", 0
    for found in re.finditer(_PIECES, text):
        if not found["string"] or found.start() < end:
            continue
        sql, end = _joined(text, found)
        if not re.match(_STATEMENT_START, sql) or not _is_run(code, found.start(), sql):
            continue
        is_partial = bool(re.search(rf"(?:{_FILLED_IN})[\s;]*$", sql)) and len(sql.split()) > 3
        is_partial = is_partial or _is_added_to(code, found.start())
        sql = re.sub(_FILLED_IN, "x", sql)
        if sql.lstrip().upper().startswith("CREATE"):
            made += f"{sql};\n"
        # What is filled in at the end may well be the condition.
        if not (is_partial and sql.lstrip().upper().startswith(("DELETE", "UPDATE"))):
            yield found.start(), made + sql


def _files_of_sql(use: Use, code: str) -> Iterator[tuple[int, str]]:
    """The text of each SQL file that the code names, if it then hands a library something that it has read."""
    folders = [".", os.path.dirname(use.call.program.path)] if use.call.program else ["."]
    for found in re.finditer(r"""["']([\w./-]+\.sql)["']""", code):
        line_start = code.rfind("\n", 0, found.start()) + 1
        if re.search(r"(?:execute\w*|exec|query|raw|unsafe|unprepared)\s*+\(\s*+[\w$]", code[line_start:]):
            yield from ((found.start(), inputs.read(use.call, f"{folder}/{found[1]}")) for folder in folders)


def _is_added_to(code: str, at: int) -> bool:
    """Whether the string at this place goes into a variable that later gets more."""
    name = re.search(r"([\w$]+)(?:: \w+)?\s*=\s*[frb]?$", code[max(at - 200, 0) : at])
    more = name and rf"(?<![\w$]){re.escape(name[1])}\s*(?:[+.]=|<<|=\s*{re.escape(name[1])}\s*[+.])"
    return bool(more and re.search(more, code[at:]))


def _joined(text: str, first: re.Match[str]) -> tuple[str, int]:
    """A string with those that follow it, and a mark for anything else that is added."""
    sql, found = "", first
    while True:
        literal = found[0]
        sql += literal.partition("\n")[2].rpartition("\n")[0] if found["end"] else _unquoted(literal)
        glue = re.compile(r"\s*+(\+|\.(?=[\s$'\"]))?\s*+[fr]?(?=\S)|").match(text, found.end())
        following = re.compile(_PIECES).match(text, glue.end()) if glue and not found["end"] else None
        if not following or not following["string"]:
            return sql + (" {}" if glue and glue[1] else ""), found.end()
        found = following


def _unquoted(literal: str) -> str:
    quotes = 3 if literal[:3] in ('"""', "'" * 3) and len(literal) > 5 else 1
    return literal[quotes:-quotes].replace("\\n", "\n").replace("\\", "")


def _is_run(code: str, at: int, sql: str) -> bool:
    """At once, or later through a variable or a list."""
    before = code[max(at - 200, 0) : at].rstrip("frb")
    if re.search(rf"{_RUNNER}$", before):
        return True
    if not sql.split()[0].isupper():
        return False
    if name := re.search(r"([\w$]+)(?:: \w+)?\s*=\s*(?:\(\s*|(?:text|sql)\(?)?$", before):
        return bool(re.search(rf"{_RUNNER}(?<![\w$]){re.escape(name[1])}\b", code[at:]))
    is_in_list = re.search(r"(?:\[|\bin\s*\(|=\s*\()[\s\",]*$", before) or re.fullmatch(r'[\s",]*', before)
    return bool(is_in_list and re.search(rf"{_RUNNER}(?<=[(\s])[a-z$]\w*\s*[),]", code[at:]))
