"""`unity law check`: holding commits that exist already to the LAWs, with the engine that the hooks use."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

from unity_core import files, git, team_files
from unity_core.config.keys import fold
from unity_core.errors import UnityError
from unity_core.project import LAWS_FILE, OWN_LAWS, RECORD, TEAM_FILES, Project
from unity_safety import laws
from unity_safety.action import WRITE, Action, Actor, Verdict
from unity_safety.laws import Law, LawBook, Occasion, messages, own_yaml
from unity_safety.laws.call import ToolCall
from unity_safety.laws.history import History, MadeCommit
from unity_safety.laws.judge import hold_to_laws
from unity_safety.laws.ranges import Range
from unity_safety.laws.rulings import Breach, Ruling
from unity_safety.laws.terms import is_law_file
from unity_shell.effects import Commit
from unity_shell.limits import Budget

MAX_PER_COMMIT = 100  # For each LAW.


@dataclass(frozen=True)
class Finding:
    law: str
    mode: str
    commit: str  # Empty for the staged changes.
    subject: str
    file: str  # From the project's root; empty for a message.
    line: int | None
    message: str
    waived: bool

    @property
    def fails(self) -> bool:
        return self.mode == laws.ENFORCE and not self.waived


@dataclass
class Audit:
    range: Range
    commits: int = 0
    checked: list[str] = field(default_factory=list)
    unchecked: dict[str, str] = field(default_factory=dict)  # Why, by name.
    findings: list[Finding] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not any(finding.fails for finding in self.findings)


def project_root(folder: str, installed: Project) -> str:
    """In the worktree that `folder` is in."""
    checkout = git.checkout_root(os.path.realpath(folder))
    if not checkout:
        raise UnityError(f"{folder} is not in a git repository, so there are no commits to check.")
    return installed.work_root if git.checkout_root(installed.work_root) == checkout else checkout


def audit(project: Project, root: str, commits: Range, actor_class: type[Actor]) -> Audit:
    """The LAWs are laid out in a folder of their own, which stands in for the project. Nothing else is written."""
    result = Audit(commits)
    with tempfile.TemporaryDirectory(prefix="unity-laws-") as folder:
        actor = actor_class(os.path.realpath(folder))
        actor.project = Project(actor.cwd)
        team_files.lay_out(_binding_files(project, root, result), actor.project.claude_dir)
        result.warnings += actor.config.problems
        book = _checkable(actor, result)
        history = History(root, [commits.tip, *(f"^{commit}" for commit in commits.excluded)], commits.branch)
        for commit in history.commits(actor.cwd):
            result.commits += 1
            _hold(actor, commit, book, result)
    result.findings += _unreadable_laws(root, commits)
    return result


def _unreadable_laws(root: str, commits: Range) -> Iterator[Finding]:
    """As the commits leave them. Such a LAW would be off for every later check."""
    for path, source in team_files.at_revision(root, commits.tip, [f"{OWN_LAWS}/"]).items():
        folder, name = os.path.split(path)
        try:
            if folder == OWN_LAWS and is_law_file(name):
                own_yaml.parse(name, source)
        except UnityError as error:
            commit = "" if commits.is_staged else commits.tip
            message = f"{error.problem} Until that is corrected, this LAW is not checked."
            yield Finding(Path(name).stem, laws.ENFORCE, commit, "", f".claude/{path}", None, message, waived=False)


def _binding_files(project: Project, root: str, result: Audit) -> dict[str, bytes]:
    """The base's, so that a change cannot switch off the LAW that it breaks. Those that git never had count too."""
    commits = result.range
    of_base = team_files.at_revision(root, commits.excluded[0], TEAM_FILES) if commits.excluded else {}
    on_disk = _on_disk(project)
    if _has_laws(of_base):
        tracked = git.output(root, "ls-files", "-z", "--", ".claude").replace(".claude/", "").split("\0")
        own_laws = {name: text for name, text in on_disk.items() if name.startswith(f"{OWN_LAWS}/")}
        private = own_laws if RECORD in of_base else on_disk
        return {RECORD: b"{}"} | {name: text for name, text in private.items() if name not in tracked} | of_base
    if not _has_laws(on_disk):
        raise UnityError(
            f"There are no LAWs to check against, neither in {commits.base_name} nor in {project.claude_dir}.",
            fix="Commit them for the team:  unity install --shared",
        )
    if git.output(root, "ls-files", "--", f".claude/{LAWS_FILE}", f".claude/{OWN_LAWS}"):
        result.warnings.append(f"{commits.base_name} has no LAWs yet, so those of this checkout were used.")
    return {RECORD: b"{}"} | on_disk


