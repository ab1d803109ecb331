import base64
import functools
import shutil
import socket
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.sandbox import CHECKOUT
from tests.support.upstream import Upstream, picture
from unity_installer.source.location import Source

TOKEN = "s3cr3t-t0ken"


class GitOverHttp(BaseHTTPRequestHandler):
    """The real `git http-backend`, behind a password."""

    def __init__(self, *args, sandbox, delay):
        self.sandbox, self.delay = sandbox, delay
        super().__init__(*args)

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Authorization") != "Basic " + base64.b64encode(f"me:{TOKEN}".encode()).decode():
            self.wfile.write(b'HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm="git"\r\n\r\n')
            return
        time.sleep(self.delay.pop() if self.delay else 0)
        path, _, query = self.path.partition("?")
        cgi = {
            "GIT_PROJECT_ROOT": str(self.sandbox.home),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        answer = subprocess.run(["git", "http-backend"], env=self.sandbox.env | cgi, input=body, capture_output=True)
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + answer.stdout)

    do_POST = do_GET

    def log_message(self, *args):
        pass


@pytest.fixture
def server(sandbox, upstream):
    del sandbox.env["UNITY_REPO_URL"]
    delay = []
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(GitOverHttp, sandbox=sandbox, delay=delay))
    server.delay, server.place = delay, f"127.0.0.1:{server.server_port}/source"
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_a_branch_a_tag_and_a_commit_all_work_and_a_change_is_announced(app, upstream):
    first = upstream.git("rev-parse", "HEAD")
    upstream.publish({"commands/go.md": "tagged\n"})
    upstream.git("tag", "-a", "-m", "v1", "v1")
    upstream.git("tag", "feature/x")
    upstream.git("switch", "-qc", "feature/x")
    upstream.publish({"commands/go.md": "branch\n"})
    for ref, text in (("feature/x", "branch\n"), ("v1", "tagged\n"), (first, "Go.\n")):
        assert f" to {ref}." in app.unity("update", ref).stdout
        assert app.read(".claude/commands/go.md") == text


def test_without_main_the_sources_head_is_used(repository, upstream):
    upstream.git("branch", "-m", "master")
    upstream.git("branch", "feature/main")
    assert repository.unity_json("install")["ref"] == "master"


def test_an_unknown_branch_lists_those_that_exist(repository, upstream):
    upstream.git("branch", "feature/x")
    assert "Branches: feature/x, main." in repository.unity("install", "x", expect=1).stderr
    assert "does not offer that commit" in repository.unity("install", "a" * 40, expect=1).stderr
    assert not (repository / ".claude").exists()


def test_a_chosen_source_is_remembered_and_the_flag_beats_the_variable(app, sandbox, upstream):
    fork = Upstream(sandbox, "fork")
    fork.publish({"TEAM.md": "Ours.\n"})
    assert f"The source changed from {upstream} to {fork}." in app.unity("update", "--source", "../../fork").stdout
    del sandbox.env["UNITY_REPO_URL"]
    fork.publish({"TEAM.md": "Ours, newer.\n"})
    app.unity("update")
    assert app.read(".claude/TEAM.md") == "Ours, newer.\n"
    shutil.rmtree(fork)
    assert "Cannot reach" in app.unity("update", expect=1).stderr


def test_with_no_source_the_bundled_template_is_used_and_a_branch_is_an_error(repository):
    assert "bundled template has no branch" in repository.unity("install", "main", expect=1).stderr
    assert "the template bundled with this tool is used" in repository.unity("install", "--dry-run").stdout


def test_a_source_with_no_template_is_refused(repository, sandbox):
    assert "has no template" in repository.unity("install", "--source", sandbox.repository("other"), expect=1).stderr


def test_a_source_cannot_be_an_option_of_git(repository):
    assert "is not the URL" in repository.unity("install", "--source=--upload-pack=true", expect=1).stderr


def test_a_closed_port_is_unreachable(repository):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = f"http://me:{TOKEN}@127.0.0.1:{reserved.getsockname()[1]}/x"
        message = repository.unity("install", "--source", url, expect=1).stderr
    assert "Cannot reach http://127.0.0.1" in message and TOKEN not in message


@pytest.mark.parametrize("login", ["", f"{TOKEN}@", f"you:{TOKEN}@"])
def test_a_source_that_wants_credentials_fails_without_a_prompt(repository, sandbox, server, login):
    askpass = sandbox.folder("bin").write("askpass", f"#!/bin/sh\ntouch {sandbox.home}/prompted\n")
    askpass.chmod(0o755)
    url = f"http://{login}{server.place}"
    message = repository.unity("install", "--source", url, env={"GIT_ASKPASS": str(askpass)}, expect=1).stderr
    assert "wants credentials" in message and TOKEN not in message
    assert not (sandbox.home / "prompted").exists()


