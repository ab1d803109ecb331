"""A map of a project that is small enough to hand to a model, whatever the project's size."""

import os
import re
import tempfile
from collections import Counter
from dataclasses import dataclass

from unity_core import file_kinds, files, git
from unity_core.errors import UnityError
from unity_core.wording import first_few

MAX_FOLDERS = 60
MAX_NAMED = 15
MAX_DEPTH = 6
GIT_SECONDS = 120
# Left out even where nobody has thought to ignore them, unless git tracks them.
CLUTTER = (".claude/", ".venv/", "venv/", ".*_cache/", ".DS_Store", *(f"{name}/" for name in file_kinds.FOLDERS))

# What each kind of landmark is called, in lower case.
LANDMARKS = {
    "manifests": r"package\.json|pyproject\.toml|setup\.py|requirements.*\.txt|cargo\.toml|go\.mod|pom\.xml|gemfile"
    r"|build\.gradle(\.kts)?|composer\.json|mix\.exs|package\.swift|pubspec\.yaml|cmakelists\.txt|meson\.build|makefile"
    r"|justfile|deno\.json|.+\.(csproj|sln|cabal)",
    "entry_points": r"(__main__|main|app|cli|server|manage|program)\.(py|go|rs|[jt]sx?|c|cpp|java|kt|cs|swift|dart|rb)"
    r"|index\.(html|php)",
    "docs": r"(readme|contributing|changelog|architecture|skill_tree|roadmap|todo|agents|claude)(\.(md|rst|txt))?",
    "delivery": r"dockerfile|(docker-)?compose\.ya?ml|\.gitlab-ci\.yml|jenkinsfile|azure-pipelines\.yml",
}
_LANDMARK = re.compile("|".join(f"(?P<{kind}>{names})" for kind, names in LANDMARKS.items()), re.IGNORECASE)
_TEST_FOLDERS = {"test", "tests", "spec", "specs", "__tests__", "e2e"}


@dataclass
class Folder:
    path: str
    files: int  # At any depth.
    types: dict[str, int]


@dataclass
class ProjectMap:
    root: str
    files: int
    types: dict[str, int]
    landmarks: dict[str, list[str]]
    top_files: list[str]
    folders: list[Folder]
    folders_left_out: int


def scan(root: str) -> ProjectMap:
    paths = _list_files(root)
    if paths is None:
        raise UnityError(f"git could not list the files of {root}.", fix="See why by running `git status` there.")
    direct: dict[str, Counter[str]] = {}
    landmarks: dict[str, list[str]] = {kind: [] for kind in (*LANDMARKS, "tests")}
    for path in paths:
        folder, _, name = path.rpartition("/")
        stem, _, extension = name.rpartition(".")
        if folder not in direct:
            direct[folder] = Counter()
        direct[folder][f".{extension.lower()}" if stem else "other"] += 1
        if landmark := _LANDMARK.fullmatch(name):
            landmarks[str(landmark.lastgroup)].append(path)
        elif folder == ".github/workflows":
            landmarks["delivery"].append(path)

    totals = _roll_up(direct)
    everything = totals.pop("", Counter())
    landmarks["tests"] = [f"{folder}/" for folder in totals if folder.rpartition("/")[2].lower() in _TEST_FOLDERS]
    sizes = {folder: types.total() for folder, types in totals.items()}
    # Top-level folders count for most. No folder outranks its parent, so those shown always form a tree.
    shown = sorted(sizes, key=lambda folder: ("/" in folder, -sizes[folder] / 2 ** folder.count("/"), folder))
    return ProjectMap(
        root=root,
        files=len(paths),
        types=dict(everything.most_common(10)),
        landmarks={kind: _nearest(found) for kind, found in landmarks.items() if found},
        top_files=_nearest([path for path in paths if "/" not in path], 2 * MAX_NAMED),
        folders=[
            Folder(folder, sizes[folder], dict(totals[folder].most_common(3)))
            for folder in sorted(shown[:MAX_FOLDERS], key=lambda folder: folder.split("/"))
        ],
        folders_left_out=max(0, len(shown) - MAX_FOLDERS),
    )


def _roll_up(direct: dict[str, Counter[str]]) -> dict[str, Counter[str]]:
    """Each folder's counts, with those of the folders below it."""
    levels: list[dict[str, Counter[str]]] = [{} for _ in range(MAX_DEPTH + 1)]
    for folder, types in direct.items():
        parts = folder.split("/")[:MAX_DEPTH] if folder else []
        _add(levels[len(parts)], "/".join(parts), types)
    for depth in range(MAX_DEPTH, 0, -1):
        for folder, types in levels[depth].items():
            _add(levels[depth - 1], folder.rpartition("/")[0], types)
    return {folder: types for level in levels for folder, types in level.items()}


def _add(totals: dict[str, Counter[str]], folder: str, types: Counter[str]) -> None:
    if folder in totals:
        totals[folder].update(types)
    else:
        totals[folder] = types.copy()


def _nearest(paths: list[str], limit: int = MAX_NAMED) -> list[str]:
    return first_few(sorted(paths, key=lambda path: (path.count("/"), path)), limit)


def _list_files(root: str) -> list[str] | None:
    """Git applies the ignore rules. Outside a repository it is lent an empty one."""
    if git.checkout_root(root):
        return _ask_git(root)
    with tempfile.TemporaryDirectory() as empty:
        git.run(empty, "init", "--bare", "--quiet", "--template=")
        return _ask_git(root, f"--git-dir={empty}", "--work-tree=.")


def _ask_git(root: str, *repository: str) -> list[str] | None:
    listing = ("ls-files", "-z", "-t", "--cached", "--deleted", "--others", "--exclude-standard")
    output = git.run(root, *repository, *listing, *(f"--exclude={name}" for name in CLUTTER), timeout=GIT_SECONDS)
    if output is None:
        return None
    entries = output.split("\0")[:-1]
    deleted = {entry[2:] for entry in entries if entry[0] == "R"}
    paths = [path for path in dict.fromkeys(entry[2:] for entry in entries) if path not in deleted]
    # Git does not enter a repository inside this one. It lists it as a folder or, if it is a submodule, as a file.
    modules = files.read_text(os.path.join(root, ".gitmodules"))
    found = []
    for path in paths:
        if (path.endswith("/") or path in modules) and os.path.exists(os.path.join(root, path, ".git")):
            found += [f"{path.rstrip('/')}/{name}" for name in _ask_git(os.path.join(root, path)) or ()]
        else:
            found.append(path)
    return found
