"""`unity scan` on 100,000 files, against git's own listing of them.

Run from the checkout:  python -m benchmarks.scan
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import race, report, run_once

UNITY = Path(sys.executable).parent / "unity"
FILES, IGNORED_FILES, FILES_PER_FOLDER = 100_000, 20_000, 10
LISTING = "git ls-files --cached --deleted --others --exclude-standard"


def fill(root, count):
    for number in range(count):
        folder = number // FILES_PER_FOLDER
        path = root / f"part{folder % 20}" / f"group{folder % 500}" / f"module{folder}"
        if number % FILES_PER_FOLDER == 0:
            path.mkdir(parents=True)
        (path / f"file{number}.{('py', 'ts', 'md', 'json')[number % 4]}").touch()


def main():
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "project")
        env = {"HOME": scratch, "PATH": os.environ["PATH"]}
        fill(root / "src", FILES)
        fill(root / "build", IGNORED_FILES)
        (root / ".gitignore").write_text("/build/\n")
        for command in ("init -q", "add -A"):
            subprocess.run(["git", *command.split()], cwd=root, env=env, check=True)

        def scan():
            return run_once([UNITY, "scan"], cwd=root, env=env)

        printed = subprocess.run([UNITY, "scan"], cwd=root, env=env, capture_output=True, check=True).stdout
        assert f": {FILES + 1} files".encode() in printed
        results = race({"git ls-files": lambda: run_once(LISTING.split(), cwd=root, env=env), "unity scan": scan}, 5)
        shutil.rmtree(root / ".git")
        results |= race({"unity scan, outside git": scan}, 5)
        report(results, "git ls-files")
        print(f"The map is {len(printed):,} bytes.")


if __name__ == "__main__":
    main()
