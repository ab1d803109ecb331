"""An id never passes to another task, and a part never loses its parent unnoticed."""

import random

import pytest

from tests.support.workflow import ledger, load_ledger
from unity_core.errors import UnityError
from unity_core.project import Project
from unity_workflow.ledger import actions, inherited

TWINS = "## Staging\n- [ ] Run the migration\n\n## Production\n- [ ] Run the migration\n"
RELEASED = ["t2e6f19", "t273ea3", "tcac8e1", "t54e840"]


@pytest.fixture
def folder(sandbox):
    return sandbox.folder("app")


@pytest.fixture
def user(folder):
    return Project(str(folder)), None


def ids(folder):
    return [task.id for task in load_ledger(folder).tasks]


def test_the_ids_of_the_first_release_still_hold(folder):
    ledger(folder, todo=TWINS + "  - [ ] Back up\n", decomposed="- [ ] Step\n  - parent: Back up\n")
    assert ids(folder) == RELEASED


@pytest.mark.parametrize("gone", [0, 1])
def test_an_archived_twins_id_closes_nothing_on_any_machine(folder, user, sandbox, gone):
    ledger(folder, todo=TWINS)
    before = ids(folder)
    actions.done(*user, before[gone])
    actions.archive(*user, everything=True)
    clone = sandbox.folder("clone")
    (folder / "docs").rename(clone / "docs")
    assert ids(clone) == [before[1 - gone]]
    with pytest.raises(UnityError, match="already archived"):
        actions.done(Project(str(clone)), None, before[gone])
    assert clone.read("docs/TODO.md").count("\n") == 4


def test_twins_keep_their_ids_when_they_are_moved_or_deleted_by_hand(folder, user):
    ledger(folder, todo=TWINS)
    staging, production = ids(folder)
    actions.start(*user, staging)
    folder.write("docs/TODO.md", "## Production\n- [ ] Run the migration\n## Staging\n- [~] Run the migration\n")
    assert ids(folder) == [production, staging]
    folder.write("docs/TODO.md", "## Production\n- [ ] Run the migration\n")
    assert ids(folder) == [production]
    folder.write("docs/TODO.md", "## Test\n- [ ] Run the migration\n## Production\n- [ ] Run the migration\n")
    assert ids(folder)[1] == production


def test_a_task_that_the_first_release_archived_does_not_lend_its_id(folder, user):
    ledger(folder, finalized="# Finalized\n\n## 2026-01-02 (minor)\n\n- [x] Run the migration\n")
    assert actions.add(*user, "Run the migration").task.id != load_ledger(folder).finalized[0].id == RELEASED[0]


def test_a_chore_that_is_typed_again_is_archived_again(folder, user):
    for _ in range(3):
        folder.write("docs/TODO.md", "- [ ] Renew the certificate\n")
        actions.done(*user, "Renew")
        actions.archive(*user, everything=True)
    assert len({task.id for task in load_ledger(folder).finalized}) == 3


@pytest.mark.parametrize("seed", range(25))
def test_whatever_is_done_to_namesakes_each_id_stays_with_its_task(folder, user, seed):
    rng = random.Random(seed)
    ledger(folder, todo="".join(f"- [ ] Deploy\n  - number {number}\n" for number in range(3)))
    owners = {}
    for number in range(3, 25):
        loaded = load_ledger(folder)
        for task in (*loaded.tasks, *loaded.finalized):
            assert owners.setdefault(task.id, task.notes[0]) == task.notes[0]
        assert len(owners) == len(set(owners.values()))
        chance = rng.random()
        if chance < 0.35 or not loaded.tasks:
            added = actions.add(*user, "Deploy", notes=[f"number {number}"], first=rng.random() < 0.5).task
            assert owners.setdefault(added.id, f"number {number}") == f"number {number}"
        elif chance < 0.75:
            actions.done(*user, rng.choice(loaded.tasks).id)
        else:
            actions.archive(*user, everything=True)


def test_a_reworded_task_keeps_the_parts_that_unity_gave_it(folder, user):
    parent = actions.add(*user, "Add login").task
    actions.add(*user, "Write the form", parent=parent.id)
    folder.write("docs/TODO.md", folder.read("docs/TODO.md").replace("Add login", "Let people sign in"))
    assert load_ledger(folder).problems == []
    with pytest.raises(UnityError, match="open parts"):
        actions.done(*user, parent.id)


@pytest.mark.parametrize("note", ["parent: Add login", "parent: Add login (id t123456)"])
def test_a_parent_that_names_nothing_is_reported_unless_it_is_archived(folder, note):
    ledger(folder, todo="- [ ] Let people sign in\n", decomposed=f"- [ ] Write the form\n  - {note}\n")
    (problem,) = load_ledger(folder).problems
    assert "DECOMPOSED.md, line 1" in problem and "names no task" in problem
    folder.write("docs/FINALIZED.md", "- [x] Add login\n")
    assert load_ledger(folder).problems == []


@pytest.mark.parametrize(
    "note",
    [
        "**Parent minor task (from `docs/TODO.md`, verbatim):**\n> Add a dark theme",
        '**Parent minor task (from `docs/TODO.md`):**\n\n> "Add a dark theme"',
        "**Parent minor task:** Add a dark theme",
        "**Parent:**\n> ### [~] Add a dark theme",
    ],
)
def test_the_original_templates_parent_note_is_read(folder, user, note):
    ledger(folder, todo="- [~] Add a dark theme\n", decomposed=f"### [ ] Pick the colours\n\n{note}\n")
    with pytest.raises(UnityError, match="Pick the colours"):
        actions.done(*user, "Add a dark theme")


def test_other_marks_are_read(folder, user):
    marks = ["/", "!", "\u2713", "\u2714\ufe0f", "\u2717"]
    ledger(folder, todo="- [ ] Export\n" + "".join(f"  - [{mark}] As {n}\n" for n, mark in enumerate(marks)))
    states = [(task.status, bool(task.blocked)) for task in load_ledger(folder).tasks[1:]]
    assert states == [("in_progress", False), ("pending", False), ("done", False), ("done", False), ("pending", True)]
    with pytest.raises(UnityError, match="open parts"):
        actions.done(*user, "Export")
    actions.unblock(*user, "As 4")
    assert folder.read("docs/TODO.md").endswith("  - [ ] As 4\n")


@pytest.mark.parametrize("line", ["- [?] Maybe", "| 1 | [ ] | In a table |", "[ ] No bullet", "- **[ ] Bold**"])
def test_a_line_that_only_looks_like_a_task_is_reported(folder, line):
    ledger(folder, todo=f"- [1] A source\n- [x](url)\n[x]: url\n\n{line}\n")
    (problem,) = load_ledger(folder).problems
    assert "on line 5 is skipped" in problem


def test_a_box_that_cannot_be_read_is_not_archived_as_a_note(folder, user):
    ledger(folder, todo="- [x] Export\n  - [>] As PDF\n")
    assert actions.archive(*user, everything=True).tasks == []


def test_the_teams_lines_are_inherited_until_unity_handles_them(folder, user):
    folder.write("docs/TODO.md", "- [ ] Theirs\n- [ ] Taken up\n")
    theirs, taken_up = ids(folder)
    actions.add(*user, "Mine")
    assert inherited.ids(user[0]) == {theirs, taken_up}
    actions.start(*user, taken_up)
    folder.write("docs/TODO.md", folder.read("docs/TODO.md") + "- [ ] Typed later\n")
    actions.add(*user, "Mine too")
    assert inherited.ids(user[0]) == {theirs}
