"""How the Claude Code client is called: its command line, its environment, and what it says is running."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys

from unity_core import files, git
from unity_core.errors import UnityError
from unity_dispatch import hook, transcript, webhook
from unity_dispatch.records import RUN_VARIABLE, DispatchRecord, make_folder, write_private
from unity_dispatch.request import Request

DEFAULT_RULES = ("Bash(git add:*)", "Bash(git commit:*)", "Bash(unity dispatch done:*)")
# What a calling session, its terminal or a git hook exports about itself. Other CLAUDE_* variables are the user's.
_NOT_INHERITED = {
    *("CLAUDECODE", "CLAUDE_PID", "CLAUDE_EFFORT", "CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE", "CLAUDE_CONFIG_DIR"),
    *("CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_EXECPATH"),
    *("CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_CHILD_NOTES_DIR", "CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS"),
    *("CLAUDE_CODE_MESSAGING_SOCKET", "CLAUDE_CODE_MESSAGING_TOKEN", "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"),
    *("AI_AGENT", "TMUX", "TMUX_PANE"),
    *git.REPOSITORY_VARIABLES,
}
# In a run's folder.
_BIN, _SETTINGS, _SHELL_SETUP = "bin", "settings.json", "shell-setup"


def locate() -> str:
    if found := shutil.which("claude") or shutil.which("claude", path=os.path.expanduser("~/.local/bin")):
        return os.path.abspath(found)
    raise UnityError("`claude` is not on PATH.", fix="Install Claude Code and sign in, then try again.")


def run_environment(record: DispatchRecord) -> dict[str, str]:
    """The caller's environment, for the runner and all that it starts. The webhook's settings stay out."""
    left_out = {*_NOT_INHERITED, *webhook.VARIABLES.values()}
    kept = {name: value for name, value in os.environ.items() if name not in left_out}
    account = {"CLAUDE_CONFIG_DIR": record.config_dir} if record.config_dir else {}
    return kept | account | {RUN_VARIABLE: record.run_folder}


def prepare(record: DispatchRecord) -> None:
    """Write the files that `command` and `session_environment` name."""
    # `unity` goes on PATH alone: its own folder would put Unity's Python ahead of the project's.
    make_folder(record.path(_BIN))
    unity = shutil.which("unity", path=os.path.dirname(sys.executable)) or os.path.abspath(sys.argv[0])
    os.symlink(unity, record.path(f"{_BIN}/unity"))
    # The model's shell reads the user's profile, which may export the token again, and then this file.
    write_private(record.path(_SHELL_SETUP), f"unset {' '.join(webhook.VARIABLES.values())}\n")
    program, *args = python_command("hook", record)
    handlers = [{"hooks": [{"type": "command", "command": program, "args": args, "timeout": 30}]}]
    events = hook.INTERACTIVE_EVENTS if record.interactive else hook.HEADLESS_EVENTS
    write_private(record.path(_SETTINGS), files.dump_json({"hooks": dict.fromkeys(events, handlers)}))


def session_environment(record: DispatchRecord) -> dict[str, str]:
    path = os.pathsep.join([record.path(_BIN), os.environ.get("PATH", os.defpath)])
    return run_environment(record) | {"PATH": path, "PWD": record.cwd, "CLAUDE_ENV_FILE": record.path(_SHELL_SETUP)}


def python_command(module: str, record: DispatchRecord) -> list[str]:
    # -P keeps a project's own json.py or click.py from being imported.
    return [sys.executable, "-P", "-m", f"unity_dispatch.{module}", record.run_folder]


def command(record: DispatchRecord, request: Request, *flags: str) -> list[str]:
    """The prompt goes to stdin, which has no limit of size."""
    resuming = transcript.find(record.session, record.config_dir)
    return [
        record.claude,
        f"--{'resume' if resuming else 'session-id'}={record.session}",
        f"--name={record.name}",
        f"--settings={record.path(_SETTINGS)}",
        f"--permission-mode={'bypassPermissions' if request.bypass else 'acceptEdits'}",
        *([f"--model={record.model}"] if record.model else []),
        *(f"--allowedTools={rule}" for rule in (*DEFAULT_RULES, *request.allow)),
        *flags,
        *request.claude_args,  # Last, so that one whose value is missing cannot swallow one of Unity's.
    ]


def process_using(record: DispatchRecord) -> int | None:
    """The pid of a client that has the session open. With two, the session would keep only one's turns."""
    try:
        listed = subprocess.run(
            [record.claude, "agents", "--json"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=run_environment(record),
            timeout=20,
        )
        agents = json.loads(listed.stdout)
    except (subprocess.TimeoutExpired, ValueError):
        return None  # A client that cannot list its sessions can still run one.
    return next((agent.get("pid") for agent in agents if agent.get("sessionId") == record.session), None)
