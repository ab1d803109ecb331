import pytest

from tests.support.workflow import configure, shell
from unity_safety.laws.boundary import place_of

LAW = ["ip-boundary"]


@pytest.fixture
def project(project, sandbox):
    project.git("init", "-q", "--bare", sandbox.home / "origin.git")
    project.git("remote", "add", "origin", sandbox.home / "origin.git")
    project.git("push", "-qu", "origin", "main")
    project.write(".claude/.env", "KEY=1\n")
    project.write(".claude/commands/own.md", "Mine\n")
    return project


def commit_by_force(project, name):
    project.git("add", "-f", name)
    project.git("commit", "-qm", "Add")


@pytest.mark.parametrize(
    ("command", "refused"),
    [
        ("git add -f .claude/.env", LAW),
        ("git add --force .", LAW),
        ("git add -Af", LAW),
        ("cd .claude/commands && git stage -f workflow.md", LAW),
        ("git add -f .claude/settings.json", LAW),
        ("git add -f '*.md'", LAW),
        ("git add -A && git commit -m Fix && git push", []),
        ("git add .claude", []),
        ("git add -f . ':!.claude'", []),
        ("git add -f README.md ':!src'", []),
        ("mkdir -p src && git add -f src/../.claude/", LAW),
        ("git add -f .claude/commands/own.md README.md", []),
        ("git add -fn .claude", []),
    ],
)
def test_at_add(project, command, refused):
    assert shell(project, command).refused == refused


def test_a_plain_add_is_refused_once_the_ignore_rules_are_gone(project):
    project.write(".gitignore", "")
    (project / ".claude/.gitignore").unlink()
    assert shell(project, "git add .").refused == LAW


@pytest.mark.parametrize(
    ("command", "refused"),
    [
        ("git push", LAW),
        ("git push -u origin HEAD:refs/heads/x", LAW),
        ("git push --all", LAW),
        ("git switch -c new && git push origin new", LAW),
        ("git push https://example.com/app.git main", LAW),
        ("git push origin clean", []),
        ("git push origin :old", []),
        ("git push --dry-run", []),
    ],
)
def test_at_push_the_history_counts(project, command, refused):
    project.git("branch", "clean")
    commit_by_force(project, ".claude/.env")
    project.git("rm", "-q", "--cached", ".claude/.env")
    project.git("commit", "-qm", "Remove")
    assert shell(project, command).refused == refused


def test_a_staged_file_counts_when_the_command_commits_first(project):
    project.git("add", "-f", ".claude/.env")
    assert shell(project, "git push").refused == []
    assert ".claude/.env" in shell(project, "git commit -m Fix && git push").reason


def test_what_the_remote_already_has_and_a_removal_do_not_count(project):
    commit_by_force(project, ".claude/.env")
    project.git("push", "-q")
    project.git("rm", "-q", "--cached", ".claude/.env")
    project.git("commit", "-qm", "Remove")
    assert shell(project, "git push").refused == []


def test_only_a_trusted_host_gets_them(project):
    configure(project, {"ip_boundary": {"trusted_hosts": ["Git.Example.com"]}})
    project.git("remote", "add", "inside", "git@git.example.com:team/app.git")
    project.git("remote", "add", "alike", "https://git.example.com.example.org/app.git")
    assert shell(project, "git add -f .claude").refused == []
    assert shell(project, "git add -f .claude/.env && git commit -m Add && git push origin").refused == LAW
    commit_by_force(project, ".claude/WORKFLOW.md")
    refusals = [shell(project, f"git push {remote} main").refused for remote in ("inside", "alike", "origin")]
    assert refusals == [[], LAW, LAW]


def test_under_shared_only_private_files_count(sandbox):
    team = sandbox.repository("work/team")
    team.unity("install", "--shared")
    team.write(".claude/user.json", {})
    configure(team, {})
    assert shell(team, "git add -A && git add -f .claude/project-config.json .claude/commands").refused == []
    assert shell(team, "git add -f .claude/user.json").refused == LAW
    index = team.read(".claude/rules/unity.md")
    assert "run `unity install`" in index
    assert "ip-boundary: Private files" in index


@pytest.mark.parametrize(
    ("url", "place"),
    [
        ("https://user:token@Example.com:8443/team/app.git", "example.com/team/app/"),
        ("ssh://git@example.com:22/team/app", "example.com/team/app/"),
        ("git@example.com:team/app.git", "example.com/team/app/"),
        ("example.com:8443", "example.com/"),
        ("https://example.com/team/../other/app", "example.com/other/app/"),
        ("https://example.org/x@example.com/app", "example.org/x@example.com/app/"),
        ("file:///srv/git/app.git", "/srv/git/app/"),
        ("/srv/git/", "/srv/git/"),
    ],
)
def test_ways_of_writing_a_remote(url, place):
    assert place_of(url) == place


def test_a_fork_may_pass_on_what_its_upstream_published_but_not_the_users_own(project):
    project.git("add", "-f", ".claude/settings.local.json")
    project.git("commit", "-qm", "Add", "--author", "Upstream <upstream@example.com>")
    assert shell(project, "git push").refused == LAW
    project.git("update-ref", "refs/remotes/upstream/main", "HEAD")
    assert shell(project, "git push").refused == []
    commit_by_force(project, ".claude/.env")
    project.git("update-ref", "refs/remotes/upstream/main", "HEAD")
    assert shell(project, "git push").refused == LAW


def test_files_that_the_project_tracked_before_the_install_are_its_own(sandbox):
    own = sandbox.repository("work/own")
    own.write(".claude/settings.json", {})
    own.write(".claude/commands/workflow.md", "Ours\n")
    own.commit()
    own.unity("install")
    assert shell(own, "git add -A && git commit -m Ignore && git push origin main").refused == []
    assert shell(own, "git add -f .claude/WORKFLOW.md").refused == LAW


def test_settings_that_the_remote_already_tracks_may_change_until_it_drops_them(project):
    name = ".claude/project-config.json"
    for number, refused in enumerate([LAW, []]):
        configure(project, {"$version": number})
        commit_by_force(project, name)
        assert shell(project, "git push").refused == refused
        project.git("push", "-q")
    project.git("rm", "-q", "--cached", name)
    project.git("commit", "-qm", "Remove")
    project.git("push", "-q")
    commit_by_force(project, name)
    assert shell(project, "git push").refused == LAW


def test_git_is_asked_once_unitys_ignore_file_lets_something_through(project):
    project.write(".gitignore", "")
    assert shell(project, "git add -A").refused == []
    project.write(".claude/.gitignore", project.read(".claude/.gitignore") + "!WORKFLOW.md\n")
    assert shell(project, "git add -A").refused == ["ip-boundary"]
