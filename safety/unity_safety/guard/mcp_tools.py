"""MCP tools that hand SQL to a database."""

from unity_safety.action import Action
from unity_safety.guard.finding import UNREADABLE, Finding
from unity_shell.limits import Budget, Unreadable


def findings(action: Action) -> list[Finding]:
    if not (action.sql and action.config.get("guard.enabled") and action.config.get("guard.rules.database")):
        return []
    from unity_safety.guard.packs import sql

    try:
        with Budget().alarm():
            loss = sql.first_loss(action.sql, "mysql" if "mysql" in action.tool.lower() else "postgres")
    except Unreadable as error:
        return [Finding(UNREADABLE, str(error))]
    return [Finding("database", loss.target, harm=loss.harm, instead=loss.instead)] if loss else []
