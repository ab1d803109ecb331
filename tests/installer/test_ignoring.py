import re

import pytest

from tests.support.upstream import picture
from unity_core.project import PRIVATE
from unity_installer.plan.gitignore import with_block

BLOCK = b"# >>> unity >>>\n/.claude/\n# <<< unity <<<\n"


def write_private_files(project):
    names = [re.sub(r"\*|(?<=/)$", "x", pattern) for pattern in PRIVATE] + ["commands/go.md.mine"]
    for name in names:
        if name not in ("settings.local.json", "project-config.json"):
            project.write(f".claude/{name}", "private\n")


def staged_by_add_all(project):
    project.git("add", "-A")
    return set(project.git("diff", "--cached", "--name-only").splitlines())


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"", BLOCK),
        (b"dist", b"dist\n" + BLOCK),
        (b"\xef\xbb\xbfdist\r\n\r\n", b"\xef\xbb\xbfdist\r\n\r\n" + BLOCK.replace(b"\n", b"\r\n")),
        (b"caf\xe9\n# .claude/\n", b"caf\xe9\n# .claude/\n" + BLOCK),
        (b".claude/settings.local.json\n", b".claude/settings.local.json\n" + BLOCK),
        (b".claude/\n!.claude/\n", b".claude/\n!.claude/\n" + BLOCK),
        (b"\xef\xbb\xbf/.claude/\r\n", b"\xef\xbb\xbf/.claude/\r\n"),
        (b".claude/*", b".claude/*"),
    ],
)
def test_one_block_is_appended_unless_a_rule_does_the_job_and_uninstall_takes_it_out(
    repository, upstream, before, after
):
    path = repository.write(".gitignore", before)
    repository.unity("install")
    assert path.read_bytes() == after
    assert not repository.unity_json("update")["changed"]
    repository.unity("uninstall")
    assert path.read_bytes() == before


def test_the_users_global_rule_is_not_the_projects(repository, upstream, sandbox):
    sandbox.folder(".config/git").write("ignore", ".claude/\n")
    repository.unity("install")
    assert (repository / ".gitignore").read_bytes() == BLOCK


def test_a_rule_above_a_subfolder_counts(repository, upstream, sandbox):
    repository.write(".gitignore", ".claude/\n")
    repository.unity("install", "./packages/web")
    assert not (repository / "packages/web/.gitignore").exists()


def test_a_gitignore_that_git_cannot_read_is_named(repository, upstream):
    repository.write(".gitignore", "dist\n".encode("utf-16"))
    assert ".gitignore is not UTF-8" in repository.unity("install", expect=1).stderr


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"a\n# >>> unity >>>\nold\nmine\n# <<< unity <<<\nb", b"a\n# >>> unity >>>\nnew\n# <<< unity <<<\nmine\nb"),
        (b"# >>> unity >>>\nold\nmine\n", b"# >>> unity >>>\nnew\n# <<< unity <<<\nmine\n"),
        (b"\xef\xbb\xbf# >>> Unity >>> \r\n\r\nnew\r\n# <<< unity <<<",) * 2,
    ],
)
def test_the_users_lines_survive_a_rewrite_of_the_block(before, after):
    assert with_block(before, ["new"], ["old"]) == after


@pytest.mark.parametrize("kind", ["usual", "tracking", "tracking its ignore file", "shared"])
def test_git_never_picks_up_a_private_file_even_on_an_older_branch(repository, upstream, kind):
    if kind.startswith("tracking"):
        repository.write(".claude/.gitignore" if "ignore" in kind else ".claude/commands/ours.md", "ours\n")
        repository.commit()
    repository.git("branch", "older")
    repository.unity("install", *["--shared"] * (kind == "shared"))
    write_private_files(repository)
    team = {"GUIDE.md", "commands/go.md", "rules/unity.md", "settings.json"}
    team |= {"unity/laws.json", "unity/privacy.json", "unity/record.json"}
    assert staged_by_add_all(repository) == {".gitignore"} | {f".claude/{name}" for name in team if kind == "shared"}
    repository.commit()
    repository.git("switch", "-q", "older")
    assert (repository / ".claude/.env").exists()
    assert staged_by_add_all(repository) == set()


def test_a_project_that_tracks_files_keeps_them_as_they_are(repository, upstream):
    repository.write(".claude/commands/go.md", "Our own.\n")
    repository.write(".claude/settings.json", '{"env":{"DISABLE_TELEMETRY":"0"}}')
    repository.commit()
    assert "skipped  .claude/commands/go.md (git tracks it)" in repository.unity("install").stdout
    repository.write(".claude/commands/new.md", "Another.\n")
    assert repository.git("status", "--porcelain").splitlines() == ["?? .claude/commands/new.md", "?? .gitignore"]
    local = repository.read_json(".claude/settings.local.json")
    assert local["permissions"]["allow"] == ["Bash(unity tasks:*)"] and "env" not in local
    block = repository.read(".gitignore")
    upstream.publish({"GUIDE.md": None, "NEW.md": "new\n"})
    repository.unity("update")
    assert repository.git("status", "--porcelain").splitlines() == ["?? .claude/commands/new.md", "?? .gitignore"]
    assert repository.read(".gitignore") == block and len(block.splitlines()) == 9
    repository.unity("uninstall")
    assert repository.git("status", "--porcelain", "--ignored") == "?? .claude/commands/new.md"


def test_the_projects_own_exceptions_expose_nothing_where_the_backstop_is_weaker(repository, upstream):
    repository.write(".gitignore", "*.md\n!.claude/**/*.md\n")
    repository.write(".claude/.gitignore", "cache\n")
    repository.commit()
    repository.unity("install")
    write_private_files(repository)
    assert staged_by_add_all(repository) == {".gitignore"}


