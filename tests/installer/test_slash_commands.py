import pytest

from unity_installer.tool.slash_commands import split_arguments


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
