import pytest

from tests.support.sandbox import BIN, require
from unity_installer.tool.slash_commands import publish, split_arguments


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("\n", []),
        ("feature/x ./app\n", ["feature/x", "./app"]),
        ('main "../my app" --shared', ["main", "../my app", "--shared"]),
        ("./my  app --dry-run", ["./my  app", "--dry-run"]),
        ('./a "b" c', ['./a "b" c']),
        ("./my\\ app", ["./my app"]),
        ("./it's; $(x) \\! y", ["./it's; $(x) ! y"]),
        ("C:\\Users\\me\\my app", ["C:\\Users\\me\\my app"]),
        ("--source ../fork main", ["--source", "../fork", "main"]),
        ("--source='/a b' .", ["--source=/a b", "."]),
    ],
)
def test_arguments_stay_text(typed, words):
    assert split_arguments(typed) == words


@pytest.mark.parametrize("folder", ["Zoë", "Zoë's bin"])
def test_the_powershell_form_runs_in_the_client(folder, sandbox, repository, client, api, monkeypatch):
    monkeypatch.setenv("HOME", str(sandbox.home))
    program = sandbox.folder(folder) / "unity"
    program.symlink_to(BIN / "unity")
    publish(program, {}, powershell=True)
    sandbox.env["PATH"] += f":{program.parent}:" + require("pwsh").removesuffix("/pwsh")
    awkward = 'it\'s "é" b; ni x $(ni y) `n'
    env = {"CLAUDE_CODE_USE_POWERSHELL_TOOL": "1", "POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    result = client.ask(repository, f"/unity-install ./{awkward}", env=env)
    assert (repository / awkward / ".claude/unity/record.json").exists(), result
    assert "Installed Unity" in api.requests[-1].text
    assert not any((repository / name).exists() for name in "xy")
