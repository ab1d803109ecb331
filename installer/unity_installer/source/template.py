"""Getting a rendered template: from the record when nothing moved, else from the cache, the source or the package."""

import functools
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from unity_core import git
from unity_core.errors import UnityError
from unity_installer.blobs import Blob
from unity_installer.record import Answers, HookCode, Template, blobs_from_json, blobs_to_json
from unity_installer.source import cache, hook_code, remote, tree
from unity_installer.source.location import Source
from unity_installer.source.remote import FetchedCommit, Reporter, Revision
from unity_workflow.config import WorkflowConfig

Files = dict[str, Blob]


class Supplier:
    """Lasts for one command, however many projects that serves, and asks a source each question once."""

    def __init__(self, progress: Reporter, *, may_write: bool = True) -> None:
        self.progress = progress
        self.may_write = may_write
        self._refs: dict[str, remote.Refs | UnityError] = {}
        self._commits: dict[tuple[str, ...], FetchedCommit] = {}
        self._made: dict[tuple[str, ...], Any] = {}

    def resolve(self, source: Source, ref: str | None) -> Revision:
        if source.url not in self._refs:
            try:
                self._refs[source.url] = remote.list_refs(source, self.progress)
            except UnityError as error:
                self._refs[source.url] = error
        refs = self._refs[source.url]
        if isinstance(refs, UnityError):
            raise refs
        return refs.resolve(ref)

    def from_source(self, source: Source, ref: str | None, answers: Answers, known: Template | None = None) -> Template:
        """`known` is returned as it is if it has the same commit, so its overlays may be in it."""
        revision = self.resolve(source, ref)
        if known and (known.commit, known.answers) == (revision.commit, answers):
            return replace(known, source=source.name, ref=revision.ref)
        summary = self._cached(_commit_key(source, revision), lambda: self.summarize(source, revision))
        rendered = self._rendered(summary["template"], answers, lambda: self._template_folder(source, revision))
        tool = HookCode.of(summary["tool"])
        return Template(source.name, revision.ref, revision.commit, answers.shared, rendered, tool, parts=answers.parts)

    def bundled(self, answers: Answers, known: Template | None = None) -> Template:
        folder, commit = _bundled_folder(), bundled_commit()
        if known and (known.commit, known.answers) == (commit, answers):
            return known
        rendered = self._rendered(tree.digest(folder), answers, lambda: folder)
        return Template(None, None, commit, answers.shared, rendered, parts=answers.parts)

    def claude_folder(self, source: Source, revision: Revision) -> Files:
        """An overlay's files, unchecked."""

        def fetch() -> object:
            found = self._commit(source, revision, ".claude").tree.under(".claude")
            return {name: blob.to_json() for name, blob in found.items()}

        stored = self._cached(["overlay", *_maker(), source.name, revision.commit], fetch)
        return {name: Blob.from_json(blob) for name, blob in stored.items()}

    def summarize(self, source: Source, revision: Revision) -> object:
        """All that a later run needs to know of a commit, to find its render without fetching it."""
        commit = self._commit(source, revision, "template", *hook_code.PATHS)
        code = hook_code.of_commit(commit.tree, commit.time)
        return {
            "template": tree.digest(self._template_folder(source, revision)),
            "tool": code._asdict() if code else {},
        }

    def _template_folder(self, source: Source, revision: Revision) -> Files:
        folder = self._commit(source, revision, "template", *hook_code.PATHS).tree.under("template")
        if "copier.yml" not in folder:
            raise UnityError(
                f"{source.name} has no template at {revision.ref}: template/copier.yml is missing.",
                fix="Name Unity's repository, or a fork of it, with --source. An overlay goes after --with.",
            )
        return folder

    def _commit(self, source: Source, revision: Revision, *paths: str) -> FetchedCommit:
        if (key := (source.url, revision.commit, *paths)) not in self._commits:
            from unity_installer.source import store  # GitPython is slow to load, and most runs fetch nothing.

            commit = store.fetch(source, revision, self.progress, *paths)
            if commit.id != revision.commit and revision.full_ref != revision.commit:
                raise UnityError(f"{revision.ref} in {source.name} moved during this run.", fix="Run it again.")
            self._commits[key] = commit
        return self._commits[key]

    def _rendered(self, digest: str, answers: Answers, folder: Callable[[], Files]) -> Files:
        def make() -> object:
            unrendered = folder()
            from unity_installer.source.render import render  # Copier takes longer to load than all the rest runs.

            return blobs_to_json(render(unrendered, answers))

        return blobs_from_json(self._cached(["render", *_maker(), digest, str(answers)], make))

    def _cached(self, key: list[str], make: Callable[[], object]) -> Any:
        if tuple(key) not in self._made:
            if (value := cache.recall(key)) is None:
                value = make()
                if self.may_write:
                    cache.keep(key, value)
            self._made[tuple(key)] = value
        return self._made[tuple(key)]


def bundled_commit() -> str:
    return f"bundled-{tree.digest(_bundled_folder())[:12]}"


@functools.cache
def _bundled_folder() -> Files:
    package = Path(__file__).parents[1]
    # A development install has no copy of its own.
    holder = package if (package / "template").is_dir() else package.parents[1]
    return tree.read_folder(holder, "template").under("template")


def fill_cache(clone: Path | None = None, source: Source | None = None) -> None:
    """Render this tool's own template now, so that the first install need not. With both, nor need it fetch."""
    supplier = Supplier(lambda _: None)
    for shared in (False, True):
        supplier.bundled(Answers(shared))
    if clone and source and (clone / ".git").exists():
        head = git.output(str(clone), "rev-parse", "--verify", "HEAD").strip()
        revision = Revision("HEAD", head, "HEAD")
        cache.keep(_commit_key(source, revision), supplier.summarize(Source(str(clone)), revision))


def _commit_key(source: Source, revision: Revision) -> list[str]:
    """With the source, since a commit that is named by its id may not be in this one."""
    return ["commit", *_maker(), source.name, revision.commit]


@functools.cache
def _maker() -> list[str]:
    """Whatever could make one input give another result: this package, the libraries, and the LAWs with a check."""
    libraries = [hook_code.distribution(name) for name in ("copier", "jinja2", "ruamel_yaml")]
    own = tree.digest({path.name: Blob(path.read_bytes()) for path in Path(__file__).parent.glob("*.py")})
    return [own, *(library.name for library in libraries if library), *WorkflowConfig.CHECKS]
