import json

import pytest

from tests.support.api import call, say
from tests.support.dispatcher import Hold
from unity_core.claude import transcripts
from unity_dispatch import api as dispatch_api
from unity_dispatch import records

# As the first release writes it. It must open for ever.
FORMAT_1 = {
    "format": 1,
    "run": "20260101-120000-0a1b2c3d",
    "session": "28003329-ac8c-4711-887f-d91a7c58725f",
    "cwd": "/home/dev/project",
    "group": "auth",
    "parent": "8b0fabb0-3417-40da-a943-4b3288a8a315",
    "status": "succeeded",
    "round": 2,
    "rounds": 5,
    "cost": 1.234,
    "summary": "Fixed \x1b]0;title\x07it.\nSecond line.",
    "started": "2026-01-01T12:00:00Z",
}


def store(dispatch, name, content):
    (dispatch.store / name).mkdir(parents=True)
    (dispatch.store / name / "record.json").write_text(content if isinstance(content, str) else json.dumps(content))


def test_list_shows_groups_parents_rounds_and_cost(dispatch):
    assert "No dispatches" in dispatch("list").stdout
    store(dispatch, "login", FORMAT_1 | {"added_later": True})
    store(dispatch, "lead", FORMAT_1 | {"session": FORMAT_1["parent"], "parent": None, "group": "", "rounds": None})
    assert dispatch("list").stdout.splitlines() == [
        "NAME   STATUS     ROUND  COST   PARENT  SUMMARY",
        "lead   succeeded  -      $1.23  -       Fixed ]0;titleit.",
        "",
        "[auth]",
        "login  succeeded  2/5    $1.23  lead    Fixed ]0;titleit.",
    ]
    assert [entry["summary"] for entry in dispatch.json("list", "--group", "auth")] == [FORMAT_1["summary"]]


def test_a_notification_that_a_reboot_cut_short_does_not_stay_pending(dispatch):
    pending = FORMAT_1 | {"notification": {"state": "pending", "answer": ""}}
    store(dispatch, "old", pending | {"ended": "2001-01-01T12:00:00Z"})
    store(dispatch, "new", pending | {"ended": records.now()})
    assert [dispatch.entry(name)["notification"]["state"] for name in ("old", "new")] == ["failed", "pending"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [('{"form', "damaged"), (FORMAT_1 | {"summary": None}, "damaged"), (FORMAT_1 | {"format": 99}, "newer Unity")],
)
def test_a_record_that_cannot_be_read_is_shown_and_never_overwritten(dispatch, content, reason):
    store(dispatch, "odd", content)
    assert reason in dispatch.entry("odd")["summary"]
    assert reason in dispatch.error("start", "-n", "odd", "-p", "x")
    assert reason in dispatch.json("clean", "--all")["kept"][0]["reason"]


def test_a_crashed_run_whose_log_is_gone_reads_as_exited(dispatch):
    store(dispatch, "gone", FORMAT_1 | {"status": "running"})
    assert dispatch.entry("gone")["status"] == "exited"
    assert dispatch("clean", "gone").stdout == "Cleaned gone.\n"


@pytest.mark.parametrize("command", ["peek", "attach", "wait", "stop", "clean", "notify"])
def test_an_unknown_name_is_an_error(dispatch, command):
    assert "no dispatch named nobody" in dispatch.error(command, "nobody")


def test_peek_and_the_board_give_the_latest_messages_and_the_spec(dispatch, sandbox, api, monkeypatch):
    api.script(call("Bash", command="pwd"), say("<b>First.</b>"), say("Second."))
    dispatch.run("talk")
    dispatch.run("talk", task="Feedback.\r\n")
    messages = dispatch.json("peek", "talk", "--limit", "4")["messages"]
    assert [message["role"] for message in messages] == ["tool", "assistant", "user", "assistant"]
    assert [messages[index]["text"] for index in (0, 1, 3)] == ["Bash(pwd)", "<b>First.</b>", "Second."]
    assert dispatch("peek", "talk", "--limit", "1").stdout.startswith("assistant:\n  Second.\n\ntalk: succeeded")

    monkeypatch.setenv("HOME", str(sandbox.home))
    with open(transcripts.find(records.load("talk").session, None), "a") as file:
        file.write('{"type": "assistant", "message": {"content": "half a li')
    assert dispatch_api.conversation("talk", 4) == {
        "spec": "Feedback.\r\n",
        "summary": "Second.",
        "check": None,
        "messages": messages,
    }
    assert dispatch_api.list_dispatches() == dispatch.json("list")


def test_wait_gives_the_first_to_settle_and_a_timeout_is_a_checkpoint(dispatch, api):
    def names(*args):
        result = dispatch.json("wait", *args)
        return *([entry["name"] for entry in result[key]] for key in ("settled", "running")), result["timeout"]

    api.script(hold := Hold())
    dispatch.start("slow")
    hold.wait()
    assert names("slow", "--timeout", "0.2s") == ([], ["slow"], True)
    dispatch.start("quick")
    assert names("slow", "quick") == (["quick"], ["slow"], False)
    assert names("slow", "quick", "--all", "--timeout", "0") == (["quick"], ["slow"], True)
    hold.release()
    assert names("slow", "quick", "--all", "--timeout", "1h30m") == (["slow", "quick"], [], False)


def test_wait_without_names_tells_each_caller_of_its_own_once(dispatch):
    mine, theirs = ({"CLAUDE_CODE_SESSION_ID": session} for session in ("mine", "theirs"))
    dispatch.run("errand", env=mine)
    assert dispatch.json("wait", env=theirs) == {"settled": [], "running": [], "timeout": False}
    assert [entry["name"] for entry in dispatch.json("wait", env=mine)["settled"]] == ["errand"]
    assert dispatch("wait", env=mine).stdout == "Nothing to wait for.\n"


def test_watch_and_attach_follow_a_headless_run_and_ctrl_c_leaves_it_running(dispatch, api):
    api.script(call("Bash", command="pwd"), hold := Hold(say("Last words.")))
    dispatch.start("job")
    watching = dispatch.terminal("list", "--watch")
    leaving, staying = (dispatch.terminal("attach", "job") for _ in range(2))
    watching.wait_for("running")
    leaving.wait_for("Bash(pwd)")
    leaving.tmux("send-keys", "C-c")
    leaving.wait_for("left-with-0")
    hold.release()
    watching.wait_for("succeeded")
    staying.wait_for("left-with-0")
    assert "assistant:\n  Last words.\n\njob: succeeded" in staying.screen()


def test_peek_shows_what_a_peer_sent(dispatch, repository, client, api):
    hold = Hold(call("Bash", command="pwd"))
    message = call("SendMessage", to="worker", message="Use Postgres.", summary="An answer")
    answers = iter([call("ToolSearch", query="select:SendMessage"), message])
    api.script(hold)
    api.fallback = lambda request: next(answers, say("Sent.")) if "Tell the worker." in request.text else say("Noted.")
    dispatch.start("worker")
    hold.wait()
    client.ask(repository, "Tell the worker.", "--name", "boss", mode="acceptEdits")
    hold.release()
    dispatch.wait("worker")
    assert "peer:\n  boss: Use Postgres.\n" in dispatch("peek", "worker").stdout


def test_a_released_slurm_record_keeps_its_job(dispatch):
    store(dispatch, "old", FORMAT_1 | {"slurm_job": "12;big"})
    assert [dispatch.entry("old")[key] for key in ("launcher", "job", "slurm_job")] == ["slurm", "12;big", "12;big"]
