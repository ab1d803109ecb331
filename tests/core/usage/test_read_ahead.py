"""Helpers make the first report sooner, and change nothing in it."""

import random
import shutil
import sys

import pytest

from tests.core.usage.test_counting import CASES, USAGE_FILE, lay_out
from tests.support.harness import PlayedSession, line, recorded, reply_row
from unity_core.usage.transcript import BATCH, Reader

# A process of its own, since helpers start only where there is one thread.
REPORT = """
import os, signal, sys
from unity_cli import launch
from unity_core.usage import discovery, read_ahead
os.cpu_count, discovery.READ_AHEAD_FROM_BYTES, helping = lambda: {cores}, 0, read_ahead._help
{fault}
sys.argv = ["unity", "usage", "--json", "--by", "session"]
launch.main()
"""
FAULTS = {
    "none": "",
    "killed": "read_ahead._help = lambda files, pipe: (helping(files[:2], pipe), os.kill(os.getpid(), signal.SIGKILL))",
    "torn": "read_ahead._help = lambda files, pipe: (pipe.write(read_ahead.pickle.dumps(files)[:-9]), pipe.flush())",
    "not waited for": "signal.signal(signal.SIGCHLD, signal.SIG_IGN)",
    "no fork": "os.fork = lambda: os.close(-1)",
}


def report_from_nothing(project, cores, fault=""):
    (project / USAGE_FILE).unlink(missing_ok=True)
    shutil.rmtree(project / ".claude/.unity-state/sessions", ignore_errors=True)
    done = project.sandbox.run(sys.executable, "-c", REPORT.format(cores=cores, fault=fault), cwd=project)
    return done.stdout, done.stderr, recorded(project)


@pytest.mark.parametrize("fault", FAULTS)
def test_the_report_and_the_file_are_the_same_whatever_becomes_of_the_helpers(project, fault):
    chance = random.Random(1)
    lay_out("fork", project)
    sizes = [BATCH + 5, *(chance.randrange(1, 300) for _ in range(12))]
    for number, size in enumerate(sizes):
        PlayedSession(project, f"session-{number}").log(*(reply_row() for _ in range(size)))
    alone = report_from_nothing(project, cores=1)
    assert len(alone[2]) > sum(sizes)
    assert report_from_nothing(project, cores=3, fault=FAULTS[fault]) == alone


@pytest.mark.parametrize("case", CASES)
def test_the_clients_own_transcripts_give_the_same(project, case):
    lay_out(case, project)
    PlayedSession(project, "another").log(reply_row())
    assert report_from_nothing(project, cores=2) == report_from_nothing(project, cores=1)


@pytest.mark.parametrize(("later", "restarted"), [("abc", False), ("xyz", True)])
def test_a_file_may_change_after_its_head_was_read(tmp_path, later, restarted):
    rows = {key: line(reply_row(key=key)) for key in "abcxyz"}
    path = tmp_path / "one.jsonl"
    path.write_text(rows["a"] + rows["b"])
    file = (str(path), "one", "main")
    head = Reader(file, {}).head(BATCH)
    path.write_text("".join(rows[key] for key in later))
    reader = Reader(file, {})
    found = [request["id"] for batch in reader.batches(BATCH, head) for request in batch]
    assert (found, reader.restarted) == (list(dict.fromkeys("ab" + later)), restarted)
