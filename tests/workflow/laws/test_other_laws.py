import pkgutil

import pytest

from tests.support.workflow import edit, prompt, set_laws, shell, slash, write
from unity_workflow.laws import CHECKS, checks

CASE = ["case-insensitive"]


@pytest.mark.parametrize(
    ("name", "refused"), [("readme.md", CASE), ("Src/deep/a.py", CASE), ("src/É.py", CASE), ("src/deep/A.py", [])]
)
def test_a_new_file_may_not_differ_only_in_case(project, name, refused):
    project.write("src/é.py", "")
    assert write(project, name, "").refused == refused


@pytest.mark.parametrize(
    ("command", "refused"),
    [
        ("git mv README.md Readme.md", CASE),
        ("mv src Src", CASE),
        ("git mv src Src", CASE),
        ("git mv README.md src/A.py", CASE),
        ("mkdir lib && mv lib SRC", CASE),
        ("mkdir -p SRC/deep", CASE),
        ("touch src/A.py", CASE),
        ("cp src/a.py readme.MD", CASE),
        ("echo x > readme.md", CASE),
        ("cp -r src Src", CASE),
        ("mkdir lib Lib", CASE),
        ("touch b.py && echo x > B.py", CASE),
        ("touch b.py && mv b.py step && mv step B.py", []),
        ("cp -r src lib && cp README.md lib", []),
        ("git mv README.md step && git mv step Readme.md", []),
        ("mv src step && mv step Src", []),
        ("rm README.md && touch readme.md", []),
        ("mkdir -p src/deep && mv README.md src/readme.md", []),
    ],
)
def test_case_in_the_shell(project, command, refused):
    project.write("src/a.py", "")
    project.commit()
    assert shell(project, command).refused == refused


@pytest.mark.parametrize(
    ("name", "text", "reminded"),
    [
        ("a.py", "retry()  # Task #12", ["task-numbers"]),
        ("a.py", "# Task 3.1: retry", ["task-numbers"]),
        ("docs/use.md", "Task 1: install it", []),
        ("a.ts", "// See task t3fa9c1", ["task-numbers"]),
        ("a.go", "/* As requested by the user */", ["task-numbers"]),
        ("docs/use.md", "Added per user request.", ["task-numbers"]),
        ("a.py", "# Generated with Claude Code", ["no-attribution"]),
        ("a.py", 'print("Task #12 failed")', []),
        ("a.py", "# One token per user request is spent when the user requested a reset. TODO: task 2 waits", []),
        ("docs/TODO.md", "- [ ] Task #12, as requested by the user", []),
    ],
)
def test_words_added_to_a_file(project, name, text, reminded):
    said = write(project, name, text)
    assert (said.refused, said.reminded) == ([], reminded)


def test_case_in_powershell(project):
    for command in ("Rename-Item README.md Readme.md", "Set-Content readme.md x"):
        assert shell(project, command, "PowerShell").refused == CASE


def test_two_folders_that_differ_in_case_can_be_merged(project):
    project.write("src/a.py", "")
    project.write("Src/b.py", "")
    assert shell(project, "mv Src/b.py src/").refused == []


def test_words_that_were_already_there_are_let_be(project):
    set_laws(project, task_numbers="enforce", read_before_edit="off")
    project.write("a.py", "# Task #12\r\n")
    assert write(project, "a.py", "# Task #12\nuser = 1\n").refused == []
    assert write(project, "a.py", "# Task #12\n# Task #13\n").refused == ["task-numbers"]


def test_no_tests_is_off_until_chosen_and_gives_way_under_yolo(project):
    assert write(project, "tests/test_a.py", "").refused == []
    set_laws(project, no_tests="enforce")
    for name in ("tests/helper.py", "src/a.spec.ts", "a_test.go", "src/LoginTest.java"):
        assert write(project, name, "").refused == ["no-tests"]
    for name in ("src/latest.py", "contest/a.py", "docs/test_plan.md"):
        assert write(project, name, "").refused == []
    assert shell(project, "echo x > test_a.py").refused == ["no-tests"]
    slash(project, "yolo")
    said = write(project, "tests/test_a.py", "")
    assert (said.refused, said.reminded) == ([], ["no-tests"])


