import pytest

from tests.support.workflow import configure, fire, prompt, set_laws, shell, write
from unity_workflow.laws.checks import docs_before_push

TRAILER = "Co-Authored-By: Claude Opus 5 <noreply@anthropic.com>"
FOOTER = "\N{ROBOT FACE} Generated with [Claude Code](https://claude.com/claude-code)"


@pytest.mark.parametrize(
    ("command", "refused"),
    [
        (f"git commit -m \"$(cat <<'EOF'\nFix it\n\n{TRAILER}\nEOF\n)\"", True),
        (f"git -C . commit -am Fix -m '{FOOTER}'", True),
        (f'git commit -m "Fix\\n\\n{TRAILER}"', True),
        ("git commit -m Fix --trailer 'co-authored-by=claude'", True),
        (f"git commit -F - <<'EOF'\nFix\n\n{TRAILER}\nEOF", True),
        ("git commit --file=message.txt", True),
        (f"echo '{TRAILER}' > new.txt && bash -c 'git commit -F new.txt'", True),
        (f"git tag -a v1 -m '{FOOTER}'", True),
        (f"gh pr create --title Fix --body 'Text\n\n{FOOTER}'", True),
        ("gh pr edit 3 -F message.txt", True),
        ("gh pr create -b '_Generated with Claude Code_'", True),
        ("gh pr create -b '<sub>Generated with Claude Opus 4.5</sub>'", True),
        (f"gh pr create -b 'Fixes the crash. {FOOTER}'", True),
        (f"git commit -m 'Drop the {FOOTER} footer'", False),
        ("glab mr create -d 'Generated with Claude Code'", True),
        ("git commit -m 'Fix it' -m 'Co-authored-by: Claude Monet <claude@example.com>'", False),
        ("git commit -m 'Drop the Co-Authored-By: Claude trailer'", False),
        ("git commit -m 'Parse logs' -m 'Generated with Claude Code logs in mind, this reads them.'", False),
        (f"git log --grep '{TRAILER}' && git commit -m 'Support Claude Code'", False),
        ("git commit -F missing.txt; gh pr create --fill -d", False),
    ],
)
def test_no_attribution(project, command, refused):
    project.write("message.txt", f"\ufeffFix\r\n\r\n{TRAILER}\r\n")
    assert shell(project, command).refused == ["no-attribution"] * refused


def test_no_attribution_in_powershell(project):
    assert shell(project, f"git commit -m @'\nFix\n\n{TRAILER}\n'@", "PowerShell").refused == ["no-attribution"]


@pytest.mark.parametrize(
    ("branch", "command", "refused"),
    [
        ("main", "git commit -m Fix", True),
        ("develop", "git cherry-pick abc123", True),
        ("main", "git checkout README.md && git branch feature/y && git commit -m Fix", True),
        ("main", "echo x > new.py", True),
        ("feature/x", "git switch main && git commit -m Fix", True),
        ("feature/x", "git commit -m Fix && git checkout main && git merge feature/x", False),
        ("main", "git checkout -b feature/y && echo x > new.py && git commit -am Fix", False),
        ("main", "git merge --squash feature/x && git commit -m Merge", False),
        ("main", "git worktree add ../tree -b feature/y && cd ../tree && git commit -m Fix", False),
        ("main", "git pull && git push && git commit --dry-run", False),
        ("main", "cd ../other && git commit -m Fix", False),
        ("main", "echo x > out.log", False),
        ("main", "rm -rf dist scratch.py && pytest > out.txt", False),
        ("main", "rm -f .git/index.lock && echo x > .git/hooks/check.sh", False),
        ("main", "gh pr checkout 12 && echo x > new.py && git commit -am Fix", False),
        ("main", "git stash branch feature/y && git commit -am Fix", False),
        ("main", "rm README.md", True),
        ("main", "grep checkout README.md; echo x >> .gitignore", True),
        ("hotfix/main", "git commit -m Fix", False),
        ("maintenance", "git commit -m Fix", False),
    ],
)
def test_git_flow_in_the_shell(project, sandbox, branch, command, refused):
    sandbox.repository("work/other")
    project.write(".git/info/exclude", "*.log\n")
    project.git("checkout", "-qB", branch)
    set_laws(project, git_flow="enforce")
    assert shell(project, command).refused == ["git-flow"] * refused


def test_git_flow_waits_for_the_project_and_follows_its_branches(project):
    assert write(project, "new.py", "").refused == []
    set_laws(project, git_flow="enforce")
    assert "git switch -c feature/NAME" in write(project, "src/new.py", "").reason
    assert write(project, "docs/TODO.md", "").refused == []
    assert shell(project, "git merge feature/x").reminded == ["git-flow"]

    configure(project, {"laws": {"git-flow": "enforce"}, "git_flow": {"protected_branches": ["release/*"]}})
    assert write(project, "new.py", "").refused == []
    project.git("switch", "-qc", "release/1")
    assert write(project, "new.py", "").refused == ["git-flow"]
    assert "release/1 is protected" in prompt(project, "go on").context


