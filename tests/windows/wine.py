"""A Windows machine under Wine, as `scripts/test-windows` lays it out."""

import json
import shlex
import subprocess
import tempfile
from pathlib import Path

HOME = r"C:\users\root"
UNITY = rf"{HOME}\.local\bin\unity.exe"
HOOK = rf"{HOME}\.local\bin\unity-hook.exe"
PWSH = r"C:\py\powershell\pwsh.exe"
ENV = {
    "HOME": "/tmp",
    "PATH": "/usr/bin:/bin",
    "LANG": "C.UTF-8",
    "TERM": "xterm",
    "WINEPREFIX": "/p",
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mshtml=",
    "WINEPATH": r"C:\py;C:\py\Library\bin;C:\py\powershell;C:\tools",
    "UV_OFFLINE": "1",
    "UV_FIND_LINKS": r"C:\wheels",
    "ANTHROPIC_API_KEY": "dummy",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_MAX_RETRIES": "0",
}


class Wine:
    def __init__(self, root):
        self.root = root
        self.drive = Path(root, "p/drive_c")
        self.home = self.drive / "users/root"

    def command(self, *words, cwd="", env=None):
        variables = [f"{name}={value}" for name, value in (ENV | (env or {})).items()]
        return ["chroot", self.root, "env", "-i", "-C", f"/p/drive_c/{cwd}", *variables, *words]

    def call(self, command, stdin="", expect=0):
        """All that it printed. Files stand in for pipes, which Wine's own services would hold open."""
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output:
            given.write(stdin.encode())
            given.seek(0)
            code = subprocess.run(command, stdin=given, stdout=output, stderr=output, timeout=800).returncode
            output.seek(0)
            said = output.read().decode(errors="replace")
        assert expect in (None, code), f"{command[-6:]} exited {code}\n{said}"
        return said

    def run(self, *words, cwd="", env=None, **options):
        return self.call(self.command("wine", *words, cwd=cwd, env=env), **options)

    def powershell(self, *words, cwd=""):
        """Without a terminal, PowerShell does nothing here."""
        line = shlex.join(self.command("wine", PWSH, "-NoProfile", *words, cwd=cwd))
        return self.call(["script", "-qec", line, "/dev/null"])

    def ask(self, api, cwd, prompt, *flags):
        words = [r"C:\tools\claude.exe", "-p", "--permission-mode", "manual", *flags, "--", prompt]
        return self.run(*words, cwd=cwd, env={"ANTHROPIC_BASE_URL": api.url}, expect=None)

    def hook(self, name, cwd, event):
        event = {"session_id": "s", "cwd": "C:\\" + cwd.replace("/", "\\")} | event
        return self.run(HOOK, name, cwd=cwd, stdin=json.dumps(event))
