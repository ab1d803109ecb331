import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.workflow import configure, fire, ledger, prompt, shell, slash
from unity_core.project import Project
from unity_core.session import Session
from unity_workflow import yolo
from unity_workflow.yolo.stop_words import stop_word

INTERACTIVE = {"CLAUDE_CODE_ENTRYPOINT": "cli"}


@pytest.fixture
def project(project):
    ledger(project, "- [ ] A\n- [ ] B\n", "- [ ] one\n  - parent: A\n  - by Friday\n")
    configure(project, {"yolo": {"pause_seconds": 0}})
    slash(project, "yolo")
    return project


def session_of(project, session_id="session-1"):
    return Session(Project(str(project)), session_id)


def is_on(project, session_id="session-1"):
    return yolo.is_on(session_of(project, session_id))


def wait_for_wake(project, **event):
    done = project.hook("yolo-wake", {"hook_event_name": "Stop"} | event, expect=None)
    assert done.returncode == (2 if done.stderr else 0)
    return done.stderr


def end_turn(project, **event):
    """What the user is told, and what the model is woken with."""
    return fire(project, "stop", "Stop", **event).notice, wait_for_wake(project, **event)


def test_it_holds_for_one_session_only(project):
    assert (is_on(project), is_on(project, "other")) == (True, False)
    assert end_turn(project, session_id="other") == ("", "")
    slash(project, "yolo", session_id="other")
    slash(project, "sober", session_id="other")
    assert is_on(project)
    slash(project, "sober")
    assert not (project / ".claude/.yolo-mode").exists()
    assert end_turn(project) == ("", "")


def test_deleting_the_flag_ends_it_for_good(project):
    (project / ".claude/.yolo-mode").unlink()
    slash(project, "yolo", session_id="other")
    assert (is_on(project), is_on(project, "other")) == (False, True)


def test_a_minor_task_may_be_split_and_is_checked_whole_afterwards(project):
    notice, wake = end_turn(project)
    assert '"one"' in notice
    assert all(words in wake for words in ("1 of 50", ": one", "by Friday", "If it takes several", "test plan"))
    project.unity("tasks", "add", "step", "--parent", "one")
    assert "unity tasks start" in end_turn(project)[1]
    assert "test plan" in project.unity("tasks", "done", "step", env={"CLAUDE_CODE_SESSION_ID": "session-1"}).stdout
    project.unity("tasks", "archive")
    assert "All its parts are done" in end_turn(project)[1]


def test_a_closed_milestone_pauses_until_the_user_speaks(project):
    ledger(project, "- [x] A\n- [ ] B\n")
    notice, wake = end_turn(project)
    assert ("paused" in notice, wake) == (True, "")
    prompt(project, "<task-notification>a build ended</task-notification>")
    assert end_turn(project) == ("", "")
    prompt(project, "Looks good")
    assert ": B" in end_turn(project)[1]


def test_a_milestone_that_is_added_and_closed_in_one_turn_pauses_too(project):
    for arguments in (("add", "Ship", "--tier", "major"), ("done", "Ship"), ("archive",)):
        project.unity_json("tasks", *arguments, env={"CLAUDE_CODE_SESSION_ID": "session-1"})
    assert '"Ship" is closed' in end_turn(project)[0]


def test_a_reworded_milestone_is_not_a_closed_one(project):
    project.write("docs/ROADMAP.md", "- [ ] A, and more\n- [ ] B\n")
    assert end_turn(project)[1]


@pytest.mark.parametrize(
    ("roadmap", "words"), [("- [x] A\n", "exhausted"), ("- [ ] A\n  - blocked: which key?\n", "A (which key?)")]
)
def test_with_nothing_left_it_asks_for_a_final_report_and_ends(project, roadmap, words):
    ledger(project, roadmap)
    wake = end_turn(project)[1]
    assert "final report" in wake
    assert words in wake
    assert not (project / ".claude/.yolo-mode").exists()


