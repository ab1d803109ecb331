import pytest
from click.testing import CliRunner

from unity_cli.commands.dispatch import dispatch
from unity_dispatch.request import MAX_SPEC_BYTES


def refusal(*args, stdin=None):
    result = CliRunner().invoke(dispatch, args, input=stdin)
    assert result.exit_code == 2, result.output
    return result.output


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-n", "Fix Login"], "fix-login"),
        (["-n", "../escape"], "not kebab-case"),
        (["-n", "line\n"], "not kebab-case"),
        (["-n", ""], "not kebab-case"),
        (["-n", "x" * 65], "up to 64"),
        (["--group", "a.b"], "not kebab-case"),
        (["--ralph", "3", "--teams"], "--ralph and --teams"),
        (["--ralph", "0"], "--ralph"),
        (["--ralph", "3", "--interactive"], "--interactive and --ralph"),
        (["--slurm", "--interactive"], "--interactive and --slurm"),
        (["--budget-usd", "nan"], "above 0"),
        (["--budget-usd", "0"], "above 0"),
        (["--resume", "my-session"], "UUID"),
        (["--new", "--resume", "28003329-ac8c-4711-887f-d91a7c58725f"], "--resume and --new"),
        (["--sbatch=--time=5"], "needs --slurm"),
        (["--spec-file", "-"], "either -p or --spec-file"),
        (["stray words"], "not a flag of `claude`"),
        (["--clean", "old"], "two commands"),
    ],
)
def test_a_request_that_makes_no_sense_is_a_wrong_call(flags, message):
    assert message in refusal("-p", "Task.", *flags)


@pytest.mark.parametrize(
    "flag",
    [
        *("-p", "-rabc", "-c", "--resume=x", "--session-id", "--output-format=text", "--bg", "--"),
        *("--settings", "--bare", "--setting-sources=user", "--restricted"),
    ],
)
def test_flags_that_unity_owns_are_not_passed_on(flag):
    assert "cannot be passed to `claude`" in refusal("-p", "Task.", "--", "--effort", "low", flag)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        pytest.param(b"x" * (MAX_SPEC_BYTES + 1), "limit of 2 MB", id="too large"),
        pytest.param("Task".encode("utf-16"), "not UTF-8", id="UTF-16"),
        pytest.param(b"\xef\xbb\xbf\r\n \r\n", "is empty", id="blank"),
    ],
)
def test_a_task_that_cannot_be_sent_as_it_is_is_refused(content, message):
    assert message in refusal("--spec-file", "-", stdin=content)


@pytest.mark.parametrize("given", ["soon", "-1", "5x", "", "1" * 5000 + "x"], ids=lambda given: given[:5])
def test_a_timeout_must_be_a_duration(given):
    assert "not a duration" in refusal("wait", "--timeout", given)
