"""The real Claude Code client, headless or in tmux, talking to the scripted API."""

import importlib.util
import json
import shutil
import tempfile
from pathlib import Path

from tests.support.sandbox import require, wait_for

CLAUDE = Path(importlib.util.find_spec("claude_agent_sdk").origin).parent / "_bundled" / "claude"


class Client:
    """Puts `claude` on the sandbox's PATH, and points the sandbox's environment at the API."""

    def __init__(self, sandbox, api):
        self.sandbox = sandbox
        self.api = api
        self.terminals = []
        (sandbox.bin / "claude").symlink_to(CLAUDE)
        # The client's sandbox keeps sockets there, and a socket's path must be short.
        self.temp = tempfile.TemporaryDirectory(prefix="unity-", ignore_cleanup_errors=True)
        sandbox.env |= {
            "TMPDIR": self.temp.name,
            "ANTHROPIC_BASE_URL": api.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
        }

    def trust(self, folder):
        """Answer the dialogs that come before a first interactive message."""
        path = Path(self.sandbox.env.get("CLAUDE_CONFIG_DIR", self.sandbox.home)) / ".claude.json"
        state = json.loads(path.read_text()) if path.exists() else {}
        state |= {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["dummy"], "rejected": []}}
        state.setdefault("projects", {}).setdefault(str(folder), {})["hasTrustDialogAccepted"] = True
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(state))

    def ask(self, folder, prompt, *flags, resume=None, mode="manual", **options):
        """One headless turn; gives the client's JSON result."""
        self.trust(folder)
        flags = [
            *flags,
            "--output-format",
            "json",
            "--permission-mode",
            mode,
            *(["--resume", resume] if resume else []),
        ]
        # The client does not run a command's inline shell on arguments that were piped in.
        typed, piped = (["--", prompt], "") if prompt.startswith("/") else ([], prompt)
        return json.loads(self.sandbox.run(CLAUDE, "-p", *flags, *typed, cwd=folder, stdin=piped, **options).stdout)

    def open(self, folder, *flags, mode="manual"):
        """An interactive session, ready for typing."""
        self.trust(folder)
        terminal = Terminal(self.sandbox, folder, [CLAUDE, "--permission-mode", mode, *flags])
        self.terminals.append(terminal)
        terminal.wait_for("\N{HEAVY RIGHT-POINTING ANGLE QUOTATION MARK ORNAMENT}")
        return terminal

    def close(self):
        for terminal in self.terminals:
            terminal.close()
        self.temp.cleanup()


class Terminal:
    """A program in a tmux server of its own."""

    def __init__(self, sandbox, folder, command):
        self.sandbox = sandbox
        self.program = require("tmux")
        self.socket_folder = tempfile.mkdtemp(prefix="unity-")  # A socket's path must be short.
        self.tmux("new-session", "-d", "-x", "200", "-y", "50", "-c", folder, *command)

    def tmux(self, *args, **options):
        return self.sandbox.run(self.program, "-u", "-S", f"{self.socket_folder}/tmux", *args, **options).stdout

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def wait_for(self, text):
        wait_for(lambda: text in self.screen(), describe=self.screen)

    def type(self, line):
        self.tmux("send-keys", "-l", "--", line)
        self.wait_for(line[-40:])
        self.tmux("send-keys", "Enter")

    def say_yes(self, command):
        """The client ignores a key that comes just after its dialog has opened."""

        def is_asked():
            return command in self.screen().partition("Bash command")[2]

        wait_for(is_asked, describe=self.screen)
        wait_for(lambda: not is_asked() or self.tmux("send-keys", "Enter"), describe=self.screen)

    def close(self):
        self.tmux("kill-server", expect=None)
        shutil.rmtree(self.socket_folder, ignore_errors=True)
