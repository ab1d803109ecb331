"""What kind of thing a file or a folder is. Each caller chooses what to do with each kind."""

import os
import re

from unity_core import files
from unity_core.project import STATE_FOLDER

PUBLIC = "public"  # The example or the public half of a secret.
ENV = "env"
KEY = "key"
KEY_STORE = "key store"
LOGIN = "login"  # A tool's saved credentials.
CLOUD_STATE = "cloud state"  # Terraform's record, with every password that it has set.
KEY_OR_CERTIFICATE = "key or certificate"  # Only its text tells which.
SOMETIMES_SECRET = "sometimes secret"  # Most files of such a name hold none.
DATABASE = "database"
DOCUMENT = "document"
CACHE = "cache"  # A tool makes it again by itself. A file or a folder.
LITTER = "litter"
LEFTOVER = "leftover"  # Left by an editor or a shell, but it may hold the only copy of something.
LOG = "log"
COMPILED = "compiled"
PACKAGES = "packages"  # A folder that an install or a build fills again.
TOOL_FOLDER = "tool folder"  # As CACHE inside a project. Elsewhere it may hold settings, as ~/.gradle does.

SECRETS = (ENV, KEY, KEY_STORE, LOGIN, CLOUD_STATE)


class Names:
    """File names in lower case: whole, or by how they start or end."""

    def __init__(self, *, whole: str = "", start: str = "", end: str = "") -> None:
        self.whole = whole.split()
        self.start = tuple(start.split())
        self.end = tuple(end.split())

    def fit(self, name: str) -> bool:
        return name.endswith(self.end) or name.startswith(self.start) or name in self.whole


_SSH_KEYS = "id_rsa id_dsa id_ecdsa id_ed25519 id_ecdsa_sk id_ed25519_sk"
# The first row that fits decides.
FILES = {
    PUBLIC: Names(end=".example .sample .template .dist .pub"),
    DOCUMENT: Names(end=".md .org .doc .docx .odt .xlsx .ods .pptx .ipynb .psd .blend"),
    CACHE: Names(whole=".ds_store .eslintcache"),
    LITTER: Names(whole="thumbs.db", end=f".pyc .pyo .coverage .swp .swo {files.TEMP_SUFFIX}"),
    ENV: Names(whole=".dev.vars", start=".env", end=".env"),
    KEY: Names(whole=_SSH_KEYS, end=".key .p8 .pk8 .ppk"),
    LOGIN: Names(whole="kubeconfig kubeconfig.yaml kubeconfig.yml", end=".kubeconfig"),
    KEY_STORE: Names(end=".p12 .pfx .pkcs12 .jks .jceks .bks .keystore .keytab .keychain .keychain-db .kdbx"),
    CLOUD_STATE: Names(start="terraform.tfstate.", end=".tfstate .tfstate.backup"),
    KEY_OR_CERTIFICATE: Names(start=f"{_SSH_KEYS} ssh_host_", end=".pem"),
    SOMETIMES_SECRET: Names(whole=".npmrc", end=".asc .tfvars"),
    DATABASE: Names(end=".db .db3 .sqlite .sqlite3 .duckdb .duckdb.wal .rdb .aof"),
    LEFTOVER: Names(whole="nohup.out", end="~"),
    LOG: Names(end=".log .tmp"),
    COMPILED: Names(end=".o .a .so .dylib .dll .class .tsbuildinfo .pid"),
}
# A path that holds one of these, in lower case, is a LOGIN.
LOGINS = (
    "/.aws/credentials", "/.aws/sso/cache/", "/.aws/cli/cache/", "/gcloud/credentials.db", "/gcloud/access_tokens.db",
    "/gcloud/application_default_credentials.json", "/gcloud/legacy_credentials/", "/.azure/accesstokens.json",
    "/.azure/msal_token_cache", "/.azure/service_principal_entries", "/.kube/config", "/.docker/config.json",
    "/.config/gh/hosts.yml", "/.git-credentials", "/.netrc", "/.pgpass", "/.pypirc", "/.vault-token", "/.s3cfg",
    "/.terraform.d/credentials.tfrc.json", "/.config/rclone/rclone.conf", "/.config/doctl/config.yaml",
    "/.cargo/credentials", "/.gem/credentials", "/.claude/.credentials.json", "/.gnupg/private-keys-v1.d/",
    "/.gnupg/secring.gpg", "/sops/age/keys.txt", "/etc/shadow", "/etc/gshadow",
)  # fmt: skip
# A JSON file with one of these in its name may be a service account's key.
ACCOUNT_WORDS = ("service", "credential", "key", "adminsdk")
# Settings files with one of these as a part of their name, as in secrets.prod.yaml, are where people put secrets.
SECRET_WORDS = {"secret", "secrets", "credentials", "passwords"}
SETTINGS = Names(end=".yml .yaml .json .toml .ini .cfg .conf .properties .xml .txt .tfvars .csv")
OTHER_SECRETS = Names(whole=".secret .secrets .htpasswd .my.cnf pgpass.conf _netrc", start=".dev.vars.")
DUMPS = Names(end=".dump .dmp .pgdump .bson .mdb .accdb .mdf .sql.gz .sql.bz2 .sql.xz .sql.zst .sql.zip .dump.gz")
# What the programs that dump a database write near the top.
DUMP_MARKS = ("database dump", "mysql dump", "mariadb dump", "sql dump", "begin transaction;\ncreate table")
# What SQLite adds to a database's name for the files beside it.
SQLITE_SUFFIXES = ("-wal", "-shm", "-journal")
START_OF_FILE = 8_192
# What people type: code, markup and settings.
SOURCE = Names(
    end=".py .pyi .js .jsx .mjs .cjs .ts .tsx .vue .svelte .astro .rb .php .go .rs .java .kt .kts .scala .swift .c .h"
    " .cc .cpp .hpp .cs .fs .m .mm .dart .ex .exs .erl .hs .ml .clj .lua .pl .r .jl .zig .sh .bash .zsh .ps1 .bat .sql"
    " .html .css .scss .txt .tex .rst .adoc .toml .yml .yaml .ini .cfg .conf .tf .nix .proto .graphql"
    " .prisma .gradle .cmake"
)

