"""`unity-repair`: a copy of the bootstrap script that rebuilds the tool from the tool's own files.

When the tool's Python is gone, nothing of Unity runs. This script needs neither that Python nor the clone.
"""

import codecs
import re
import shlex
from pathlib import Path

from unity_core import files
from unity_core.system import platforms
from unity_installer.blobs import EXECUTABLE
from unity_installer.tool import environment

NAME = "unity-repair.ps1" if platforms.WINDOWS else "unity-repair"


def write_script(folder: Path) -> None:
    installer = str(Path(environment.__file__).resolve())
    if platforms.WINDOWS:
        escaped = installer.replace("'", "''")
        # Without the mark, Windows PowerShell misreads a path that is not ASCII.
        script = codecs.BOM_UTF8 + _adapted("install-globally.ps1", "$installer = ", f"'{escaped}'")
    else:
        script = _adapted("install-globally.sh", "installer=", shlex.quote(installer))
    files.write_atomic(str(folder / NAME), script, mode=EXECUTABLE)


def _adapted(name: str, assignment: str, value: str) -> bytes:
    script = Path(__file__).with_name(name).read_text("utf-8")
    script = re.sub(r"(?m)^# Installs .*\n#.*", "# Builds the unity command again, on a Python that works.", script)
    script = re.sub(rf"(?m)^{re.escape(assignment)}.*", lambda _: assignment + value, script)
    return script.encode("utf-8", "surrogateescape")
