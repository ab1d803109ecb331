"""Finding the statement that destroys data in some SQL."""

from __future__ import annotations

import operator
import re
from itertools import groupby

from unity_safety.guard.packs.use import Danger
from unity_shell.limits import Unreadable
from unity_shell.marks import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_safety.guard.packs.sql_statements import Statement

MAX_CHARACTERS = 1_000_000
MAX_DEPTH = 4
_VERBS = ("DROP", "TRUNCATE", "DELETE", "UPDATE")
_ANY_VERB = rf"(?i)\b(?:{'|'.join(_VERBS)}|RESET|PURGE|RESTORE|OVERWRITE|REPLACE\s+(?:TABLE|DATABASE|SCHEMA))\b"
_LEADING_VERB = rf"(?im)(?:^|;)[ \t]*+(?:{'|'.join(_VERBS)})\b"
# By their first words.
_REPLACING = (
    "RESET MASTER", "RESET BINARY", "RESET REPLICA", "RESET SLAVE", "PURGE", "RESTORE DATABASE", "INSERT OVERWRITE",
    "CREATE OR REPLACE TABLE", "CREATE OR REPLACE DATABASE", "CREATE OR REPLACE SCHEMA",
)  # fmt: skip
# These only define or describe what the verbs in them would do.
_DEFINITIONS = ("CREATE", "GRANT", "REVOKE", "DENY", "COMMENT", "SHOW", "HELP", "MERGE", "PREPARE", "DESCRIBE")
# After one of these, a verb is part of a clause or a name, as in ON DELETE and FOR UPDATE.
_NOT_A_STATEMENT = {"ON", "FOR", "DO", "KEY", "OR", "OF", "AS", "BY", "SELECT", "FROM", "WHERE", "AND", ".", ",", "="}
_HOLD_DATA = {"TABLE", "DATABASE", "SCHEMA", "KEYSPACE", "TABLESPACE", "OWNED", "MEASUREMENT", "SERIES", "DATASET"}
_HARMLESS_DROPS = {"CONSTRAINT", "DEFAULT", "NOT", "INDEX", "KEY", "FOREIGN", "PRIMARY", "CHECK", "IDENTITY"}
_COMPARISONS = {"=": operator.eq, "<>": operator.ne, "!=": operator.ne, "<": operator.lt, ">": operator.gt}
_ENDS_CONDITION = {"RETURNING", "ORDER", "LIMIT", *_VERBS, "SELECT", "INSERT"}


def first_loss(text: str, dialect: str, depth: int = 0) -> Danger | None:
    if not re.search(_ANY_VERB, text):
        return None
    from unity_safety.guard.packs.sql_statements import (
        statements_in,  # Slow to load.
        without_client_lines,
    )

    text = without_client_lines(text)
    statements = list(statements_in(text[:MAX_CHARACTERS], dialect))
    created = {each.object_after(0) for each in statements if each.words[0] == "CREATE"}
    fresh: set[str] = set()  # Made by this very text, so they hold nothing of the user's.
    pending: Danger | None = None
    in_transaction = False
    for statement in statements:
        first = statement.words[0]
        if first == "CREATE" and "EXISTS" not in statement.words[:7]:
            fresh.add(statement.object_after(0)[1])
        if first in ("BEGIN", "START") and len(statement.words) <= 2:
            in_transaction = True
        elif first == "ROLLBACK" and "TO" not in statement.words:
            pending, in_transaction = None, False
        elif first in ("COMMIT", "END"):
            if pending:
                return pending
            in_transaction = False
        elif loss := _loss_in(statement, dialect, depth, fresh, created):
            # MySQL and Oracle commit before a DROP or a TRUNCATE.
            if not in_transaction or (dialect in ("mysql", "oracle") and first not in ("DELETE", "UPDATE")):
                return loss
            pending = pending or loss
    if not pending and re.search(_LEADING_VERB, text[MAX_CHARACTERS - 20 :]):
        raise Unreadable(f"its SQL is longer than {MAX_CHARACTERS:,} characters")
    return pending