# Names that only a tool gives to a folder.
_FOLDER_NAMES = {
    CACHE: "__pycache__ .pytest_cache .mypy_cache .ruff_cache .next .nuxt .svelte-kit .turbo .parcel-cache",
    PACKAGES: "node_modules .tox .nox",
    TOOL_FOLDER: "bower_components .hypothesis .eggs .gradle .angular .vite .docusaurus .dart_tool .stack-work"
    f" .zig-cache .sass-cache .nyc_output .pnpm-store .pixi dist-newstyle DerivedData CMakeFiles {STATE_FOLDER}",
}
FOLDERS = {name: kind for kind, names in _FOLDER_NAMES.items() for name in names.split()}
# A folder of this name is PACKAGES if it holds that file.
PACKAGES_IF_MARKED = {".venv": "pyvenv.cfg", "venv": "pyvenv.cfg", "target": "CACHEDIR.TAG"}
# These mark a TOOL_FOLDER, but only with a fitting name: `python -m venv .` leaves one beside real work.
TOOL_MARKS = ("CACHEDIR.TAG", "pyvenv.cfg", "conda-meta")
# The first line of a CACHEDIR.TAG, by https://bford.info/cachedir/.
CACHE_SIGNATURE = "Signature: 8a477f597d28d172789f06886806bc55"
IN_A_VENV = {"pyvenv.cfg", ".gitignore", ".lock", "bin", "scripts", "include", "lib", "lib64", "share", "etc", "man"}
# Where a project keeps other people's code.
THIRD_PARTY = {"vendor", "vendored", "_vendor", "third_party", "third-party", "site-packages", "pods"}

OUTPUT_FOLDERS = {
    "build", "_build", ".build", "dist", ".output", "htmlcov", "cache", ".cache", ".venv", "_site", "site-packages",
    "storybook-static", "zig-out", "test-results", "playwright-report", ".terraform", ".serverless", ".expo", ".astro",
    ".nx", ".direnv",
}  # fmt: skip
OUTPUT_STARTS = ("cmake-build-", "bazel-")
OUTPUT_ENDS = (".egg-info", "_cache", "-cache")
# People also keep their own files under these names. They count only with such a path, as seen from inside them.
OUTPUT_SIGNS = {
    "bin": "../obj/project.assets.json Debug Release ../go.mod ../pom.xml ../build.gradle ../CMakeLists.txt",
    "obj": "project.assets.json Debug Release ../Makefile ../CMakeLists.txt",
    "out": "../package.json ../build.gradle ../build.gradle.kts ../CMakeLists.txt ../foundry.toml ../BUILD.gn",
    "target": "../Cargo.toml ../pom.xml ../build.sbt ../project.clj ../dbt_project.yml debug release classes",
    "coverage": "../package.json ../Gemfile lcov.info index.html",
    "vendor": "../composer.json ../go.mod ../Gemfile ../Cargo.toml",
    "deps": "../mix.exs",
    "pods": "../Podfile",
    "venv": "bin Scripts lib",
}
# What CMake, Meson and Cargo leave in a build folder of any name.
BUILD_MARKS = ("CMakeCache.txt", "meson-private", ".rustc_info.json")


def of_file(path: str) -> str:
    """The kind that the path alone gives; "" for an ordinary file. It may be on another machine."""
    place = "/" + path.replace(os.sep, "/").lower()
    name = database_of(place.rpartition("/")[2])
    kind = next((kind for kind, names in FILES.items() if names.fit(name)), "")
    if kind not in (PUBLIC, DOCUMENT) and any(map(place.__contains__, LOGINS)):
        return LOGIN
    if not kind and name.endswith(".json") and any(word in name for word in ACCOUNT_WORDS):
        return SOMETIMES_SECRET
    return kind