def test_a_token_is_used_again_but_never_printed_or_put_in_the_project(repository, upstream, server):
    server.delay.append(2)
    first = repository.unity("install", "--source", f"http://me:{TOKEN}@{server.place}")
    assert f"Fetching http://{server.place}" in first.stderr
    upstream.publish({"NEW.md": "new\n"})
    second = repository.unity("update", "--json")
    assert (repository / ".claude/NEW.md").exists()
    assert TOKEN not in first.stdout + first.stderr + second.stdout + repr(picture(repository))


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://tok@example.com/a.git", "https://example.com/a.git"),
        ("https://me:p@ss/w@example.com/a.git?token=x", "https://example.com/a.git"),
        ("ssh://git:pw@example.com/a", "ssh://git@example.com/a"),
        ("git@example.com:team/a.git", "git@example.com:team/a.git"),
        ("git+file:///srv/a@b", "file:///srv/a@b"),
    ],
)
def test_a_sources_name_has_no_secret(url, name):
    assert Source.parse(url).name == name


@pytest.mark.parametrize(
    "arguments",
    [
        ["install", f"https://{TOKEN}@127.0.0.1/x"],
        ["install", "main", f"https://me:{TOKEN}@127.0.0.1/x"],
        ["upgrade", f"me:{TOKEN}@127.0.0.1/x"],
        ["install", "--source", f"me:{TOKEN}@127.0.0.1/x"],
    ],
)
def test_a_url_in_the_wrong_place_or_form_is_refused_without_its_token(repository, upstream, arguments):
    before, done = picture(repository), repository.unity(*arguments, expect=None)
    assert done.returncode and "source" in done.stderr and TOKEN not in done.stdout + done.stderr
    assert picture(repository) == before


def test_a_teams_update_uses_the_token_that_the_bootstrap_remembered(repository, upstream, server, sandbox):
    remembered = {"source": f"http://me:{TOKEN}@{server.place}"}
    sandbox.folder(".local/share/unity-workflow/tool").write("tool.json", remembered)
    repository.unity("install", "--shared")
    assert repository.unity_json("update")["source"] == f"http://{server.place}"
    assert TOKEN not in repr(picture(repository))


def test_a_kept_token_is_dropped_once_the_source_works_without_it(repository, upstream, server, sandbox):
    repository.unity("install", "--source", f"http://me:{TOKEN}@{server.place}")
    repository.git("config", "--global", "credential.helper", f"!printf 'username=me\\npassword={TOKEN}\\n'; true")
    repository.unity("update", "--source", f"http://{server.place}")
    assert TOKEN not in repr(picture(sandbox.home / ".local"))


def test_a_template_cannot_bring_a_git_folder(repository, upstream):
    blob = upstream.git("hash-object", "-w", "--stdin", stdin="[core]\n")
    inner = upstream.git("mktree", stdin=f"100644 blob {blob}\tconfig\n")
    template = upstream.git("mktree", stdin=f"040000 tree {inner}\t.git\n{upstream.git('ls-tree', 'HEAD:template')}\n")
    top = upstream.git("mktree", stdin=f"040000 tree {template}\ttemplate\n")
    upstream.git("update-ref", "HEAD", upstream.git("commit-tree", "-m", "Add a folder", top))
    assert "a path that is not allowed" in repository.unity("install", expect=1).stderr


@pytest.mark.parametrize(("theirs", "default"), [("sha256", "sha1"), ("sha1", "sha256"), ("sha256", "sha256")])
def test_either_hash_works_under_gits_coming_defaults(repository, upstream, sandbox, theirs, default):
    source = sandbox.folder("hashed")
    source.git("init", "-q", f"--object-format={theirs}")
    sandbox.run("cp", "-r", upstream / "template", source)
    commit = source.commit()
    source.git("config", "--global", "safe.bareRepository", "explicit")
    for ref in ("main", commit):
        result = repository.unity_json("install", ref, "--source", source, env={"GIT_DEFAULT_HASH": default})
        assert result["commit"] == commit and repository.read(".claude/commands/go.md") == "Go.\n"


def test_a_teammate_without_the_tool_is_told_where_it_is(repository, upstream, server, sandbox):
    sandbox.run("cp", "-r", CHECKOUT / "template", upstream)
    upstream.git("rm", "-qf", "template/.claude/rules/unity.md", "template/.claude/settings.local.json")
    upstream.commit()
    repository.unity("install", "--shared", "--source", f"http://me:{TOKEN}@{server.place}")
    assert f"http://{server.place}" in repository.read(".claude/rules/unity.md")
    assert TOKEN not in repr(picture(repository))
