"""Firing the LAW and YOLO hooks as the client would, and reading what they said."""

import json
from dataclasses import dataclass

from unity_core.project import Project
from unity_workflow.ledger.model import Ledger


@dataclass
class Said:
    decision: str = ""
    reason: str = ""
    context: str = ""
    notice: str = ""

    @property
    def refused(self):
        """The LAWs that refused the call."""
        return [part.split()[1] for part in self.reason.split("\n\n") if part.startswith("LAW ")]

    @property
    def reminded(self):
        return [part.split()[2].rstrip(":") for part in self.context.split("\n\n") if part.startswith("Reminder, LAW")]


def fire(folder, hook, event_name, **event):
    output = json.loads(folder.hook(hook, {"hook_event_name": event_name} | event).stdout or "{}")
    failures = folder / ".claude/.unity-state/hook-failures.jsonl"
    assert not failures.exists(), failures.read_text()  # A broken step says nothing, which looks like consent.
    specific = output.get("hookSpecificOutput", {})
    fields = ("permissionDecision", "permissionDecisionReason", "additionalContext")
    return Said(*(specific.get(field, "") for field in fields), output.get("systemMessage", ""))


def shell(folder, command, tool="Bash"):
    """The command is only judged, never run."""
    return fire(folder, "guard", "PreToolUse", tool_name=tool, tool_input={"command": command})


def edit(folder, name, old, new, **event):
    tool_input = {"file_path": str(folder / name), "old_string": old, "new_string": new}
    return fire(folder, "before-edit", "PreToolUse", tool_name="Edit", tool_input=tool_input, **event)


def write(folder, name, content):
    tool_input = {"file_path": str(folder / name), "content": content}
    return fire(folder, "before-edit", "PreToolUse", tool_name="Write", tool_input=tool_input)


def prompt(folder, text, **event):
    return fire(folder, "prompt", "UserPromptSubmit", prompt=text, **event)


def slash(folder, name, args="", **event):
    return fire(folder, "command", "UserPromptExpansion", command_name=name, command_args=args, **event)


def configure(folder, settings):
    folder.write(".claude/project-config.json", settings)


def set_laws(folder, **modes):
    configure(folder, {"laws": {name.replace("_", "-"): mode for name, mode in modes.items()}})


def ledger(folder, roadmap="", todo="", decomposed="", finalized=""):
    files = {"ROADMAP": roadmap, "TODO": todo, "DECOMPOSED": decomposed, "FINALIZED": finalized}
    for name, text in files.items():
        if text is not None:
            folder.write(f"docs/{name}.md", text)


def load_ledger(folder):
    return Ledger.of(Project(str(folder)))
