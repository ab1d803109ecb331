"""Saving what a command's git operations would drop."""

import os
from collections.abc import Iterator

from unity_core.paths import is_within
from unity_core.worktree import IGNORED
from unity_safety.undo.checkpoints import entries
from unity_safety.undo.checkpoints.entries import Entry
from unity_safety.undo.checkpoints.repository import Repository
from unity_safety.undo.checkpoints.saving import Saver
from unity_shell import effects
from unity_shell.marks import SOME, UNKNOWN, is_known

TRACKED = {"staged", "unstaged"}


def save(saver: Saver, checkout: str, risks: list[effects.GitEffect]) -> Iterator[tuple[Entry, bool]]:
    """Each entry, and whether it is sure to go. Git is asked once for all risks of a kind, however many there are."""
    repository = Repository(checkout, saver.store)
    discards: dict[tuple[frozenset[str], str], list[effects.Discard]] = {}
    names, revisions, removed = set(), set(), []
    for risk in risks:
        if isinstance(risk, effects.Discard) and "stashes" in risk.kinds:
            names.add("refs/stash")
        elif isinstance(risk, effects.Discard):
            discards.setdefault((frozenset(risk.kinds), risk.revision), []).append(risk)
        elif isinstance(risk, effects.TreeUpdate):
            revisions.add(risk.revision)
        elif isinstance(risk, effects.BranchLoss):
            names.add(f"refs/heads/{_pattern(risk.branch)}")
        elif isinstance(risk, effects.RefChange):
            names.add(_pattern(risk.ref))
        elif isinstance(risk, effects.GitFileChange):
            removed += [os.path.normpath(risk.change.path)] if is_known(risk.change.path) else []
        elif repository.private_folder != repository.folder:
            # Without git's record of it, a worktree's files would come back as no worktree.
            yield from ((entry, False) for entry in _not_work(saver.paths([repository.private_folder])))
    for group in discards.values():
        is_sure = not any(each.saved or each.spared or not each.into_folders for each in group)
        yield from ((entry, is_sure) for entry in _discarded(saver, repository, group))
    if removed := [path for path in removed if is_within(path, repository.checkout)]:
        yield from ((entry, False) for entry in saver.tracked(repository, removed))
    for revision in sorted(revisions):
        yield from ((entry, False) for entry in saver.in_the_way(repository, revision, []))
    if names:
        from unity_safety.undo.checkpoints import refs

        named = {f"refs/heads/{risk.branch}" for risk in risks if isinstance(risk, effects.BranchLoss)}
        yield from ((entry, entry.name in named) for entry in refs.save(repository, names))


def _not_work(saved: Iterator[Entry]) -> Iterator[Entry]:
    for entry in saved:
        entry.unsaved = False
        yield entry


def _discarded(saver: Saver, repository: Repository, group: list[effects.Discard]) -> Iterator[Entry]:
    pathspecs = _pathspecs(repository, group)
    if pathspecs is None:
        return
    kinds, revision = group[0].kinds, group[0].revision
    if kinds & TRACKED:
        yield from saver.uncommitted(repository, pathspecs, staged="staged" in kinds)
    if revision:
        yield from saver.in_the_way(repository, revision, pathspecs)
        if commit := repository.resolve("HEAD"):
            yield from (repository.entry_in(commit, path) for path in repository.replaced_by(revision, pathspecs))
    if kinds & {"untracked", "ignored"}:
        others = _others(repository, kinds, pathspecs)
        if not any(each.into_repositories for each in group):
            others = [path for path in others if not os.path.lexists(os.path.join(path, ".git"))]
        yield from saver.paths(others)
        if "ignored" not in kinds:
            yield from _empty_folders(saver, repository.others(pathspecs, "--exclude-standard", "--directory"))


def _others(repository: Repository, kinds: set[str], pathspecs: list[str]) -> list[str]:
    if "ignored" not in kinds:
        return repository.others(pathspecs, "--exclude-standard")
    if "untracked" in kinds:
        return repository.others(pathspecs, "--directory")
    return repository.status(pathspecs, others=True).paths_with(IGNORED)


def _empty_folders(saver: Saver, tops: list[str]) -> Iterator[Entry]:
    for top in tops:
        for folder, inner, names in [] if os.path.islink(top) else os.walk(top):
            if ".git" in inner or ".git" in names:
                inner.clear()
            elif not inner and not names and (entry := entries.capture(saver.store, folder)):
                yield entry


def _pathspecs(repository: Repository, group: list[effects.Discard]) -> list[str] | None:
    """As git will take them at the checkout's top; none for all of it. None if they name nothing in it."""
    written = list(dict.fromkeys(pathspec for each in group for pathspec in each.pathspecs or [UNKNOWN]))
    if len(written) > 200 or any(pathspec.startswith((UNKNOWN, ":")) for pathspec in written):
        return []
    top = repository.checkout.replace(os.sep, "/")
    return [_pattern(pathspec) for pathspec in written if is_within(pathspec, top)] or None


def _pattern(marked: str) -> str:
    return marked.replace(SOME, "*").replace(UNKNOWN, "*")
