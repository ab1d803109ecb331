"""The pull request that is wanted, in the same form for every forge."""

from dataclasses import dataclass

from unity_dispatch.parts import PullRequest
from unity_dispatch.views import Proposed

STAYS_AS_IT_WAS = "--draft counts only when a pull request is opened, so this one stays as it was."


@dataclass(frozen=True)
class Wish:
    name: str
    branch: str
    head: str
    base: str
    names_base: bool  # The user chose it, so an open pull request moves there.
    title: str
    body: str
    draft: bool
    earlier: PullRequest | None

    def granted(self, outcome: str, url: str, base: str) -> Proposed:
        notes = [STAYS_AS_IT_WAS] if self.draft and outcome != "opened" else []
        return Proposed(
            name=self.name, outcome=outcome, url=url, branch=self.branch, base=base, head=self.head, notes=notes
        )
