"""Finding out, before a run starts, that its client could not sign in."""

import json
import os
import subprocess

from unity_core import files, git
from unity_core.errors import UnityError
from unity_dispatch.records import DispatchRecord
from unity_dispatch.run import client

_CREDENTIALS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")


def _project_variables(folder: str) -> dict[str, str]:
    """A headless client takes these from a folder that was never trusted, while `auth status` does not."""
    checkout = git.checkout_root(folder)
    found: dict[str, object] = {}
    for root in (folder, git.main_checkout(checkout) if checkout else folder):
        for name in ("settings.json", "settings.local.json"):
            variables = files.read_state(os.path.join(root, ".claude", name)).get("env")
            if isinstance(variables, dict):
                found |= variables
    return {name: str(value) for name, value in found.items() if name.startswith(("ANTHROPIC_", "CLAUDE_CODE_"))}


def _is_signed_out(record: DispatchRecord) -> bool:
    environment = client.run_environment(record) | _project_variables(record.cwd)
    if any(map(environment.get, _CREDENTIALS)):
        return False
    try:
        done = subprocess.run(
            [record.claude, "auth", "status"],
            cwd=record.cwd,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=20,
        )
        return json.loads(done.stdout)["loggedIn"] is False
    except (subprocess.TimeoutExpired, ValueError, LookupError, TypeError):
        return False  # A client that cannot tell may still run.


def check(record: DispatchRecord) -> None:
    if not _is_signed_out(record):
        return
    account = f"CLAUDE_CONFIG_DIR={record.config_dir} " if record.config_dir else ""
    fix = f"Sign in with:  {account}claude auth login  (or export ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN)"
    if os.environ.get("CLAUDECODE"):
        fix += "\n  A session keeps CLAUDE_CODE_OAUTH_TOKEN from its shell: with that, start from a terminal."
    raise UnityError("Claude Code is not signed in, so the session could not work.", fix=fix)
