import socket
from urllib.parse import urlsplit

import psutil
import urllib3

from tests.support.board import serving, store_dispatch
from tests.support.sandbox import wait_for
from tests.support.upstream import picture


def status(url, method="GET", **options):
    return urllib3.request(method, url, redirect=False, **options).status


def test_only_the_owner_of_the_token_gets_in_and_only_to_read(project):
    project.write("docs/TODO.md", "- [ ] Paint\n")
    store_dispatch(project, "fence", status="running")  # Its runner is gone, so a command would settle it.
    (project.sandbox.home / ".local/state/unity-workflow/dispatch/records.lock").touch(0o600)
    before = picture(project.sandbox.home)
    with serving(project) as url:
        base, _, token = url.partition("/?")
        port = urlsplit(url).port
        assert status(url) == status(url, headers={"Host": "localhost:8000"}) == 200
        parts = urllib3.request("GET", f"{base}/parts?{token}&selected=/fence").json()
        assert "status exited" in parts["session"]["html"]
        for address in (f"{base}/", f"{base}/parts", f"{base}/?token=", f"{base}/?token=%C3%A9", f"{base}/?ticket="):
            assert status(address) == 403
        for host in ("example.com", f"127.0.0.1.example.com:{port}"):
            assert status(url, headers={"Host": host}) == 403
        assert status(url, "POST") == 405
        listening = [each.laddr for child in psutil.Process().children() for each in child.net_connections()]
        assert {address.ip for address in listening if address.port == port} == {"127.0.0.1"}
    assert picture(project.sandbox.home) == before


def test_what_cannot_be_read_is_named_and_the_rest_is_shown(project, sandbox):
    project.write("docs/TODO.md", "- [ ] Paint\n")
    project.write(".claude/.unity-state/guard-log.jsonl", '{"time": "9999-12-31T23:59:59-12:00", "command": "odd"}\n{')
    (project / ".claude/.session-usage.jsonl").mkdir()
    store_dispatch(project, "torn", cost="much")
    store_dispatch(sandbox.folder("other"), "errand", started_from=str(project))
    project.unity("board", "--export", "board.html")
    page = project.read("board.html")
    expected = ["Paint", "<code>odd<", "Is a directory", "record.json is damaged", ">errand<"]
    assert [words for words in expected if words not in page] == []
    assert "in other projects" not in page


def test_the_browser_is_opened_with_an_address_that_works_once(project):
    browser = project.sandbox.folder("bin").write("browser", '#!/bin/sh\necho "$1" >~/new && mv ~/new ~/opened\n')
    browser.chmod(0o755)
    with serving(project, env={"BROWSER": str(browser)}) as url:
        wait_for((opened := project.sandbox.home / "opened").exists)
        ticket = opened.read_text().strip()
        assert url.partition("=")[2] not in ticket
        assert urllib3.request("GET", ticket, redirect=False).headers["Location"] == url
        assert status(ticket) == 403


def test_a_taken_port_is_a_clear_error(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot be used" in project.unity("board", "--port", taken.getsockname()[1], expect=1).stderr
