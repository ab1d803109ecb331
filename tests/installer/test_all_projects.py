"""`unity projects` and `unity update --all`."""

import shutil

from tests.support.upstream import Upstream, picture


def by_name(rows):
    return {row["target"].rpartition("/")[2]: row for row in rows}


def test_each_project_is_listed_and_updated_on_its_own_source_and_ref(sandbox, upstream):
    assert "no project" in sandbox.folder(".").unity("projects").stdout
    upstream.git("branch", "stable")
    fork, doomed = Upstream(sandbox, "fork"), Upstream(sandbox, "doomed")
    arguments = {"broken": ["--source", doomed], "forked": ["--source", fork], "held": ["stable"]}
    names = ["broken", "deleted", "forked", "held", "plain", "removed", "wiped"]
    projects = {name: sandbox.repository(f"work/{name}") for name in names}
    for name, project in projects.items():
        project.unity("install", *arguments.get(name, ()))
    projects["removed"].unity("uninstall")
    for folder in (projects["deleted"], projects["wiped"] / ".claude", doomed):
        shutil.rmtree(folder)
    (projects["held"] / ".claude/GUIDE.md").unlink()
    upstream.publish({"commands/go.md": "Main.\n"})
    fork.publish({"commands/go.md": "Fork.\n"})

    home = sandbox.folder(".")
    listed = by_name(home.unity_json("projects"))
    assert {name: (row.get("ref"), row["behind"], row["healthy"]) for name, row in listed.items()} == {
        "broken": ("main", None, False),
        "deleted": (None, None, False),
        "forked": ("main", True, True),
        "held": ("stable", False, False),
        "plain": ("main", True, True),
        "wiped": (None, None, False),
    }
    before = picture(sandbox.home / "work")
    assert "would update 1 file" in home.unity("update", "--all", "--dry-run", expect=1).stdout
    assert picture(sandbox.home / "work") == before

    table = home.unity("update", "--all", expect=1).stdout.splitlines()[-6:]
    assert [row.split()[2] for row in table] == ["failed", "skipped", "updated", "updated", "updated", "skipped"]
    commands = [projects[name].read(".claude/commands/go.md") for name in ("forked", "held", "plain")]
    assert commands == ["Fork.\n", "Go.\n", "Main.\n"] and not (projects["wiped"] / ".claude").exists()
    assert "deleted" not in by_name(home.unity_json("projects", "--offline", "--forget-missing"))


def test_projects_on_one_source_ask_and_fetch_once(sandbox, upstream):
    for name in ("one", "two", "team"):
        sandbox.repository(name).unity("install", *(["--shared"] if name == "team" else []))
    upstream.publish({"NEW.md": "new\n"})
    trace = sandbox.root / "trace"
    results = sandbox.folder(".").unity_json("update", "--all", env={"GIT_TRACE": str(trace)})
    assert [result["changed"] for result in results] == [True] * 3
    assert [trace.read_text().count(f"built-in: git {command} ") for command in ("ls-remote", "fetch")] == [1, 1]


def test_a_moved_project_is_listed_once(app, sandbox):
    moved = sandbox.folder(app.path.rename(sandbox.home / "moved"))
    moved.unity("update")
    assert list(by_name(moved.unity_json("projects"))) == ["moved"]


def test_all_takes_no_source_or_ref(sandbox):
    for arguments in (["main"], ["--no-shared"], ["--with", "./kit"]):
        assert "its own source and ref" in sandbox.folder(".").unity("update", "--all", *arguments, expect=2).stderr
