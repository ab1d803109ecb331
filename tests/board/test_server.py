"""Who gets in, what they may do, and what an export holds."""

import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import psutil
import pytest
import urllib3

from tests.support.board import serving, store_dispatch, store_live, usage_line
from tests.support.harness import PlayedSession, reply_row
from tests.support.sandbox import wait_for
from tests.support.upstream import picture
from unity_board import access
from unity_board.actions import ACTIONS

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "c2l4dGVlbiBieXRlcyEhIQ==",
}
KEY = "sk-ant-api03-" + "A1b2C3d4" * 6


def status(board, method, path, headers):
    body = b'{"text": "Intruder"}' if method == "POST" else None
    response = urllib3.request(method, board.origin + path, body=body, headers=headers, preload_content=False)
    response.close()
    return response.status


def without(headers, name):
    return {key: value for key, value in headers.items() if key != name}


def test_a_change_or_a_socket_needs_the_token_the_origin_and_the_host(project):
    project.write("docs/TODO.md", "- [ ] Paint\n")
    with serving(project) as board:
        own, port = board.headers, urlsplit(board.url).port
        token, tokenless = own["Authorization"].removeprefix("Bearer "), without(own, "Authorization")
        rebound = f"127.0.0.1.example.com:{port}"
        refused = [
            tokenless,
            tokenless | {"Cookie": f"token={token}; unity-board-token={token}"},
            *(own | {"Authorization": f"Bearer {wrong}"} for wrong in ("", "é", token[:-1], board.url.split("=")[1])),
            *(own | {"Origin": other} for other in ("null", "", f"http://127.0.0.1:{port + 1}", "http://example.com")),
            own | {"Host": rebound, "Origin": f"http://{rebound}"},
        ]
        for headers in refused:
            assert status(board, "GET", f"/parts?token={token}", headers) == 403, headers
        for headers in [*refused, without(own, "Origin")]:
            assert status(board, "POST", "/actions/add-task", headers) == 403, headers
            assert status(board, "GET", "/socket?session=/x", headers | UPGRADE) == 403, headers
        assert status(board, "GET", "/actions/add-task", own) == 405
        assert status(board, "GET", "/xterm/..%2F..%2F..%2F..%2F.gitconfig", own) == 404
        assert project.read("docs/TODO.md") == "- [ ] Paint\n"

        as_a_browser = tokenless | UPGRADE | {"Sec-WebSocket-Protocol": f"unity, token.{token}"}
        assert status(board, "GET", "/socket?session=/x", as_a_browser) == 101
        forwarded = own | {"Host": "localhost:8765", "Origin": "http://localhost:8765"}
        assert status(board, "POST", "/actions/add-task", forwarded) == 200
        assert "Intruder" in project.read("docs/TODO.md")

        public = urllib3.request("GET", board.origin)
        assert b"Paint" not in public.data and "Set-Cookie" not in public.headers
        assert "frame-ancestors 'none'" in public.headers["Content-Security-Policy"]
        assert {each.laddr.ip for each in psutil.Process(board.process.pid).net_connections()} == {"127.0.0.1"}


def test_an_address_works_once_and_the_token_is_never_printed_or_passed_on(project):
    browser = project.sandbox.folder("bin").write("browser", '#!/bin/sh\necho "$1" >~/new && mv ~/new ~/opened\n')
    browser.chmod(0o755)
    with serving(project, env={"BROWSER": str(browser)}) as board:
        wait_for((opened := project.sandbox.home / "opened").exists)
        addresses = [opened.read_text().strip(), board.url, board.new_address()]
        tokens = {board.enter(address).json()["token"] for address in addresses}
        assert len(tokens) == 1 and tokens.pop() not in "".join(addresses)
        assert [board.enter(address).status for address in [*addresses, "=", "=é"]] == [403] * 5


