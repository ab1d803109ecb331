"""Asking git about a repository, without changing it, and never the same thing twice."""

from unity_core import git, worktree
from unity_core.errors import UnityError
from unity_shell.limits import Budget
from unity_shell.programs.git import READ_ONLY


class Unanswered(Exception):
    """Git failed, or time ran out."""


class GitQuestions:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.answers: dict[tuple[str, ...], str | None] = {}
        self.statuses: dict[tuple[object, ...], list[worktree.Change]] = {}

    def ask(self, checkout: str, *args: str) -> str | None:
        """None if git fails."""
        question = (checkout, *args)
        if question not in self.answers:
            self.answers[question] = git.run(checkout, *READ_ONLY, *args, timeout=self._seconds_left())
        return self.answers[question]

    def entries(self, checkout: str, *args: str) -> list[str]:
        """The answer to a question with `-z`. Raises Unanswered."""
        answer = self.ask(checkout, *args)
        if answer is None:
            raise Unanswered
        return answer.split("\0")[:-1]

    def changes(
        self, checkout: str, pathspecs: list[str], *, untracked: str, ignored: bool = False, ignore_submodules: str
    ) -> list[worktree.Change]:
        """Raises Unanswered."""
        question = (checkout, *pathspecs, untracked, ignored, ignore_submodules)
        if question not in self.statuses:
            try:
                self.statuses[question] = worktree.status(
                    checkout,
                    pathspecs,
                    untracked=untracked,
                    ignored=ignored,
                    ignore_submodules=ignore_submodules,
                    git_options=READ_ONLY,
                    timeout=self._seconds_left(),
                ).changes
            except UnityError:
                raise Unanswered from None
        return self.statuses[question]

    def _seconds_left(self) -> float:
        if not (seconds := self.budget.seconds_left()):
            raise Unanswered
        return seconds
