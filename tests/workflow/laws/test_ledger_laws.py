import shutil

import pytest

from tests.support.workflow import configure, edit, ledger, set_laws, shell, write

FINALIZE, KEEP = ["finalize-before-delete"], ["keep-task-text"]
TODO = (
    "# To do\n- [ ] Add login\n  - by Friday\n- [x] Fix the crash\n- [x] Old work\n- [ ] Noted by hand\n- [ ] Moved\n"
)
FINALIZED = "# Finalized\n- [x] Old work\n- [x] Add login page\n### 2026-01-02 Noted by hand (done)\n"


@pytest.fixture
def project(project):
    ledger(project, "- [ ] Moved\n", TODO, finalized=FINALIZED)
    set_laws(project, read_before_edit="off")
    return project


@pytest.mark.parametrize(
    ("old", "new", "refused"),
    [
        ("- [ ] Add login\n  - by Friday\n", "", FINALIZE),
        ("- [x] Fix the crash\n", "", FINALIZE),
        ("- [ ] Add login", "- [ ] Something else", FINALIZE),
        ("- [ ] Add login", "Add login", FINALIZE),
        ("- [ ] Add login", "- [x] Added login", KEEP),
        ("- [ ] Add login", "- [x] Add login (done)", KEEP),
        ("- [ ] Add login", "- [x] Implemented OAuth", KEEP),
        ("- [ ] Add login\n  - by Friday", "- [x] Add login", KEEP),
        ("Fix the crash", "Fix the crashes", KEEP),
        ("- [ ] Add login", "- [x] Add login", []),
        ("- [ ] Add login", "* [X]  Add login\n  - seen working", []),
        ("- [x] Fix the crash", "- [ ] Fix the crash", []),
        ("Add login", "Add log-in", []),
        ("Add login", "Add login, with a passkey as the second factor", []),
        ("by Friday", "by Monday", []),
        ("- [x] Old work\n", "", []),
        ("- [ ] Noted by hand\n", "", []),
        ("- [ ] Moved\n", "", []),
        ("# To do", "# Tasks\n- [ ] A new one", []),
        ("not in the file", "", []),
    ],
)
def test_edits_to_a_tier(project, old, new, refused):
    assert edit(project, "docs/TODO.md", old, new).refused == refused


def test_a_file_saved_on_windows_is_judged_the_same(project):
    project.write("docs/TODO.md", "\ufeff" + TODO.replace("\n", "\r\n"))
    assert edit(project, "docs/TODO.md", "- [x] Fix the crash\n", "").refused == FINALIZE
    assert write(project, "docs/TODO.md", "\n".join(reversed(TODO.splitlines()))).refused == []


def test_finalized_only_grows(project):
    assert write(project, "docs/FINALIZED.md", FINALIZED + "- [x] More\n").refused == []
    assert edit(project, "docs/FINALIZED.md", "Old work", "Older work").refused == KEEP
    assert write(project, "docs/FINALIZED.md", "# Finalized\n").refused == KEEP


@pytest.mark.parametrize(
    ("command", "refused"),
    [
        ("rm docs/TODO.md", FINALIZE),
        ("cd docs && : > TODO.md", FINALIZE),
        ("git rm -f docs/TODO.md", FINALIZE),
        ("mv docs/TODO.md old.md", FINALIZE),
        ("sed -i '/\\[x\\]/d' docs/TODO.md", FINALIZE),
        ("sed -i '' '2,3d' docs/TODO.md", FINALIZE),
        ("sed -i 's/\\[ \\] Add login/[x] Added login/' docs/TODO.md", KEEP),
        ("echo '- [x] New' > docs/FINALIZED.md", KEEP),
        ("sort -u a.txt > docs/FINALIZED.md", KEEP),
        ("rm docs/FINALIZED.md", KEEP),
        ("rm -r docs", FINALIZE + KEEP),
        ("sed -i 's/\\[ \\] Add login/[x] Add login/' docs/TODO.md", []),
        ("sed -i '/Old work/d' docs/TODO.md", []),
        ("echo '- [x] Fix the crash' >> docs/FINALIZED.md && sed -i '/crash/d' docs/TODO.md", []),
        ("grep crash docs/TODO.md >> docs/FINALIZED.md && sed -i '/crash/d' docs/TODO.md", []),
        (f"cat > docs/TODO.md <<'EOF'\n{TODO}- [ ] More\nEOF", []),
        ("echo '- [ ] More' >> docs/TODO.md", []),
        ("rm docs/DECOMPOSED.md", []),
        ("sed -i '/Old work/d; /crash/d' docs/TODO.md", FINALIZE),
        ("sed -i -e 's|Old|New|' -e 's/a\\/b/c/' docs/FINALIZED.md", KEEP),
        ("sed -i -e 's|Foo|Bar|g' -e 's/Baz/Qux/' docs/FINALIZED.md", []),
        ("sed -i 's|" + "\\/" * 60 + "|&|' docs/TODO.md", []),
        ("perl -pi -e 's/Foo/Bar/' docs/*.md", []),
        ("for f in docs/*.md; do sed -i 's/[[:space:]]*$//' $f; done", []),
        ("cat docs/TODO.md > copy.md; cp docs/FINALIZED.md backup.md", []),
        ("unity tasks archive", []),
    ],
)
def test_shell_commands(project, command, refused):
    project.commit()
    assert shell(project, command).refused == refused


