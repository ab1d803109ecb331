"""What an MCP tool would do. The protocol names no fields for that, so these are the names that servers use."""

import json
import shlex
from collections.abc import Mapping

from unity_core.wording import words_in
from unity_safety.action import OTHER, WRITE, Action, Actor, Replacement

COMMAND_FIELDS = ("command", "cmd", "commandLine", "command_line", "cli_command", "shell_command", "cmdString")
WRAPPING_FIELDS = ("params", "arguments", "input")
FOLDER_FIELDS = ("cwd", "workdir", "working_directory", "workingDirectory", "workingDir", "directory")
SQL_FIELDS = ("sql", "statement", "sql_query", "sqlStatements")
# Search tools take a `query` too.
SQL_TOOL_WORDS = ("sql", "postgres", "database", "db", "supabase", "neon", "snowflake", "bigquery", "clickhouse")
PATH_FIELDS = (
    "path", "paths", "file_path", "filePath", "filepath", "relative_path", "pathInProject", "target_file", "filename",
)  # fmt: skip
CONTENT_FIELDS = ("content", "contents", "file_text", "text")
OLD_FIELDS = ("oldText", "old_text", "old_string", "old_str")
NEW_FIELDS = ("newText", "new_text", "new_string", "new_str", "repl", "body", *CONTENT_FIELDS)
SOURCE_FIELDS = ("source", "source_path", "sourcePath", "src", "from", "old_path", "oldPath", *PATH_FIELDS)
DESTINATION_FIELDS = ("destination", "destination_path", "destinationPath", "dest", "dst", "to", "new_path", "newPath")
# With one of these, a path is on a forge, in a bucket or on another machine.
ELSEWHERE_FIELDS = ("owner", "repo", "repository", "project_id", "bucket", "bucketName", "host", "hostname", "url")

READING = {"get", "list", "read", "search", "find", "view", "show", "describe", "lookup", "count", "resolve", "tree"}
CHANGING = {"write", "create", "save", "edit", "replace", "insert", "patch", "update", "append", "apply", "run", "exec"}
REMOVING = {"delete", "remove", "rm", "rmdir", "unlink", "trash"}
MOVING = {"move", "rename", "mv"}
# Beside a verb that removes, any other word means a part of the file, as in `delete_lines`.
FOR_WHOLE_FILES = {
    "file",
    "files",
    "directory",
    "directories",
    "dir",
    "folder",
    "path",
    "paths",
    "multiple",
    "or",
    "fs",
}


def action_of(actor: Actor, tool: str, given: Mapping[str, object]) -> Action:
    words = set(words_in(tool.rpartition("__")[2]))
    arguments = json.dumps(given, ensure_ascii=False, sort_keys=True)
    for name in WRAPPING_FIELDS:
        if isinstance(inner := given.get(name), dict):
            given = {**inner, **given}
    only_reads = not words.isdisjoint(READING) and words.isdisjoint(CHANGING | REMOVING | MOVING)
    action = Action(actor, OTHER, tool, command=_command_of(given), sql=_sql_of(tool, given))
    if not only_reads and not any(given.get(name) for name in ELSEWHERE_FIELDS):
        action = _on_files(actor, tool, words, given) or action
    action.arguments = arguments
    action.is_opaque = bool(action.command) or not only_reads
    return action


def _on_files(actor: Actor, tool: str, words: set[str], given: Mapping[str, object]) -> Action | None:
    """A move or a delete is given as the command that would do the same."""
    sources, destination = _first(given, SOURCE_FIELDS), _first(given, DESTINATION_FIELDS)
    if sources and destination and not words.isdisjoint({"copy", *MOVING}):
        program = ["cp", "-r"] if "copy" in words else ["mv"]
        return Action(actor, OTHER, tool, command=shlex.join([*program, "--", *sources, destination[0]]))
    paths = _first(given, PATH_FIELDS)
    if paths and not words.isdisjoint(REMOVING) and words <= REMOVING | FOR_WHOLE_FILES:
        return Action(actor, OTHER, tool, command=shlex.join(["rm", "-r", "--", *paths]))
    if not paths or not paths[0]:
        return None
    edits = given.get("edits")
    changes = [each for each in (edits if isinstance(edits, list) else [given]) if isinstance(each, dict)]
    is_partial = "edits" in given or not words.isdisjoint({"edit", "replace", "insert", "patch", *REMOVING})
    if is_partial or _first(given, OLD_FIELDS):
        replacements = [
            Replacement(next(iter(_first(each, OLD_FIELDS)), None), "".join(_first(each, NEW_FIELDS)))
            for each in changes
        ]
        return Action(actor, WRITE, tool, path=paths[0], replacements=replacements)
    if content := _first(given, CONTENT_FIELDS):
        if "append" in words or given.get("mode") == "append":
            return Action(actor, WRITE, tool, path=paths[0], addition=content[0])
        return Action(actor, WRITE, tool, path=paths[0], content=content[0])
    return None


def _command_of(given: Mapping[str, object]) -> str:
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


def _sql_of(tool_name: str, given: Mapping[str, object]) -> str:
    is_database = any(word in tool_name.lower() for word in SQL_TOOL_WORDS)
    fields = (*SQL_FIELDS, "query") if is_database else SQL_FIELDS
    return ";\n".join(text for name in fields for text in _texts(given.get(name)))


def _first(given: Mapping[str, object], names: tuple[str, ...]) -> list[str]:
    """The text or texts of the first of these fields that has any."""
    return next(filter(None, (_texts(given.get(name)) for name in names)), [])


def _texts(value: object) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
