"""Reaching the `unity` of another host through the user's own ssh program and configuration."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from typing import Any

from unity_core.errors import UnityError

PROTOCOL = 1
# A login profile may print anything, so the answer is whatever follows this.
ANSWER_MARK = "unity-dispatch-answer:"
_UNREACHABLE, _NOT_FOUND = 255, 127
# A login shell finds `claude` and its key. It may reset PATH, and csh takes no command with -l.
_LOGIN = 'case "$SHELL" in *csh) SHELL=/bin/sh;; esac; SSH_PATH="$PATH" exec "$SHELL" -lc "$0"'


def check_host(host: str) -> str:
    if not re.fullmatch(r"[\w\[][\w.@:%+/\[\]-]*", host):
        raise UnityError(f"{host!r} is not a host.", fix="Give what you would give ssh:  box  or  me@box.example.com")
    return host


def _command(host: str, words: list[str], *options: str) -> list[str]:
    if not (ssh := shutil.which("ssh")):
        raise UnityError("ssh is not on PATH.", fix="Install an OpenSSH client.")
    unity = f'exec env PATH="$PATH:$SSH_PATH:$HOME/.local/bin" {shlex.join(["unity", "dispatch", *words])}'
    timeouts = ("-o", "ConnectTimeout=15", "-o", "ServerAliveInterval=30", "-o", "RemoteCommand=none")
    return [ssh, *timeouts, *options, "--", check_host(host), shlex.join(["sh", "-c", _LOGIN, unity])]


def attach(host: str, name: str) -> int:
    exit_code = subprocess.call(_command(host, ["attach", name], "-t"))
    if exit_code in (_UNREACHABLE, _NOT_FOUND):
        raise _failure(host, exit_code, "see what ssh said above.")
    return exit_code


def call(host: str, operation: str, arguments: dict[str, Any]) -> Any:
    # With nobody to type a password, asking for one would hang.
    unattended = () if os.isatty(2) else ("-o", "BatchMode=yes")
    # Not a pipe: the proxy of a connection that ControlPersist keeps could hold it open.
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as stderr:
        done = subprocess.run(
            _command(host, ["serve"], "-T", *unattended),
            input=json.dumps({"protocol": PROTOCOL, "operation": operation, "arguments": arguments}),
            stdout=subprocess.PIPE,
            stderr=stderr,
            encoding="utf-8",
            errors="replace",
        )
        _, marked, answer = done.stdout.partition(ANSWER_MARK)
        if not marked or done.returncode == _UNREACHABLE:
            stderr.seek(0)
            raise _failure(host, done.returncode, stderr.read().strip()[-1000:])
    reply = json.JSONDecoder().raw_decode(answer)[0]
    if error := reply.get("error"):
        fix = re.sub(r"unity dispatch (\w+)", lambda found: f"{found[0]} --host {host}", error["fix"])
        raise UnityError(f"On {host}: {error['problem']}", state=error["state"], fix=fix)
    return reply["result"]


def _failure(host: str, exit_code: int, stderr: str) -> UnityError:
    if exit_code == _UNREACHABLE:
        return UnityError(
            f"{host} cannot be reached: {stderr}",
            state="Whatever runs there carries on.",
            fix=f"Once `ssh {host} true` works, see what runs with:  unity dispatch list --host {host}",
        )
    if exit_code == _NOT_FOUND:
        return UnityError(
            f"`unity` is not installed on {host}, on PATH or in ~/.local/bin.",
            state="Nothing was done there.",
            fix="Run Unity's install-globally.sh on that host.",
        )
    return UnityError(f"`unity` on {host} did not answer: {stderr}", fix="Run `unity upgrade` on both machines.")


def as_seen_from_here(host: str, view: dict[str, Any]) -> dict[str, Any]:
    """The host's view of a dispatch, with commands that work on this machine."""
    resume = f'export PATH="$PATH:$HOME/.local/bin"; {view["resume"]}'
    return view | {
        "host": host,
        "attach": f"{view['attach']} --host {shlex.quote(host)}",
        "resume": shlex.join(["ssh", "-t", host, resume]),
    }
