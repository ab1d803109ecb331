"""Asking git about a repository, without changing it, and never the same thing twice."""

from __future__ import annotations

from unity_core import git
from unity_hooks.shell.programs.git import READ_ONLY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.shell.limits import Budget


class Unanswered(Exception):
    """Git failed, or time ran out."""


class GitQuestions:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.answers: dict[tuple[str, ...], str | None] = {}

    def ask(self, checkout: str, *args: str) -> str | None:
        """None if git fails."""
        question = (checkout, *args)
        if question not in self.answers:
            if not (seconds := self.budget.seconds_left()):
                raise Unanswered
            self.answers[question] = git.run(checkout, *READ_ONLY, *args, timeout=seconds)
        return self.answers[question]

    def entries(self, checkout: str, *args: str) -> list[str]:
        """The answer to a question with `-z`. Raises Unanswered."""
        answer = self.ask(checkout, *args)
        if answer is None:
            raise Unanswered
        return answer.split("\0")[:-1]
