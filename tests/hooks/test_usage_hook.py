"""When usage is recorded, and which task and branch it is charged to."""

import os
import threading
import time

import pytest

from tests.support.harness import PlayedSession, line, recorded, reply_row, rows
from unity_hooks.clients import claude_code
from unity_hooks.event import Reply
from unity_hooks.steps import usage


@pytest.fixture
def session(project):
    session = PlayedSession(project)
    session.start()
    return session


def tokens(output, stop="tool_use"):
    return reply_row((1, 1, 1, output), stop=stop)


def test_stop_waits_for_the_rest_of_a_half_written_reply(project, session, monkeypatch):
    monkeypatch.setattr(usage, "REPLY_WAIT_SECONDS", 60)
    session.turn()
    session.prompt()
    last = line(tokens(30, "end_turn"))
    session.log(tokens(20), last[:90])
    threading.Timer(0.2, session.log, [last[90:]]).start()
    stop = {"hook_event_name": "Stop", "session_id": session.id, "transcript_path": str(session.transcript)}
    usage.record(claude_code.read(stop | {"cwd": str(project)}), Reply())
    assert [entry["output_tokens"] for entry in recorded(project)] == [7, 20, 30]


@pytest.mark.parametrize("later", ["prompt", "end", "another session"])
def test_a_reply_that_comes_after_stop_is_charged_to_its_own_turn(project, session, later):
    project.write("docs/TODO.md", "- [~] First\n")
    session.turn()
    if later == "another session":
        session.end()
    session.log(tokens(30))
    project.write("docs/TODO.md", "- [x] First\n- [~] Second\n")
    {"prompt": session.prompt, "end": session.end, "another session": PlayedSession(project, "two").start}[later]()
    assert [(entry["tasks"], entry["branch"]) for entry in recorded(project)] == [(["First"], "main")] * 2


def test_tasks_that_start_and_close_within_a_turn_get_their_own_requests(project, session):
    ledger = project.write("docs/TODO.md", "- [ ] First\n- [ ] Second\n")
    session.prompt()
    session.log(tokens(1))
    session.unity("tasks", "start", "First")
    session.log(tokens(10))
    session.unity("tasks", "done", "First")
    for mark, output in (("~", 100), ("x", 1000)):
        project.write("docs/TODO.md", f"- [x] First\n- [{mark}] Second\n")
        session.edited(ledger)
        session.log(tokens(output, "end_turn"))
    session.stop()
    session.turn((1, 1, 1, 5))
    assert rows(project, "task") == {"First": 11, "Second": 1100, "(no task)": 5}


def test_the_smallest_tasks_in_progress_share_a_request(project, session):
    project.write("docs/ROADMAP.md", "- [~] Milestone\n")
    project.write("docs/TODO.md", "- [~] One\n- [~] Two\n")
    session.turn((0, 0, 0, 101))
    assert rows(project, "task") == {"One": 51, "Two": 50}


def test_history_from_before_the_install_is_not_charged_to_todays_task(project):
    session = PlayedSession(project)
    session.log(reply_row(gitBranch="old"))
    project.write("docs/TODO.md", "- [~] Today\n")
    session.start("resume")
    session.turn()
    assert [(entry["tasks"], entry["branch"]) for entry in recorded(project)] == [([], "old"), (["Today"], "main")]


def test_the_off_switch_stops_all_recording(project, session):
    session.turn()
    project.write(".claude/.usage-tracking-disabled", "")
    assert session.turn() == ""
    session.end()
    assert "Tracking is off" in project.unity("usage").stderr
    assert len(recorded(project)) == 1


@pytest.mark.parametrize(("settings", "kept"), [({}, False), ({"cleanupPeriodDays": 365}, True)])
def test_old_state_is_pruned_when_the_client_would_forget_it_and_usage_stays(project, session, settings, kept):
    project.sandbox.folder(".claude").write("settings.json", settings)
    session.turn()
    session.end()
    folder = project / ".claude/.unity-state/sessions/one"
    os.utime(folder, (time.time() - 40 * 86400,) * 2)
    PlayedSession(project, "two").start()
    assert folder.exists() == kept
    assert rows(project, "session") == {"one": 7}
