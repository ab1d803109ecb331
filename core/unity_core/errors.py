"""The one error that users are meant to see."""


class UnityError(Exception):
    """An expected failure: what happened, what state things are in, and what to do next."""

    def __init__(self, problem: str, *, state: str = "", fix: str = "") -> None:
        super().__init__(problem)
        self.problem = problem
        self.state = state
        self.fix = fix

    def __str__(self) -> str:
        return "\n".join(line for line in (self.problem, self.state, self.fix and f"  {self.fix}") if line)
