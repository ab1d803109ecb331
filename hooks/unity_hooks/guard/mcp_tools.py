"""MCP tools that hand SQL to a database."""

from __future__ import annotations

from unity_hooks import mcp
from unity_hooks.guard.finding import UNREADABLE, Finding
from unity_hooks.shell.limits import Budget, Unreadable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.event import Event


def findings(event: Event) -> list[Finding]:
    text = mcp.sql_of(event.tool_name, event.tool_input)
    if not (text and event.config.get("guard.enabled") and event.config.get("guard.rules.database")):
        return []
    from unity_hooks.guard.packs import sql

    try:
        with Budget().alarm():
            loss = sql.first_loss(text, "mysql" if "mysql" in event.tool_name.lower() else "postgres")
    except Unreadable as error:
        return [Finding(UNREADABLE, str(error))]
    return [Finding("database", loss.target, harm=loss.harm, instead=loss.instead)] if loss else []
