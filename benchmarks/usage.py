"""`unity usage` against ccusage, a 500 MB transcript, and a turn after that against a turn in a new session.

    python -m benchmarks.usage [PATH/TO/ccusage]

Each request is two lines, shaped as the client writes them, with a tool result after it. The comparison is also
made on bare lines with nothing but the counts, which is the worst case for Unity.
"""

import json
import random
import shutil
import sys
import tempfile
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.hooks import installed_project, timed_hook, timed_prompt, timed_stop
from benchmarks.timing import Sample, race, report, run_once
from tests.support.harness import COUNTS, PlayedSession, failures, reply_row
from tests.support.sandbox import BIN, CHECKOUT, Sandbox

CAPTURED = next((CHECKOUT / "tests/workflow/usage/data/transcripts/plain").rglob("*.jsonl"))
REPLY = next(row for row in map(json.loads, CAPTURED.read_text().splitlines()) if row["type"] == "assistant")


def fill(session, requests, days_ago, result_bytes=2000):
    chance = random.Random(session.id)
    began = datetime.now(UTC) - timedelta(days=days_ago, seconds=10 * requests)
    for first in range(0, requests, 1000):
        rows = []
        for number in range(first, min(requests, first + 1000)):
            moment = (began + timedelta(seconds=10 * number)).isoformat(timespec="milliseconds")
            shared = {"timestamp": moment.replace("+00:00", "Z"), "cwd": str(session.folder), "sessionId": session.id}
            counts = {name: chance.randrange(1, 5000) for name in COUNTS}
            name = uuid.uuid4()
            message = REPLY["message"] | {"id": f"msg_{name.hex}", "usage": REPLY["message"]["usage"] | counts}
            reply = REPLY | shared | {"message": message, "requestId": f"req_{name.hex}", "requestRef": str(name)}
            rows += [reply | {"apiBlockIndex": block, "uuid": str(uuid.uuid4())} for block in (0, 1)]
            rows.append({"type": "user", "message": {"role": "user", "content": "x" * result_bytes}} | shared)
        session.log(*rows)


def fill_bare(session, requests, days_ago):
    moment = f"{datetime.now(UTC) - timedelta(days=days_ago):%Y-%m-%dT%H:%M:%S}.000Z"
    shared = {"sessionId": session.id, "timestamp": moment}
    session.log(*(reply_row(requestId=uuid.uuid4().hex, uuid=str(uuid.uuid4()), **shared) for _ in range(requests)))


def usage_command(project, *flags):
    return run_once([BIN / "unity", "usage", *flags], cwd=project, env=project.sandbox.env)


def from_nothing(project, read):
    (project / ".claude/.session-usage.jsonl").unlink(missing_ok=True)
    shutil.rmtree(project / ".claude/.unity-state/sessions", ignore_errors=True)
    (project / ".claude/.unity-state/usage.cache").unlink(missing_ok=True)
    return read()


def against_ccusage(sandbox, peer, shape, write):
    project = installed_project(sandbox)
    sessions = [PlayedSession(project, str(uuid.uuid4())) for _ in range(200)]
    for number, session in enumerate(sessions):
        write(session, 200, days_ago=number / 7)

    def after_a_turn():
        write(sessions[0], 3, days_ago=0)
        return usage_command(project)

    contenders = {
        "unity usage, the first time": lambda: from_nothing(project, lambda: usage_command(project)),
        "unity usage, after that": lambda: usage_command(project),
        "unity usage --json": lambda: usage_command(project, "--json"),
        "unity usage, after another turn": after_a_turn,
    }
    rival = [shutil.which("node"), Path(peer).resolve(), "claude", "daily", "--offline"] if peer else None
    if rival:
        contenders = {"ccusage": lambda: run_once(rival, env=sandbox.env)} | contenders
    else:
        print("To compare, run `npm install ccusage@20.0.24` and give the path of its program.")
    print(f"40,000 requests in 200 sessions, {shape} (the limits are 2 x the first time, and then 0.25 x)")
    report(race(contenders, rounds=4), next(iter(contenders)))
    if rival:
        theirs = json.loads(sandbox.run(*rival, "--json").stdout)["totals"]["outputTokens"]
        assert project.unity_json("usage")["totals"]["output_tokens"] == theirs


def one_long_session(sandbox):
    small, large = (PlayedSession(installed_project(sandbox, name)) for name in ("small", "large"))
    fill(large, 100_000, days_ago=0, result_bytes=3000)
    assert large.transcript.stat().st_size >= 500 * 2**20

    def resume():
        return timed_hook(large, "session-start", "SessionStart", source="resume")

    def turn(session):
        prompt, stop = timed_prompt(session), timed_stop(session)
        return Sample(prompt.seconds + stop.seconds, max(prompt.megabytes, stop.megabytes))

    print("100,000 requests in one transcript of 500 MB (the limit is 150 MB of memory)")
    readers = {
        "first catch-up, in a hook": lambda: from_nothing(large.project, resume),
        "first catch-up, in unity usage": lambda: from_nothing(large.project, lambda: usage_command(large.project)),
        "unity usage after that": lambda: usage_command(large.project),
    }
    report(race(readers, rounds=1), "first catch-up, in a hook")
    assert large.project.unity_json("usage")["totals"]["requests"] == 100_000

    small.start()
    print("A turn: the prompt and stop hooks (the limit is 1.20 x)")
    report(race({"new session": lambda: turn(small), "that session": lambda: turn(large)}, rounds=30), "new session")
    assert not failures(small.project) + failures(large.project)


def main(peer):
    for shape, write in (("as the client writes them", fill), ("bare", fill_bare)):
        with tempfile.TemporaryDirectory() as scratch:
            against_ccusage(Sandbox(scratch), peer, shape, write)
    with tempfile.TemporaryDirectory() as scratch:
        one_long_session(Sandbox(scratch))


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else shutil.which("ccusage"))
