"""Telling build output and caches, which can be made again, from files that cannot."""

from __future__ import annotations

import os

from unity_core import git
from unity_core.project import STATE_FOLDER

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
    "build", "_build", ".build", "dist", "out", ".output", "target", "bin", "obj", "coverage", "htmlcov", "cache",
    ".cache", "venv", ".venv", "vendor", "deps", "pods", "_site", "site-packages", "storybook-static", "zig-out",
    "test-results", "playwright-report", ".terraform", ".serverless", ".expo", ".astro", ".nx", ".direnv",
}  # fmt: skip
OUTPUT_FOLDER_PREFIXES = ("build-", "cmake-build-", "bazel-", "dist-")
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
    if "env" in name.lower() or "cache" in name.lower() or name in OUTPUT_FOLDERS:
        return name in CACHES or any(os.path.exists(f"{folder}/{mark}") for mark in CACHE_MARKS)
    return name in CACHES


def is_output_if_ignored(path: str, *, is_folder: bool) -> bool:
    name = os.path.basename(path).lower()
    if not is_folder:
        return name.endswith(OUTPUT_FILE_SUFFIXES)
    return name in OUTPUT_FOLDERS or name.startswith(OUTPUT_FOLDER_PREFIXES) or name.endswith(OUTPUT_FOLDER_SUFFIXES)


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