def test_a_rewrite_that_cannot_be_foreseen_gets_a_reminder(project):
    project.commit()
    said = shell(project, "awk '!seen[$0]++' docs/TODO.md > new.md && mv new.md docs/TODO.md")
    assert (said.refused, said.reminded) == ([], FINALIZE)


def test_without_finalized_a_roadmap_is_the_projects_own(project):
    (project / "docs/FINALIZED.md").unlink()
    project.commit()
    assert write(project, "docs/TODO.md", "").refused == []
    assert shell(project, "rm docs/TODO.md").refused == []


@pytest.mark.parametrize(
    ("before", "after", "refused"),
    [
        ("- [ ] one\n- [ ] one\n", "- [ ] one\n", []),
        ("- [ ] one\n  - parent: A\n- [ ] one\n  - parent: B\n", "- [ ] one\n  - parent: A\n", FINALIZE),
        ("### [~] one\n**Status:** in progress\n", "### [x] one\n**Status:** done\n", []),
        ("- [x] Noted by hand\n", "- [ ] Noted by hands\n", []),
    ],
)
def test_rewrites_are_judged_by_whether_a_task_is_lost(project, before, after, refused):
    project.write("docs/TODO.md", before)
    assert write(project, "docs/TODO.md", after).refused == refused


def test_a_merge_of_two_branches_that_both_archived_can_be_resolved(project):
    ledger(project, todo="- [ ] one\n- [ ] two\n- [ ] three\n", finalized="# Finalized\n")
    base = project.commit()
    for task, branch in (("one", "master"), ("two", "develop")):  # Only such branches write FINALIZED.md.
        project.git("switch", "-qc", branch, base)
        project.unity("tasks", "done", task)
        project.unity("tasks", "archive")
        project.commit()
    project.write(".git/info/attributes", "")  # As on a machine without the merge driver.
    project.git("merge", "master", expect=1)
    assert "merge conflict" in project.unity("tasks", "next", expect=1).stderr

    lines = [line for line in project.read("docs/FINALIZED.md").splitlines() if line[:1] != "=" and "<<" not in line]
    both = "\n".join(reversed(lines[:-1]))
    assert write(project, "docs/FINALIZED.md", both).refused == []
    assert write(project, "docs/FINALIZED.md", both.replace("- [x] two", "")).refused == KEEP
    assert shell(project, "sed -i '/^<<<<<<</d;/^=======/d;/^>>>>>>>/d' docs/FINALIZED.md").refused == []
    assert shell(project, "perl -ni -e 'print unless /^[<=>]{7}/' docs/FINALIZED.md").refused == []
    assert write(project, "docs/TODO.md", "- [ ] three\n").refused == []


def test_the_teams_lines_from_before_unity_are_left_alone_until_it_handles_one(repository):
    backlog = "# Backlog\n- [ ] Order the boards\n- [x] Pick a vendor\n- [ ] Write the driver\n"
    repository.write("docs/TODO.md", backlog)
    repository.commit()
    repository.unity("install")
    set_laws(repository, read_before_edit="off")
    repository.unity("tasks", "add", "Raise the retry")
    repository.unity("tasks", "start", "Write the driver")
    assert edit(repository, "docs/TODO.md", "- [ ] Order the boards\n- [x] Pick a vendor\n", "").decision == ""
    assert edit(repository, "docs/TODO.md", "[ ] Order the boards", "[x] Ordered boards").decision == ""
    assert edit(repository, "docs/TODO.md", "- [ ] Raise the retry\n", "").refused == FINALIZE
    assert edit(repository, "docs/TODO.md", "- [~] Write the driver\n", "").refused == FINALIZE


