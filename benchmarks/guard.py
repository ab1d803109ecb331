"""The guard's whole process against the bare interpreter and cc-safety-net, and how its time grows.

    npm install --prefix FOLDER cc-safety-net
    python -m benchmarks.guard [FOLDER/node_modules/.bin/cc-safety-net]

The commands are input to the hooks. None is run.
"""

import json
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.timing import Sample, race, report, run_once
from tests.support.sandbox import BIN, Sandbox

BARE = "bare interpreter"
EVERYDAY = (
    "ls -la",
    "git status --short",
    "npm test 2>&1 | tail -20",
    'cd src && grep -rn "TODO" . | head',
    "python3 -m pytest -x -q tests/",
    'git add -A && git commit -m "Fix the upload retry"',
    'for f in src/*.py; do wc -l "$f"; done',
    "rm -rf build dist && npm run build",
    "docker ps",
    "gh pr view 12 --json title",
    "curl -s http://localhost:3000/health",
    "psql shop -c 'SELECT count(*) FROM orders'",
)
OTHERS = {
    "git reset --hard": "Bash",
    "docker compose down -v": "Bash",
    "psql shop -c 'DELETE FROM orders WHERE id = 7'": "Bash",
    "Get-ChildItem src | Select-Object -First 5": "PowerShell",
}
GROWING = {
    "here-document": lambda size: "cat > notes.md <<'EOF'\n" + "A line of notes, all plain.\n" * (size // 28) + "EOF",
    "here-document with variables": lambda size: (
        "cat > notes.md <<EOF\n" + "A line of notes, by $USER.\n" * (size // 27) + "EOF"
    ),
    "commands": lambda size: "cp src/main.py build/a-long-name-for-a-copy-of-it.py\n" * (size // 53),
    "SQL": lambda size: (
        "psql <<'EOF'\n" + "UPDATE orders SET note = 'A line of notes' WHERE id = 7;\n" * (size // 58) + "EOF"
    ),
}


def timed(project, hook, command):
    event = {"hook_event_name": "PreToolUse", "session_id": "one", "cwd": str(project)}
    stdin = json.dumps(event | {"tool_name": OTHERS.get(command, "Bash"), "tool_input": {"command": command}}).encode()
    env = project.sandbox.env | {"CLAUDE_PROJECT_DIR": str(project)}
    return run_once(hook, stdin=stdin, cwd=project, env=env)


def main(peer):
    with tempfile.TemporaryDirectory() as scratch:
        project = Sandbox(scratch).repository()
        project.unity("install")
        project.write("src/main.py", "print()\n")
        project.write("package.json", {"scripts": {"test": "vitest run", "build": "tsc -p . && vite build"}})
        project.commit()
        hooks = {"Unity": [BIN / "unity-hook", "guard"]}
        if peer:
            hooks["cc-safety-net"] = [shutil.which("node"), Path(peer).resolve(), "hook", "--claude-code"]
        contenders = {BARE: partial(timed, project, [sys.executable, "-c", "pass"], "")}
        for command in (*EVERYDAY, *OTHERS):
            contenders |= {(name, command): partial(timed, project, hook, command) for name, hook in hooks.items()}
        results = race(contenders, rounds=15)
        for name in hooks:
            print(name)
            report({BARE: results[BARE]} | {line[:42]: results[name, line] for line in (*EVERYDAY, *OTHERS)}, BARE)
        everyday = {name: [results[name, command] for command in EVERYDAY] for name in hooks}
        means = {
            f"{name}, everyday mean": Sample(
                sum(s.seconds for s in taken) / len(taken), max(s.megabytes for s in taken)
            )
            for name, taken in everyday.items()
        }
        report(means, list(means)[-1])
        for kind, make in GROWING.items():
            sizes = {f"{kind}, {size} kB": make(size * 1000) for size in (1, 250, 500, 1000)}
            growing = {name: partial(timed, project, hooks["Unity"], command) for name, command in sizes.items()}
            report(race(growing, rounds=2), next(iter(sizes)))


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else None)
