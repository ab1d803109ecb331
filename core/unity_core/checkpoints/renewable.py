"""Telling build output and caches, which can be made again, from files that cannot."""

from __future__ import annotations

import os

from unity_core import git
from unity_core.project import STATE_FOLDER
from unity_core.system import folders

# Nobody keeps work in these, even where git does not ignore them.
CACHES = {
    "node_modules", "bower_components", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis",
    ".tox", ".nox", ".eggs", ".gradle", ".next", ".nuxt", ".svelte-kit", ".angular", ".turbo", ".parcel-cache", ".vite",
    ".docusaurus", ".dart_tool", ".stack-work", ".zig-cache", ".sass-cache", ".nyc_output", ".pnpm-store", ".pixi",
    "dist-newstyle", "DerivedData", "CMakeFiles", STATE_FOLDER,
}  # fmt: skip
# Marks of such a folder. They count only with a fitting name: `python -m venv .` leaves one beside real work.
CACHE_MARKS = ("CACHEDIR.TAG", "pyvenv.cfg", "conda-meta")
# These count only where git ignores them.
OUTPUT_FOLDERS = {
    "build", "_build", ".build", "dist", ".output", "htmlcov", "cache", ".cache", ".venv", "_site", "site-packages",
    "storybook-static", "zig-out", "test-results", "playwright-report", ".terraform", ".serverless", ".expo", ".astro",
    ".nx", ".direnv",
}  # fmt: skip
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
OUTPUT_FOLDER_PREFIXES = ("cmake-build-", "bazel-")
OUTPUT_FOLDER_SUFFIXES = (".egg-info", "_cache", "-cache")
OUTPUT_FILE_SUFFIXES = (
    ".pyc", ".pyo", ".o", ".a", ".so", ".dylib", ".dll", ".class", ".tsbuildinfo", ".eslintcache", ".coverage",
    ".ds_store", ".pid", ".swp", ".unity-tmp",
)  # fmt: skip
# Worth saving from a command that names them, but they change too often to be watched.
LOG_SUFFIXES = (".log", ".tmp", "nohup.out")
SESSION_STATE = (".session-", ".last-session", ".yolo-mode", "scheduled_tasks.", "worktrees")
PRECIOUS_SUFFIXES = (".env", ".db", ".db-wal", ".sqlite", ".sqlite3", ".duckdb", ".pem", ".key", ".jks", ".tfstate")
DOCUMENT_SUFFIXES = (".md", ".org", ".doc", ".docx", ".odt", ".xlsx", ".ods", ".pptx", ".ipynb", ".psd", ".blend")


def is_cache(folder: str) -> bool:
    name = os.path.basename(folder)
    if name == folders.NAME:  # A project may be the home folder, and the store must not save itself.
        return os.path.realpath(folders.state()) == folder
    if "env" in name.lower() or "cache" in name.lower() or name in OUTPUT_FOLDERS or name in OUTPUT_SIGNS:
        return name in CACHES or any(os.path.exists(f"{folder}/{mark}") for mark in CACHE_MARKS)
    return name in CACHES


def is_output_if_ignored(path: str, *, is_folder: bool) -> bool:
    name = os.path.basename(path).lower()
    if not is_folder:
        return name.endswith(OUTPUT_FILE_SUFFIXES)
    if name in OUTPUT_SIGNS:
        return any(os.path.exists(os.path.normpath(os.path.join(path, sign))) for sign in OUTPUT_SIGNS[name].split())
    if any(os.path.exists(os.path.join(path, mark)) for mark in BUILD_MARKS):
        return True
    return name in OUTPUT_FOLDERS or name.startswith(OUTPUT_FOLDER_PREFIXES) or name.endswith(OUTPUT_FOLDER_SUFFIXES)


def is_output(ignored_folder: str) -> bool:
    return is_cache(ignored_folder) or is_output_if_ignored(ignored_folder, is_folder=True)


def is_precious(path: str) -> bool:
    """Secrets and databases."""
    name = os.path.basename(path).lower()
    return name.startswith(".env") or name.endswith(PRECIOUS_SUFFIXES)


def is_document(path: str) -> bool:
    return path.lower().endswith(DOCUMENT_SUFFIXES)


def is_irreplaceable(path: str) -> bool:
    """What is kept even where it lies among build output."""
    return is_precious(path) or is_document(path)


def is_never_watched(path: str, *, is_folder: bool) -> bool:
    """Caches, what sessions rewrite in `.claude/` as they go, and linked worktrees, which are watched on their own."""
    folder, _, name = path.rpartition(os.sep)
    if folder.endswith(f"{os.sep}.claude") and name.startswith(SESSION_STATE):
        return True
    return is_folder and (is_cache(path) or (os.path.isfile(f"{path}/.git") and git.main_checkout(path) != path))
