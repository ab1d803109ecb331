import json
import socket
from pathlib import Path

import pytest

from tests.support.api import call
from tests.support.dispatcher import Hold, processes_under, report
from tests.support.gateway import TOKEN
from tests.support.servers import free_port
from unity_core.errors import UnityError
from unity_dispatch import webhook
from unity_dispatch.records import RUN_VARIABLE


def answered(dispatch, name):
    return dispatch.wait_until(name, lambda entry: entry["notification"]["state"] != "pending")["notification"]


@pytest.fixture
def settings(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    for variable in (*webhook.VARIABLES.values(), RUN_VARIABLE):
        monkeypatch.delenv(variable, raising=False)
    Path(webhook.settings_file()).parent.mkdir(parents=True)
    return Path(webhook.settings_file())


def test_each_run_posts_once_to_the_same_persistent_session(dispatch, sandbox, api, gateway):
    sandbox.folder(".config/unity-workflow").write("notify.json", {"channel": "telegram", "to": 12345})
    longest = '\x01é😀"' * 8000
    sandbox.folder("work/app").write("summary.txt", longest)
    api.script(report(summary="Fixed."))
    dispatch.run("login", "-a", "reviewer")
    assert answered(dispatch, "login") == {"state": "sent", "answer": 'HTTP 200 {"ok": true, "runId": "run-1"}'}
    api.script(call("Bash", command="unity dispatch done --outcome failed --summary-file summary.txt"))
    dispatch.run("login")
    assert answered(dispatch, "login")["state"] == "sent"

    first, second = (post.body.pop("message") for post in gateway.posts)
    assert (first.splitlines()[0], first.splitlines()[-1]) == ('Unity dispatch "login" succeeded.', "Fixed.")
    assert second.endswith(longest)
    assert gateway.posts[0].key != gateway.posts[1].key
    assert [post.body for post in gateway.posts] == 2 * [
        {
            "name": "Unity",
            "agentId": "reviewer",
            "sessionKey": "hook:unity:login",
            "sessionMode": "persistent",
            "channel": "telegram",
            "to": "12345",
        }
    ]


def test_the_token_is_in_no_process_and_no_file(dispatch, sandbox, api, gateway):
    api.script(hold := Hold())
    dispatch.start("job")
    hold.wait()
    running = processes_under(sandbox.root)
    assert len(running) >= 3
    assert TOKEN not in repr([(process.cmdline(), process.environ()) for process in running])
    assert sandbox.run("grep", "-rls", TOKEN, sandbox.home, expect=None).stdout == ""
    hold.release()
    assert answered(dispatch, "job")["state"] == "sent"


def test_a_profile_does_not_put_the_token_back_and_a_session_can_dispatch_without_it(dispatch, sandbox, api, gateway):
    sandbox.folder(".config/unity-workflow").write("notify.json", {"url": gateway.url})
    for profile in (".bashrc", ".profile"):
        (sandbox.home / profile).write_text(f"export UNITY_NOTIFY_TOKEN={TOKEN} FLAVOUR=kiwi\n")
    api.script(call("Bash", command="env; unity dispatch -n child -p x"))
    dispatch.run("job", "--allow", "Bash")
    [(seen, _)] = next(request.tool_results for request in api.requests if request.tool_results)
    assert ["FLAVOUR=kiwi" in seen, TOKEN in seen, "Started child" in seen] == [True, False, True]


def test_retries_carry_one_key_so_the_agent_runs_once(dispatch, gateway):
    gateway.troubles = [503, "lost"]
    dispatch.run("job")
    assert answered(dispatch, "job")["state"] == "sent"
    assert (len(gateway.posts), len({post.key for post in gateway.posts}), len(gateway.runs)) == (3, 1, 1)


def test_a_refusal_is_recorded_and_the_notification_can_be_sent_again(dispatch, gateway):
    assert dispatch.run("job", env={"UNITY_NOTIFY_TOKEN": "wrong"})["status"] == "succeeded"
    assert answered(dispatch, "job") == {"state": "failed", "answer": "HTTP 401 Unauthorized"}
    assert "(webhook failed)" in dispatch("list").stdout
    assert "unity dispatch notify job" in dispatch("wait", "job").stdout
    assert "No answer" in dispatch.error("notify", "job", env={"UNITY_NOTIFY_URL": f"http://127.0.0.1:{free_port()}"})
    dispatch("notify", "job")
    assert (answered(dispatch, "job")["state"], len(gateway.runs)) == ("sent", 1)


def test_a_gateway_that_is_down_holds_nothing_up(dispatch, sandbox, gateway):
    down = {"UNITY_NOTIFY_URL": f"http://127.0.0.1:{free_port()}"}
    entry = dispatch.run("job", env=down)
    assert (entry["status"], entry["notification"]["state"]) == ("succeeded", "pending")
    assert dispatch.run("job")["status"] == "succeeded"
    assert answered(dispatch, "job")["state"] == "sent"


@pytest.mark.parametrize("path", ["", "/", "/hooks", "/hooks/agent", "/hooks/agent/"])
def test_settings_are_read_as_people_save_them(settings, monkeypatch, path):
    settings.write_bytes(f'\ufeff{{\r\n"URL": " https://claw.example{path}",\r\n"token": "saved"}}\r\n\r\n'.encode())
    assert webhook.configured().url == "https://claw.example/hooks/agent"
    monkeypatch.setenv("UNITY_NOTIFY_TOKEN", "exported\n")
    assert webhook.configured().token == "exported"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"url": "claw.example"}, "http or https"),
        ({"url": "http://claw.example/hooks/agent?token=secret"}, "no password or query"),
        ({"url": "http://claw.example:port"}, "http or https"),
        ({"token": ""}, '"token" is missing'),
        ({"token": "secret\r\nX-Other: 1"}, "header cannot carry"),
        ({"channel": "telegram"}, "without a recipient"),
        ({"recipient": "me"}, "takes only"),
    ],
)
def test_settings_that_cannot_work_are_refused_without_showing_the_token(settings, change, message):
    settings.write_text(json.dumps({"url": "http://claw.example", "token": "secret"} | change))
    with pytest.raises(UnityError, match=message) as refusal:
        webhook.configured()
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::1]"])
def test_the_token_is_not_sent_to_another_machines_loopback(host):
    assert "loopback of laptop" in webhook.Webhook(f"http://{host}:18789", "t", "", "", "laptop").problem_here()
    assert webhook.Webhook(f"http://{host}:18789", "t", "", "", socket.gethostname()).problem_here() is None
    assert webhook.Webhook("https://claw.example", "t", "", "", "laptop").problem_here() is None
