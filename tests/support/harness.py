"""Playing the client's part: a session's hook events, and the transcript that it writes."""

import json
import uuid
from datetime import UTC, datetime

from unity_core.claude.folders import project_key

COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


def transcripts_folder(folder):
    return folder.sandbox.home / ".claude/projects" / project_key(str(folder))


def failures(project):
    log = project / ".claude/.unity-state/hook-failures.jsonl"
    return log.read_text() if log.exists() else ""


def totals_of(usages):
    return {"requests": len(usages)} | {name: sum(usage[name] for usage in usages) for name in COUNTS}


def rows(project, by, field="output_tokens", *flags, **options):
    return {row["key"]: row[field] for row in project.unity_json("usage", "--by", by, *flags, **options)["rows"]}


def recorded(project):
    """The usage file's requests, line by line."""
    path = project / ".claude/.session-usage.jsonl"
    entries = [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []
    return [entry for entry in entries if entry["type"] == "request"]


def line(row):
    return json.dumps(row, separators=(",", ":")) + "\n"


def reply_row(counts=(10, 100, 890, 7), *, key=None, model="model-a", stop="end_turn", **fields):
    message = {"id": key or f"msg_{uuid.uuid4().hex}", "model": model, "stop_reason": stop}
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    usage = dict(zip(COUNTS, counts, strict=True))
    return {"type": "assistant", "message": message | {"usage": usage}, "timestamp": now, "gitBranch": "HEAD"} | fields


class PlayedSession:
    """Each method runs a hook as a process, checks that no step failed, and gives the context for the model."""

    def __init__(self, project, session_id="one", folder=None):
        self.project = project
        self.folder = folder or project
        self.id = session_id
        self.transcript = transcripts_folder(self.folder) / f"{session_id}.jsonl"

    def send(self, hook, name, env=None, **fields):
        event = {"hook_event_name": name, "session_id": self.id, "transcript_path": str(self.transcript), **fields}
        output = self.folder.hook(hook, event, env).stdout
        assert not failures(self.project)
        return json.loads(output or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")

    def start(self, source="startup", env=None):
        return self.send("session-start", "SessionStart", env, source=source)

    def prompt(self, text="go on"):
        return self.send("prompt", "UserPromptSubmit", prompt=text)

    def command(self, name, arguments=""):
        return self.send("command", "UserPromptExpansion", command_name=name, command_args=arguments)

    def stop(self, reply="done", **fields):
        return self.send("stop", "Stop", last_assistant_message=reply, **fields)

    def edited(self, path):
        return self.send("after-tool", "PostToolUse", tool_name="Edit", tool_input={"file_path": str(path)})

    def compact(self):
        self.send("snapshot", "PreCompact", trigger="manual")
        return self.start("compact")

    def end(self):
        return self.send("session-end", "SessionEnd", reason="other")

    def unity(self, *args, **options):
        return self.folder.unity(*args, env={"CLAUDE_CODE_SESSION_ID": self.id}, **options)

    def log(self, *rows):
        """Add rows, or raw text, to the transcript."""
        self.transcript.parent.mkdir(parents=True, exist_ok=True)
        with self.transcript.open("a") as file:
            file.writelines(row if isinstance(row, str) else line({"cwd": str(self.folder)} | row) for row in rows)

    def turn(self, counts=(10, 100, 890, 7), **fields):
        context = self.prompt()
        self.log(reply_row(counts, **fields))
        self.stop()
        return context
