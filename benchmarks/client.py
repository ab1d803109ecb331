"""What Unity adds to each tool call in the real client, in starts of the bare interpreter.

    python -m benchmarks.client

A scripted model makes 30 calls in a project with uncommitted work. A turn with no call is timed too and taken off, so
that what happens once in a session does not count.
"""

import sys
import tempfile

from benchmarks.timing import race, run_once
from tests.support.api import ScriptedApi, call
from tests.support.client import CLAUDE, Client
from tests.support.sandbox import Sandbox

CALLS = 30
SEARCH = "grep -rn 'value = 7$' src | head"
MIXES = {
    "looking around": ["git status --short", SEARCH, "git log --oneline -3", "ls src", "wc -l README.md"],
    "building and writing": ["git status --short", SEARCH, "make test", "ls src", "mkdir -p build && date > build/log"],
}


def lived_in(sandbox, name):
    project = sandbox.repository(name)
    for number in range(500):
        project.write(f"src/part{number // 50}/file{number}.py", f"value = {number}\n")
    project.write("Makefile", "test:\n\t@true\n")
    project.write(".gitignore", ".env\nbuild/\n.claude/\n")
    project.commit()
    project.write("src/part0/file0.py", "value = 'edited'\n")
    project.write("notes.txt", "Not committed.\n")
    project.write(".env", "KEY=value\n")
    return project


def script(project, mix):
    read = call("Read", file_path=str(project / "src/part0/file1.py"))
    one_round = [read, *(call("Bash", command=command) for command in MIXES[mix])]
    return one_round * (CALLS // len(one_round))


def main():
    with tempfile.TemporaryDirectory() as scratch:
        sandbox, api = Sandbox(scratch), ScriptedApi()
        client = Client(sandbox, api)
        plain, guarded = lived_in(sandbox, "plain"), lived_in(sandbox, "guarded")
        guarded.unity("install")

        def turn(project, answers):
            api.script(*answers)
            command = [CLAUDE, "-p", "--permission-mode", "manual", "--allowedTools", "Bash"]
            sample = run_once(command, stdin=b"Go.", cwd=project, env=sandbox.env)
            assert [failed for _, failed in api.requests[-1].tool_results] == [False] * len(answers)
            api.requests.clear()
            return sample

        for project in (plain, guarded):
            client.trust(project)
        best = race(
            {
                "bare interpreter": lambda: run_once([sys.executable, "-c", "pass"], env=sandbox.env),
                "no call": lambda: turn(plain, []),
                "no call, with Unity": lambda: turn(guarded, []),
                **{mix: lambda mix=mix: turn(plain, script(plain, mix)) for mix in MIXES},
                **{f"{mix}, with Unity": lambda mix=mix: turn(guarded, script(guarded, mix)) for mix in MIXES},
            },
            rounds=10,
        )
        api.close()
        client.close()
    seconds = {name: sample.seconds for name, sample in best.items()}
    for name, taken in seconds.items():
        print(f"{name:<36}{taken * 1000:9.1f} ms")
    once = seconds["no call, with Unity"] - seconds["no call"]
    for mix in MIXES:
        added = seconds[f"{mix}, with Unity"] - seconds[mix] - once
        print(f"Bare starts more per call, {mix} (the limit is 2.5): {added / CALLS / seconds['bare interpreter']:.2f}")


if __name__ == "__main__":
    main()