def test_git_flow_lets_a_merge_be_resolved(project):
    set_laws(project, git_flow="enforce")
    project.git("switch", "-qc", "feature/x")
    project.commit()
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--no-ff", "--no-commit", "feature/x")
    assert write(project, "new.py", "").refused == shell(project, "git commit -m Merge").refused == []


@pytest.mark.parametrize(
    ("changed", "command", "reminded"),
    [
        (["a.py"], "git add -A && git commit -m Fix", True),
        (["a.py", "docs/TODO.md"], "git add . && git commit -m Fix", True),
        (["a.py", "docs/use.md"], "git add a.py && git commit -m Fix", True),
        (["a.py", "docs/use.md"], "git add -A && git commit -m Fix", False),
        (["a.py", "README.md"], "git add a.py && git commit -am Fix", False),
        (["a.py"], "echo more >> README.md && git add -A && git commit -m Fix", False),
        (["a.py"], "git add -A && git commit -m Fix -m 'Docs: none'", False),
        (["a.py", "data.json"], "git add data.json && git commit -m Fix", False),
        (["a.py", "README.md"], "git add -A && git commit -m Fix -- a.py", True),
        (["a.py", "data.json"], "git add -A && git commit -m Fix -- data.json", False),
        (["tests/test_a.py"], "git add -A && git commit -m Fix", False),
    ],
)
def test_docs_at_a_commit(project, changed, command, reminded):
    for name in changed:
        project.write(name, "changed\n")
    said = shell(project, command)
    assert (said.refused, said.reminded) == ([], ["docs-before-push"] * reminded)


def test_only_an_enforced_docs_law_looks_at_every_file_of_a_large_checkout(project, judged, monkeypatch):
    monkeypatch.setattr(docs_before_push, "LARGE_INDEX_BYTES", 10)
    project.write("a.py", "")
    assert judged("git add -A && git commit -m Fix").context == judged("git add .").context == []
    assert "a.py and no doc" in judged("git add a.py && git commit -m Fix").context[0]
    set_laws(project, docs_before_push="enforce")
    assert "a.py and no doc" in judged("git add -A && git commit -m Fix").reason


def test_docs_at_a_push(project, sandbox):
    project.git("init", "-q", "--bare", sandbox.home / "origin.git")
    project.git("remote", "add", "origin", sandbox.home / "origin.git")
    project.git("push", "-qu", "origin", "main")
    set_laws(project, docs_before_push="enforce")
    project.write("a.py", "")
    project.commit()
    assert shell(project, "git push").refused == ["docs-before-push"]
    project.git("commit", "-q", "--amend", "--no-edit", "--trailer", "Docs: none")
    assert shell(project, "git push").refused == []


def test_the_docs_reminder_comes_ahead_of_each_commit_and_once(project):
    def edited(name):
        tool_input = {"file_path": str(project.write(name, "changed\n"))}
        return fire(project, "after-tool", "PostToolUse", tool_name="Edit", tool_input=tool_input).reminded

    assert (edited("tests/test_a.py"), edited("a.py"), edited("b.py")) == ([], ["docs-before-push"], [])
    assert shell(project, "git add -A && git commit -m Fix").reminded == []
    project.commit()
    assert (edited("README.md"), edited("a.py")) == ([], [])
    shell(project, "git commit -am Fix")
    project.commit()
    project.write("c.py", "")
    assert "Before you commit" in shell(project, "git add c.py").context


@pytest.mark.parametrize(
    ("branch", "command", "refused"),
    [
        ("feature/x", "git push origin HEAD:develop", True),
        ("main", "git push origin feature/x:refs/heads/main", True),
        ("feature/x", "git push origin HEAD", False),
        ("feature/x", "git push origin main", False),
        ("develop", "git push origin HEAD:develop", False),
        ("feature/x", "git push origin HEAD:refs/for/main", False),
        ("feature/x", "git switch develop && git merge feature/x && git push origin HEAD:develop", False),
    ],
)
def test_git_flow_refuses_a_push_that_skips_the_merge(project, judged, branch, command, refused):
    project.git("checkout", "-qB", branch)
    set_laws(project, git_flow="enforce")
    assert ("LAW git-flow refused" in judged(command).reason) == refused


@pytest.mark.parametrize("branch", ["Main", "DEVELOP", "Release/2.0"])
def test_the_guard_and_git_flow_protect_the_same_branches_in_any_letter_case(project, branch):
    configure(project, {"git_flow.protected_branches": ["main", "develop", "release/*"], "laws.git-flow": "enforce"})
    project.git("branch", "-m", branch)
    assert shell(project, "git commit --allow-empty -m Work").refused == ["git-flow"]
    assert write(project, "app.py", "").refused == ["git-flow"]
    verdict = project.unity_json("guard", "check", f"git push --force origin {branch}", expect=1)
    assert verdict["rule"] == "protected-branch"
