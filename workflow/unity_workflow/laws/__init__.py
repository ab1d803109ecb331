"""The workflow's LAWs that a program can check, and the occasions on which it does."""

from unity_safety.laws import Check, Occasion

DOCS_REMINDER = "docs-reminder"  # In a session's state.
REVIEW = "Each merge into a protected branch needs a review. If this one has had none, review it first."

_TOUCHES_LEDGER = "unity_workflow.laws.kinds.ledger_writes"


def _check(name: str, *occasions: str, only_if: str = "", for_commits: str = "") -> tuple[str, Check]:
    return name, Check(f"unity_workflow.laws.checks.{name.replace('-', '_')}", set(occasions), only_if, for_commits)


CHECKS = dict(
    [
        _check("verbatim", Occasion.NEW_TASK),
        _check(
            "docs-before-push",
            Occasion.EDITED,
            Occasion.STAGE,
            Occasion.COMMIT,
            Occasion.PUSH,
            for_commits="check_commit",
        ),
        _check("task-numbers", Occasion.KEPT_FILE, for_commits="check"),
        _check("no-tests", Occasion.NEW_PATH, for_commits="check"),
        _check("read-before-edit", Occasion.KEPT_FILE),
        _check("finalize-before-delete", Occasion.ANY_WRITE, only_if=_TOUCHES_LEDGER, for_commits="check_commit"),
        _check("keep-task-text", Occasion.ANY_WRITE, only_if=_TOUCHES_LEDGER, for_commits="check_commit"),
        _check("git-flow", Occasion.WRITE, Occasion.COMMIT, Occasion.PUSH),
        _check("no-attribution", Occasion.KEPT_FILE, Occasion.COMMIT, for_commits="check"),
        _check("case-insensitive", Occasion.NEW_PATH, for_commits="check_commit"),
    ]
)
