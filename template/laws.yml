# Each LAW, written once. `rule` is its line in the index, so every word of it is paid for in
# every session. The other fields are its section of CONSTRAINTS.md. A LAW is checked only if one of the tool's
# `CHECKS` tables lists it; any other is advisory. It comes with the workflow, unless it names its `part`.
# For a team's LAWs, see docs/own-laws.md.
- name: verbatim
  default: remind
  rule: Put the user's exact words into each task, commit and doc; one task per list item.
  forbidden: Paraphrasing a request, tidying its wording, or folding a list of requests into one task.
  required: >-
    This is LAW 0. Make the user's sentence the task's text, or quote it with `--note`. Give each item of a list its own
    task. Quote the same words in the commit and in the workflow docs. Write [secret] in place of a
    key or password.
  why: A paraphrase drops the detail that the user cared about, and after a compaction nothing is left to check against.
  check: >-
    On `unity tasks add` without a parent, a hook looks for the text, a note or a quoted part in what the user typed in
    this session. Commits and docs are not checked.
  recover: Add the exact words as a note under the task, and add a task for each item that was folded away.

- name: docs-before-push
  default: remind
  rule: Commit the affected docs with the code.
  forbidden: Committing or pushing a change that makes a doc wrong, and leaving the doc for later.
  required: >-
    Before a commit, search the docs for what you changed and update them. If none is affected, a line `Docs: none` in
    the commit message says that you looked.
  why: A doc that trails the code is believed until it costs someone an afternoon.
  check: >-
    A hook reminds at the first edit of source for each commit. At `git commit` and `git push` it looks for source
    changes that come with no change to a doc and no `Docs:` line. The ledger does not count as a doc.
  recover: Update the docs, then amend the commit if it is not pushed, or commit them next if it is.

- name: task-numbers
  default: remind
  rule: No task numbers or user attributions in source or public docs.
  forbidden: Comments and public docs that cite a task's number or id, or say that the user asked for something.
  required: Say what the code does and why. The ledger, `.claude/` and commit messages hold who asked and when.
  why: A reader of the code has no ledger, and the reference means nothing once the task is archived.
  check: On each edit outside the ledger and `.claude/`, a hook looks at the comments or prose being added.
  recover: Replace the reference with the reason that it stood for.

- name: no-tests
  default: "off"
  rule: Verify by running it; write no tests, unless YOLO has no other check.
  forbidden: Creating test files.
  required: >-
    Run the change as a user would and report what you saw. Existing tests may be run and kept passing. Under YOLO, a
    test is allowed where no other check is possible; say why in the report.
  why: Some projects would rather have a change seen working than have more code to keep. They opt in through `/setup`.
  check: A hook looks at the name and folder of each new file. Under YOLO it only reminds.
  recover: Delete the test that you added, and verify by hand.

- name: read-before-edit
  default: enforce
  rule: Read the whole file (800 lines at a time) before you edit it.
  forbidden: Editing or overwriting a file that you know only from a search hit or an excerpt.
  required: Read every line with the Read tool, edit, then verify the result.
  why: The helper that you are about to duplicate, or the caller that you are about to break, is in the part you skipped.
  check: >-
    A hook records the lines that Read really returned, for each agent, and checks them before an edit inside the
    project. A short file printed whole with `cat` counts. Files that the session wrote, and lock, generated,
    vendored and data files, are exempt. Past `read_before_edit.max_kilobytes` (64) it only reminds.
  recover: Read the ranges that the refusal lists, then repeat the edit.

- name: finalize-before-delete
  default: enforce
  rule: A task leaves the ledger only for FINALIZED.md, by `unity tasks archive`.
  forbidden: Deleting a task, or a ledger file that holds tasks, before the text is in `FINALIZED.md`.
  required: >-
    `unity tasks done ID`, then `unity tasks archive`, which writes, verifies and only then removes. To drop a task,
    close it with a `--note` that says why.
  why: The ledger is the only memory that outlasts every session. A deleted line is a request that nobody will recall.
  check: >-
    Once Unity has been used on the ledger, a hook compares the tasks before and after each edit, and looks at shell commands
    that write to the ledger. Moving a task to another tier and correcting an open one are allowed. Lines that were
    there before Unity, and that it never handled, are the team's and are not checked.
  recover: Restore the line from git or from the conversation, then archive it.

- name: keep-task-text
  default: enforce
  rule: Closing a task changes its status only; FINALIZED.md only grows.
  forbidden: Rewording a task or dropping its notes as you close it. Changing or removing a line of `FINALIZED.md`.
  required: Change the box and nothing else, as `unity tasks done` does. Put the outcome in a note under the task.
  why: A task rewritten to match what was built hides the gap between that and what was asked.
  check: The same hooks as for finalize-before-delete, from the same moment.
  recover: Put the original words back. Correct a finalized entry by appending a new one. A secret may be replaced by [secret].

- name: git-flow
  default: "off"
  rule: Work on feature/*, never on main or develop; review before each merge.
  forbidden: Editing or committing on a branch in `git_flow.protected_branches` (main, master and develop by default).
  required: >-
    Start with `git switch -c feature/NAME`. Have the reviewer agent read the branch before it is merged into develop,
    and again before develop is merged into main.
  why: The shared branches stay releasable, and every change passes one review on its way there.
  check: >-
    A hook refuses edits and commits on the protected branches and pushes of other work onto them, and reminds at a
    merge. Ignored files, the ledger, resolving a merge and a repository's first commit are exempt.
  recover: >-
    `git switch -c feature/NAME` takes uncommitted work along. If commits are already on a protected branch, tell the
    user; do not rewrite it.

- name: no-attribution
  default: enforce
  rule: No Claude co-author trailer or "generated with" footer in commits, PRs or files.
  forbidden: A co-author trailer that names Claude, or a footer that credits it, in a commit, tag, pull request or file.
  required: End the message with its last real sentence. Human co-authors are welcome.
  why: The work goes out under the user's name, and what it says about their tools is theirs to decide.
  check: A hook reads the messages given to `git`, `gh` and `glab`, message files included. In other files it only reminds.
  recover: Amend an unpushed commit, or edit the pull request. Leave pushed history alone and tell the user.

- name: case-insensitive
  default: enforce
  rule: No two paths that differ only in case; a case-only rename takes two steps.
  forbidden: Creating `Utils.py` beside `utils.py`, or `Docs/` beside `docs/`. Renaming one to the other in one step.
  required: Use the spelling that exists. Rename through a third name, with `git mv` both times.
  why: On macOS and Windows the two are one file, so a checkout silently loses one, and git can miss the rename.
  check: A hook compares each new path in the project, from a file tool or a shell command, with its neighbours.
  recover: Merge the two files into one spelling, and remove the other with `git rm`.

- name: ip-boundary
  part: safety
  default: enforce
  rule: Unity's and private files in .claude/ go only to a trusted host; never force-add them.
  shared_rule: Private files in .claude/ (.env, user.json, state) go only to a trusted host.
  forbidden: >-
    Staging or pushing framework or private files of `.claude/`, unless the remote is in `ip_boundary.trusted_hosts`
    (empty by default). Where the team shares Unity, this covers private files only.
  required: Stage the project's own files, and leave the ignore rules as they are.
  why: Private files hold keys and conversations, and the user's way of working is theirs to publish.
  check: A hook asks git what `git add` would stage, and what the commits of a `git push` hold, history included.
  recover: >-
    `git rm --cached` the files, and take them out of the unpushed commits. If they were pushed, tell the user at once:
    any key in them must be replaced.
