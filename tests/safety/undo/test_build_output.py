"""Which ignored files can be made again, and which only look so."""

import os

import pytest

from tests.safety.undo.scene import picture
from unity_safety.undo.checkpoints import build_output

THE_USERS = [
    "target/customers.csv",
    "obj/teapot.obj",
    "coverage/policy.pdf",
    "pods/web.yaml",
    "venv/try.py",
    "bin/deploy",
    "build/notes.md",
    "dist/Thesis.DOCX",
    "cache/analysis.ipynb",
]
OUTPUT = [
    ("target/app.jar", "pom.xml"),
    ("obj/App.dll.cache", "obj/project.assets.json"),
    ("coverage/report.json", "package.json"),
    ("Pods/Kit/Kit.h", "Podfile"),
    ("linux-release/app", "linux-release/CMakeCache.txt"),
    ("_w32/app.exe", "_w32/meson-private/coredata.dat"),
    ("elsewhere/debug/app", "elsewhere/.rustc_info.json"),
]


def remove_ignored(scene, names, is_hidden):
    tops = [name.partition("/")[0] for name in names]
    scene.folder.write(".git/info/exclude", "\n".join(tops))
    command = f"rm -r {' '.join(tops)}"
    assert scene.run(scene.hidden(command) if is_hidden else command).decision == ""


@pytest.mark.parametrize("is_hidden", [False, True])
def test_the_users_files_under_such_names_come_back(scene, is_hidden):
    for name in THE_USERS:
        scene.folder.write(name, f"the only {name}\n")
    remove_ignored(scene, THE_USERS, is_hidden)
    scene.undo()
    assert [name for name in THE_USERS if name not in picture(scene.folder, without=())] == []


def test_a_document_among_build_output_is_saved_without_a_word(scene):
    scene.folder.write("build/README.md", "copied by the build\n")
    scene.run("rm -r build")
    assert scene.heard == []
    assert b"copied by the build\n" in scene.stored()


SECRETS = ["release.keystore", "sign.P12", "AuthKey.p8", "id_rsa", "tls.pem", "upload.jks", "prod.tfstate", ".env"]


@pytest.mark.parametrize("is_hidden", [False, True])
def test_secrets_among_build_output_come_back(scene, is_hidden):
    for name in SECRETS:
        scene.folder.write(f"build/{name}", f"the only {name}\n")
    remove_ignored(scene, ["build"], is_hidden)
    scene.undo()
    assert picture(scene.folder / "build").keys() >= set(SECRETS)


@pytest.mark.parametrize("is_hidden", [False, True])
def test_output_comes_back_if_the_command_names_it_and_is_named_if_not(scene, is_hidden):
    for name, sign in OUTPUT:
        scene.folder.write(name, "built\n")
        scene.folder.write(sign, "{}")
    remove_ignored(scene, [name for name, _ in OUTPUT], is_hidden)
    assert scene.heard == []
    missing = [step.name for step in scene.undo().missing]
    for name, _ in OUTPUT:
        assert (name in missing, (scene.folder / name).exists()) == (is_hidden, not is_hidden)


@pytest.mark.parametrize("is_hidden", [False, True])
def test_of_output_past_the_limit_the_secrets_and_the_models_files_come_back(scene, monkeypatch, is_hidden):
    monkeypatch.setattr(build_output, "MAX_BYTES", 20_000)
    kept = [*(f"build/android/signing/{name}" for name in SECRETS), "build/deep/app.sqlite"]
    for name in (*kept, "build/lib/site-packages/certifi/cacert.pem", "build/web/node_modules/a/test.key"):
        scene.folder.write(name, f"the only {name}\n")
    scene.prompt()
    scene.edit("build/report.html", "by the model\n")
    assert scene.run(scene.hidden("rm -rf build") if is_hidden else "rm -rf build").decision == ""
    assert "Not brought back: build/" in scene.folder.unity("undo", "--yes", expect=1).stdout
    restored = [path for path in (scene.folder / "build").rglob("*") if path.is_file()]
    assert sorted(restored) == sorted(scene.folder / name for name in [*kept, "build/report.html"])


def test_output_is_never_asked_about_and_a_large_folder_does_not_hold_back_a_small_one(scene):
    scene.folder.write(".git/info/exclude", "cache/\n")
    scene.folder.write("cache/answers.jsonl", "paid for\n")
    os.truncate(scene.folder.write("build/image.bin", ""), 2 << 30)
    assert scene.run("rm -rf build cache").decision == ""
    assert [step.name for step in scene.undo().missing] == ["build/"]
    assert scene.folder.read("cache/answers.jsonl") == "paid for\n"


@pytest.mark.parametrize(
    ("files", "is_cache"),
    [
        ({"CACHEDIR.TAG": "Signature: 8a477f597d28d172789f06886806bc55\n"}, True),
        ({"CACHEDIR.TAG": "Notes on cache tags\n"}, False),
        ({"pyvenv.cfg": "home = /usr/bin\n"}, True),
        ({"pyvenv.cfg": "home = /usr/bin\n", "app.py": "work\n"}, False),
    ],
)
def test_a_cache_of_any_name_is_proven_by_its_mark(scene, files, is_cache):
    for name, text in (files | {"lib/module.py": "inside\n"}).items():
        scene.folder.write(f"py311/{name}", text)
    scene.prompt()
    assert (b"inside\n" not in scene.stored()) == is_cache


def test_a_build_that_rewrites_its_output_is_no_loss_but_is_on_record(scene):
    scene.run("rm notes.txt")
    scene.run(scene.hidden("echo rebuilt > build/out.js"))
    assert [loss.files for loss in scene.losses()] == [["notes.txt"]]
    assert [step.note for step in scene.undo(None, "build/out.js").missing] == ["it looked like build output"]
