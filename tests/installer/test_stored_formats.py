"""What a release stored must keep opening. These literals are what it stored: add to them, never change them."""

from unity_installer.apply.backups import History
from unity_installer.target import Target

OLD, NEW = {"mode": "644", "text": "Old.\n"}, {"mode": "644", "text": "New.\n"}
HOOKS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "/bin/unity-hook", "args": ["stop"]}]}]}}
RECORD = {
    "format": 1,
    "source": "https://example.com/unity.git",
    "ref": "main",
    "commit": "a" * 40,
    "answers": {"shared": False},
    "tool": {"version": "0.1.0", "hooks": "b" * 64},
    "settings": {"env": {"RETIRED": "1"}},
    "files": {"GUIDE.md": NEW, "icon.bin": {"mode": "755", "base64": "/wA="}},
    "rendered": {"settings.json": {"mode": "644", "text": '{"env": {"RETIRED": "1"}}'}},
}
MACHINE = {
    "format": 1,
    "root": "/home/dev/app",
    "source": None,
    "shared": False,
    "settings": HOOKS,
    "displaced": {"GUIDE.md": ".claude/GUIDE.md.mine"},
    "originals": {".gitignore": None},
}
RUN = {
    "format": 1,
    "command": "update",
    "changes": [{"path": ".claude/GUIDE.md", "kind": "text", "before": OLD, "after": NEW}],
    "undoable": True,
    "undoes": None,
    "after_wipe": False,
}


def stored_install(project):
    files = {
        "unity/record.json": RECORD,
        ".unity-state/install.json": MACHINE,
        "GUIDE.md": NEW["text"],
        "icon.bin": b"\xff\x00",
        "settings.json": {"env": {"RETIRED": "1", "MINE": "1"}},
        "settings.local.json": HOOKS,
    }
    for name, content in files.items():
        project.write(f".claude/{name}", content)


def test_a_format_1_install_updates(repository, upstream):
    stored_install(repository)
    repository.unity("update")
    assert repository.read(".claude/GUIDE.md").startswith("line 1\n")
    assert not (repository / ".claude/icon.bin").exists() and not list(repository.path.rglob("*.mine"))
    assert repository.read_json(".claude/settings.json")["env"] == {"MINE": "1", "DISABLE_TELEMETRY": "1"}
    assert repository.read_json(".claude/settings.local.json")["hooks"].keys() == {"PreToolUse"}


def test_a_format_1_backup_rolls_back(repository, sandbox, in_sandbox):
    stored_install(repository)
    sandbox.folder(History(Target(repository.path)).folder).write("000001/run.json", RUN)
    repository.unity("rollback")
    assert repository.read(".claude/GUIDE.md") == OLD["text"]


def test_a_project_that_format_1_knew_is_listed(repository, sandbox):
    stored_install(repository)
    sandbox.folder(".local/state/unity-workflow/backups/app-0123456789ab").write("project", str(repository))
    (listed,) = repository.unity_json("projects", "--offline")
    assert (listed["target"], listed["commit"]) == (str(repository), RECORD["commit"])


def test_a_format_2_record_keeps_its_overlay(repository, upstream):
    stored_install(repository)
    overlay = {"source": "local:kit", "ref": None, "commit": "folder-0123456789ab", "paths": ["GUIDE.md"], "files": {}}
    repository.write(".claude/unity/record.json", RECORD | {"format": 2, "overlays": [overlay]})
    repository.write(".claude/.unity-state/install.json", MACHINE | {"format": 2, "overlays": {"local:other": "/gone"}})
    repository.unity("update")
    assert repository.read(".claude/GUIDE.md") == NEW["text"] and (repository / ".claude/commands/go.md").exists()
