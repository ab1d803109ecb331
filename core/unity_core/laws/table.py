"""The built-in LAWs that a hook checks, and the occasions on which it does.

The check of `some-law` is `check(call, law)` in `unity_hooks/laws/checks/some_law.py`. It is loaded only on one of its
occasions. A LAW that is not listed here is advisory.
"""

WRITE = "write"  # A file of the project is to be created, changed, moved or deleted.
KEPT_FILE = "kept file"  # One of those is not a delete.
NEW_PATH = "new path"  # One of those paths does not exist yet.
LEDGER = "ledger"  # One of them is the ledger's.
EDITED = "edited"  # A file tool has run, and the docs reminder is still due. It is too late to refuse.
STAGE = "stage"
COMMIT = "commit"  # Also a merge, a tag or a pull request.
PUSH = "push"
NEW_TASK = "new task"

CHECKS = {
    "verbatim": {NEW_TASK},
    "docs-before-push": {EDITED, STAGE, COMMIT, PUSH},
    "task-numbers": {KEPT_FILE},
    "no-tests": {NEW_PATH},
    "read-before-edit": {KEPT_FILE},
    "finalize-before-delete": {LEDGER},
    "keep-task-text": {LEDGER},
    "git-flow": {WRITE, COMMIT, PUSH},
    "no-attribution": {KEPT_FILE, COMMIT},
    "case-insensitive": {NEW_PATH},
    "ip-boundary": {STAGE, PUSH},
}
