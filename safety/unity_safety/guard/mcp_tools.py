"""MCP tools that hand SQL to a database, or whose name says that they delete something."""

from fnmatch import fnmatchcase

from unity_core.wording import words_in
from unity_safety.action import Action
from unity_safety.guard.finding import UNREADABLE, Finding, way_to_allow
from unity_safety.guard.packs.words import DELETING, REMOVING
from unity_shell.limits import Budget, Unreadable

# With one of these, the milder verbs count too.
_KEPT = (
    "database db table collection bucket volume cluster secret backup index topic queue instance domain zone project"
    " repository repo user member file object record"
)
# What is made again in a moment, or belongs to the session.
_PASSING = "cache cookie breakpoint tab label reaction draft todo line cell drag browser annotation"
_READING = ("get", "list", "search", "find", "read", "describe", "preview", "check", "can")


def findings(action: Action) -> list[Finding]:
    found = [*_by_name(action), *_by_sql(action)]
    if not found or not action.config.get("guard.enabled"):
        return []
    allowed = action.config.get("guard.allowed_commands")
    if any(fnmatchcase(action.tool, pattern) for pattern in allowed if "__" in pattern):
        return []
    return [each for each in found if each.rule == UNREADABLE or action.config.get(f"guard.rules.{each.rule}")]


def _by_name(action: Action) -> list[Finding]:
    words = words_in(action.tool.rpartition("__")[2])
    nouns = {word.removesuffix("s") for word in words}
    if action.command or words[:1] == [] or words[0] in _READING or not nouns.isdisjoint(_PASSING.split()):
        return []
    removes_what_is_kept = not REMOVING.isdisjoint(words) and not nouns.isdisjoint(_KEPT.split())
    resets_a_database = "reset" in words and not nouns.isdisjoint(("migrate", "schema", "branch"))
    if DELETING.isdisjoint(words) and not removes_what_is_kept and not resets_a_database:
        return []
    return [Finding("service", f"{action.tool} {action.arguments}", instead=way_to_allow([action.tool]))]


def _by_sql(action: Action) -> list[Finding]:
    if not action.sql:
        return []
    from unity_safety.guard.packs import sql

    try:
        with Budget().alarm():
            danger = sql.first_loss(action.sql, "mysql" if "mysql" in action.tool.lower() else "postgres")
    except Unreadable as error:
        return [Finding(UNREADABLE, str(error))]
    return [Finding("database", danger.target, harm=danger.harm, instead=danger.instead)] if danger else []
