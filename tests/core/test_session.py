import os
import subprocess
import sys
import time

import pytest

from unity_core.errors import UnityError
from unity_core.project import Project
from unity_core.session import HOUR, Session, prune_sessions
from unity_workflow.session import notes, user_requests


@pytest.fixture
def session(tmp_path):
    return Session(Project(str(tmp_path)), "one")


def age(path, hours):
    os.utime(path, (time.time() - hours * HOUR,) * 2)


def test_a_session_is_live_while_its_client_runs(session, monkeypatch):
    assert not session.is_live()
    with subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE) as client:
        monkeypatch.setenv("CLAUDE_PID", str(client.pid))
        session.mark_live()
        age(session.path("presence.json"), 10)
        assert session.is_live()
        session.mark_ended()
        assert not session.is_live()
        session.mark_live()
    assert not session.is_live()


def test_a_session_on_another_machine_is_judged_by_its_last_turn(session):
    session.write("presence", {"pid": "999999999", "machine": "elsewhere"})
    assert session.is_live()
    age(session.path("presence.json"), 3)
    assert not session.is_live()


def test_only_old_sessions_are_pruned(session):
    for name, days in (("old", 31), ("recent", 29), ("new", 0)):
        Session(session.project, name).write("state", {})
        age(Session(session.project, name).folder, days * 24)
    assert [kept.id for kept in prune_sessions(session.project, 30)] == ["new", "recent"]
    assert sorted(os.listdir(session.project.state_path("sessions"))) == ["new", "recent"]


def test_an_id_cannot_leave_the_state_folder(session):
    assert os.path.dirname(Session(session.project, "../../x").folder) == os.path.dirname(session.folder)


def test_notes_belong_to_their_session_or_to_everyone(session):
    project, other = session.project, Session(session.project, "two")
    notes.add(project, other, "Theirs\n- [2026-01-01 00:00:00] still theirs")
    notes.add(project, session, "Mine\r\n\r\nin two parts")
    notes.add(project, None, "For all")
    with open(project.path(notes.FILE), "a", newline="") as file:
        file.write("Typed by hand\r\n\r\nWith no final newline")
    notes.add(project, other, "Theirs too")
    shared = ["- For all", "Typed by hand", "With no final newline"]
    assert notes.read(project, session) == ["- Mine\n  \n  in two parts", *shared]
    assert notes.clear(project, session) == 1
    assert notes.read(project, session) == shared
    assert notes.clear(project, None) == 1
    assert len(notes.read(project, other)) == 4


@pytest.mark.parametrize("text", [" \n", "x" * (notes.MAX_CHARACTERS + 1)], ids=["empty", "huge"])
def test_a_bad_note_is_refused(session, text):
    with pytest.raises(UnityError, match="Nothing was saved"):
        notes.add(session.project, session, text)


def test_requests_come_back_exactly_past_a_torn_line(session):
    texts = ["  first\r\nline \N{ROCKET} \u2028 \ud800", "second"]
    user_requests.record(session, texts[0])
    with open(session.path(user_requests.FILE), "a") as file:
        file.write('{"prompt": "to')
    user_requests.record(session, texts[1])
    assert user_requests.latest(session, 5) == texts
    assert user_requests.latest(session, 1) == texts[1:]
