"""How the Claude Code client is called: its command line, its environment, and what it says is running."""

import json
import os
import shutil
import subprocess
import sys

from unity_core import files, git
from unity_core.claude import transcripts
from unity_dispatch import checks, reports, webhook
from unity_dispatch.records import RUN_VARIABLE, DispatchRecord, make_folder, write_private
from unity_dispatch.request import Request
from unity_dispatch.run import hook
from unity_workflow.usage.timeline import TASK_VARIABLE

# A worktree may lack the project's settings, so this includes what those approve of Unity's own commands.
DEFAULT_COMMANDS = ("git add", "git commit", "unity dispatch done", "unity tasks", "unity note")
# What a merge that is handed back asks of a session.
WORKTREE_COMMANDS = ("git merge", "git restore")
HOOK_SECONDS = 30
# A longer time would overflow the client's timer.
MAX_HOOK_SECONDS = 7 * 24 * 3600
# What a calling session, its terminal or a git hook exports about itself. Other CLAUDE_* variables are the user's.
_NOT_INHERITED = {
    *("CLAUDECODE", "CLAUDE_PID", "CLAUDE_EFFORT", "CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE", "CLAUDE_CONFIG_DIR"),
    *("CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_EXECPATH"),
    *("CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_CHILD_NOTES_DIR", "CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS"),
    *("CLAUDE_CODE_MESSAGING_SOCKET", "CLAUDE_CODE_MESSAGING_TOKEN", "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"),
    *("AI_AGENT", "TMUX", "TMUX_PANE", TASK_VARIABLE),
    *git.REPOSITORY_VARIABLES,
}
# In a run's folder.
_BIN, _SETTINGS, _SHELL_SETUP = "bin", "settings.json", "shell-setup"


def transcript_cost(record: DispatchRecord, session: str) -> float:
    return transcripts.total_cost(transcripts.find(session, record.account_folder))


def callers_environment() -> dict[str, str]:
    """Less what a calling session says of itself, and the webhook's settings."""
    left_out = {*_NOT_INHERITED, *webhook.VARIABLES.values()}
    return {name: value for name, value in os.environ.items() if name not in left_out}


def run_environment(record: DispatchRecord) -> dict[str, str]:
    """For the runner and all that it starts."""
    account = {"CLAUDE_CONFIG_DIR": record.config_dir} if record.config_dir else {}
    return callers_environment() | account | {RUN_VARIABLE: record.run_folder}


def prepare(record: DispatchRecord) -> None:
    """Write the files that `command` and `session_environment` name."""
    # `unity` goes on PATH alone: its own folder would put Unity's Python ahead of the project's.
    make_folder(record.path(_BIN))
    unity = shutil.which("unity", path=os.path.dirname(sys.executable)) or os.path.abspath(sys.argv[0])
    link = record.path(f"{_BIN}/unity")
    files.remove(link)
    os.symlink(unity, link)
    # The model's shell reads the user's profile, which may export the token again, and then this file.
    write_private(record.path(_SHELL_SETUP), f"unset {' '.join(webhook.VARIABLES.values())}\n")
    inbox = record.path(reports.INBOX)
    make_folder(inbox)
    events = hook.INTERACTIVE_EVENTS if record.interactive else hook.HEADLESS_EVENTS
    settings = {
        "hooks": {event: [_handler(record, event)] for event in events},
        # This turns no sandbox on. Where one is, it adds to what the model's shell may write.
        "sandbox": {"filesystem": {"allowWrite": [inbox]}},
    }
    write_private(record.path(_SETTINGS), files.dump_json(settings))


def _handler(record: DispatchRecord, event: str) -> object:
    program, *args = python_command("hook", record)
    seconds = HOOK_SECONDS
    if event == "Stop" and record.verify:  # It waits for the check.
        seconds += min(checks.settings_of(record).seconds, MAX_HOOK_SECONDS)
    return {"hooks": [{"type": "command", "command": program, "args": args, "timeout": seconds}]}


def session_environment(record: DispatchRecord) -> dict[str, str]:
    path = os.pathsep.join([record.path(_BIN), os.environ.get("PATH", os.defpath)])
    return run_environment(record) | {"PATH": path, "PWD": record.cwd, "CLAUDE_ENV_FILE": record.path(_SHELL_SETUP)}


def python_command(module: str, record: DispatchRecord) -> list[str]:
    # -I keeps a project's own json.py, PYTHONPATH and PYTHONHOME away from Unity.
    return [sys.executable, "-I", "-m", f"unity_dispatch.run.{module}", record.run_folder]


def command(record: DispatchRecord, request: Request, *flags: str) -> list[str]:
    """The prompt goes to stdin, which has no limit of size."""
    resuming = transcripts.find(record.session, record.account_folder)
    commands = (*DEFAULT_COMMANDS, *WORKTREE_COMMANDS) if record.worktree else DEFAULT_COMMANDS
    rules = [*(f"Bash({command}:*)" for command in commands), *checks.settings_of(record).allow, *request.allow]
    return [
        record.claude,
        f"--{'resume' if resuming else 'session-id'}={record.session}",
        f"--name={record.name}",
        f"--settings={record.path(_SETTINGS)}",
        f"--permission-mode={'bypassPermissions' if request.bypass else 'acceptEdits'}",
        *([f"--model={record.model}"] if record.model else []),
        *(f"--allowedTools={rule}" for rule in rules),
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
