"""A call to git, split at its subcommand."""

from unity_shell.arguments import Arguments
from unity_shell.call import Call
from unity_shell.marks import UNKNOWN

_GLOBAL_OPTIONS = "-C -c --git-dir --work-tree --namespace --config-env --attr-source"


class GitLine:
    def __init__(self, call: Call) -> None:
        self.options = Arguments(call.args, _GLOBAL_OPTIONS, in_order=True)
        self.subcommand, *self.args = self.options.operands or [""]
        git_dir = self.options.value("--git-dir") or call.env.get("GIT_DIR") or ""
        tree = self.options.value("--work-tree") or call.env.get("GIT_WORK_TREE")
        folder = call.cwd
        for step in [*self.options.values("-C"), tree or git_dir.removesuffix("/").removesuffix(".git")]:
            if step:
                folder = call.machine.disk.resolve(step, folder)
        self.folder = None if folder is None or folder.startswith(UNKNOWN) else folder
