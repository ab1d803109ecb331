"""Which ignored files can be made again, and which only look so."""

import pytest

from tests.safety.undo.scene import picture
from unity_safety.undo.checkpoints.store import Store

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


@pytest.mark.parametrize("is_hidden", [False, True])
def test_what_a_tool_has_marked_is_not_saved(scene, is_hidden):
    for name, sign in OUTPUT:
        scene.folder.write(name, "compiled\n")
        scene.folder.write(sign, "{}")
    remove_ignored(scene, [name for name, _ in OUTPUT], is_hidden)
    assert b"compiled\n" not in scene.stored()
    assert scene.heard == []


def test_a_document_among_build_output_is_saved_without_a_word(scene):
    scene.folder.write("build/README.md", "copied by the build\n")
    scene.run("rm -r build")
    assert scene.heard == []
    assert b"copied by the build\n" in scene.stored()


def test_writing_over_known_build_output_takes_no_lock(scene, monkeypatch):
    scene.folder.write("build/.env", "KEY=kept\n")
    scene.prompt()
    with monkeypatch.context() as patched:
        patched.setattr(Store, "lock", lambda *_: pytest.fail("the lock was taken"))
        assert scene.before("date > build/out.js").decision == ""
    scene.run("date > build/.env")
    scene.undo()
    assert scene.folder.read("build/.env") == "KEY=kept\n"


SECRETS = ["release.keystore", "sign.P12", "AuthKey.p8", "id_rsa", "tls.pem", "upload.jks", "prod.tfstate", ".env"]


@pytest.mark.parametrize("is_hidden", [False, True])
def test_secrets_among_build_output_come_back(scene, is_hidden):
    for name in SECRETS:
        scene.folder.write(f"build/{name}", f"the only {name}\n")
    remove_ignored(scene, ["build"], is_hidden)
    scene.undo()
    assert sorted(picture(scene.folder / "build")) == sorted(SECRETS)


def test_a_command_that_names_build_output_saves_its_secrets_at_any_depth(scene):
    secrets = [f"build/android/signing/{name}" for name in SECRETS]
    for name in (*secrets, "build/lib/site-packages/certifi/cacert.pem", "build/web/node_modules/a/test.key"):
        scene.folder.write(name, f"the only {name}\n")
    scene.run("rm -rf build")
    scene.undo()
    restored = [path for path in (scene.folder / "build").rglob("*") if path.is_file()]
    assert sorted(restored) == sorted(scene.folder / name for name in secrets)
