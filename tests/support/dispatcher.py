"""`unity dispatch` as a user calls it, in a scratch project with the real client."""

import json
import shlex
import threading
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.api import call, say
from tests.support.client import Terminal
from tests.support.sandbox import BIN, Folder, wait_for
from unity_dispatch import records, workplace


def report(outcome="succeeded", summary="All done."):
    return call("Bash", command=f"unity dispatch done --outcome {outcome} --summary {shlex.quote(summary)}")


def commit_file(name, text):
    name_word = shlex.quote(name)
    write = f"printf %s {shlex.quote(text)} > {name_word}"
    return call("Bash", command=f"{write} && git add -A && git commit -q -m 'Write '{name_word}")


def filled_worktree(folder, name):
    made = workplace.create(str(folder), name)
    workplace.fill(made["origin"], made["path"])
    return made | {"needs_files": False}


def finished_dispatch(repository, name, files=None, **fields):
    """A worktree dispatch that has committed these files and ended, with no client. HOME must be the sandbox's."""
    made = filled_worktree(repository, name)
    fields = {"status": "succeeded", "worktree": made, "base": repository.git("rev-parse", "HEAD")} | fields
    records.save(records.DispatchRecord(records.folder_of(name), "run", name, made["path"], **fields))
    folder = Folder(repository.sandbox, made["path"])
    for path, content in (files or {}).items():
        folder.write(path, content)
        folder.git("add", "-f", path)
        folder.commit(f"Write {path}")
    return folder


def settings(folder, **sections):
    folder.write(".claude/project-config.json", sections)


def merge(folder, *args, expect=0):
    return json.loads(folder.unity("dispatch", "merge", "--json", *args, expect=expect).stdout)


def state(repository):
    """All that a merge which does not land must leave alone."""
    asked = ("for-each-ref", "stash list", "worktree list", "status --porcelain --ignored", "diff", "diff --cached")
    return [repository.git(*words.split()) for words in asked]


class Hold:
    """An answer that the API keeps back until it is released."""

    def __init__(self, answer=None):
        self.answer = answer or say("released")
        self.reached = threading.Event()
        self.released = threading.Event()

    def __call__(self, request):
        self.reached.set()
        self.released.wait(120)
        return self.answer

    def wait(self):
        assert self.reached.wait(60)

    def release(self):
        self.released.set()


class Dispatcher:
    def __init__(self, client, folder, *host):
        self.client = client
        self.folder = folder
        self.host = host
        self.store = folder.sandbox.home / ".local/state/unity-workflow/dispatch"

    def __call__(self, command, *args, **options):
        return self.folder.unity("dispatch", command, *self.host, *args, **options)

    def json(self, command, *args, **options):
        return json.loads(self(command, "--json", *args, **options).stdout)

    def error(self, command, *args, expect=1, **options):
        message = self(command, *args, expect=expect, **options).stderr
        assert "Traceback" not in message
        return message

    def start(self, name, *flags, task="Do the task.", **options):
        return self.json("start", "-n", name, "-p", task, *flags, **options)

    def wait(self, name):
        result = self.json("wait", name, "--timeout", "120s")
        assert not result["timeout"], result
        return result["settled"][0]

    def run(self, name, *flags, **options):
        """Start a task, and give its entry once it has settled."""
        self.start(name, *flags, **options)
        return self.wait(name)

    def terminal(self, command, *args):
        """The command in a terminal, which afterwards shows `left-with-` and the exit code."""
        words = shlex.join([f"{BIN}/unity", "dispatch", command, *self.host, *args])
        script = f"trap : INT; {words}; echo left-with-$?; read line"
        self.client.terminals.append(Terminal(self.folder.sandbox, self.folder, ["bash", "-c", script]))
        return self.client.terminals[-1]

    def shell(self, line):
        """A command that Unity printed, as the user would paste it."""
        return self.folder.sandbox.run("bash", "-c", f'PATH="$PATH:{BIN}"; {line}', cwd=self.folder)

    def entry(self, name):
        return {entry["name"]: entry for entry in self.json("list")}[name]

    def wait_until(self, name, condition):
        return wait_for(lambda: condition(entry := self.entry(name)) and entry, describe=lambda: self.entry(name))


def processes_under(root):
    """The live processes whose home is inside this scratch folder."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if Path(process.environ().get("HOME", "/")).is_relative_to(root):
                found.append(process)
    return found


def find_process(root, word):
    """The one process of this scratch folder that has `word` among its first arguments."""

    def matches():
        with suppress(psutil.Error):
            return [process for process in processes_under(root) if word in process.cmdline()[:5]]

    [process] = wait_for(matches)
    return process