@pytest.mark.parametrize(
    ("arguments", "reminded"),
    [
        ("'Improve upload reliability'", True),
        ("'Add a retry to the upload'", False),
        ("'Reliability' --note 'make it wait 3 s'", False),
        ("'Reliability: \"add a retry\"'", False),
        ("'Write the loop' --parent t123456", False),
        ("- <<'EOF'\nadd a retry\nto the upload\nEOF", False),
    ],
)
def test_verbatim(project, arguments, reminded):
    prompt(project, "Please add a retry to the upload, and make it wait 3 s.")
    assert shell(project, f"unity tasks add {arguments}").reminded == ["verbatim"] * reminded


@pytest.mark.parametrize(
    ("arguments", "decision"),
    [
        ("config set laws.Read_Before_Edit remind", "ask"),
        ("config unset laws.ip-boundary", ""),
        ("config add ip_boundary.trusted_hosts example.com", "ask"),
        ("config set yolo.max_continuations 500", "ask"),
        ("setup --name A --law verbatim=off", "ask"),
        ("setup --no-git-flow --law no-tests=enforce --law verbatim=remind", ""),
        ("config set laws.git-flow enforce", ""),
        ("config get laws.ip-boundary", ""),
        ("config", ""),
    ],
)
def test_only_the_user_loosens_a_law(project, arguments, decision):
    assert shell(project, f"unity {arguments}").decision == decision


def test_only_the_user_edits_the_settings(project):
    assert write(project, ".claude/project-config.json", "{}").decision == "ask"
    assert write(project, "project-config.json", "{}").decision == ""
    assert write(project, ".claude/agents/settings.json", '{"disableAllHooks": true}').decision == ""
    set_laws(project, read_before_edit="off")
    assert write(project, ".claude/settings.json", '{"disableAllHooks": true}').decision == "ask"
    assert write(project, ".claude/settings.local.json", "{}").decision == "ask"
    assert write(project, ".claude/settings.json", '{"model": "opus"}').decision == ""


@pytest.mark.parametrize(
    ("text", "reminded"),
    [
        ("Deploy with [secret] and the word ***", False),
        ("Deploy with and the word tulip", False),
        ("Ship it", True),
        ("[secret]", True),
    ],
)
def test_verbatim_takes_masked_words_and_never_asks_for_a_secret(project, text, reminded):
    prompt(project, f"Deploy with ghp_{'a1' * 18} and the word tulip.")
    said = shell(project, f"unity tasks add '{text}'")
    assert ("Write [secret] in place of any key" in said.context) == reminded


def test_the_shell_and_the_file_tools_reach_a_law_alike(project):
    assert shell(project, "cat > a.py <<'EOF'\nretry()  # Task #12\nEOF").reminded == ["task-numbers"]


def test_the_table_the_modules_and_the_template_agree(project):
    modules = {module.name.replace("_", "-") for module in pkgutil.iter_modules(checks.__path__)}
    assert modules == set(CHECKS) <= {law["name"] for law in project.read_json(".claude/unity/laws.json")["laws"]}


@pytest.mark.parametrize(
    "name", [".claude/project-config.local.json", ".claude/unity/record.json", ".claude/.unity-state/last-good/x"]
)
def test_every_file_that_binds_the_model_needs_consent(project, name):
    set_laws(project, read_before_edit="off")
    assert write(project, name, "{}").decision == "ask"


def test_the_clients_settings_may_change_but_not_unitys_hooks_in_them(project):
    set_laws(project, read_before_edit="off")
    name = ".claude/settings.local.json"
    assert edit(project, name, "{\n", '{\n  "model": "opus",\n').decision == ""
    for old, new in (('"before-edit"', '"other"'), ("Bash|", "Nothing|"), ("{\n", "{ // Mine\n")):
        assert edit(project, name, old, new).decision == "ask"
    assert write(project, "../../.claude/settings.json", '{"disableAllHooks": true}').decision == "ask"