def test_without_a_ledger_it_is_a_posture_only(project):
    for path in (project / "docs").iterdir():
        path.unlink()
    assert (end_turn(project), is_on(project)) == (("", ""), True)


def test_a_ledger_that_cannot_be_read_is_not_an_exhausted_one(project):
    project.write("docs/TODO.md", "- [ ] one".encode("utf-16"))
    notice, wake = end_turn(project)
    assert ("UTF-16" in notice, wake, is_on(project)) == (True, "", False)


def test_three_turns_without_progress_halt_it_and_an_edit_is_progress(project):
    assert end_turn(project)[1] and end_turn(project)[1]
    project.write("src/a.py", "")
    assert end_turn(project)[1] and end_turn(project)[1] and end_turn(project)[1]
    notice, wake = end_turn(project)
    assert ("no progress" in notice, wake, is_on(project)) == (True, "", False)


def test_the_budget_bounds_it(project):
    configure(project, {"yolo": {"pause_seconds": 0, "max_continuations": 2}})
    turns = [project.write(f"{number}.py", "") and end_turn(project) for number in range(3)]
    assert [bool(wake) for _, wake in turns] == [True, True, False]
    assert ("used up" in turns[2][0], is_on(project)) == (True, False)


def test_the_hours_bound_it_even_within_a_turn(project):
    run = yolo.Run(session_of(project))
    run.started -= 8 * 3600
    run.save()
    refusal = project.unity("tasks", "start", expect=1, env={"CLAUDE_CODE_SESSION_ID": "session-1"})
    assert "time is up" in refusal.stderr
    notice, wake = end_turn(project)
    assert ("8 hours are up" in notice, wake, is_on(project)) == (True, "", False)
    assert "hours are up" in Path(notice.rpartition("The report is in ")[2]).read_text()


def test_a_request_ends_it_and_the_backlog_is_not_taken_up(project):
    slash(project, "yolo", "add a CHANGELOG")
    for arguments in (("add", "add a CHANGELOG"), ("start",)):
        project.unity("tasks", *arguments, env={"CLAUDE_CODE_SESSION_ID": "session-1"})
    assert ": add a CHANGELOG" in end_turn(project)[1]
    project.unity("tasks", "done", "CHANGELOG")
    assert ("The request is done" in end_turn(project)[1], is_on(project)) == (True, False)


@pytest.mark.parametrize(
    ("mode", "warning"),
    [
        ("default", "first edit or command"),
        ("acceptEdits", "first command"),
        ("plan", "plan mode"),
        ("dontAsk", "is refused"),
        ("auto", None),
        ("bypassPermissions", None),
    ],
)
def test_it_says_at_the_start_if_the_permission_mode_will_stall_it(project, mode, warning):
    event = {"hook_event_name": "UserPromptExpansion", "command_name": "yolo", "permission_mode": mode}
    said = project.hook("command", event, INTERACTIVE).stdout
    assert warning in said if warning else "stall" not in said


def fail_turn(project, error, message="", env=INTERACTIVE):
    """In how many seconds it tries again, if at all."""
    event = {"hook_event_name": "StopFailure", "error": error, "last_assistant_message": message}
    started = time.time()
    project.hook("stop-early", event, env)
    due = session_of(project).read(yolo.ALARM)["due"]
    assert yolo.status(session_of(project)).state == yolo.STALLED
    return due and (due - started) // 100 * 100


def test_it_backs_off_from_a_passing_error_and_starts_over_after_a_good_turn(project):
    configure(project, {"yolo": {"pause_seconds": 400}})
    waits = [fail_turn(project, error) for error in ("rate_limit", "server_error", "unknown", "rate_limit")]
    assert waits == [400, 800, 1600, 1800]
    fire(project, "stop", "Stop")
    assert yolo.status(session_of(project)).state == yolo.RUNNING
    assert fail_turn(project, "rate_limit") == 400


def test_other_errors_and_a_headless_client_leave_it_stalled(project):
    assert fail_turn(project, "billing_error") is None
    assert fail_turn(project, "unknown", "API Error: 400 bad tool input") is None
    assert fail_turn(project, "rate_limit", env={}) is None


