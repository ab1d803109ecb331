"""Usage at scale: reading a 500 MB transcript, and a turn after that against a turn in a new session.

    python -m benchmarks.usage

The transcript holds 100,000 requests of two lines each, with a tool result after every one.
"""

import tempfile

from benchmarks.hooks import installed_project, timed_hook, timed_prompt, timed_stop
from benchmarks.timing import Sample, race, report, run_once
from tests.support.harness import PlayedSession, failures, reply_row
from tests.support.sandbox import BIN, Sandbox

REQUESTS = 100_000
MEGABYTES = 500


def fill(session):
    result = {"type": "user", "content": "x" * (MEGABYTES * 2**20 // REQUESTS - 700)}
    for _ in range(REQUESTS // 1000):
        replies = [reply_row((12, 1200, 80_000, 400)) for _ in range(1000)]
        session.log(*(row for reply in replies for row in (reply, reply, result)))
    assert session.transcript.stat().st_size >= MEGABYTES * 2**20


def turn(session):
    prompt, stop = timed_prompt(session), timed_stop(session)
    return Sample(prompt.seconds + stop.seconds, max(prompt.megabytes, stop.megabytes))


def main():
    with tempfile.TemporaryDirectory() as scratch:
        sandbox = Sandbox(scratch)
        small, large = (PlayedSession(installed_project(sandbox, name)) for name in ("small", "large"))
        fill(large)

        def from_nothing(read):
            (large.project / ".claude/.session-usage.jsonl").unlink(missing_ok=True)
            (large.project / ".claude/.unity-state/sessions/one/usage.json").unlink(missing_ok=True)
            return read()

        def command():
            return run_once([BIN / "unity", "usage", "--json"], cwd=large.project, env=sandbox.env)

        def resume():
            return timed_hook(large, "session-start", "SessionStart", source="resume")

        print(f"Reading {MEGABYTES} MB (the limit is 100 MB of memory)")
        readers = {
            "first catch-up, in a hook": lambda: from_nothing(resume),
            "first catch-up, in unity usage": lambda: from_nothing(command),
            "unity usage after that": command,
        }
        report(race(readers, rounds=2), "first catch-up, in a hook")
        assert large.project.unity_json("usage")["totals"]["requests"] == REQUESTS

        small.start()
        print("A turn: the prompt and stop hooks (the limit is 1.20 x)")
        big = f"{MEGABYTES} MB, {REQUESTS:,} usage lines"
        report(race({"new session": lambda: turn(small), big: lambda: turn(large)}, rounds=40), "new session")
        assert not failures(small.project) + failures(large.project)


if __name__ == "__main__":
    main()
