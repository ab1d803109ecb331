"""The `unity` and `unity-hook` programs, written so that the user's PYTHONHOME and PYTHONPATH do not reach them."""

import contextlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

from unity_core.system import platforms
from unity_installer.tool.environment import program_in, scripts_of

ENTRY_POINTS = {"unity-hook": "unity_hooks.main:main", "unity": "unity_cli.main:main"}
# The usual launcher imports `re`, which the lightest commands have no need of.
SCRIPT = "import sys  # Isolated by Unity.\nfrom %(module)s import %(import_name)s\n\nsys.exit(%(func)s())\n"


def isolate() -> None:
    """Rewrite this environment's launchers to run Python with -I. Outside a venv, that could hide Unity itself."""
    folder = scripts_of(Path(sys.prefix))
    waiting = [name for name in ENTRY_POINTS if _is_exposed(program_in(folder, name))]
    if sys.prefix == sys.base_prefix or not waiting or not os.access(folder, os.W_OK):
        return
    from distlib.scripts import ScriptMaker

    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        maker = ScriptMaker(None, scratch)
        maker.variants = {""}
        maker.script_template = SCRIPT
        for name in waiting:
            (made,) = maker.make(f"{name} = {ENTRY_POINTS[name]}", {"interpreter_args": ["-I"]})
            shutil.copymode(program_in(folder, name), made)
            put_in_place(Path(made), program_in(folder, name))


def _is_exposed(program: Path) -> bool:
    return program.is_file() and b"Isolated by Unity" not in program.read_bytes()


def put_in_place(new: Path, program: Path) -> None:
    """In one step, so that a hook never finds its program missing."""
    try:
        new.replace(program)
    except PermissionError:
        vacate(program)
        new.replace(program)


def vacate(program: Path) -> None:
    """Windows lets a running program be renamed, but not replaced or deleted."""
    if platforms.WINDOWS and program.exists():
        program.rename(f"{program}.{os.urandom(4).hex()}.old")
        for old in program.parent.glob(f"{program.name}.*.old"):
            with contextlib.suppress(OSError):
                old.unlink()