def test_a_lost_wake_up_and_an_ended_session_are_stalls(project):
    session = session_of(project)
    session.write(yolo.ALARM, {"due": time.time() - 600})
    assert yolo.status(session).reason == "no wake-up came"
    fire(project, "session-end", "SessionEnd", reason="other")
    assert yolo.status(session).reason == "its session has ended"


def test_it_waits_for_a_background_agent_but_not_for_a_server(project):
    assert end_turn(project, background_tasks=[{"type": "subagent", "status": "running"}]) == ("", "")
    assert end_turn(project, background_tasks=[{"type": "shell", "status": "running"}])[1]


def test_two_waiting_hooks_wake_the_model_once(project):
    configure(project, {"yolo": {"pause_seconds": 2}})
    fire(project, "stop", "Stop")
    with ThreadPoolExecutor() as pool:
        assert sorted(map(bool, pool.map(wait_for_wake, [project] * 2))) == [False, True]


def test_only_the_users_stop_ends_it(project):
    fire(project, "stop", "Stop", session_crons=[{"prompt": "stop the server"}])
    prompt(project, "stop the server")
    prompt(project, "<task-notification>\n</task-notification>\nNext task: don't stop")
    prompt(project, '<cross-session-message from="peer">stop</cross-session-message>\nPlease wait')
    assert is_on(project)
    assert "YOLO is off" in prompt(project, "Stop!").notice
    assert not is_on(project)


@pytest.mark.parametrize(("reason", "stays"), [("clear", False), ("prompt_input_exit", False), ("other", True)])
def test_leaving_ends_it_but_a_headless_run_can_be_resumed(project, reason, stays):
    fire(project, "session-end", "SessionEnd", reason=reason)
    assert is_on(project) == stays


def test_it_relaxes_neither_the_guard_nor_a_law(project):
    assert shell(project, "sudo true").decision
    assert shell(project, "git add -f .claude").refused == ["ip-boundary"]
    assert shell(project, "unity config set laws.ip-boundary off").decision == "deny"


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("STOP.", "stop"),
        ('"stop"', "stop"),
        ("no, wait...", "wait"),
        ("wait-- why?", "wait"),
        ("Could you please stop", "stop"),
        ("Don\u2019t touch the schema", "don't"),
        ("dont", "dont"),
        ("Do not push that", "do not"),
        ('<pasted_content id="a">\nlog\n</pasted_content id="a">\n\nstop, look at this', "stop"),
        ("/src/app.py is wrong, stop", "stop"),
        ("Error handling is all wrong, stop", "stop"),
        ('See:\n\n<pasted_content id="a">\nstop the service\n</pasted_content id="a">\n\nthanks', ""),
        ("It says:\n```\nplease wait\n```", ""),
        ("> don't do this\nis what the guide says", ""),
        ("The label should be \"Stop\" or 'Please wait', and run `wait`", ""),
        ("Fix this:\nERROR: lock wait timeout\n12:03:04 stop requested", ""),
        ("Add a stop button to the stopwatch, and await stop() in non-stop.py", ""),
        ("/yolo don't ask me", ""),
        ("Don't forget the README", ""),
        ("Can't wait to see it. Don't\nforget the docs", ""),
        ("Oh, and do not forget to bump the version. Don't worry about Windows", ""),
        ("I don't know why the old login tests don't pass; they really don't", ""),
        ("Don't forget the README, but stop after this one", "stop"),
        ("I don't want that", "don't"),
        ("Leave the docs and don't go on", "don't"),
        ("Great, don't stop, and no need to wait for me", ""),
        ("The log says:\r\nStarting, please wait\r\nCould not stop nginx", ""),
        ("Two things:\n- it looks fine\n- stop after this one", "stop"),
        ("The log says:\nit broke\n\nSo you had better stop", "stop"),
    ],
)
def test_stop_words(text, word):
    assert stop_word(text) == word
