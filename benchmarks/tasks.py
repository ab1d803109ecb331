"""`unity tasks` and `unity note` as a session calls them, on small and large ledgers, against the bare interpreter.

Run from the checkout:  python -m benchmarks.tasks
"""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import race, report, run_once

UNITY = Path(sys.executable).parent / "unity"
SIZES = (100, 1000, 5000)
ROUNDS = 10
BARE = "bare interpreter"


def write_ledger(docs, count):
    """A team's backlog, with sections, notes and nested boxes, and an archive of as many tasks again."""
    todo, archive = ["# Backlog\n"], ["# Finalized\n"]
    for number in range(count):
        if number % 50 == 0:
            todo.append(f"\n## Area {number // 50}\n\n")
        margin = "  " if number % 5 == 4 else ""
        todo.append(f"{margin}- [{'x' if number % 3 == 2 else ' '}] Handle case {number} of the upload, and log it\n")
        if number % 4 == 0:
            todo.append(f"{margin}  - Seen on staging with file {number}\n")
        ids = f"<!-- ids: t{number:06x}; from 0 -->"
        archive.append(f"\n## 2026-03-04 (minor)\n{ids}\n\n- [x] Earlier work {number}\n  > Seen working\n")
    shutil.rmtree(docs, ignore_errors=True)
    docs.mkdir()
    (docs / "TODO.md").write_text("".join(todo))
    (docs / "FINALIZED.md").write_text("".join(archive))


def measure(root, env):
    """Each round takes one new task from request to archive."""
    numbers = itertools.count()
    task = {}

    def unity(*arguments):
        return run_once([UNITY, *arguments], cwd=root, env=env)

    def add():
        task["text"] = f"Raise the retry limit to {next(numbers)} attempts"
        sample = unity("tasks", "add", task["text"])
        shown = subprocess.run([UNITY, "tasks", "next"], cwd=root, env=env, capture_output=True, text=True, check=True)
        assert task["text"] in shown.stdout
        task["id"] = shown.stdout.split()[0]
        return sample

    contenders = {
        BARE: lambda: run_once([sys.executable, "-c", "pass"], env=env),
        "tasks add": add,
        "tasks next": lambda: unity("tasks", "next"),
        "tasks list": lambda: unity("tasks", "list"),
        "tasks start": lambda: unity("tasks", "start", task["id"]),
        "tasks done": lambda: unity("tasks", "done", task["id"]),
        "tasks archive": lambda: unity("tasks", "archive"),
        "note": lambda: unity("note", "The staging server listens on 8443"),
    }
    report(race(contenders, ROUNDS), BARE)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "project")
        root.mkdir()
        env = {"HOME": scratch, "PATH": os.environ["PATH"]}
        for command in (["git", "init", "-q"], [UNITY, "install"]):
            subprocess.run(command, cwd=root, env=env, check=True, capture_output=True)
        for size in SIZES:
            write_ledger(root / "docs", size)
            print(f"{size:,} tasks, and as many archived")
            measure(root, env | {"CLAUDE_CODE_SESSION_ID": f"session-{size}"})


if __name__ == "__main__":
    main()