def test_the_long_block_of_an_earlier_release_shrinks(repository, upstream):
    repository.write(".claude/commands/ours.md", "ours\n")
    repository.commit()
    repository.unity("install")
    short = repository.read(".gitignore")
    long = short.replace("/.claude/.env", "/.claude/.env\n/.claude/GUIDE.md\n/.claude/**/*.mine\n/.claude/.yolo-mode")
    repository.write(".gitignore", long)
    repository.unity("update")
    assert repository.read(".gitignore") == short


@pytest.mark.parametrize("place", [".gitignore", ".git/info/exclude", "../../.config/git/ignore"])
def test_sharing_names_a_rule_that_keeps_files_from_the_team(repository, upstream, sandbox, place):
    repository.write(place, "dist\r\n.claude/commands/\r\n")
    (warning,) = repository.unity_json("install", "--shared")["warnings"]
    assert "`.claude/commands/`" in warning and "line 2" in warning and ".claude/commands/go.md" in warning
    repository.commit()
    mate = sandbox.folder("mate")
    mate.git("clone", "-q", repository, ".")
    mate.unity("install")
    if place != ".git/info/exclude":  # The teammate has no such rule, so the file would show up as theirs.
        assert mate.read(".claude/commands/go.md") == "Go.\n"
    assert mate.git("status", "--porcelain") == ""


@pytest.mark.parametrize("mode", [["--cone", "src"], ["--no-cone", "/src/", "/.gitignore"]])
def test_a_sparse_checkout_gets_the_teams_folder(repository, upstream, sandbox, mode):
    repository.write("src/main.py", "")
    repository.write("other/big.txt", "")
    repository.unity("install", "--shared")
    repository.commit()
    mate = sandbox.folder("mate")
    mate.git("clone", "-q", repository, ".")
    mate.git("sparse-checkout", "set", *mode)
    assert "git sparse-checkout add" in mate.unity("diff", expect=1).stderr and not (mate / ".claude").exists()
    assert "Added .claude/ to this sparse checkout" in mate.unity("install").stdout
    assert (mate / ".claude/GUIDE.md").exists() and not (mate / "other").exists()
    assert mate.git("status", "--porcelain") == ""


def test_force_adding_one_file_does_not_expose_the_rest(app):
    app.write(".claude/diary.md", "mine\n")
    app.write(".claude/team.md", "ours\n")
    app.git("add", "-f", ".claude/team.md")
    app.unity("update")
    assert staged_by_add_all(app) == {".gitignore", ".claude/team.md"}


def test_a_teammate_is_wired_at_the_recorded_commit_and_git_stays_clean(repository, upstream, sandbox):
    repository.write(".gitignore", ".claude/\n")
    repository.unity("install", "--shared")
    repository.unity("config", "set", "laws.no-tests", "off")
    repository.commit()
    assert str(sandbox.root) not in repository.git("show") and ".venv" not in repository.git("show")
    upstream.publish({"commands/go.md": "Newer.\n"})

    mate = sandbox.folder("mate")
    mate.git("clone", "-q", "-c", "core.autocrlf=true", repository, ".")
    assert "no-tests" not in mate.read(".claude/rules/unity.md")
    mate.unity("install")
    assert mate.git("status", "--porcelain") == ""
    assert "PreToolUse" in mate.read_json(".claude/settings.local.json")["hooks"]

    assert mate.unity_json("update")["shared"]
    assert staged_by_add_all(mate) == {".claude/commands/go.md", ".claude/unity/record.json"}


def test_sharing_is_refused_while_a_rule_hides_the_files(repository, upstream):
    repository.write(".gitignore", ".claude/*\n")
    before = picture(repository)
    assert "`.claude/*` (.gitignore, line 1) hides" in repository.unity("install", "--shared", expect=1).stderr
    assert picture(repository) == before


@pytest.mark.parametrize("holder", ["project", "dotfiles", "submodule"])
def test_the_repository_that_really_holds_the_folder_keeps_its_files_and_sees_nothing_private(
    repository, upstream, sandbox, holder
):
    holding = repository if holder == "project" else sandbox.repository("other")
    inside = "" if holder == "submodule" else "conf/claude/"
    for name in (".gitignore", "GUIDE.md"):
        holding.write(f"{inside}{name}", "ours\n")
    holding.commit()
    if holder == "submodule":
        repository.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", holding, ".claude")
        holding = sandbox.folder("work/app/.claude")
    else:
        (repository / ".claude").symlink_to(holding / inside)
    repository.commit()
    assert "GUIDE.md (git tracks it)" in repository.unity("install").stdout
    write_private_files(repository)
    assert staged_by_add_all(holding) - {".gitignore"} == set() and repository.read(".claude/.gitignore") == "ours\n"
    assert staged_by_add_all(repository) == {".gitignore"}


def test_a_private_folder_that_is_a_link_is_hidden_too(repository, upstream, sandbox):
    repository.unity("install", "--shared")
    (repository / ".claude/user-context").symlink_to(sandbox.folder("context"))
    assert ".claude/user-context" not in staged_by_add_all(repository)


def test_a_tracked_rule_that_would_expose_a_private_file_is_named(repository, upstream):
    repository.write(".claude/.gitignore", "*\n!.gitignore\n!*.md\n")
    repository.commit()
    assert "The rule !*.md in .claude/.gitignore" in repository.unity("install", expect=1).stderr
    repository.write(".claude/.gitignore", "*\n!.gitignore\n!/TEAM.md\n")
    repository.unity("install")
