"""The shell hook against what a user would combine for the same job: cc-safety-net, then a shadow repository.

    python -m benchmarks.undo FOLDER/node_modules/.bin/cc-safety-net [TRACKED:IGNORED ...]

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

from benchmarks.timing import Sample, race, report, run_once
from tests.support.sandbox import BIN, Sandbox

SHADOW, PEER, BOTH = "shadow repository", "cc-safety-net", "cc-safety-net and a shadow repository"
SIZES = ("1500:0", "50000:0", "1500:20000")
# In this order, so that each read pays for looking back at the program before it.
MIX = ("pytest -q", "git status --short", "node build.js", "grep -rn TODO src/0", "cargo test", "ls -la")
READS = ("ls -la", "git status --short", "grep -rn TODO src/0", "cat README.md")
FILE_BYTES = 3000
FIRST = ("rm -rf drafts", "rm -rf src", "pytest -q")
UNITY = [BIN / "unity-hook", "guard"]


def lived_in_project(sandbox, count, ignored):
    project = sandbox.repository()
    project.unity("install")
    for number in range(count):
        project.write(f"src/{number // 100}/{number}.txt", os.urandom(FILE_BYTES // 2).hex())
    project.write(".gitignore", project.read(".gitignore") + ".env\nbuild/\ndata/\n")
    for number in range(ignored):
        project.write(f"data/{number // 100}/{number}.png", os.urandom(FILE_BYTES))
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


def shadow_commit(project):
    shadow = project.sandbox.root / "shadow"
    if not shadow.exists():
        project.git("init", "-q", "--bare", shadow)
    env = project.sandbox.env | {"GIT_DIR": str(shadow), "GIT_WORK_TREE": str(project)}
    return run_once(["sh", "-c", "git add -A && git write-tree"], cwd=project, env=env)


def first_checkpoints(project):
    store = project.sandbox.home / ".local/state/unity-workflow/checkpoints"
    results, sizes = {SHADOW: shadow_commit(project)}, {SHADOW: kilobytes(project.sandbox.root / "shadow")}
    for command in FIRST:
        shutil.rmtree(store, ignore_errors=True)
        results[command], sizes[command] = hook(project, UNITY, command), kilobytes(store)
    print("The first checkpoint, as the whole hook")
    report(results, SHADOW)
    print("\n".join(f"{name:<44}{size:9,} kB" for name, size in sizes.items()), end="\n\n")


def everyday(project, peer):
    rival = [shutil.which("node"), Path(peer).resolve(), "hook", "--claude-code"]

    def combined(command):
        parts = hook(project, rival, command), shadow_commit(project)
        return Sample(sum(part.seconds for part in parts), max(part.megabytes for part in parts))

    for title, commands, name, other in (
        ("Unknown programs and reads in turns", MIX, BOTH, combined),
        ("Nothing but reads", READS, PEER, partial(hook, project, rival)),
    ):
        contenders = {}
        for command in commands:
            contenders["Unity", command] = partial(hook, project, UNITY, command)
            contenders[name, command] = partial(other, command)
        results = race(contenders, rounds=7)
        print(title)
        report({who: mean([results[who, command] for command in commands]) for who in ("Unity", name)}, name)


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
    print("Saving and restoring")
    report(results, next(iter(results)))


def main(peer, *sizes):
    for size in sizes or SIZES:
        tracked, ignored = map(int, size.split(":"))
        with tempfile.TemporaryDirectory() as scratch:
            project = lived_in_project(Sandbox(scratch), tracked, ignored)
            print(f"== {tracked:,} tracked and {ignored:,} ignored files of 3 kB, 10 edited and 10 untracked\n")
            first_checkpoints(project)
            everyday(project, peer)
            if size == SIZES[1]:
                restoring(project)


if __name__ == "__main__":
    main(*sys.argv[1:])
