import pytest

from unity_core import file_kinds

PRIVATE_KEY = "-----BEGIN EC PRIVATE KEY-----\nMHcCAQEE\n-----END EC PRIVATE KEY-----\n"
CERTIFICATE = "-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n"


@pytest.mark.parametrize(
    ("name", "text", "is_secret"),
    [
        ("config/master.key", "0a1b", True),
        ("android/Release.KEYSTORE", "", True),
        ("AuthKey_A1.p8", "", True),
        ("deploy/id_ed25519", "", True),
        ("terraform.tfstate.1700000000.backup", "{}", True),
        (".env.production", "", True),
        ("ci/.netrc", "", True),
        ("tls/server.pem", PRIVATE_KEY, True),
        ("id_rsa_work", PRIVATE_KEY, True),
        ("firebase-adminsdk.json", PRIVATE_KEY, True),
        (".npmrc", "//host/:_authToken=abc\n", True),
        (".npmrc", "//host/:_authToken=${TOKEN}\n", False),
        ("tls/server.pem", CERTIFICATE, False),
        ("id_rsa.pub", "ssh-rsa AAAA", False),
        ("ssh_host_keys.py", "import os\n", False),
        ("keybindings.json", "[]", False),
        (".env.example", "KEY=\n", False),
        ("docs/.env.md", "", False),
        ("monkey", "", False),
    ],
)
def test_which_files_are_for_secrets(sandbox, name, text, is_secret):
    assert file_kinds.is_secret(str(sandbox.folder("app").write(name, text))) == is_secret


@pytest.mark.parametrize("name", ["dev.sqlite3", "dev.sqlite3-wal", "APP.DB", "app.db-journal", "dump.rdb"])
def test_a_database_and_the_files_beside_it_are_one_kind(name):
    assert file_kinds.of_file(name) == file_kinds.DATABASE


@pytest.mark.parametrize(
    ("inside", "kind"),
    [
        ("__pycache__/a.pyc", file_kinds.CACHE),
        ("node_modules/a.js", file_kinds.PACKAGES),
        ("venv/pyvenv.cfg", file_kinds.PACKAGES),
        ("my-env/pyvenv.cfg", file_kinds.TOOL_FOLDER),
        (".gradle/gradle.properties", file_kinds.TOOL_FOLDER),
        ("venv/notes.txt", ""),
        ("app/pyvenv.cfg", ""),
        ("build/out.js", ""),
    ],
)
def test_only_a_tools_own_name_or_mark_proves_a_folder(sandbox, inside, kind):
    assert file_kinds.of_folder(str(sandbox.folder("app").write(inside, "").parent)) == kind