def is_env(name: str) -> bool:
    """For a search of whole folders in a hook: one row rules out nearly every name."""
    return FILES[ENV].fit(name.lower()) and of_file(name) == ENV


def of_folder(path: str) -> str:
    """CACHE, PACKAGES or TOOL_FOLDER if a tool's own name or mark proves it; else ""."""
    name = os.path.basename(path)
    if name in FOLDERS:
        return FOLDERS[name]
    if name in PACKAGES_IF_MARKED and os.path.isfile(os.path.join(path, PACKAGES_IF_MARKED[name])):
        return PACKAGES
    has_fitting_name = (
        "env" in name.lower() or "cache" in name.lower() or name in OUTPUT_FOLDERS or name in OUTPUT_SIGNS
    )
    return TOOL_FOLDER if has_fitting_name and _holds_any(path, TOOL_MARKS) else ""


def is_proven_cache(folder: str) -> bool:
    """As `of_folder`, and also a folder of any name whose marks leave no doubt."""
    if of_folder(folder):
        return True
    tag = os.path.join(folder, "CACHEDIR.TAG")
    if os.path.exists(tag):
        return start_of(tag).startswith(CACHE_SIGNATURE)
    is_venv = os.path.exists(os.path.join(folder, "pyvenv.cfg"))
    return is_venv and {name.lower() for name in files.names_in(folder)} <= IN_A_VENV


def is_source(path: str) -> bool:
    """A name with no ending counts, as a script's or a Makefile's does."""
    name = os.path.basename(path).lower()
    return SOURCE.fit(name) or "." not in name[1:]


def looks_like_output(folder: str) -> bool:
    """Whether a build seems to have made it. That is no proof, so callers also ask whether git ignores it."""
    name = os.path.basename(folder).lower()
    if name in OUTPUT_SIGNS:
        return _holds_any(folder, tuple(OUTPUT_SIGNS[name].split()))
    is_named_so = name in OUTPUT_FOLDERS or name.startswith(OUTPUT_STARTS) or name.endswith(OUTPUT_ENDS)
    return is_named_so or _holds_any(folder, BUILD_MARKS)


def _holds_any(folder: str, names: tuple[str, ...]) -> bool:
    return any(os.path.exists(os.path.normpath(os.path.join(folder, name))) for name in names)


def is_secret(path: str) -> bool:
    """Whether a file of this machine is for secrets. Where its name leaves doubt, its text decides."""
    kind = of_file(path)
    if kind in (KEY_OR_CERTIFICATE, SOMETIMES_SECRET):
        return shows_secret(start_of(path))
    return kind in SECRETS


def is_named_for_secrets(path: str) -> bool:
    """That is no proof: such a file may also be encrypted, or only name its secrets."""
    name = os.path.basename(path).lower()
    words = set(name.replace("-", ".").replace("_", ".").split("."))
    if not words.isdisjoint(("example", "sample", "template", "dist", "schema")):
        return False
    return OTHER_SECRETS.fit(name) or (SETTINGS.fit(name) and not words.isdisjoint(SECRET_WORDS))


def is_dump(path: str) -> bool:
    """Whether it is a copy of a database. A schema and a migration may be made by the same programs, and are none."""
    *folders, name = path.replace(os.sep, "/").lower().split("/")
    if DUMPS.fit(name):
        return True
    if name in ("schema.sql", "structure.sql") or not {"migrations", "migration", "migrate"}.isdisjoint(folders[-2:]):
        return False
    start = start_of(path).lower()
    if not name.endswith(".sql"):
        return start.startswith("pgdmp") or (start.startswith(("--", "/*")) and "\n-- dumped " in start)
    words = [word for word in name.replace("-", "_").replace(".", "_").split("_")[:-1] if not word.isdecimal()]
    is_named_so = not {"dump", "backup"}.isdisjoint(words[:1] + words[-1:])
    return is_named_so or any(mark in start for mark in DUMP_MARKS)


def start_of(path: str) -> str:
    return files.read_text(path, START_OF_FILE) if os.path.isfile(path) else ""  # Opening a pipe would wait.


def shows_secret(text: str) -> bool:
    """Whether it holds a private key, a registry's token or Terraform's password, and not a variable for one."""
    has_token = text.count("_authToken=") > text.count("_authToken=$")
    has_password = bool(re.search(r'(?im)^\s*\w*(?:password|secret|token|(?:api|secret)_key)\s*=\s*"[^"$]+"', text))
    return has_token or has_password or "PRIVATE KEY" in text or text.startswith("PuTTY-User-Key-File")


def is_sqlite(path: str) -> bool:
    """By its first bytes, whatever its name."""
    return start_of(path).startswith("SQLite format 3\0")


def database_of(path: str) -> str:
    """A SQLite database and the files beside it are one thing: this is the name that they share."""
    return path.rpartition("-")[0] if path.endswith(SQLITE_SUFFIXES) else path
