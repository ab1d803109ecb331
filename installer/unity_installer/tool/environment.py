"""The tool's own Python environment: where it lives, and building a new one.

The bootstrap scripts run this file before anything is installed, so it imports the standard library only.
"""

from __future__ import annotations

import importlib.util
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

WINDOWS = os.name == "nt"
TOOL_FILE = "tool.json"


class BuildError(Exception):
    pass


def managed() -> bool:
    """Whether the bootstrap made the running environment."""
    return Path(sys.prefix).parts[-4:-1] == ("unity-workflow", "tool", "environments")


def tool_folder() -> Path:
    if managed():
        return Path(sys.prefix).parents[1]
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share", "unity-workflow", "tool")


def load_tool() -> dict[str, Any]:
    """What the bootstrap remembered: `source`, `commit`, and where it put the programs (`bin`) and `commands`."""
    try:
        return dict(json.loads((tool_folder() / TOOL_FILE).read_bytes()))
    except (OSError, TypeError, ValueError):
        return {}


def program_in(folder: Path | str, name: str) -> Path:
    return Path(folder, f"{name}.exe" if WINDOWS else name)


def scripts_of(environment: Path) -> Path:
    return environment / ("Scripts" if WINDOWS else "bin")


def program(name: str) -> Path:
    """The path of `unity` or `unity-hook` that stays the same through upgrades."""
    if managed() and (published := load_tool().get("bin")):
        return program_in(published, name)
    usual = program_in(sysconfig.get_path("scripts"), name)
    return usual if usual.exists() else program_in(Path(sys.argv[0]).absolute().parent, name)


def build(checkout: Path) -> Path:
    """A new environment with the checkout's tool in it. Nothing uses it until it is published."""
    parent = tool_folder() / "environments"
    parent.mkdir(parents=True, exist_ok=True)
    environment = Path(tempfile.mkdtemp(prefix="", dir=parent))
    python = program_in(scripts_of(environment), "python")
    steps: list[list[str | Path]]
    first_pip: list[str | Path]
    if uv := shutil.which("uv"):
        steps = [
            [uv, "venv", "--no-project", "--python", getattr(sys, "_base_executable", sys.executable), environment],
            [uv, "pip", "install", "--compile-bytecode", "--reinstall-package=unity-workflow", "-p", python, checkout],
        ]
    else:
        if importlib.util.find_spec("ensurepip"):
            steps, first_pip = [[sys.executable, "-I", "-m", "venv", environment]], [python, "-I", "-m", "pip"]
        elif importlib.util.find_spec("pip"):  # Debian and Ubuntu ship ensurepip apart from Python.
            steps = [[sys.executable, "-I", "-m", "venv", "--without-pip", environment]]
            first_pip = [sys.executable, "-m", "pip", "--python", python]
        else:
            environment.rmdir()
            raise BuildError(f"{sys.executable} has neither venv nor pip. Install the python3-venv package, or uv.")
        # An older pip writes launchers that import `re`, which would slow every hook by a third.
        steps += [[*first_pip, "install", "pip>=25.2"], [python, "-I", "-m", "pip", "install", checkout]]
    try:
        for step in steps:
            done = subprocess.run(step, cwd=parent, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            if done.returncode:
                said = "\n".join(done.stdout.decode(errors="replace").strip().splitlines()[-15:])
                raise BuildError(f"The tool could not be installed:\n{said}")
    except BaseException:
        shutil.rmtree(environment, ignore_errors=True)
        raise
    return environment


def main(arguments: list[str]) -> int:
    if len(arguments) > 1 or any(argument.startswith("-") for argument in arguments):
        print("usage: install-globally [PROJECT]\nInstalls the unity command, and Unity in PROJECT if one is named.")
        return 0 if {"-h", "--help"} & set(arguments) else 2
    checkout = Path(__file__).resolve().parents[3]
    try:
        if not shutil.which("git"):
            raise BuildError("Unity needs git, which is not on PATH.")
        print("Installing the unity command in its own environment...", flush=True)
        environment = build(checkout)
    except (BuildError, OSError) as error:
        print(f"error: {error}\nNothing was changed.", file=sys.stderr)
        return 1
    return subprocess.call([program_in(scripts_of(environment), "unity"), "bootstrap", "--clone", checkout, *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