def _loss_in(
    statement: Statement, dialect: str, depth: int, fresh: set[str], created: set[tuple[str, str]]
) -> Danger | None:
    words = statement.words
    if any(words[: start.count(" ") + 1] == start.split() for start in _REPLACING):
        return Danger(statement.shown, "discard what is there now", "Dump it first.")
    if words[0] in _DEFINITIONS:
        return None
    if words[0] == "EXPLAIN" and "ANALYZE" not in statement.text[:40].upper():
        return None
    runs_its_strings = words[0] == "DO" or not {"EXECUTE", "EXEC", "GEXEC"}.isdisjoint(words)
    # The name of what such a string drops is often added to it as it runs.
    for inner in statement.strings if runs_its_strings and depth < MAX_DEPTH else []:
        if loss := first_loss(f"{inner} name", dialect, depth + 1):
            return loss
    for at, word in enumerate(words):
        if word not in _VERBS or words[at + 1 : at + 2] in (["("], []):  # TRUNCATE is a function too.
            continue
        starts = at == 0 or words[at - 1] not in _NOT_A_STATEMENT or words[0] == "ALTER"
        if starts and (harm := _harm_at(statement, at, fresh, created)):
            instead = "Add a WHERE." if word in ("DELETE", "UPDATE") else "Dump it first, or rename it."
            return Danger(statement.shown, harm, instead)
    return None


def _harm_at(statement: Statement, at: int, fresh: set[str], created: set[tuple[str, str]]) -> str | None:
    words, verb = statement.words, statement.words[at]
    kind, name = statement.object_after(at)
    if words[0] == "ALTER":
        if statement.object_after(0)[1] in fresh or words[at - 1] == "ON":
            return None
        if verb in ("DROP", "TRUNCATE"):
            return None if kind in _HARMLESS_DROPS else "drop a column or a partition, with its data"
    elif verb == "DROP":
        only_own = name in fresh and "," not in words
        if only_own or words[at + 1] in ("TEMP", "TEMPORARY") or (kind not in _HOLD_DATA and (kind, name) in created):
            return None
        return f"drop the {kind.lower()}, with all the data in it" if kind in _HOLD_DATA else "drop part of a database"
    table = name if kind in ("TABLE", "FROM", "ONLY") else kind
    if table in fresh and "," not in words[at : at + 4]:
        return None
    if verb == "TRUNCATE":
        return "delete every row"
    clause = _clause(statement, at)
    if (verb == "UPDATE" and "SET" not in clause) or not _takes_every_row(clause):
        return None
    return "delete every row" if verb == "DELETE" else "overwrite every row"


def _clause(statement: Statement, at: int) -> list[str]:
    """The words of the statement that starts at `at`, but for subqueries."""
    level, clause = statement.depths[at], []
    inside_query = False
    for index in range(at + 1, len(statement.words)):
        word, depth = statement.words[index], statement.depths[index]
        if depth < level or (depth == level and word in _VERBS):
            break
        inside_query = depth > level and (inside_query or word == "SELECT")
        # Only an OR at the top gives a row another way in.
        if not inside_query and word not in ("(", ")"):
            clause.append("(OR)" if word == "OR" and depth > level else word)
    return clause


def _takes_every_row(clause: list[str]) -> bool:
    if not all(map(is_known, clause[-1:])) and len(clause) > 2:
        return False  # The WHERE may be in the part that cannot be worked out.
    if "WHERE" not in clause:
        return {"LIMIT", "TOP", "JOIN"}.isdisjoint(clause)
    choices: list[list[str]] = [[]]
    for word in clause[clause.index("WHERE") + 1 :]:
        if word in _ENDS_CONDITION:
            break
        if word == "OR":
            choices.append([])
        else:
            choices[-1].append(word)
    return "LIMIT" not in clause and any(map(_is_always_true, choices))


def _is_always_true(words: list[str]) -> bool:
    parts = [list(part) for is_and, part in groupby(words, lambda word: word == "AND") if not is_and]
    return bool(parts) and all(map(_holds_for_every_row, parts))


def _holds_for_every_row(words: list[str]) -> bool:
    match words:
        case ["TRUE" | "1"] | ["NOT", "FALSE"] | ["ID", ">" | ">=", "0"] | ["ID", "IS", "NOT", "NULL"]:
            return True
        case [_, "LIKE" | "ILIKE", "'%"]:
            return True
        case [left, sign, right] if sign in _COMPARISONS and left.isdecimal() and right.isdecimal():
            return bool(_COMPARISONS[sign](float(left), float(right)))
        case [left, "=", right]:
            return left == right
    return False
