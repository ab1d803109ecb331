"""Where the bytes of an entry are: in the store, or in git, from which they are fetched into a scratch folder."""

import contextlib
import os
import stat
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator

from unity_core import git
from unity_core.worktree import look
from unity_safety.undo.checkpoints import entries
from unity_safety.undo.checkpoints.entries import BLOB, COMMITTED, FILE, IN_STORE, Entry
from unity_safety.undo.checkpoints.repository import in_repository
from unity_safety.undo.checkpoints.saving import lfs_path
from unity_safety.undo.checkpoints.store import CHUNK, Store


class Scratch(contextlib.ExitStack):
    """Temporary folders, made only when needed: on a full disk there may be none."""

    def folder(self) -> str:
        return self.enter_context(tempfile.TemporaryDirectory(prefix="unity-undo-"))


class Sources:
    """`path_of[entry]` is a file or link to copy. An entry that is not in there can no longer be had."""

    def __init__(self, store: Store, wanted: list[Entry], scratch: Scratch) -> None:
        self.path_of: dict[Entry, str] = {}
        self.problem = ""  # What kept git from giving its files, if that was not the lack of them.
        from_git: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        for entry in wanted:
            if entry.kind in (BLOB, COMMITTED):
                from_git[entry.repository, entry.content if entry.kind == COMMITTED else ""].append(entry)
            elif entry.kind in IN_STORE:
                path = lfs_path(entry) if entry.kind == FILE and entry.repository else store.object_path(entry.content)
                if entry.content and entries.digest_of(path) == entry.content:
                    self.path_of[entry] = path
        for (repository, commit), group in from_git.items():
            try:
                folder = os.path.join(scratch.folder(), "files")
                os.mkdir(folder)
                if commit:
                    self._check_out(repository, commit, group, folder)
                else:
                    self._read_blobs(repository, group, folder)
            except OSError as error:
                self.problem = f"git has it, but no temporary file can be written: {error.strerror}"

    def _read_blobs(self, repository: str, group: list[Entry], folder: str) -> None:
        """As they are stored, for these were compared byte for byte."""
        command = git.command(repository, *in_repository(repository), "cat-file", "--batch")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with (
            contextlib.suppress(BrokenPipeError),
            subprocess.Popen(command, stderr=subprocess.DEVNULL, env=git.environment(), **pipes) as batch,  # type: ignore[call-overload]
        ):
            for entry in group:
                batch.stdin.write(f"{entry.content}\n".encode())
                batch.stdin.flush()
                heading = batch.stdout.readline().split()
                if len(heading) != 3:
                    continue
                path, left = os.path.join(folder, entry.content), int(heading[2])
                with open(path, "wb") as file:
                    while chunk := batch.stdout.read(min(left, CHUNK)):
                        left -= file.write(chunk)
                if batch.stdout.read(1):
                    self.path_of[entry] = path

    def _check_out(self, repository: str, commit: str, group: list[Entry], folder: str) -> None:
        """As a checkout writes them, through filters. The index that this needs is a scratch one."""
        plain = ("core.splitIndex", "core.sparseCheckout", "index.sparse", "core.fsmonitor")
        options = [f"--git-dir={repository}", f"--work-tree={folder}", "-c", f"core.hooksPath={os.devnull}"]
        options += [word for setting in plain for word in ("-c", f"{setting}=false")]
        env = {"GIT_INDEX_FILE": f"{folder}.index"}
        names = b"".join(os.fsencode(entry.name) + b"\0" for entry in group)
        git.call(folder, *options, "read-tree", commit, env=env)
        git.call(folder, *options, "checkout-index", "-z", "--stdin", stdin=names, env=env)
        for entry in group:
            path = os.path.join(folder, entry.name)
            if status := look(path):
                self.path_of[entry] = path
                entry.mode, entry.size = stat.S_IMODE(entry.mode or status.st_mode), status.st_size


def files_of(folder: Entry) -> Iterator[Entry]:
    """An entry for each file that a commit has in a folder."""
    listing = ("ls-tree", "-r", "-z", "--full-tree", folder.content, "--", f":(literal){folder.name}")
    output = git.run(folder.repository, *in_repository(folder.repository), *listing, timeout=300)
    if output is None:
        yield folder
        return
    above = 0 if folder.name == "." else len(folder.name) + 1
    for line in output.split("\0")[:-1]:
        facts, _, name = line.partition("\t")
        if " blob " in facts:
            path = os.path.normpath(os.path.join(folder.path, name[above:]))
            yield Entry(path, COMMITTED, folder.content, repository=folder.repository, name=name, taken=True)
