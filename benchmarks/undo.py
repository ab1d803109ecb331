"""Checkpoints against a shadow repository, and the shell hook against cc-safety-net, in one large project.

    python -m benchmarks.undo [FOLDER/node_modules/.bin/cc-safety-net] [FILES]

The commands are input to the hooks, and none is run. What is restored, this script deleted in its scratch folder.
"""

import json
import os
import shutil
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.guard import EVERYDAY
from benchmarks.timing import Sample, race, report, run_once
from tests.support.sandbox import BIN, Sandbox

BARE, SHADOW, PEER = "bare interpreter", "shadow repository", "cc-safety-net"
FILE_BYTES = 3000
FIRST = ("pytest -q", "rm -rf drafts", "git reset --hard", "rm -rf src")
WRITING = ("sed -i s/a/b/ src/0/0.txt", "rm -rf drafts", "cp .env.example .env", "echo done > notes.txt")
UNITY = [BIN / "unity-hook", "guard"]


def lived_in_project(sandbox, count):
    project = sandbox.repository()
    project.unity("install")
    for number in range(count):
        project.write(f"src/{number // 100}/{number}.txt", os.urandom(FILE_BYTES // 2).hex())
    project.write(".gitignore", project.read(".gitignore") + ".env\nbuild/\n")
    time.sleep(1)  # Git reads again, every time, a file that is as new as its index.
    project.git("config", "gc.auto", "0")
    project.commit()
    for name in (
        ".env",
        "build/out.js",
        *(f"src/0/{n}.txt" for n in range(10)),
        *(f"drafts/{n}.md" for n in range(10)),
    ):
        project.write(name, os.urandom(FILE_BYTES // 2).hex())
    return project


def hook(project, program, command):
    event = {"hook_event_name": "PreToolUse", "session_id": "one", "cwd": str(project), "tool_name": "Bash"}
    stdin = json.dumps(event | {"tool_input": {"command": command}}).encode()
    return run_once(program, stdin=stdin, cwd=project, env=project.sandbox.env | {"CLAUDE_PROJECT_DIR": str(project)})


def kilobytes(folder):
    return sum(path.lstat().st_blocks for path in folder.rglob("*")) // 2


def first_checkpoints(project):
    store, shadow = project.sandbox.home / ".local/state/unity-workflow/checkpoints", project.sandbox.root / "shadow"
    project.git("init", "-q", "--bare", shadow)
    env = project.sandbox.env | {"GIT_DIR": str(shadow), "GIT_WORK_TREE": str(project)}
    results = {SHADOW: run_once(["sh", "-c", "git add -A && git write-tree"], cwd=project, env=env)}
    sizes = {SHADOW: kilobytes(shadow)}

    def first(command):
        shutil.rmtree(store, ignore_errors=True)
        sample = hook(project, UNITY, command)
        sizes[command] = kilobytes(store)
        return sample

    print("The first checkpoint, as the whole hook (the limit is 0.05 x)")
    report(results | race({command: partial(first, command) for command in FIRST}, rounds=3), SHADOW)
    print("Its store (the limit is 2,048 kB)")
    print("\n".join(f"{name:<44}{size:9,} kB" for name, size in sizes.items()), end="\n\n")


def everyday(project, peer):
    """Each command is timed after itself, so that it pays for looking back at one like it."""
    results = race({BARE: partial(hook, project, [sys.executable, "-c", "pass"], "")})
    for command in (*EVERYDAY, *WRITING):
        contenders = {command[:42]: partial(hook, project, UNITY, command)}
        if peer:
            rival = [shutil.which("node"), Path(peer).resolve(), "hook", "--claude-code"]
            contenders[PEER, command] = partial(hook, project, rival, command)
        results |= race(contenders, rounds=7)
    print("The shell hook")
    report({name: sample for name, sample in results.items() if isinstance(name, str)}, BARE)
    if peer:
        for title, lines in (("everyday commands (the limit is 0.50 x)", EVERYDAY), ("commands that destroy", WRITING)):
            print(f"Its mean on {title}")
            groups = {"Unity": [results[line[:42]] for line in lines], PEER: [results[PEER, line] for line in lines]}
            report({name: mean(samples) for name, samples in groups.items()}, PEER)


def mean(samples):
    return Sample(sum(sample.seconds for sample in samples) / len(samples), max(sample.megabytes for sample in samples))


def restoring(project):
    with (project / "film.mov").open("wb") as film:
        for _ in range(300):
            film.write(os.urandom(1 << 20))
    results = {"cp of a 300 MB file": run_once(["cp", project / "film.mov", project.sandbox.root / "copy"])}
    clean = [f"src/{number}" for number in range(1, 31) if (project / f"src/{number}").exists()]
    for name, paths in {"drafts": ["drafts"], "film.mov": ["film.mov"], f"{len(clean)} clean folders": clean}.items():
        results[f"hook: rm -r {name}"] = hook(project, UNITY, f"rm -r {' '.join(paths)}")
        project.sandbox.run("rm", "-r", *paths, cwd=project)
        results["unity undo: " + name] = run_once(
            [BIN / "unity", "undo", "--yes"], cwd=project, env=project.sandbox.env
        )
        assert all((project / path).exists() for path in paths)
    project.sandbox.run("rm", "-r", *clean, cwd=project)
    results["git restore of the same"] = run_once(["git", "restore", *clean], cwd=project, env=project.sandbox.env)
    print("Saving and restoring (the limits are 25 MB for a hook and 150 MB for a command)")
    report(results, next(iter(results)))


def main(peer=None, count="50000"):
    with tempfile.TemporaryDirectory() as scratch:
        project = lived_in_project(Sandbox(scratch), int(count))
        print(f"{int(count):,} files of {FILE_BYTES // 1000} kB, with 10 edited and 10 untracked\n")
        first_checkpoints(project)
        everyday(project, peer)
        restoring(project)


if __name__ == "__main__":
    main(*sys.argv[1:])
