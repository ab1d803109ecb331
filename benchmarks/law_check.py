"""`unity law check` on 1,000 commits, against `git log -p` on them. The limit is three times.

    python -m benchmarks.law_check

The commits edit copies of Python's own library. All built-in LAWs are at their defaults, beside ten own ones.
"""

import random
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from benchmarks.laws import FORMS
from benchmarks.timing import race, report, run_once
from tests.support.sandbox import BIN, Sandbox

COMMITS = 1000
SIZES = {"One line in one file for each commit": (1, 1), "Up to 40 lines in each of up to 8 files": (8, 40)}


def history(chance, most_files, most_lines):
    """As `git fast-import` takes it: a commit with every file on main, and the others on a branch."""
    paths = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    files = {f"src/{path.name}": path.read_bytes().splitlines(keepends=True) for path in paths}
    every_line = [line for lines in files.values() for line in lines]
    for number in range(COMMITS + 1):
        branch, parent = ("work", "from refs/heads/main\n" * (number == 1)) if number else ("main", "from main^0\n")
        message = f"Change {number}\n"
        yield f"commit refs/heads/{branch}\ncommitter A <a@example.com> {2_000_000_000 + number} +0000\n".encode()
        yield f"data {len(message)}\n{message}{parent}".encode()
        for name in chance.sample(list(files), chance.randint(1, most_files)) if number else files:
            at, source = chance.randrange(len(files[name])), chance.randrange(len(every_line))
            count = chance.randint(1, most_lines)
            files[name][at : at + count // 2] = every_line[source : source + count]
            content = b"".join(files[name])
            yield f"M 644 inline {name}\ndata {len(content)}\n".encode() + content + b"\n"


def main():
    for title, size in SIZES.items():
        with tempfile.TemporaryDirectory() as scratch:
            project = Sandbox(scratch).repository()
            project.unity("install", "--shared")
            for number in range(10):
                terms = FORMS[number % 4].format(n=number)
                project.write(f".claude/laws/convention-{number}.yml", f"rule: Keep to convention {number}.\n{terms}\n")
            project.commit()
            place = {"cwd": project.path, "env": project.sandbox.env}
            stream = b"".join(history(random.Random(1), *size))
            subprocess.run(["git", "fast-import", "--quiet"], input=stream, check=True, **place)
            project.git("repack", "-adfq")
            commands = {"git log -p": ["git", "log", "-p"], "unity law check": [BIN / "unity", "law", "check"]}
            print(title)
            timed = {
                name: lambda command=command, place=place: run_once([*command, "main..work"], **place)
                for name, command in commands.items()
            }
            report(race(timed, rounds=5), "git log -p")


if __name__ == "__main__":
    main()
