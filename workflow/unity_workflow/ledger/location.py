"""Where a project's ledger is. Nothing here opens one of its files."""

import os

from unity_core import files, git, worktree
from unity_core.config import Config
from unity_core.project import Project
from unity_workflow.config import load_config
from unity_workflow.ledger import FILE_NAMES, is_branch_archive

DEFAULT_FOLDER = "docs"


class Location:
    """A folder or file that exists in another letter case is that one, on every system."""

    def __init__(self, project: Project, config: Config | None = None) -> None:
        setting = str((config or load_config(project)).get("ledger.folder")) or DEFAULT_FOLDER
        self.problem = ""
        self.name = os.path.normpath(setting.replace("\\", "/")).replace(os.sep, "/")  # From the project's root.
        if _leaves_the_project(self.name):
            self.problem = f"ledger.folder must be a folder inside the project, such as notes/tasks, not {setting!r}."
            self.name = DEFAULT_FOLDER
        self.folder = _descend(project.work_root, self.name)
        if self._only_in_main_checkout(project):
            self.folder = _descend(project.root, self.name)
        self.paths = {kind: _descend(self.folder, name) for kind, name in FILE_NAMES.items()}

    def _only_in_main_checkout(self, project: Project) -> bool:
        """An ignored folder reaches no worktree, and one made there would be deleted with it."""
        if project.work_root == project.root or self.name == DEFAULT_FOLDER or os.path.isdir(self.folder):
            return False
        return git.run(project.root, "check-ignore", "--", f"{self.name}/{FILE_NAMES['minor']}") is not None

    def kind_of(self, path: str) -> str | None:
        """Which of the four files an absolute path is, or would be."""
        return next((kind for kind, own in self.paths.items() if own.lower() == path.lower()), None)

    def branch_archives(self) -> dict[str, str]:
        """The paths of the files in which branches keep what they archived, by name and oldest first."""
        names = sorted(filter(is_branch_archive, files.names_in(self.folder)))
        paths = {name: os.path.join(self.folder, name) for name in names}
        # A link could lead to any file, and its text would end up in FINALIZED.md.
        return {name: path for name, path in paths.items() if os.path.isfile(path) and not os.path.islink(path)}

    def all_paths(self) -> dict[str, str]:
        return self.paths | self.branch_archives()

    def stamp(self) -> str:
        """Changes whenever a ledger file does. Empty if there is no ledger."""
        return " ".join(str(stamp) for stamp in map(worktree.stamp, self.all_paths().values()) if stamp)


def _leaves_the_project(name: str) -> bool:
    parts = name.lower().split("/")
    return name.startswith(("/", "~")) or ":" in name or not name.isprintable() or ".." in parts or ".git" in parts


def _descend(folder: str, name: str) -> str:
    for part in name.split("/"):
        if not os.path.exists(os.path.join(folder, part)):
            try:
                part = next((entry for entry in os.listdir(folder) if entry.lower() == part.lower()), part)
            except OSError:
                pass
        folder = os.path.join(folder, part)
    return os.path.normpath(folder)
