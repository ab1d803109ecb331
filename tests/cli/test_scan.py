import pytest

FILES = ("pyproject.toml", "src/main.py", "src/deep/é b.py", "tests/test_a.py", ".github/workflows/ci.yml")
HIDDEN = ("build/out.js", "src/x.log", "src/deep/local.py", "node_modules/a/index.js", ".claude/user.json")


@pytest.mark.parametrize("in_git", [True, False])
def test_the_map_leaves_out_what_is_ignored(sandbox, in_git):
    folder = sandbox.folder("app")
    if in_git:
        folder.git("init", "-q")
    for name in (*FILES, *HIDDEN):
        folder.write(name, "")
    folder.write(".gitignore", "\ufeffbuild/\r\n*.log\r\n")
    folder.write("src/deep/.gitignore", "local.py\n")

    found = folder.unity_json("scan")
    assert (found["files"], found["types"][".py"]) == (7, 3)
    assert found["landmarks"] == {
        "manifests": ["pyproject.toml"],
        "entry_points": ["src/main.py"],
        "delivery": [".github/workflows/ci.yml"],
        "tests": ["tests/"],
    }
    sizes = {each["path"]: each["files"] for each in found["folders"]}
    assert sizes == {".github": 1, ".github/workflows": 1, "src": 3, "src/deep": 2, "tests": 1}
    assert (folder / ".git").exists() == in_git


def test_the_map_stays_small_and_shows_every_top_folder(repository):
    for number in range(400):
        repository.write(f"packages/p{number}/src/main.go", "")
    repository.write("tiny/line\nbreak/a.c", "")
    text = repository.unity("scan").stdout
    assert len(text) < 4000
    assert "packages/ 400 (400 .go)" in text
    assert "tiny/ 1" in text
    assert "and 385 more" in text
    assert repository.unity_json("scan", "packages/p7")["files"] == 1


def test_deleted_files_are_left_out_and_inner_repositories_are_entered(repository, sandbox):
    library = sandbox.repository("work/library")
    repository.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", library, "vendor")
    sandbox.repository("work/app/inner")
    (repository / "README.md").unlink()
    assert repository.unity_json("scan")["landmarks"]["docs"] == ["inner/README.md", "vendor/README.md"]


def test_an_empty_folder(sandbox):
    assert sandbox.folder("empty").unity("scan").stdout.endswith(": 0 files\n")


def test_a_session_cannot_scan_outside_its_project(repository):
    refused = repository.unity("scan", "..", env={"CLAUDE_CODE_SESSION_ID": "one"}, expect=1)
    assert "outside" in refused.stderr
    assert repository.unity_json("scan", "..")["files"] == 1
