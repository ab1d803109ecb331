"""Forges on loopback: a real Gitea, and the pull requests of GitHub's and GitLab's REST APIs for `gh` and `glab`."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import urllib3

from tests.support.sandbox import require, wait_for
from tests.support.servers import daemon, free_port

TOKEN = "token-of-the-test"
PASSWORD = "kiwi-4-lunch"


class Gitea:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"

    def remote(self, name, password=PASSWORD):
        return f"{self.url}/dev/{name}.git".replace("//", f"//dev:{password}@")

    def api(self, path):
        headers = urllib3.make_headers(basic_auth=f"dev:{PASSWORD}")
        with suppress(urllib3.exceptions.HTTPError):
            return urllib3.request("GET", f"{self.url}/api/v1/{path}", headers=headers, retries=False).json()


@contextmanager
def gitea(sandbox):
    program, port, settings = require("gitea"), free_port(), sandbox.root / "app.ini"
    settings.write_text(
        f"I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true\nWORK_PATH = {sandbox.root}/gitea\n"
        f"[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {port}\nROOT_URL = http://127.0.0.1:{port}/\n"
        "DISABLE_SSH = true\nOFFLINE_MODE = true\n[database]\nDB_TYPE = sqlite3\n"
        "[security]\nINSTALL_LOCK = true\nPASSWORD_HASH_ALGO = pbkdf2_v1\n"
        "[repository]\nENABLE_PUSH_CREATE_USER = true\n[cron.update_checker]\nENABLED = false\n"
    )
    server = Gitea(port)
    with daemon(log := sandbox.root / "gitea.log", program, "-c", settings, "web", env=sandbox.env):
        wait_for(lambda: server.api("version"), describe=log.read_text)
        user = ("--username=dev", f"--password={PASSWORD}", "--email=dev@example.com", "--must-change-password=false")
        sandbox.run(program, "-c", settings, "admin", "user", "create", *user)
        yield server


class Receiver:
    """Answers each request with what `answer(method, url, headers, fields)` gives: a status and JSON."""

    def __init__(self, answer):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.answer = answer
        self.address = f"127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def _body(self):
        if not self.headers["Transfer-Encoding"]:
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def do_GET(self):
        status, value = self.server.answer(self.command, self.path, self.headers, json.loads(self._body() or "{}"))
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    do_POST = do_PUT = do_PATCH = do_GET

    def log_message(self, *args):
        pass


class HostedApi(Receiver):
    """`pulls` holds each request's `title`, `body`, `head`, `base` and `draft`, by GitHub's names."""

    PATHS = ("/repos/team/app/pulls", "/api/v4/projects/team%2Fapp/merge_requests")
    NAMES = (("description", "body"), ("source_branch", "head"), ("target_branch", "base"))

    def __init__(self):
        super().__init__(self._answer)
        self.pulls = []
        self.refuses_new = False

    def _answer(self, method, url, headers, fields):
        if TOKEN not in f"{headers['Authorization']} {headers['Private-Token']}":
            return 401, {"message": "Bad credentials"}
        parts = urlsplit(url)
        if parts.path == "/api/v4/user":
            return 200, {"id": 1, "username": "dev"}
        if not parts.path.startswith(self.PATHS):
            return 404, {"message": "Not Found"}
        fields = {dict(self.NAMES).get(name, name): value for name, value in fields.items()}
        if method == "GET":
            query = dict(parse_qsl(parts.query))
            head = query.get("source_branch") or query["head"].removeprefix("team:")
            return 200, [self._shown(pull) for pull in self.pulls if pull["head"] == head]
        if method != "POST":
            pull = self.pulls[int(parts.path.rpartition("/")[2]) - 1]
            pull.update(fields)
            return 200, self._shown(pull)
        if self.refuses_new:
            return 403, {"message": "Resource not accessible"}
        self.pulls.append({"draft": fields["title"].startswith("Draft: "), "number": len(self.pulls) + 1} | fields)
        return 201, self._shown(self.pulls[-1])

    def _shown(self, pull):
        url = f"https://forge.example/team/app/{pull['number']}"
        github = {"html_url": url, "base": {"ref": pull["base"]}, "head": {"ref": pull["head"]}}
        gitlab = {"web_url": url, "iid": pull["number"], "source_project_id": 1, "target_project_id": 1}
        return pull | github | gitlab | {theirs: pull[ours] for theirs, ours in self.NAMES}


@contextmanager
def hosted(program, repository, bare):
    """Git reaches the bare repository under the forge's address, and the program reaches the API on loopback."""
    api, sandbox = HostedApi(), repository.sandbox
    host = {"gh": "github.localhost", "glab": "gitlab.localhost"}[program]
    api.program = sandbox.bin / program
    api.program.symlink_to(require(program))
    repository.git("remote", "set-url", "origin", f"https://{host}/team/app.git")
    repository.git("config", f"url.{bare}.insteadOf", f"https://{host}/team/app.git")
    sandbox.env |= {"GH_TOKEN": TOKEN, "GITLAB_TOKEN": TOKEN, "GH_TELEMETRY": "false"}
    sandbox.env |= {"GLAB_CHECK_UPDATE": "false", "GLAB_SEND_TELEMETRY": "false"}
    sandbox.env |= dict.fromkeys(("http_proxy", "https_proxy"), f"http://{api.address}")
    if program == "glab":
        for key, value in (("api_protocol", "http"), ("api_host", api.address)):
            sandbox.run(api.program, "config", "set", key, value, "--host", host)
    yield api
    api.close()


class Inbox(Receiver):
    """Takes Apprise's json:// messages."""

    def __init__(self):
        super().__init__(self._answer)
        self.url = f"json://{self.address}/private-path"
        self.lines = []
        self.status = 200

    def _answer(self, method, url, headers, fields):
        self.lines.append(fields["message"])
        return self.status, {}

    def wait_for(self, words):
        return wait_for(lambda: next((line for line in self.lines if words in line), None), describe=lambda: self.lines)
