"""The tool's own Python environment: where it lives, and building a new one.

The bootstrap scripts run this file before anything is installed, so it imports the standard library only.
"""

import glob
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
PYTHON_VARIABLE = "UNITY_PYTHON"
NEEDED = "ssl, sqlite3, venv"
# These stay where they are for as long as the system does. A path with a version also outlasts a change of default.
SYSTEM_PYTHONS = ("/usr/bin/python3.[1-9][0-9]", "/Library/Frameworks/Python.framework/Versions/3.*/bin/python3")
USAGE = """\
usage: install-globally [PROJECT]
Installs, for this user and without root:
  the tool and the Python packages that it needs, in {tool}
  unity, unity-hook and unity-repair, in {programs}
  the commands /unity-install and /unity-update, among your own Claude Code commands
  Unity in PROJECT, if one is named. No other project is touched.
`unity uninstall --global` removes the tool again."""
REPAIR_USAGE = "usage: unity-repair\nBuilds the unity command again, on a Python that works."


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


def programs_folder() -> Path:
    return Path(load_tool().get("bin") or Path.home() / ".local" / "bin")


def program_in(folder: Path | str, name: str) -> Path:
    return Path(folder, f"{name}.exe" if WINDOWS else name)


def scripts_of(environment: Path) -> Path:
    return environment / ("Scripts" if WINDOWS else "bin")


def unity_in(environment: Path) -> list[str]:
    """Starts a new environment's `unity`, whose launcher is not isolated yet."""
    return [str(program_in(scripts_of(environment), "python")), "-I", "-c", "from unity_cli.main import main; main()"]


def program(name: str) -> Path:
    """The path of `unity` or `unity-hook` that stays the same through upgrades."""
    if managed() and (published := load_tool().get("bin")):
        return program_in(published, name)
    usual = program_in(sysconfig.get_path("scripts"), name)
    return usual if usual.exists() else program_in(Path(sys.argv[0]).absolute().parent, name)


def build(package: Path, parent: Path | None = None) -> Path:
    """A new environment with the tool from a checkout or a wheel in it. Nothing uses it until it is published."""
    parent = parent or tool_folder() / "environments"
    parent.mkdir(parents=True, exist_ok=True)
    environment = Path(tempfile.mkdtemp(prefix="", dir=parent))
    try:
        for step in _steps(lasting_python(), environment, package):
            done = subprocess.run(step, cwd=parent, env=own_env(), stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            if done.returncode:
                said = "\n".join(done.stdout.decode(errors="replace").strip().splitlines()[-15:])
                raise BuildError(f"The tool could not be installed:\n{said}")
        # Python 3.11 puts this file of setuptools in each environment, and it would run at every hook's start.
        for start_up_file in environment.glob("**/site-packages/distutils-precedence.pth"):
            start_up_file.unlink()
    except BaseException:
        shutil.rmtree(environment, ignore_errors=True)
        raise
    return environment


def own_env() -> dict[str, str]:
    """The user's environment, without what would point a Python at another one's files."""
    return {name: value for name, value in os.environ.items() if name not in ("PYTHONHOME", "PYTHONPATH")}


def lasting_python() -> str:
    """The Python to build on. The active one may be a conda environment or a version that its manager will remove."""
    if chosen := os.environ.get(PYTHON_VARIABLE, "").strip():
        found = shutil.which(chosen) or chosen
        if not _has(found, NEEDED):
            raise BuildError(f"{PYTHON_VARIABLE} names {chosen}, which is not a Python 3.11 or newer that runs.")
        return os.path.abspath(found)
    can_fill = shutil.which("uv") or _has(sys.executable, "pip")
    for pattern in () if WINDOWS else SYSTEM_PYTHONS:
        for python in sorted(glob.glob(pattern), reverse=True):
            if _has(python, NEEDED if can_fill else f"{NEEDED}, ensurepip"):
                return python
    return str(getattr(sys, "_base_executable", sys.executable))


def _has(python: str, modules: str) -> bool:
    check = f"import sys, {modules}; assert sys.version_info >= (3, 11)"
    try:
        return not subprocess.run([python, "-E", "-P", "-c", check], capture_output=True, timeout=60).returncode
    except (OSError, subprocess.TimeoutExpired):
        return False


def _steps(base: str, environment: Path, package: Path) -> list[list[str | Path]]:
    python = program_in(scripts_of(environment), "python")
    if uv := shutil.which("uv"):
        return [
            [uv, "venv", "--no-project", "--python", base, environment],
            [uv, "pip", "install", "--compile-bytecode", "--reinstall-package=unity-workflow", "-p", python, package],
        ]
    fill: list[str | Path] = [python, "-I", "-m", "pip", "install", package]
    if _has(base, "ensurepip"):
        return [[base, "-I", "-m", "venv", environment], fill]
    if _has(sys.executable, "pip"):  # Debian and Ubuntu ship ensurepip apart from Python.
        return [
            [base, "-I", "-m", "venv", "--without-pip", environment],
            [sys.executable, "-E", "-P", "-m", "pip", "--python", python, "install", "pip"],
            fill,
        ]
    raise BuildError(f"{base} has neither venv nor pip. Install the python3-venv package, or uv.")


def _rebuild(packages: Path) -> Path:
    """Build from the files of an installed tool, which outlive the Python that ran them."""
    import zipfile

    (metadata,) = packages.glob("unity_workflow-*.dist-info")
    members = [path for folder in packages.glob("unity_*") if folder != metadata for path in folder.rglob("*")]
    members = [path for path in members if path.is_file() and "__pycache__" not in path.parts]
    members += [metadata / name for name in ("METADATA", "WHEEL", "entry_points.txt")]
    names = [path.relative_to(packages).as_posix() for path in members]
    with tempfile.TemporaryDirectory() as scratch:
        wheel = Path(scratch, f"{metadata.stem}-py3-none-any.whl")
        with zipfile.ZipFile(wheel, "w", strict_timestamps=False) as archive:
            for path, name in zip(members, names, strict=True):
                archive.write(path, name)
            record = f"{metadata.name}/RECORD"
            archive.writestr(record, "".join(f"{name},,\n" for name in (*names, record)))
        return build(wheel, next(folder for folder in packages.parents if folder.name == "environments"))


def main(arguments: list[str]) -> int:
    here = Path(__file__).resolve()
    checkout, packages = here.parents[3], here.parents[2]
    repairing = packages.name == "site-packages"
    if len(arguments) > (0 if repairing else 1) or any(argument.startswith("-") for argument in arguments):
        print(REPAIR_USAGE if repairing else USAGE.format(tool=tool_folder(), programs=programs_folder()))
        return 0 if {"-h", "--help"} & set(arguments) else 2
    try:
        if not shutil.which("git"):
            raise BuildError("Unity needs git, which is not on PATH.")
        print("Installing the unity command in its own environment...", flush=True)
        environment = _rebuild(packages) if repairing else build(checkout)
    except (BuildError, OSError) as error:
        print(f"error: {error}\nNothing was changed.", file=sys.stderr)
        return 1
    options = ["--repair"] if repairing else ["--clone", str(checkout), *arguments]
    return subprocess.call([*unity_in(environment), "bootstrap", *options])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
