"""`unity dispatch list` over 10 and 1,000 records, and `start` against the client alone.

Run from the checkout:  python -m benchmarks.dispatch
"""

import tempfile
import uuid
from functools import partial

from benchmarks.timing import race, report, run_once
from tests.support.api import ScriptedApi
from tests.support.client import CLAUDE, Client
from tests.support.sandbox import BIN, Sandbox
from unity_dispatch import records

DISPATCH = [BIN / "unity", "dispatch"]
SUMMARY = "Moved the session check into the middleware, and the 214 tests pass.\n" * 8


def home_with(root, count):
    """Settled dispatches in ten groups, each with a parent and a summary of about 550 characters."""
    sandbox = Sandbox(f"{root}/{count}")
    sandbox.env["XDG_STATE_HOME"] = str(sandbox.home / "state")
    sessions = [str(uuid.uuid4()) for _ in range(count)]
    for number, session in enumerate(sessions):
        folder = f"{sandbox.home}/state/unity-workflow/dispatch/task-{number}"
        record = records.DispatchRecord(folder, "run", session, str(sandbox.home), status="succeeded", summary=SUMMARY)
        record.group, record.parent, record.cost = f"group-{number % 10}", sessions[number // 10], 0.42
        record.started = record.ended = records.now()
        records.save(record)
    return sandbox


def measure_list(root):
    homes = {count: home_with(root, count) for count in (10, 1000)}
    for flags in ([], ["--json"]):
        label = " ".join(["list", *flags])
        contenders = {
            f"{label}, {count:,} records": partial(run_once, [*DISPATCH, "list", *flags], env=sandbox.env)
            for count, sandbox in homes.items()
        }
        report(race(contenders), f"{label}, 10 records")


def measure_start(root):
    sandbox, api = Sandbox(f"{root}/start"), ScriptedApi()
    sandbox.env["TMUX_TMPDIR"] = root
    repository = sandbox.repository()
    Client(sandbox, api).trust(repository)
    run = partial(run_once, cwd=repository, env=sandbox.env)

    def start(name, *flags):
        sample = run([*DISPATCH, "start", "-n", name, "-p", "Task.", *flags])
        repository.unity("dispatch", "stop" if "--interactive" in flags else "wait", name)
        return sample

    baseline = "claude -p, one scripted turn"
    contenders = {
        baseline: partial(run, [CLAUDE, "-p"], stdin=b"Task."),
        "start": partial(start, "fresh", "--new"),
        "start, as a follow-up": partial(start, "fresh"),
        "start --worktree": lambda: start(uuid.uuid4().hex, "--worktree"),
        "start --interactive": partial(start, "chat", "--new", "--interactive"),
    }
    report(race(contenders, rounds=10), baseline)
    api.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="unity-") as scratch:
        measure_list(scratch)
        measure_start(scratch)
