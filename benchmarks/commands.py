"""Every command and hook, on a project and on one ten times its size, in starts of the bare interpreter.

    python -m benchmarks.commands

Dispatch and the board need a client or a browser, and have benchmarks of their own.
"""

import itertools
import json
import os
import sys
import tempfile

from benchmarks.timing import race, run_once
from tests.support.harness import PlayedSession, failures, reply_row
from tests.support.sandbox import BIN, Sandbox

BARE = "bare interpreter"
COMMANDS = [
    "--help",
    "config get privacy",
    "config list",
    "tasks next",
    "tasks list",
    "note --list",
    "guard check ls",
    "guard log",
    "law list",
    "law test ls",
    "law check --staged",
    "client list",
    "notify",
    "undo --list",
    "scan",
    "usage",
    "memory status",
    "persona list",
    "setup --show",
    "dispatch list",
    "diff",
    "update",
    "projects",
    "doctor",
]
SHELL_COMMANDS = ["git status", "npm test", "sed -i s/a/b/ src/part0/file0.py", "rm -r drafts", "git commit -am Fix"]


def lived_in(sandbox, scale):
    """At scale 1: 2,000 files, 100 tasks, 20 uncommitted files, 3 own LAWs and 100 requests."""
    project = sandbox.repository()
    for number in range(2000 * scale):
        project.write(f"src/part{number // 100}/file{number}.py", f"value = {number}\n")
    project.write(
        "docs/TODO.md", "".join(f"- [ ] Retry upload {number} when it fails\n" for number in range(100 * scale))
    )
    project.write("package.json", {"scripts": {"test": "vitest run"}})
    project.unity("install")
    project.commit()
    for number in range(10 * scale):
        project.write(f"src/part0/file{number}.py", "value = 'edited'\n")
        project.write(f"drafts/chapter{number}.md", f"Chapter {number}\n" * 100)
    for number in range(3 * scale):
        project.write(f".claude/laws/law-{number}.yml", f"rule: Keep to rule {number}.\nruns: tool{number} --unsafe\n")
    return project


def doors(project, scale):
    """Those of an ordinary session, then those that cost more under YOLO, which starts when they are asked for."""
    session, env = PlayedSession(project), project.sandbox.env
    session.start()
    session.log(*(reply_row() for _ in range(100 * scale)))
    session.turn()
    numbers = itertools.count()

    def unity(*words):
        return run_once([BIN / "unity", *words], cwd=project, env=env, check=words != ("doctor",))

    def close_a_task():
        in_session = env | {"CLAUDE_CODE_SESSION_ID": session.id}
        session.unity("tasks", "add", task := f"Close task {next(numbers)} now")
        return run_once([BIN / "unity", "tasks", "done", task], cwd=project, env=in_session)

    def delete_a_draft():
        hook("guard", "PreToolUse", tool_name="Bash", tool_input={"command": "rm drafts/chapter0.md"})()
        (project / "drafts/chapter0.md").unlink()

    def hook(name, event, **fields):
        known = {"session_id": session.id, "cwd": str(project), "transcript_path": str(session.transcript)}
        payload = json.dumps(known | {"hook_event_name": event} | fields).encode()
        return lambda: run_once([BIN / "unity-hook", name], stdin=payload, cwd=project, env=env)

    def after(prepare, measure):
        def both():
            prepare()
            return measure()

        return both

    path = str(project / "src/part1/file100.py")
    edit = {"tool_name": "Edit", "tool_input": {"file_path": path, "old_string": "value", "new_string": "amount"}}
    lines = {"file": {"filePath": path, "startLine": 1, "numLines": 2, "totalLines": 2}}
    read = {"tool_name": "Read", "tool_input": {"file_path": path}, "tool_response": lines}
    ordinary = {
        BARE: lambda: run_once([sys.executable, "-c", "pass"], env=env),
        **{f"unity {line}": lambda line=line: unity(*line.split()) for line in COMMANDS},
        "unity note TEXT": lambda: unity("note", f"Note {next(numbers)}"),
        "unity tasks add": lambda: unity("tasks", "add", f"Task {next(numbers)}"),
        "unity tasks done": after(
            lambda: unity("tasks", "add", "Close me"), lambda: unity("tasks", "done", "Close me")
        ),
        "unity tasks archive": lambda: unity("tasks", "archive"),
        "unity undo --yes": after(delete_a_draft, lambda: unity("undo", "--yes")),
        "unity config set": lambda: unity("config", "set", "yolo.pause_seconds", str(next(numbers))),
        "hook session-start": hook("session-start", "SessionStart", source="startup"),
        "hook prompt": hook("prompt", "UserPromptSubmit", prompt="Add a retry"),
        "hook command": hook("command", "UserPromptExpansion", command_name="workflow"),
        **{
            f"hook guard: {line[:20]}": hook("guard", "PreToolUse", tool_name="Bash", tool_input={"command": line})
            for line in SHELL_COMMANDS
        },
        "hook after-read": hook("after-read", "PostToolUse", **read),
        "hook after-tool": hook("after-tool", "PostToolUse", **edit),
        "hook before-edit": hook("before-edit", "PreToolUse", **edit),
        "hook other-tool": hook("other-tool", "PreToolUse", tool_name="WebFetch"),
        "hook subagent-stop": hook("subagent-stop", "SubagentStop"),
        "hook after-unity": hook("after-unity", "PostToolUse", tool_name="Bash"),
        "hook snapshot": hook("snapshot", "PreCompact", trigger="auto"),
        "hook stop": after(lambda: session.log(reply_row()), hook("stop", "Stop", last_assistant_message="Done.")),
        "hook stop-early": hook("stop-early", "Interrupt"),
        "hook yolo-wake": hook("yolo-wake", "Stop"),
        "hook statusline": hook("statusline", ""),
        "hook session-end": hook("session-end", "SessionEnd"),
    }
    yield ordinary
    project.unity("config", "set", "yolo.max_continuations", "1000")
    project.commit()
    session.start("resume")
    session.command("yolo")
    slower = ("hook guard: git status", "hook before-edit", "hook prompt", "hook stop")
    yield {"YOLO: unity tasks done": close_a_task, **{f"YOLO: {name}": ordinary[name] for name in slower}}
    assert (project / ".claude/.yolo-mode").exists()


def main():
    columns = []
    for scale in (1, 10):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            project = lived_in(Sandbox(scratch), scale)
            os.sync()  # Or a command that syncs one file would wait for all of these.
            columns.append({})
            for contenders in doors(project, scale):
                columns[-1] |= race(contenders, rounds=20)
            assert not failures(project), failures(project)
    print(f"{'':<36}{'small':>8}{'large':>8}{'memory':>10}")
    for name in columns[0]:
        small, large = (column[name].seconds / column[BARE].seconds for column in columns)
        print(f"{name:<36}{small:8.1f}{large:8.1f}{max(column[name].megabytes for column in columns):7.0f} MB")
    print(f"The bare interpreter starts in {columns[0][BARE].seconds * 1000:.1f} ms.")


if __name__ == "__main__":
    main()