@pytest.mark.skipif(sys.platform != "linux" or os.getuid() != 0, reason="only root can connect as another user")
def test_another_user_cannot_use_the_address_on_the_browsers_command_line(project):
    browser = project.sandbox.folder("bin").write("browser", '#!/bin/sh\necho "$1" >~/new && mv ~/new ~/opened\n')
    browser.chmod(0o755)
    with serving(project, env={"BROWSER": str(browser)}) as board:
        wait_for((opened := project.sandbox.home / "opened").exists)
        address, host = opened.read_text().strip(), urlsplit(board.url).netloc
        body = f'{{"ticket": "{address.partition("=")[2]}"}}'
        head = f"POST /enter HTTP/1.0\r\nHost: {host}\r\nOrigin: {board.origin}\r\nContent-Length: {len(body)}\r\n\r\n"
        script = f'exec 3<>/dev/tcp/{host.replace(":", "/")}; printf %s "$0" >&3; head -1 <&3'
        assert b" 403 " in subprocess.check_output(["/bin/bash", "-c", script, head + body], user=65534, cwd="/")
        assert board.enter(address).status == 200


def test_an_unused_address_runs_out(monkeypatch):
    monkeypatch.setattr(access, "TICKET_SECONDS", -1)
    door = access.Access(read_only=False)
    with pytest.raises(Exception, match="403"):
        door.token_for(door.new_ticket(), None)


def test_a_read_only_board_refuses_every_action_and_changes_nothing(project):
    project.write("docs/TODO.md", "- [ ] Paint\n")
    store_dispatch(project, "fence", status="running")  # Its runner is gone, so a command would settle it.
    (project.sandbox.home / ".local/state/unity-workflow/dispatch/records.lock").touch(0o600)
    PlayedSession(project).log(reply_row())
    before = picture(project.sandbox.home)
    with serving(project, "--read-only") as board:
        assert [board.enter(board.url).status for _ in range(2)] == [200, 200]
        assert "status exited" in board.part("session", selected="/fence")
        assert "<iframe" not in board.part("pane", selected="/fence", tab="terminal")
        assert "<button" not in board.part("tasks") + board.part("sessions") + board.part("session", selected="/fence")
        assert {status(board, "POST", f"/actions/{name}", board.headers) for name in ACTIONS} == {403}
        assert status(board, "GET", "/socket?session=/fence", board.headers | UPGRADE) == 403
        wait_for(lambda: "1 request" in board.part("usage"))
    assert picture(project.sandbox.home) == before


def test_an_action_has_its_commands_errors_and_acts_once_when_asked_twice(project):
    project.write("docs/TODO.md", "- [ ] Paint\n")
    project.unity("config", "set", "verify.command", "echo run >>../runs; until [ -e ../go ]; do sleep 0.05; done")
    with serving(project) as board:
        for action, fields, command in [
            ("start-task", {"task": "Sand"}, ["tasks", "start", "Sand"]),
            ("add-task", {"text": " "}, ["tasks", "add", " "]),
            ("stop", {"session": "/nobody"}, ["dispatch", "stop", "nobody"]),
            ("dispatch", {"spec": "Go", "name": "a b"}, ["dispatch", "start", "-n", "a b", "-p", "Go"]),
            ("undo", {"checkpoint": "7"}, ["undo", "7", "--dry-run"]),
        ]:
            outcome = board.act(action, **fields)
            assert not outcome["ok"] and project.unity(*command, expect=None).stderr.endswith(f": {outcome['text']}\n")
        assert "does not show" in board.act("stop", session="-oProxyCommand=true/x")["text"]
        assert "JSON object of texts" in board.act("add-task", text=["Paint"])["text"]

        with ThreadPoolExecutor() as pool:
            clicks = [pool.submit(board.act, "close-task", task="Paint") for _ in range(2)]
            wait_for(lambda: "Checking and closing" in board.part("jobs"))
            (project / "../go").touch()
        assert [click.result()["ok"] for click in clicks] == [True, True]
        assert project.read("../runs") == "run\n" and project.read("docs/TODO.md").startswith("- [x] Paint")


