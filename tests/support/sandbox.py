"""A scratch home with an environment built from nothing, and the projects in it."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
BIN = Path(sys.executable).parent


def require(program):
    """A system program's path. Without it a test skips on a user's machine, and fails in CI."""
    folders = [os.environ["PATH"], "/usr/sbin", f"{CHECKOUT}/.tools/bin", f"{CHECKOUT}/.tools/programs/conda/bin"]
    found = shutil.which(program, path=os.pathsep.join(folders))
    if not found:
        unavailable(f"{program} is not installed")
    return found


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def wait_for(condition, timeout=60, describe=lambda: ""):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {timeout} s\n{describe()}"
        time.sleep(0.05)
    return value


class Sandbox:
    def __init__(self, root):
        self.root = Path(root).resolve()
        self.home = self.root / "home"
        self.bin = self.root / "bin"
        for folder in (self.home, self.bin, self.root / "tmp"):
            folder.mkdir(parents=True)
        # Neither Unity nor the client is on this PATH.
        folders = [str(self.bin), str(Path(shutil.which("git")).parent), "/usr/bin", "/bin"]
        self.env = {
            "HOME": str(self.home),
            "PATH": os.pathsep.join(dict.fromkeys(folders)),
            "TMPDIR": str(self.root / "tmp"),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        (self.home / ".gitconfig").write_text(
            "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
        )

    def run(self, *command, cwd=None, stdin="", env=None, expect=0, timeout=200):
        """Run a program and check its exit code, unless `expect` is None."""
        done = subprocess.run(
            [str(part) for part in command],
            cwd=cwd or self.home,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
        )
        assert expect in (None, done.returncode), f"{command} exited {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def folder(self, name):
        folder = Folder(self, self.home / name)
        folder.path.mkdir(parents=True, exist_ok=True)
        return folder

    def repository(self, name="work/app"):
        """A git repository on `main` with one commit."""
        repository = self.folder(name)
        repository.git("init", "-q")
        repository.write("README.md", "# App\n")
        repository.commit("Start")
        return repository


class Folder:
    def __init__(self, sandbox, path):
        self.sandbox = sandbox
        self.path = Path(path)

    def __truediv__(self, name):
        return self.path / name

    def __fspath__(self):
        return str(self.path)

    __str__ = __fspath__

    def write(self, name, content):
        """Write bytes, text, or anything else as JSON."""
        if not isinstance(content, bytes):
            content = (content if isinstance(content, str) else json.dumps(content, indent=2) + "\n").encode()
        (self / name).parent.mkdir(parents=True, exist_ok=True)
        (self / name).write_bytes(content)
        return self / name

    def read(self, name):
        return (self / name).read_bytes().decode()

    def read_json(self, name):
        return json.loads((self / name).read_bytes())

    def git(self, *args, **options):
        return self.sandbox.run("git", *args, cwd=self.path, **options).stdout.strip()

    def commit(self, message="Change"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def unity(self, *args, **options):
        return self.sandbox.run(BIN / "unity", *args, **{"cwd": self.path} | options)

    def unity_json(self, *args, **options):
        return json.loads(self.unity(*args, "--json", **options).stdout)

    def hook(self, name, event, env=None, **options):
        """Run `unity-hook NAME` as the client would for a session started here."""
        event = {"session_id": "session-1", "cwd": str(self), "transcript_path": f"{self}/none.jsonl"} | event
        env = {"CLAUDE_PROJECT_DIR": str(self)} | (env or {})
        return self.sandbox.run(BIN / "unity-hook", name, cwd=self.path, stdin=json.dumps(event), env=env, **options)
