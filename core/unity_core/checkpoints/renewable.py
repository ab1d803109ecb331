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
    "build", "_build", ".build", "dist", ".output", "target", "obj", "coverage", "htmlcov", "cache", ".cache", "venv",
    ".venv", "pods", "_site", "site-packages", "storybook-static", "zig-out",
    "test-results", "playwright-report", ".terraform", ".serverless", ".expo", ".astro", ".nx", ".direnv",
}  # fmt: skip
# People also keep their scripts and results under these names, so they count only beside such a file.
OUTPUT_BESIDE = {
    "bin": ("obj", "go.mod", "pom.xml", "build.gradle", "CMakeLists.txt"),
    "out": ("package.json", "build.gradle", "build.gradle.kts", "CMakeLists.txt", "foundry.toml", "BUILD.gn"),
    "vendor": ("composer.json", "go.mod", "Gemfile", "Cargo.toml"),
    "deps": ("mix.exs",),
}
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


def is_cache(folder: str) -> bool:
    name = os.path.basename(folder)
    if name == folders.NAME:  # A project may be the home folder, and the store must not save itself.
        return os.path.realpath(folders.state()) == folder
    if "env" in name.lower() or "cache" in name.lower() or name in OUTPUT_FOLDERS:
        return name in CACHES or any(os.path.exists(f"{folder}/{mark}") for mark in CACHE_MARKS)
    return name in CACHES


def is_output_if_ignored(path: str, *, is_folder: bool) -> bool:
    name = os.path.basename(path).lower()
    if not is_folder:
        return name.endswith(OUTPUT_FILE_SUFFIXES)
    if name in OUTPUT_BESIDE:
        return any(os.path.exists(os.path.join(os.path.dirname(path), sign)) for sign in OUTPUT_BESIDE[name])
    if name.startswith("build"):
        return name == "build" or os.path.exists(os.path.join(path, "CMakeCache.txt"))
    return name in OUTPUT_FOLDERS or name.startswith(OUTPUT_FOLDER_PREFIXES) or name.endswith(OUTPUT_FOLDER_SUFFIXES)


def is_output(ignored_folder: str) -> bool:
    return is_cache(ignored_folder) or is_output_if_ignored(ignored_folder, is_folder=True)


def is_precious(path: str) -> bool:
    """Secrets and databases, which are kept even where they lie among build output."""
    name = os.path.basename(path).lower()
    return name.startswith(".env") or name.endswith(PRECIOUS_SUFFIXES)


def is_never_watched(path: str, *, is_folder: bool) -> bool:
    """Caches, what sessions rewrite in `.claude/` as they go, and linked worktrees, which are watched on their own."""
    folder, _, name = path.rpartition(os.sep)
    if folder.endswith(f"{os.sep}.claude") and name.startswith(SESSION_STATE):
        return True
    return is_folder and (is_cache(path) or (os.path.isfile(f"{path}/.git") and git.main_checkout(path) != path))
