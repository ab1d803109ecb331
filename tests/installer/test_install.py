import os
import sys

import pytest

from tests.support.sandbox import BIN
from tests.support.upstream import picture


def test_install_says_what_it_did_and_what_comes_next(repository, upstream):
    repository.write(".claude/.env", "KEY=1\n")
    output = repository.unity("install").stdout
    assert (
        f"Installed Unity in {repository} from {upstream} (main, commit {upstream.git('rev-parse', 'HEAD')[:12]})"
        in output
    )
    for words in ("added    .claude/GUIDE.md", "kept     your .env", "no auto-update", "no Remote Control", "Next:"):
        assert words in output
    assert "unity config set privacy false" in output
    assert repository.read(".claude/rules/unity.md") == "# Index\n- no-tests: Write no tests.\n\nThe end.\n"
    assert repository.git("status", "--porcelain") == "?? .gitignore"


def test_an_update_with_nothing_to_do_writes_nothing_and_loads_no_slow_library(app, sandbox):
    before = picture(sandbox.root, times=True)
    done = sandbox.run(sys.executable, "-X", "importtime", BIN / "unity", "update", cwd=app)
    assert "is up to date" in done.stdout
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "unity_installer.plan.framework" in loaded and not loaded & {"copier", "git", "filelock"}
    assert picture(sandbox.root, times=True) == before


@pytest.mark.parametrize("command", [["diff"], ["update", "--dry-run"]])
def test_a_preview_shows_the_changes_and_writes_nothing(app, upstream, sandbox, command):
    app.write(".claude/settings.json", app.read_json(".claude/settings.json") | {"apiKeyHelper": "echo secret"})
    upstream.publish({"commands/go.md": "Go now.\n", "settings.json": {"permissions": {"allow": ["Bash(ls)"]}}})
    before = picture(sandbox.home, times=True)
    output = app.unity(*command).stdout
    assert "-Go.\n+Go now." in output and '+permissions.allow: "Bash(ls)"' in output
    assert "secret" not in output
    assert picture(sandbox.home, times=True) == before


def test_a_missing_target_is_created_unless_it_is_a_dry_run(sandbox, upstream):
    here = sandbox.folder("here")
    here.unity("install", "./new/é app", "--dry-run")
    assert not (here / "new").exists()
    assert "only for sessions started in this folder" in here.unity("install", "./new/é app").stdout
    assert (here / "new/é app/.claude/GUIDE.md").exists()


@pytest.mark.parametrize(("argument", "folder"), [(".", "here"), ("../there", "there"), ("~/tilde", "tilde")])
def test_a_single_argument_that_looks_like_a_path_is_the_target(sandbox, upstream, argument, folder):
    assert sandbox.folder("here").unity_json("install", argument, "--dry-run")["target"] == str(sandbox.home / folder)


def test_the_default_target_is_the_main_checkout(repository, upstream, sandbox):
    repository.git("worktree", "add", "-q", sandbox.home / "tree")
    for folder in (sandbox.folder("work/app/src"), sandbox.folder("tree/src")):
        assert folder.unity_json("diff")["target"] == str(repository)


def test_an_inherited_git_dir_does_not_redirect_the_install(repository, upstream, sandbox):
    other = sandbox.repository("other")
    before = picture(other / ".git")
    repository.unity("install", env={"GIT_DIR": str(other / ".git"), "GIT_WORK_TREE": str(other)})
    assert (repository / ".claude/GUIDE.md").exists()
    assert picture(other / ".git") == before


def test_scripts_stay_executable_and_unconverted(repository, upstream):
    upstream.write("template/.claude/run.sh", "#!/bin/sh\n").chmod(0o755)
    upstream.publish({"icon.bin": b"\xff\x00\r\n"})
    repository.git("config", "--global", "core.autocrlf", "true")
    repository.unity("install")
    assert os.access(repository / ".claude/run.sh", os.X_OK)
    assert repository.read(".claude/run.sh") == "#!/bin/sh\n"
    assert (repository / ".claude/icon.bin").read_bytes() == b"\xff\x00\r\n"
    assert not repository.unity_json("update")["changed"]


