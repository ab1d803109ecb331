"""What an MCP tool would run. The protocol names no field for it, so these are the names that servers use."""

import shlex
from collections.abc import Mapping

COMMAND_FIELDS = ("command", "cmd", "commandLine", "command_line", "cli_command", "shell_command", "cmdString")
FOLDER_FIELDS = ("cwd", "workdir", "working_directory", "workingDirectory", "workingDir", "directory")
SQL_FIELDS = ("sql", "statement", "sql_query", "sqlStatements")
# Search tools take a `query` too.
SQL_TOOL_WORDS = ("sql", "postgres", "database", "db", "supabase", "neon", "snowflake", "bigquery", "clickhouse")


def command_of(given: Mapping[str, object]) -> str:
    """The shell command in a tool's input; "" if it takes none."""
    command = next((given[name] for name in COMMAND_FIELDS if given.get(name)), "")
    line = command if isinstance(command, str) else shlex.join(_texts(command))
    if not line:
        return "\n".join(_texts(given.get("commands")))
    arguments = given.get("args")
    if isinstance(arguments, list):
        line = f"{line} {shlex.join(_texts(arguments))}"
    folder = next((text for name in FOLDER_FIELDS for text in _texts(given.get(name))), "")
    return f"cd {shlex.quote(folder)} || exit\n{line}" if folder else line


def sql_of(tool_name: str, given: Mapping[str, object]) -> str:
    is_database = any(word in tool_name.lower() for word in SQL_TOOL_WORDS)
    fields = (*SQL_FIELDS, "query") if is_database else SQL_FIELDS
    return ";\n".join(text for name in fields for text in _texts(given.get(name)))


def _texts(value: object) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
