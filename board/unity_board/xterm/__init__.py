"""xterm.js, which draws the terminal. It is installed on first use, as the lock file beside this one pins it.

To renew the pins, edit package.json and run here:  npm install --package-lock-only --omit-lockfile-registry-resolved
"""

import hashlib
import shutil
import subprocess
import tempfile
from pathlib import Path

from unity_core import files
from unity_core.errors import UnityError
from unity_core.system import folders

PINS = [Path(__file__).with_name(name) for name in ("package.json", "package-lock.json")]
# The name that each is served under, and its place in the packages.
FILES = {
    "xterm.js": "@xterm/xterm/lib/xterm.js",
    "xterm.css": "@xterm/xterm/css/xterm.css",
    "addon-fit.js": "@xterm/addon-fit/lib/addon-fit.js",
    "LICENSE": "@xterm/xterm/LICENSE",
}
INSTALL_SECONDS = 120


def folder() -> Path:
    return Path(folders.cache("xterm", hashlib.sha256(PINS[1].read_bytes()).hexdigest()[:16]))


def media_type(name: str) -> str:
    """Not guessed, since on Windows the guess is whatever the registry says."""
    return {".js": "text/javascript", ".css": "text/css"}.get(Path(name).suffix, "text/plain")


def is_installed() -> bool:
    return all((folder() / name).is_file() for name in FILES)


def install() -> None:
    """With the user's own npm, and so from their registry. It checks each package against the lock file's hash."""
    if not (npm := shutil.which("npm")):
        raise UnityError(
            "The terminal needs npm once, to install xterm.js, and npm is not on the PATH.",
            fix="Install Node.js, or use the Attach command in a terminal of your own.",
        )
    with tempfile.TemporaryDirectory() as scratch:
        for pin in PINS:
            shutil.copy(pin, scratch)
        command = [npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--fetch-retries=1", "--location=project"]
        try:
            subprocess.run(command, cwd=scratch, input=b"", capture_output=True, timeout=INSTALL_SECONDS, check=True)
        except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
            said = (error.stderr or b"").decode(errors="replace").strip().splitlines()[:6]
            raise UnityError(
                "npm could not install xterm.js, which the terminal needs.",
                state="\n".join(said) or f"It did not finish in {INSTALL_SECONDS} seconds.",
                fix="Try again when npm can reach its registry, or use the Attach command in a terminal of your own.",
            ) from None
        for name, place in FILES.items():
            files.write_atomic(str(folder() / name), Path(scratch, "node_modules", place).read_bytes(), durable=True)
