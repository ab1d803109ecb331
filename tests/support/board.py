"""A running board, a browser for it, and stored data to look at."""

import contextlib
import json
import re
import subprocess
import uuid

from playwright.sync_api import sync_playwright

from tests.support.sandbox import BIN, require
from unity_dispatch import records

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextlib.contextmanager
def serving(project, *flags, env=None):
    """The address of a board for that project."""
    command = [BIN / "unity", "board", *flags]
    with subprocess.Popen(command, cwd=project, env=project.sandbox.env | (env or {}), stdout=subprocess.PIPE) as board:
        try:
            yield next(found[0] for line in board.stdout if (found := re.search(r"http://\S+", line.decode())))
        finally:
            board.terminate()


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=require("chromium"), args=QUIET)


def store_dispatch(project, name, spec="A task.", **fields):
    folder = f"{project.sandbox.home}/.local/state/unity-workflow/dispatch/{name}"
    fields = {"status": "succeeded", "started": records.now(), "cwd": str(project), "project": str(project)} | fields
    record = records.DispatchRecord(folder, "run", str(uuid.uuid4()), **fields)
    records.save(record)
    with open(record.path(records.SPEC), "w") as file:
        file.write(spec)
    return record


def usage_line(number, time, task, uncached, written, read, output):
    counts = {
        "input_tokens": uncached,
        "cache_creation_input_tokens": written,
        "cache_read_input_tokens": read,
        "output_tokens": output,
    }
    origin = {"session": f"s{number // 100}", "model": "claude-opus-5-6", "branch": "main", "tasks": [task]}
    return json.dumps({"type": "request", "id": f"msg_{number}", "time": time, **origin, **counts}) + "\n"
