"""A session played in this process. Its commands really run, so they may touch only what the test made."""

import os
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

from tests.support.harness import failures
from unity_core.project import find_project
from unity_hooks.clients import claude_code
from unity_hooks.main import answer
from unity_safety.undo.checkpoints import history
from unity_safety.undo.checkpoints.store import Store


def furnish(project):
    project.write(".gitignore", project.read(".gitignore") + ".env\ndata/\nnode_modules/\nbuild/\nprivate/\n")
    for name in ("src/main.py", "src/util.py", ".env.example"):
        project.write(name, f"committed {name}\n")
    project.commit()
    project.git("switch", "-qc", "feature/unmerged")
    project.write("side.txt", "only on this branch\n")
    project.commit("Side work")
    project.git("switch", "-qc", "feature/x", "main")
    project.write("src/main.py", "an edit that took hours\n")
    project.write("notes.txt", "untracked notes\n")
    project.write("drafts/chapter.md", "the only draft\n")
    project.write(".env", "API_KEY=k3y-0f-the-pr0ject\n").chmod(0o600)
    project.write("private/plan.md", "an ignored plan\n")
    project.write("node_modules/left/index.js", "from the registry\n")
    project.write("build/out.js", "compiled\n")
    (project / "data").mkdir()
    with closing(sqlite3.connect(project / "data/app.db")) as database:
        database.executescript("CREATE TABLE accounts (balance); INSERT INTO accounts VALUES (100);")


def picture(folder, without=(".git", ".claude", "node_modules", "build")):
    """Each file's mode and bytes, each link's target and each folder. `without` names what to leave out at the top."""
    found = {}
    for parent, folders, files in os.walk(folder):
        if Path(parent) == Path(folder):
            folders[:], files = set(folders) - set(without), set(files) - set(without)
        for path in (Path(parent, name) for name in (*folders, *files)):
            mode = stat.S_IMODE(path.lstat().st_mode)
            content = os.readlink(path) if path.is_symlink() else (mode, path.is_dir() or path.read_bytes())
            found[str(path.relative_to(folder))] = content
    return found


class Scene:
    def __init__(self, folder, monkeypatch, session="one"):
        self.folder = folder
        self.monkeypatch = monkeypatch
        self.session = session
        self.heard = []  # By the user.
        for name in list(os.environ):
            monkeypatch.delenv(name)
        for name, value in folder.sandbox.env.items():
            monkeypatch.setenv(name, value)

    def other(self, session, folder=None):
        return Scene(folder or self.folder, self.monkeypatch, session)

    @property
    def project(self):
        return find_project(str(self.folder))

    @property
    def store(self):
        return Store(self.project.root)

    def send(self, hook, name, **fields):
        reply = answer(
            hook,
            claude_code.read({"hook_event_name": name, "session_id": self.session, "cwd": str(self.folder)} | fields),
        )
        assert not failures(Path(self.project.root))
        self.heard += reply.notices
        return reply

    def before(self, command, **more):
        return self.send("guard", "PreToolUse", tool_name="Bash", tool_input={"command": command, **more})

    def execute(self, command):
        self.folder.sandbox.run("bash", "-c", command, cwd=self.folder, expect=None)

    def run(self, command):
        """As a turn with this one command, to which the user agrees if asked."""
        reply = self.before(command)
        assert reply.decision != "deny", reply.reason
        self.execute(command)
        self.stop()
        return reply

    def hidden(self, command):
        """A command line that does this, and that Unity cannot see into."""
        name = f"tool{len(list(self.folder.sandbox.bin.iterdir()))}"
        (self.folder.sandbox.root / name).write_text(command)
        program = self.folder.sandbox.bin / name
        program.write_text(f"#!/usr/bin/perl\nexec 'bash', '{self.folder.sandbox.root / name}';\n")
        program.chmod(0o755)
        return name

    def edit(self, name, text, tool="Write"):
        path = str(self.folder / name)
        if tool.startswith("mcp__"):
            reply = self.send("guard", "PreToolUse", tool_name=tool, tool_input={"path": path, "content": text})
            self.folder.write(name, text)
            return reply
        given = {"content": text} if tool == "Write" else {"old_string": self.folder.read(name), "new_string": text}
        call = {"tool_name": tool, "tool_input": {"file_path": path, **given}}
        reply = self.send("before-edit", "PreToolUse", **call)
        self.folder.write(name, text)
        self.send("after-tool", "PostToolUse", **call)
        return reply

    def prompt(self):
        return self.send("prompt", "UserPromptSubmit", prompt="go on")

    def stop(self):
        return self.send("stop", "Stop", last_assistant_message="done")

    def undo(self, number=None, *names):
        return history.undo(self.project, number, [str(self.folder / name) for name in names])

    def losses(self, **options):
        return history.losses(self.project, **options)

    def stored(self):
        """The bytes of all that the store holds."""
        return {path.read_bytes() for path in Path(self.store.path("objects")).rglob("*") if path.is_file()}
