"""What may go without a question although it lies outside the project, since nothing is lost with it."""

import os
from collections import Counter

from unity_core import file_kinds, git
from unity_core.claude.folders import client_config_dir
from unity_core.paths import is_within
from unity_core.worktree import IGNORED
from unity_safety.guard.questions import Unanswered
from unity_safety.guard.scene import Scene
from unity_shell import paths
from unity_shell.effects import FileChange, FolderCopy
from unity_shell.marks import UNKNOWN, is_known

HOME_CACHES = (
    ".cache", "Library/Caches", "Library/Developer/Xcode/DerivedData", ".npm", ".pnpm-store", ".yarn/cache",
    ".yarn/berry/cache", ".local/share/pnpm/store", "Library/pnpm/store", ".bun/install/cache", ".node-gyp",
    ".gradle/caches", ".m2/repository", ".ivy2/cache", ".cargo/registry", ".cargo/git", "go/pkg/mod", ".ccache",
    ".nuget/packages", ".composer/cache", ".cocoapods/repos", ".pub-cache", ".conda/pkgs", ".terraform.d/plugin-cache",
    "AppData/Local/npm-cache", "AppData/Local/pip/cache", "AppData/Local/uv/cache", "AppData/Local/Yarn/Cache",
)  # fmt: skip
# Wherever these are, a tool makes them again.
MADE_AGAIN = (file_kinds.CACHE, file_kinds.PACKAGES)
CLIENT_SCRATCH = ("teams", "tasks")


class Spares:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        trace = scene.trace
        changes = trace.of(FileChange)
        self.deletes = Counter(change.call for change in changes if change.kind == "delete")
        # The disk cannot say what these will hold by the time that they are deleted.
        arrivals = [change.destination for change in changes if change.kind == "move"]
        arrivals += [copy.destination for copy in trace.of(FolderCopy)]
        self.arrivals = set(arrivals)
        self.above_arrivals = {folder for path in self.arrivals for folder in paths.lineage(path)}
        home = scene.places.home
        caches = [paths.join(home, name) for name in HOME_CACHES]
        chosen = paths.real(os.environ.get("XDG_CACHE_HOME") or caches[0])
        self.caches = {*caches, *([] if is_within(home, chosen) else [chosen])}
        self.client_scratch = {paths.join(paths.real(client_config_dir()), name) for name in CLIENT_SCRATCH}

    def loses_nothing(self, change: FileChange) -> bool:
        path, lineage = change.path, paths.lineage(change.path)
        if UNKNOWN in path or path in self.above_arrivals or not self.arrivals.isdisjoint(lineage):
            return False
        if not (self.caches.isdisjoint(lineage) and self.client_scratch.isdisjoint(lineage[1:])):
            return True
        if change.kind != "delete" or not paths.is_native(path):
            return False
        if not os.path.lexists(path):
            # To delete a whole tree that is not there, the model must be wrong about where it is.
            one_file = is_known(path) and not change.recursive and not change.swept and self.deletes[change.call] == 1
            return change.made_here or (one_file and "*" not in path)
        return any(map(_is_cache, lineage)) or self._is_in_clean_worktree(path)

    def _is_in_clean_worktree(self, path: str) -> bool:
        checkout = (git.checkout_root(paths.parent(path)) or "").replace(os.sep, "/")
        if not checkout or is_within(path, f"{checkout}/.git") or not self.scene.places.is_ours(checkout):
            return False
        if git.checkout_root(path) != git.checkout_root(checkout):
            return False
        try:
            changes = self.scene.git.changes(checkout, [], untracked="normal", ignored=True, ignore_submodules="none")
        except Unanswered:
            return False
        for change in changes:
            other = paths.join(checkout, change.name.rstrip("/"))
            if change.code == IGNORED:
                goes_too = is_within(other, path) or is_within(path, other)
                if goes_too and not _is_cache(other):
                    return False
            elif change.code != " D":  # A file that is already deleted is no work in progress.
                return False
        return True


def _is_cache(path: str) -> bool:
    kind = file_kinds.of_folder(path) or file_kinds.of_file(path)
    # Nothing says how to install the global packages again.
    is_global = paths.name_of(path) in file_kinds.FOLDERS and paths.name_of(paths.parent(path)) in (
        "lib",
        "npm",
        "global",
    )
    return kind in MADE_AGAIN and not is_global