def test_an_archived_task_does_not_answer_for_another_with_the_same_words(project):
    ledger(project, todo="## Staging\n- [ ] Run the migration\n## Production\n- [ ] Run the migration\n")
    assert edit(project, "docs/TODO.md", "- [ ] Run the migration\n", "").refused == FINALIZE
    project.unity("tasks", "done", project.unity_json("tasks", "next")["id"])
    project.unity("tasks", "archive")
    assert edit(project, "docs/TODO.md", "- [ ] Run the migration\n", "").refused == FINALIZE
    assert edit(project, "docs/TODO.md", "[ ] Run the migration", "[x] Ran the migration").refused == KEEP

    project.write("docs/FINALIZED.md", project.read("docs/FINALIZED.md") + "- [x] Run the migration\n")
    assert edit(project, "docs/TODO.md", "- [ ] Run the migration\n", "").refused == []
    project.write("docs/FINALIZED.md", "# Finalized\n\n## 2026-01-02 (minor)\n\n- [x] Run the migration\n")
    assert edit(project, "docs/TODO.md", "- [ ] Run the migration\n", "").refused == FINALIZE


def test_the_laws_follow_the_ledger_to_its_folder(project):
    configure(project, {"ledger": {"folder": "notes/tasks"}, "laws": {"read-before-edit": "off"}})
    shutil.copytree(project / "docs", project / "notes/tasks")
    project.commit()
    assert write(project, "docs/TODO.md", "").refused == []
    assert write(project, "notes/tasks/TODO.md", "").refused == FINALIZE
    assert shell(project, "rm -r notes").refused == FINALIZE + KEEP


def test_an_archive_that_cannot_be_read_is_still_protected(project):
    project.write("docs/FINALIZED.md", FINALIZED.encode("utf-16"))
    project.commit()
    assert write(project, "docs/FINALIZED.md", "# Finalized\n").refused == KEEP
    assert shell(project, "rm docs/FINALIZED.md").refused == KEEP
    assert edit(project, "docs/TODO.md", "- [x] Fix the crash\n", "").refused == FINALIZE
    assert edit(project, "docs/TODO.md", "[ ] Add login", "[x] Add login").decision == ""


KEY = "sk-" + "A1b2C3d4" * 4


@pytest.mark.parametrize("name", ["docs/FINALIZED.md", "docs/TODO.md"])
@pytest.mark.parametrize(
    ("old", "new", "allowed"),
    [
        (KEY, "[secret]", True),
        (KEY, "the old key", True),
        (f" {KEY}", "", True),
        ("hunter22", "<redacted>", True),
        ("  - DB_PASSWORD=swordfish9\n", "", True),
        (f"Rotate {KEY} today", "Do nothing", False),
        ("Log in with hunter22", "[secret]", False),
        (f"- [x] Rotate {KEY} today\n", "", False),
    ],
)
def test_a_secret_may_be_taken_out_and_nothing_with_it(project, name, old, new, allowed):
    project.write(name, f"- [x] Rotate {KEY} today\n- [x] Log in with hunter22\n  - DB_PASSWORD=swordfish9\n")
    said = edit(project, name, old, new)
    assert (said.decision == "", KEY in said.reason) == (allowed, False)


def test_an_edit_that_the_client_fits_to_curly_quotes_is_judged(project):
    project.write("docs/TODO.md", "- [ ] Don\u2019t cache\n")
    assert edit(project, "docs/TODO.md", "- [ ] Don't cache\n", "").refused == FINALIZE


def test_the_ledger_of_another_worktree_is_protected_too(project, sandbox):
    ledger(project, todo="- [ ] Add login\n")
    project.commit()
    project.git("worktree", "add", "-qb", "topic", "../topic")
    sandbox.folder("work/topic").write("docs/TODO.md", "- [ ] Add search\n")
    said = shell(project, "echo x > notes.txt; cd ../topic && sed -i /search/d docs/TODO.md")
    assert said.refused == ["finalize-before-delete"]


def test_a_rename_across_the_project_may_not_rewrite_the_archive(project, judged):
    ledger(project, finalized="- [x] Add the Acme login\n")
    rename = "xargs sed -i s/Acme/Apex/"
    assert "LAW keep-task-text refused" in judged(f"grep -rl Acme . | {rename}").reason
    assert "LAW keep-task-text refused" in judged(f"find . -name '*.md' | {rename}").reason
    assert judged(f"grep -rl Acme --exclude=FINALIZED.md . | {rename}").reason == ""
    assert judged(f"find . -name '*.py' | {rename}").reason == judged(f"grep -rl Acme src | {rename}").reason == ""


def test_the_laws_bind_from_the_first_task_and_guard_a_branchs_archive(project, judged):
    shutil.rmtree(project / "docs", ignore_errors=True)
    project.git("switch", "-qc", "feature/x")
    project.unity("tasks", "add", "Mine")
    assert "finalize-before-delete" in judged("rm docs/TODO.md").reason
    project.unity("tasks", "done", "Mine")
    project.unity("tasks", "archive")
    [archive] = (project / "docs").iterdir()
    assert "keep-task-text" in judged(f"rm docs/{archive.name}").reason