def test_what_cannot_be_read_is_named_and_the_rest_is_shown(project, sandbox):
    project.write("docs/TODO.md", "- [ ] Paint\n")
    project.write(".claude/.unity-state/guard-log.jsonl", '{"time": "9999-12-31T23:59:59-12:00", "command": "odd"}\n{')
    (project / ".claude/.session-usage.jsonl").mkdir()
    for name, content in enumerate(["", "[]", '{"pid": "x", "sessionId": 1, "cwd": 2}', '{"pid": -1, "cwd": "/"}']):
        sandbox.folder(".claude/sessions").write(f"{name}.json", content)
    store_live(project, "strange")
    store_live(project, "boxed", pidDomain="linux:another-machine:pid:[1]")
    odd = [{"message": "text"}, {"message": {"content": [7], "usage": []}}, {"attachment": "x", "message": None}]
    PlayedSession(project, "strange").log(
        *({"type": "user", "uuid": "1"} | row for row in [{"message": {"content": "Hello"}}, *odd])
    )
    store_dispatch(project, "torn", cost="much")
    store_dispatch(sandbox.folder("other"), "errand", started_from=str(project))
    project.unity("board", "--export", "board.html")
    page = project.read("board.html")
    expected = [
        "Paint",
        "<code>odd<",
        "Is a directory",
        "record.json is damaged",
        ">errand<",
        ">Hello<",
        "in a container",
    ]
    assert [words for words in expected if words not in page] == []
    assert "in other projects" not in page


def test_an_export_holds_no_secret_cannot_act_and_replaces_no_file_unasked(project):
    project.write(".env", "DB_PASSWORD=correct-horse-9\n")
    leak = f"use {KEY} and correct-horse-9"
    project.write("docs/ROADMAP.md", f"- [ ] Launch, {leak}\n")
    project.write("docs/TODO.md", f"- [ ] Paint, {leak}\n  - blocked: {leak}\n  - {leak}\n")
    project.write(".claude/.session-usage.jsonl", usage_line(1, "2026-03-04T12:00:00Z", leak, 1, 1, 1, 1))
    project.write(
        ".claude/.unity-state/guard-log.jsonl", f'{{"command": "a\\nb\\nc\\nd\\n{leak}", "reason": "{leak}"}}\n'
    )
    store_dispatch(project, "fence", "x " * 9_990 + KEY, summary=leak, status="running", waiting_for=f"a retry: {leak}")
    project.write("board.html", "Mine")
    assert "add --force" in project.unity("board", "--export", "board.html", expect=1).stderr
    assert project.read("board.html") == "Mine"

    project.unity("board", "--export", "board.html", "--force")
    page = project.read("board.html")
    assert "[secret]" in page and "sk-ant" not in page and "correct-horse" not in page
    assert "connect-src &#39;none&#39;" in page and "fetch(" not in page and "data-dialog" not in page
    assert (project / "board.html").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda project: project.unity("uninstall", "--yes"), "Unity is not installed here"),
        (lambda project: project.unity("config", "set", "guard.enabled", "false"), "The guard is switched off"),
        (lambda project: (project / ".claude/settings.local.json").unlink(), "hooks are not set up"),
        (
            lambda project: project.sandbox.folder(".claude").write("settings.json", {"disableAllHooks": True}),
            "disableAllHooks",
        ),
    ],
)
def test_a_project_that_is_not_protected_does_not_look_it(project, change, said):
    change(project)
    project.unity("board", "--export", "../board.html")
    assert said in project.read("../board.html") and "has stopped nothing" not in project.read("../board.html")


def test_without_npm_the_terminal_says_so(project, sandbox):
    with serving(project, env={"PATH": str(sandbox.bin)}) as board:
        assert "npm is not on the PATH" in board.act("prepare-terminal")["text"]


def test_a_taken_port_is_a_clear_error(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot be used" in project.unity("board", "--port", taken.getsockname()[1], expect=1).stderr
