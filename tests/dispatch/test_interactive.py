import json

from tests.support.api import call, fail, say
from tests.support.dispatcher import processes_under, report
from tests.support.sandbox import wait_for


def test_a_session_reports_stays_open_and_takes_a_follow_up(dispatch, sandbox, repository, client, api, gateway):
    client.trust(repository)
    task = "/clear 'quotes' $(x) é;\n" + "A long line of the task.\n" * 42_000
    api.script(report(summary='{"ok": true}'), say("Over to you."))
    dispatch("start", "-n", "chat", "--interactive", "--spec-file", "-", stdin=task)
    first = dispatch.wait("chat")
    assert (first["status"], first["summary"]) == ("succeeded", '{"ok": true}')
    assert task in api.requests[0].text
    assert "still running" in dispatch("clean", "chat", expect=1).stdout
    assert "needs a terminal" in dispatch.error("attach", "chat")

    terminal = dispatch.terminal("attach", "chat")
    terminal.wait_for("Over to you.")
    assert "open and in use" in dispatch.error("start", "-n", "chat", "-p", "Feedback.")
    terminal.tmux("send-keys", "C-b", "d")
    terminal.wait_for("left-with-0")

    assert dispatch.run("chat", task="Feedback.")["session"] == first["session"]
    assert "Over to you." in api.requests[-1].text
    wait_for(lambda: len(gateway.runs) == 2)


def test_the_record_follows_what_the_user_does(dispatch, repository, client, api):
    def waiting_for(words):
        return dispatch.wait_until("chat", lambda entry: words in entry["waiting_for"])

    client.trust(repository)
    api.script(call("Bash", command="python3 -c pass"), fail(500))
    started = dispatch.start("chat", "--interactive", "--verify", "true")
    waiting_for("permission to use Bash")
    terminal = dispatch.terminal("attach", "chat")
    terminal.wait_for("python3 -c pass")
    wait_for(lambda: terminal.tmux("send-keys", "Enter") or len(api.requests) > 1, describe=terminal.screen)
    assert waiting_for("API Error")["status"] == "running"
    terminal.type("/clear")
    cleared = dispatch.wait_until("chat", lambda entry: entry["session"] != started["session"])
    terminal.type("hello there")
    waiting_for("a reply")
    terminal.type("/exit")
    entry = dispatch.wait("chat")
    assert (entry["status"], entry["session"]) == ("exited", cleared["session"])
    assert entry["check"]["passed"]
    assert entry["cost"] > 0


def test_a_trust_dialog_is_reported_and_the_task_waits_for_the_user(dispatch, sandbox, repository, client, api):
    client.trust(sandbox.home / "elsewhere")
    message = dispatch.error("start", "-n", "chat", "--interactive", "-p", "Remember kiwi.")
    assert "Trust this folder?" in message
    assert "unity dispatch attach chat" in message
    assert "Trust this folder?" in dispatch.entry("chat")["waiting_for"]
    terminal = dispatch.terminal("attach", "chat")
    terminal.wait_for("No, exit")
    assert api.requests == []
    assert str(repository) not in json.dumps(json.loads((sandbox.home / ".claude.json").read_text())["projects"])

    wait_for(lambda: "\u276f Yes" in terminal.screen() or terminal.tmux("send-keys", "Down"))
    terminal.tmux("send-keys", "Enter")
    assert dispatch.wait_until("chat", lambda entry: entry["waiting_for"] == "a reply")["status"] == "running"
    assert "Remember kiwi." in api.requests[0].text


def test_what_the_terminal_drops_can_be_read_from_the_exact_copy_and_stop_ends_all(
    dispatch, sandbox, repository, client, api
):
    client.trust(repository)
    api.script(lambda request: call("Read", file_path=request.text.split("exact text is in ")[1].split(".\n")[0]))
    dispatch.start("chat", "--interactive", task="zero\u200bwidth")
    dispatch.wait_until("chat", lambda entry: entry["waiting_for"] == "a reply")
    assert "zero\u200bwidth" in api.requests[-1].tool_results[0][0]
    assert dispatch.json("stop", "chat")["status"] == "exited"
    assert processes_under(sandbox.root) == []


def test_a_client_that_cannot_start_says_why(dispatch):
    assert "unknown option" in dispatch.error("start", "-n", "bad", "--interactive", "-p", "x", "--", "--no-such-flag")


def test_a_settled_run_is_opened_again_and_keeps_its_outcome(dispatch, sandbox, repository, client, api):
    client.trust(repository)
    api.script(report(summary="Fixed."), say("Over to you."), say("Still here."))
    first = dispatch.run("job", task="Remember kiwi.")
    terminal = dispatch.terminal("attach", "job", "--resume")
    terminal.wait_for("Over to you.")
    terminal.type("and now?")
    terminal.wait_for("Still here.")
    assert "Remember kiwi." in api.requests[-1].text
    terminal.tmux("send-keys", "C-b", "d")
    terminal.wait_for("left-with-0")
    assert "still running" in dispatch("clean", "job", expect=1).stdout
    entry = dispatch.json("stop", "job")
    assert (entry["status"], entry["summary"], entry["session"]) == ("succeeded", "Fixed.", first["session"])
    assert entry["cost"] > first["cost"]
    dispatch.terminal("attach", "job", "--resume").wait_for("Still here.")