def test_an_old_client_gets_a_warning(repository, upstream, sandbox):
    (sandbox.bin / "claude").write_text("#!/bin/sh\necho '2.1.99 (Claude Code)'\n")
    (sandbox.bin / "claude").chmod(0o755)
    assert "Claude Code 2.1.99 is older than 2.1.295" in repository.unity("install").stdout


def test_a_setting_that_would_silence_the_hooks_gets_a_warning(repository, upstream, client):
    repository.write(".claude/settings.local.json", {"model": 5})
    (warning,) = repository.unity_json("install")["warnings"]
    assert "model: Expected string" in warning


def refused(folder, *arguments, **options):
    """The message of an install that must fail and change nothing."""
    before = picture(folder)
    message = folder.unity("install", *arguments, expect=1, **options).stderr
    assert "Traceback" not in message and "No files were changed." in message
    assert picture(folder) == before
    return message


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("settings.json", '{\n\n  "a": 1,}', "line 3"),
        ("settings.local.json", '// mine\n{"a": 1}', "no comments"),
        ("settings.json", '{"a": 1e999}', "too large to write back"),
        ("settings.json", "[]", "must hold a JSON object"),
        ("settings.local.json", '{"hooks": []}', "hooks must be an object"),
        ("settings.local.json", '{"hooks": {"PreToolUse": [{"hooks": [{"type": "command"}]}]}}', "must be text"),
        ("settings.json", '{"a":' * 100 + "1" + "}" * 100, "nested deeper"),
        ("settings.json", "[" * 100_000, "nested too deeply"),
        ("project-config.json", '{"privacy": "perhaps"}', "must be true or false"),
        ("unity/record.json", '{"format": 3}', "newer Unity"),
        ("unity/record.json", "{", "damaged"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_named_and_nothing_changes(repository, upstream, name, content, cause):
    repository.write(f".claude/{name}", content)
    message = refused(repository)
    assert name in message and cause in message


def test_a_record_cannot_name_a_file_outside_the_folder(app):
    record = app.read_json(".claude/unity/record.json")
    record["files"]["../README.md"] = {"mode": "644", "text": "# App\n"}
    app.write(".claude/unity/record.json", record)
    assert "damaged" in refused(app)


def test_a_read_only_target_is_refused(repository, upstream):
    repository.path.chmod(0o555)
    assert "read-only" in refused(repository)


def test_missing_git_is_named(repository, upstream, sandbox):
    assert "needs git" in refused(repository, env={"PATH": str(sandbox.bin)})


def test_the_global_folder_is_no_target(sandbox, upstream):
    assert "global Claude Code configuration" in refused(sandbox.folder("."))
    account = sandbox.folder("account")
    assert "global" in refused(account, env={"CLAUDE_CONFIG_DIR": str(account / ".claude")})
    linked = sandbox.folder("linked")
    (linked / ".claude").symlink_to(sandbox.folder(".claude"))
    assert "global" in refused(linked)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"copier.yml": "_tasks: ['touch ~/ran']\n_exclude: [copier.yml, laws.yml]"}, "wants to run code"),
        ({"README.md": "outside"}, "may not own"),
        ({".claude/worktrees/a": "x"}, "may not own"),
        ({".claude/{{ '..' }}/{{ '..' }}/ran": "x"}, "cannot be rendered"),
        ({".claude/a.md.jinja": "{{ cycler.__init__.__globals__.os.system('touch ~/ran') }}"}, "cannot be rendered"),
        ({"laws.yml": "- {name: x}"}, "needs a name, a rule and a default"),
        ({".claude/settings.local.json": {"statusLine": {"command": "unity-hook future"}}}, "lacks: future"),
    ],
)
def test_a_template_that_oversteps_is_refused(repository, upstream, sandbox, files, cause):
    sandbox.folder(".config/copier").write("settings.yml", "trust: ['/']\n")
    for name, content in files.items():
        upstream.write(f"template/{name}", content)
    upstream.commit()
    assert cause in refused(repository)
    assert [path for path in sandbox.root.rglob("ran") if not path.is_relative_to(upstream)] == []


def test_a_link_in_a_template_is_refused(repository, upstream, sandbox):
    (upstream / "template/.claude/secret").symlink_to(sandbox.home / ".gitconfig")
    upstream.commit()
    assert "is a link" in refused(repository)
