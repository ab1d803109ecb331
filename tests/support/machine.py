"""A machine on which the tool is built for real, with packages from the index."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.sandbox import CHECKOUT, Sandbox

# How this machine reaches its package index.
INDEX_VARIABLES = ("PIP_", "UV_", "SSL_CERT_", "REQUESTS_CA_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")


def copy_working_tree(folder):
    listed = subprocess.check_output(["git", "ls-files", "-zco", "--exclude-standard"], cwd=CHECKOUT, text=True)
    for name in listed.split("\0"):
        if (CHECKOUT / name).is_file() and not name.startswith("tests/"):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)


def new_machine(root, uv_cache):
    sandbox = Sandbox(root)
    sandbox.env |= {name: value for name, value in os.environ.items() if name.upper().startswith(INDEX_VARIABLES)}
    sandbox.env["UV_CACHE_DIR"] = str(uv_cache)
    (sandbox.bin / "python3").symlink_to(Path(sys.executable).resolve())
    return sandbox


def unity(sandbox, *args, **options):
    """The tool that the bootstrap published."""
    return sandbox.run(sandbox.home / ".local/bin/unity", *args, **options)
