"""What a check found."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    problem: str
    fix: str
    failing: bool = True  # False for what is worth knowing, but leaves Unity in force.

    def __str__(self) -> str:
        return f"{self.problem}\n  {self.fix}"
