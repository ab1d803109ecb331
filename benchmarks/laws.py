"""What fifty own LAWs add to a hook's time. The limit is a tenth.

    python -m benchmarks.laws

Two projects differ only in `.claude/laws/`. Each call keeps the LAWs, as nearly all calls do.
"""

import tempfile

from benchmarks.hooks import installed_project, timed_hook, timed_prompt
from benchmarks.timing import race, report
from tests.support.harness import PlayedSession, failures
from tests.support.sandbox import Sandbox

LAWS = 50
NONE, FIFTY = "no own LAW", f"{LAWS} own LAWs"
FORMS = [
    "edits: src/**\nadds: '\\bold_api_{n}\\s*\\('",
    "edits: ['**/*.py', '!tests/**']\nadds: '(?i)^\\s*(import|from) legacy{n}\\b'",
    "edits: [generated/area{n}/**, '*.schema{n}.json']",
    "runs: [git push --force release-{n}, npm publish --tag=next{n}]",
    "runs: deploy{n} --prod\ncheck: scripts/may-deploy",
]


def session_in(sandbox, name, laws):
    project = installed_project(sandbox, name)
    for number in range(laws):
        terms = FORMS[number % len(FORMS)].format(n=number)
        rule = f"rule: Keep to convention {number}.\n{terms}\ninstead: See the handbook.\n"
        project.write(f".claude/laws/convention-{number}.yml", rule)
    if laws:  # A pattern with no fixed text in it has to be run on every edit.
        project.write(".claude/laws/convention-0.yml", "rule: No card numbers.\nadds: '\\b\\d{16}\\b'\n")
    for file, lines in (("src/small.py", 50), ("src/large.py", 20_000)):
        project.write(file, "".join(f"value_{number} = compute({number})\n" for number in range(lines)))
    project.commit()
    session = PlayedSession(project)
    session.start()
    for file in ("src/small.py", "src/large.py"):
        session.send("after-tool", "PostToolUse", tool_name="Write", tool_input={"file_path": str(project / file)})
    return session


def shell(command):
    return lambda session: timed_hook(session, "guard", "PreToolUse", tool_name="Bash", tool_input={"command": command})


def edit(file):
    change = {"file_path": file, "old_string": "value_7 = compute(7)", "new_string": "import os\nvalue_7 = os.getpid()"}
    return lambda session: timed_hook(session, "before-edit", "PreToolUse", tool_name="Edit", tool_input=change)


CALLS = {
    "A command that no LAW names": shell("pytest -q tests | tail -20"),
    "A program that ten LAWs name": shell("git status --short && git diff --stat"),
    "A commit": shell("git add -A && git commit -m 'Add a retry'"),
    "A write in the shell": shell("cat > src/new.py <<'EOF'\nvalue = 1\nEOF"),
    "An edit of 50 lines": edit("src/small.py"),
    "An edit of 20,000 lines": edit("src/large.py"),
    "A prompt": timed_prompt,
}


def main():
    with tempfile.TemporaryDirectory() as scratch:
        sandbox = Sandbox(scratch)
        sessions = {NONE: session_in(sandbox, "work/plain", 0), FIFTY: session_in(sandbox, "work/ruled", LAWS)}
        for title, timed in CALLS.items():
            print(title)
            contenders = {name: lambda one=session, timed=timed: timed(one) for name, session in sessions.items()}
            report(race(contenders, rounds=40), NONE)
        assert not any(failures(session.project) for session in sessions.values())


if __name__ == "__main__":
    main()
