"""`unity dispatch`: `list` by its records, `start` against the client alone, and `diff` and `merge` against git.

Run from the checkout:  python -m benchmarks.dispatch
"""

import os
import tempfile
import uuid
from functools import partial

from benchmarks.timing import race, report, run_once
from tests.support.api import ScriptedApi
from tests.support.client import CLAUDE, Client
from tests.support.dispatcher import filled_worktree
from tests.support.sandbox import BIN, Folder, Sandbox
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
        report(race(contenders, rounds=5), f"{label}, 10 records")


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
    report(race(contenders, rounds=3), baseline)
    api.close()


def finished_work(root, count):
    """A repository of `count` files of 3 kB, and a dispatch that changed one in a hundred while main moved on."""
    sandbox = Sandbox(f"{root}/files-{count}")
    os.environ["XDG_STATE_HOME"] = sandbox.env["XDG_STATE_HOME"] = str(sandbox.home / "state")
    repository = sandbox.repository()
    repository.git("config", "gc.auto", "0")
    names = [f"src/part-{number // 100}/file-{number}.py" for number in range(count)]
    for name in names:
        repository.write(name, f"# {name}\n" * 100)
    base = repository.commit()
    repository.git("gc", "--quiet")
    made = filled_worktree(repository, "job")
    record = records.DispatchRecord(records.folder_of("job"), "run", "", made["path"], status="succeeded")
    record.worktree, record.base = made, base
    records.save(record)
    work = Folder(sandbox, made["path"])
    for name in names[::100]:
        work.write(name, f"changed = True\n{work.read(name)}")
    work.commit()
    repository.write("README.md", "Moved on.\n")
    repository.commit()
    return repository, work, base


def measure_review(root, count):
    repository, work, base = finished_work(root, count)
    tip = repository.git("rev-parse", "HEAD")
    run = partial(run_once, cwd=repository, env=repository.sandbox.env)

    def and_back(command):
        sample = run(command)
        repository.git("reset", "-q", "--hard", tip)
        return sample

    baseline = f"git diff, {count:,} files"
    diffs = {
        baseline: partial(run, ["git", "-C", work, "diff", base]),
        "diff": partial(run, [*DISPATCH, "diff", "job"]),
        "diff --stat": partial(run, [*DISPATCH, "diff", "job", "--stat"]),
    }
    report(race(diffs, rounds=3), baseline)
    baseline = f"a trial merge by hand, {count:,} files"
    by_hand = (
        "git worktree add -q --detach ../trial && git -C ../trial merge -q --no-edit worktree-job"
        " && git merge -q $(git -C ../trial rev-parse HEAD) && git worktree remove ../trial"
    )
    merges = {
        baseline: partial(and_back, ["sh", "-c", by_hand]),
        "merge, with a check that takes no time": partial(and_back, [*DISPATCH, "merge", "job", "--verify", "true"]),
        "merge, with no check": partial(and_back, [*DISPATCH, "merge", "job"]),
    }
    report(race(merges, rounds=2), baseline)
    measure_worktree_start(repository, count)


def measure_worktree_start(repository, count):
    api = ScriptedApi()
    repository.sandbox.env["TMUX_TMPDIR"] = str(repository.sandbox.root)
    Client(repository.sandbox, api)
    run = partial(run_once, cwd=repository, env=repository.sandbox.env)

    def start():
        sample = run([*DISPATCH, "start", "-n", name := uuid.uuid4().hex, "-p", "Task.", "--worktree"])
        repository.unity("dispatch", "wait", name)
        return sample

    baseline = f"git worktree add, {count:,} files"
    contenders = {baseline: lambda: run(["git", "worktree", "add", f"../{uuid.uuid4()}"]), "start --worktree": start}
    report(race(contenders, rounds=2), baseline)
    api.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="unity-") as scratch:
        measure_list(scratch)
        measure_start(scratch)
        for files in (500, 10_000):
            measure_review(scratch, files)
