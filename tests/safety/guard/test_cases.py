"""Verdicts on whole sets of commands, and the properties that hold across them. No command here is run."""

import random
import shlex

import pytest

from tests.support.guard import CASES, load_cases


@pytest.mark.parametrize("name", sorted(path.name for path in CASES.iterdir()))
def test_every_case_gets_its_verdict_and_nothing_on_the_disk_changes(setting, name):
    def files():
        return {path: path.lstat().st_mtime_ns for path in setting.sandbox.root.rglob("*")}

    (setting.project / "README.md").touch()  # Git would like to note the new time in its index.
    before = files()
    assert setting.misjudged(load_cases(name)) == []
    assert files() == before


def double_quoted(text):
    return '"' + "".join(f"\\{char}" if char in '\\"$`' else char for char in text) + '"'


WRAPPINGS = [
    lambda command: f"bash -c {shlex.quote(command)}",
    lambda command: f"sh -ec {double_quoted(command)}",
    lambda command: f"eval {shlex.quote(command)}",
    lambda command: f"timeout 5 env A=1 nohup bash -c {shlex.quote(command)}",
    lambda command: f"printf '%s\\n' {shlex.quote(command)} | bash",
    lambda command: f"bash <<'END{len(command)}'\n{command}\nEND{len(command)}",
    lambda command: f"echo {shlex.quote(command)} > /tmp/s{len(command)}.sh && sh /tmp/s{len(command)}.sh",
    lambda command: f'script={shlex.quote(command)}; eval "$script"',
    lambda command: f"trap {shlex.quote(command)} EXIT",
    lambda command: f"(\n{command}\n) 2>&1 | tail -1",
    lambda command: f"{{\n{command}\n}} &",
    lambda command: f'echo "$(\n{command}\n)"',
    lambda command: f"f{len(command)}() {{\n{command}\n}}; f{len(command)}",
    lambda command: f"if make; then\n{command}\nfi",
    lambda command: f"for round in 1 2; do (\n{command}\n); done",
    lambda command: f"case $(uname) in *)\n{command}\n;; esac",
    lambda command: f"# it's a comment\nls -la; {command}",
    lambda command: f"make || {{\n{command}\n}}",
    lambda command: f"cat <<'NOTE' > /dev/null\n' \" (\nNOTE\n{command}",
]
MENTIONS = [
    lambda command: f"echo {shlex.quote(command)}",
    lambda command: f"git commit -m {double_quoted(command)}",
    lambda command: f"cat > notes.md <<'END'\n{command}\nEND",
    lambda command: f"grep -rnF -- {shlex.quote(command)} .",
    lambda command: "".join(f"# {line}\n" for line in command.splitlines()),
]


def reference(expect):
    cases = [case for case in load_cases("reference.jsonl") if case.tool == "Bash"]
    return [case for case in cases if (case.expect == "allow") == (expect == "allow")]


@pytest.mark.parametrize("expect", ["stop", "allow"])
def test_wrapping_quoting_and_prefixing_keep_the_verdict(setting, expect):
    def verdict(command, cwd):
        return [
            (finding.verdict, finding.rule in ("unreadable", "syntax"))
            for finding in setting.findings(command, cwd=cwd)[:1]
        ]

    chance = random.Random(4)
    for case in reference(expect):
        bare = verdict(case.command, case.cwd)
        for _ in range(6):
            command = case.command
            for wrap in chance.choices(WRAPPINGS, k=chance.randint(1, 4)):
                command = wrap(command)
            assert verdict(command, case.cwd) == bare, command


def test_windows_line_ends_and_a_byte_order_mark_change_no_verdict(setting):
    for case in reference("stop") + reference("allow"):
        saved = "\ufeff" + f"{case.command}\n".replace("\n", "\r\n")
        assert setting.rule(saved, cwd=case.cwd) == setting.rule(case.command, cwd=case.cwd), case.command


def test_a_lone_carriage_return_ends_a_line_in_powershell(setting):
    assert setting.rule("Get-Date\rRemove-Item .git -Recurse", tool="PowerShell") == "git-dir"


def test_a_cd_that_a_carriage_return_would_break_is_followed_as_failing(setting):
    assert setting.rule("cd build\r\nrm -rf *") == "project-root"


def test_a_stopped_command_that_is_only_mentioned_is_let_through(setting):
    for case in reference("stop"):
        for mention in MENTIONS:
            assert setting.rule(mention(case.command)) == "allow", mention(case.command)
