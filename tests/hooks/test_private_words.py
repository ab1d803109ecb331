"""A session's prompt reaches another only as the write-up of an ordinary, recent session."""

import os
import time

import pytest

from tests.support.harness import PlayedSession

DISPATCH = {"UNITY_DISPATCH_RUN": "/a/run"}


def converse(project, name, words, env=None):
    session = PlayedSession(project, name)
    session.send("prompt", "UserPromptSubmit", env, prompt=words)
    session.send("stop", "Stop", env, last_assistant_message="done")
    return session


def test_a_dispatch_neither_gets_a_write_up_nor_leaves_one(project):
    converse(project, "user", "My own question")
    assert "My own question" not in PlayedSession(project, "job").start(env=DISPATCH)
    job = converse(project, "job", "The spec", DISPATCH)
    context = PlayedSession(project, "later").start()
    assert "My own question" in context and "The spec" not in context
    assert "The spec" in job.compact()


@pytest.mark.parametrize("aged", ["file", "heading"])
def test_an_old_write_up_is_deleted_unread(project, aged):
    converse(project, "user", "My own question")
    path = project / ".claude/.last-session.md"
    if aged == "file":
        os.utime(path, (time.time() - 8 * 86400,) * 2)
    else:
        path.write_text(path.read_text().replace(time.strftime(", %Y-"), ", 2020-", 1))
    assert "My own question" not in PlayedSession(project, "later").start()
    assert not path.exists()


def test_a_session_that_the_client_does_not_save_is_not_saved(project, client):
    client.ask(project, "Off the record", "--no-session-persistence")
    assert not [path for path in project.path.rglob("*") if path.is_file() and b"Off the record" in path.read_bytes()]


@pytest.mark.parametrize("typed", ["1", " True "])
def test_the_switch_for_no_history_is_read_as_the_client_reads_it(project, client, sandbox, typed):
    client.ask(project, "Off the record", env={"CLAUDE_CODE_SKIP_PROMPT_HISTORY": typed})
    saved = [path for folder in (project.path, sandbox.home / ".claude") for path in folder.rglob("*")]
    assert not [path for path in saved if path.is_file() and b"Off the record" in path.read_bytes()]
