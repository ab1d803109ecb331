"""Whether the user's ssh already knows a host. Finding out sends nothing, not even a name to be resolved."""

import os
import shutil
import subprocess


def _settings(ssh: str, host: str, *options: str) -> dict[str, str]:
    command = [ssh, "-G", "-o", "CanonicalizeHostname=no", *options, "--", host]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    lines = (line.partition(" ") for line in done.stdout.splitlines())
    return {key: value for key, _, value in lines}


def knows(ssh: str, host: str) -> bool:
    """It has the host's key, or its configuration turns the name into another."""
    settings = _settings(ssh, host)
    given = _settings(ssh, host, "-F", os.devnull).get("hostname")
    if not given or not (name := settings.get("hostname")):
        return False
    if name != given:
        return True
    if settings.get("port") != "22":
        name = f"[{name}]:{settings.get('port')}"
    if not (keygen := shutil.which("ssh-keygen")):
        return False
    lists = f"{settings.get('userknownhostsfile', '')} {settings.get('globalknownhostsfile', '')}".split()
    return any(
        subprocess.run([keygen, "-F", name, "-f", os.path.expanduser(path)], capture_output=True).returncode == 0
        for path in lists
    )