def _has_laws(names: Iterable[str]) -> bool:
    return any(name == LAWS_FILE or name.startswith(f"{OWN_LAWS}/") for name in names)


def _on_disk(project: Project) -> dict[str, bytes]:
    paths = {name: Path(project.team_path(name)) for name in team_files.names_in(project.team_path(""), TEAM_FILES)}
    for folder in reversed(project.own_law_folders()):
        paths |= {f"{OWN_LAWS}/{path.name}": path for path in Path(folder).iterdir()}
    return {name: _start_of(path) for name, path in paths.items() if path.is_file()}


def _start_of(path: Path) -> bytes:
    """Enough for its reader to refuse a file that is too large."""
    with path.open("rb") as file:
        return file.read(min(path.stat().st_size, files.MAX_JSON_BYTES + 1))


def _checkable(actor: Actor, result: Audit) -> LawBook:
    checkable = []
    for law in actor.config.law_book.laws:
        if laws.mode(law, actor.config) == laws.OFF:
            continue
        is_checked, gap = _reach(law, result.range)
        if is_checked:
            checkable.append(law)
            result.checked.append(law.name)
        if gap:
            result.unchecked[law.name] = gap
    return LawBook(checkable)


def _reach(law: Law, commits: Range) -> tuple[bool, str]:
    """Whether a commit can show any of the LAW, and what it cannot show."""
    terms = law.terms
    if not law.checked:
        return False, "it is advisory"
    if not terms:
        return (True, "") if law.check and law.check.for_commits else (False, "only a session shows it")
    if terms.check:
        return False, "its `check` judges a tool call"
    if terms.branches and commits.branch is None:
        return False, "it has `branches`, and the commits are on none"
    has_subjects = bool(terms.message) and commits.has_messages
    unseen = [f"`{name}`" for name in ("runs", "tools") if getattr(terms, name)]
    if terms.message and not has_subjects:
        unseen.append("`message`, without --message")
    gap = f"a commit does not show {' or '.join(unseen)}" if unseen else ""
    return terms.is_about_files or bool(terms.commits) or has_subjects, gap


def _hold(actor: Actor, commit: MadeCommit, book: LawBook, result: Audit) -> None:
    call = ToolCall(Action(actor, WRITE, "git commit", rehearsal=True), Budget())
    call.commit = commit
    call.writes = call.all_writes = list(commit.writes)
    effect = Commit("commit", commit.message)
    effect.on_branch = commit.history.branch
    call.effects, call.occasions = [effect], {Occasion.COMMIT, Occasion.STAGE}
    hold_to_laws(call, Verdict(), book, partial(_Recorder, commit, result))
    result.warnings += [f"Only the first 4 MB of the change to {name} were checked." for name in commit.too_large]
    result.warnings += [f"The text of {name} was not checked: it is UTF-16." for name in commit.in_utf16]
    for name in messages.waived_in(commit.message):
        if not any(fold(name) == fold(law.name) for law in actor.config.law_book.laws):
            result.warnings.append(f"Commit {commit.id[:7]} waives {name}, but there is no such LAW.")


class _Recorder(Ruling):
    """Notes every finding, where a hook would tell the model the first few."""

    def __init__(self, commit: MadeCommit, result: Audit, action: Action, verdict: Verdict, name: str, mode: str):
        super().__init__(action, verdict, name, mode)
        self._commit = commit
        self._result = result
        self._places: set[tuple[str, int | None]] = set()

    def broken(self, advice: str, path: str = "", text: str = "") -> None:
        self._note(self.mode, advice, path, text)

    def broken_by(self, breaches: Iterable[Breach], advice: str) -> None:
        for breach in islice(breaches, MAX_PER_COMMIT):
            self.broken(f"{breach.what} {advice}", breach.path, breach.text)

    def remind(self, advice: str, path: str = "", text: str = "") -> None:
        self._note(laws.REMIND, advice, path, text)

    def cannot_tell(self, why: str) -> None:
        self.broken(f"It could not be checked: {why}")

    def _note(self, mode: str, advice: str, path: str, text: str) -> None:
        commit = self._commit
        lines = (line for write in commit.writes if write.name == path for line in write.lines_with(text))
        line = next((line for line in lines if (path, line) not in self._places), None)
        self._places.add((path, line))
        waived = fold(self.name) in map(fold, messages.waived_in(commit.message))
        commit_id = "" if self._result.range.is_staged else commit.id
        subject = commit.message.partition("\n")[0]
        self._result.findings.append(Finding(self.name, mode, commit_id, subject, path, line, advice, waived))
