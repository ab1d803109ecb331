"""A running board, a browser for it, and stored data to look at."""

import contextlib
import json
import os
import re
import subprocess
import tempfile
import time
import uuid

import psutil
import urllib3
from playwright.sync_api import sync_playwright

from tests.support.dispatcher import processes_under
from tests.support.sandbox import BIN, require
from unity_core import files
from unity_dispatch import records

OWN_ENVIRONMENT = dict(os.environ)  # Before any test replaces HOME.
REGISTRY_VARIABLES = ("NPM_CONFIG_", "NODE_EXTRA_", "SSL_CERT_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


class Served:
    """A running board. `url` is the address that it printed."""

    def __init__(self, process):
        self.process = process
        self.url = self._printed_address()
        self.origin = self.url.partition("/?")[0]
        self._token = None

    def _printed_address(self):
        return next(found[0] for line in self.process.stdout if (found := re.search(r"http://\S+", line.decode())))

    def new_address(self):
        self.process.stdin.write(b"\n")
        self.process.stdin.flush()
        return self._printed_address()

    def enter(self, address):
        ticket = {"ticket": address.partition("=")[2]}
        return urllib3.request("POST", f"{self.origin}/enter", json=ticket, headers={"Origin": self.origin})

    @property
    def headers(self):
        """Those of the board's own page. The first use spends `url`."""
        self._token = self._token or self.enter(self.url).json()["token"]
        return {"Origin": self.origin, "Authorization": f"Bearer {self._token}"}

    def part(self, name, **query):
        return urllib3.request("GET", f"{self.origin}/parts", fields=query, headers=self.headers).json()[name]["html"]

    def act(self, action, **fields):
        address = f"{self.origin}/actions/{action}"
        return urllib3.request("POST", address, json=fields, headers=self.headers, timeout=200).json()


@contextlib.contextmanager
def serving(project, *flags, env=None):
    command, pipes = [BIN / "unity", "board", *flags], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=project, env=project.sandbox.env | (env or {}), **pipes) as process:
        try:
            yield Served(process)
        finally:
            process.kill()


def with_npm(sandbox):
    """Variables that let a board install xterm.js from this machine's registry."""
    npm = require("npm")
    reach = {name: value for name, value in os.environ.items() if name.upper().startswith(REGISTRY_VARIABLES)}
    path = [sandbox.env["PATH"], os.path.dirname(npm), os.path.dirname(require("node"))]
    settings = subprocess.check_output([npm, "config", "get", "userconfig"], env=OWN_ENVIRONMENT, text=True).strip()
    return reach | {"PATH": os.pathsep.join(path), "NPM_CONFIG_USERCONFIG": settings}


@contextlib.contextmanager
def own_tmux(sandbox):
    """For dispatches. Whatever the sandbox still runs afterwards is ended."""
    require("tmux")
    with tempfile.TemporaryDirectory(prefix="unity-") as sockets:  # A socket's path must be short.
        sandbox.env["TMUX_TMPDIR"] = sockets
        try:
            yield
        finally:
            while left := processes_under(sandbox.root):
                for process in left:
                    with contextlib.suppress(psutil.Error):
                        process.kill()


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        # The board takes no answer from a browser that a session started, and one may be running these tests.
        environment = {name: value for name, value in os.environ.items() if name != "CLAUDE_PID"}
        yield playwright.chromium.launch(executable_path=require("chromium"), args=QUIET, env=environment)


def store_dispatch(project, name, spec="A task.", **fields):
    folder = f"{project.sandbox.home}/.local/state/unity-workflow/dispatch/{name}"
    fields = {"status": "succeeded", "started": records.now(), "cwd": str(project), "project": str(project)} | fields
    record = records.DispatchRecord(folder, "run", str(uuid.uuid4()), **fields)
    records.save(record)
    with open(record.path(records.SPEC), "w") as file:
        file.write(spec)
    return record


def store_live(project, name, status="busy", pid=None, **fields):
    """The file that the client keeps for an open session. This process stands in for the client's."""
    now = time.time() * 1000
    row = {"pid": pid or os.getpid(), "sessionId": name, "name": name, "cwd": str(project), "status": status}
    row |= {"entrypoint": "cli", "startedAt": now, "statusUpdatedAt": now} | fields
    files.write_atomic(f"{project.sandbox.home}/.claude/sessions/{name}.json", json.dumps(row))


def question(text, *labels, many=False):
    options = [{"label": label, "description": f"All {label.lower()}"} for label in labels]
    return {"question": text, "header": "Paint", "options": options, "multiSelect": many}


def usage_line(number, moment, task, uncached, written, read, output):
    counts = {
        "input_tokens": uncached,
        "cache_creation_input_tokens": written,
        "cache_read_input_tokens": read,
        "output_tokens": output,
    }
    origin = {"session": f"s{number // 100}", "model": "claude-opus-5-6", "branch": "main", "tasks": [task]}
    return json.dumps({"type": "request", "id": f"msg_{number}", "time": moment, **origin, **counts}) + "\n"
