"""What Unity itself pushes and merges passes the same checks as the model's commands."""

import pytest

from tests.support.workflow import configure, set_laws
from unity_core.errors import UnityError
from unity_core.project import Project
from unity_workflow.laws import obey

TRAILER = "Co-Authored-By: Claude <noreply@anthropic.com>"


def test_a_push_by_unity_keeps_private_files_from_an_untrusted_remote(project, sandbox):
    ours, tree = Project(str(project)), sandbox.folder("work/tree")
    project.git("remote", "add", "origin", "https://git.example.com/team/app.git")
    project.git("worktree", "add", "-q", tree, "-b", "work")
    assert obey.before_push(ours, str(tree), "origin") == []

    tree.write(".claude/.env", "KEY=1\n")
    tree.git("add", "-f", ".claude/.env")
    tree.git("commit", "-qm", "Add")
    with pytest.raises(UnityError, match=r"LAW ip-boundary refused.*\.claude/\.env"):
        obey.before_push(ours, str(tree), "origin")
    with pytest.raises(UnityError, match="git log failed"):
        obey.before_push(ours, str(tree), "origin", ["no-such-branch"])
    set_laws(project, ip_boundary="remind")
    assert ".claude/.env" in obey.before_push(ours, str(tree), "origin")[0]
    configure(project, {"ip_boundary": {"trusted_hosts": ["git.example.com"]}})
    assert obey.before_push(ours, str(tree), "origin") == []


def test_a_merge_by_unity_lands_no_credit_and_reminds_of_the_review(project):
    ours, message = Project(str(project)), f"Fix it\n\n{TRAILER}\n\nBody"
    project.git("switch", "-qc", "work")
    project.commit(message)
    with pytest.raises(UnityError, match="LAW no-attribution refused"):
        obey.before_merge(ours, str(project), "main", "work")
    assert obey.before_merge(ours, str(project), "main", "work", squash=True) == []
    assert obey.commit_message(ours, message) == "Fix it\n\nBody"

    set_laws(project, no_attribution="off", git_flow="enforce")
    assert obey.commit_message(ours, message) == message
    assert "needs a review" in obey.before_merge(ours, str(project), "main", "work")[0]


def test_a_landing_may_rename_in_case_but_not_leave_both_spellings(project):
    ours, old = Project(str(project)), project.commit()
    project.git("mv", "README.md", "Readme.md")
    assert obey.before_landing(ours, str(project), old, project.commit()) == []
    project.write("docs/a.md", "")
    project.write("Docs/b.md", "")
    with pytest.raises(UnityError, match="docs would differ only in case from Docs"):
        obey.before_landing(ours, str(project), old, project.commit())
