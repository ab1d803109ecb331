"""What Unity adds to each tool call in the real client, in starts of the bare interpreter.

    python -m benchmarks.client [FILES ...]

A scripted model makes 30 calls in a project with uncommitted work. A turn with no call is timed too and taken off, so
that what happens once in a session does not count. Each figure is a difference of turns, so it is the median of the
rounds and not their best. The model answers at once, so Unity's work in the background competes with the next call.
"""

import statistics
import sys
import tempfile

from benchmarks.timing import run_once
from tests.support.api import ScriptedApi, call
from tests.support.client import CLAUDE, Client
from tests.support.sandbox import Sandbox

CALLS, ROUNDS = 30, 15
START, ONCE = "bare interpreter", "once in a session"
SEARCH = "grep -rn 'value = 7$' src/part0 | head"
READ, EDIT = "Read", "Edit"
# Each is repeated until there are 30 calls. What is no tool's name is a shell command.
MIXES = {
    "looking around": [READ, "git status --short", SEARCH, "git log --oneline -3", "ls src", "wc -l README.md"],
    "building": [READ, "git status --short", SEARCH, "make test", "ls src", "mkdir -p build && date > build/log"],
    "editing and testing": [SEARCH, READ, READ, EDIT, "make test", "git diff --stat"],
    "only reading and editing": [READ, EDIT],
    "only building": ["make test"],
}


def lived_in(sandbox, name, files=500):
    project = sandbox.repository(name)
    for number in range(files):
        project.write(f"src/part{number // 50}/file{number}.py", f"value = {number}\n")
    project.write("Makefile", "test:\n\t@true\n")
    project.write(".gitignore", ".env\nbuild/\n.claude/\n")
    project.commit()
    project.write("src/part0/file0.py", "value = 'edited'\n")
    project.write("notes.txt", "Not committed.\n")
    project.write(".env", "KEY=value\n")
    return project


def script(project, mix):
    """Each Read is of another file, and an Edit is of the one read last."""
    files, path, calls = (project / f"src/part0/file{number}.py" for number in range(1, 50)), None, []
    for step in mix * (CALLS // len(mix)) if mix else ():
        if step == READ:
            calls.append(call(READ, file_path=str(path := next(files))))
        elif step == EDIT:
            calls.append(call(EDIT, file_path=str(path), old_string=" =", new_string="s ="))
        else:
            calls.append(call("Bash", command=step))
    return calls


def measure(sandbox, files):
    api = ScriptedApi()
    client = Client(sandbox, api)
    plain, guarded = lived_in(sandbox, "plain", files), lived_in(sandbox, "guarded", files)
    guarded.unity("install")

    def turn(project, mix):
        api.script(*(answers := script(project, mix)))
        command = [CLAUDE, "-p", "--permission-mode", "manual", "--allowedTools", "Bash,Edit"]
        sample = run_once(command, stdin=b"Go.", cwd=project, env=sandbox.env)
        assert [failed for _, failed in api.requests[-1].tool_results] == [False] * len(answers)
        api.requests.clear()
        return sample.seconds

    def added(mix):
        return turn(guarded, mix) - turn(plain, mix)

    for project in (plain, guarded):
        client.trust(project)
    rounds = []
    for _ in range(ROUNDS):
        seconds = {START: run_once([sys.executable, "-c", "pass"], env=sandbox.env).seconds, ONCE: added([])}
        rounds.append(seconds | {name: (added(mix) - seconds[ONCE]) / CALLS for name, mix in MIXES.items()})
    api.close()
    client.close()
    return {name: statistics.median(seconds[name] for seconds in rounds) for name in rounds[0]}


def main(sizes):
    for files in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            seconds = measure(Sandbox(scratch), files)
        print(f"{files:,} files (the limit is 2.5 x for each call)")
        for name, taken in seconds.items():
            print(f"{name:<44}{taken * 1000:9.1f} ms{taken / seconds[START]:8.2f} x")
        print()


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or [500, 5000])
