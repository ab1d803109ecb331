"""Reaching the `unity` of another host through the user's own ssh program and configuration."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from typing import Any
from urllib.parse import quote

from unity_core import git
from unity_core.errors import UnityError
from unity_dispatch import known_hosts
from unity_dispatch.views import View

PROTOCOL = 3
# A login profile may print anything, so the answer is whatever follows this.
ANSWER_MARK = "unity-dispatch-answer:"
_PRE_APPROVED = ("list_all", "peek", "wait", "diff")
_UNREACHABLE, _NOT_FOUND = 255, 127
# A login shell finds `claude` and its key. It may reset PATH, and csh takes no command with -l.
_LOGIN = 'case "$SHELL" in *csh) SHELL=/bin/sh;; esac; SSH_PATH="$PATH" exec "$SHELL" -lc "$0"'
_TIME_LIMITS = ("-o", "ConnectTimeout=15", "-o", "ServerAliveInterval=30", "-o", "RemoteCommand=none")
# Reading commands need no approval, so a call runs nothing here and lends the host nothing.
_NOTHING_ELSE = ("-a", "-x", "-o", "PermitLocalCommand=no", "-o", "ClearAllForwardings=yes")


def check_host(host: str) -> str:
    # A ProxyCommand gets the user and the host as words of their own, so neither may look like an option.
    if not re.fullmatch(r"[\w\[][\w.@:%+/\[\]-]*", host) or re.search(r"[@/\[]-", host):
        raise UnityError(f"{host!r} is not a host.", fix="Give what you would give ssh:  box  or  me@box.example.com")
    return host


def _locate() -> str:
    if found := shutil.which("ssh"):
        return found
    raise UnityError("ssh is not on PATH.", fix="Install an OpenSSH client.")


def _check_is_known(host: str) -> None:
    """A name that the model makes up could carry data out, in no more than its look-up."""
    if os.environ.get("CLAUDECODE") and not known_hosts.knows(_locate(), check_host(host)):
        raise UnityError(
            f"ssh does not know {host}, and this command needs no approval in a session.",
            state="Nothing was sent.",
            fix=f"Connect once with `ssh {host} true`, or give it a `HostName` under an alias in ~/.ssh/config.",
        )


def _command(host: str, words: list[str], *options: str) -> list[str]:
    unity = f'exec env PATH="$PATH:$SSH_PATH:$HOME/.local/bin" {shlex.join(["unity", "dispatch", *words])}'
    return [_locate(), *_TIME_LIMITS, *options, "--", check_host(host), shlex.join(["sh", "-c", _LOGIN, unity])]


def _call_options() -> tuple[str, ...]:
    if os.isatty(2):
        return _NOTHING_ELSE
    return (*_NOTHING_ELSE, "-o", "BatchMode=yes")  # With nobody to type a password, asking for one would hang.


def attach_command(host: str, name: str) -> list[str]:
    return _command(host, ["attach", name], "-t")


def attach(host: str, name: str) -> int:
    exit_code = subprocess.call(attach_command(host, name))
    if exit_code in (_UNREACHABLE, _NOT_FOUND):
        raise _failure(host, exit_code, "see what ssh said above.")
    return exit_code


def git_address(host: str, folder: str) -> str:
    """How git names a repository on the host."""
    if check_host(host).startswith("ssh://"):
        return host.rstrip("/") + quote(os.fsencode(folder))
    return f"[{host}]:{folder}" if ":" in host else f"{host}:{folder}"


def fetch(host: str, folder: str, commit: str, into: str) -> None:
    """Bring a commit from the host's repository into the one here. No branch moves."""
    program = shlex.join([_locate(), *_TIME_LIMITS, *_call_options()])
    # The commit may no longer be the tip of a branch.
    server = "--upload-pack=git -c uploadpack.allowAnySHA1InWant=true upload-pack"
    options = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", server)
    git.output(into, "fetch", *options, "--", git_address(host, folder), commit, env={"GIT_SSH_COMMAND": program})


def call(host: str, operation: str, arguments: dict[str, object]) -> Any:
    if operation in _PRE_APPROVED:
        _check_is_known(host)
    # Not a pipe: the proxy of a connection that ControlPersist keeps could hold it open.
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as stderr:
        done = subprocess.run(
            _command(host, ["serve"], "-T", *_call_options()),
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


def localise(host: str, view: View) -> None:
    """Give the host's view of a dispatch commands that work on this machine."""
    resume = f'export PATH="$PATH:$HOME/.local/bin"; {view["resume"]}'
    view["host"] = host
    view["attach"] += f" --host {shlex.quote(host)}"
    view["resume"] = shlex.join(["ssh", "-t", host, resume])
