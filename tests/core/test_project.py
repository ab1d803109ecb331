import pytest

from unity_core import git
from unity_core.project import RECORD, find_project


@pytest.mark.parametrize(
    ("start", "cwd", "work_root"),
    [
        ("app", "app", "app"),
        ("app/src", "elsewhere", "app"),
        ("tree/src", "tree/src", "tree"),
        ("tree", "app", "tree"),
        ("app", "app/.claude/worktrees/inner/src", "app/.claude/worktrees/inner"),
        ("app", "other", "app"),
    ],
)
def test_a_session_finds_its_project_and_its_worktree(sandbox, start, cwd, work_root):
    app = sandbox.repository("app")
    sandbox.repository("other")
    app.write(f".claude/{RECORD}", {})
    for folder in ("../tree", ".claude/worktrees/inner"):
        app.git("worktree", "add", "-q", folder)
    project = find_project(str(sandbox.folder(start)), str(sandbox.folder(cwd)))
    assert (project.root, project.work_root) == (str(app), str(sandbox.home / work_root))


def test_the_users_global_folder_is_not_a_project(sandbox):
    sandbox.folder(".claude").write("settings.json", {})
    plain = sandbox.folder("plain")
    assert find_project(str(plain)).root == str(plain)


def test_the_branch_is_read_without_starting_git(repository):
    repository.git("switch", "-qc", "feature/é")
    assert git.branch(str(repository / "missing")) == "feature/é"
    repository.git("switch", "-q", "--detach")
    assert git.branch(str(repository)) is None
